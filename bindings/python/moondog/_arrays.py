"""What an array, file or PIL image without a type stands for, by its key, its shape and the picture beside it.

The meaning of keys comes from the runtime's classifier. What is decided here is Python's own: where the channels lie.
"""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from moondog import _library as c
from moondog import _typed as typed
from moondog._file import File
from moondog._samples import DEEPEST, as_table
from moondog._tensors import is_instance, is_torch

_MOST_COLOURS = 4
_MOST_BANDS = 16  # more channels than these are known only by being much fewer than the rows and columns
_MOST_CLASSES = 64  # in one mask; a photograph has more levels
_MOST_EDGES = 0.25  # the share of a mask's pixels that differ from their neighbour
_PROBED = 4096
_PIL_AS_IT_IS = ("L", "LA", "RGB", "RGBA", "I", "I;16", "F")
_MAPS = ("Mask", "DenseMap", "OpticalFlow")
_PICTURE_WORDS = ("image", "img", "picture", "photo", "frame")


@dataclass(frozen=True)
class Reading:
    """`type` is a name in `c.TYPES`. A "Tensor" is left to the recipe, which knows it by its key."""

    type: str
    channels_last: bool = False
    white: int = 0  # where the dtype does not tell it


def is_pil(value: object) -> bool:
    return is_instance(value, "PIL.Image", "Image")


def is_whole_picture(value: object) -> bool:
    """A PIL image or a File, which has no layout of an array for a result to take."""
    return isinstance(value, File) or is_pil(value)


def is_typed(value: object) -> bool:
    return isinstance(value, typed.Typed) or is_instance(value, "torchvision.tv_tensors", "TVTensor")


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_torch(value)


@functools.lru_cache(maxsize=1024)
def type_by_name(key: Any) -> str:
    return str(c.TYPES[c.type_by_name(key.encode(errors="replace"))]) if isinstance(key, str) else "Tensor"


def _dtype(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def _shape(value: Any) -> tuple[int, ...]:
    if isinstance(value, File):
        return value.shape
    return (len(value.getbands()), value.height, value.width) if is_pil(value) else tuple(np.shape(value))


def _values(value: Any) -> Any:
    """As a NumPy array. A tensor that is not on the CPU has none here, and is refused when it is described."""
    if not is_torch(value):
        return np.asarray(value)
    if str(value.device) != "cpu":
        return np.empty(0)
    return (value.float() if _dtype(value) == "bfloat16" else value).detach().numpy()


def _has_more_levels(value: Any, most: int) -> bool:
    """Whether it has more than `most` different values. For a photograph, a few of them settle that."""
    values = _values(value)
    if len(np.unique(values.flat[:: values.size // _PROBED + 1])) > most:
        return True
    levels = np.count_nonzero(np.bincount(values.ravel())) if values.dtype == np.uint8 else len(np.unique(values))
    return bool(levels > most)


def _is_photograph(plane: Any) -> bool:
    """A mask of many objects has many levels too, but in flat regions."""
    return _has_more_levels(plane, _MOST_CLASSES) and bool(np.mean(plane[:, 1:] != plane[:, :-1]) > _MOST_EDGES)


def _names_picture(key: Any) -> bool:
    return isinstance(key, str) and any(word in key.lower() for word in _PICTURE_WORDS)


def _has_channels_last(array: Any) -> bool:
    """Of a picture that nothing else tells about. torch has its channels first unless that is absurd."""
    first, middle, last = array.shape[-3:]
    if last <= _MOST_COLOURS:
        return last >= 1 and (first > _MOST_COLOURS or (array.ndim == 3 and not is_torch(array)))
    if first <= _MOST_COLOURS or middle == last:
        return False
    if last < min(first, middle) and last <= _MOST_BANDS:
        return bool(first > _MOST_BANDS or not is_torch(array))
    if is_torch(array):
        return False
    if first == middle or 2 * last <= min(first, middle):
        return True
    if first < min(middle, last) and (first <= _MOST_BANDS or 2 * first <= min(middle, last)):
        return False
    raise ValueError(
        f"an array of {' x '.join(map(str, array.shape))} may have its channels first or last. Give it as "
        "moondog.Image(array) in C x H x W: np.moveaxis(array, -1, -3) makes that of H x W x C"
    )


def _leaves(value: Any, key: Any = None, depth: int = 0) -> Iterator[tuple[Any, Any]]:
    table = as_table(value)
    if table is None:
        yield value, key
        return
    pairs = table.items() if isinstance(table, Mapping) else ((key, each) for each in table)
    for own_key, each in pairs if depth <= DEEPEST else ():
        if not _is_scalar(each):
            yield from _leaves(each, own_key, depth + 1)


def _may_be_picture(value: Any, key: Any, is_first: bool) -> bool:
    if is_typed(value):
        return any(base.__name__ in ("Image", "Video") for base in type(value).__mro__)
    if not (is_whole_picture(value) or is_array(value)) or type_by_name(key) != "Tensor":
        return False
    return is_whole_picture(value) or value.ndim >= 3 or (value.ndim == 2 and is_first and not is_torch(value))


def _is_scalar(value: Any) -> bool:
    return isinstance(value, int | float | str)


def _is_plane(value: Any) -> bool:
    if isinstance(value, File):
        return value.mode is None and value._facts.channels == 1 and not value._facts.is_jpeg
    return not is_typed(value) and (len(shape := _shape(value)) == 2 or (len(shape) == 3 and 1 in shape[::2]))


def _has_sides_of(picture: Any, plane: Any) -> bool:
    shape = _shape(picture.data if isinstance(picture, typed.Typed) else picture)
    sides = _shape(plane)[1:] if isinstance(plane, File) else _shape(plane)
    return tuple(side for side in sides if side != 1) in (shape[-2:], shape[-3:-1])


def _find_picture(sample: tuple[Any, ...]) -> Any:
    """The first picture, unless that is the mask of a later one, as in {"label": ..., "image": ...}."""
    plane, is_first = None, True
    for value, key in _leaves(sample):
        if plane is None and _may_be_picture(value, key, is_first):
            if _names_picture(key) or not _is_plane(value):
                return value
            plane = value
        elif plane is not None and _may_be_picture(value, key, _names_picture(key)):
            is_surer = (_names_picture(key) or not _is_plane(value)) and _has_sides_of(value, plane)
            if is_surer and not _has_more_levels(plane, _MOST_CLASSES):
                return value
        is_first &= not ((is_typed(value) or is_array(value)) and type_by_name(key) == "Tensor")
    return plane


class Reader:
    """Reads the leaves of one call. Its first picture settles what is ambiguous about the rest."""

    def __init__(self, sample: tuple[Any, ...]) -> None:
        self._sample = sample
        # A file's header is read only if something beside it must be held against it.
        is_lone_file = len(sample) > 0 and isinstance(sample[0], File) and all(map(_is_scalar, sample[1:]))
        picture = sample[0] if is_lone_file else _find_picture(sample)
        self.picture: Any = picture
        self.channels_last: bool = (
            is_array(picture) and not is_typed(picture) and picture.ndim >= 3 and _has_channels_last(picture)
        )

    @functools.cached_property
    def _picture_shape(self) -> tuple[int, ...]:
        """With its channels first."""
        shape = _shape(self.picture.data if isinstance(self.picture, typed.Typed) else self.picture)
        return (shape[-1], *shape[-3:-1]) if self.channels_last else shape

    @property
    def _size(self) -> tuple[int, ...] | None:
        return None if self.picture is None else self._picture_shape[-2:]

    @property
    def _channels(self) -> int:
        return 0 if self.picture is None else self._picture_shape[-3] if len(self._picture_shape) >= 3 else 1

    def has_boxes(self) -> bool:
        return any(type(value).__name__ == "BoundingBoxes" for value, _ in _leaves(self._sample))

    def _holds_classes(self, plane: Any, key: Any) -> bool:
        """Whether one plane of the picture's size is its mask, and not a second picture."""
        if plane is self.picture or _names_picture(key) or _has_more_levels(plane, _MOST_CLASSES):
            return False
        picture = self.picture.data if isinstance(self.picture, typed.Typed) else self.picture
        return self._channels > 1 or _has_more_levels(picture, 2 * _MOST_CLASSES)

    def _is_painted(self, pixels: Any, key: Any, channels_last: bool) -> bool:
        """Whether RGB of the picture's size is its mask in colours: a few flat regions, beside a photograph."""
        if _dtype(pixels) != "uint8" or pixels.ndim != 3 or not self._holds_classes(pixels, key):
            return False
        values = np.moveaxis(_values(pixels), -1, 0) if channels_last else _values(pixels)
        picture = self.picture.data if isinstance(self.picture, typed.Typed) else self.picture
        edges = np.mean((values[..., 1:] != values[..., :-1]).any(axis=0)) if values.size > 0 else 1
        return bool(edges <= _MOST_EDGES / 2) and _has_more_levels(picture, 2 * _MOST_CLASSES)

    def _is_second_plane(self, plane: Any, key: Any) -> bool:
        """Whether H x W beside a picture of H x W is another one, as in a stereo pair or a list of frames."""
        is_alike = isinstance(self.picture, np.ndarray) and self.picture.ndim == 2 and plane.dtype == self.picture.dtype
        return is_alike and (_names_picture(key) or _is_photograph(plane))

    def read_pil(self, image: Any, key: Any) -> tuple[Reading, Any]:
        """Also gives its pixels: H x W for one plane, and else H x W x C."""
        kind = type_by_name(key)
        if kind not in _MAPS:
            is_plane = image.mode in ("L", "I", "I;16") and (image.height, image.width) == self._size
            has_ids = image.mode in ("P", "1") and image is not self.picture
            fits_in_colour = image.mode == "RGB" and image is not self.picture and _shape(image)[1:] == self._size
            has_ids = has_ids or (fits_in_colour and self._is_painted(np.asarray(image), key, True))
            kind = "Mask" if has_ids or (is_plane and self._holds_classes(image, key)) else "Image"
        if image.mode not in _PIL_AS_IT_IS and not (kind != "Image" and image.mode in ("P", "1")):
            image = image.convert("L" if image.mode == "1" else "RGB")
        pixels = np.asarray(image)
        return Reading(kind, pixels.ndim == 3), pixels.astype(np.uint8) if image.mode == "1" else pixels

    def read_file(self, file: File, key: Any) -> tuple[Reading, Any]:
        """Goes by the rules for a PIL image. Also gives the pixels, if it had to look at them, as `read_pil` does."""
        kind = type_by_name(key)
        if kind in _MAPS:
            return Reading(kind), None
        if file is self.picture or file.mode or _names_picture(key) or file._facts.is_jpeg:
            return Reading("Image"), None
        if file._facts.has_indices:
            return Reading("Mask"), None
        if file.canvas_size != self._size or file._facts.channels not in (1, 3):
            return Reading("Image"), None
        pixels = np.asarray(file.with_mode("unchanged"))
        if pixels.ndim == 3:
            return (Reading("Mask", True), pixels) if self._is_painted(pixels, key, True) else (Reading("Image"), None)
        if pixels.dtype.kind not in "iu" or not self._holds_classes(pixels, key):
            return Reading("Image"), None
        return Reading("Mask"), pixels if pixels.dtype == np.uint8 else None

    def read(self, array: Any, key: Any) -> Reading:
        named, shape = type_by_name(key), tuple(array.shape)
        if named != "Tensor":
            return self._read_named(array, named)
        if array is self.picture:
            return self._as_picture(array, self.channels_last)
        if array.ndim == 2 and shape == self._size:
            if self._is_second_plane(array, key):
                return self._as_picture(array, False)
            is_mask = not is_torch(array) or "float" not in _dtype(array)
            return Reading("Mask" if is_mask else "Tensor")
        if array.ndim < 3 or self.picture is None:
            return Reading("Tensor")
        fits_first, fits_last = shape[-2:] == self._size, shape[-3:-1] == self._size
        if not (fits_first or fits_last):
            return self._read_other_size(array)
        channels_last = fits_last and (self.channels_last or not fits_first)
        # Beside a picture with its channels last, planes that come first are those of objects.
        is_stack = self.channels_last and not channels_last and shape[-3] != self._channels
        channels = shape[-1 if channels_last else -3]
        if channels == 2 and self._channels == 3 and "float" in _dtype(array) and not _names_picture(key):
            raise ValueError(
                f"floats of {' x '.join(map(str, shape))} beside the picture may be optical flow, whose vectors must "
                'turn with it. Give them the key "flow", or wrap them in moondog.OpticalFlow, moondog.Mask, '
                "moondog.DenseMap or moondog.Image, with the channels first"
            )
        has_no_colours = channels == 1 or channels not in (self._channels, 3, _MOST_COLOURS)
        if _dtype(array) == "bool" or ((is_stack or has_no_colours) and self._holds_classes(array, key)):
            return Reading("Mask", channels_last)
        if channels == 3 and self._is_painted(array, key, channels_last):
            return Reading("Mask", channels_last)
        return self._as_picture(array, channels_last)

    def _as_picture(self, array: Any, channels_last: bool) -> Reading:
        if is_torch(array) or (array.ndim > 3 and not channels_last):
            return Reading("Tensor", channels_last)
        # NumPy makes wide integers by default, and bytes that stand in them are not all black.
        holds_bytes = _dtype(array) in ("int32", "int64") and array.size > 0 and 0 <= array.min() <= array.max() <= 255
        return Reading("Video" if array.ndim > 3 else "Image", channels_last, 255 if holds_bytes else 0)

    def _read_other_size(self, array: Any) -> Reading:
        """A second picture, as in super-resolution, or else numbers such as N x 17 x 3 key points."""
        like_picture = is_array(self.picture) and array.dtype == self.picture.dtype
        if self.channels_last and like_picture and array.shape[-1] == self._channels:
            return self._as_picture(array, True)
        has_colours = array.ndim == 3 and 1 <= array.shape[2] <= _MOST_COLOURS and not is_torch(array)
        is_picture = has_colours and (_dtype(array) in ("uint8", "uint16") or min(array.shape[:2]) > 2 * _MOST_BANDS)
        return self._as_picture(array, True) if is_picture else Reading("Tensor")

    def _read_named(self, array: Any, kind: str) -> Reading:
        shape = tuple(array.shape)
        channels_last = array.ndim >= 3 and (
            shape[-3:-1] == self._size and (shape[-2:] != self._size or self.channels_last)
            if self._size in (shape[-3:-1], shape[-2:])
            else 1 <= shape[-1] <= _MOST_COLOURS < min(shape[-3:-1])
        )
        is_map = kind in _MAPS and array.ndim >= 2
        is_plane = is_map and kind == "Mask" and array.ndim == 2 and not is_torch(array)
        # The recipe tells the masks of objects from those of classes by their key, and maps from other numbers.
        has_type = is_plane or (is_map and kind == "Mask" and channels_last)
        return Reading(kind if has_type else "Tensor", is_map and channels_last)
