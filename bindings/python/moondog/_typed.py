"""Says what an array stands for, where torchvision's tv_tensors are not at hand or have no such type.

`data` is a NumPy array or a torch tensor, and for an Image, Mask, DenseMap or OpticalFlow also a File. Indices count
from 0, as in Python.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(eq=False)
class Typed:
    data: Any

    def _repr_png_(self) -> bytes | None:
        from moondog._show import repr_png  # which imports this module

        return repr_png(self)


@dataclass(eq=False)
class Image(Typed):
    """[..., C, H, W], for an array whose shape would be taken for something else.

    `range` is the values of black and white, such as (0, 4095). `alpha` says that the last channel is opacity.
    """

    range: tuple[float, float] | None = None
    alpha: bool = False


@dataclass(eq=False)
class Video(Typed):
    """[..., T, C, H, W]. `range` and `alpha` are as for Image."""

    range: tuple[float, float] | None = None
    alpha: bool = False


@dataclass(eq=False)
class Mask(Typed):
    """H x W class ids, or N x H x W with one plane for each object unless it is `semantic`."""

    semantic: bool = False


@dataclass(eq=False)
class DenseMap(Typed):
    """[..., H, W] of a quantity such as depth or heat. If it is `sparse`, its values are never blended."""

    sparse: bool = False


@dataclass(eq=False)
class OpticalFlow(Typed):
    """[..., 2, H, W] floats: how many pixels each pixel moves to the right and down. `sparse` is as for DenseMap."""

    sparse: bool = False


@dataclass(eq=False)
class BoundingBoxes(Typed):
    """N x 4, or 5 or 8 when rotated. `canvas_size` is the picture's (height, width)."""

    format: str
    canvas_size: tuple[int, int]
    clamping_mode: str | None = "soft"


@dataclass(eq=False)
class KeyPoints(Typed):
    """[..., 2], or [..., 3] with visibility. The joints of each of `flip_pairs` swap in a mirror."""

    canvas_size: tuple[int, int]
    flip_pairs: Sequence[tuple[int, int]] = ()


@dataclass(eq=False)
class PerInstance(Typed):
    """One row for each object, which is dropped when that object is."""


@dataclass(eq=False)
class PerImage(Typed):
    """Describes the whole picture, so it is never dropped with objects or moved with pixels."""


@dataclass(eq=False)
class Polygons(Typed):
    """Here `data` has, for each object, a list of K x 2 rings."""

    canvas_size: tuple[int, int]
