"""Time and peak memory to open a generated COCO file the size of train2017, beside pycocotools."""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

WIDTH, HEIGHT, CLASSES = 640, 480, 80
VERTICES = (6, 46)  # gives train2017's 520 bytes for an annotation

# Each prints the seconds of the opening alone, its number of pictures and of problems, and /proc/self/status.
PYCOCOTOOLS = """
import contextlib, sys, time
from pycocotools.coco import COCO
start = time.process_time()
with contextlib.redirect_stdout(None):
    index = COCO(sys.argv[1])
print(time.process_time() - start, len(index.imgs), 0, open("/proc/self/status").read())
"""
MOONDOG = """
local start = os.clock()
local dataset = require("moondog").dataset(arg[1])
print(os.clock() - start, #dataset, #dataset:problems(), io.open("/proc/self/status"):read("a"))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def image_entry(number: int) -> str:
    name = f"{number:012}.jpg"
    return (
        f'{{"license": 1,"file_name": "{name}","coco_url": "http://images.example.org/train2017/{name}",'
        f'"height": {HEIGHT},"width": {WIDTH},"date_captured": "2013-11-14 16:28:13",'
        f'"flickr_url": "http://photos.example.org/4/6994074350_a55b4e5ad1_z.jpg","id": {number}}}'
    )


def annotation_entry(number: int, images: int, draw: random.Random, xs: list[str], ys: list[str]) -> str:
    count = draw.randint(*VERTICES)
    ring = ",".join(map(",".join, zip(draw.choices(xs, k=count), draw.choices(ys, k=count), strict=True)))
    return (
        f'{{"segmentation": [[{ring}]],"area": {draw.uniform(10, 90000)},"iscrowd": 0,'
        f'"image_id": {draw.randint(1, images)},"bbox": [100.25,100.75,500.25,350.75],'
        f'"category_id": {draw.randint(1, CLASSES)},"id": {number}}}'
    )


def generate(folder: Path, images: int, polygons: int) -> Path:
    """The pictures are empty files: moondog looks for each while it opens, and reads none."""
    (folder / "train2017").mkdir()
    for number in range(1, images + 1):
        (folder / "train2017" / f"{number:012}.jpg").touch()
    draw = random.Random(1)
    xs, ys = ([f"{hundredths / 100:.2f}" for hundredths in range(10100, end * 100)] for end in (600, 450))
    path = folder / "instances_train2017.json"
    with path.open("w") as file:
        file.write('{"info": {},"images": [' + ",".join(map(image_entry, range(1, images + 1))))
        file.write('],"annotations": [')
        for number in range(1, polygons + 1):
            file.write("," * (number > 1) + annotation_entry(number, images, draw, xs, ys))
        categories = (f'{{"id": {number},"name": "class {number}"}}' for number in range(1, CLASSES + 1))
        file.write('],"categories": [' + ",".join(categories) + "]}")
    return path


def measure(program: str | Path, script: str, path: Path, images: int) -> Cost:
    source = path.with_name("script")
    source.write_text(script)
    words = subprocess.check_output([program, source, path], text=True).split()
    if words[1:3] != [str(images), "0"]:
        sys.exit(f"{program} found {words[1]} pictures and {words[2]} problems")
    return Cost(float(words[0]), int(words[words.index("VmHWM:") + 1]) * 1024 / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--images", type=int, default=118_000)
    parser.add_argument("--polygons", type=int, default=860_000)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        path = generate(Path(scratch), options.images, options.polygons)
        size = path.stat().st_size
        ours = measure(options.build / "moondog", MOONDOG, path, options.images)
        theirs = measure(sys.executable, PYCOCOTOOLS, path, options.images)

    title = f"{options.images:,} pictures, {options.polygons:,} polygons, {size / 1e6:.0f} MB"
    print(f"| {title} | CPU seconds to open | peak memory, MB |\n|---|---|---|")
    for name, cost in {"moondog": ours, "pycocotools": theirs}.items():
        print(f"| {name} | {cost.seconds:.1f} | {cost.megabytes:.0f} |")
    print(f"| ratio | {ours.seconds / theirs.seconds:.2f} | {ours.megabytes / theirs.megabytes:.2f} |")


if __name__ == "__main__":
    main()
