"""What plain arrays stood for when moondog gave them out, so that they can be drawn.

A batch's boxes are plain tensors, on which nothing tells their format. So it is noted here, for as long as they live.
"""

import dataclasses
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

from moondog import _library as c
from moondog import _typed as typed
from moondog._tensors import Result, is_torch


class Origin(NamedTuple):
    like: typed.Typed | None = None  # its type, without data
    classes: Mapping[int, str] | None = None
    recipe: Any = None  # that gave it in a call by names, and so knows the format of the plain labels beside it


_origins: dict[int, tuple[Origin, object]] = {}  # by the array's id, with the reference that ends the entry


def note(array: Any, origin: Origin) -> None:
    key = id(array)
    forget = _origins.pop  # at exit the module's names may go before the array does
    _origins[key] = origin, weakref.ref(array, lambda _: forget(key, None))


def _type_of(result: Result) -> typed.Typed | None:
    tensor = result.tensor
    if result.type != "Tensor":
        like = result.typed(None)
        return like if isinstance(like, typed.Typed) else None
    if not tensor.canvas_height:
        return None
    # Padding has taken the type off, and left these.
    canvas = (tensor.canvas_height, tensor.canvas_width)
    if tensor.shape[tensor.ndim - 1] <= 3:
        return typed.KeyPoints(None, canvas)
    return typed.BoundingBoxes(None, c.BOX_FORMATS[tensor.format], canvas)


def remember(array: Any, result: Result, classes: Mapping[int, str] | None = None) -> Any:
    """Gives `array`, which holds the values of `result`."""
    like = _type_of(result)
    if like or result.tensor.ndim >= 3:
        note(array, Origin(like, classes))
    return array


def origin_of(value: Any) -> Origin:
    return _origins.get(id(value), (Origin(),))[0]


def with_type(value: Any) -> Any:
    """Gives an array the type that it had. Boxes that were written to may have another format by now."""
    like = origin_of(value).like
    is_rewritten = (
        isinstance(like, typed.BoundingBoxes) and is_torch(value) and not value.is_inference() and value._version
    )
    return value if like is None or is_rewritten else dataclasses.replace(like, data=value)
