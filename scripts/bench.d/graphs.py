"""A blank corner of a mosaic beside all of it, and a user's lens beside NumPy maps and cv2.remap, on one core."""

import argparse
import ctypes
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

SIDE = 640


def lens(picture: cv2.typing.MatLike) -> cv2.typing.MatLike:
    """The lens of graphs.lua, in float32 and with the rows and columns broadcast, as a careful user writes it."""
    k, middle = 0.2 + 0.1 * random.random(), (SIDE - 1) / 2
    dx = np.arange(SIDE, dtype=np.float32)[None, :] - middle
    dy = np.arange(SIDE, dtype=np.float32)[:, None] - middle
    zoom = 1 + (dx * dx + dy * dy) * (4 * k / (2 * SIDE**2))
    return cv2.remap(picture, dx * zoom + middle, dy * zoom + middle, cv2.INTER_LINEAR)


def keep_freed_memory() -> None:
    """As moondog's heap does. glibc would return each of NumPy's temporaries to the system, and fault it in again."""
    trim_threshold, mmap_threshold = -1, -3
    ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
    ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


def microseconds(call: Callable[[], object], seconds: float) -> float:
    call()
    start, count = time.process_time(), 0
    while time.process_time() - start < seconds:
        call()
        count += 1
    return (time.process_time() - start) / count * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="a JPEG")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.3, help="of each turn")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    cv2.setNumThreads(1)
    keep_freed_memory()
    decoded = cv2.imread(str(options.picture))
    assert decoded is not None, f"cannot read {options.picture}"
    picture = cv2.resize(decoded, (SIDE, SIDE))
    script = [options.build / "moondog", Path(__file__).with_suffix(".lua"), options.picture, str(options.seconds)]

    turns = [
        {case: float(subprocess.check_output([*script, case])) for case in ("corner", "mosaic", "lens", "lens_alone")}
        | {"opencv": microseconds(lambda: lens(picture), options.seconds)}
        for _ in range(options.rounds)
    ]
    times = {case: statistics.median(turn[case] for turn in turns) for case in turns[0]}
    print("| case | microseconds | beside | microseconds | share of its time |")
    print("|---|---|---|---|---|")
    for name, case, other_name, other in (
        ("a blank 8 x 8 corner of a mosaic", "corner", "all of the mosaic", "mosaic"),
        ("a user's lens, with 8 boxes", "lens", "NumPy maps and `cv2.remap`, without boxes", "opencv"),
        ("the same without boxes", "lens_alone", "the same", "opencv"),
    ):
        print(f"| {name} | {times[case]:.0f} | {other_name} | {times[other]:.0f} | {times[case] / times[other]:.2f} |")


if __name__ == "__main__":
    main()
