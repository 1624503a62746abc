"""moondog on a Ray cluster: `python -m moondog.ray RECIPE INPUT -o DIR`, and a callable for Ray Data.

Ray is imported only when it is needed.
"""

import argparse
import contextlib
import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from moondog._library import Error
from moondog._recipe import Recipe, check_count
from moondog._typed import BoundingBoxes, Mask

__all__ = ["Augment", "run"]

_SHARDS_PER_SLOT = 4  # so that machines of different speeds end together
_KILLED = 128

_Path = str | os.PathLike[str]


class Augment:
    """A recipe as a function of one row, for `Dataset.map`. Columns that are not named pass through.

    Args:
        recipe: a Lua file, or the name of a ready recipe.
        image: the column of the pictures, H x W x C, as `ray.data.read_images` gives them.
        label: a column of class numbers. The recipe is called with (image, label).
        mask: a column of H x W class masks. The recipe is called with (image, mask).
        boxes: a column of N x 4 XYXY boxes. The recipe is called with (image, target).
        labels: the column of those boxes' classes.
        index: a column of numbers, from 0, that key each row's random stream. By default its pixels do.
        seed: decides all that is random, so a task that is retried gives the same rows.
        parameters: values for what the recipe declares by `md.parameters`.
    """

    def __init__(
        self,
        recipe: _Path,
        *,
        image: str = "image",
        label: str | None = None,
        mask: str | None = None,
        boxes: str | None = None,
        labels: str | None = None,
        index: str | None = None,
        seed: int = 0,
        parameters: Mapping[str, Any] | None = None,
    ) -> None:
        if sum(column is not None for column in (label, mask, boxes)) > 1:
            raise ValueError("give at most one of label, mask and boxes")
        if (boxes is None) != (labels is None):
            raise ValueError("boxes and labels go together")
        self._recipe = Recipe(recipe, seed=seed, parameters=parameters)
        self._image, self._label, self._mask = image, label, mask
        self._boxes, self._labels, self._index = boxes, labels, index

    def __call__(self, row: Mapping[str, Any]) -> dict[str, Any]:
        pixels, result = np.ascontiguousarray(row[self._image]), dict(row)
        index = row[self._index] if self._index else zlib.crc32(pixels.data)
        if self._boxes and self._labels:
            boxes = np.asarray(row[self._boxes], np.float32).reshape(-1, 4)
            target = {
                "boxes": BoundingBoxes(boxes, "XYXY", (pixels.shape[0], pixels.shape[1])),
                "labels": np.asarray(row[self._labels], np.int64),
            }
            result[self._image], target = self._recipe(pixels, target, index=index)
            result[self._boxes], result[self._labels] = target["boxes"].data, target["labels"]
        elif self._mask:
            result[self._image], mask = self._recipe(pixels, Mask(np.asarray(row[self._mask])), index=index)
            result[self._mask] = mask.data
        elif self._label:
            result[self._image], result[self._label] = self._recipe(pixels, int(row[self._label]), index=index)
        else:
            result[self._image] = self._recipe(pixels, index=index)
        return result


def _call_program(words: Sequence[str], folder: str, retries: int) -> tuple[int, str, str]:
    """A Ray task. Ray repeats it if its worker dies, and it repeats the program if only that does."""
    program = shutil.which("moondog", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    if not program:
        return 1, "", f"the moondog program is not installed on {os.uname().nodename}"
    while True:
        done = subprocess.run(
            [program, *words],
            cwd=folder if os.path.isdir(folder) else None,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode == os.EX_TEMPFAIL:  # the program of a dead worker may still be at it
            time.sleep(1)
        elif 0 <= done.returncode < _KILLED:
            return done.returncode, done.stdout, done.stderr
        elif retries == 0:
            return 1, "", f"{done.stderr}moondog {words[0]} was killed by signal {abs(done.returncode) % _KILLED}"
        else:
            retries -= 1


def _collect(pending: list[Any], printed: set[str]) -> str:
    """Waits for the tasks and prints each warning once. Gives the last one's output, or ends all at a failure."""
    import ray

    output = ""
    try:
        while pending:
            (ready,), pending = ray.wait(pending)
            status, output, messages = ray.get(ready)
            if status != 0:
                raise Error(messages.rstrip())
            for line in messages.splitlines():
                if line not in printed:
                    printed.add(line)
                    print(line, file=sys.stderr)
    finally:
        for task in pending:
            ray.cancel(task)
    return output


def _shards_begun(output: str) -> int | None:
    journal = next(Path(output).glob(".moondog-journal.part-*-of-*"), None)
    return int(journal.name.rpartition("-")[2]) if journal else None


def run(
    recipe: _Path,
    input: _Path,
    output: _Path,
    options: Sequence[str] = (),
    *,
    split: str | None = None,
    shards: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    retries: int = 3,
) -> str:
    """Does what `moondog run` does, on the cluster that `ray.init` has joined, and gives its line of summary.

    Every node needs moondog, and must see the three paths as the caller does. Raises `moondog.Error` at a failure,
    after which the same call carries on from there.

    Args:
        options: further words for `moondog run`, such as `["--copies", "4"]`.
        split: reads only this split, as `--split` does.
        shards: the number of tasks. By default it is what an unfinished run in `output` has, or else four for each
            that can run at once.
        workers: the threads, and so the CPUs, of each task. By default it is all of the smallest node's.
        device: with "cuda" each task also takes a GPU.
        retries: how often a task is repeated after it was killed.
    """
    import ray

    if not ray.is_initialized():
        raise RuntimeError("call ray.init() first")
    if any(word.partition("=")[0] == "--shard" for word in options):
        raise ValueError("--shard is given to each task; --shards says how many there are")
    gpus = 0 if device == "cpu" else 1
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    nodes = [node for node in nodes if node.get("CPU", 0) >= 1 and node.get("GPU", 0) >= gpus]
    if not nodes:
        raise Error(f"the cluster has no node with a {'GPU' if gpus else 'CPU'}")
    if workers is None:
        workers = max(1, min(int(node["CPU"] // (node["GPU"] if gpus else 1)) for node in nodes))
    slots = sum(int(node["CPU"]) // check_count("workers", workers, least=1) for node in nodes)
    if slots == 0:
        raise Error(f"no node of the cluster has {workers} CPUs")
    output = os.path.abspath(output)
    if shards is None:
        shards = _shards_begun(output) or _SHARDS_PER_SLOT * slots

    task = ray.remote(num_cpus=1, max_retries=check_count("retries", retries))(_call_program)
    words = ["run", os.fspath(recipe), os.fspath(input), "-o", output, *options]
    words += ["--workers", str(workers), "--device", device]
    if split is not None:
        words.append(f"--split={split}")
    if "--overwrite" not in options:  # with it, a task that is repeated starts its shard again
        words.append("--resume")
    share = task.options(num_cpus=workers, num_gpus=gpus)
    shares = [f"{shard + 1}/{shards}" for shard in range(check_count("shards", shards, least=1))]
    printed: set[str] = set()
    started = time.monotonic()
    _collect([share.remote([*words, "--shard", shard], os.getcwd(), retries) for shard in shares], printed)
    summary = _collect([task.remote(["merge", output], os.getcwd(), retries)], printed).rstrip()
    return re.sub(r" in [\d.]+ s(?=[.;][^/]*$)", f" in {time.monotonic() - started:.1f} s", summary)  # not the merge's


@contextlib.contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    """Joins a cluster, or starts one that speaks to nothing beyond this machine. It changes the environment."""
    with tempfile.TemporaryDirectory() as home:
        if not address:
            # Even without usage reports, Ray asks cloud metadata servers where it runs unless it finds this file.
            Path(home, "ray_bootstrap_config.yaml").write_text("{}")
            os.environ.update(
                PYTHONUSERBASE=site.getuserbase(),
                HOME=home,
                RAY_USAGE_STATS_ENABLED="0",
                RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # loopback only, on Linux too; read when Ray is imported
            )
        import ray

        ray.init(address or "local", include_dashboard=None if address else False, logging_level="WARNING")
        try:
            yield
        finally:
            ray.shutdown()


def _main() -> int | str:
    parser = argparse.ArgumentParser(
        prog="python -m moondog.ray",
        usage="%(prog)s RECIPE INPUT -o DIR [OPTION...]",
        description="Does what `moondog run` does, on a Ray cluster. It takes that command's other options too.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("recipe", metavar="RECIPE", help="a Lua file, or the name of a ready recipe")
    add("input", metavar="INPUT", help="the data set, which every node sees")
    add("-o", "--output", metavar="DIR", required=True, help="the folder to write to, which every node sees")
    add("--address", default=os.environ.get("RAY_ADDRESS"), help="of the cluster, or auto (one on this machine alone)")
    add("--shards", metavar="N", type=int, help="tasks (four for each that can run at once)")
    add("--workers", metavar="N", type=int, help="threads of each task (the smallest node's CPUs)")
    add("--device", metavar="NAME", default="cpu", choices=["cpu", "cuda"], help="cuda takes a GPU for each task (cpu)")
    add("--retries", metavar="N", type=int, default=3, help="of a task that was killed (3)")
    given, options = parser.parse_known_args()
    try:
        with _cluster(given.address):
            choices = {name: getattr(given, name) for name in ("shards", "workers", "device", "retries")}
            summary = run(given.recipe, given.input, given.output, options, **choices)
    except ImportError as error:
        return f"moondog.ray: {error}. Install it by: pip install 'moondog[ray]'"
    except (Error, ValueError, ConnectionError) as error:
        return str(error)
    except KeyboardInterrupt:
        print("Interrupted. The same command, without --overwrite, carries on from there.", file=sys.stderr)
        return 130
    if not {"-q", "--quiet"} & set(options):
        print(summary)
    return 0


if __name__ == "__main__":
    sys.exit(_main())
