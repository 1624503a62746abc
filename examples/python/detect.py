"""Trains torchvision's Faster R-CNN from scratch on a detection data set, pictures without objects included."""

import argparse
import itertools
from pathlib import Path

import torch
from torchvision.models.detection import fasterrcnn_mobilenet_v3_large_320_fpn

import moondog


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="a COCO .json, a YOLO data.yaml or a VOC folder")
    parser.add_argument("--steps", type=int, help="stop after so many, and not after one epoch")
    options = parser.parse_args()

    recipe = Path(__file__).with_name("detect.lua")
    loader = moondog.Loader(options.dataset, recipe, batch_size=4, shuffle=True, collate="list")
    torch.manual_seed(0)
    model = fasterrcnn_mobilenet_v3_large_320_fpn(
        weights=None,
        weights_backbone=None,
        num_classes=max(loader.classes) + 2,
        min_size=160,
        max_size=256,
        box_batch_size_per_image=32,
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=2e-3, momentum=0.9)

    for step, (images, targets) in enumerate(itertools.islice(loader, options.steps)):
        loss = sum(model(images, targets).values())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        print(f"step {step} loss {loss.item():.3f} boxes", *(tuple(target["boxes"].shape) for target in targets))


if __name__ == "__main__":
    main()
