"""Hands the leaves of a call to a recipe, and gives its results the kinds that those had."""

import importlib.util
import sys
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from moondog import _library as c
from moondog import _typed as typed
from moondog._arrays import Reader, Reading, is_array, is_pil, is_typed, is_whole_picture
from moondog._file import File
from moondog._samples import Sample
from moondog._tensors import Result, describe_array, describe_typed, is_instance, is_torch

Arrays = Literal["torch", "numpy"]

_TV_TENSORS = "torchvision.tv_tensors"


def choose_arrays(arrays: Arrays | None) -> Arrays:
    if arrays not in (None, "torch", "numpy"):
        raise ValueError(f'arrays must be "torch" or "numpy", got {arrays!r}')
    return arrays or ("torch" if importlib.util.find_spec("torch") else "numpy")


def _describe_parameter(value: Any, key: Any, held: list[Any]) -> c.Tensor:
    if not is_array(value):
        raise TypeError(f"the parameter {key} holds a {type(value).__name__}, which a recipe cannot read")
    return describe_array(value, held)


def parameter_sample(parameters: Mapping[str, Any]) -> Sample:
    sample = Sample(c.sample_new(None))
    try:
        for name, value in parameters.items():
            sample.add(name, value, _describe_parameter)
    except BaseException:
        c.sample_free(sample.handle)
        raise
    return sample


def _move_axis(array: Any, source: int, target: int) -> Any:
    return array.movedim(source, target) if is_torch(array) else np.moveaxis(array, source, target)


class Converter:
    """Converts the leaves of one call, and gives each result the kind and the layout of what was in its place."""

    def __init__(self, sample: tuple[Any, ...], arrays: Arrays | None) -> None:
        self._arrays = arrays
        self._reader = Reader(sample)
        self._readings: dict[int, Reading] = {}  # by the id of the leaf
        self._first: Any = None

    @property
    def picture(self) -> Any:
        """The call's first, or None."""
        return self._reader.picture

    def _is_class_mask(self, value: Any, key: Any) -> bool:
        """tv_tensors.Mask makes 1 x H x W of a PIL image. Without boxes beside it, that is no object's mask."""
        is_plane = is_instance(value, _TV_TENSORS, "Mask") and value.ndim == 3 and len(value) == 1
        return is_plane and key != "masks" and not self._reader.has_boxes()

    def describe(self, value: Any, key: Any, held: list[Any]) -> c.Tensor | c.File | None:
        if self._first is None and (is_whole_picture(value) or is_typed(value) or is_array(value)):
            self._first = value
        if isinstance(value, File):
            reading, array = self._reader.read_file(value, key)
            if array is None:
                return value._describe(reading.type)
        elif isinstance(value, typed.Typed) and isinstance(value.data, File):
            return value.data._describe(type(value).__name__, getattr(value, "range", None))
        elif is_typed(value):
            tensor = describe_typed(value, held)
            tensor.semantic |= self._is_class_mask(value, key)
            return tensor
        elif is_pil(value):
            reading, array = self._reader.read_pil(value, key)
        elif is_array(value):
            reading, array = self._reader.read(value, key), value
        else:
            return None
        self._readings[id(value)] = reading
        tensor = describe_array(_move_axis(array, -1, -3) if reading.channels_last else array, held)
        tensor.type = c.TYPES.index(reading.type)
        tensor.white = reading.white
        tensor.semantic = reading.type == "Mask" and reading.channels_last
        tensor.sparse = is_pil(value)  # a depth map in a file may have holes
        tensor.alpha = reading.type == "Image" and is_pil(value) and value.mode in ("LA", "RGBA")
        return tensor

    def convert(self, result: Result, before: Any) -> Any:
        picture = self._reader.picture
        is_picture = result.type in ("Image", "Video") or (result.type == "Tensor" and result.tensor.ndim >= 3)
        if not (is_whole_picture(before) or is_typed(before) or is_array(before)):
            before = picture if is_picture and result.type != "Video" else None
        like = before if before is not None else picture if picture is not None else self._first
        if is_pil(before) and not self._arrays and (image := _to_pil(result, before)) is not None:
            return image

        data = like.data if isinstance(like, typed.Typed) else like
        arrays = self._arrays or (
            choose_arrays(None) if is_whole_picture(data) else "torch" if is_torch(data) else "numpy"
        )
        array = result.torch() if arrays == "torch" else result.numpy()
        if isinstance(before, typed.Typed) or result.type == "Polygons":
            return result.typed(array)
        reading = self._readings.get(id(before))
        was_plain_torch = reading is not None and is_torch(before)
        if reading and is_array(before) and not self._arrays:
            laid_out = _laid_out_like(array, before, reading, is_picture, result.type)
            if laid_out is not array or (was_plain_torch and result.type == reading.type):
                return laid_out
        if arrays == "torch":
            wrapper = getattr(sys.modules.get(_TV_TENSORS), result.type, None)
            if result.type == "KeyPoints" and array.shape[-1] != 2:  # torchvision's have no visibility
                return result.typed(array)
            return wrapper(array, **result.fields()) if wrapper else array
        return array


def _laid_out_like(array: Any, before: Any, reading: Reading, is_picture: bool, kind: str) -> Any:
    was_flat = before.ndim == 2 and reading.type == "Image"
    if not (is_picture or kind == reading.type) or array.ndim != (3 if was_flat else before.ndim):
        return array
    if was_flat and len(array) == 1:
        return array[0]
    if not (was_flat or reading.channels_last):
        return array
    moved = _move_axis(array, -3, -1)
    return moved.contiguous() if is_torch(moved) else np.ascontiguousarray(moved)


def _to_pil(result: Result, before: Any) -> Any:
    """Gives None for what is no longer a picture that PIL can hold, such as normalized floats."""
    shape = result.tensor.shape[: result.tensor.ndim]
    from_array = sys.modules["PIL.Image"].fromarray
    if result.type == "Mask" and result.dtype == "uint8" and len(shape) == 2:
        mask = from_array(result.numpy().astype(bool) if before.mode == "1" else result.numpy())
        if before.mode == "P":
            mask.putpalette(before.getpalette())
        return mask
    is_deep = (before.mode, result.dtype) in (("I", "int32"), ("I;16", "uint16"), ("F", "float32"))
    if result.type in ("Mask", "DenseMap") and len(shape) == 2 and (result.dtype == "uint8" or is_deep):
        return from_array(result.numpy())
    is_coloured_mask = result.type == "Mask" and result.tensor.semantic and len(before.getbands()) > 1
    if not (result.type == "Image" or is_coloured_mask) or len(shape) != 3:
        return None
    if shape[0] == 1 and (result.dtype == "uint8" or is_deep):
        return from_array(result.numpy()[0])
    if 2 <= shape[0] <= 4 and result.dtype == "uint8":
        mode = ("LA", "RGB", "RGBA")[shape[0] - 2]
        return sys.modules["PIL.Image"].merge(mode, [from_array(plane) for plane in result.numpy()])
    return None
