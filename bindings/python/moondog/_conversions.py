"""What each kind of Python value means to a recipe, and the kind that its result comes back as."""

import importlib.util
import sys
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from moondog import _library as c
from moondog import _typed as typed
from moondog._samples import Sample
from moondog._tensors import Result, describe_array, describe_typed, is_instance, is_torch

Arrays = Literal["torch", "numpy"]

_TV_TENSORS = "torchvision.tv_tensors"

_PIL_AS_IT_IS = ("L", "LA", "RGB", "RGBA", "I", "I;16", "F")


def choose_arrays(arrays: Arrays | None) -> Arrays:
    if arrays not in (None, "torch", "numpy"):
        raise ValueError(f'arrays must be "torch" or "numpy", got {arrays!r}')
    return arrays or ("torch" if importlib.util.find_spec("torch") else "numpy")


def _is_pil(value: object) -> bool:
    return is_instance(value, "PIL.Image", "Image")


def _is_tv_tensor(value: object) -> bool:
    return is_instance(value, _TV_TENSORS, "TVTensor")


def _has_channels_last(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 3 and 1 <= value.shape[2] <= 4


def _type_by_name(key: Any) -> str:
    return str(c.TYPES[c.type_by_name(key.encode(errors="replace"))]) if isinstance(key, str) else "Tensor"


def _is_named_label(value: Any, key: Any) -> bool:
    """Whether its key makes an array boxes, points or masks. The recipe then knows it by that key too."""
    if not (isinstance(value, np.ndarray) or is_torch(value)):
        return False
    name = _type_by_name(key)
    if name == "Mask" and isinstance(value, np.ndarray):
        return value.ndim > 2 and not _has_channels_last(value)
    return name != "Tensor"


def _describe_parameter(value: Any, key: Any, held: list[Any]) -> c.Tensor:
    if not (isinstance(value, np.ndarray) or is_torch(value)):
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


class Converter:
    """Converts the leaves of one call. The first picture among them settles what is ambiguous about the rest."""

    def __init__(self, arrays: Arrays | None) -> None:
        self._arrays = arrays
        self._picture: Any = None
        self._size: tuple[int, ...] | None = None
        self._first: Any = None
        self._named_labels: list[Any] = []

    def describe(self, value: Any, key: Any, held: list[Any]) -> c.Tensor | None:
        if isinstance(value, typed.Typed) or _is_tv_tensor(value):
            tensor = describe_typed(value, held)
        elif _is_pil(value):
            tensor = self._describe_pil(value, held)
        elif _is_named_label(value, key):
            self._named_labels.append(value)
            return describe_array(value, held)
        elif isinstance(value, np.ndarray):
            tensor = self._describe_numpy(value, key, held)
        elif is_torch(value):
            tensor = describe_array(value, held)
        else:
            return None
        kind = c.TYPES[tensor.type]
        if self._first is None:
            self._first = value
        if self._picture is None and (kind in ("Image", "Video") or (kind == "Tensor" and tensor.ndim >= 3)):
            self._picture, self._size = value, tuple(tensor.shape[: tensor.ndim][-2:])
        return tensor

    def _describe_pil(self, image: Any, held: list[Any]) -> c.Tensor:
        if image.mode in ("P", "1") and self._picture is not None:
            return describe_typed(typed.Mask(np.asarray(image).astype(np.uint8, copy=False)), held)
        if image.mode not in _PIL_AS_IT_IS:
            image = image.convert("L" if image.mode == "1" else "RGB")
        planes = np.atleast_3d(np.asarray(image)).transpose(2, 0, 1)
        return describe_typed(typed.Image(planes, alpha=image.mode in ("LA", "RGBA")), held)

    def _describe_numpy(self, array: Any, key: Any, held: list[Any]) -> c.Tensor:
        if _has_channels_last(array):
            return describe_typed(typed.Image(array.transpose(2, 0, 1)), held)
        if array.ndim == 2 and (array.shape == self._size or _type_by_name(key) == "Mask"):
            return describe_typed(typed.Mask(array), held)
        if array.ndim == 3 or (array.ndim == 2 and self._first is None):
            is_picture = self._picture is None or array.shape[-2:] == self._size
            return describe_typed(typed.Image(array), held) if is_picture else describe_array(array, held)
        return describe_array(array, held)

    def convert(self, result: Result, before: Any) -> Any:
        is_picture = result.type == "Image" or (result.type == "Tensor" and result.tensor.ndim == 3)
        is_picture = is_picture and not any(before is label for label in self._named_labels)
        if not (isinstance(before, np.ndarray | typed.Typed) or is_torch(before) or _is_pil(before)):
            before = self._picture if is_picture else None
        like = before if before is not None else self._picture if self._picture is not None else self._first
        if _is_pil(before) and not self._arrays and (image := _to_pil(result, before)) is not None:
            return image

        data = like.data if isinstance(like, typed.Typed) else like
        arrays = self._arrays or ("torch" if is_torch(data) else choose_arrays(None) if _is_pil(data) else "numpy")
        array = result.torch() if arrays == "torch" else result.numpy()
        if isinstance(before, typed.Typed) or result.type == "Polygons":
            return result.typed(array)
        if arrays == "torch":
            wrapper = getattr(sys.modules.get(_TV_TENSORS), result.type, None)
            if result.type == "KeyPoints" and array.shape[-1] != 2:  # torchvision's have no visibility
                return result.typed(array)
            return wrapper(array, **result.fields()) if wrapper else array
        return _laid_out_like(array, before) if is_picture and array.ndim == 3 and not self._arrays else array


def _laid_out_like(picture: Any, before: Any) -> Any:
    was_flat = getattr(before, "ndim", None) == 2
    if was_flat and len(picture) == 1:
        return picture[0]
    return np.ascontiguousarray(picture.transpose(1, 2, 0)) if was_flat or _has_channels_last(before) else picture


def _to_pil(result: Result, before: Any) -> Any:
    """Gives None for what is no longer a picture that PIL can hold, such as normalized floats."""
    shape = result.tensor.shape[: result.tensor.ndim]
    from_array = sys.modules["PIL.Image"].fromarray
    if result.type == "Mask" and result.dtype == "uint8" and len(shape) == 2:
        mask = from_array(result.numpy().astype(bool) if before.mode == "1" else result.numpy())
        if before.mode == "P":
            mask.putpalette(before.getpalette())
        return mask
    if result.type != "Image" or len(shape) != 3:
        return None
    is_deep = (before.mode, result.dtype) in (("I", "int32"), ("I;16", "uint16"), ("F", "float32"))
    if shape[0] == 1 and (result.dtype == "uint8" or is_deep):
        return from_array(result.numpy()[0])
    if 2 <= shape[0] <= 4 and result.dtype == "uint8":
        mode = ("LA", "RGB", "RGBA")[shape[0] - 2]
        return sys.modules["PIL.Image"].merge(mode, [from_array(plane) for plane in result.numpy()])
    return None
