"""Each operation alone on a decoded picture, beside the peers that compute the same thing, on one core."""

import argparse
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"

import albumentations as A
import cv2
import numpy as np
import torch
from torchvision.transforms.v2 import InterpolationMode
from torchvision.transforms.v2 import functional as F
from torchvision_recipes import MEAN, STD

Call = Callable[[], object]


def cases(picture: Path) -> list[tuple[str, Call | None, Call | None]]:
    """The Lua, torchvision and OpenCV forms. torchvision gets the layout in which it is faster."""
    decoded = cv2.imread(str(picture), cv2.IMREAD_COLOR_RGB)
    assert decoded is not None, f"cannot read {picture}"
    hwc = decoded
    height, width = hwc.shape[:2]
    interleaved = torch.from_numpy(hwc).permute(2, 0, 1)
    planar = interleaved.contiguous()
    floats = F.to_dtype(planar, torch.float32, scale=True)
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), 20, 1)
    start = [[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]
    end = [[30, 20], [width - 40, 10], [width - 10, height - 30], [20, height - 15]]
    lean = cv2.getPerspectiveTransform(np.array(start, np.float32), np.array(end, np.float32))
    corners = f"{start}, {end}".replace("[", "{").replace("]", "}")
    levels = np.arange(256)

    def lookup(table: object) -> Call:
        entries = np.clip(np.asarray(table), 0, 255).astype(np.uint8)
        return lambda: cv2.LUT(hwc, entries)

    def grey() -> cv2.typing.MatLike:
        return cv2.cvtColor(hwc, cv2.COLOR_RGB2GRAY)

    def space(conversion: str) -> Call:
        code = getattr(cv2, f"COLOR_{conversion}")
        return lambda: cv2.cvtColor(hwc, code)

    def through(transform: Callable[..., object]) -> Call:
        return lambda: transform(image=hwc)

    def shift_hue() -> object:
        hue, saturation, value = cv2.split(cv2.cvtColor(hwc, cv2.COLOR_RGB2HSV))
        shifted = cv2.LUT(hue, ((levels + 18) % 180).astype(np.uint8))
        return cv2.cvtColor(cv2.merge([shifted, saturation, value]), cv2.COLOR_HSV2RGB)

    bilinear, bicubic = InterpolationMode.BILINEAR, InterpolationMode.BICUBIC
    nearest = InterpolationMode.NEAREST
    return [
        ("F.resize(image, {224, 224})", lambda: F.resize(interleaved, [224, 224]), None),
        ('F.resize(image, {224, 224}, "bicubic")', lambda: F.resize(interleaved, [224, 224], bicubic), None),
        (
            "F.resize(image, {640, 640})",
            lambda: F.resize(interleaved, [640, 640]),
            lambda: cv2.resize(hwc, (640, 640)),
        ),
        (
            'F.resize(image, {640, 640}, "nearest")',
            lambda: F.resize(planar, [640, 640], nearest),
            lambda: cv2.resize(hwc, (640, 640), interpolation=cv2.INTER_NEAREST),
        ),
        ("F.resize(floats, {224, 224})", lambda: F.resize(floats, [224, 224]), None),
        ("F.horizontal_flip(image)", lambda: F.horizontal_flip(planar), lambda: cv2.flip(hwc, 1)),
        ("F.vertical_flip(image)", lambda: F.vertical_flip(planar), lambda: cv2.flip(hwc, 0)),
        (
            "F.pad(image, 32)",
            lambda: F.pad(planar, [32]),
            lambda: cv2.copyMakeBorder(hwc, 32, 32, 32, 32, cv2.BORDER_CONSTANT),
        ),
        (
            'F.rotate(image, 20, "bilinear")',
            lambda: F.rotate(planar, 20, bilinear),
            lambda: cv2.warpAffine(hwc, turn, (width, height)),
        ),
        (
            "F.rotate(image, 20)",
            lambda: F.rotate(planar, 20),
            lambda: cv2.warpAffine(hwc, turn, (width, height), flags=cv2.INTER_NEAREST),
        ),
        (
            f"F.perspective(image, {corners})",
            lambda: F.perspective(planar, start, end),
            lambda: cv2.warpPerspective(hwc, lean, (width, height)),
        ),
        ("F.adjust_brightness(image, 1.3)", lambda: F.adjust_brightness(planar, 1.3), lookup(levels * 1.3)),
        (
            "F.adjust_contrast(image, 1.3)",
            lambda: F.adjust_contrast(planar, 1.3),
            lambda: lookup(levels * 1.3 - 0.3 * cv2.mean(grey())[0])(),
        ),
        (
            "F.adjust_saturation(image, 1.3)",
            lambda: F.adjust_saturation(planar, 1.3),
            lambda: cv2.addWeighted(hwc, 1.3, cv2.cvtColor(grey(), cv2.COLOR_GRAY2RGB), -0.3, 0),
        ),
        ("F.adjust_hue(image, 0.1)", lambda: F.adjust_hue(planar, 0.1), shift_hue),
        ("F.adjust_gamma(image, 0.8)", lambda: F.adjust_gamma(planar, 0.8), lookup((levels / 255) ** 0.8 * 255)),
        ("F.adjust_sharpness(image, 1.5)", lambda: F.adjust_sharpness(planar, 1.5), None),
        ("F.rgb_to_grayscale(image)", lambda: F.rgb_to_grayscale(planar), grey),
        ("F.invert(image)", lambda: F.invert(planar), lambda: cv2.bitwise_not(hwc)),
        ("F.posterize(image, 4)", lambda: F.posterize(planar, 4), lookup(levels & 0xF0)),
        (
            "F.solarize(image, 128)",
            lambda: F.solarize(planar, 128),
            lookup(np.where(levels < 128, levels, 255 - levels)),
        ),
        ("F.autocontrast(image)", lambda: F.autocontrast(planar), None),
        (
            "F.equalize(image)",
            lambda: F.equalize(planar),
            lambda: cv2.merge([cv2.equalizeHist(plane) for plane in cv2.split(hwc)]),
        ),
        (
            "F.gaussian_blur(image, 9, 1.5)",
            lambda: F.gaussian_blur(planar, [9, 9], [1.5, 1.5]),
            lambda: cv2.GaussianBlur(hwc, (9, 9), 1.5),
        ),
        ('F.to_dtype(image, "float32", true)', lambda: F.to_dtype(planar, torch.float32, scale=True), None),
        (
            "F.normalize(floats, {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225})",
            lambda: F.normalize(floats, MEAN, STD),
            None,
        ),
        ("F.gaussian_noise(image)", lambda: F.gaussian_noise(planar), None),
        ("F.permute_channels(image, {3, 2, 1})", lambda: F.permute_channels(planar, [2, 1, 0]), space("RGB2BGR")),
        ("F.blend(image, image, 0.3)", None, lambda: cv2.addWeighted(hwc, 0.7, hwc, 0.3, 0)),
        ("F.box_blur(image, 7)", None, lambda: cv2.blur(hwc, (7, 7))),
        ("F.median_blur(image, 5)", None, lambda: cv2.medianBlur(hwc, 5)),
        ("F.median_blur(image, 21)", None, lambda: cv2.medianBlur(hwc, 21)),
        ("F.rgb_to_hsv(image)", None, space("RGB2HSV")),
        ("F.rgb_to_lab(image)", None, space("RGB2Lab")),
        ("T.HueSaturationValue { p = 1 }(image)", None, through(A.HueSaturationValue(p=1))),
        ("T.CLAHE { p = 1 }(image)", None, through(A.CLAHE(p=1))),
        ("T.MotionBlur({7, 7}, { p = 1 })(image)", None, through(A.MotionBlur((7, 7), p=1))),
    ]


def microseconds(call: Call, seconds: float) -> float:
    call()
    start, count = time.process_time(), 0
    while time.process_time() - start < seconds:
        call()
        count += 1
    return (time.process_time() - start) / count * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.05, help="of each turn")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    torch.set_num_threads(1)
    cv2.setNumThreads(1)

    script = [options.build / "moondog", Path(__file__).with_suffix(".lua"), options.picture, str(options.seconds)]
    print("| microseconds | moondog | torchvision | OpenCV or Albumentations | times the fastest |")
    print("|---|---|---|---|---|")
    ratios = []
    for lua, torchvision, opencv in cases(options.picture):
        calls = {column: call for column, call in enumerate((torchvision, opencv), 1) if call}
        turns = [
            {0: float(subprocess.check_output([*script, lua]))}
            | {column: microseconds(call, options.seconds) for column, call in calls.items()}
            for _ in range(options.rounds)
        ]
        times = {column: statistics.median(turn[column] for turn in turns) for column in turns[0]}
        ratios.append(min(times[column] for column in calls) / times[0])
        cells = [f"{times[column]:.0f}" if column in times else "" for column in range(3)]
        name = lua if len(lua) < 45 else lua.split(",")[0] + ", ...)"
        print(f"| `{name}` | {' | '.join(cells)} | {ratios[-1]:.2f} |", flush=True)
    print(f"| geometric mean | | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
