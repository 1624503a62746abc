import os
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import moondog

PRELUDE = 'local md = require "moondog" local T, F = md.transforms, md.functional '


def pytest_runtest_logreport(report):
    """Notes a skipped test for scripts/skips."""
    if report.skipped and not hasattr(report, "wasxfail") and "MOONDOG_SKIPS" in os.environ:
        with open(os.environ["MOONDOG_SKIPS"], "a") as skips:
            skips.write(f"{report.longrepr[2].removeprefix('Skipped: ')} ({report.nodeid})\n")


pytest_collectreport = pytest_runtest_logreport  # a whole file that is skipped


@pytest.fixture
def recipe():
    """Makes a Recipe of a Lua expression."""
    return lambda expression, **options: moondog.Recipe(source=f"{PRELUDE} return {expression}", **options)


@pytest.fixture
def flip(recipe):
    return recipe("T.RandomHorizontalFlip { p = 1 }")


@pytest.fixture
def pixels():
    return np.random.default_rng(0).integers(0, 256, (12, 20, 3), np.uint8)


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def shapes(checkout):
    """Eight pictures of 240 x 320 with boxes and polygons. The last has no objects."""
    return checkout / "examples/shapes/annotations/instances.json"


@pytest.fixture
def classes(tmp_path):
    """Ten pictures of 12 x 20 in two class folders: noise, and brighter in the second."""
    for index in range(10):
        path = tmp_path / "classes" / ("dark", "light")[index // 5] / f"{index}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(index).integers(0, 128, (12, 20, 3), np.uint8)
        PIL.Image.fromarray(noise + index // 5 * 128).save(path)
    return tmp_path / "classes"
