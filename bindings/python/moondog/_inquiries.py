"""Asks lua/moondog/inspect/inquiries.lua, where the traces and pictures of the REPL are made too."""

import functools
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_char_p, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

from moondog import _library as c
from moondog._arrays import is_array, is_typed
from moondog._conversions import Converter
from moondog._recipe import Recipe
from moondog._samples import Describe, Sample
from moondog._tensors import describe_array, describe_typed

inquire = c.fallible("inquire", c_void_p, c_char_p, c_void_p, POINTER(c.CallOptions))


@functools.cache
def _helper() -> Recipe:
    """For inquiries that concern no recipe."""
    return Recipe("show", source="return function() end")


def ask(inquiry: str, *values: Any, recipe: Recipe | None = None) -> Any:
    """The answer takes the kinds of the values after the first, which holds the inquiry's own facts."""
    converter = Converter(values, None)
    with (recipe or _helper())._runtime() as runtime, Sample(c.sample_new(runtime)) as sample:
        for value in values:
            sample.add(None, value, converter.describe)
        inquire(runtime, inquiry.encode(), sample.handle, None)
        return sample.read(converter.convert, values[1:])


class Panel(NamedTuple):
    """A sample to draw, or a message in its place."""

    title: str | None
    outcome: tuple[Any, ...] | str
    conventions: Mapping[str, Any] | None = None  # of Albumentations, for its plain labels
    is_from_lua: bool = False  # then nothing is guessed from an array's shape


def _describe_exactly(value: Any, _key: Any, held: list[Any]) -> c.Tensor | None:
    return describe_typed(value, held) if is_typed(value) else describe_array(value, held) if is_array(value) else None


def _add_panel(sample: Sample, panel: Panel) -> None:
    fields: dict[str, Any] = {"title": panel.title, "outcome": panel.outcome, "conventions": panel.conventions}
    describe: Describe = _describe_exactly
    if isinstance(panel.outcome, tuple):
        fields["outcome"] = {**dict(enumerate(panel.outcome, 1)), "n": len(panel.outcome)}
        # Each sample has its own first picture, which tells how its other arrays are laid out.
        describe = describe if panel.is_from_lua else Converter(panel.outcome, None).describe
    sample.add(None, fields, describe)


def draw(
    panels: Sequence[Panel], options: Mapping[str, Any], columns: int, prints: bool
) -> tuple[Any, bytes, list[str]]:
    """Gives the pixels in C x H x W, the same as PNG, and the words in it that the font has no letters for."""
    with _helper()._runtime() as runtime, Sample(c.sample_new(runtime)) as sample:
        c.open_table(sample.handle, None)
        for panel in panels:
            _add_panel(sample, panel)
        c.close_table(sample.handle)
        for value in (options, columns, prints):
            sample.add(None, value, _describe_exactly)
        inquire(runtime, b"draw", sample.handle, None)
        pixels, png, words = sample.read(lambda result, _: result.numpy())
    return pixels, png.encode(errors="surrogateescape"), list(dict.fromkeys(words))


def write_image(pixels: Any, path: Path) -> None:
    _writer()(pixels, bytes(path))


@functools.cache
def _writer() -> Recipe:
    source = 'return function(pixels, path) require("moondog").write_image(pixels, path, 95) end'
    return Recipe("save", source=source, seed=0)  # with a seed, it leaves torch's generator alone
