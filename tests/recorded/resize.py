"""Records OpenCV's resizes of one channel of pixels/image.npy as floats, for tests/spec/frame_spec.lua.

Run it from anywhere, with opencv-python installed. It rewrites resize.npy beside it, with the results in one row.
"""

from pathlib import Path

import cv2
import numpy as np

# Heights and widths: smaller, larger, and one of each.
SIZES = ((7, 9), (12, 16), (53, 71), (55, 11), (1, 1))


def main() -> None:
    picture = np.load(Path(__file__).with_name("pixels") / "image.npy")[1].astype(np.float32)
    results = [
        cv2.resize(picture, (width, height), interpolation=interpolation).ravel()
        for interpolation in (cv2.INTER_AREA, cv2.INTER_LANCZOS4)
        for height, width in SIZES
    ]
    np.save(Path(__file__).with_suffix(".npy"), np.concatenate(results))


if __name__ == "__main__":
    main()
