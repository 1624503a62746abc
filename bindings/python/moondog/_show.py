"""moondog.show."""

import contextlib
import copy
import operator
import os
import random
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from moondog import _html as html
from moondog import _inquiries as inquiries
from moondog import _library as c
from moondog import _typed as typed
from moondog import _unbatch as unbatch
from moondog._dataset import Dataset
from moondog._inquiries import Panel
from moondog._loader import Loader
from moondog._origins import origin_of, remember
from moondog._recipe import Recipe, check_count
from moondog._tensors import Result

Classes = Mapping[int, str] | Sequence[str]

_USUAL_LIMIT = 16
_ALBUMENTATIONS_FORMATS = ("pascal_voc", "coco", "albumentations", "yolo")


class Picture:
    """What `show` drew. It displays itself in a notebook, and `numpy.asarray` gives its pixels in H x W x 3.

    Attributes:
        png: the bytes of a PNG file.
    """

    def __init__(self, pixels: Any, png: bytes, words: list[str]) -> None:
        self._pixels, self.png, self._words = pixels, png, words

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .png or .jpg file."""
        inquiries.write_image(typed.Image(self._pixels), Path(path))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(np.moveaxis(self._pixels, 0, -1), dtype, order="C")

    def _html(self) -> str:
        """Names in a script that the font lacks follow as text."""
        return html.picture(self.png) + (html.paragraph("\n".join(self._words)) if self._words else "")

    def _repr_png_(self) -> bytes:
        return self.png

    def _repr_html_(self) -> str | None:
        return html.page([self._html()]) if self._words else None

    def __repr__(self) -> str:
        _, height, width = self._pixels.shape
        return f"<moondog.Picture of {height}x{width}; .save(path) writes it>"


class Drawable:
    """What has panels of its own, such as a trace."""

    _classes: Mapping[int, str] | None = None

    def _panels(self) -> list[Panel]:
        raise NotImplementedError

    def _picture(self) -> Picture:
        return _draw(self._panels(), self._classes)

    def _repr_png_(self) -> bytes:
        return self._picture().png


def _draw(
    panels: Sequence[Panel],
    classes: Classes | None = None,
    size: int | None = None,
    skeleton: Sequence[tuple[int, int]] | None = None,
    columns: int = 4,
    prints: bool = False,
) -> Picture:
    if isinstance(classes, str):
        raise TypeError(f"classes must be names by label, as a list or a dict, got {classes!r}")
    names = classes.items() if isinstance(classes, Mapping) else enumerate(() if classes is None else classes)
    options = {
        "classes": {operator.index(label): str(name) for label, name in names},
        "size": size,
        "skeleton": None if skeleton is None else [[int(first) + 1, int(second) + 1] for first, second in skeleton],
    }
    if prints:
        sys.stdout.flush()
    return Picture(*inquiries.draw(panels, options, columns, prints))


@contextlib.contextmanager
def _keeping_generators() -> Iterator[None]:
    """Puts back those that a sampler may draw from."""
    torch, own, of_numpy = sys.modules.get("torch"), random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng([]) if torch else contextlib.nullcontext():
            yield
    finally:
        random.setstate(own)
        np.random.set_state(of_numpy)


def _title(source: Dataset | Loader, index: int) -> str:
    return f"{index}: {os.path.basename(source.path(index))}"


def _peek(loader: Loader) -> tuple[Any, list[str]]:
    """Gives the batch that comes next, and its files' names. A copy makes it, so the loader stays where it is."""
    shared = {id(loader._samples): loader._samples}  # a Dataset never changes, and a copy would be made from scratch
    with _keeping_generators(), copy.deepcopy(loader, shared) as twin:
        convert = twin._convert

        def convert_and_remember(result: Result, before: Any) -> Any:
            value = convert(result, before)
            return value if isinstance(value, typed.Typed) else remember(value, result, loader.classes)

        twin._convert = convert_and_remember  # type: ignore[method-assign, assignment]
        batch = next(iter(twin), None)
        batch = next(iter(twin), None) if batch is None else batch  # it stood at the end of an epoch
        if batch is None:
            raise ValueError("show: the loader has no batches")
        return batch, [_title(twin, index) for index in twin.indices]


def _first_samples(dataset: Dataset, limit: int) -> list[Panel]:
    if len(dataset) == 0:
        raise ValueError("show: the data set has no samples")
    panels = []
    for index in range(min(limit, len(dataset))):
        try:
            values = dataset._read_sample(index, lambda result, _: result.typed(result.numpy()))
            outcome = values if isinstance(values, tuple) else (values,)
            panels.append(Panel(_title(dataset, index), outcome, is_from_lua=True))
        except c.Error as error:
            panels.append(Panel(_title(dataset, index), error.message))
    return panels


def _conventions(sample: tuple[Any, ...], recipe: Recipe | None, box_format: str | None) -> Mapping[str, Any] | None:
    """How Albumentations would read the plain labels of a call by names."""
    if not (len(sample) == 1 and isinstance(sample[0], dict)):
        return None
    conventions = dict(inquiries.ask("conventions", recipe=recipe)) if recipe else {}
    if box_format in _ALBUMENTATIONS_FORMATS:
        fields = [key for key in sample[0] if key in ("labels", "class_labels", "category_ids")]
        conventions["bbox_params"] = {
            "label_fields": fields,
            **conventions.get("bbox_params", {}),
            "format": box_format,
        }
        conventions.setdefault("keypoint_params", {"format": "xy"})
    return conventions or None


def _panel(title: str | None, sample: tuple[Any, ...], recipe: Recipe | None, box_format: str | None) -> Panel:
    conventions = _conventions(sample, recipe, box_format)
    if conventions:
        return Panel(title, sample, conventions)
    if box_format in _ALBUMENTATIONS_FORMATS:
        raise ValueError(f'show: box_format="{box_format}" is for a dict of Albumentations, with "image" and "bboxes"')
    return Panel(title, tuple(unbatch.Labeller(sample, box_format).label(list(sample), None)))


def _panels_of(
    sample: tuple[Any, ...], box_format: str | None = None, like: Recipe | None = None, limit: int = _USUAL_LIMIT
) -> tuple[list[Panel], Mapping[int, str] | None]:
    """Also gives the names of the classes, where they are known."""
    titles = None
    if len(sample) == 1 and isinstance(sample[0], Drawable):
        return sample[0]._panels(), sample[0]._classes
    if len(sample) == 1 and isinstance(sample[0], Dataset):
        return _first_samples(sample[0], limit), sample[0].classes
    if len(sample) == 1 and isinstance(sample[0], Loader):
        batch, titles = _peek(sample[0])
        sample = (batch,)
    origins = [origin_of(leaf) for leaf in unbatch.leaves(sample)]
    like = like or next((origin.recipe for origin in origins if origin.recipe), None)
    rows, count = unbatch.split(sample, limit)
    if count == 0:
        raise ValueError("show: the batch is empty")
    if not (titles and len(titles) == count):
        titles = [f"{row} of {count}" for row in range(len(rows))]
    panels = [_panel(titles[i] if count else None, row, like, box_format) for i, row in enumerate(rows)]
    return panels, next((origin.classes for origin in origins if origin.classes), None)


def show(
    *sample: Any,
    classes: Classes | None = None,
    size: int | None = None,
    skeleton: Sequence[tuple[int, int]] | None = None,
    box_format: str | None = None,
    like: Recipe | None = None,
    limit: int = _USUAL_LIMIT,
    columns: int = 4,
    **named: Any,
) -> Picture:
    """Draws a sample, a batch or a Dataset with its labels, a trace as a strip, or the next batch of a Loader.

    In a terminal the picture appears at once, and in a notebook as the value of a cell or by `display`.

    Args:
        sample: what a Recipe takes or gives, or what a Loader gives. Values may go by name too.
        classes: names by label. A Loader's batches know their own.
        size: the longer side of each picture.
        skeleton: pairs of joints, from 0, that a limb joins. 17 joints have COCO's by default.
        box_format: of boxes that have no type, such as "XYXY". A dict of Albumentations may have one of its formats.
        like: a converted pipeline of Albumentations, whose formats the sample has. Its results know it already.
        limit: the most samples of a batch or a Dataset to draw.
        columns: the most pictures side by side.
    """
    if sample and named:
        raise TypeError(f"show takes a sample by position or by name, not both, and has no option {', '.join(named)}")
    if not (sample or named):
        raise TypeError("show needs a sample, a batch, a trace, a Dataset or a Loader")
    if box_format is not None and box_format not in _ALBUMENTATIONS_FORMATS:
        box_format = getattr(box_format, "value", box_format).upper()
        if box_format not in c.BOX_FORMATS:
            raise ValueError(f"box_format must be one of {', '.join(c.BOX_FORMATS + _ALBUMENTATIONS_FORMATS)}")
    limit, columns = check_count("limit", limit, 1), check_count("columns", columns, 1, 16)
    panels, known = _panels_of(sample or (named,), box_format, like, limit)
    is_terminal = sys.stdout is not None and sys.stdout.isatty() and os.isatty(1) and "ipykernel" not in sys.modules
    return _draw(panels, known if classes is None else classes, size, skeleton, columns, is_terminal)


def repr_png(value: Any) -> bytes | None:
    """Serves as the `_repr_png_` of a typed value or a batch. What is no picture and lies on none stays text."""
    if isinstance(value, typed.PerImage | typed.PerInstance):
        return None
    try:
        return _draw(*_panels_of((value,))).png
    except (c.Error, TypeError, ValueError):  # a notebook then prints it, and `show` tells what is wrong
        return None
