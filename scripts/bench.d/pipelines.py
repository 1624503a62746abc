"""From JPEG files to batches: moondog beside its peers, in turns, each on the same one core."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import peer_pipelines as peers
from PIL import Image

# Runs for about that many seconds, and gives images per second.
Contender = Callable[[float], float]
CORES = sorted(os.sched_getaffinity(0))


@dataclass
class Row:
    name: str
    ours: Contender
    others: dict[str, Contender]


def timed(batcher: peers.Batcher) -> Contender:
    batcher()

    def run(seconds: float) -> float:
        start, count = time.perf_counter(), 0
        while time.perf_counter() - start < seconds:
            batcher()
            count += peers.BATCH
        return count / (time.perf_counter() - start)

    return run


def jpegs(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))


def rewrite(photos: Path, folder: Path, size: tuple[int, int] | None, step: int) -> Path:
    """Every `step`-th photograph as a 4:2:0 file of quality 90, enlarged if `size` is given."""
    for path in jpegs(photos)[::step]:
        target = folder / path.relative_to(photos)
        target.parent.mkdir(parents=True, exist_ok=True)
        picture = Image.open(path).convert("RGB")
        (picture.resize(size, Image.Resampling.BICUBIC) if size else picture).save(target, quality=90, subsampling=2)
    return folder


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch

    def moondog(self, recipe: str, data: Path, *flags: str, workers: int = 1) -> Contender:
        built_in = "ssd" if recipe == "detect" else recipe
        source = str(self.options.recipes / f"{recipe}.lua") if self.options.recipes else built_in
        cores = ",".join(map(str, CORES[-workers:]))

        def run(seconds: float) -> float:
            command = ["taskset", "-c", cores, str(self.options.build / "moondog"), "bench", source, str(data), *flags]
            command += ["--workers", str(workers), "--seconds", str(seconds), "--json"]
            return float(json.loads(subprocess.check_output(command))["images_per_second"])

        return run

    def floor(self, data: Path) -> Contender:
        def run(seconds: float) -> float:
            output = subprocess.check_output([str(self.options.build / "decode_floor"), str(data), str(seconds)])
            return float(json.loads(output)["images_per_second"])

        return run

    def peers(self, recipe: str, data: Path) -> dict[str, Contender]:
        files = jpegs(data)
        found = {"torchvision": timed(peers.with_torchvision(recipe, files))}
        if recipe != "randaugment":
            found["Albumentations"] = timed(peers.with_albumentations(recipe, files))
        if recipe in ("classify", "evaluate"):
            found["DALI"] = timed(peers.with_dali(recipe, files))
        if recipe == "classify":
            found["floor"] = self.floor(data)
        return found

    def rows(self, group: str) -> Iterator[Row]:
        photos: Path = self.options.photos
        classify = self.moondog("classify", photos)
        if group == "recipes":
            for recipe in ("classify", "evaluate", "randaugment", "contrastive"):
                yield Row(recipe, self.moondog(recipe, photos), self.peers(recipe, photos))
        if group == "detect" and self.options.coco:
            coco: Path = self.options.coco
            batcher = peers.detection_with_torchvision(coco, jpegs(coco.parent.parent))
            yield Row("detect", self.moondog("detect", coco), {"torchvision": timed(batcher)})
        if group == "scaling":
            if self.options.recipes:
                yield Row("custom", self.moondog("custom", photos), {"classify": classify})
            yield Row("two workers", self.moondog("classify", photos, workers=2), {"one worker": classify})
        if group == "shortcuts":
            yield from self.shortcuts(photos)
        if group == "files":
            small = rewrite(photos, self.scratch / "420", None, 1)
            yield Row("classify, 4:2:0", self.moondog("classify", small), self.peers("classify", small))
            large = rewrite(photos, self.scratch / "large", (4000, 3000), 6)
            others = self.peers("classify", large)
            yield Row("classify, 12 megapixels", self.moondog("classify", large), others)
            yield Row("the same, --fast", self.moondog("classify", large, "--fast"), others)

    def shortcuts(self, photos: Path) -> Iterator[Row]:
        from_files, packed = self.peers("classify", photos), self.scratch / "packed"
        subprocess.run([self.options.build / "moondog", "pack", photos, "-o", packed], check=True, capture_output=True)
        yield Row("classify, packed", self.moondog("classify", packed), from_files)
        cached = self.moondog("classify", photos, "--cache", "2G")
        yield Row("classify, cached", cached, from_files)
        decoded = {
            "torchvision": timed(peers.with_torchvision("classify", jpegs(photos), decoded=True)),
            "Albumentations": timed(peers.with_albumentations("classify", jpegs(photos), decoded=True)),
        }
        yield Row("the same, peers on decoded pictures", cached, decoded)


def report(row: Row, rounds: int, seconds: float) -> str:
    contenders = {"moondog": row.ours, **row.others}
    turns = [{name: run(seconds) for name, run in contenders.items()} for _ in range(rounds)]
    rates = {name: statistics.median(turn[name] for turn in turns) for name in contenders}
    ours, floor = rates.pop("moondog"), rates.pop("floor", None)
    others = ", ".join(f"{name} {rate:.0f}" for name, rate in rates.items())
    share = f"{ours / floor:.0%} of {floor:.0f}" if floor else ""
    return f"| {row.name} | {ours:.0f} | {others} | {ours / max(rates.values()):.2f} | {share} |"


def main() -> None:
    groups = ["recipes", "detect", "scaling", "shortcuts", "files"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="class folders of JPEG photographs")
    parser.add_argument("--coco", type=Path, help="a COCO file, for the detection recipe")
    parser.add_argument("--recipes", type=Path, help="a folder of NAME.lua to run in place of the ready recipes")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0, help="of each turn")
    options = parser.parse_args()

    os.sched_setaffinity(0, CORES[-1:])
    print("| images/s | moondog | others | times the fastest | floor |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for group in options.only:
            for row in Bench(options, Path(scratch)).rows(group):
                print(report(row, options.rounds, options.seconds), flush=True)


if __name__ == "__main__":
    main()
