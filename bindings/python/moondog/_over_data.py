"""Calls a recipe over a data set as a loader's worker does, for audits and traces."""

import contextlib
import ctypes
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from ctypes import POINTER, c_char_p, c_int64, c_uint64, c_void_p
from typing import Any

from moondog import _library as c
from moondog._dataset import Dataset
from moondog._recipe import Recipe
from moondog._samples import Sample

_READING = ("split", "images", "masks", "kind", "mode", "range")
_PATIENCE = 0.05  # seconds


class Options(c.Sized):
    _fields_ = (
        ("source", POINTER(c.LoaderOptions)),
        ("seed", c_uint64),
        ("epoch", c_int64),
        ("samples", c_int64),
        ("seeds", c_int64),
        ("index", c_int64),
        ("copy", c_int64),
    )


_audit = c.fallible("audit_dataset", c_void_p, POINTER(Options), c_void_p)
_inquire = c.fallible("inquire_in_dataset", c_void_p, c_char_p, POINTER(Options), c_void_p)
_cancel = c.brief("cancel", None, c_void_p)


def is_dataset(sample: tuple[Any, ...]) -> bool:
    """Whether a data set was given in place of a sample's values."""
    return len(sample) == 1 and isinstance(sample[0], Dataset | str | os.PathLike)


def _interruptibly(runtime: int, work: Callable[[], None]) -> None:
    """Python handles Ctrl-C only between calls into C, so another thread makes the call."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            future.result()
        finally:
            while not future.done():
                _cancel(runtime)
                wait([future], _PATIENCE)


class Source:
    """A recipe, with a data set and the options of a Loader that say how it is read."""

    def __init__(self, recipe: Recipe, dataset: Any, reading: Mapping[str, Any]) -> None:
        if unknown := reading.keys() - set(_READING):
            raise TypeError(f"there is no option {', '.join(sorted(unknown))} for a data set")
        if isinstance(dataset, Dataset) and reading:
            raise TypeError(f"the Dataset is made already, and {', '.join(reading)} are options of its own")
        self.recipe, self._dataset, self._reading = recipe, dataset, dict(reading)

    def _options(self) -> c.LoaderOptions:
        if isinstance(self._dataset, Dataset):
            return c.LoaderOptions(samples=self._dataset._handle)
        given = dict(self._reading)
        if given.get("range") is not None:
            given["range"] = ",".join(map(str, given["range"]))
        return c.LoaderOptions(dataset=c.text(self._dataset), **{name: c.text(each) for name, each in given.items()})

    @contextlib.contextmanager
    def ask(self, inquiry: str | None, **numbers: int) -> Iterator[Sample]:
        """Gives the answer about one sample, or without an inquiry the audit of all."""
        options = Options(source=ctypes.pointer(self._options()), **numbers)
        with self.recipe._runtime() as runtime, Sample(c.sample_new(None)) as answer:
            if inquiry:
                _interruptibly(runtime, lambda: _inquire(runtime, inquiry.encode(), options, answer.handle))
            else:
                _interruptibly(runtime, lambda: _audit(runtime, options, answer.handle))
            yield answer
