"""Records torchvision's results for random calls of all its functionals, for tests/spec/recorded_spec.lua.

With no options it rewrites the small set beside this file. For a wider comparison:

    python tests/recorded/record.py --rounds 40 --largest 300 --seed 1 --output /tmp/wide
    MOONDOG_RECORDED=/tmp/wide build/moondog tests/busted.lua tests/spec/recorded_spec.lua

Calls avoid the cases in which moondog differs on purpose (docs/torchvision.md).
"""

import argparse
import enum
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
from torchvision import tv_tensors
from torchvision.transforms.v2 import functional

FORMAT_VERSION = 1
UPRIGHT = ["XYXY", "XYWH", "CXCYWH"]
ROTATED = ["XYWHR", "CXCYWHR", "XYXYXYXY"]

Options = dict[str, Any]


@dataclass
class Call:
    name: str
    subject: torch.Tensor
    options: Options
    tolerance: str = "exact"  # one of those in the spec


class Scene:
    """Random inputs of one size, and random calls on them."""

    def __init__(self, draw: random.Random, largest: int) -> None:
        self.draw = draw
        self.height, self.width = self.size = (
            draw.randint(largest // 2 + 1, largest),
            draw.randint(largest // 2 + 1, largest),
        )
        noise = torch.rand(2, 3, *self.size)
        smooth = functional.resize(torch.rand(2, 3, 3, 3), list(self.size))
        frames = 0.6 * smooth + 0.4 * noise
        self.video = tv_tensors.Video((frames * 256).to(torch.uint8))
        self.image = tv_tensors.Image(self.video[0])
        self.floats = tv_tensors.Image(frames[1])
        self.gray = tv_tensors.Image(frames[0, :1])
        self.deep = tv_tensors.Image((frames[0, 1:2] * 65535).to(torch.uint16))
        self.mask = tv_tensors.Mask((smooth[0, 0] * 9).to(draw.choice([torch.uint8, torch.int64])))
        extent = torch.tensor([self.width, self.height])
        self.points = tv_tensors.KeyPoints(torch.rand(4, 2) * (extent - 1), canvas_size=self.size)
        corners = torch.rand(3, 2) * extent * 0.7 - 1
        self.boxes = self.as_boxes(torch.cat([corners, corners + (torch.rand(3, 2) + 0.2) * extent / 2], 1), UPRIGHT)
        centres, sides = (torch.rand(3, 2) * 0.2 + 0.4) * extent, (torch.rand(3, 2) + 1) * min(self.size) / 8
        self.turned = self.as_boxes(torch.cat([centres, sides, torch.rand(3, 1) * 60 + 15], 1), ROTATED)

    def as_boxes(self, rows: torch.Tensor, formats: list[str]) -> torch.Tensor:
        upright = rows.shape[1] == 4
        boxes = tv_tensors.BoundingBoxes(rows, format="XYXY" if upright else "CXCYWHR", canvas_size=self.size)
        converted: torch.Tensor = functional.convert_bounding_box_format(boxes, new_format=self.draw.choice(formats))
        return converted

    def number(self, low: float, high: float) -> float:
        return round(self.draw.uniform(low, high), 3)

    def sides(self, least: float, most: float) -> list[int]:
        return [max(2, round(side * self.draw.uniform(least, most))) for side in self.size]

    def window(self) -> Options:
        height, width = self.sides(0.5, 1.1)
        return {"top": self.draw.randint(-1, 3), "left": self.draw.randint(-1, 3), "height": height, "width": width}

    def frames(self) -> Iterator[Call]:
        draw = self.draw
        for subject in (self.image, self.mask, self.boxes, self.turned):
            yield Call("horizontal_flip", subject, {})
            yield Call("vertical_flip", subject, {})
        for subject in (self.video, self.deep, self.mask, self.boxes, self.points):
            yield Call("crop", subject, self.window())
            yield Call("center_crop", subject, {"output_size": self.sides(0.3, 1)})
            yield Call("pad", subject, {"padding": [draw.randint(0, 3) for _ in range(draw.choice([1, 2, 4]))]})
        for mode in ("edge", "reflect", "symmetric"):
            yield Call("pad", self.image, {"padding": [draw.randint(0, 4) for _ in range(4)], "padding_mode": mode})
        yield Call("pad", self.image, {"padding": [2, -1], "fill": [1, 128, 255]})
        yield Call("five_crop", self.image, {"size": self.sides(0.2, 0.5)})
        yield Call("ten_crop", self.image, {"size": self.sides(0.2, 0.4), "vertical_flip": draw.random() < 0.5})

    def resizes(self) -> Iterator[Call]:
        for interpolation in ("bilinear", "bicubic", "lanczos"):
            for antialias in (True, False) if interpolation != "lanczos" else (True,):
                for subject in (self.image, self.gray):
                    options = {"size": self.sides(0.3, 1.5), "interpolation": interpolation, "antialias": antialias}
                    yield Call("resize", subject, options, "filtered")
        for interpolation in ("nearest", "nearest-exact"):
            # Odd sides keep float and exact indices from disagreeing, for the most part.
            size = [side | 1 for side in self.sides(0.5, 1.5)]
            yield Call("resize", self.image, {"size": size, "interpolation": interpolation}, "resized_ties")
        for subject in (self.image, self.boxes, self.points):
            shorter = self.sides(0.5, 1)[0]
            yield Call("resize", subject, {"size": [shorter], "max_size": shorter + 2}, "filtered")
            yield Call("resized_crop", subject, {**self.window(), "size": self.sides(0.5, 1.2)}, "filtered")

    def warps(self) -> Iterator[Call]:
        number = self.number
        corners = [[0, 0], [self.width, 0], [self.width, self.height], [0, self.height]]
        reach = min(self.size) / 6
        field = functional.resize(torch.randn(2, 3, 3), list(self.size)).permute(1, 2, 0)[None] * 0.1
        looks: list[tuple[torch.Tensor, Options, str]] = [
            (self.image, {"interpolation": "nearest", "fill": [9, 99, 199]}, "ties"),
            (self.image, {"interpolation": "bilinear"}, "filtered"),
            (self.gray, {"interpolation": "bilinear"}, "filtered"),
            (self.mask, {}, "ties"),
        ]
        for subject, look, tolerance in [*looks, (self.boxes, {}, "exact"), (self.points, {}, "exact")]:
            centre = self.draw.choice([{}, {"center": [number(0, self.width), number(0, self.height)]}])
            shift, shear = [number(-3, 3), number(-3, 3)], [number(-30, 30), number(-30, 30)]
            motion = {"angle": number(-180, 180), "translate": shift, "scale": number(0.5, 2), "shear": shear}
            yield Call("affine", subject, {**motion, **centre, **look}, tolerance)
            expand = tolerance != "exact" and self.draw.random() < 0.5
            yield Call("rotate", subject, {"angle": number(-400, 400), "expand": expand, **centre, **look}, tolerance)
            moved = [[value + number(-reach, reach) for value in corner] for corner in corners]
            yield Call("perspective", subject, {"startpoints": corners, "endpoints": moved, **look}, tolerance)
        for subject, look, tolerance in [*looks, (self.gray, {"interpolation": "bicubic"}, "filtered")]:
            yield Call("elastic", subject, {"displacement": field, **look}, tolerance)
        yield Call("rotate", self.turned, {"angle": number(-7, 7)})

    def colours(self) -> Iterator[Call]:
        draw, number = self.draw, self.number
        for subject in (self.image, self.floats):
            white = 1 if subject.is_floating_point() else 255
            for name in ("brightness", "contrast", "saturation", "sharpness"):
                yield Call(f"adjust_{name}", subject, {f"{name}_factor": number(0, 2.5)}, "filtered")
            yield Call("adjust_hue", subject, {"hue_factor": number(-0.5, 0.5)}, "filtered")
            yield Call("adjust_gamma", subject, {"gamma": number(0.3, 3), "gain": number(0.5, 1.2)}, "filtered")
            yield Call("posterize", subject, {"bits": draw.randint(0, 8)})
            yield Call("solarize", subject, {"threshold": number(0, white)})
            yield Call("invert", subject, {})
            yield Call("equalize", subject, {})
            yield Call("autocontrast", subject, {}, "filtered")
            yield Call("rgb_to_grayscale", subject, {"num_output_channels": draw.choice([1, 3])}, "filtered")
            kernel = [draw.choice([1, 3, 5, 7]) for _ in range(2)]
            sigma = draw.choice([{}, {"sigma": [number(0.2, 3), number(0.2, 3)]}])
            yield Call("gaussian_blur", subject, {"kernel_size": kernel, **sigma}, "filtered")
        yield Call("adjust_contrast", self.video, {"contrast_factor": number(0, 2)}, "filtered")
        yield Call("equalize", self.video, {})
        yield Call("grayscale_to_rgb", self.gray, {})
        yield Call("permute_channels", self.image, {"permutation": draw.sample(range(3), 3)})
        yield Call("gaussian_noise", self.gray, {"mean": number(-0.5, 0.5), "sigma": 0, "clip": draw.random() < 0.5})
        yield Call("jpeg", self.image, {"quality": draw.randint(5, 100)}, "jpeg")

    def others(self) -> Iterator[Call]:
        for subject in (self.image, self.gray, self.deep):
            for dtype in (torch.uint8, torch.uint16, torch.float16, torch.float32):
                if subject.dtype != dtype:
                    yield Call("to_dtype", subject, {"dtype": dtype, "scale": True}, "converted")
        mean, std = ([self.number(0.2, 0.6) for _ in range(3)] for _ in range(2))
        yield Call("normalize", self.floats.as_subclass(torch.Tensor), {"mean": mean, "std": std})
        patch = torch.randint(0, 256, (3, 2, 3), dtype=torch.uint8)
        yield Call("erase", self.image, {"i": 1, "j": 2, "h": 2, "w": 3, "v": patch})
        yield Call("uniform_temporal_subsample", self.video, {"num_samples": 3})
        yield Call("to_image", self.image.as_subclass(torch.Tensor), {})
        for name in ("get_dimensions", "get_num_channels", "get_num_frames", "get_size", "is_pure_tensor"):
            yield Call(name, self.video, {})
        yield Call("convert_bounding_box_format", self.boxes, {"new_format": self.draw.choice(UPRIGHT)})
        yield Call("convert_bounding_box_format", self.turned, {"new_format": self.draw.choice(ROTATED)})
        yield Call("clamp_bounding_boxes", self.boxes, {})
        yield Call("sanitize_bounding_boxes", self.boxes, {"min_size": min(self.size) / 4})
        before = tv_tensors.wrap(self.points - torch.tensor([self.width, self.height]) / 4, like=self.points)
        yield Call("clamp_keypoints", before, {})
        yield Call("sanitize_keypoints", before, {})

    def calls(self) -> Iterator[Call]:
        for family in (self.frames, self.resizes, self.warps, self.colours, self.others):
            yield from family()


class Recording:
    """Writes values as Lua. The elements of tensors go to one of two arrays, which the Lua points into."""

    def __init__(self) -> None:
        self.arrays: dict[str, list[torch.Tensor]] = {"uint8": [], "float32": []}
        self.inputs: dict[int, tuple[int, torch.Tensor]] = {}  # by id; holding the tensor keeps that unique
        self.input_lines: list[str] = []
        self.call_lines: list[str] = []

    def tensor(self, tensor: torch.Tensor) -> str:
        floats = tensor.as_subclass(torch.Tensor).flatten().float()
        small = floats.to(torch.uint8)
        array, values = ("uint8", small) if torch.equal(small.float(), floats) else ("float32", floats)
        fields: Options = {"type": type(tensor).__name__, "dtype": tensor.dtype, "shape": list(tensor.shape)}
        fields |= {name: getattr(tensor, name) for name in ("format", "canvas_size") if hasattr(tensor, name)}
        fields[array] = sum(map(len, self.arrays[array])) + 1
        self.arrays[array].append(values)
        return self.lua(fields)

    def input(self, tensor: torch.Tensor) -> str:
        if id(tensor) not in self.inputs:
            self.input_lines.append(self.tensor(tensor))
            self.inputs[id(tensor)] = len(self.input_lines), tensor
        return f"input[{self.inputs[id(tensor)][0]}]"

    def lua(self, value: Any) -> str:
        if isinstance(value, torch.Tensor):
            return self.input(value)
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {self.lua(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list | tuple):
            return "{" + ", ".join(map(self.lua, value)) + "}"
        if isinstance(value, torch.dtype):
            value = str(value).removeprefix("torch.")
        return json.dumps(value.value if isinstance(value, enum.Enum) else value)

    def add(self, call: Call) -> None:
        results = getattr(functional, call.name)(call.subject, **call.options)
        results = results if isinstance(results, tuple) else (results,)
        options = dict(call.options)
        if "permutation" in options:
            options["permutation"] = [index + 1 for index in options["permutation"]]
        text = f"F.{call.name}({self.input(call.subject)}{', ' + self.lua(options) if options else ''})"
        expected = ", ".join(self.tensor(r) if isinstance(r, torch.Tensor) else self.lua(r) for r in results)
        self.call_lines.append(f'{{[=[{text}]=], "{call.tolerance}", {expected}}}')

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, parts in self.arrays.items():
            np.save(folder / f"{name}.npy", torch.cat(parts).numpy())
        lines = [
            f"-- Written by record.py from torchvision {torchvision.__version__}.",
            "-- luacheck: no max line length",
            f"return {{version = {FORMAT_VERSION}, inputs = {{",
            *(line + "," for line in self.input_lines),
            "}, calls = {",
            *(line + "," for line in self.call_lines),
            "}}\n",
        ]
        (folder / "calls.lua").write_text("\n".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=1, help="how many scenes to record")
    parser.add_argument("--largest", type=int, default=21, help="the longest side of a scene")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=Path(__file__).parent)
    options = parser.parse_args()

    torch.manual_seed(options.seed)
    draw, recording = random.Random(options.seed), Recording()
    for round_number in range(options.rounds):
        largest = draw.randint(10, options.largest) if round_number else options.largest
        for call in Scene(draw, largest).calls():
            recording.add(call)
    recording.save(options.output)


if __name__ == "__main__":
    main()
