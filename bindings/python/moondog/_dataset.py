"""moondog.Dataset."""

import ctypes
import functools
import operator
import os
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from moondog import _library as c
from moondog._columns import Column, to_numpy
from moondog._conversions import Arrays, choose_arrays
from moondog._records import Records, read_labels, rows_of
from moondog._samples import Convert, Sample
from moondog._tensors import Result

StrPath = str | os.PathLike[str]

_NEED_A_TYPE = ("BoundingBoxes", "KeyPoints", "Polygons", "PerInstance", "PerImage", "DenseMap", "OpticalFlow")


def _new_handle(function: Callable[..., None], *arguments: Any) -> int:
    try:
        return c.new_handle(function, *arguments)
    except c.Error as error:
        raise (c.ArgumentError(*error.args) if error.status == "argument" else error) from None


def _read(value: int, like: Any = None) -> Any:
    return Sample(0).read_value(value, like, lambda result, _: result.numpy())


def _classes_of(classes: Any) -> list[str] | dict[str, int]:
    """A dict goes to the library by name, since one by label could be taken for a list."""
    if isinstance(classes, str | set | frozenset):
        raise TypeError(f"classes must be a list of names in the order of their labels, or a dict, got {classes!r:.80}")
    classes = classes if isinstance(classes, Mapping) else list(classes)
    if isinstance(classes, list) and classes and not any(isinstance(each, str) for each in classes):
        return {str(int(label)): operator.index(label) for label in classes}  # ids, which stay as they are
    pairs = list(classes.items() if isinstance(classes, Mapping) else enumerate(classes))
    pairs = [pair[::-1] if isinstance(pair[0], str) else pair for pair in pairs]
    labels = {str(name): operator.index(label) for label, name in pairs}
    if len(labels) == len(pairs):
        return labels if isinstance(classes, Mapping) else list(labels)
    if [label for label, _ in pairs] != list(range(len(pairs))):
        raise ValueError("classes has a name twice")
    return [str(name) for _, name in pairs]  # as ImageNet has two of "crane"


def _refuse_options(options: Mapping[str, Any], reason: str) -> None:
    if given := [name for name, value in options.items() if value is not None and value is not False]:
        raise TypeError(f"{', '.join(given)}: {reason}")


class Dataset:
    """Samples for a Loader: pictures with their labels from lists, arrays or columns, or a data set on disk.

    It never changes. `dataset[i]` is what a recipe gets for a sample, `dataset.subset(indices)` picks samples, and `+`
    joins data sets. Columns go by position, whatever their index.

    Args:
        paths: for each picture its path, its file's bytes, or Hugging Face's `{"bytes":, "path":}`. One path alone is a
            data set on disk, as a Loader takes it.
        labels: for each picture a class's name or id, a float, a vector, or a list of names. The last three come as
            float32, and the names as a vector of 0 and 1.
        masks: for each picture its class mask, given as the pictures are. Beside one path, it is as for a Loader.
        targets: for each picture a dict with `boxes`, `labels`, `masks`, `polygons`, `keypoints` and further fields, as
            arrays or lists with a row for each object.
        classes: names in the order of their labels from 0, or a dict of names and labels. By default they are the
            column's categories, or else the names sorted: from 0, or from 1 for objects.
        box_format: of plain `boxes`: "XYXY", "XYWH", "CXCYWH", "XYWHR", "CXCYWHR" or "XYXYXYXY".
        normalized: whether coordinates are fractions of the picture, and not pixels.
        flip_pairs: pairs of joints, from 0, that swap in a mirror.
        root: the folder that relative paths of pictures and masks start at.
        mode: of the pictures, as for a Loader.
        range: black and white of pictures beyond 8 bits, such as (0, 4095).
        split: of a data set on disk, by default its training split. "all" mixes them.
        images: of a data set on disk, as for a Loader.
        kind: of a data set on disk, as for a Loader.
        arrays: "torch" or "numpy", for `dataset[i]`. By default torch, where it is installed.
    """

    def __init__(
        self,
        paths: Any,
        labels: Any = None,
        *,
        masks: Any = None,
        targets: Any = None,
        classes: Any = None,
        box_format: str | None = None,
        normalized: bool = False,
        flip_pairs: Sequence[Sequence[int]] | None = None,
        root: StrPath | None = None,
        mode: str | None = None,
        range: tuple[float, float] | None = None,
        split: str | None = None,
        images: StrPath | None = None,
        kind: str | None = None,
        arrays: Arrays | None = None,
    ) -> None:
        self._arrays = choose_arrays(arrays) if arrays else None
        options = {"mode": c.text(mode), "range": None if range is None else ",".join(map(str, range)).encode()}
        on_disk = {"split": split, "images": images, "kind": kind}
        description: dict[str, Any] = {
            "classes": None if classes is None else _classes_of(classes),
            "box_format": getattr(box_format, "value", box_format),
            "normalized": bool(normalized),
            "flip_pairs": None if flip_pairs is None else (np.array(flip_pairs, np.int64) + 1).tolist(),
        }
        if isinstance(paths, str | os.PathLike):
            lists = {"labels": labels, "targets": targets, "root": root}
            _refuse_options(lists | description, "a data set on disk has its own. Give `paths` as a list")
            named = on_disk | {"path": paths, "masks": masks}
            self._make(options | {name: c.text(value) for name, value in named.items()})
            return
        _refuse_options(on_disk, "only a data set on disk takes that, and `paths` is a list")
        given = {"paths": paths, "labels": labels, "masks": masks, "targets": targets}
        columns = {
            name: Column(name, values) for name, values in given.items() if values is not None or name == "paths"
        }
        self._take_columns(columns, options, description, root)
        self._check_rows()

    def _take_columns(
        self, columns: dict[str, Column], options: dict[str, Any], description: dict[str, Any], root: StrPath | None
    ) -> None:
        for column in columns.values():
            if len(column) != len(columns["paths"]):
                raise ValueError(f"there are {len(columns['paths'])} paths and {len(column)} {column.name}")
        labels = None
        if "labels" in columns:
            read = read_labels(columns["labels"], description["classes"])
            labels, description["classes"], description["plain_labels"] = read
        records = Records(options, {key: value for key, value in description.items() if value is not None}, [])
        rows = rows_of(
            columns["paths"], labels, columns.get("masks"), columns.get("targets"), records.description, root
        )
        self._adopt(records.build(rows), records)

    def _check_rows(self) -> None:
        """A few missing files are bad samples, which a loader can skip. Any other fault is in the arguments."""
        problems = self._fact(b"problems")
        entries = (c.at(problems, position) for position in range(c.length(problems)))
        errors = [_read(entry) for entry in entries if c.get_boolean(c.field(entry, b"is_error"))]
        faults = [error for error in errors if error["kind"] != "missing pictures"]
        if not errors:
            return
        first, count = (faults or errors)[0], len({error.get("sample") for error in errors})
        message = first["message"] + (f" ({count} rows have errors)" if count > 1 else "")
        if first["kind"] == "boxes given as fractions":
            message += ", or give normalized=True"
        if faults or count == len(self):
            raise c.ArgumentError(message, "argument")
        warnings.warn(message, stacklevel=3)

    def _make(self, origin: Any) -> None:
        """`origin` is the options of a data set on disk, Records, a list to join, or a data set and indices in it."""
        if isinstance(origin, dict):
            handle = _new_handle(c.dataset_new, c.DatasetOptions(**origin))
        elif isinstance(origin, Records):
            handle = origin.rebuild()
        elif isinstance(origin, list):
            handles = (ctypes.c_void_p * len(origin))(*(each._handle for each in origin))
            handle = _new_handle(c.dataset_join, handles, len(origin))
        else:
            parent, indices = origin
            handle = _new_handle(c.dataset_subset, parent._handle, indices.ctypes.data, len(indices))
        self._adopt(handle, origin)

    def _adopt(self, handle: int, origin: Any) -> None:
        self._handle, self._origin = handle, origin
        finalizer: Any = weakref.finalize(self, c.dataset_free, handle)
        finalizer.atexit = False  # a daemon thread may still be reading it

    def _derive(self, origin: Any) -> "Dataset":
        derived = Dataset.__new__(Dataset)
        derived._arrays = self._arrays
        derived._make(origin)
        return derived

    def _fact(self, name: bytes) -> int:
        return int(c.field(c.dataset_facts(self._handle), name) or 0)

    def _repr_png_(self) -> bytes | None:
        from moondog._show import repr_png  # which imports this module

        return repr_png(self)

    def __len__(self) -> int:
        return int(c.dataset_length(self._handle))

    @functools.cached_property
    def classes(self) -> dict[int, str]:
        """Names by label."""
        return dict(_read(self._fact(b"classes"), {}))

    @functools.cached_property
    def labels(self) -> Any:
        """A read-only NumPy array with each sample's class, float or vector. None if whole pictures have no labels."""
        with Sample(c.sample_new(None)) as sample:
            c.dataset_labels(self._handle, sample.handle)
            labels = sample.read(lambda result, _: result.numpy().copy())
        if labels is not None:
            labels.flags.writeable = False
        return labels

    @property
    def problems(self) -> list[dict[str, Any]]:
        """What was repaired or cannot be used: each has a `message`, a `kind`, `is_error`, and maybe a `sample`."""
        return list(_read(self._fact(b"problems")))

    def _position(self, index: int) -> int:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no sample {index}: the data set has {len(self)}")
        return operator.index(index) % len(self)

    def path(self, index: int) -> str:
        """The picture of a sample. One that was given as bytes has its name, or else that of its row."""
        return os.fsdecode(c.dataset_path(self._handle, self._position(index)))

    def __getitem__(self, index: Any) -> Any:
        """What a recipe gets, with the picture as C x H x W. A slice or a list of indices gives a subset."""
        if isinstance(index, slice | list | range) or getattr(index, "ndim", 0) > 0:
            return self.subset(index)
        return self._read_sample(index, self._convert)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def _read_sample(self, index: int, convert: Convert) -> Any:
        with Sample(c.sample_new(None)) as sample:
            c.dataset_sample(self._handle, self._position(index), sample.handle)
            return sample.read(convert)

    def _convert(self, result: Result, _before: Any) -> Any:
        """What a Recipe could not tell from the array alone keeps its type."""
        array = result.torch() if choose_arrays(self._arrays) == "torch" else result.numpy()
        has_range = result.tensor.black != result.tensor.white
        return result.typed(array) if result.type in _NEED_A_TYPE or has_range else array

    def subset(self, indices: Any) -> "Dataset":
        """The samples at `indices`, in that order: integers, which may repeat, a slice, or a boolean for each sample.

        The classes keep their labels, and a recipe's `draw()` stays within the subset.
        """
        length = len(self)
        if isinstance(indices, slice):
            indices = np.arange(*indices.indices(length))
        picked = np.asarray(to_numpy(indices) if hasattr(indices, "__array__") else list(indices))
        if picked.dtype == bool and picked.shape != (length,):
            raise IndexError(f"there are {picked.size} booleans for {length} samples")
        if picked.ndim != 1 or (picked.size > 0 and picked.dtype.kind not in "biu"):
            raise TypeError(f"indices must be a list of integers, got {picked.dtype} of the shape {picked.shape}")
        picked = np.flatnonzero(picked) if picked.dtype == bool else picked
        for extreme in (picked.min(), picked.max()) if picked.size > 0 else ():
            self._position(int(extreme))
        return self._derive((self, picked.astype(np.int64) % max(length, 1)))

    def concat(self, *others: "Dataset") -> "Dataset":
        """This data set's samples and then the others', as `+` gives them. `Dataset.concat(*many)` joins a list.

        Classes are merged by name. Labels that were given as ids stay, and must not contradict each other.
        """
        if isinstance(self, list | tuple):
            return Dataset.concat(*self, *others)
        parts = []
        for each in (self, *others):
            if not isinstance(each, Dataset):
                raise TypeError(f"only a Dataset can be joined to one, got {each!r:.80}")
            parts.append(each)
        return self._derive(parts)

    def __add__(self, other: "Dataset") -> "Dataset":
        return self.concat(other) if isinstance(other, Dataset) else NotImplemented

    def __getstate__(self) -> dict[str, Any]:
        origin = self._origin.with_bytes(self._handle) if isinstance(self._origin, Records) else self._origin
        fingerprint = c.get_integer(self._fact(b"fingerprint"))
        return {"version": 1, "origin": origin, "arrays": self._arrays, "fingerprint": fingerprint}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != 1:
            raise ValueError(f"the Dataset was pickled as version {state['version']}, and this moondog reads version 1")
        self._arrays = state["arrays"]
        self._make(state["origin"])
        # Indices into it would now lead to other samples, and so mix up the folds.
        if isinstance(self._origin, dict) and c.get_integer(self._fact(b"fingerprint")) != state["fingerprint"]:
            raise ValueError(f"{os.fsdecode(self._origin['path'])} has changed since its Dataset was pickled")

    def __repr__(self) -> str:
        classes = f", {len(self.classes)} classes" if self.classes else ""
        return f"<moondog.Dataset {_read(self._fact(b'kind'))}, {len(self)} samples{classes}>"
