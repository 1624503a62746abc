"""The arguments of a Dataset as the library's records. What a record may hold, and its messages, are the library's."""

import ctypes
import itertools
import os
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from moondog import _library as c
from moondog import _typed as typed
from moondog._columns import Column, is_missing, to_numpy
from moondog._file import File
from moondog._samples import DEEPEST, Sample
from moondog._tensors import NUMPY_CODES, describe_array, describe_typed, is_instance

_MOST_ROWS, _MOST_BYTES = 1024, 1 << 22  # of one chunk, which is all that is ever held twice
_WIDER = {"int8": "int32", "int16": "int32", "uint32": "int64", "uint64": "int64"}
_OBJECT_COLUMNS = ("boxes", "polygons", "keypoints", "runs")

Source = bytes | tuple[bytes | None, bytes]
"""A path, or the name and the bytes of a file in memory."""
Row = tuple[Source, Any, Source | None, dict[str, Any] | None]
"""The picture, the label, the mask and the target."""


# ---- Files


def _refuse_source(column: Column, row: int, value: Any) -> Exception:
    if is_missing(value) or isinstance(value, str | Mapping):
        return column.refuse(row, f"is missing: it is {value!r:.80}")
    remedy = "Give paths, or the bytes of picture files"
    if is_instance(value, "PIL.Image", "Image"):
        remedy += '. Of a Hugging Face data set, give the column of cast_column("image", datasets.Image(decode=False))'
        return column.refuse(row, f"is a decoded PIL image. {remedy}", TypeError)
    return column.refuse(row, f"is a {type(value).__name__}. {remedy}", TypeError)


def _sources(column: Column, root: bytes) -> Iterator[Source]:
    for row, value in enumerate(column):
        path, data = value, None
        if type(value) is not str:
            if isinstance(value, bytes | bytearray | memoryview):
                path, data = None, value
            elif isinstance(value, File):
                path, data = value.path, value.data
                if value.mode:
                    raise column.refuse(row, "is a File with a mode. Give `mode` to the Dataset")
            elif isinstance(value, Mapping):
                path, data = value.get("path"), value.get("bytes")
        has_path = (type(path) is str or isinstance(path, str | os.PathLike)) and path != ""
        if data is None and not has_path:
            raise _refuse_source(column, row, value)
        name = os.fsencode(path) if has_path else None
        if name and b"\0" in name:
            raise column.refuse(row, "has a NUL in its path")
        if data is not None:
            yield name, bytes(data)
        elif name:
            yield root + name if root and not name.startswith(b"/") else name


# ---- Labels


def _is_listed(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset) or getattr(value, "ndim", 0) > 0


def _multi_hot(column: Column, rows: list[Any], classes: list[str]) -> Any:
    positions = {key: position for position, name in enumerate(classes) for key in (name, position)}
    vectors = np.zeros((len(rows), len(classes)), np.float32)
    for row, labels in enumerate(rows):
        for label in labels:
            if label not in positions:
                raise column.refuse(row, f"has {label!r}, which is not among the {len(classes)} classes")
            vectors[row, positions[label]] = 1
    return vectors


def _vectors(column: Column, rows: list[Any]) -> Any:
    for row, vector in enumerate(rows):
        if len(vector) != len(rows[0]) or isinstance(vector, set | frozenset):
            raise column.refuse(
                row,
                f"has {len(vector)} numbers, and row 0 has {len(rows[0])}. Several classes of a picture are given as a "
                "list of their names, or as a vector of 0 and 1",
            )
    try:
        vectors = np.array(rows, np.float64)
    except (TypeError, ValueError):
        vectors = np.array([[np.nan if is_missing(each) else each for each in vector] for vector in rows], np.float64)
    if vectors.ndim != 2:
        raise column.refuse(0, f"has {vectors.ndim - 1} dimensions, and a label is a number or a vector")
    if (holes := np.isnan(vectors).any(axis=1)).any():
        raise column.refuse(int(holes.argmax()), "is missing a number")
    return vectors


def _are_id_lists(rows: list[Any], classes: Any) -> bool:
    """A vector of integers has a 0 or a 1 for each class. Other integers beside `classes` can only be their ids."""
    if not classes or not all(isinstance(each, int | np.integer) for labels in rows for each in labels):
        return False
    return any(len(labels) != len(classes) or max(labels) > 1 for labels in rows)


def read_labels(column: Column, classes: Any) -> tuple[Iterable[Any], Any, bool]:
    """Gives the labels, the classes, and whether the labels are plain numbers or vectors."""
    classes = column.class_names() if classes is None else classes
    rows = list(column)
    if not set(map(type, rows)) <= {str, int}:
        rows = [each.item() if getattr(each, "ndim", 1) == 0 else to_numpy(each) for each in rows]
        for row, label in enumerate(rows):
            if is_missing(label):
                raise column.refuse(row, f"is missing: it is {label!r}")
            if _is_listed(label) != _is_listed(rows[0]) or not (
                _is_listed(label) or isinstance(label, str | int | float)
            ):
                raise column.refuse(row, f"is {label!r:.80}. Labels are all names, ids, floats or vectors", TypeError)
    if rows and _is_listed(rows[0]):
        has_names = any(isinstance(each, str) for labels in rows for each in itertools.islice(labels, 1))
        if not (has_names or column.lists_classes() or _are_id_lists(rows, classes)):
            vectors = _vectors(column, rows)
            if classes and vectors.shape[1] != len(classes):
                raise column.refuse(0, f"has {vectors.shape[1]} numbers, and there are {len(classes)} classes")
            return vectors, classes, True
        if isinstance(classes, Mapping):
            raise TypeError(
                "for several classes to a picture, give `classes` as a list: a vector has them in its order"
            )
        classes = classes or sorted({str(each) for labels in rows for each in labels})
        return _multi_hot(column, rows, classes), classes, True
    floats = [label for label in rows if isinstance(label, float)]
    is_plain = bool(floats) and not (classes and all(label.is_integer() for label in floats))
    is_plain = is_plain and not any(isinstance(label, str) for label in rows)
    return [int(label) if isinstance(label, bool) else label for label in rows], classes, is_plain


# ---- Targets


def _runs_of(mask: Any) -> dict[str, Any]:
    """COCO's run lengths, which go down the columns and start with those of 0."""
    pixels = np.concatenate([[False], mask.ravel("F") != 0])
    edges = np.concatenate([[0], np.flatnonzero(pixels[1:] != pixels[:-1]), [mask.size]])
    return {"size": list(mask.shape), "counts": np.diff(edges)}


def _plain(value: Any, depth: int = 0) -> Any:
    """As arrays of the library's dtypes, and Python's own values."""
    if type(value) is np.ndarray and value.ndim > 0 and value.dtype in NUMPY_CODES:
        return value
    if isinstance(value, str | int | float) or value is None:
        return value
    if not isinstance(value, np.ndarray):
        value = to_numpy(value.data if isinstance(value, typed.Typed) else value)
    if isinstance(value, np.ndarray | np.generic):
        if value.ndim == 0:
            return value.item()
        if value.dtype.kind in "biuf":
            return value.astype(_WIDER[value.dtype.name]) if value.dtype.char in "bhILQ" else value
        value = value.tolist()
    if depth > DEEPEST:
        raise ValueError("contains itself")
    if isinstance(value, Mapping):
        return {key: _plain(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple) or is_instance(value, "pandas", "Series"):
        return _plain_list(list(value), depth)
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if is_missing(value):
        return None
    raise TypeError(f"holds a {type(value).__name__}, which is no number, text, array, list or dict")


def _plain_list(items: list[Any], depth: int) -> Any:
    """An array crosses to the library in one call, and a list in one for each number."""
    first: Any = items
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if type(first) in (int, float):
        try:
            if (array := np.array(items)).dtype.kind in "if":
                return array
        except ValueError:  # its rows differ in length
            pass
    return [_plain(each, depth + 1) for each in items]


def _target(given: Mapping[str, Any], description: dict[str, Any]) -> dict[str, Any]:
    """Takes from torchvision's conventions to those of records."""
    target = {key: _plain(value) for key, value in given.items() if value is not None} or {"labels": []}
    if (masks := target.pop("masks", None)) is not None:
        if any(np.ndim(mask) != 2 for mask in masks):
            raise ValueError("must have `masks` as N x H x W, with a plane for each object")
        target["runs"] = [_runs_of(np.asarray(mask)) for mask in masks]
    if isinstance(image_id := target.get("image_id"), np.ndarray) and image_id.size == 1:
        target["image_id"] = image_id.item()
    if "labels" not in target and (name := next((key for key in _OBJECT_COLUMNS if key in target), None)):
        classes = description.get("classes") or [1]
        if len(classes) > 1 and len(target[name]) > 0:
            raise ValueError(f"has `{name}` and no `labels`")
        target["labels"] = [next(iter(classes))] * len(target[name])
    boxes: Any = given.get("boxes")
    if hasattr(boxes, "canvas_size"):
        target["boxes"] = typed.BoundingBoxes(
            target["boxes"], getattr(boxes.format, "value", boxes.format), boxes.canvas_size
        )
    if getattr(given.get("keypoints"), "flip_pairs", None) and "flip_pairs" not in description:
        raise ValueError("has key points with flip_pairs. Give those to the Dataset, as flip_pairs=")
    return target


def _targets(column: Column, description: dict[str, Any]) -> Iterator[dict[str, Any]]:
    values = column.values
    for row, given in enumerate(values.to_dict("records") if is_instance(values, "pandas", "DataFrame") else column):
        if not isinstance(given, dict | Mapping):
            if is_missing(given):
                raise column.refuse(row, f"is missing: it is {given!r}. A picture without objects has {{}}")
            raise column.refuse(row, f"is a {type(given).__name__}, and a target is a dict", TypeError)
        try:
            target = _target(given, description)
        except (TypeError, ValueError) as error:
            raise column.refuse(row, str(error), type(error)) from None
        yield target


# ---- Rows


def rows_of(
    paths: Column,
    labels: Iterable[Any] | None,
    masks: Column | None,
    targets: Column | None,
    description: dict[str, Any],
    root: str | os.PathLike[str] | None,
) -> Iterator[list[Row]]:
    """In chunks, so that a column that reads its files one by one is never in memory as a whole."""
    folder = os.path.join(os.fsencode(root), b"") if root else b""
    chunk: list[Row] = []
    held = 0
    for row in zip(
        _sources(paths, folder),
        itertools.repeat(None) if labels is None else labels,
        itertools.repeat(None) if masks is None else _sources(masks, folder),
        itertools.repeat(None) if targets is None else _targets(targets, description),
        strict=False,
    ):
        chunk.append(row)
        held += (len(row[0][1]) if isinstance(row[0], tuple) else 0) + (
            len(row[2][1]) if isinstance(row[2], tuple) else 0
        )
        if len(chunk) == _MOST_ROWS or held > _MOST_BYTES:
            yield chunk
            chunk, held = [], 0
    if chunk:
        yield chunk


def _describe(value: Any, _key: Any, held: list[Any]) -> c.Tensor:
    return describe_typed(value, held) if isinstance(value, typed.Typed) else describe_array(value, held)


def _add_source(handle: int, key: bytes, source: Source) -> None:
    if isinstance(source, bytes):
        c.add_string(handle, key, source, len(source))
        return
    name, data = source
    c.open_table(handle, key)
    if name:
        c.add_string(handle, b"path", name, len(name))
    c.add_string(handle, b"bytes", data, len(data))
    c.close_table(handle)


def _add_target(sample: Sample, target: dict[str, Any], tensor: c.Tensor) -> None:
    """Most of it is dense arrays, for which one description is filled again and again. The rows keep them alive."""
    c.open_table(sample.handle, b"target")
    for key, value in target.items():
        code = NUMPY_CODES.get(value.dtype) if type(value) is np.ndarray and value.ndim <= c.MAX_DIMS else None
        if code is not None and type(key) is str and key.isidentifier() and value.flags.carray:
            tensor.data, tensor.dtype, tensor.ndim, tensor.shape = value.ctypes.data, code, value.ndim, value.shape
            c.add_tensor(sample.handle, key.encode(), tensor)
        else:
            sample.add(key, value, _describe)
    c.close_table(sample.handle)


def _add_rows(sample: Sample, rows: Sequence[Row]) -> None:
    handle, tensor = sample.handle, c.Tensor()
    for picture, label, mask, target in rows:
        c.open_table(handle, None)
        _add_source(handle, b"image", picture)
        if type(label) is str:
            name = label.encode(errors="surrogateescape")
            c.add_string(handle, b"label", name, len(name))
        elif label is not None:
            sample.add("label", label, _describe)
        if mask is not None:
            _add_source(handle, b"mask", mask)
        if target is not None:
            _add_target(sample, target, tensor)
        c.close_table(handle)


def _without_bytes(source: Any) -> Any:
    return (source[0], b"") if isinstance(source, tuple) else source


@dataclass
class Records:
    """What a Dataset was made of, for pickling. It is a copy, since the caller's columns may change.

    The bytes of files in memory are left out while the library holds them.
    """

    options: dict[str, bytes | None]
    description: dict[str, Any]
    chunks: list[bytes]

    def build(self, chunks: Iterator[list[Row]]) -> int:
        """Gives an mdog_dataset, and keeps the rows."""
        self.chunks = []
        lent: list[Any] = []
        outcome: list[BaseException | None] = []

        def add_more(_user: int, records: int, _error: int) -> int:
            try:
                rows = next(chunks, None)
                if rows is None:
                    outcome.append(None)
                    return 0
                sample = Sample(records)
                lent[:] = sample, rows  # the library reads their arrays after this returns
                _add_rows(sample, rows)
                kept = [(_without_bytes(row[0]), row[1], _without_bytes(row[2]), row[3]) for row in rows]
                self.chunks.append(pickle.dumps(kept, pickle.HIGHEST_PROTOCOL))
            except BaseException as error:  # which cannot pass through C
                outcome.append(error)
                return c.STATUSES.index("script")
            return 0

        with Sample(c.sample_new(None)) as description:
            for key, value in self.description.items():
                description.add(key, value, _describe)
            source = c.RecordSource(add_more)
            options = c.DatasetOptions(more_records=source, description=description.handle, **self.options)
            try:
                handle = c.new_handle(c.dataset_new, options)
            except c.Error as error:
                raise (outcome[0] if outcome and outcome[0] else c.ArgumentError(*error.args)) from None
        if outcome != [None]:  # ctypes drops a Ctrl-C that comes just as it calls back
            c.dataset_free(handle)
            raise KeyboardInterrupt
        return handle

    def rebuild(self) -> int:
        stored = self.chunks[::-1]
        self.chunks = []
        return self.build(pickle.loads(stored.pop()) for _ in range(len(stored)))

    def with_bytes(self, dataset: int) -> "Records":
        """A whole copy, with the files that the mdog_dataset holds."""

        def fill(source: Any, index: int, of_mask: bool) -> Any:
            if not isinstance(source, tuple):
                return source
            size = ctypes.c_size_t()
            return source[0], ctypes.string_at(c.dataset_bytes(dataset, index, of_mask, size), size.value)

        chunks, first = [], 0
        for chunk in self.chunks:
            rows = pickle.loads(chunk)
            if any(isinstance(row[0], tuple) or isinstance(row[2], tuple) for row in rows):
                rows = [(fill(r[0], i, False), r[1], fill(r[2], i, True), r[3]) for i, r in enumerate(rows, first)]
                chunks.append(pickle.dumps(rows, pickle.HIGHEST_PROTOCOL))
            else:
                chunks.append(chunk)
            first += len(rows)
        return replace(self, chunks=chunks)
