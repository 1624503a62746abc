"""Each cluster here is on loopback alone, without a dashboard or usage reports: see moondog.ray._cluster."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import moondog
import moondog.ray

SHAPES = Path(__file__).parents[2] / "examples" / "shapes"

# When a file named as the sample exists, the recipe runs it once, with moondog's process as its argument.
RECIPE = """
local md = require "moondog"
local T = md.transforms
return T.Compose {
  function(...)
    local script = "at-" .. md.context().index
    if md.context().copy == 2 and os.rename(script, script .. ".done") then
      io.popen("sh " .. script .. ".done $PPID"):close()
    end
    return ...
  end,
  T.RandomHorizontalFlip(),
  T.ColorJitter { brightness = 0.4 },
  T.Resize { 24, 32 },
}
"""
KILL_WORKER = 'worker=$(cut -d" " -f4 /proc/$1/stat); cat /proc/$worker/cmdline >killed; kill -9 $worker; sleep 1'


def tree(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    Path("recipe.lua").write_text(RECIPE)
    return tmp_path


@pytest.fixture(scope="module")
def ray():
    assert "ray" not in sys.modules, "it reads its settings when it is imported"
    before = dict(os.environ)
    with moondog.ray._cluster(None):
        yield sys.modules["ray"]
    os.environ.clear()
    os.environ.update(before)


def test_the_command_survives_a_killed_worker_and_writes_what_moondog_run_does(here):
    words = ["recipe.lua", SHAPES, "--copies", "3", "--seed", "5"]
    subprocess.run(["moondog", "run", *words, "-o", "whole"], check=True)
    Path("at-4").write_text(KILL_WORKER)
    Path("at-7").write_text("kill -9 $1")
    command = [sys.executable, "-m", "moondog.ray", *words, "-o", "out", "--shards", "3", "--workers", "1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert "Wrote 24 images" in done.stdout
    assert Path("killed").read_text().startswith("ray::") and Path("at-7.done").exists()
    assert tree("out") == tree("whole")


def test_the_local_cluster_is_on_loopback(ray):
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]


def test_a_failed_run_says_why_and_carries_on_with_its_shards(here, ray):
    subprocess.run(["moondog", "run", "recipe.lua", SHAPES, "--copies", "2", "-o", "whole"], check=True)
    Path("at-6").write_text("kill -9 $1")
    with pytest.raises(moondog.Error, match="killed by signal 9"):
        moondog.ray.run("recipe.lua", SHAPES, "out", ["--copies", "2"], shards=3, retries=0)
    with pytest.raises(moondog.Error, match="--copies was 2 and is now 1"):
        moondog.ray.run("recipe.lua", SHAPES, "out")
    assert "Wrote 16 images" in moondog.ray.run("recipe.lua", SHAPES, "out", ["--copies", "2"])
    assert tree("out") == tree("whole")
    assert "Wrote 8 images" in moondog.ray.run("recipe.lua", SHAPES, "out", ["--overwrite"])
    assert len(list(Path("out/images").iterdir())) == 8


def test_a_run_takes_a_split(here, ray, classes):
    shutil.copytree(classes, "whole/train")
    shutil.copytree(classes / "dark", "whole/val/dark")
    assert "Wrote 5 images" in moondog.ray.run("recipe.lua", "whole", "out", split="val", shards=1)


def test_a_task_that_no_node_could_run_is_refused(here, ray):
    with pytest.raises(moondog.Error, match="has 9999 CPUs"):
        moondog.ray.run("recipe.lua", SHAPES, "out", workers=9999)


def test_ray_data_gives_the_rows_of_a_plain_call(here, ray, pixels):
    import ray.data

    rows = [{"id": i, "image": pixels, "boxes": np.float32([[0, 0, 5, 6]]), "classes": np.int64([i])} for i in range(8)]
    augment = moondog.ray.Augment("recipe.lua", boxes="boxes", labels="classes", index="id", seed=3)
    made = sorted(ray.data.from_items(rows, override_num_blocks=2).map(augment).take_all(), key=lambda row: row["id"])
    np.testing.assert_equal(made, [augment(row) for row in rows])
    assert {tuple(row["boxes"][0]) for row in made} == {(0, 0, 8, 12), (24, 0, 32, 12)}


def test_augment_moves_masks_keeps_labels_and_repeats_itself(here, pixels):
    Path("flip.lua").write_text('return require "moondog".transforms.RandomHorizontalFlip { p = 1 }')
    row = {"image": pixels, "mask": pixels[..., 0], "class": 4, "path": "a.jpg"}
    flipped = {**row, "image": pixels[:, ::-1]}
    np.testing.assert_equal(moondog.ray.Augment("flip.lua", label="class")(row), flipped)
    np.testing.assert_equal(moondog.ray.Augment("flip.lua", mask="mask")(row), {**flipped, "mask": pixels[:, ::-1, 0]})
    augment = moondog.ray.Augment("recipe.lua")
    np.testing.assert_equal(augment(row), pickle.loads(pickle.dumps(augment))(row))
    with pytest.raises(ValueError, match="go together"):
        moondog.ray.Augment("flip.lua", boxes="boxes")
