"""A converted pipeline of torchvision or timm, which gives the kinds of results that it gave."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from moondog._arrays import is_array, is_pil, is_whole_picture
from moondog._conversions import Converter
from moondog._recipe import Recipe
from moondog._tensors import Result, is_instance, is_torch

_TV_TENSORS = "torchvision.tv_tensors"

# What these steps make of a picture. Lua has no such kinds, so they are given at the end.
_KINDS = {
    "ToImage": "Image",
    "ToPILImage": "PIL",
    "ToNumpy": "NumPy",
    **dict.fromkeys(("ToTensor", "PILToTensor", "MaybeToTensor", "MaybePILToTensor"), "Tensor"),
    **dict.fromkeys(("ImageClassification", "SemanticSegmentation", "ObjectDetection", "OpticalFlow"), "Tensor"),
}


@dataclass
class _Ending:
    """`kind` is that of the pictures, or None where they stay what they were."""

    kind: str | None = None
    is_pure: bool = False  # no result is a tv_tensor
    scales_only_bytes: bool = False
    scales: bool = False  # a PIL image becomes floats from 0 to 1
    drops_alpha: bool = False
    channels: int = 1  # that the last Normalize is for; 1 suits any


def _ending_of(steps: Sequence[Any]) -> _Ending:
    ending = _Ending()
    for step in steps:
        name = type(step).__name__
        if name in ("ToTensor", "MaybeToTensor") and not ending.kind and not hasattr(step, "dtype"):
            ending.scales_only_bytes = True
        scales_all = name == "ToDtype" and step.scale and getattr(step.dtype, "is_floating_point", False)
        ending.scales |= ending.scales_only_bytes or scales_all
        ending.drops_alpha |= name in ("RGB", "Grayscale") and not ending.kind
        if name in ("Normalize", "Grayscale"):
            ending.channels = np.asarray(step.mean).size if name == "Normalize" else 1
        if not (ending.kind == "Image" and _KINDS.get(name) == "Tensor"):  # those pass a tensor on as it is
            ending.kind = _KINDS.get(name, ending.kind)
        ending.is_pure = name == "ToPureTensor" or (ending.is_pure and name != "ToImage")
    return ending


def _to_pil(result: Result) -> Any:
    import PIL.Image

    pixels = result.numpy()
    return PIL.Image.fromarray(pixels[0] if len(pixels) == 1 else np.moveaxis(pixels, 0, -1))


def _has_unscaled_integers(picture: Any) -> bool:
    """Whether ToTensor would leave them as they are."""
    if is_pil(picture):
        return picture.mode in ("I", "I;16")
    if is_torch(picture):
        return not picture.is_floating_point()
    return isinstance(picture, np.ndarray) and picture.dtype.kind in "iu" and picture.dtype != np.uint8


class _Converter(Converter):
    def __init__(self, sample: tuple[Any, ...], ending: _Ending) -> None:
        super().__init__(sample, None)
        self._ending = ending

    def check_picture(self) -> None:
        """Refuses what the pipeline would have read otherwise than moondog does."""
        picture = self.picture
        if is_pil(picture) and picture.mode not in ("L", "LA", "RGB", "RGBA", "I", "I;16", "F"):
            raise TypeError(
                f"torchvision takes the values of a PIL image of mode {picture.mode} as they are, and moondog would "
                'take its colours. Give it image.convert("RGB"), or class ids as moondog.Mask(numpy.array(image))'
            )
        if self._ending.scales_only_bytes and _has_unscaled_integers(picture):
            raise TypeError(
                "ToTensor scales only uint8 in a PIL image or a NumPy array, and the recipe scales all integers. "
                "Give it one of those, or floats"
            )

    def convert(self, result: Result, before: Any) -> Any:
        ending = self._ending
        is_picture = result.type in ("Image", "Video") or (result.type == "Tensor" and result.tensor.ndim >= 3)
        if is_picture and ending.channels > 1 and result.tensor.shape[result.tensor.ndim - 3] != ending.channels:
            raise ValueError(
                f"Normalize is for {ending.channels} channels, and the picture has "
                f'{result.tensor.shape[result.tensor.ndim - 3]}. Convert it first, as by image.convert("RGB")'
            )
        if result.type == "Mask" and is_pil(before) and ending.kind in ("Image", "Tensor"):
            return self._like_picture(result)
        was_typed = is_instance(before, _TV_TENSORS, "Image") or is_instance(before, _TV_TENSORS, "Video")
        was_picture = before is None or is_whole_picture(before) or is_array(before)
        if not (is_picture and (ending.kind or was_typed) and was_picture):
            converted = super().convert(result, before)
            is_typed = is_instance(converted, _TV_TENSORS, "TVTensor")
            return converted.as_subclass(sys.modules["torch"].Tensor) if is_typed and ending.is_pure else converted
        if ending.kind == "PIL":
            return _to_pil(result)
        if ending.kind == "NumPy":
            return result.numpy()
        if ending.is_pure or not (was_typed or ending.kind == "Image"):
            return result.torch()
        return (type(before) if was_typed else sys.modules[_TV_TENSORS].Image)(result.torch())

    def _like_picture(self, result: Result) -> Any:
        """To torchvision, a mask that is a PIL image is one more picture."""
        planes = result.torch()
        planes = planes[None] if planes.ndim == 2 else planes
        planes = planes / 255 if self._ending.scales and result.dtype == "uint8" else planes
        is_typed = self._ending.kind == "Image" and not self._ending.is_pure
        return sys.modules[_TV_TENSORS].Image(planes) if is_typed else planes


class TorchvisionRecipe(Recipe):
    """PIL always antialiases, and so a pipeline that may be given either kind can need a second source for it.

    A File stands where a PIL image stood.
    """

    def __init__(self, source: str, source_for_pil: str, steps: Sequence[Any]) -> None:
        super().__init__("converted", source=source)
        self._for_pil = Recipe(self.name, source=source_for_pil) if source_for_pil != source else None
        self._ending = _ending_of(steps)
        self._gives_crops = any(type(step).__name__ in ("FiveCrop", "TenCrop") for step in steps)

    def with_source(self, source: str) -> Recipe:
        recipe = super().with_source(source)
        vars(recipe)["_for_pil"] = None
        return recipe

    def _call(self, sample: tuple[Any, ...], index: int | None, copy: int) -> Any:
        first = sample[0] if sample else None
        if (
            len(sample) == 1
            and type(first) is getattr(sys.modules.get("torch"), "Tensor", None)
            and sample[0].ndim == 2
        ):
            planes = self._call((sample[0][None],), index, copy)  # a gray picture, or a mask by itself
            return planes[0] if is_torch(planes) and len(planes) == 1 else planes
        if self._ending.drops_alpha and is_pil(first) and sample[0].mode in ("LA", "RGBA"):
            sample = (sample[0].convert(sample[0].mode[:-1]), *sample[1:])
        converter = _Converter(sample, self._ending)
        converter.check_picture()
        recipe = self._for_pil if self._for_pil and is_whole_picture(converter.picture) else self
        results = recipe._run(sample, converter, index, copy)
        is_lone_picture = len(sample) == 1 and (is_whole_picture(sample[0]) or is_torch(sample[0]))
        return tuple(results) if self._gives_crops and is_lone_picture else results
