"""Whole programs: the examples, torchrun, and the command line beside C and Python."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import moondog

HERE = Path(__file__).parent


@pytest.fixture
def example(checkout, monkeypatch, capsys):
    """Runs one in this process, which has imported torch already, and gives what it printed."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(checkout / "examples/python" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def losses(printed):
    return [float(loss) for loss in re.findall(r"loss (\S+)", printed)]


def test_the_classifier_learns(example, classes):
    each_epoch = losses(example("classify.py", classes, "--epochs", 10))
    assert len(each_epoch) == 10 and each_epoch[-1] < each_epoch[0] / 2


def test_the_detector_takes_steps_with_an_empty_target(example, shapes):
    printed = example("detect.py", shapes)
    assert np.isfinite(losses(printed)).tolist() == [True, True] and "(0, 4)" in printed


def test_two_torchrun_ranks_see_each_sample_once(classes, tmp_path):
    # They meet through files, since torch's TCP store would listen on every interface.
    meeting = ["--rdzv-backend=c10d", "--rdzv-conf=store_type=file", f"--rdzv-endpoint={tmp_path}/agent"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1", *meeting]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    command = [*torchrun, HERE / "ranks.py", classes, tmp_path / "ranks"]
    epochs = json.loads(subprocess.check_output(command, env=environment, timeout=300).splitlines()[-1])
    for first, second in epochs:
        assert len(first) == len(second) and sorted(first + second) == list(range(10))
    assert epochs[0] != epochs[1]


def test_the_command_line_c_and_python_give_the_same_bytes(checkout, classes, tmp_path):
    recipe, folder, seed = tmp_path / "recipe.lua", classes / "dark", 7
    recipe.write_text("""local T = require("moondog").transforms
        local turn = T.RandomRotation(math.random(90)) -- a draw while the recipe loads
        return T.Compose { T.RandomResizedCrop(16), T.ColorJitter(0.4, 0.4, 0.4, 0.1), turn }""")
    subprocess.run(["moondog", "run", recipe, folder, "-o", tmp_path / "out", "--seed", str(seed)], check=True)
    written = [np.asarray(PIL.Image.open(path)).transpose(2, 0, 1) for path in sorted(tmp_path.glob("out/**/*.png"))]
    assert len({image.tobytes() for image in written}) == 5

    library, host = Path(moondog._library._path), tmp_path / "host"
    flags = [f"-I{checkout}/bindings/host", f"-L{library.parent}", f"-Wl,-rpath,{library.parent}", "-lmoondog"]
    subprocess.run(["cc", HERE / "seeded_host.c", "-o", host, *flags], check=True)
    loader, call = moondog.Loader(folder, recipe, seed=seed, arrays="numpy"), moondog.Recipe(recipe, seed=seed)
    for index, (expected, batch) in enumerate(zip(written, loader, strict=True)):
        pixels = np.asarray(PIL.Image.open(loader.path(index)))
        from_c = subprocess.check_output([host, recipe, *map(str, (seed, index, 12, 20))], input=pixels.tobytes())
        from_python = call(pixels, index=index).transpose(2, 0, 1)
        assert expected.tobytes() == from_c == from_python.tobytes() == batch.tobytes()
