"""Records what Albumentations makes of the cases in FAMILY.json, for tests/spec/albumentations_recorded_spec.lua.

    $(scripts/python-env test)/bin/python tests/recorded/albumentations/record.py [FAMILY...]

A case has a transform's `name`, its `args`, and an `input`: "picture" by default, "gray", "floats", "scene" or "ramps".
One with `levels` draws nothing, and holds the pixels: all but the `share` of them (0 by default) are within that many
levels of 255. One with `slack` draws, and holds the statistics of `describe`: their means and deviations over many
draws agree within chance and that share. `why` gives the reason for a wide tolerance. `fields` are further
plain fields of the sample, such as `bboxes` by their corners. `references` names an input that the sample has in a list
under the transform's `metadata_key`, and `overlay` one that it pastes. With `masked`, the sample has a mask in which
the pixels with more red than 180 are 1.

FAMILY.npy has for each case in turn its result's C, H and W and then the values, or its means and then its deviations.
"""

import inspect
import json
import os
import sys
from pathlib import Path

import numpy as np

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or it asks the network for a newer version

import albumentations as A

FOLDER = Path(__file__).parent
DRAWS = 400


def draw_scene(height, width):
    """A sky, a grainy ground, and discs of strong colours, with a gray ramp along the bottom."""
    y, x = np.mgrid[:height, :width] / np.array([height, width])[:, None, None]
    random = np.random.default_rng(1)
    sky = np.stack([90 + 150 * y, 140 + 120 * y, 235 - 60 * x], -1)
    ground = np.stack([40 + 130 * x, 150 - 90 * y, 50 + 30 * np.sin(20 * x)], -1) + random.normal(0, 9, (*x.shape, 3))
    scene = np.where((y < 0.45 + 0.08 * np.sin(7 * x))[..., None], sky, ground)
    for left, top, radius, colour in [
        (0.2, 0.6, 0.14, (215, 40, 50)),
        (0.75, 0.2, 0.1, (252, 245, 200)),
        (0.55, 0.7, 0.11, (25, 20, 70)),
        (0.85, 0.62, 0.07, (190, 90, 200)),
    ]:
        scene[np.hypot(x - left, (y - top) * height / width) < radius] = colour
    scene[-3:] = (x[-3:, :, None] * 255) * width / (width - 1)
    return scene.clip(0, 255).round().astype(np.uint8)


def make_inputs():
    picture = draw_scene(24, 36)
    y, x = np.mgrid[:64, :96]
    return {
        "picture": picture,
        "gray": picture[..., 1].copy(),
        "floats": picture.astype(np.float32) / 255,
        "scene": draw_scene(64, 96),
        "reference": (draw_scene(64, 96)[::-1, :, ::-1] * 0.7 + 20).astype(np.uint8),
        # Red and green tell where a pixel came from, and blue whether it came from the picture.
        "ramps": np.stack([32 + 2 * x, 32 + 3 * y, np.full_like(x, 255)], -1).astype(np.uint8),
    }


def planar(picture):
    return np.ascontiguousarray(np.atleast_3d(picture).transpose(2, 0, 1))


def describe(result, given):
    """The twin of `describe` in the spec. A result of another size is compared with black."""
    result, given = (
        planar(each).astype(np.float64) * (1 if each.dtype == np.uint8 else 255) for each in (result, given)
    )
    change = result - given if result.shape == given.shape else result
    return [
        *result.shape[1:],
        *np.resize(result.mean((1, 2)), 3),
        result.std(),
        np.abs(change).mean(),
        change.std(),
        100 * (np.abs(change) > 4).mean(),
        np.abs(np.diff(result, axis=2)).mean(),
        np.abs(np.diff(change, axis=1)).mean(),
        np.abs(change - change.mean(0)).mean(),
    ]


def as_tuples(value):
    if isinstance(value, dict):
        return {key: as_tuples(each) for key, each in value.items()}
    return tuple(as_tuples(each) for each in value) if isinstance(value, list) else value


def record(case, inputs):
    given = inputs[case.get("input", "picture" if "levels" in case else "scene")]
    step = getattr(A, case["name"])(**as_tuples(case.get("args", {})), p=1)
    fields = dict(case.get("fields", {}))
    if "references" in case:
        reference = inputs[case["references"]]
        fields[step.metadata_key] = [reference if given.dtype == np.uint8 else reference.astype(np.float32) / 255]
    if "overlay" in case:
        fields[step.metadata_key] = [{"image": inputs[case["overlay"]]}]
    if "masked" in case:
        fields["mask"] = (given[..., 0] > 180).astype(np.uint8)
    pipeline = A.Compose([step], A.BboxParams("pascal_voc") if "bboxes" in fields else None, seed=0, strict=True)
    if "levels" in case:
        result = planar(pipeline(image=given.copy(), **fields)["image"])
        return [*result.shape, *result.ravel()]
    described = np.array([describe(pipeline(image=given.copy(), **fields)["image"], given) for _ in range(DRAWS)])
    return [*described.mean(0), *described.std(0)]


def record_signatures():
    """For each class, its parameters in order: [name] if it is required, and else [name, default]."""
    lines = []
    for name, kind in inspect.getmembers(A, inspect.isclass):
        is_abstract = name in ("BaseCompose", "BasicTransform", "DualTransform", "ImageOnlyTransform", "Transform3D")
        if issubclass(kind, (A.BasicTransform, A.BaseCompose, A.BboxParams, A.KeypointParams)) and not is_abstract:
            parameters = [
                [each.name]
                if each.default is each.empty
                else [each.name, None if callable(each.default) else each.default]
                for each in list(inspect.signature(kind.__init__).parameters.values())[1:]
            ]
            lines.append(f"{json.dumps(name)}: {json.dumps(parameters)}")
    (FOLDER / "inputs/signatures.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main():
    inputs = make_inputs()
    for name, picture in inputs.items():
        np.save(FOLDER / f"inputs/{name}.npy", planar(picture))
    record_signatures()
    for family in sys.argv[1:] or [path.stem for path in FOLDER.glob("*.json")]:
        cases = json.loads((FOLDER / f"{family}.json").read_text())
        np.save(FOLDER / f"{family}.npy", np.concatenate([record(case, inputs) for case in cases]).astype(np.float16))


if __name__ == "__main__":
    main()
