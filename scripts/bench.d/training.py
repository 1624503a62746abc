"""Trains one small detector on generated shapes, from moondog's loader and from Ultralytics', over several seeds.

Each run is a process of its own, with one thread for the model. Ultralytics validates both on held-out pictures.
A loader's CPU time is that of the whole process, with all threads and children, over further epochs in which nothing
but the loader runs. So it is measured alike wherever the loader does its work.
"""

import argparse
import contextlib
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageDraw
import psutil

PROJECT = Path(__file__).resolve().parents[2]
LOADERS = ("moondog", "Ultralytics")
CORNERS = {"triangle": 3, "square": 4, "disc": 24, "star": 10}
SIZE, USUAL_SIZE = 96, 640
PICTURES = {"train": 512, "val": 256, "large": 256}  # the last only time the loaders at the usual size
MODEL = {
    "nc": len(CORNERS),
    "backbone": [
        [-1, 1, "Conv", [8, 3, 2]],
        [-1, 1, "Conv", [16, 3, 2]],
        [-1, 1, "Conv", [32, 3, 2]],
        [-1, 1, "Conv", [32, 3, 1]],
    ],
    "head": [[[-1], 1, "Detect", ["nc"]]],
}


def write_picture(rng: random.Random, folder: Path, name: str, width: int) -> None:
    """Up to four shapes of any colour and angle, which may overlap, on smooth colours with grain."""
    height = width * 3 // 4
    noise = np.random.default_rng(rng.getrandbits(32))
    patches = PIL.Image.fromarray(noise.integers(0, 140, (4, 5, 3), np.uint8))
    picture, rows = patches.resize((width, height), PIL.Image.Resampling.BICUBIC), []
    for _ in range(rng.randint(1, 4)):
        label, radius, turn = rng.randrange(len(CORNERS)), rng.uniform(0.08, 0.17) * width, rng.uniform(0, math.tau)
        shape, count = list(CORNERS.items())[label]
        angles = turn + np.arange(count) * math.tau / count
        radii = radius * np.where((shape == "star") & (np.arange(count) % 2 == 1), 0.45, 1)
        centre = [rng.uniform(radius, side - radius) for side in (width, height)]
        points = centre + radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], 1)
        colour = tuple(rng.randrange(100, 256) for _ in range(3))
        PIL.ImageDraw.Draw(picture).polygon((points - 0.5).ravel().tolist(), colour)
        low, high = points.min(0) / (width, height), points.max(0) / (width, height)
        rows.append(" ".join(map(str, [label, *(low + high) / 2, *(high - low)])))
    grainy = (np.asarray(picture) + noise.normal(0, 8, (height, width, 3))).clip(0, 255).astype(np.uint8)
    PIL.Image.fromarray(grainy).save(folder / f"images/{name}.jpg", quality=90)
    (folder / f"labels/{name}.txt").write_text("\n".join(rows))


def write_task(root: Path) -> None:
    rng = random.Random(0)
    for split, count in PICTURES.items():
        for kind in "images", "labels":
            (root / split / kind).mkdir(parents=True)
        for index in range(count):
            write_picture(rng, root / split, f"{index:04}", USUAL_SIZE if split == "large" else 256)
    (root / "data.yaml").write_text(json.dumps({"train": "train/images", "val": "val/images", "names": [*CORNERS]}))
    (root / "small.yaml").write_text(json.dumps(MODEL))


def cpu_seconds() -> float:
    own = psutil.Process()
    return float(sum(sum(process.cpu_times()[:4]) for process in [own, *own.children(recursive=True)]))


def time_loader(trainer: Any, folder: Path, size: int, epochs: int) -> float:
    """Gives milliseconds of CPU for each picture."""
    trainer.args.imgsz, trainer.args.close_mosaic = size, 0
    batches = trainer.get_dataloader(str(folder / "images"), trainer.batch_size, -1, "train")
    start, pictures = cpu_seconds(), 0
    for trainer.epoch in range(epochs):
        pictures += sum(len(batch["img"]) for batch in batches)
    spent = cpu_seconds() - start
    batches.close()
    return 1000 * spent / pictures


def run(root: Path, loader: str, seed: int, epochs: int) -> dict[str, float]:
    import torch
    import ultralytics
    from ultralytics.models.yolo.detect import DetectionTrainer
    from ultralytics.utils import USER_CONFIG_DIR

    from moondog.ultralytics import Trainer

    ultralytics.settings.update(sync=False)
    (USER_CONFIG_DIR / "Arial.ttf").touch()  # it would be downloaded
    model = ultralytics.YOLO(root / "small.yaml", task="detect")
    model.add_callback("on_train_start", lambda _: torch.set_num_threads(1))
    settings: dict[str, Any] = {"imgsz": SIZE, "batch": 16, "nbs": 16, "epochs": epochs, "close_mosaic": epochs // 5}
    settings |= {"optimizer": "AdamW", "lr0": 0.005, "warmup_epochs": 1, "warmup_bias_lr": 0.0, "seed": seed}
    settings |= {"device": "cpu", "val": False, "plots": False, "project": root / "runs", "name": f"{loader}-{seed}"}
    scores = model.train(Trainer if loader == "moondog" else DetectionTrainer, data=root / "data.yaml", **settings).box

    trainer = model.trainer
    small, usual = time_loader(trainer, root / "train", SIZE, 4), time_loader(trainer, root / "large", USUAL_SIZE, 2)
    return {"mAP50": scores.map50, "mAP50-95": scores.map, "small": small, "usual": usual, "all": cpu_seconds()}


def run_apart(root: Path, loader: str, seed: int, epochs: int) -> dict[str, float]:
    (root / f"settings-{loader}-{seed}").mkdir()
    environment = os.environ | {
        "PYTHONPATH": str(PROJECT / "bindings/python"),
        "MOONDOG_LIBRARY": str(PROJECT / "build/libmoondog.so"),
        "YOLO_CONFIG_DIR": str(root / f"settings-{loader}-{seed}"),
        "YOLO_OFFLINE": "true",
        "YOLO_AUTOINSTALL": "false",
        "NO_ALBUMENTATIONS_UPDATE": "1",
        "OMP_NUM_THREADS": "1",
    }
    command = [sys.executable, __file__, "--epochs", str(epochs), "--one", str(root), loader, str(seed)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    result: dict[str, float] = json.loads(done.stdout.splitlines()[-1])
    print(f"{loader}, seed {seed}: mAP50 {result['mAP50']:.3f}, mAP50-95 {result['mAP50-95']:.3f}", flush=True)
    return result


def spread(values: list[float], digits: int) -> str:
    deviation = f" ± {statistics.stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.{digits}f}{deviation}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=2, help="runs side by side")
    parser.add_argument("--one", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        root, loader, seed = options.one
        with contextlib.redirect_stdout(sys.stderr):
            result = run(Path(root), loader, int(seed), options.epochs)
        print(json.dumps(result))
        return

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        write_task(Path(folder))
        plan = [(loader, seed) for seed in range(options.seeds) for loader in LOADERS]
        results = list(pool.map(lambda each: run_apart(Path(folder), each[0], each[1], options.epochs), plan))
    print(f"\n{options.epochs} epochs of {PICTURES['train']} pictures at {SIZE} px; {PICTURES['val']} held out.")
    print(f"Means and standard deviations over {options.seeds} seeds.\n")
    print(f"| loader | mAP50 | mAP50-95 | loader's CPU ms a picture, {SIZE} px | at {USUAL_SIZE} px | CPU s a run |")
    print("|---" * 6 + "|")
    for first, loader in enumerate(LOADERS):
        digits = {"mAP50": 3, "mAP50-95": 3, "small": 2, "usual": 2, "all": 0}
        cells = [spread([each[key] for each in results[first :: len(LOADERS)]], digits[key]) for key in digits]
        print(f"| {' | '.join([loader, *cells])} |")
    print(f"\n{sum(each['all'] for each in results) / 60:.1f} minutes of CPU in all")


if __name__ == "__main__":
    main()
