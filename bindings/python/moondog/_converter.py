"""Calls the functions of lua/moondog/convert."""

import functools
from typing import Any

from moondog import _library as c
from moondog._recipe import Recipe

_CONVERTER = """
return function(name, arguments)
  return pcall(function() return { require("moondog.convert")[name](table.unpack(arguments)) } end)
end
"""


@functools.cache
def _converter() -> Recipe:
    return Recipe("convert", source=_CONVERTER, seed=0)  # with a seed, it leaves torch's generator alone


def ask_lua(function: str, *arguments: Any) -> list[Any]:
    succeeded, results = _converter()(function, arguments)
    if not succeeded:
        raise c.Error(results, "argument")
    return list(results)
