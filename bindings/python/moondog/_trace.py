"""moondog.trace, and the audit of one sample."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moondog import _html as html
from moondog import _inquiries as inquiries
from moondog import _library as c
from moondog._arrays import is_array, is_typed
from moondog._conversions import Converter, choose_arrays
from moondog._inquiries import Panel
from moondog._origins import remember
from moondog._over_data import Source, is_dataset
from moondog._recipe import Recipe, check_count, recorder
from moondog._samples import Convert, Sample
from moondog._show import Drawable
from moondog._tensors import Result

RecipeLike = Recipe | str | os.PathLike[str]


class Values(Drawable, tuple[Any, ...]):
    """A sample at one moment of a trace: a tuple that displays as a picture."""

    _typed: tuple[Any, ...] = ()  # the same memory, with the types that Python's kinds cannot all hold

    def _panel(self, title: str | None) -> Panel:
        return Panel(title, self._typed, is_from_lua=True)

    def _panels(self) -> list[Panel]:
        return [self._panel(None)]

    def _repr_png_(self) -> bytes | None:  # type: ignore[override]
        try:
            return super()._repr_png_()
        except c.Error:  # it has no picture, and is printed
            return None


@dataclass(eq=False)
class Step(Drawable):
    """One step of a trace.

    Attributes:
        depth: 1 for the recipe's own steps.
        kind: "transform", "container" or "function".
        params: what a transform drew.
        skipped: whether that made it pass.
        values: the sample after it, or None if it failed.
        objects: those that are left, without the `empty` boxes.
        lost: the objects that it dropped or emptied.
        seconds: with the steps within it.
    """

    name: str
    depth: int
    kind: str
    skipped: bool
    failed: bool
    seconds: float
    params: Any = None
    objects: int | None = None
    empty: int | None = None
    lost: int | None = None
    values: Values | None = field(default=None, repr=False)

    def _panels(self) -> list[Panel]:
        return [Panel(self.name, "failed") if self.values is None else self.values._panel(self.name)]


@dataclass(frozen=True, eq=False)
class Finding:
    """A flaw that a step caused. docs/checking-recipes.md has the kinds."""

    step: Step
    kind: str
    severity: str
    field: str
    message: str
    size: float
    text: str

    def __repr__(self) -> str:
        return html.printable(self.text)


class Trace(Drawable):
    """What each step of a recipe did to a sample. It prints as a table, and displays with a picture of each step.

    Attributes:
        input: the sample as the recipe saw it.
        steps: in the order in which they began. The table's step 1 is `steps[0]`.
        findings: parted labels, inverted or loose boxes and NaN.
        error: the message of the failure that ended it, or None.
    """

    def __init__(self, facts: dict[str, Any], samples: Mapping[int, Values]) -> None:
        self.input = samples[0]
        self.steps = [Step(**step, values=samples.get(i)) for i, step in enumerate(facts.pop("steps"), 1)]
        self.findings = [Finding(**each | {"step": self.steps[each["step"] - 1]}) for each in facts.pop("findings")]
        self.error: str | None = facts.get("error")
        self._facts = facts
        self._results: Any = None
        names = facts.get("classes") or {}
        classes = dict(enumerate(names, 1)) if isinstance(names, list) else names  # labels from 1 make a list in Lua
        for each in (self, *self.steps, *samples.values()):
            each._classes = classes

    def results(self) -> Any:
        """What a call of the recipe gives. Raises `moondog.Error` if a step failed."""
        if self.error is not None:
            raise c.Error(self.error)
        return self._results

    def to_source(self, *labels: Any) -> Any:
        """Takes typed boxes, points and polygons on the recipe's output to where they are on its input."""
        return inquiries.ask("to_source", {"geometry": self._facts.get("geometry"), "error": self.error}, *labels)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as JSON without the tensors, for `md.load_trace`. `show(trace).save(path)` writes its pictures."""
        if Path(path).suffix.lower() in (".png", ".jpg", ".jpeg"):
            raise ValueError("a trace is saved as JSON. For its pictures, use moondog.show(trace).save(path)")
        Path(path).write_text(self._facts["json"], "utf-8", "surrogateescape")

    def _panels(self) -> list[Panel]:
        panels = [self.input._panel("input")]
        for stage in self._facts["stages"]:
            values = self.steps[stage["step"] - 1].values if "step" in stage else None
            panels.append(Panel(stage["title"], self.error or "") if values is None else values._panel(stage["title"]))
        return panels

    def _repr_png_(self) -> None:  # type: ignore[override]
        """The page has the picture, and a notebook would store it twice."""

    def _repr_html_(self) -> str:
        remarks = [*(finding.text for finding in self.findings), *filter(None, [self.error])]
        return html.page([self._picture()._html(), html.table(self._facts["cells"]), *map(html.paragraph, remarks)])

    def __repr__(self) -> str:
        return html.printable(self._facts["text"])


def _entries(sample: Sample, table: int) -> Iterator[tuple[Any, int]]:
    for i in range(c.length(table)):
        yield sample.read_value(c.key_at(table, i), None, _with_type), c.at(table, i)


def _with_type(result: Result, _before: Any) -> Any:
    """NumPy has no bfloat16."""
    return result.typed(result.torch() if result.dtype == "bfloat16" else result.numpy())


def _read_packed(sample: Sample, packed: int, convert: Convert, before: tuple[Any, ...] = ()) -> tuple[Any, ...]:
    """Reads what table.pack gave."""
    entries = dict(_entries(sample, packed))
    return tuple(
        sample.read_value(entries[i + 1], before[i] if i < len(before) else None, convert) if i + 1 in entries else None
        for i in range(c.get_integer(entries["n"]))
    )


def _read_trace(sample: Sample, converter: Converter, given: tuple[Any, ...]) -> Trace:
    """Reads the answer of the inquiry "trace" or "audit"."""

    def convert_step(result: Result, before: Any) -> Any:
        value = Converter.convert(converter, result, before)  # a subclass knows only the last step's kinds
        if not is_array(value) or is_typed(value):
            return value
        if result.type in ("BoundingBoxes", "KeyPoints") or (not given and result.type != "Tensor"):
            return result.typed(value)
        is_laid_out_alike = tuple(value.shape) == tuple(result.tensor.shape[: result.tensor.ndim])
        return remember(value, result) if is_laid_out_alike else value

    answer = c.values(sample.handle)
    packed = dict(_entries(sample, c.at(answer, 1)))
    output, samples = packed.pop("output", None), {}
    for number, each in packed.items():
        samples[number] = Values(_read_packed(sample, each, convert_step, given))
        samples[number]._typed = _read_packed(sample, each, _with_type)
    trace = Trace(sample.read_value(c.at(answer, 0), None, _with_type), samples)
    if output is not None:
        results = _read_packed(sample, output, converter.convert if given else convert_step, given)
        trace._results = results[0] if len(results) == 1 else results
    return trace


def as_recipe(who: str, recipe: RecipeLike) -> Recipe:
    if not isinstance(recipe, Recipe | str | os.PathLike):
        raise TypeError(
            f"{who} takes a moondog.Recipe, a Lua file or a ready recipe's name, got a {type(recipe).__name__}. "
            "moondog.convert makes a Recipe of another library's pipeline"
        )
    return recipe if isinstance(recipe, Recipe) else Recipe(recipe)


def trace_in_dataset(inquiry: str, source: Source, **place: int) -> Trace:
    with source.ask(inquiry, **place) as answer:
        return _read_trace(answer, Converter((), choose_arrays(source.recipe._arrays)), ())


def _trace_sample_of(
    recipe: Recipe,
    dataset: Any,
    index: int | None,
    copy: int,
    seed: int | None = None,
    epoch: int | None = None,
    **reading: Any,
) -> Trace:
    if index is None:
        raise TypeError("trace needs the index of a sample of the data set, as in trace(recipe, dataset, index=0)")
    return trace_in_dataset(
        "trace",
        Source(recipe, dataset, reading),
        seed=(recipe._seed or 0) if seed is None else check_count("seed", seed, bits=64),
        epoch=recipe._epoch if epoch is None else check_count("epoch", epoch),
        index=check_count("index", index),
        copy=check_count("copy", copy),
    )


def record(inquiry: str, recipe: RecipeLike, sample: tuple[Any, ...], keywords: Mapping[str, Any]) -> Trace:
    """Makes an ordinary call, so that a converted pipeline takes and gives its values in its own way."""
    if not (sample or keywords.keys() - {"index", "copy"}):
        raise TypeError(f"{inquiry} needs a sample too, as in moondog.{inquiry}(recipe, image, target)")
    made: list[Trace] = []

    def call(runtime: int, values: Sample, place: c.CallOptions, converter: Converter, given: tuple[Any, ...]) -> Any:
        recorder.set(None)
        inquiries.inquire(runtime, inquiry.encode(), values.handle, place)
        made.append(_read_trace(values, converter, given))
        return made[0].results()

    token = recorder.set(call)
    try:
        results = as_recipe(inquiry, recipe)(*sample, **keywords)
    except c.Error as error:
        if not (made and made[0].error):
            raise
        made[0].error = error.message  # with the remedy for Python, if there is one
    else:
        made[0]._results = results
    finally:
        recorder.reset(token)
    return made[0]


def trace(recipe: RecipeLike, /, *sample: Any, index: int | None = None, copy: int = 0, **named: Any) -> Trace:
    """Calls a recipe as `recipe(*sample)` does, with the same random numbers and limits, and records each step.

    If a step fails, the trace ends there and has the `error`.

    Given a data set in place of the sample, it traces the call that a Loader makes on the sample `index`, in which the
    recipe can draw others. It then takes a Loader's `seed`, `split`, `kind`, `images`, `masks`, `mode` and `range`, and
    an `epoch`.
    """
    if is_dataset(sample):
        return _trace_sample_of(as_recipe("trace", recipe), sample[0], index, copy, **named)
    return record("trace", recipe, sample, named | {"index": index, "copy": copy})
