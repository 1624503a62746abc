"""moondog.Loader."""

import contextlib
import ctypes
import operator
import os
import sys
import threading
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from moondog import _library as c
from moondog._conversions import Arrays, choose_arrays, parameter_sample
from moondog._recipe import Recipe, check_count, runtime_options
from moondog._samples import Sample
from moondog._tensors import Result

StrPath = str | os.PathLike[str]

_PATIENCE = 0.05  # seconds to wait in C at a time, so that Python can handle signals in between
_STATE_FIELDS = ("version", "epoch", "batch", "fingerprint")
_END = object()


class _ArgumentError(c.Error, ValueError):
    """The library has refused an option."""


def _setting(name: str, value: Any) -> bytes | None:
    """The library parses and checks it, as it does for Lua."""
    is_integer = hasattr(value, "__index__") and not isinstance(value, bool)
    return _text(f"{name}={operator.index(value) if is_integer else value}")


def _text(value: StrPath | None) -> bytes | None:
    encoded = None if value is None else os.fsencode(value)
    if encoded and b"\0" in encoded:
        raise ValueError(f"{value!r} has a NUL in it")
    return encoded


def _recipe_parts(
    recipe: Recipe | StrPath | None, parameters: Mapping[str, Any] | None
) -> tuple[bytes | None, bytes | None, dict[str, Any]]:
    """Gives its name, its source and its parameters."""
    if isinstance(recipe, Recipe):
        source = None if recipe.source is None else recipe.source.encode(errors="surrogateescape")
        return _text(recipe.name), source, {**recipe.parameters, **(parameters or {})}
    if callable(recipe):
        raise TypeError(f"a recipe is a Lua file, a ready recipe's name or a moondog.Recipe, got {recipe!r}")
    return _text(recipe), None, dict(parameters or {})


def _strictest(recipes: Sequence[object]) -> tuple[bool, int | None, float | None]:
    """A worker runs both recipes in one interpreter."""
    given = [recipe for recipe in recipes if isinstance(recipe, Recipe)]
    return (
        any(recipe.sandbox for recipe in given),
        min((recipe.memory_budget for recipe in given if recipe.memory_budget), default=None),
        min((recipe.time_limit for recipe in given if recipe.time_limit), default=None),
    )


def _device_name(device: object) -> str:
    """To torch, "cuda" is the device that torch.cuda.set_device chose, and not always the first."""
    torch = sys.modules.get("torch")
    if str(device) == "cuda" and torch and torch.cuda.is_available():
        return f"cuda:{torch.cuda.current_device()}"
    return str(device)


class _Handle:
    """An mdog_loader that threads use in turn."""

    def __init__(self) -> None:
        self.pointer = ctypes.c_void_p()
        self._lock = threading.RLock()  # a signal handler may save the state in the middle of a wait
        self._process = os.getpid()
        self._is_closed = False

    @contextlib.contextmanager
    def turn(self) -> Iterator[ctypes.c_void_p]:
        with self._guard():
            if self._is_closed:
                raise ValueError("the loader is closed")
            yield self.pointer

    def close(self) -> None:
        """Waits for its turn, since at exit a daemon thread may be in the loader."""
        self._is_closed = True  # first, or a thread that waits in a loop could keep the lock
        with self._guard():
            loader, self.pointer.value = self.pointer.value, None
        if loader:
            c.loader_free(loader)

    def _guard(self) -> contextlib.AbstractContextManager[Any]:
        """After a fork the lock's holder may be gone, and the library refuses whatever would need it."""
        return self._lock if os.getpid() == self._process else contextlib.nullcontext()


def _read_report(value: int, like: Any) -> Any:
    return Sample(0).read_value(value, like, lambda result, _: result.integers())


class Loader:
    """Batches of a data set on disk, made ahead on C threads. Each `for` over it is one epoch.

    Args:
        dataset: a folder of pictures or of classes, a file of annotations, tar shards, or a .lua file of records.
        recipe: a Lua file, the name of a ready recipe, or a Recipe, whose source, parameters and limits are used.
        batch_size: samples in a batch.
        shuffle: gives each epoch an order of its own.
        seed: of the order and of the recipe's draws. All ranks need the same.
        workers: threads; 0 is one for each core. The batches do not depend on it.
        rank: which of `world_size` disjoint shares this loader gives. With `shuffle` or `drop_last` they are equal.
            Otherwise they hold every sample, and a rank may have one batch fewer than another.
        world_size: the number of ranks.
        drop_last: leaves out an epoch's last batch if it is short.
        parameters: values for what the recipe declares by `md.parameters`.
        batch_recipe: is called on each whole batch, for CutMix and MixUp.
        batch_parameters: those of `batch_recipe`.
        collate: "stack" stacks pictures and lists per-object fields, "pad" pads those and adds `counts`, and "list"
            gives a list of the samples for each value of the call.
        on_error: "fail" raises for a batch with a bad sample. "skip" warns, and puts another sample in its place.
        prefetch: batches made ahead: by default as few as keep the workers busy.
        cache: bytes of decoded pictures to keep, or a size such as "8G".
        fast: decodes a JPEG that is much reduced at a smaller scale, which changes pixels.
        device: "cpu", "cuda" or "cuda:N", where pictures are computed.
        arrays: "torch" or "numpy". By default torch, where it is installed.
        split: the one to serve, by default the training split. "all" mixes them.
        images: the folder of the pictures, where the annotations do not lead to it.
        masks: the masks' folder, or the name of such folders, or what the masks' names end with.
        kind: what to read `dataset` as, such as "coco", whatever else is there.
        mode: of the pictures: "RGB", "GRAY", "RGBA" or "unchanged". By default photographs are RGB, and a data set
            of more bits or bands keeps them.
        range: black and white of pictures beyond 8 bits, such as (0, 4095).

    Attributes:
        classes: names by label.
        split: the one that is served, or None if the data set has none.
        dataset_length: the samples in that split, over all ranks.
        indices: the sample in each row of the latest batch, from 0.
        skipped: a message for each bad sample that the latest batch went without.
    """

    def __init__(
        self,
        dataset: StrPath,
        recipe: Recipe | StrPath,
        *,
        batch_size: int = 1,
        shuffle: bool = False,
        seed: int = 0,
        workers: int | None = 0,
        rank: int = 0,
        world_size: int = 1,
        drop_last: bool = False,
        parameters: Mapping[str, Any] | None = None,
        batch_recipe: Recipe | StrPath | None = None,
        batch_parameters: Mapping[str, Any] | None = None,
        collate: Literal["stack", "pad", "list"] = "stack",
        on_error: Literal["fail", "skip"] = "fail",
        prefetch: int | None = None,
        cache: int | str = 0,
        fast: bool = False,
        device: object = "cpu",
        arrays: Arrays | None = None,
        split: str | None = None,
        images: StrPath | None = None,
        masks: StrPath | None = None,
        kind: str | None = None,
        mode: str | None = None,
        range: tuple[float, float] | None = None,
    ) -> None:
        if batch_parameters and batch_recipe is None:
            raise ValueError("batch_parameters were given without a batch_recipe")
        self._arrays = choose_arrays(arrays)
        if self._arrays == "numpy" and str(device).startswith("cuda"):
            raise ValueError(f"batches on {device} are torch tensors: NumPy cannot hold them")
        name, source, self._parameters = _recipe_parts(recipe, parameters)
        batch_name, batch_source, self._batch_parameters = _recipe_parts(batch_recipe, batch_parameters)
        self._limits = _strictest((recipe, batch_recipe))
        self._options = {
            "dataset": _text(dataset),
            "split": _text(split),
            "images": _text(images),
            "masks": _text(masks),
            "kind": _text(kind),
            "mode": _text(mode),
            "range": None if range is None else ",".join(map(str, range)).encode(),
            "recipe": name,
            "recipe_source": source,
            "batch_recipe": batch_name,
            "batch_recipe_source": batch_source,
            "device": _text(_device_name(device)),
            "seed": check_count("seed", seed, bits=64),
        }
        counts = {"batch_size": batch_size, "workers": workers, "rank": rank, "world_size": world_size}
        flags = {"shuffle": bool(shuffle), "drop_last": bool(drop_last), "fast": bool(fast)}
        named = counts | flags | {"prefetch": prefetch, "cache": cache, "collate": collate, "on_error": on_error}
        self._settings = [_setting(name, value) for name, value in named.items() if value is not None]
        for message in self._open():
            warnings.warn(message, stacklevel=2)

    def _open(self) -> list[str]:
        """Gives the warnings about the data set as a whole."""
        self._handle = _Handle()
        weakref.finalize(self, self._handle.close)
        with parameter_sample(self._parameters) as first, parameter_sample(self._batch_parameters) as second:
            options = c.LoaderOptions(
                parameters=first.handle,
                batch_parameters=second.handle,
                worker_options=ctypes.pointer(runtime_options(*self._limits)),
                settings=(ctypes.c_char_p * (len(self._settings) + 1))(*self._settings),
                **self._options,
            )
            try:
                c.loader_new(options, ctypes.byref(self._handle.pointer))
            except c.Error as error:
                raise (_ArgumentError(*error.args) if error.status == "argument" else error) from None
        facts = _read_report(c.loader_dataset(self._handle.pointer), {"classes": {}})
        self.classes: dict[int, str] = facts["classes"]
        self.split: str | None = facts.get("split")
        self.dataset_length: int = facts["length"]
        self.indices: list[int] = []
        self.skipped: list[str] = []
        self._length: int = c.loader_length(self._handle.pointer)
        self._is_midway = False  # whether a loop began an epoch and has not finished it
        self._loops = 0
        self._before_wait: dict[str, int] | None = None  # the state to report until the next batch is handed over
        return list(facts["warnings"])

    def close(self) -> None:
        """Ends the threads now, and not when the loader is collected. Batches stay valid."""
        self._handle.close()

    def __enter__(self) -> "Loader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        """The batches of an epoch on this rank."""
        return self._length

    def path(self, index: int) -> str:
        """The picture of a sample, counted from 0."""
        if not 0 <= index < self.dataset_length:
            raise IndexError(f"index must be from 0 to {self.dataset_length - 1}, got {index}")
        with self._handle.turn() as handle:
            return os.fsdecode(c.loader_path(handle, index))

    @property
    def epoch(self) -> int:
        """The epoch that is under way, or else the one that comes next."""
        return self.state_dict()["epoch"]

    def set_epoch(self, epoch: int) -> None:
        """Goes to the epoch's start, unless `load_state_dict` has just gone to a place within it."""
        with self._handle.turn() as handle:
            c.loader_set_epoch(handle, check_count("epoch", epoch))
            self._is_midway, self._before_wait = False, None

    def state_dict(self) -> dict[str, int]:
        """Where the loader stands: after the latest batch that it gave, whatever it has made ahead."""
        state = c.LoaderState()
        with self._handle.turn() as handle:
            if self._before_wait:
                return dict(self._before_wait)
            c.loader_get_state(handle, state)
        return {name: getattr(state, name) for name in _STATE_FIELDS}

    def load_state_dict(self, state: Mapping[str, int]) -> None:
        """Has the next loop go on from there. One rank's state serves all ranks."""
        if missing := [name for name in _STATE_FIELDS if name not in state]:
            raise ValueError(f"this is not the state of a moondog.Loader: it lacks {', '.join(missing)}")
        fields = {
            name: check_count(name, state[name], bits=64 if name == "fingerprint" else 63) for name in _STATE_FIELDS
        }
        with self._handle.turn() as handle:
            c.loader_set_state(handle, c.LoaderState(**fields))
            self._is_midway, self._before_wait = False, None

    def __iter__(self) -> Iterator[Any]:
        """After a loop that was left early this starts the next epoch, so that its batches do not come again."""
        with self._handle.turn():
            if self._is_midway:
                self.set_epoch(self.epoch + 1)
            self._loops += 1
            loop = self._loops
        return _Epoch(self, loop)

    def _next(self, loop: int) -> Any:
        """A signal handler may run after C has given a batch and before the loop has it. Its state must not skip it."""
        self._before_wait = None
        self._before_wait = self.state_dict()
        try:
            batch = self._wait(loop)
        except Exception:  # and not KeyboardInterrupt or SystemExit
            self._before_wait = None
            raise
        self._before_wait = None
        return batch

    def _wait(self, loop: int) -> Any:
        event = ctypes.c_int(c.TIMED_OUT)
        with Sample(c.sample_new(None)) as batch:
            while event.value == c.TIMED_OUT:
                with self._handle.turn() as handle:
                    if loop != self._loops:
                        raise RuntimeError("another loop over this loader has begun; make a Loader for each")
                    self._is_midway, self.indices, self.skipped = True, [], []
                    c.loader_next(handle, _PATIENCE, batch.handle, ctypes.byref(event))
                    if event.value == c.END_OF_EPOCH:
                        self._is_midway = False
                        return _END
                    if event.value == c.BATCH:
                        report = _read_report(c.loader_report(handle), None)
                        self.indices, self.skipped = report["indices"], report["skipped"]
            for message in self.skipped:
                warnings.warn(f"skipped {message}", stacklevel=4)
            return batch.read(self._convert)

    def _convert(self, result: Result, _before: Any) -> Any:
        array = result.torch() if self._arrays == "torch" else result.numpy()
        return result.typed(array) if result.type == "Polygons" else array

    def __getstate__(self) -> dict[str, Any]:
        kept = ("_arrays", "_parameters", "_batch_parameters", "_limits", "_options", "_settings")
        return {"settings": {name: getattr(self, name) for name in kept}, "place": self.state_dict()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_settings": []} | state["settings"])  # 0.1.0 kept them among the options
        self._open()
        self.load_state_dict(state["place"])


class _Epoch:
    """Not a generator, which an exception would end: after a batch has failed, the next can be asked for."""

    def __init__(self, loader: Loader, loop: int) -> None:
        self._loader: Loader | None = loader
        self._loop = loop

    def __iter__(self) -> "_Epoch":
        return self

    def __next__(self) -> Any:
        batch = _END if self._loader is None else self._loader._next(self._loop)
        if batch is _END:
            self._loader = None
            raise StopIteration
        return batch
