"""The steps of other libraries as the plain data that lua/moondog/convert takes.

A step is a dict in the form of Albumentations' `to_dict`, with False for None. Nothing is imported here: whoever has
an object of a library has loaded it.
"""

import enum
import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from typing import Any

import numpy as np

from moondog._tensors import is_instance, is_torch

Step = dict[str, Any]

_LIBRARIES = {
    "albumentations.": "Albumentations",
    "torchvision.transforms.": "torchvision",
    "timm.data.": "torchvision",  # whose steps it mixes with its own
}
_OWN_CODE = "Write it in Lua, as a plain function among the steps"


class _NoData(Exception):
    """Its text is the reason why a step cannot be described."""


def _is_of_torch(step: object, name: str) -> bool:
    return type(step) is getattr(sys.modules.get("torch.nn"), name, None)


def library_of(step: object) -> str | None:
    """By the module of its very class, since a subclass may do anything under a known name."""
    if _is_of_torch(step, "Sequential") or _is_of_torch(step, "Identity"):
        return "torchvision"
    if isinstance(step, type):  # whose own class may be the library's too
        return None
    return next((name for prefix, name in _LIBRARIES.items() if type(step).__module__.startswith(prefix)), None)


def _plain_key(key: Any) -> Any:
    """torchvision has tables by class."""
    if not isinstance(key, type):
        return _plain(key)
    if not key.__module__.startswith(("torch.", "torchvision.", "PIL.")) and key.__module__ != "torch":
        raise TypeError(f"the class {key.__name__}")
    return "PIL" if key.__module__.startswith("PIL.") else key.__name__


def _plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value.value, str) else value.name.lower()
    if is_torch(value):
        value = value.detach().cpu().numpy()
    if isinstance(value, np.ndarray):
        if value.size > max(value.shape, default=1):
            raise TypeError(f"an array of {' x '.join(map(str, value.shape))}")
        return _plain(value[()]) if value.ndim == 0 else [_plain(each) for each in value.ravel()]
    if isinstance(value, np.floating):
        return float(str(value))  # the fewest digits that give it in its own precision
    if isinstance(value, np.generic):
        return value.item()
    if value is None:
        return False
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Mapping):
        return {_plain_key(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range) or is_instance(value, "omegaconf", "ListConfig"):
        return [_plain(each) for each in value]
    if isinstance(value, np.dtype) or is_instance(value, "torch", "dtype"):
        return str(value).removeprefix("torch.")
    raise TypeError("a Python function" if callable(value) else f"a {type(value).__name__}")


def _plain_arguments(arguments: Mapping[str, Any]) -> Step:
    plain = {}
    for name, value in arguments.items():
        try:
            plain[name] = _plain(value)
        except TypeError as error:
            raise _NoData(f"its {name} holds {error}, which Lua source cannot") from None
    return plain


def _attributes(step: object) -> dict[str, Any]:
    """Those that have the names of its constructor's parameters, unless they still hold a function of its own."""
    parameters = inspect.signature(type(step).__init__).parameters
    found = {name: getattr(step, name) for name in parameters if hasattr(step, name)}
    return {name: value for name, value in found.items() if not (callable(value) and value is parameters[name].default)}


def _albumentations_arguments(step: Any) -> dict[str, Any]:
    name, library = type(step).__name__, sys.modules["albumentations"]
    if name == "Lambda":
        return {}
    if not isinstance(step, library.BaseCompose):
        try:
            return {key: value for key, value in library.to_dict(step)["transform"].items() if key[0] != "_"}
        except NotImplementedError:  # it takes pictures of reference, which since 2.0 come only with the call
            unused = ("reference_images", "read_fn") if hasattr(step, "metadata_key") else ()
            return {key: value for key, value in _attributes(step).items() if key not in unused}
    # to_dict leaves out the seed, the selected channels and one of the parameters of boxes.
    arguments = _attributes(step)
    if isinstance(step, library.Compose):
        arguments.pop("mask_interpolation", None)  # its steps have been given that
        for key, parameter in (("bboxes", "bbox_params"), ("keypoints", "keypoint_params")):
            if key in step.processors:
                arguments[parameter] = _attributes(step.processors[key].params)
    else:
        arguments.pop("additional_targets", None)
    return arguments


def _timm_operation(operation: Any) -> dict[str, Any]:
    policies = sys.modules["timm.data.auto_augment"]
    is_usual = type(operation) is policies.AugmentOp and operation.aug_fn is policies.NAME_TO_OP.get(operation.name)
    if not is_usual or operation.level_fn is not policies.LEVEL_TO_ARG[operation.name]:
        raise _NoData("one of its operations is not timm's own")
    settings = ("name", "prob", "magnitude", "magnitude_std", "magnitude_max")
    shifts = {name: operation.hparams.get(name) for name in ("translate_pct", "translate_const")}
    return {**{name: getattr(operation, name) for name in settings}, **operation.kwargs, **shifts}


def _torchvision_arguments(step: Any) -> dict[str, Any]:
    name, arguments = type(step).__name__, _attributes(step)
    if name in ("Lambda", "LinearTransformation"):
        return {}
    if name == "RandomIoUCrop":
        arguments["sampler_options"] = step.options
    # These keep only the function that they made of their argument.
    if name in ("CutMix", "MixUp") and step._labels_getter is not type(step)(num_classes=2)._labels_getter:
        arguments["labels_getter"] = step._labels_getter
    if _is_of_torch(step, "Sequential"):
        arguments["transforms"] = step
    if not type(step).__module__.startswith("timm."):
        return arguments
    if name == "RandomErasing":
        arguments |= {key: getattr(step, key) for key in ("log_aspect_ratio", "rand_color", "per_pixel")}
    if "ops" in arguments:
        arguments["ops"] = [_timm_operation(operation) for operation in step.ops]
    if "policy" in arguments:
        arguments["policy"] = [[_timm_operation(operation) for operation in chain] for chain in step.policy]
    return arguments


_ARGUMENTS: dict[str, Callable[[Any], dict[str, Any]]] = {
    "Albumentations": _albumentations_arguments,
    "torchvision": _torchvision_arguments,
}


def _why_foreign(step: object, library: str) -> str:
    if own := library_of(step):
        return f"it is a step of {own}, in a pipeline of {library}. Convert the two apart"
    if not callable(step):
        return "it is no transform"
    if isinstance(step.func if isinstance(step, functools.partial) else step, type):
        return "it is a class. Call it to make a transform"
    if inspect.isroutine(step) or isinstance(step, functools.partial):
        return f"it is a Python function. {_OWN_CODE}"
    for base in type(step).__mro__:
        if base.__module__.startswith(tuple(_LIBRARIES)):
            return (
                f"it is a subclass of {base.__name__} from {type(step).__module__}, and may act otherwise. {_OWN_CODE}"
            )
    return f"it is a class of {type(step).__module__}. {_OWN_CODE}"


def _is_listing(steps: object) -> bool:
    """A generator is none, since the pipeline itself could run it only once."""
    return isinstance(steps, Iterable) and isinstance(steps, Sized) and not isinstance(steps, str | Mapping)


def children(step: Any) -> list[Any]:
    """The steps of a container, also of one that cannot be converted itself."""
    if isinstance(step, list | tuple) or is_instance(step, "torch.nn", "Sequential"):
        return list(step)
    steps = getattr(step, "transforms", ())
    return list(steps) if _is_listing(steps) else []


def all_steps(step: Any) -> Iterator[Any]:
    """Itself, and all that it contains, in order."""
    yield step
    for child in children(step):
        yield from all_steps(child)


def describe(step: Any, library: str) -> Step:
    """A list stands for a Compose. What cannot be described has the reason under `__refusal__`."""
    name = getattr(step, "__name__", type(step).__name__)
    described: Step = {"__class_fullname__": f"{type(step).__module__}.{name}"}
    try:
        if isinstance(step, list | tuple):
            described, arguments = {"__class_fullname__": "Compose"}, {"transforms": step}
        elif library_of(step) == library:
            arguments = _ARGUMENTS[library](step)
        else:
            raise _NoData(_why_foreign(step, library))
        is_container = "transforms" in arguments
        if is_container and not _is_listing(arguments.pop("transforms")):
            raise _NoData("its transforms are no list")
        described |= _plain_arguments(arguments)
    except _NoData as reason:
        described["__refusal__"], is_container = str(reason), bool(children(step))
    if is_container:
        described["transforms"] = [describe(child, library) for child in children(step)]
    return described
