"""moondog.Recipe."""

import contextlib
import copy as copying
import itertools
import operator
import os
import random
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moondog import _library as c
from moondog._arrays import is_array
from moondog._conversions import Arrays, Converter, choose_arrays, parameter_sample
from moondog._origins import Origin, note
from moondog._samples import Sample

if TYPE_CHECKING:
    from moondog._trace import Trace

recorder: ContextVar[Callable[..., Any] | None] = ContextVar("recorder", default=None)
"""While a call is traced, this takes the place of the call into the library."""


def check_count(name: str, value: int, least: int = 0, bits: int = 63) -> int:
    """ctypes would wrap a number that is out of range, without a word."""
    if not least <= operator.index(value) < 2**bits:
        raise ValueError(f"{name} must be from {least} to 2**{bits} - 1, got {value}")
    return operator.index(value)


def runtime_options(sandbox: bool, memory_budget: int | None, time_limit: float | None) -> c.Options:
    return c.Options(
        sandbox=sandbox,
        memory_budget=check_count("memory_budget", memory_budget or 0),
        time_limit=time_limit or 0,
        log=c.print_line,
    )


def _free_runtimes(runtimes: list[int], process: int) -> None:
    # After a fork they are the parent's, whose other threads may have held their locks.
    while runtimes and os.getpid() == process:
        c.runtime_free(runtimes.pop())


def _ambient_seed() -> int:
    """Draws from the generator that torchvision uses, which torch.manual_seed and DataLoader seed."""
    torch = sys.modules.get("torch")
    return int(torch.empty((), dtype=torch.int64, device="cpu").random_()) if torch else random.getrandbits(63)


def _worker_seed() -> int:
    data = sys.modules.get("torch.utils.data")
    worker = data.get_worker_info() if data else None
    return int(worker.seed) % 2**63 if worker else 0


# The runtime's remedies are Lua, but the value at fault may be the caller's.
_PYTHON_REMEDIES = {
    "Give it a type": "moondog.BoundingBoxes(data, format, canvas_size), moondog.Mask(data) or the like",
    "State its range": "moondog.Image(data, range=(0, 255)), with the channels first",
}


def _with_python_remedy(error: c.Error) -> c.Error:
    for words, wrapper in _PYTHON_REMEDIES.items():
        if words in error.message:
            return c.Error(f"{error.message}\nFrom Python, pass it as {wrapper}.", error.status, error.traceback)
    return error


class Recipe:
    """A Lua recipe as a callable that stands where a torchvision Compose stood.

    Args:
        recipe: a Lua file, or the name of a ready recipe. A file is read once, here.
        source: Lua code, in place of a file. `recipe` is then only what messages call it.
        parameters: values for what the recipe declares by `md.parameters`.
        seed: makes the calls repeatable. By default each draws its seed from torch's generator, or else `random`.
        arrays: "torch" or "numpy" has all pictures come back as that, in C x H x W. By default results are of the
            kind that went in.
        sandbox: for a recipe that is not trusted.
        memory_budget: bytes, for each thread that calls it.
        time_limit: seconds, for each call.
    """

    def __init__(
        self,
        recipe: str | os.PathLike[str] = "recipe",
        *,
        source: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        seed: int | None = None,
        arrays: Arrays | None = None,
        sandbox: bool = False,
        memory_budget: int | None = None,
        time_limit: float | None = None,
    ) -> None:
        self.name = os.fspath(recipe)
        if source is None and Path(self.name).is_file():
            source = Path(self.name).read_text("utf-8", "surrogateescape")
        if "\0" in self.name + (source or ""):
            raise ValueError(f"{self.name!r} has a NUL in it, and a recipe is Lua source")
        self.source = source
        self.parameters = dict(parameters or {})
        self.sandbox, self.memory_budget, self.time_limit = sandbox, memory_budget, time_limit
        self._seed = None if seed is None else check_count("seed", seed, bits=64)
        self._arrays = choose_arrays(arrays) if arrays else None
        self._epoch = 0
        self._start()
        self._idle.append(self._load())  # so that a broken recipe fails here

    def _start(self) -> None:
        self._process = os.getpid()
        self._idle: list[int] = []  # a runtime for each thread that has called at the same time as another
        self._calls = itertools.count()
        weakref.finalize(self, _free_runtimes, self._idle, self._process)

    def _load(self) -> int:
        options = runtime_options(self.sandbox, self.memory_budget, self.time_limit)
        options.unwatched, options.seed = True, self._seed or 0
        runtime = c.new_handle(c.runtime_new, options)
        try:
            with parameter_sample(self.parameters) as parameters:
                c.set_parameters(runtime, parameters.handle)
            if self.source is None:
                c.load_file(runtime, os.fsencode(self.name))
            else:
                c.load_string(runtime, self.source.encode(errors="surrogateescape"), os.fsencode(self.name))
        except BaseException:
            c.runtime_free(runtime)
            raise
        return runtime

    def with_source(self, source: str) -> "Recipe":
        """A recipe of other Lua code with the same options. One from `convert` is still called as its pipeline was."""
        recipe = copying.copy(self)
        recipe.source = source
        recipe._idle.append(recipe._load())
        return recipe

    def set_epoch(self, epoch: int) -> None:
        """Sets what `md.context().epoch` reads. With a seed, each epoch draws anew."""
        self._epoch = check_count("epoch", epoch)
        self._calls = itertools.count()

    def _place(self, index: int | None, copy: int) -> c.CallOptions:
        seed = _ambient_seed() if self._seed is None else self._seed
        if index is None:
            # Workers are copies of one another, and are made afresh for each epoch: they must not draw alike.
            index, seed = next(self._calls), seed ^ _worker_seed()
            index = 0 if self._seed is None else index
        return c.CallOptions(
            seeded=True, seed=seed, epoch=self._epoch, index=check_count("index", index), copy=check_count("copy", copy)
        )

    def __call__(self, *sample: Any, index: int | None = None, copy: int = 0, **named: Any) -> Any:
        """Gives the recipe's one result, or a tuple of several. Named values reach it as one table.

        With a seed, `index` and `copy` (both from 0) give what a run or a Loader makes of that sample.
        """
        if sample and named:
            raise TypeError(f"give a recipe its values by position or by name, not both: got {', '.join(named)}")
        if not named:
            return self._call(sample, index, copy)
        results = self._call_by_names(named, index, copy)
        if isinstance(results, dict) and is_array(results.get("image")) and results["image"] is not named.get("image"):
            note(results["image"], Origin(recipe=self))
        return results

    def trace(self, /, *sample: Any, index: int | None = None, copy: int = 0, **named: Any) -> "Trace":
        """As a call, but it records each step. See `moondog.trace`."""
        from moondog._trace import trace

        return trace(self, *sample, index=index, copy=copy, **named)

    def _call_by_names(self, named: dict[str, Any], index: int | None, copy: int) -> Any:
        return self._call((named,), index, copy)

    def _call(self, sample: tuple[Any, ...], index: int | None, copy: int) -> Any:
        return self._run(sample, Converter(sample, self._arrays), index, copy)

    @contextlib.contextmanager
    def _runtime(self) -> Iterator[int]:
        """Lends one that no other thread is using."""
        if self._process != os.getpid():
            self._start()
        try:
            runtime = self._idle.pop()
        except IndexError:
            runtime = self._load()
        try:
            yield runtime
        finally:
            self._idle.append(runtime)

    def _run(self, sample: tuple[Any, ...], converter: Converter, index: int | None, copy: int) -> Any:
        with self._runtime() as runtime, Sample(c.sample_new(runtime)) as values:
            place = self._place(index, copy)
            try:
                for value in sample:
                    values.add(None, value, converter.describe)
                if record := recorder.get():
                    return record(runtime, values, place, converter, sample)
                c.call(runtime, values.handle, place)
                return values.read(converter.convert, sample)
            except c.Error as error:
                raise _with_python_remedy(error) from None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_process", "_idle", "_calls")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start()

    def __repr__(self) -> str:
        return f"Recipe({self.name!r}" + (f", parameters={self.parameters!r})" if self.parameters else ")")
