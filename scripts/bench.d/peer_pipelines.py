"""The benchmark's recipes in each peer, from JPEG files to a float32 batch, on one thread.

Each peer is used in its fastest documented way: it stays in uint8 until the last steps, and
decodes only the crop where it can.
"""

import itertools
import json
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"

import albumentations as A
import cv2
import numpy as np
import torch
from torchvision import io, tv_tensors
from torchvision.transforms import v2
from torchvision_recipes import MEAN, STD, torchvision_steps

BATCH = 16

# Makes one batch.
Batcher = Callable[[], object]

torch.set_num_threads(1)
cv2.setNumThreads(1)


def torchvision_read(path: Path) -> Any:
    return io.decode_jpeg(io.read_file(str(path)), mode=io.ImageReadMode.RGB)


def pictures(read: Callable[[Path], Any], files: Sequence[Path], decoded: bool) -> Iterator[Any]:
    if decoded:
        return itertools.cycle([read(path) for path in files])
    return map(read, itertools.cycle(files))


def with_torchvision(recipe: str, files: Sequence[Path], decoded: bool = False) -> Batcher:
    pipeline = v2.Compose(torchvision_steps(recipe))
    source = pictures(torchvision_read, files, decoded)
    return lambda: torch.stack([pipeline(next(source)) for _ in range(BATCH)])


def detection_with_torchvision(annotations: Path, files: Sequence[Path]) -> Batcher:
    """Boxes and labels only: moondog also moves the polygons."""
    coco = json.loads(annotations.read_text())
    by_name = {path.name: path for path in files}
    samples = []
    for image in coco["images"]:
        objects = [entry for entry in coco["annotations"] if entry["image_id"] == image["id"]]
        corners = [[x, y, x + w, y + h] for x, y, w, h in (entry["bbox"] for entry in objects)]
        boxes = tv_tensors.BoundingBoxes(
            torch.tensor(corners).reshape(-1, 4), format="XYXY", canvas_size=(image["height"], image["width"])
        )
        labels = torch.tensor([entry["category_id"] for entry in objects], dtype=torch.int64)
        samples.append((by_name[Path(image["file_name"]).name], {"boxes": boxes, "labels": labels}))
    pipeline = v2.Compose(torchvision_steps("detect"))
    source = itertools.cycle(samples)

    def batch() -> object:
        results = [
            pipeline(tv_tensors.Image(torchvision_read(path)), target)
            for path, target in itertools.islice(source, BATCH)
        ]
        return torch.stack([image for image, _ in results]), [target for _, target in results]

    return batch


def with_albumentations(recipe: str, files: Sequence[Path], decoded: bool = False) -> Batcher:
    """Its resize does no antialiasing."""
    crop = [A.RandomResizedCrop((224, 224)), A.HorizontalFlip()]
    steps: dict[str, list[Any]] = {
        "classify": crop,
        "evaluate": [A.SmallestMaxSize(256), A.CenterCrop(224, 224)],
        "contrastive": [
            *crop,
            A.ColorJitter(0.4, 0.4, 0.2, 0.1, p=0.8),
            A.ToGray(p=0.2),
            A.GaussianBlur(blur_limit=(23, 23), sigma_limit=(0.1, 2.0), p=0.5),
        ],
    }
    pipeline = A.Compose([*steps[recipe], A.Normalize(MEAN, STD)])
    source = pictures(lambda path: cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), files, decoded)

    def batch() -> object:
        out = np.empty((BATCH, 3, 224, 224), np.float32)
        for slot in out:
            cv2.split(pipeline(image=next(source))["image"], list(slot))
        return out

    return batch


def with_dali(recipe: str, files: Sequence[Path]) -> Batcher:
    from nvidia.dali import fn, pipeline_def, types

    def graph() -> Any:
        encoded, _ = fn.readers.file(files=[str(path) for path in files])
        if recipe == "classify":
            image = fn.decoders.image_random_crop(encoded, device="cpu", output_type=types.RGB)
            image, mirror = fn.resize(image, size=[224, 224]), fn.random.coin_flip()
        else:
            image = fn.decoders.image(encoded, device="cpu", output_type=types.RGB)
            image, mirror = fn.resize(image, resize_shorter=256), 0
        mean, std = [255 * value for value in MEAN], [255 * value for value in STD]
        return fn.crop_mirror_normalize(image, crop=[224, 224], mirror=mirror, mean=mean, std=std)

    # Without prefetching, or it would go on working while the next contender is timed.
    pipeline = pipeline_def(graph)(
        batch_size=BATCH, num_threads=1, device_id=None, exec_async=False, exec_pipelined=False, prefetch_queue_depth=1
    )
    pipeline.build()
    return lambda: pipeline.run()
