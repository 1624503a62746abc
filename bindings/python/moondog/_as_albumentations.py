"""A converted pipeline of Albumentations, which is called by names and has its channels last.

There a key says what a value is, and nothing is guessed from a shape. So each picture and mask gets its type here, and
what no step would read never reaches Lua. A.Compose gives boxes and points theirs.
"""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from moondog import _typed as typed
from moondog._converter import ask_lua
from moondog._file import File
from moondog._recipe import Recipe
from moondog._tensors import is_torch

_TARGETS = ("image", "images", "mask", "masks", "bboxes", "keypoints", "volume", "volumes", "mask3d", "masks3d")
_WIDER = {"int8": "int32", "int16": "int32", "uint32": "int64", "uint64": "int64"}


def _lend_raster(array: Any, key: str, target: str) -> Any:
    """Gives a picture or a mask its type, and its channels first. `images` and `masks` have one more dimension."""
    is_several = target.endswith("s")
    if is_several and isinstance(array, list | tuple):
        return [_lend_raster(each, key, target[:-1]) for each in array]
    if isinstance(array, File) and not is_several:
        return typed.Mask(array) if target == "mask" else typed.Image(array)
    if not isinstance(array, np.ndarray) or array.ndim - is_several not in (2, 3):
        got = (
            f"{array.ndim} dimensions"
            if isinstance(array, np.ndarray)
            else f"{type(array).__module__}.{type(array).__name__}"
        )
        raise TypeError(f"{key} must be a NumPy array of {'N x ' * is_several}H x W or H x W x C, got {got}")
    has_channels = array.ndim - is_several == 3
    planes = np.moveaxis(array, -1, -3) if has_channels else array
    planes = planes.astype(_WIDER.get(planes.dtype.name, planes.dtype), copy=False)
    if target.startswith("mask"):
        return typed.Mask(planes, semantic=True)
    return (typed.Video if is_several else typed.Image)(planes if has_channels else planes[..., None, :, :])


def _as_lists(value: Any) -> Any:
    if isinstance(value, np.ndarray) or is_torch(value):
        return value.tolist()
    return [_as_lists(each) for each in value] if isinstance(value, list | tuple) else value


def _lend_metadata(value: Any, key: str = "image") -> Any:
    """Marks further pictures, in a list or in dicts with their labels, so that other steps leave them alone."""
    if isinstance(value, Mapping):
        return {name: _lend_metadata(each, name) for name, each in value.items()}
    if isinstance(value, File):
        value = value._decode("Mask") if key == "mask" else np.asarray(value)
    if key in ("bbox", "bboxes", "keypoints") and value is not None:
        return typed.PerImage(np.array(value, np.float64))
    if isinstance(value, list | tuple):
        return [_lend_metadata(each, key) for each in value]
    if not (isinstance(value, np.ndarray) and value.ndim >= 2 and key in ("image", "mask")):
        return _as_lists(value)
    return typed.PerImage(np.moveaxis(value, -1, 0) if value.ndim == 3 else value[None] if key == "image" else value)


@functools.lru_cache(maxsize=1024)
def _is_per_object(key: str) -> bool:
    return bool(ask_lua("is_per_object", key)[0])


def _length(value: Any) -> int | None:
    is_rows = isinstance(value, list | tuple) or ((isinstance(value, np.ndarray) or is_torch(value)) and value.ndim)
    return len(value) if is_rows else None


def _rows_like(rows: Any, given: Any) -> Any:
    if isinstance(given, list | tuple):
        return type(given)(rows)
    shape = (len(rows), *given.shape[1:])
    return (given.new_tensor(rows) if is_torch(given) else np.array(rows, given.dtype)).reshape(shape)


class AlbumentationsRecipe(Recipe):
    """`convention` is what lua/moondog/convert/albumentations.lua gives."""

    def __init__(self, source: str, convention: Mapping[str, Any]) -> None:
        super().__init__("converted", source=source, seed=convention.get("seed"), arrays="numpy")
        self._targets = {name: name for name in _TARGETS} | dict(convention["targets"])
        self._fields, self._metadata = set(convention["fields"]), set(convention["metadata"])
        self._to_tensor = convention.get("to_tensor", False)
        self._transpose_mask = convention.get("transpose_mask", False)

    def _call_by_names(self, named: dict[str, Any], index: int | None, copy: int) -> Any:
        if named.pop("force_apply", False):
            raise TypeError("a recipe does not take force_apply. Give the pipeline p=1 before it is converted")
        if all(named.get(key) is None for key, target in self._targets.items() if target in ("image", "images")):
            unread = "is None, as when a file could not be read" if "image" in named else "is missing"
            raise TypeError(f"image {unread}. The call has {', '.join(named)}")
        # Albumentations leaves a `labels` that label_fields forgot as it is, so that it parts from its boxes.
        counts = {_length(named.get("bboxes")), _length(named.get("keypoints"))} - {None}
        lent = {
            key: self._lend(key, value)
            for key, value in named.items()
            if value is not None and (self._reads(key) or (_length(value) in counts and _is_per_object(key)))
        }
        results = self._call((lent,), index, copy)
        return named | {key: self._take_back(key, results[key], named[key]) for key in lent.keys() - self._metadata}

    def _reads(self, key: str) -> bool:
        return key in self._targets or key in self._fields or key in self._metadata

    def _lend(self, key: str, value: Any) -> Any:
        target = self._targets.get(key)
        if key in self._metadata:
            return _lend_metadata(value)
        if target in ("image", "images", "mask", "masks"):
            return _lend_raster(value, key, target)
        if target in ("bboxes", "keypoints", None):
            return _as_lists(value)
        raise TypeError(f"{key} is a volume, and moondog works on pictures and clips")

    def _take_back(self, key: str, result: Any, given: Any) -> Any:
        target = self._targets.get(key)
        if target in ("image", "images", "mask", "masks"):
            return self._raster_like(result, given, target)
        if not self._reads(key):
            return _rows_like(result, given)
        if target is None or not isinstance(given, np.ndarray):
            return result
        columns = given.shape[1] if given.ndim == 2 else 4 if target == "bboxes" else 2
        dtype = np.float64 if target == "bboxes" else np.float32
        return np.array(result, dtype) if result else np.empty((0, columns), dtype)

    def _raster_like(self, result: Any, given: Any, target: str) -> Any:
        if isinstance(given, list | tuple):
            return [self._raster_like(each, old, target[:-1]) for each, old in zip(result, given, strict=True)]
        array = result.data if isinstance(result, typed.Typed) else result
        if isinstance(given, File):  # only its dimensions and dtype count
            given = np.empty((0, 0) if target == "mask" else (0, 0, 0), array.dtype)
        has_channels = given.ndim - target.endswith("s") == 3
        if _WIDER.get(given.dtype.name) == array.dtype.name:
            array = array.astype(given.dtype)
        if target.startswith("mask"):
            if has_channels and not self._transpose_mask:
                array = np.moveaxis(array, -3, -1)
        elif not self._to_tensor:
            is_flat = array.shape[-3] == 1 and not (has_channels and given.shape[-1] == 1)
            array = array[..., 0, :, :] if is_flat else np.moveaxis(array, -3, -1)
        array = np.ascontiguousarray(array)
        if not self._to_tensor:
            return array
        import torch

        return torch.from_numpy(array)
