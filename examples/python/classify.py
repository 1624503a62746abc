"""Trains a small classifier on class folders of pictures. Under torchrun, the ranks share the work."""

import argparse
import os
from pathlib import Path

import torch
from torch import distributed, nn

import moondog


def small_network(classes: int) -> nn.Module:
    layers: list[nn.Module] = []
    for before, after in ((3, 16), (16, 32), (32, 64)):
        layers += [nn.Conv2d(before, after, 3, stride=2, padding=1), nn.BatchNorm2d(after), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, classes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=15)
    options = parser.parse_args()
    rank, world_size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))

    recipe = Path(__file__).with_name("classify.lua")
    loader = moondog.Loader(options.folder, recipe, batch_size=16, shuffle=True)
    torch.manual_seed(0)
    model = small_network(len(loader.classes))
    if world_size > 1:
        distributed.init_process_group("gloo")
        model = nn.parallel.DistributedDataParallel(model)
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)

    for epoch in range(options.epochs):
        loader.set_epoch(epoch)
        total = 0.0
        for images, labels in loader:
            loss = nn.functional.cross_entropy(model(images), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item()
        if rank == 0:
            print(f"epoch {epoch} loss {total / len(loader):.3f}")
    if world_size > 1:
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
