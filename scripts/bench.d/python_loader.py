"""moondog.Loader beside DataLoader with moondog.File or torchvision: images per second, CPU time, and added memory.

Each turn is a process of its own. Its memory is the anonymous pages of it and its workers, each counted once, and the
machine's shared memory, since a batch on its way from a DataLoader worker is mapped by no process.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torchvision import datasets, io
from torchvision.transforms import v2
from torchvision_recipes import torchvision_steps

PROJECT = Path(__file__).resolve().parents[2]
FLOOR = "DataLoader alone"  # it hands over a ready tensor, so no transform in a DataLoader can be faster
CONTENDERS = (
    "moondog",
    "moondog, Dataset",
    "moondog, File in DataLoader",
    "torchvision, PIL",
    "torchvision, decode_jpeg",
    FLOOR,
)
EPOCH_REPEATS = 100  # so that the ends of a small folder's epochs do not stall DataLoader


def memory() -> int:
    return anonymous_memory("self") + bytes_in("/proc/meminfo", "Shmem")


def bytes_in(file: str, field: str) -> int:
    lines = Path(file).read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(f"{field}:"))


def anonymous_memory(process: str) -> int:
    return bytes_in(f"/proc/{process}/smaps_rollup", "Pss_Anon") + sum(map(anonymous_memory, children(process)))


def children(process: str) -> list[str]:
    return [child for file in Path(f"/proc/{process}/task").glob("*/children") for child in file.read_text().split()]


def cpu_ticks(process: str = "self") -> int:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return int(user) + int(system) + sum(map(cpu_ticks, children(process)))


def let_queues_fill() -> None:
    """As they do in training, where a step takes longer than its batch does."""
    before = None
    while before != (before := cpu_ticks()):
        time.sleep(0.25)


def read_tensor(path: str) -> Any:
    return io.decode_jpeg(io.read_file(path), mode=io.ImageReadMode.RGB)


def image_folder(contender: str, options: argparse.Namespace) -> Any:
    if contender == FLOOR:
        ready = torch.rand(3, 224, 224)
        return datasets.ImageFolder(options.photos, loader=lambda _: ready)
    if contender.startswith("moondog"):
        import moondog

        return datasets.ImageFolder(options.photos, moondog.Recipe(options.recipe), loader=moondog.File)
    steps = torchvision_steps("classify")
    if contender.endswith("PIL"):
        return datasets.ImageFolder(options.photos, v2.Compose([*steps[:2], v2.ToImage(), *steps[2:]]))
    return datasets.ImageFolder(options.photos, v2.Compose(steps), loader=read_tensor)


def batches(contender: str, options: argparse.Namespace) -> Iterator[Any]:
    settings = {"batch_size": options.batch_size, "shuffle": True, "drop_last": True}
    loader: Any
    if contender in ("moondog", "moondog, Dataset"):
        import moondog

        files = datasets.ImageFolder(options.photos).samples
        samples = options.photos if contender == "moondog" else moondog.Dataset(*zip(*files, strict=True))
        loader = moondog.Loader(samples, options.recipe, workers=options.workers, **settings)
    else:
        folder = image_folder(contender, options)
        folder.samples *= EPOCH_REPEATS
        loader = torch.utils.data.DataLoader(folder, num_workers=options.workers, persistent_workers=True, **settings)
    while True:
        yield from loader


def turn(options: argparse.Namespace) -> dict[str, float]:
    torch.set_num_threads(1)
    before = memory()
    source = batches(options.turn, options)
    peak = 0
    for _ in range(12):  # reading memory is slow, so it is not done against the clock
        _batch = next(source)
        let_queues_fill()
        peak = max(peak, memory())
    for _ in range(4 * options.workers):  # drain what was made meanwhile
        next(source)
    start, ticks, count = time.perf_counter(), cpu_ticks(), 0
    while time.perf_counter() - start < options.seconds:
        count += len(next(source)[0])
    rate = count / (time.perf_counter() - start)
    cpu = (cpu_ticks() - ticks) / os.sysconf("SC_CLK_TCK") / count
    return {"rate": rate, "cpu": cpu, "memory": max(peak, memory()) - before}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="class folders of JPEG photographs")
    parser.add_argument("--recipe", default="classify", help="moondog's; torchvision's is always the ImageNet one")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--batch-size", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=4.0, help="of each turn")
    parser.add_argument("--build", type=Path, default=PROJECT / "build")
    parser.add_argument("--turn", choices=CONTENDERS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.turn:
        print(json.dumps(turn(options)))
        return

    os.environ.update(PYTHONPATH=f"{PROJECT}/bindings/python", MOONDOG_LIBRARY=f"{options.build}/libmoondog.so")
    command = [sys.executable, *sys.argv, "--turn"]
    rounds = [
        {name: json.loads(subprocess.check_output([*command, name])) for name in CONTENDERS}
        for _ in range(options.rounds)
    ]
    rates, times, sizes = (
        {name: statistics.median(each[name][key] for each in rounds) for name in CONTENDERS}
        for key in ("rate", "cpu", "memory")
    )
    print("| loader | images/s | CPU ms/image | added MB | moondog's speed | moondog's memory |\n" + "|---" * 6 + "|")
    for name in CONTENDERS:
        ratios = f"{rates['moondog'] / rates[name]:.2f} | {sizes['moondog'] / sizes[name]:.2f}"
        print(f"| {name} | {rates[name]:.0f} | {times[name] * 1e3:.2f} | {sizes[name] / 1e6:.0f} | {ratios} |")


if __name__ == "__main__":
    main()
