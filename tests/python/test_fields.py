"""Python reads the fields of a sample as Lua does. tests/spec/fields_spec.lua has the same random samples."""

import numpy as np
import pytest

import moondog


def values_of(field):
    return np.asarray(field.data if isinstance(field, moondog.PerInstance | moondog.PerImage) else field).tolist()


@pytest.mark.parametrize("seed", range(1, 21))
def test_a_sample_keeps_its_meaning_through_python(recipe, checkout, seed):
    fields = f"(function() {(checkout / 'tests/spec/properties/fields.lua').read_text()} end)()"
    facts = recipe(f"function(s, i) local f = {fields} return f.layout(s), select(2, f.objects(s, i)) end")
    make = recipe(f"function(s, i) return (select(-1, {fields}.sample(s, i))) end", arrays="numpy")
    sanitize = recipe("T.Compose { T.SanitizeBoundingBoxes(), T.RandomVerticalFlip(1) }")
    for index in range(1, 7):
        layout, kept = facts(seed, index)
        target = make(seed, index)
        target["boxes"] = moondog.BoundingBoxes(target["boxes"], "XYXY", (24, 40))
        for name, mark in (("marked", moondog.PerInstance), ("also_marked", moondog.PerImage)):
            if name in target:
                target[name] = mark(target[name])
        if layout["has_maps"]:
            target.update(heat=moondog.DenseMap(target["heat"]), motion=moondog.OpticalFlow(target["motion"]))
        result = sanitize(target)
        if layout["has_maps"]:
            assert result["heat"].data[:, 0, 0].tolist() == [1, 1]
            assert result["motion"].data[:, 0, 0].tolist() == [1, -1]
        assert result["boxes"].data[:, 0].tolist() == list(kept)
        for name in layout["per_object"]:
            assert values_of(result[name]) == list(kept)
        for name in layout["per_picture"]:
            assert values_of(result[name]) == [70, 90]
        if layout["has_mask"]:
            assert result["mask"].shape == (1, 24, 40)


def test_plain_key_points_are_no_picture(recipe, pixels):
    points = np.arange(2 * 17 * 3, dtype=np.float32).reshape(2, 17, 3)
    _, target = recipe("T.RandomInvert(1)")(pixels, {"keypoints": points})
    assert np.array_equal(target["keypoints"], points)
