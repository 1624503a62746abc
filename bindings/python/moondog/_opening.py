"""What it takes to open a loader: its options as the library reads them, and the handle that it gives."""

import contextlib
import ctypes
import operator
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from moondog import _library as c
from moondog._recipe import Recipe

StrPath = str | os.PathLike[str]


def setting(name: str, value: Any) -> bytes | None:
    """The library parses and checks it, as it does for Lua."""
    is_integer = hasattr(value, "__index__") and not isinstance(value, bool)
    return c.text(f"{name}={operator.index(value) if is_integer else value}")


def recipe_parts(
    recipe: Recipe | StrPath | None, parameters: Mapping[str, Any] | None
) -> tuple[bytes | None, bytes | None, dict[str, Any]]:
    """Gives its name, its source and its parameters."""
    if isinstance(recipe, Recipe):
        source = None if recipe.source is None else recipe.source.encode(errors="surrogateescape")
        return c.text(recipe.name), source, {**recipe.parameters, **(parameters or {})}
    if callable(recipe):
        raise TypeError(f"a recipe is a Lua file, a ready recipe's name or a moondog.Recipe, got {recipe!r}")
    return c.text(recipe), None, dict(parameters or {})


def strictest(recipes: Sequence[object]) -> tuple[bool, int | None, float | None]:
    """A worker runs both recipes in one interpreter."""
    given = [recipe for recipe in recipes if isinstance(recipe, Recipe)]
    return (
        any(recipe.sandbox for recipe in given),
        min((recipe.memory_budget for recipe in given if recipe.memory_budget), default=None),
        min((recipe.time_limit for recipe in given if recipe.time_limit), default=None),
    )


def device_name(device: object) -> str:
    """To torch, "cuda" is the device that torch.cuda.set_device chose, and not always the first."""
    torch = sys.modules.get("torch")
    if str(device) == "cuda" and torch and torch.cuda.is_available():
        return f"cuda:{torch.cuda.current_device()}"
    return str(device)


class Handle:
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
