"""Records OpenCV's morphology of one channel of pixels/image.npy, for tests/spec/morphology_spec.lua.

Run it from anywhere, with opencv-python installed. It rewrites morphology.npy beside it, with a plane for each case.
"""

from pathlib import Path

import cv2
import numpy as np

OPERATIONS = (
    cv2.MORPH_ERODE,
    cv2.MORPH_DILATE,
    cv2.MORPH_OPEN,
    cv2.MORPH_CLOSE,
    cv2.MORPH_GRADIENT,
    cv2.MORPH_TOPHAT,
    cv2.MORPH_BLACKHAT,
)

# Each with its iterations.
KERNELS = (
    (np.ones((3, 3), np.uint8), 1),
    (np.ones((2, 6), np.uint8), 2),
    (cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 8)), 1),
    (cv2.getStructuringElement(cv2.MORPH_CROSS, (4, 5)), 2),
    (np.array([[1, 0, 0, 1, 1], [0, 1, 0, 0, 0]], np.uint8), 1),
)


def main() -> None:
    picture = np.load(Path(__file__).with_name("pixels") / "image.npy")[1]
    planes = [
        cv2.morphologyEx(picture, operation, kernel, iterations=iterations)
        for kernel, iterations in KERNELS
        for operation in OPERATIONS
    ]
    np.save(Path(__file__).with_suffix(".npy"), np.stack(planes))


if __name__ == "__main__":
    main()
