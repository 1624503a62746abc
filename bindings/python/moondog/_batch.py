"""What a batch tells besides its values: which samples it has, and how they lie on their sources."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moondog import _library as c
from moondog import _typed as typed
from moondog._arrays import is_typed, type_by_name
from moondog._origins import note, origin_of, with_type
from moondog._recipe import Recipe
from moondog._tensors import is_torch

_COORDINATE_COLUMNS = (2, 3, 4, 5, 6, 8)  # of points and boxes, also with a score and a class
_WAY_BACK = """
local md = require "moondog"
return function(values, geometry) return md.on_purpose(md.to_source(geometry, values)) end
"""


@functools.cache
def _way_back() -> Recipe:
    return Recipe("to_source", source=_WAY_BACK, seed=0)  # with a seed, it leaves torch's generator alone


def _on_cpu(values: Any) -> NDArray[Any]:
    """A model's half floats are too coarse for coordinates in a large source."""
    if is_torch(values):
        values = values.detach().cpu()
        values = (values.float() if values.is_floating_point() and values.element_size() < 4 else values).numpy()
    array = np.asarray(values)
    return array.astype(np.float32) if array.dtype == np.float16 else array


def _like(given: Any, array: NDArray[Any]) -> Any:
    if not is_torch(given):
        return array
    import torch

    return torch.from_numpy(array).to(given.device)


def _by_sample(predictions: Any, count: int) -> Sequence[Any]:
    """Parts a dict of batched values into a dict for each sample. `counts` tells which rows are padding."""
    columns = predictions.items() if isinstance(predictions, Mapping) else [("predictions", predictions)]
    for name, column in columns:
        if not hasattr(column, "__len__") or len(column) != count:
            raise ValueError(f"{name} must have an entry for each of the batch's {count} samples")
    if not isinstance(predictions, Mapping):
        return list(predictions)
    rows = [{name: column[row] for name, column in columns} for row in range(count)]
    for row in rows if "counts" in predictions else ():
        objects, most = int(row.pop("counts")), int(max(predictions["counts"]))
        for name, value in row.items():
            if getattr(value, "ndim", 0) > 0 and len(value) == most and not _is_one_map(name):
                row[name] = value[:objects]
    return rows


def _own_format(value: Any) -> str | None:
    """That of the first boxes in `value` that a loader gave out."""
    if isinstance(value, Mapping | list | tuple):
        return next(filter(None, map(_own_format, value.values() if isinstance(value, Mapping) else value)), None)
    return getattr(with_type(value), "format", None) if origin_of(value).like else None


def _is_one_map(name: Any) -> bool:
    return type_by_name(name) in ("Mask", "DenseMap", "OpticalFlow") and not name.lower().endswith("masks")


@dataclass(frozen=True, eq=False)
class Geometry:
    """How each sample of a batch lies on the picture that it was made from. Sizes are heights and widths.

    Attributes:
        source_sizes: B x 2, of the pictures as the data set has them.
        sizes: B x 2, of the pictures in the batch, without their padding.
        matrices: B x 3 x 3. Each takes (x, y, 1) of the source to the batch, and is NaN where none does.
        lost: the reason for each such row.
        is_padded: whether all pictures were padded to the largest.
        mirror: for each joint of the data set, the one whose place it takes in a mirror.
    """

    source_sizes: NDArray[np.int64]
    sizes: NDArray[np.int64]
    matrices: NDArray[np.float64]
    lost: dict[int, str]
    is_padded: bool
    mirror: tuple[int, ...] = ()

    def pixel_mask(self) -> NDArray[np.bool_]:
        """B x H x W: true where a picture has pixels, and false in its padding."""
        mask = np.zeros((len(self.sizes), *self.sizes.max(0)), np.bool_)
        for row, (height, width) in zip(mask, self.sizes, strict=True):
            row[:height, :width] = True
        return mask

    def to_source(self, predictions: Any, box_format: str | None = None, normalized: bool = False) -> list[Any]:
        """Takes boxes, points, polygons and masks on the batch to each sample's source, and gives them by sample.

        Args:
            predictions: a dict for each sample, or one dict of batched values. Keys such as "boxes", "keypoints" and
                "masks" tell what a value is, or else its type does, and other values are passed on. A bare tensor
                is a mask, or scores, for each sample. Maps may have any resolution, and floats are interpolated.
            box_format: of plain boxes, which come back in it. By default XYXY, but a batch's own boxes know theirs.
            normalized: plain boxes and points are shares of the picture's sides, as DETR's are. They come back in
                pixels.
        """
        rows = _by_sample(predictions, len(self.sizes))
        own_format = _own_format(predictions)
        box_format = box_format or own_format or "XYXY"
        if own_format and not isinstance(rows[0], Mapping):  # the batch's own boxes need no key
            return [each["boxes"] for each in self.to_source({"boxes": predictions}, box_format, normalized)]
        return [self._take_back(row, each, box_format, normalized) for row, each in enumerate(rows)]

    def _paired(self, value: Any) -> Any:
        """The data set's joints swapped sides in a mirror, and so must swap back."""
        are_joints = isinstance(value, typed.KeyPoints) and np.shape(value.data)[-2:-1] == (len(self.mirror),)
        pairs = [(joint, twin) for joint, twin in enumerate(self.mirror) if joint < twin]
        return replace(value, flip_pairs=pairs) if are_joints and pairs and not value.flip_pairs else value

    def _take_back(self, row: int, given: Any, box_format: str, normalized: bool) -> Any:
        if row in self.lost:
            raise c.Error(f"row {row} of the batch has no way back to its source: {self.lost[row]}", "argument")
        size = (int(self.sizes[row, 0]), int(self.sizes[row, 1]))
        named = given if isinstance(given, Mapping) else {"mask": given}
        columns = 0 if named is given or is_typed(given) or np.ndim(given) == 0 else np.shape(given)[-1]
        if columns in _COORDINATE_COLUMNS and columns != size[1]:
            raise ValueError(f'rows of {columns} numbers need a key, such as "boxes", "keypoints" or "mask"')
        lent = {key: _lend(key, value, size, box_format, normalized) for key, value in named.items()}
        lent = {key: self._paired(value) for key, value in lent.items() if value is not None}
        if not lent:
            raise ValueError(f'found no "boxes", "keypoints", "polygons" or "masks" among {list(named)}')
        geometry = {"matrix": self.matrices[row].ravel().tolist(), "source_size": self.source_sizes[row].tolist()}
        geometry |= {"size": size, "padded_size": self.sizes.max(0).tolist() if self.is_padded else size}
        moved = dict(zip(lent, _way_back()(list(lent.values()), geometry), strict=True))
        for key, value in moved.items():
            moved[key] = value if is_typed(named[key]) else _like(named[key], value.data)
        return {**named, **moved} if named is given else moved["mask"]


def _lend(key: Any, value: Any, size: tuple[int, int], box_format: str, normalized: bool) -> Any:
    """The value with its type, or None if it does not lie on the picture."""
    kind = type_by_name(key)
    if is_typed(value) or kind == "Tensor":
        return value if is_typed(value) else None
    if kind == "Polygons":
        return typed.Polygons(value, size)
    array = _on_cpu(value)
    if kind == "OpticalFlow":
        return typed.OpticalFlow(array)
    if kind in ("Mask", "DenseMap"):
        return typed.DenseMap(array) if array.dtype.kind == "f" else typed.Mask(array)
    array = array.astype(np.result_type(array.dtype, np.float32))
    if array.size == 0 and array.ndim < 2:
        array = array.reshape(0, 4 if kind == "BoundingBoxes" else 2)
    if normalized:
        coordinates = 2 if kind == "KeyPoints" else 8 if array.shape[-1] == 8 else 4
        array[..., :coordinates] *= np.tile(size[::-1], coordinates // 2)
    return typed.KeyPoints(array, size) if kind == "KeyPoints" else typed.BoundingBoxes(array, box_format, size)


def _moved(value: Any, *arguments: Any, **options: Any) -> Any:
    if isinstance(value, dict):
        return {key: _moved(each, *arguments, **options) for key, each in value.items()}
    if isinstance(value, list):
        return [_moved(each, *arguments, **options) for each in value]
    if not is_torch(value):
        return value
    moved = value.to(*arguments, **options)
    if moved is not value and with_type(value) is not value:
        note(moved, origin_of(value))
    return moved


def pixel_mask_beside(pictures: Any, geometry: Geometry) -> Any:
    """Of the same kind as the first array in `pictures`, and on its device."""
    while isinstance(pictures, dict | list | tuple):
        pictures = next(iter(pictures.values() if isinstance(pictures, dict) else pictures), None)
    return _like(pictures, geometry.pixel_mask())


class Batch(tuple[Any, ...]):
    """The values of a batch, as a tuple that also tells about them, for code that does not see the loader.

    Attributes:
        indices: the sample in each row, from 0.
        geometry: how each lies on its source.
    """

    indices: list[int]
    geometry: Geometry

    @property
    def pixel_mask(self) -> Any:
        """B x H x W: true where a picture has pixels, and false in its padding."""
        return pixel_mask_beside(self, self.geometry)

    def to_source(self, predictions: Any, box_format: str | None = None, normalized: bool = False) -> list[Any]:
        """See `Geometry.to_source`."""
        return self.geometry.to_source(predictions, box_format, normalized)

    def to(self, *arguments: Any, **options: Any) -> "Batch":
        """Calls `to` of each tensor. Lightning and Accelerate move a batch to their device by this."""
        moved = Batch(_moved(value, *arguments, **options) for value in self)
        vars(moved).update(vars(self))
        return moved

    def _repr_png_(self) -> bytes | None:
        from moondog._show import repr_png  # which imports this module

        return repr_png(self)
