"""torchvision's CUDA path on decoded pictures that are already on the GPU, with parameters for each sample."""

import argparse
import itertools
import time
from pathlib import Path

import torch
from torchvision import io
from torchvision.transforms import v2
from torchvision_recipes import torchvision_steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe")
    parser.add_argument("photos", type=Path)
    parser.add_argument("--batch", type=int, default=256)
    parser.add_argument("--device", default="cuda")
    options = parser.parse_args()

    files = sorted(path for path in options.photos.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
    pictures = itertools.cycle([io.decode_image(str(path), mode="RGB").to(options.device) for path in files])
    pipeline = v2.Compose(torchvision_steps(options.recipe))

    def run_batch() -> None:
        batch = torch.stack([pipeline(next(pictures)) for _ in range(options.batch)])
        batch[-1, 0, 0, 0].item()  # waits for the GPU

    run_batch()
    start, count = time.perf_counter(), 0
    while time.perf_counter() - start < 2:
        run_batch()
        count += options.batch
    print(f"{options.recipe}, batch {options.batch}: torchvision {count / (time.perf_counter() - start):.0f} images/s")


if __name__ == "__main__":
    main()
