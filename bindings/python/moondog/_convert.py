"""moondog.convert. The mapping and the Lua printer are in lua/moondog/convert, which `moondog convert` uses too."""

import os
import sys
import warnings
from typing import Any

from moondog._as_albumentations import AlbumentationsRecipe
from moondog._as_torchvision import TorchvisionRecipe
from moondog._converter import ask_lua
from moondog._describe import all_steps, describe, library_of
from moondog._recipe import Recipe


def _convert(pipeline: Any) -> tuple[Recipe, list[str]]:
    """Also gives the caveats."""
    if isinstance(pipeline, str | os.PathLike):
        source, caveats, convention = ask_lua("saved", os.fspath(pipeline))
        return AlbumentationsRecipe(source, convention), caveats
    steps = list(all_steps(pipeline))
    library = next(filter(None, map(library_of, steps)), "torchvision")
    described = describe(pipeline, library)
    if library == "Albumentations":
        saved = {"__version__": sys.modules["albumentations"].__version__, "transform": described}
        source, caveats, convention = ask_lua("albumentations", saved)
        return AlbumentationsRecipe(source, convention), caveats
    (source, caveats), (for_pil, _) = (ask_lua("torchvision", described, is_pil) for is_pil in (False, True))
    return TorchvisionRecipe(source, for_pil, steps), caveats


def convert(pipeline: Any) -> Recipe:
    """Gives a Recipe that stands where a pipeline of Albumentations, torchvision or timm stood.

    Its `source` is the Lua recipe. `moondog.Error` lists every step that cannot be converted, and a step that does
    not act quite as it did gives a warning.

    Args:
        pipeline: a Compose, one transform or a list of them, or the path of a file that Albumentations saved.
    """
    recipe, caveats = _convert(pipeline)
    for caveat in caveats:
        warnings.warn(caveat, stacklevel=2)
    return recipe
