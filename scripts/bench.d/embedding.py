"""What it costs to embed moondog: start-up, size, a call beside torchvision's, and memory over many calls."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from torchvision import tv_tensors
from torchvision.transforms import v2

HERE = Path(__file__).resolve().parent
CALLS = {
    "five steps on 3x16x16, `unwatched`": "unwatched_call_seconds",
    "the same, ready to be cancelled (the default)": "call_seconds",
    "the same in the sandbox": "sandboxed_call_seconds",
}


def torchvision_call_seconds(calls: int = 500) -> float:
    """The recipe of embedding.c, in its quickest round, on whichever kind of tensor is faster."""
    torch.set_num_threads(1)
    geometry = [v2.RandomCrop(12), v2.RandomHorizontalFlip(), v2.Resize((8, 8))]
    finish = [v2.ToDtype(torch.float32, scale=True), v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])]
    pipeline, plain = v2.Compose(geometry + finish), torch.zeros(3, 16, 16, dtype=torch.uint8)
    timings = []
    for image in (plain, plain, plain, tv_tensors.Image(plain)) * 2:
        start = time.process_time()
        for _ in range(calls):
            pipeline(image)
        timings.append((time.process_time() - start) / calls)
    return min(timings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    build = options.build.resolve()

    with tempfile.TemporaryDirectory() as scratch:
        program, stripped = Path(scratch, "embedding"), Path(scratch, "stripped.so")
        flags = [f"-I{build}/include", f"-L{build}", f"-Wl,-rpath,{build}", "-lmoondog"]
        subprocess.run(["cc", "-O2", HERE / "embedding.c", "-o", program, *flags], check=True)
        subprocess.run(["strip", "-o", stripped, build / "libmoondog.so"], check=True)
        size = stripped.stat().st_size
        growth = json.loads(subprocess.check_output([program, str(options.calls)]))["growth_bytes"]
        # In turns, since a shared machine's speed drifts.
        turns = [
            json.loads(subprocess.check_output([program, "30000"])) | {"torchvision": torchvision_call_seconds()}
            for _ in range(options.rounds)
        ]
    ours = {key: statistics.median(turn[key] for turn in turns) for key in turns[0]}
    theirs = ours.pop("torchvision")

    print("| embedding | measured |\n|---|---|")
    start = f"{ours['start_seconds'] * 1e3:.2f} ms, {ours['runtime_bytes'] / 1e6:.2f} MB"
    print(f"| a new runtime with its recipe | {start} |")
    print(f"| libmoondog.so, stripped | {size / 1e6:.2f} MB |")
    for name, key in CALLS.items():
        ratio = f"torchvision takes {theirs / ours[key]:.1f} times as long"
        print(f"| {name} | {ours[key] * 1e6:.1f} µs; {ratio} |")
    print(f"| growth over {options.calls:,} calls | {growth / 1e3:.0f} kB |")


if __name__ == "__main__":
    main()
