"""Shapes, morphology and smooth noise on 3 x 640 x 640, beside OpenCV, on one core."""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from graphs import SIDE, keep_freed_memory, microseconds

WHITE = (255, 255, 255)
RANDOM = np.random.default_rng(1)
IMAGE = RANDOM.integers(0, 256, (SIDE, SIDE, 3), np.uint8)
STARTS = RANDOM.integers(0, SIDE, (500, 1, 2), np.int32)
LINES = np.concatenate([STARTS, STARTS + np.array([5, 20], np.int32)], axis=1)
CENTERS = RANDOM.integers(0, SIDE, (50, 2), np.int32)
CORNERS = RANDOM.integers(0, SIDE, (3, 5, 2), np.int32)


def circles() -> object:
    picture = IMAGE.copy()
    for center in CENTERS.tolist():
        cv2.circle(picture, center, 30, WHITE, cv2.FILLED, cv2.LINE_AA)
    return picture


def polygons() -> object:
    picture = IMAGE.copy()
    for corners in CORNERS:
        cv2.fillPoly(picture, [corners], WHITE, cv2.LINE_AA)
    return picture


def cases() -> list[tuple[str, str, Callable[[], object] | None]]:
    """OpenCV draws antialiased too, and on a copy, since moondog leaves its input alone."""
    ellipse = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 15))
    return [
        (
            "500 lines of 20 pixels",
            "F.draw_lines(image, lines)",
            lambda: cv2.polylines(IMAGE.copy(), list(LINES), False, WHITE, 1, cv2.LINE_AA),
        ),
        ("50 discs of radius 30", "F.draw_circles(image, centers, 30)", circles),
        ("3 large pentagons", "F.draw_polygons(image, corners)", polygons),
        *(
            (
                f"dilation by {side} x {side}",
                f"F.dilate(image, {side})",
                partial(cv2.dilate, IMAGE, np.ones((side, side), np.uint8)),
            )
            for side in (3, 15, 101, 601)
        ),
        ("dilation by a disc of 15", 'F.dilate(image, 15, "ellipse")', partial(cv2.dilate, IMAGE, ellipse)),
        ("one plane of noise, 5 octaves", f"md.smooth_noise({{ 1, {SIDE}, {SIDE} }}, 128, 5)", None),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.1, help="of each turn")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    keep_freed_memory()
    cv2.setNumThreads(1)
    print("| microseconds | moondog | OpenCV | times as fast |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        tensors = {"image": IMAGE.transpose(2, 0, 1), "lines": LINES, "centers": CENTERS, "corners": CORNERS}
        for name, array in tensors.items():
            np.save(f"{folder}/{name}.npy", np.ascontiguousarray(array))
        script = [options.build / "moondog", Path(__file__).with_suffix(".lua"), folder, str(options.seconds)]
        for name, lua, peer in cases():
            turns = [
                (float(subprocess.check_output([*script, lua])), microseconds(peer, options.seconds) if peer else 0)
                for _ in range(options.rounds)
            ]
            ours, theirs = (statistics.median(times) for times in zip(*turns, strict=True))
            print(f"| {name} | {ours:.0f} | " + (f"{theirs:.0f} | {theirs / ours:.2f} |" if peer else "| |"))


if __name__ == "__main__":
    main()
