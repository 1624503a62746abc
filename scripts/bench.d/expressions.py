"""A user's own pixel arithmetic beside the same loop in C, and a crop of 1% after it, on one core."""

import argparse
import ctypes
import functools
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

SIDE = 640
# Without the last two, the compiler would not vectorize roots and choices. They change no value.
COMPILER = ["cc", "-O3", "-march=native", "-shared", "-fPIC", "-fno-math-errno", "-fno-trapping-math"]


def microseconds(call: Callable[[], object], seconds: float) -> float:
    call()
    start, count = time.process_time(), 0
    while time.process_time() - start < seconds:
        call()
        count += 1
    return (time.process_time() - start) / count * 1e6


def compare(options: argparse.Namespace, folder: Path, effect: str, loop: Callable[..., object]) -> str:
    """One row of the table."""
    picture = np.load(folder / "input.npy")
    result = np.empty_like(picture)
    call = functools.partial(loop, result.ctypes, picture.ctypes, SIDE, SIDE)
    script = [options.build / "moondog", Path(__file__).with_suffix(".lua"), folder / "input.npy"]
    script += [folder / "output.npy", str(options.seconds), effect]
    turns = [
        (*map(float, subprocess.check_output(script).split()), microseconds(call, options.seconds))
        for _ in range(options.rounds)
    ]
    # The compiler contracts multiply-adds, which moves a few values across a rounding or a threshold.
    assert (np.load(folder / "output.npy") != result).mean() < 0.001, f"{effect} differs from its loop"
    whole, crop, in_c = (statistics.median(column) for column in zip(*turns, strict=True))
    return f"| {effect} | {whole:.0f} | {in_c:.0f} | {whole / in_c:.2f} | {crop:.0f} | {crop / whole:.0%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--vignette", default="vignette", help="a Lua file with another way to write the vignette")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.3, help="of each turn")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    cv2.setNumThreads(1)
    decoded = cv2.imread(str(options.picture))
    assert decoded is not None, f"cannot read {options.picture}"

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "input.npy", cv2.resize(decoded, (SIDE, SIDE)).transpose(2, 0, 1)[::-1].copy())
        subprocess.check_call([*COMPILER, Path(__file__).with_suffix(".c"), "-o", folder / "loops.so", "-lm"])
        loops = ctypes.CDLL(str(folder / "loops.so"))
        print("| microseconds | moondog | C | times its time | a crop of 1% | share of the whole |")
        print("|---|---|---|---|---|---|")
        print(compare(options, folder, options.vignette, loops.vignette))
        for effect in ("split_tone", "spotlight"):
            print(compare(options, folder, effect, loops[effect]))


if __name__ == "__main__":
    main()
