"""Records what OpenCV and Albumentations make of a drawn picture, for tests/spec/opencv_spec.lua.

Run it from anywhere, with opencv-python and albumentations installed. It rewrites the folder pixels/ beside it.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or it asks the network for a newer version

import albumentations as A

Picture = NDArray[Any]
HEIGHT, WIDTH = 20, 44  # wider than a vector, and no multiple of one
EMBOSS = np.array([[-0.6, -0.3, 0.0, 0.1], [-0.2, 0.9, 0.4, 0.0], [0.0, 0.2, 0.3, 0.2]], np.float32)


def draw() -> Picture:
    """Colour ramps with some grain, a band of noise and a gray ramp."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    random = np.random.default_rng(1)
    picture = np.stack([x * 6, y * 13, 255 - x * 3 - y * 6], -1) + random.integers(-6, 7, (HEIGHT, WIDTH, 3))
    picture[:, 28:36] = random.integers(0, 256, (HEIGHT, 8, 3))
    picture[-2:] = (x[-2:, :, None] * 255) // (WIDTH - 1)
    drawn: Picture = picture.clip(0, 255).astype(np.uint8)
    return drawn


def always(name: str, **fixed: float) -> Callable[[Picture], Picture]:
    """A transform of Albumentations in which each named range is one value."""
    transform = getattr(A, name)(**{key: (value, value) for key, value in fixed.items()}, p=1)
    return lambda picture: transform(image=picture)["image"]


def record(image: Picture) -> dict[str, Picture]:
    floats = image.astype(np.float32) / 255
    motion = A.MotionBlur((7, 7), allow_shifted=False, angle_range=(35, 35), direction_range=(0.4, 0.4), p=1)
    results = {
        "image": image,
        "brightness_contrast": always("RandomBrightnessContrast", brightness_limit=-0.13, contrast_limit=0.27)(image),
        "hsv_up": always("HueSaturationValue", hue_shift_limit=13.6, sat_shift_limit=25.7, val_shift_limit=11.8)(image),
        "hsv_down": always("HueSaturationValue", hue_shift_limit=-7.3, sat_shift_limit=-40, val_shift_limit=-9)(image),
        "gamma": always("RandomGamma", gamma_limit=73)(image),
        "rgb_shift": always("RGBShift", r_shift_limit=17, g_shift_limit=-30.5, b_shift_limit=0.1)(image),
        "clahe": A.CLAHE((3, 3), (3, 2), p=1)(image=image)["image"],
        "clahe_gray": cv2.createCLAHE(20, (4, 2)).apply(image[..., 1].copy()),
        "clahe_uneven": cv2.createCLAHE(12, (4, 3)).apply(image[..., 1].copy()),
        "blur": always("Blur", blur_limit=5)(image),
        "motion_blur": motion(image=image)["image"],
        "downscale": always("Downscale", scale_range=0.25)(image),
        "downscale_linear": cv2.resize(cv2.resize(image, (WIDTH // 4, HEIGHT // 4)), (WIDTH, HEIGHT)),
        "blur_wide": cv2.blur(image, (19, 7)),
        "blend": cv2.addWeighted(image, 0.7, image[:, ::-1].copy(), 0.3, 0),
        "filter2d": cv2.filter2D(image, -1, EMBOSS),
        "filter2d_float": cv2.filter2D(floats, -1, EMBOSS, borderType=cv2.BORDER_REPLICATE),
    }
    for size in (3, 5, 7):
        results[f"median_{size}"] = always("MedianBlur", blur_limit=size)(image)
    for space in ("HSV", "YCrCb", "Lab"):
        there = cv2.cvtColor(image, getattr(cv2, f"COLOR_RGB2{space}"))
        results[space.lower()] = there
        results[f"{space.lower()}_back"] = cv2.cvtColor(there, getattr(cv2, f"COLOR_{space}2RGB"))
        results[f"{space.lower()}_float"] = cv2.cvtColor(floats, getattr(cv2, f"COLOR_RGB2{space}"))
    return results


def main() -> None:
    folder = Path(__file__).with_suffix("")
    folder.mkdir(exist_ok=True)
    for name, picture in record(draw()).items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(np.atleast_3d(picture).transpose(2, 0, 1)))


if __name__ == "__main__":
    main()
