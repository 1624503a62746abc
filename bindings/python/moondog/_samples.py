"""Nested Python values into an mdog_sample, and back in the containers that they came in."""

import copy
import ctypes
import dataclasses
import secrets
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from moondog import _library as c
from moondog import _typed as typed
from moondog._file import File
from moondog._tensors import Result, is_instance, is_torch

# Starts the string that stands in Lua for an object that has no meaning there.
_STAND_IN = f"\0python object {secrets.token_hex(8)} "
DEEPEST = 64

Describe = Callable[[Any, Any, list[Any]], c.Tensor | c.File | None]
"""Takes a leaf, its key and the list that keeps memory alive. Gives None for what is no tensor or file."""
Convert = Callable[[Result, Any], Any]
"""Takes a tensor of the results, and the value that was in its place before the call, or None."""


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _is_int64(value: object) -> bool:
    return isinstance(value, int | np.integer) and -(2**63) <= int(value) < 2**63


def _holds_tensors(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return len(value) > 0 and _holds_tensors(value[0])
    is_own = isinstance(value, np.ndarray | typed.Typed | File)
    return is_own or is_torch(value) or is_instance(value, "PIL.Image", "Image")


def as_table(value: Any) -> Mapping[Any, Any] | list[Any] | tuple[Any, ...] | None:
    """What a recipe sees as a table: a container, or the fields of a dataclass or namespace that has tensors."""
    if isinstance(value, Mapping | list | tuple):
        return value
    if isinstance(value, SimpleNamespace):
        fields = vars(value)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type | typed.Typed):
        fields = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    else:
        return None
    return fields if any(map(_holds_tensors, fields.values())) else None


class Sample:
    """Owns an mdog_sample, for the length of a `with` block."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self._held: list[Any] = []
        self._objects: list[Any] = []

    def __enter__(self) -> "Sample":
        return self

    def __exit__(self, *_: object) -> None:
        c.sample_free(self.handle)

    def add(self, key: Any, value: Any, describe: Describe, depth: int = 0, list_key: Any = None) -> None:
        """A `key` of None takes the next position. Such a value goes by `list_key`, that of its list."""
        handle, name = self.handle, None
        if isinstance(key, str) and "\0" not in key:
            name = _encode(key)
        elif key is not None:
            if not _is_int64(key):
                raise TypeError(f"a key in a sample must be a string or an integer, got {key!r}")
            c.next_index(handle, int(key))

        if isinstance(value, File):  # first, since it is the one that a DataLoader waits for
            self._add_leaf(name, value, describe(value, list_key if key is None else key, self._held))
        elif value is None:
            c.add_nil(handle, name)
        elif isinstance(value, bool | np.bool_):
            c.add_boolean(handle, name, bool(value))
        elif _is_int64(value):
            c.add_integer(handle, name, int(value))
        elif isinstance(value, float | np.floating):
            c.add_number(handle, name, float(value))
        elif isinstance(value, str | bytes):
            text = _encode(value) if isinstance(value, str) else value
            c.add_string(handle, name, text, len(text))
        elif (table := as_table(value)) is not None:
            self._add_table(name, table, describe, depth + 1, list_key if key is None else key)
        else:
            self._add_leaf(name, value, describe(value, list_key if key is None else key, self._held))

    def _add_leaf(self, name: bytes | None, value: Any, described: c.Tensor | c.File | None) -> None:
        if described is not None:
            (c.add_file if isinstance(described, c.File) else c.add_tensor)(self.handle, name, described)
        else:
            text = f"{_STAND_IN}{len(self._objects)}".encode()
            self._objects.append(value)
            c.add_string(self.handle, name, text, len(text))

    def _add_table(self, name: bytes | None, table: Any, describe: Describe, depth: int, own_key: Any) -> None:
        if depth > DEEPEST:
            raise ValueError(f"the sample contains itself, or is nested more than {DEEPEST} deep")
        if isinstance(table, Mapping) and None in table:
            raise TypeError("a key in a sample must be a string or an integer, got None")
        c.open_table(self.handle, name)
        for key, value in table.items() if isinstance(table, Mapping) else ((None, each) for each in table):
            self.add(key, value, describe, depth, own_key)
        c.close_table(self.handle)

    def read(self, convert: Convert, before: tuple[Any, ...] = ()) -> Any:
        """Gives a sole value as it is, and any other number of them as a tuple."""
        values = c.values(self.handle)
        results = tuple(
            self.read_value(c.at(values, i), before[i] if i < len(before) else None, convert)
            for i in range(c.length(values))
        )
        return results[0] if len(results) == 1 else results

    def read_value(self, value: int, before: Any, convert: Convert) -> Any:
        kind = c.kind_of(value)
        if kind == c.TENSOR:
            return convert(Result(self.handle, value), before)
        if kind == c.TABLE:
            return self._read_table(value, before, convert)
        if kind == c.STRING:
            data = ctypes.string_at(c.get_string(value), c.length(value))
            text = data.decode(errors="surrogateescape")
            if text.startswith(_STAND_IN):
                return self._objects[int(text.removeprefix(_STAND_IN))]
            return data if isinstance(before, bytes) else text
        if kind == c.INTEGER:
            return c.get_integer(value)
        if kind == c.NUMBER:
            return c.get_number(value)
        return c.get_boolean(value) if kind == c.BOOLEAN else None

    def _read_table(self, table: int, before: Any, convert: Convert) -> Any:
        if (fields := as_table(before)) is not None and fields is not before:
            return _like_record(before, fields, self._read_table(table, dict(fields), convert))
        is_sequence, is_mapping = isinstance(before, list | tuple), isinstance(before, Mapping)
        earlier = dict(enumerate(before, 1)) if is_sequence else before if is_mapping else None
        # Lua's tables drop nils, and have no order.
        entries = dict.fromkeys(key for key, value in (earlier or {}).items() if value is None)
        for i in range(c.length(table)):
            key = self.read_value(c.key_at(table, i), None, convert)
            entries[key] = self.read_value(c.at(table, i), before if earlier is None else earlier.get(key), convert)

        if is_mapping:
            ordered = {key: entries[key] for key in before if key in entries} | entries
            return ordered if type(before) is dict else _like_mapping(before, ordered)
        if any(position not in entries for position in range(1, len(entries) + 1)):
            return entries
        items = [entries[position] for position in range(1, len(entries) + 1)]
        if hasattr(before, "_make") and len(items) == len(before):
            return before._make(items)
        return tuple(items) if isinstance(before, tuple) else items


def _like_mapping(before: Any, entries: dict[Any, Any]) -> Any:
    if not isinstance(before, dict):
        return entries
    result = before.copy()  # keeps a defaultdict's factory
    result.clear()
    result.update(entries)
    return result


def _like_record(before: Any, fields: Any, entries: dict[Any, Any]) -> Any:
    """It stays a dict if the recipe has changed which fields there are."""
    if entries.keys() != fields.keys():
        return entries
    result = copy.copy(before)
    for name, value in entries.items():
        object.__setattr__(result, name, value)  # also of a frozen one
    return result
