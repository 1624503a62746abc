import os
import random
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import moondog

# Albumentations and timm would otherwise ask the network when they are imported.
os.environ["NO_ALBUMENTATIONS_UPDATE"] = os.environ["HF_HUB_OFFLINE"] = "1"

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
def photo():
    """60 x 84 x 3, with smooth colours and a little grain."""
    rng = np.random.default_rng(0)
    smooth = PIL.Image.fromarray(rng.integers(20, 236, (6, 8, 3), np.uint8)).resize((84, 60), PIL.Image.BICUBIC)
    return (np.asarray(smooth) + rng.integers(-6, 7, (60, 84, 3))).clip(0, 255).astype(np.uint8)


@pytest.fixture
def seeded():
    """Seeds all that the peers and a Recipe draw from."""
    import torch

    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)


@pytest.fixture(scope="session")
def assert_same_distribution():
    """By the test of Kolmogorov and Smirnov for two samples of one length, at a level of 1 in 10,000."""

    def check(ours, theirs):
        points = np.concatenate([ours, theirs])
        shares = [np.searchsorted(np.sort(each), points, "right") / len(each) for each in (ours, theirs)]
        assert np.abs(shares[0] - shares[1]).max() < 2.23 * np.sqrt(2 / len(ours))

    return check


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


@pytest.fixture(scope="session")
def yolo_dataset(tmp_path_factory):
    """Opens an output's training split as Ultralytics' trainer does. It stays offline, and reports nothing."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("YOLO_OFFLINE", "true")
        patch.setenv("YOLO_AUTOINSTALL", "false")
        patch.setenv("YOLO_CONFIG_DIR", str(tmp_path_factory.mktemp("ultralytics")))
        pytest.importorskip("ultralytics", reason="library: Ultralytics").settings.update(sync=False)
        from ultralytics.data import YOLODataset
        from ultralytics.data.utils import check_det_dataset
        from ultralytics.utils import USER_CONFIG_DIR

        (USER_CONFIG_DIR / "Arial.ttf").touch()  # it would be downloaded

        def read(output, task, **options):
            data = check_det_dataset(str(output / "data.yaml"), autodownload=False)
            return YOLODataset(data["train"], data=data, task=task, augment=False, **options)

        yield read
