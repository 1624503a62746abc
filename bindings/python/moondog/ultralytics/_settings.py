"""Turns Ultralytics' settings into a recipe's parameters."""

import copy
import importlib.util
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ultralytics.utils import DEFAULT_CFG_DICT, LOGGER

from moondog._convert import convert
from moondog._library import Error
from moondog._recipe import Recipe
from moondog.ultralytics._records import Records

RECIPE = Path(__file__).with_name("recipe.lua")

_MIXES = ("mosaic", "mixup", "cutmix", "copy_paste")  # which `close_mosaic` ends
_HSV = ("hsv_h", "hsv_s", "hsv_v")
_GEOMETRY = ("degrees", "translate", "scale", "shear", "perspective", "flipud", "fliplr")
_SETTINGS = ("imgsz", "rect", *_MIXES, "copy_paste_mode", *_GEOMETRY, *_HSV, "bgr", "augmentations")
_READY_RECIPES = ("yolo", "obb", "pose", "ssd")  # `scale` means something else to the others
_READY_NAMES = {"size": ("imgsz",), "flip": ("fliplr",), "hsv": _HSV}  # what the ready recipes call some of them

_DEFAULT_STEPS = """
local A = require "moondog.albumentations"
local rarely = { p = 0.01 }
return A.Compose { A.Blur(rarely), A.MedianBlur(rarely), A.ToGray(rarely), A.CLAHE(rarely) }
"""


def _declared(recipe: Recipe, values: Mapping[str, Any]) -> set[str]:
    """The names among `values` that the recipe takes. Loading it refuses the others, one at a time."""
    names = set(values)
    while True:
        try:
            Recipe(
                recipe.name,
                source=recipe.source,
                parameters={name: values[name] for name in names} | recipe.parameters,
                sandbox=recipe.sandbox,
                memory_budget=recipe.memory_budget,
                time_limit=recipe.time_limit,
            )
        except Error as error:
            unknown = {name for name in names if f'unknown parameter "{name}"' in error.message}
            if not unknown:
                raise
            names -= unknown
        else:
            return names


def _further_steps(given: list[Any] | None, channels: int) -> str | bool:
    """Gives Lua source. As in Ultralytics, the default steps run only where Albumentations is installed."""
    if given is None:
        return channels in (1, 3) and importlib.util.find_spec("albumentations") is not None and _DEFAULT_STEPS
    if not given:
        return False
    import albumentations

    steps = [albumentations.from_dict(step) if isinstance(step, dict) else step for step in given]
    return convert(albumentations.Compose(steps)).source or False


def _values(args: Any, records: Records) -> dict[str, Any]:
    """All that a recipe may ask for."""
    values = {name: getattr(args, name, None) for name in (*_SETTINGS, "epochs", "close_mosaic")}
    values["augmentations"] = _further_steps(values["augmentations"], records.channels)
    if args.rect:
        values.update(mosaic=0, mixup=0, cutmix=0)
    if records.joints and not records.flip_idx:  # a mirror would put left joints on the right; Ultralytics warns
        values.update(flipud=0, fliplr=0)
    if args.copy_paste and not records.has_outlines:
        LOGGER.warning("copy_paste has no effect, since the labels have no outlines")
    for ready, names in _READY_NAMES.items():
        values[ready] = [values[name] for name in names] if len(names) > 1 else values[names[0]]
    return values


class Settings:
    """A recipe, and what Ultralytics' settings mean for it. One that was changed and cannot reach it is an error."""

    def __init__(
        self, args: Any, records: Records, recipe: Recipe | str | os.PathLike[str], parameters: Mapping[str, Any]
    ) -> None:
        self.recipe = copy.copy(recipe) if isinstance(recipe, Recipe) else Recipe(recipe, parameters=parameters)
        self.recipe.parameters = {**self.recipe.parameters, **parameters}
        if self.recipe.source is None and self.recipe.name not in _READY_RECIPES:
            raise ValueError(
                f"of the ready recipes, {', '.join(_READY_RECIPES)} suit Ultralytics; got {self.recipe.name}"
            )
        values = _values(args, records)
        self._values = {name: values[name] for name in _declared(self.recipe, values)}
        self._close_mosaic: int = args.close_mosaic
        self._is_closed = False

        heard = set(self._values).union(*(_READY_NAMES.get(name, ()) for name in self._values))
        given = {name: getattr(args, name, None) for name in _SETTINGS if name not in heard}
        unheard = [name for name, value in given.items() if value and value != DEFAULT_CFG_DICT.get(name)]
        if "size" in self._values and isinstance(args.scale, list | tuple):
            unheard.append("a pair as scale")  # the ready recipes take a gain, and would read factors as gains
        if unheard:
            raise ValueError(
                f"the recipe {self.recipe.name} has no parameter for {', '.join(unheard)}: "
                "leave each at Ultralytics' default, or declare it in md.parameters"
            )

    def parameters(self, epoch: int, epochs: int) -> dict[str, Any]:
        """Under the setting `time`, `epochs` is estimated anew as training goes on. Closed mosaics stay closed."""
        self._is_closed |= self._close_mosaic > 0 and epoch >= epochs - self._close_mosaic
        own = {"epochs": epochs} if "epochs" in self._values else {}
        closed = {name: 0 for name in _MIXES if self._is_closed and name in self._values}
        return self._values | own | self.recipe.parameters | closed
