"""The lsj recipe on a decoded picture with 20 instance masks, to 1024 x 1024, beside torchvision, on one core.

Both give a normalized float32 picture, uint8 masks and sanitized boxes. moondog also refits the boxes.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torchvision import tv_tensors
from torchvision.ops import masks_to_boxes
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional as F

HERE = Path(__file__).resolve().parent
SIZE, OBJECTS, VERTICES = 1024, 20, 24
HEIGHT, WIDTH = 480, 640
Target = dict[str, torch.Tensor]


def write_sample(folder: Path) -> None:
    """A picture of COCO's usual size, and blobs of the sizes that its objects have."""
    random = np.random.default_rng(1)
    angles = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    radii = random.uniform(10, 90, (OBJECTS, 1, 1)) * random.uniform(0.7, 1, (OBJECTS, VERTICES, 1))
    rings = random.uniform((90, 90), (WIDTH - 90, HEIGHT - 90), (OBJECTS, 1, 2)) + radii * directions
    masks = np.zeros((OBJECTS, HEIGHT, WIDTH), np.uint8)
    for mask, ring in zip(masks, rings, strict=True):
        cv2.fillPoly(mask, [ring.astype(np.int32)], [1])
    np.save(folder / "image.npy", random.integers(0, 256, (3, HEIGHT, WIDTH), np.uint8))
    np.save(folder / "rings.npy", rings)
    np.save(folder / "masks.npy", masks)


def crop_and_pad(image: torch.Tensor, target: Target) -> tuple[torch.Tensor, Target]:
    height, width = (min(side, SIZE) for side in F.get_size(image))
    fill = {tv_tensors.Image: (123, 117, 104), "others": 0}
    steps = [v2.RandomCrop((height, width)), v2.RandomHorizontalFlip(), v2.SanitizeBoundingBoxes()]
    if min(height, width) < SIZE:
        steps.append(v2.Pad([0, 0, SIZE - width, SIZE - height], fill=fill))
    image, target = v2.Compose(steps)(image, target)
    return image, target


def time_torchvision(folder: Path, seconds: float) -> float:
    interleaved = np.ascontiguousarray(np.load(folder / "image.npy").transpose(1, 2, 0))
    image = tv_tensors.Image(torch.from_numpy(interleaved).permute(2, 0, 1))
    masks = tv_tensors.Mask(np.load(folder / "masks.npy"))
    boxes = tv_tensors.BoundingBoxes(masks_to_boxes(masks), format="XYXY", canvas_size=(HEIGHT, WIDTH))
    target = {"boxes": boxes, "masks": masks, "labels": torch.arange(OBJECTS)}
    recipe = v2.Compose(
        [
            v2.ScaleJitter((SIZE, SIZE), (0.1, 2.0)),
            crop_and_pad,
            v2.ToDtype(torch.float32, scale=True),
            v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225], inplace=True),
        ]
    )
    torch.set_num_threads(1)
    torch.manual_seed(1)
    recipe(image, target)
    start, count = time.process_time(), 0
    while time.process_time() - start < seconds:
        recipe(image, target)
        count += 1
    return (time.process_time() - start) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--seconds", type=float, default=5, help="of CPU time for each row")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_sample(Path(name))
        peer = time_torchvision(Path(name), options.seconds)
        print("| lsj, 20 objects | ms a sample | times torchvision's speed |\n|---|---|---|")
        print(f"| torchvision, from masks | {peer * 1000:.1f} | 1.0 |")
        for form in ("masks", "polygons"):
            command = [options.build / "moondog", HERE / "lsj.lua", name, form, str(options.seconds)]
            own = float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)
            print(f"| moondog, from {form} | {own * 1000:.1f} | {peer / own:.1f} |")


if __name__ == "__main__":
    main()
