"""Arrays into moondog and out of it, without copies. Torch and PIL are used only where the caller has them."""

import ctypes
import itertools
import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from moondog import _library as c
from moondog import _typed as typed

_DELETER_OFFSET = 56  # in a DLManagedTensor
_Deleter = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_CAPSULE_NAME = b"dltensor"
_DLPACK_CPU, _DLPACK_CUDA = 1, 2
_LEGACY_STREAM = 1
NUMPY_CODES = {np.dtype(name): code for code, name in enumerate(c.DTYPES) if name != "bfloat16"}


def is_instance(value: object, module: str, name: str) -> bool:
    """Does not import `module`: if nobody has, `value` cannot be one of its."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_torch(value: object) -> bool:
    return is_instance(value, "torch", "Tensor")


def _position(choices: Sequence[Any], value: Any, what: str) -> int:
    if value not in choices:
        raise TypeError(f"{what} must be one of {', '.join(map(str, choices))}, got {value}")
    return choices.index(value)


def _int32s(numbers: Sequence[int]) -> Any:
    return (ctypes.c_int32 * len(numbers))(*numbers)


def describe_array(array: Any, held: list[Any]) -> c.Tensor:
    """Describes a plain tensor over the memory of `array`, which is kept in `held`."""
    if is_torch(array):
        if array.device.type != "cpu":
            raise TypeError(f"a tensor given to a recipe must be on the CPU, got one on {array.device}")
        dtype = _position(c.DTYPES, str(array.dtype).removeprefix("torch."), "a dtype")
        if not any(array.stride()):  # which would mean "dense" to moondog
            array = array.contiguous()
        data, strides = array.data_ptr(), [stride * array.element_size() for stride in array.stride()]
    else:
        array = np.asarray(array)
        if not (array.flags.aligned and array.dtype.isnative and any(array.strides)):
            array = array.astype(array.dtype.newbyteorder("="), order="C")
        dtype = NUMPY_CODES.get(array.dtype) or _position(c.DTYPES, array.dtype.name, "a dtype")
        data, strides = array.ctypes.data, list(array.strides)
    if array.ndim > c.MAX_DIMS:
        raise TypeError(f"a tensor has at most {c.MAX_DIMS} dimensions, got {array.ndim}")
    held.append(array)
    return c.Tensor(data=data, dtype=dtype, ndim=array.ndim, shape=tuple(array.shape), strides=tuple(strides))


def _describe_polygons(objects: Sequence[Sequence[Any]], held: list[Any]) -> c.Tensor:
    rings = [np.asarray(ring, np.float64).reshape(-1, 2) for each in objects for ring in each]
    tensor = describe_array(np.concatenate(rings or [np.empty((0, 2))]), held)
    tensor.object_starts = _int32s([0, *itertools.accumulate(map(len, objects))])
    tensor.ring_starts = _int32s([0, *itertools.accumulate(map(len, rings))])
    tensor.object_count = len(objects)
    return tensor


def describe_typed(value: Any, held: list[Any]) -> c.Tensor:
    """Takes one of moondog's typed values or a tv_tensor, whose classes and fields have the same names."""
    name = next((base.__name__ for base in type(value).__mro__ if base.__name__ in c.TYPES), "Tensor")
    if isinstance(value, typed.Polygons):
        tensor = _describe_polygons(value.data, held)
    elif isinstance(value, typed.Typed):
        is_listed = isinstance(value.data, list | tuple) and hasattr(value, "canvas_size")
        tensor = describe_array(np.array(value.data, np.float32) if is_listed else value.data, held)
    else:
        tensor = describe_array(value.as_subclass(sys.modules["torch"].Tensor), held)
    tensor.type = c.TYPES.index(name)
    tensor.canvas_height, tensor.canvas_width = getattr(value, "canvas_size", (0, 0))
    tensor.semantic = getattr(value, "semantic", False)
    tensor.sparse = isinstance(value, typed.DenseMap | typed.OpticalFlow) and value.sparse
    if isinstance(value, typed.Image | typed.Video):
        tensor.black, tensor.white = value.range or (0, 0)
        tensor.alpha = value.alpha
    if name == "BoundingBoxes":
        tensor.format = _position(c.BOX_FORMATS, getattr(value.format, "value", value.format).upper(), "format")
        tensor.clamping = _position(c.CLAMPING_MODES, getattr(value, "clamping_mode", "soft"), "clamping_mode")
    if pairs := [joint for first, second in getattr(value, "flip_pairs", ()) for joint in (first, second)]:
        tensor.flip_pairs, tensor.flip_pair_count = _int32s(pairs), len(pairs) // 2
    return tensor


class _Share:
    """Keeps moondog's memory for as long as a NumPy array is based on it."""

    def __init__(self, managed: int, tensor: c.Tensor) -> None:
        self._managed = managed
        self._delete = _Deleter.from_address(managed + _DELETER_OFFSET)
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.data, False),
            "shape": tuple(tensor.shape[: tensor.ndim]),
            "strides": tuple(tensor.strides[: tensor.ndim]) if all(tensor.shape[: tensor.ndim]) else None,
            "typestr": np.dtype(c.DTYPES[tensor.dtype]).str,
        }

    def __del__(self) -> None:
        self._delete(self._managed)


class Result:
    """A tensor of a sample, which can be taken while the sample lasts."""

    def __init__(self, sample: int, value: int) -> None:
        self._sample, self._value = sample, value
        self.tensor = c.Tensor()
        c.get_tensor(value, self.tensor)
        self.type = c.TYPES[self.tensor.type]
        self.dtype = c.DTYPES[self.tensor.dtype]
        self._gpu = -1 if self.tensor.data else c.get_gpu(value)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_DLPACK_CPU, 0) if self._gpu < 0 else (_DLPACK_CUDA, self._gpu)

    def __dlpack__(self, *, stream: int | None = None, max_version: object = None) -> object:
        """Has the consumer's stream wait for the values. The capsule must be consumed."""
        managed = c.new_handle(c.get_dlpack_on, self._sample, self._value, stream or _LEGACY_STREAM)
        return _new_capsule(managed, _CAPSULE_NAME, None)

    def copy(self) -> Any:
        """A NumPy copy of a dense tensor that is not empty, and that belongs to no sample."""
        shape, dtype = self.tensor.shape[: self.tensor.ndim], np.dtype(self.dtype)
        return np.frombuffer(ctypes.string_at(self.tensor.data, math.prod(shape) * dtype.itemsize), dtype).reshape(
            shape
        )

    def numpy(self) -> Any:
        if self._gpu >= 0:
            raise TypeError("the recipe gave a tensor on a GPU, which NumPy cannot hold. Ask for torch tensors")
        if self.dtype == "bfloat16":
            raise TypeError("the recipe gave a bfloat16 tensor, which NumPy cannot hold. Ask for torch tensors")
        managed = c.new_handle(c.get_dlpack, self._sample, self._value)
        c.get_tensor(self._value, self.tensor)
        return np.asarray(_Share(managed, self.tensor))

    def torch(self) -> Any:
        from torch.utils.dlpack import from_dlpack

        return from_dlpack(
            self if self._gpu >= 0 else self.__dlpack__()
        )  # a bare capsule is quicker, and has no stream

    def fields(self) -> dict[str, Any]:
        """What its type's constructor takes besides the data, as torchvision has it."""
        tensor = self.tensor
        fields: dict[str, Any] = {}
        if self.type in ("BoundingBoxes", "KeyPoints", "Polygons"):
            fields["canvas_size"] = (tensor.canvas_height, tensor.canvas_width)
        if self.type == "BoundingBoxes":
            fields.update(format=c.BOX_FORMATS[tensor.format], clamping_mode=c.CLAMPING_MODES[tensor.clamping])
        return fields

    def typed(self, data: Any) -> Any:
        """Puts `data`, from `numpy` or `torch`, in moondog's class for its type, if there is one."""
        tensor, fields = self.tensor, self.fields()
        if self.type == "Polygons":
            objects = tensor.object_starts[: tensor.object_count + 1]
            rings = [data[start:end] for start, end in itertools.pairwise(tensor.ring_starts[: objects[-1] + 1])]
            data = [rings[start:end] for start, end in itertools.pairwise(objects)]
        elif self.type == "KeyPoints":
            joints = tensor.flip_pairs
            fields["flip_pairs"] = [(joints[2 * i], joints[2 * i + 1]) for i in range(tensor.flip_pair_count)]
        elif self.type == "Mask":
            fields["semantic"] = tensor.semantic
        elif self.type in ("DenseMap", "OpticalFlow"):
            fields["sparse"] = tensor.sparse
        elif self.type in ("Image", "Video"):
            is_stated = tensor.black != tensor.white
            fields.update(range=(tensor.black, tensor.white) if is_stated else None, alpha=tensor.alpha)
        return getattr(typed, self.type)(data, **fields) if hasattr(typed, self.type) else data
