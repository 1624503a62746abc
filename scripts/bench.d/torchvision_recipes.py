"""The benchmark's recipes as lists of torchvision transforms."""

from typing import Any

import torch
from torchvision import tv_tensors
from torchvision.transforms import v2

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def torchvision_steps(recipe: str) -> list[Any]:
    crop = [v2.RandomResizedCrop(224), v2.RandomHorizontalFlip()]
    finish = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD, inplace=True)]
    steps: dict[str, list[Any]] = {
        "classify": [*crop, *finish],
        "evaluate": [v2.Resize(256), v2.CenterCrop(224), *finish],
        "randaugment": [
            *crop,
            v2.RandAugment(interpolation=v2.InterpolationMode.BILINEAR),
            *finish,
            v2.RandomErasing(p=0.25, inplace=True),
        ],
        "contrastive": [
            *crop,
            v2.RandomApply([v2.ColorJitter(0.4, 0.4, 0.2, 0.1)], p=0.8),
            v2.RandomGrayscale(p=0.2),
            v2.RandomApply([v2.GaussianBlur(23)], p=0.5),
            *finish,
        ],
        "detect": [
            v2.RandomPhotometricDistort(),
            v2.RandomZoomOut(fill={tv_tensors.Image: (123, 117, 104), "others": 0}),
            v2.RandomIoUCrop(),
            v2.RandomHorizontalFlip(),
            v2.SanitizeBoundingBoxes(),
            v2.Resize((300, 300)),
            *finish,
        ],
    }
    return steps[recipe]
