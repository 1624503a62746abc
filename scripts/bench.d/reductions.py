"""Reductions along each dimension beside NumPy's, on one core."""

import argparse
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from graphs import keep_freed_memory, microseconds
from numpy.typing import NDArray

NUMERIC = ("max", "amax", "argmax", "sum", "mean", "std")


def inputs() -> list[tuple[NDArray[Any], tuple[str, ...]]]:
    """Each with its methods. Nothing is true in the last, so that `any` has to read all of it."""
    random = np.random.default_rng(1)
    return [
        (random.random((80, 8400), np.float32), NUMERIC),
        (random.random((8400, 80), np.float32), NUMERIC),
        (random.integers(0, 256, (3, 640, 640), np.uint8), NUMERIC),
        (np.zeros((20, 320, 320), bool), ("any", "sum")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.03, help="of each turn")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    keep_freed_memory()
    script = [options.build / "moondog", Path(__file__).with_suffix(".lua"), str(options.seconds)]
    print("Microseconds here / in NumPy. `max` along a dimension also gives the indices here, and not in NumPy.\n")
    print("| tensor | method | all | dimension 1 | 2 | 3 |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/input.npy"
        for array, methods in inputs():
            np.save(file, array)
            values = np.load(file)  # untouched zeros would all be one page of memory
            for method in methods:
                cells = []
                for dim in range(values.ndim + 1):
                    peer = partial(getattr(np, method), values, axis=dim - 1 if dim else None)
                    ours = subprocess.check_output([*script, *[file, method, str(dim)] * options.rounds])
                    theirs = min(microseconds(peer, options.seconds) for _ in range(options.rounds))
                    cells.append(f"{min(map(float, ours.split())):.0f} / {theirs:.0f}")
                shape = " x ".join(map(str, values.shape))
                print(f"| {values.dtype} {shape} | `{method}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
