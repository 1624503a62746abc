"""Takes a batch apart into its samples, and gives their plain labels types, so that they can be drawn."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from moondog import _typed as typed
from moondog._arrays import Reader, is_array, is_typed, is_whole_picture, type_by_name
from moondog._origins import with_type
from moondog._samples import DEEPEST, as_table
from moondog._tensors import is_instance, is_torch

Values = tuple[Any, ...]

_BOX_COLUMNS = (4, 5, 8)
_COORDINATES = ("BoundingBoxes", "KeyPoints", "Polygons")
_MAPS = ("Mask", "DenseMap", "OpticalFlow")


def _kind(value: Any) -> str | None:
    return type(value).__name__ if isinstance(value, typed.Typed) else None


def _data(value: Any) -> Any:
    return value.data if isinstance(value, typed.Typed) else value


def _ndim(value: Any) -> int:
    return _data(value).ndim if is_array(_data(value)) else 3 if is_whole_picture(value) else 0


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _map(change: Callable[[Any], Any], value: Any, depth: int = 0) -> Any:
    """Gives dicts and lists."""
    table = as_table(value)
    if table is None:
        return change(value)
    if depth > DEEPEST:
        raise ValueError(f"the sample contains itself, or is nested more than {DEEPEST} deep")
    if isinstance(table, Mapping):
        return {key: _map(change, each, depth + 1) for key, each in table.items()}
    return [_map(change, each, depth + 1) for each in table]


def leaves(value: Any) -> list[Any]:
    found: list[Any] = []
    _map(found.append, value)
    return found


def _sliceable(value: Any) -> Any:
    """As one of moondog's typed values, if it has or had a type. A row of a tv_tensor would be plain."""
    value = with_type(value)
    if not is_instance(value, "torchvision.tv_tensors", "TVTensor"):
        return value
    kind = next((getattr(typed, base.__name__) for base in type(value).__mro__ if hasattr(typed, base.__name__)), None)
    fields = {name: getattr(value, name) for name in ("format", "canvas_size") if hasattr(value, name)}
    return kind(value.detach()[...], **fields) if kind else value


def _on_cpu(value: Any) -> Any:
    if is_torch(_data(value)):
        data = _data(value).detach().cpu()
        return dataclasses.replace(value, data=data) if isinstance(value, typed.Typed) else data
    return value


def _index(value: Any, index: int | slice) -> Any:
    return dataclasses.replace(value, data=value.data[index]) if isinstance(value, typed.Typed) else value[index]


def _lists(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, list):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _lists(each)


def _is_picture(value: Any) -> bool:
    return _kind(value) in ("Image", "Video") if is_typed(value) else _ndim(value) >= 3


def _is_sample(value: Any) -> bool:
    return isinstance(value, list | dict) and Reader((value,)).picture is not None


def _are_samples(values: list[Any]) -> bool:
    """As in [dataset[0], dataset[1]]. The two lists of ([picture, picture], [target, target]) are not alike."""
    outlines = [[*each] if isinstance(each, dict) else [*map(type, each)] for each in values if _is_sample(each)]
    is_column = any(isinstance(each, list) and len(each) > 1 and all(map(_is_picture, each)) for each in values)
    return len(outlines) == len(values) > 0 and all(outline == outlines[0] for outline in outlines) and not is_column


class _Batch:
    """The values of a batch in any collation. `picture` is their first."""

    def __init__(self, picture: Any, size: int) -> None:
        self._picture, self.size = picture, size

    def _counts_in(self, table: dict[Any, Any]) -> tuple[Any, Any]:
        """Gives the key and the value of the table's numbers of objects. A list has them as its last entry."""
        key = "counts" if "counts" in table else len(table) - 1
        counts: Any = table.get(key)
        if not (is_array(counts) and counts.shape == (self.size,) and "int" in str(counts.dtype)):
            return None, None
        has_padded = any(_ndim(each) >= 3 and _data(each).shape[1] == counts.max() for each in self._labels_in(table))
        return (key, counts) if key == "counts" or has_padded else (None, None)

    def _labels_in(self, table: dict[Any, Any]) -> Iterator[Any]:
        for each in table.values():
            if _kind(each) in _COORDINATES or (_ndim(each) == 3 and _data(each).shape[-1] in _BOX_COLUMNS):
                yield each

    def _is_padded(self, field: Any, most: int) -> bool:
        if _ndim(field) < 2 or _data(field).shape[1] != most or field is self._picture:
            return False
        is_of_classes = _kind(field) == "Mask" and field.semantic
        has_sides = _data(field).shape[1:] == _data(self._picture).shape[-2:] if _ndim(self._picture) > 3 else False
        return not (is_of_classes or has_sides or _kind(field) in ("Image", "Video", "PerImage", *_MAPS[1:]))

    def _on_padded_picture(self, labels: Any) -> Any:
        """Padding lies to the right and below, so it changes the canvas and moves nothing."""
        sides = tuple(_data(self._picture).shape[-2:])
        fits = all(own <= padded for own, padded in zip(labels.canvas_size, sides, strict=True))
        return dataclasses.replace(labels, canvas_size=sides) if fits else labels

    def row_of_table(self, table: dict[Any, Any], row: int) -> dict[Any, Any]:
        key_of_counts, counts = self._counts_in(table)
        taken = {}
        for key, field in table.items():
            if key != key_of_counts:
                taken[key] = self._row(field, key, row)
                if counts is not None and self._is_padded(field, int(counts.max())):
                    taken[key] = _index(taken[key], slice(int(counts[row])))
                if counts is not None and _kind(taken[key]) in _COORDINATES and _ndim(self._picture) > 3:
                    taken[key] = self._on_padded_picture(taken[key])
        return taken

    def _is_column(self, values: list[Any]) -> bool:
        """Whether it has an entry for each sample, and is not a list of views or of fields."""
        if len(values) != self.size or (_ndim(self._picture) > 3 and any(each is self._picture for each in values)):
            return False
        return not any(_is_list(each) and len(each) == self.size and _kind(each[0]) in _COORDINATES for each in values)

    def _row(self, value: Any, key: Any, row: int) -> Any:
        if isinstance(value, dict):
            return self.row_of_table(value, row)
        if isinstance(value, list):
            if self._is_column(value):
                return None if value[row] is False else value[row]
            if type_by_name(key) == "Tensor":
                return list(self.row_of_table(dict(enumerate(value)), row).values())
        elif _ndim(value) == 0 or is_whole_picture(value):
            return value
        kind = _kind(value) or type_by_name(key)
        least = 3 if kind in _COORDINATES or kind in _MAPS else 1
        if _ndim(value) >= least and len(_data(value)) == self.size:
            return _index(value, row)
        if kind in _MAPS and _ndim(value) == 2:
            return value
        if least == 1 and not (_ndim(value) == 2 and _data(value).shape[1] in _BOX_COLUMNS):
            return None
        raise ValueError(
            f"show: {_name(key)} has no entry for each of the {self.size} pictures. Give a list with one for each, or "
            'pad them and give "counts" beside them. If the pictures are one clip, wrap them in moondog.Video'
        )


def _name(key: Any) -> str:
    return f'"{key}"' if isinstance(key, str) else f"value {key + 1}"


def _has_shared_labels(value: Any) -> bool:
    """Whether typed boxes stand outside any list. A transform would take them as those of every frame or view."""
    if isinstance(value, dict):
        return any(map(_has_shared_labels, value.values()))
    return _kind(value) == "Polygons" or (_kind(value) == "BoundingBoxes" and _ndim(value) != 3)


def _find_batch(values: list[Any]) -> _Batch | None:
    picture = Reader(tuple(values)).picture
    if picture is None or any(map(_has_shared_labels, values)):
        return None
    holder = next(each for each in (*_lists(values), []) if not each or any(entry is picture for entry in each))
    is_listed = holder is not values and len(holder) > 0 and all(map(_is_picture, holder))
    if _ndim(picture) > 3 + (_kind(picture) == "Video"):
        return _Batch(picture, len(_data(picture)))
    return _Batch(picture, len(holder)) if is_listed else None


def split(sample: Values, most: int) -> tuple[list[Values], int | None]:
    """Gives the first samples of a batch, and its size. What is no batch is one sample, with a size of None."""
    values = _map(_sliceable, list(sample))
    rows, size = [values], None
    if len(values) == 1 and isinstance(values[0], list) and _are_samples(values[0]):
        rows, size = [each if isinstance(each, list) else [each] for each in values[0][:most]], len(values[0])
    else:
        if len(values) == 1 and isinstance(values[0], list) and not _is_list_of_pictures(sample[0]):
            rows = [values := values[0]]
        if batch := _find_batch(values):
            size, table = batch.size, dict(enumerate(values))
            rows = [list(batch.row_of_table(table, row).values()) for row in range(min(size, most))]
    return [tuple(_map(_on_cpu, row)) for row in rows], size


def _is_list_of_pictures(given: Any) -> bool:
    """A tuple is the values of one call, such as a picture and its mask."""
    return isinstance(given, list) and all(_is_picture(each) and _ndim(each) == 3 for each in given)


class Labeller:
    """Gives types to the plain labels of one sample, or refuses those whose meaning it would have to guess."""

    def __init__(self, sample: Values, box_format: str | None) -> None:
        self._reader, self._box_format = Reader(sample), box_format

    def _canvas(self, key: Any) -> tuple[int, int]:
        if self._reader._size is None:
            raise ValueError(f"show: {_name(key)} has no type, and there is no picture to give it a size")
        height, width = self._reader._size
        return height, width

    def _boxes(self, rows: Any, key: Any) -> typed.BoundingBoxes | None:
        if len(rows) == 0:
            return None if self._box_format is None else self._boxes_of(np.empty((0, 4)), "XYXY", key)
        if self._box_format is None:
            raise ValueError(
                f'show: nothing tells the format of the boxes in {_name(key)}. Give box_format="XYXY" or the like, or '
                "wrap them in moondog.BoundingBoxes. Those of a Loader are known until they are copied or changed"
            )
        return self._boxes_of(rows, self._box_format, key)

    def _boxes_of(self, rows: Any, box_format: str, key: Any) -> typed.BoundingBoxes:
        canvas = self._canvas(key)
        rows = np.array([each.tolist() if is_array(each) else each for each in rows], np.float64)
        rows = rows if len(rows) else np.empty((0, 4))
        if rows.size and np.abs(rows[..., :4]).max() <= 1 and min(canvas) > 1 and rows.any():
            raise ValueError(
                f"show: the boxes in {_name(key)} lie within one pixel, so they may be shares of the sides. Multiply "
                "them by the picture's width and height"
            )
        return typed.BoundingBoxes(rows, box_format, canvas)

    def label(self, value: Any, key: Any) -> Any:
        kind = type_by_name(key)
        if isinstance(value, dict):
            return {name: self.label(each, name) for name, each in value.items()}
        if isinstance(value, list) and not (kind in _COORDINATES[:2] and not any(map(is_typed, value))):
            return [self.label(each, key if isinstance(key, str) else i) for i, each in enumerate(value)]
        if not (is_array(value) or isinstance(value, list)) or is_typed(value) or value is self._reader.picture:
            return value
        is_nameless = isinstance(key, int) and _ndim(value) == 2 and value.shape[1] in _BOX_COLUMNS
        if kind == "BoundingBoxes" or (is_nameless and tuple(value.shape) != self._reader._size):
            return self._boxes(value, key)
        if kind == "KeyPoints" and len(value) > 0:
            return typed.KeyPoints(value, self._canvas(key))
        if kind in _MAPS and value.ndim >= 2:
            reading = self._reader.read(value, key)
            planes = value.movedim(-1, -3) if is_torch(value) and reading.channels_last else value
            planes = np.moveaxis(value, -1, -3) if not is_torch(value) and reading.channels_last else planes
            return getattr(typed, kind)(planes)
        return value
