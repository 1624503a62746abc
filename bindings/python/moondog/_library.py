"""moondog.h, by ctypes, which releases the GIL around every call.

Its structs carry their own size, so these stay valid when the header gains fields.
"""

import ctypes
import os
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, ClassVar

MAX_DIMS = 8
DTYPES = ("bool", "uint8", "uint16", "int32", "int64", "float16", "bfloat16", "float32", "float64")
TYPES = (
    "Tensor",
    "Image",
    "Video",
    "Mask",
    "BoundingBoxes",
    "KeyPoints",
    "Polygons",
    "PerInstance",
    "custom",
    "PerImage",
    "DenseMap",
    "OpticalFlow",
)
BOX_FORMATS = ("XYXY", "XYWH", "CXCYWH", "XYWHR", "CXCYWHR", "XYXYXYXY")
CLAMPING_MODES = ("soft", "hard", None)
STATUSES = ("ok", "argument", "memory", "io", "format", "limit", "interrupted", "script", "device")
NIL, BOOLEAN, INTEGER, NUMBER, STRING, TENSOR, TABLE = range(7)
BATCH, END_OF_EPOCH, TIMED_OUT = range(3)


class Error(RuntimeError):
    """A failure in moondog.

    `status` is "argument", "memory", "io", "format", "limit", "interrupted", "script" or "device".
    `traceback` is Lua's, or "".
    """

    def __init__(self, message: str, status: str = "script", traceback: str = "") -> None:
        super().__init__(message, status, traceback)
        self.message, self.status, self.traceback = message, status, traceback

    def __str__(self) -> str:
        return f"{self.message}\n{self.traceback}".rstrip()


class ArgumentError(Error, ValueError):
    """The library has refused what it was given."""


class ErrorStruct(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", c_char * 2048), ("traceback", c_char * 4096))


class Sized(ctypes.Structure):
    _fields_: ClassVar[Sequence[tuple[str, Any]]] = (("struct_size", c_size_t),)

    def __init__(self, **fields: Any) -> None:
        super().__init__(ctypes.sizeof(self), **fields)


class Tensor(Sized):
    _fields_ = (
        ("data", c_void_p),
        ("dtype", c_int),
        ("ndim", c_int),
        ("shape", c_int64 * MAX_DIMS),
        ("strides", c_int64 * MAX_DIMS),
        ("type", c_int),
        ("canvas_height", c_int),
        ("canvas_width", c_int),
        ("format", c_int),
        ("clamping", c_int),
        ("semantic", c_bool),
        ("custom_type", c_char_p),
        ("flip_pairs", POINTER(c_int32)),
        ("flip_pair_count", c_size_t),
        ("object_starts", POINTER(c_int32)),
        ("ring_starts", POINTER(c_int32)),
        ("object_count", c_size_t),
        ("black", c_double),
        ("white", c_double),
        ("alpha", c_bool),
        ("sparse", c_bool),
    )


Logger = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class Options(Sized):
    _fields_ = (
        ("sandbox", c_bool),
        ("unwatched", c_bool),
        ("memory_budget", c_size_t),
        ("time_limit", c_double),
        ("allocator", c_void_p),
        ("allocator_user", c_void_p),
        ("log", Logger),
        ("log_user", c_void_p),
        ("max_image_pixels", c_int64),
        ("max_tensor_bytes", c_int64),
        ("max_jpeg_scans", c_int64),
        ("max_annotation_bytes", c_int64),
        ("max_sample_depth", c_int64),
        ("for_pictures", c_bool),
        ("seeded", c_bool),
        ("seed", c_uint64),
    )


class CallOptions(Sized):
    _fields_ = (
        ("seeded", c_bool),
        ("seed", c_uint64),
        ("epoch", c_uint64),
        ("index", c_uint64),
        ("copy", c_uint64),
        ("output", c_void_p),
    )


class File(Sized):
    _fields_ = (
        ("path", c_char_p),
        ("bytes", c_char_p),
        ("size", c_size_t),
        ("type", c_int),
        ("mode", c_char_p),
        ("black", c_double),
        ("white", c_double),
    )


class FileFacts(Sized):
    _fields_ = (
        ("height", c_int),
        ("width", c_int),
        ("channels", c_int),
        ("given_channels", c_int),
        ("has_indices", c_bool),
        ("is_jpeg", c_bool),
    )


RecordSource = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)


class DatasetOptions(Sized):
    _fields_ = (
        ("path", c_char_p),
        ("split", c_char_p),
        ("images", c_char_p),
        ("masks", c_char_p),
        ("kind", c_char_p),
        ("mode", c_char_p),
        ("range", c_char_p),
        ("records", c_void_p),
        ("more_records", RecordSource),
        ("user", c_void_p),
        ("description", c_void_p),
        ("options", POINTER(Options)),
    )


class LoaderOptions(Sized):
    _fields_ = (
        ("dataset", c_char_p),
        ("split", c_char_p),
        ("images", c_char_p),
        ("recipe", c_char_p),
        ("recipe_source", c_char_p),
        ("parameters", c_void_p),
        ("batch_recipe", c_char_p),
        ("batch_recipe_source", c_char_p),
        ("batch_parameters", c_void_p),
        ("worker_options", POINTER(Options)),
        ("device", c_char_p),
        ("seed", c_uint64),
        ("batch_size", c_int64),
        ("workers", c_int64),
        ("prefetch", c_int64),
        ("rank", c_int64),
        ("world_size", c_int64),
        ("cache_bytes", c_int64),
        ("collation", c_int),
        ("shuffle", c_bool),
        ("drop_last", c_bool),
        ("skip_bad_samples", c_bool),
        ("fast", c_bool),
        ("settings", POINTER(c_char_p)),
        ("masks", c_char_p),
        ("kind", c_char_p),
        ("mode", c_char_p),
        ("range", c_char_p),
        ("has_sampler", c_bool),
        ("weights", c_void_p),
        ("weight_count", c_int64),
        ("balanced", c_bool),
        ("repeats", c_int64),
        ("uint8", c_bool),
        ("channels_last", c_bool),
        ("samples", c_void_p),
    )


class LoaderState(Sized):
    _fields_ = (("version", c_int64), ("epoch", c_int64), ("batch", c_int64), ("fingerprint", c_uint64))


_path = os.environ.get("MOONDOG_LIBRARY") or str(Path(__file__).with_name("libmoondog.so"))
_waiting = ctypes.CDLL(_path)
_brief = ctypes.PyDLL(_path)  # keeps the GIL: giving it up would cost more than these calls do


def brief(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """Declares a function that neither waits nor fails."""
    function = _brief["mdog_" + name]
    function.restype, function.argtypes = result, parameters
    return function


def fallible(name: str, *parameters: Any) -> Callable[..., None]:
    """Declares a function whose last parameter, left out here, is an mdog_error. It raises Error."""
    function = _waiting["mdog_" + name]
    function.argtypes = (*parameters, POINTER(ErrorStruct))

    def call(*arguments: Any) -> None:
        error = ErrorStruct()
        if function(*arguments, error):
            raise Error(
                error.message.decode(errors="replace"), STATUSES[error.status], error.traceback.decode(errors="replace")
            )

    return call


def freeing(name: str) -> Callable[[int], None]:
    """Declares a function that frees a handle, and may wait for threads that need the GIL to print."""
    function = _waiting["mdog_" + name]
    function.restype, function.argtypes = None, (c_void_p,)
    return function


def new_handle(function: Callable[..., None], *arguments: Any) -> int:
    """Calls a function whose last parameter takes a handle."""
    handle = c_void_p()
    function(*arguments, ctypes.byref(handle))
    return handle.value or 0


def text(value: str | os.PathLike[str] | None) -> bytes | None:
    """As a C string."""
    encoded = None if value is None else os.fsencode(value)
    if encoded and b"\0" in encoded:
        raise ValueError(f"{value!r} has a NUL in it")
    return encoded


def version() -> str:
    return str(brief("version", c_char_p)().decode())


def _print_line(_user: int, line: bytes) -> None:
    print(line.decode(errors="replace"))


print_line = Logger(_print_line)

runtime_new = fallible("runtime_new", POINTER(Options), c_void_p)
runtime_free = freeing("runtime_free")
load_file = fallible("load_file", c_void_p, c_char_p)
load_string = fallible("load_string", c_void_p, c_char_p, c_char_p)
set_parameters = fallible("set_parameters", c_void_p, c_void_p)
call = fallible("call", c_void_p, c_void_p, POINTER(CallOptions))

sample_new = brief("sample_new", c_void_p, c_void_p)
sample_free = brief("sample_free", None, c_void_p)
add_nil = brief("add_nil", None, c_void_p, c_char_p)
add_boolean = brief("add_boolean", None, c_void_p, c_char_p, c_bool)
add_integer = brief("add_integer", None, c_void_p, c_char_p, c_int64)
add_number = brief("add_number", None, c_void_p, c_char_p, c_double)
add_string = brief("add_string", None, c_void_p, c_char_p, c_char_p, c_size_t)
add_tensor = brief("add_tensor", None, c_void_p, c_char_p, POINTER(Tensor))
add_file = _waiting["mdog_add_file"]  # it reads the file, and decodes any but a JPEG
add_file.restype, add_file.argtypes = None, (c_void_p, c_char_p, POINTER(File))
add_value = _waiting["mdog_add_value"]  # it computes the value
add_value.restype, add_value.argtypes = None, (c_void_p, c_char_p, c_void_p)
probe_file = fallible("probe_file", POINTER(File), POINTER(FileFacts))
sample_check = fallible("sample_check", c_void_p)
open_table = brief("open_table", None, c_void_p, c_char_p)
close_table = brief("close_table", None, c_void_p)
next_index = brief("next_index", None, c_void_p, c_int64)

values = brief("values", c_void_p, c_void_p)
kind_of = brief("kind_of", c_int, c_void_p)
length = brief("length", c_size_t, c_void_p)
at = brief("at", c_void_p, c_void_p, c_size_t)
key_at = brief("key_at", c_void_p, c_void_p, c_size_t)
field = brief("field", c_void_p, c_void_p, c_char_p)
get_boolean = brief("get_boolean", c_bool, c_void_p)
get_integer = brief("get_integer", c_int64, c_void_p)
get_number = brief("get_number", c_double, c_void_p)
get_string = brief("get_string", c_void_p, c_void_p)
get_tensor = brief("get_tensor", c_bool, c_void_p, POINTER(Tensor))
type_by_name = brief("type_by_name", c_int, c_char_p)
get_gpu = brief("get_gpu", c_int, c_void_p)
get_dlpack = fallible("get_dlpack", c_void_p, c_void_p, c_void_p)
get_dlpack_on = fallible("get_dlpack_on", c_void_p, c_void_p, ctypes.c_ssize_t, c_void_p)

dataset_new = fallible("dataset_new", POINTER(DatasetOptions), c_void_p)
dataset_subset = fallible("dataset_subset", c_void_p, c_void_p, c_size_t, c_void_p)
dataset_join = fallible("dataset_join", POINTER(c_void_p), c_size_t, c_void_p)
dataset_free = freeing("dataset_free")
dataset_length = brief("dataset_length", c_int64, c_void_p)
dataset_facts = brief("dataset_facts", c_void_p, c_void_p)
dataset_path = brief("dataset_path", c_char_p, c_void_p, c_int64)
dataset_bytes = brief("dataset_bytes", c_void_p, c_void_p, c_int64, c_bool, POINTER(c_size_t))
dataset_sample = fallible("dataset_sample", c_void_p, c_int64, c_void_p)
dataset_labels = fallible("dataset_labels", c_void_p, c_void_p)

loader_new = fallible("loader_new", POINTER(LoaderOptions), c_void_p)
loader_free = freeing("loader_free")
loader_length = brief("loader_length", c_int64, c_void_p)
loader_dataset = brief("loader_dataset", c_void_p, c_void_p)
loader_path = brief("loader_path", c_char_p, c_void_p, c_int64)
loader_next = fallible("loader_next", c_void_p, c_double, c_void_p, POINTER(c_int))
loader_report = brief("loader_report", c_void_p, c_void_p)
loader_get_state = fallible("loader_get_state", c_void_p, POINTER(LoaderState))
loader_set_state = fallible("loader_set_state", c_void_p, POINTER(LoaderState))
loader_set_epoch = fallible("loader_set_epoch", c_void_p, c_int64)
loader_set_order = fallible("loader_set_order", c_void_p, c_void_p, c_int64, c_bool)
loader_needs_order = brief("loader_needs_order", c_bool, c_void_p)
loader_length_for = brief("loader_length_for", c_int64, c_void_p, c_int64, c_bool)
