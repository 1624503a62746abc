"""moondog.audit."""

import os
from dataclasses import dataclass, field
from typing import Any, overload

from moondog import _html as html
from moondog._dataset import Dataset
from moondog._over_data import Source, is_dataset
from moondog._recipe import check_count
from moondog._trace import RecipeLike, Trace, as_recipe, record, trace_in_dataset


@dataclass(frozen=True, eq=False)
class AuditFinding:
    """All flaws of one kind in one step. docs/checking-recipes.md has the kinds.

    Attributes:
        step: its name after those of the steps that it is in, or None for a result that was refused.
        calls: how many had it.
        index: the sample of the worst call, from 0. `path`, `seed`, `epoch`, `message`, `size` and `field` are that
            call's too.
        lost: for "objects lost", how many of the `given` objects of all calls.
    """

    _source: Source = field(repr=False)
    kind: str
    severity: str
    calls: int
    message: str
    size: float
    path: str
    index: int
    seed: int
    epoch: int
    step: str | None = None
    lost: int | None = None
    given: int | None = None
    field: str | None = None

    def trace(self) -> Trace:
        """Audits the worst call again."""
        return trace_in_dataset("audit", self._source, seed=self.seed, epoch=self.epoch, index=self.index)


class Audit:
    """What many calls of a recipe did to a data set. It prints as `moondog check` does, and displays as a table.

    Attributes:
        findings: the gravest first.
        errors: how many of them have that severity, as `warnings` counts those of the next.
        samples: how many the `calls` were spread over.
    """

    def __init__(self, source: Source, facts: dict[str, Any]) -> None:
        self.samples: int = facts["samples"]
        self.calls: int = facts["calls"]
        self.errors: int = facts["errors"]
        self.warnings: int = facts["warnings"]
        self.findings: list[AuditFinding] = []
        for finding in facts.pop("findings"):
            worst = finding.pop("worst")
            del finding["command"]
            place = {"index": worst["sample"] - 1, "seed": worst["seed"] % 2**64, "epoch": worst["epoch"]}
            self.findings.append(AuditFinding(source, **finding, **place))
        self._facts = facts

    def _repr_html_(self) -> str:
        table = html.table(self._facts["cells"]) if self.findings else ""
        return html.page([table, html.paragraph(self._facts["summary"])])

    def __repr__(self) -> str:
        return html.printable(self._facts["text"])


def _audit_dataset(
    recipe: RecipeLike,
    dataset: Any,
    *,
    samples: int | None = None,
    seeds: int | None = None,
    seed: int | None = None,
    epoch: int | None = None,
    **reading: Any,
) -> Audit:
    source = Source(as_recipe("audit", recipe), dataset, reading)
    numbers = {
        "samples": 0 if samples is None else check_count("samples", samples, 1, 31),
        "seeds": 0 if seeds is None else check_count("seeds", seeds, 1, 31),
        "seed": (source.recipe._seed or 0) if seed is None else check_count("seed", seed, bits=64),
        "epoch": -1 if epoch is None else check_count("epoch", epoch),
    }
    with source.ask(None, **numbers) as answer:
        return Audit(source, answer.read(lambda *_: None))


@overload
def audit(recipe: RecipeLike, dataset: Dataset | str | os.PathLike[str], /, **options: Any) -> Audit: ...
@overload
def audit(recipe: RecipeLike, /, *sample: Any, **named: Any) -> Trace: ...
def audit(recipe: RecipeLike, /, *sample: Any, **named: Any) -> Audit | Trace:
    """Finds the steps of a recipe that spoil labels or pixels.

    Given a sample, it is `trace` with more findings: it also calls your own steps again, on pictures with markers.

    Given a data set, it calls the recipe about 200 times, as `moondog check RECIPE INPUT` does. It then takes
    `samples` (100), `seeds` for each of them, the first `seed`, one `epoch`, and a Loader's `split`, `kind`, `images`,
    `masks`, `mode` and `range`.
    """
    if is_dataset(sample):
        return _audit_dataset(recipe, sample[0], **named)
    return record("audit", recipe, sample, named)
