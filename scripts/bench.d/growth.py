"""Whether time and memory for a sample stay flat with more data, and grow no faster than a picture's pixels."""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

FACTOR = 10


def measure(program: Path, data: Path, seconds: float) -> tuple[float, float]:
    """Milliseconds for a sample, and the peak of resident memory in MB."""
    command = [str(program), "bench", "classify", str(data), "--workers", "1", "--seconds", str(seconds), "--json"]
    peak = 0.0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        # The peak in a child's rusage would start from this process's size.
        while True:
            try:
                output, _ = process.communicate(timeout=0.1)
                break
            except subprocess.TimeoutExpired:
                for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                    peak = int(line.split()[1]) / 1000 if line.startswith("VmHWM") else peak
    return 1000 / json.loads(output)["images_per_second"], peak


def write_sets(photos: Path, scratch: Path) -> dict[str, Path]:
    """All three are coded alike, so that only the number or the size of the pictures differs."""
    sets = {name: scratch / name for name in ("as given", f"{FACTOR} times the files", f"{FACTOR} times the pixels")}
    given, more, larger = sets.values()
    for folder in sets.values():
        (folder / "all").mkdir(parents=True)
    for number, path in enumerate(sorted(photos.rglob("*.jpg"))):
        picture = Image.open(path).convert("RGB")
        picture.save(given / "all" / f"{number}.jpg", quality=90)
        for copy in range(FACTOR):
            shutil.copy(given / "all" / f"{number}.jpg", more / "all" / f"{number}-{copy}.jpg")
        # Tiled, since an enlargement would be smoother and so cheaper to decode.
        tiled = Image.new("RGB", (round(picture.width * FACTOR**0.5), round(picture.height * FACTOR**0.5)))
        tiles = math.ceil(FACTOR**0.5)
        for tile in range(tiles**2):
            tiled.paste(picture, (tile % tiles * picture.width, tile // tiles * picture.height))
        tiled.save(larger / "all" / f"{number}.jpg", quality=90)
    return sets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEG photographs")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=2.0, help="of each turn")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])

    with tempfile.TemporaryDirectory() as scratch:
        sets = write_sets(options.photos, Path(scratch))
        turns = [
            {name: measure(options.build / "moondog", data, options.seconds) for name, data in sets.items()}
            for _ in range(options.rounds)
        ]
    print("| classify | ms for a sample | peak memory, MB |\n|---|---|---|")
    for name in sets:
        time, memory = (statistics.median(turn[name][column] for turn in turns) for column in (0, 1))
        print(f"| {name} | {time:.2f} | {memory:.0f} |")


if __name__ == "__main__":
    main()
