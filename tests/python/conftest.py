import numpy as np
import pytest

import moondog

PRELUDE = 'local md = require "moondog" local T, F = md.transforms, md.functional '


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
