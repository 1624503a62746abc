import collections
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import torch
from torchvision import tv_tensors
from torchvision.transforms import v2

import moondog

DRAW = "function() return math.random(0) end"


def test_numpy_keeps_its_layout(flip, pixels):
    result = flip(pixels)
    assert np.array_equal(result, pixels[:, ::-1])
    assert result.flags.c_contiguous and result.flags.writeable
    planes = pixels.transpose(2, 0, 1)
    assert np.array_equal(flip(planes), planes[..., ::-1])
    assert np.array_equal(flip(pixels[..., 0]), pixels[:, ::-1, 0])


@pytest.mark.parametrize(
    "view",
    [
        lambda a: a[::-1, ::2, ::-1],
        lambda a: np.broadcast_to(a[0, 0, 0], a.shape),
        lambda a: a.astype(">f4"),
        lambda a: np.frombuffer(b"x" + a.astype("f8").tobytes(), "f8", offset=1).reshape(a.shape),
    ],
)
def test_awkward_memory(flip, pixels, view):
    assert np.array_equal(flip(view(pixels)), view(pixels)[:, ::-1])


def test_numpy_labels_follow(flip, pixels):
    mask, boxes = pixels[..., 0] // 64, moondog.BoundingBoxes([[1, 2, 5, 6]], "xyxy", (12, 20))
    points = moondog.KeyPoints(np.float32([[[1, 1, 2], [4, 4, 1]]]), (12, 20), flip_pairs=[(0, 1)])
    outlines = moondog.Polygons([[], [[(0, 0), (4, 0), (4, 4)]]], (12, 20))
    _, new_mask, boxes, points, outlines, labels = flip(pixels, mask, boxes, points, outlines, np.arange(3))
    assert np.array_equal(new_mask, mask[:, ::-1])
    assert (boxes.data.tolist(), boxes.format, boxes.canvas_size) == ([[15, 2, 19, 6]], "XYXY", (12, 20))
    assert (points.data.tolist(), points.flip_pairs) == ([[[16, 4, 1], [19, 1, 2]]], [(0, 1)])
    assert outlines.data[0] == [] and sorted(outlines.data[1][0].tolist()) == [[16, 0], [16, 4], [20, 0]]
    assert labels.tolist() == [0, 1, 2]


def test_plain_boxes_are_refused_and_plain_masks_move(flip, pixels):
    for boxes in (np.ones((1, 4)), [[1, 2, 3, 4]]):
        with pytest.raises(moondog.Error, match=r"gt_bboxes.*BoundingBoxes"):
            flip(pixels, {"gt_bboxes": boxes})
    masks = np.arange(2 * 12 * 20, dtype=np.int32).reshape(2, 12, 20)
    assert np.array_equal(flip(pixels, {"masks": masks})[1]["masks"], masks[..., ::-1])


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "F", "I"])
def test_pil_stays_pil(flip, pixels, mode):
    image = PIL.Image.fromarray(pixels).convert(mode)
    assert flip(image) == image.transpose(PIL.Image.Transpose.FLIP_LEFT_RIGHT)


def test_a_palette_image_after_a_picture_is_a_mask(recipe, pixels):
    mask = PIL.Image.fromarray(pixels[..., 0] // 128 * 9)
    mask.putpalette(list(range(30)))
    _, resized = recipe("T.Resize { 30, 30 }")(PIL.Image.fromarray(pixels), mask)
    assert (resized.mode, resized.getpalette(), set(np.unique(resized))) == ("P", mask.getpalette(), {0, 9})


def test_it_stands_where_a_compose_stood(recipe, pixels):
    ours = recipe("T.Compose { T.CenterCrop(8), T.ToDtype('float32', { scale = true }), T.Normalize({ .5 }, { .2 }) }")
    theirs = v2.Compose([v2.ToImage(), v2.CenterCrop(8), v2.ToDtype(torch.float32, True), v2.Normalize([0.5], [0.2])])
    image = PIL.Image.fromarray(pixels)
    torch.testing.assert_close(ours(image), theirs(image).as_subclass(torch.Tensor))


@pytest.mark.parametrize("rows", [[[1.0, 2, 5, 6]], []])
def test_tv_tensors(flip, pixels, rows):
    boxes = tv_tensors.BoundingBoxes(
        torch.tensor(rows).reshape(-1, 4), format="XYWH", canvas_size=(12, 20), clamping_mode=None
    )
    image = tv_tensors.Image(torch.from_numpy(pixels).permute(2, 0, 1))
    target = {"boxes": boxes, "masks": tv_tensors.Mask(image > 99), "labels": torch.ones(len(rows), dtype=torch.int64)}
    ours, theirs = flip(image, target), v2.RandomHorizontalFlip(1)(image, target)
    torch.testing.assert_close(ours, theirs)
    assert type(ours[0]) is tv_tensors.Image
    assert [type(value) for value in ours[1].values()] == [type(value) for value in target.values()]
    assert vars(ours[1]["boxes"]) == vars(boxes)


@pytest.mark.parametrize("dtype", [torch.bool, torch.uint16, torch.int32, torch.float16, torch.bfloat16, torch.float64])
def test_torch_dtypes(flip, dtype):
    image = torch.arange(24).reshape(2, 3, 4)
    result = flip(image.to(dtype))
    assert type(result) is torch.Tensor and result.tolist() == image.flip(-1).to(dtype).tolist()


def test_structure_and_other_objects_pass_through(flip, pixels):
    pair = collections.namedtuple("pair", "first second")
    extras = {"z": Path("a"), "a": None, 0: b"\xff\0", "list": [None, 2**70, "é", None], "empty": [{}, [], ()]}
    extras |= {"pair": pair(1.5, True), "ordered": collections.OrderedDict(b=1, a=2)}
    result = flip({"image": (pixels,), "extras": extras})
    assert repr(result["extras"]) == repr(extras) and result["extras"]["z"] is extras["z"]
    assert type(result["image"]) is tuple
    assert flip(pixels, None)[1] is None


def test_new_values_are_of_the_kind_of_the_picture(recipe, pixels):
    crops = recipe("T.FiveCrop(4)")
    assert [crop.shape for crop in crops(pixels)] == [(4, 4, 3)] * 5
    assert [crop.size for crop in crops(PIL.Image.fromarray(pixels))] == [(4, 4)] * 5
    assert recipe("T.CenterCrop(4)", arrays="torch")(pixels).shape == (3, 4, 4)


def test_results_are_independent_and_outlive_the_recipe(recipe, pixels):
    planes = pixels.transpose(2, 0, 1)
    same = recipe("function(image) return image end")
    first, second = same(planes), same(torch.from_numpy(planes))
    expected = planes.copy()
    del same
    gc.collect()
    pixels[:] = 0
    assert np.array_equal(first, expected) and np.array_equal(second, expected)


def test_errors(recipe, flip, tmp_path):
    path = tmp_path / "broken.lua"
    path.write_text("local function inner() error('no') end\nreturn function() inner() end")
    with pytest.raises(moondog.Error, match=r"broken.lua:1: no\nstack traceback:(.|\n)*broken.lua:2") as caught:
        moondog.Recipe(path)(1)
    assert pickle.loads(pickle.dumps(caught.value)).status == "script"
    with pytest.raises(moondog.Error, match=r"missing\.lua"):
        moondog.Recipe(tmp_path / "missing.lua")
    with pytest.raises(moondog.Error, match="time limit"):
        recipe("function() while true do end end", sandbox=True, time_limit=0.05)()
    with pytest.raises(TypeError, match="got int16"):
        flip(np.zeros((3, 8, 8), np.int16))
    with pytest.raises(ValueError, match="seed"):
        recipe(DRAW, seed=-1)
    cycle = []
    cycle.append(cycle)
    with pytest.raises(ValueError, match="contains itself"):
        flip(cycle)


def test_parameters_print_and_pickling(tmp_path, capsys):
    path = tmp_path / "a.lua"
    path.write_text("local p = require('moondog').parameters { size = 1 } return function() print(p.size[2]) end")
    pickled = pickle.dumps(moondog.Recipe(path, parameters={"size": (3, 4)}))
    path.unlink()
    assert pickle.loads(pickled)() == ()
    assert capsys.readouterr().out == "4\n"


def test_seeds(recipe):
    ambient, first, second = recipe(DRAW), recipe(DRAW, seed=3), recipe(DRAW, seed=3)
    torch.manual_seed(1)
    draws = [ambient(), ambient()]
    torch.manual_seed(1)
    assert draws == [ambient(), ambient()] and draws[0] != draws[1]
    assert [first(), first()] == [second(index=0), second(index=1)]
    second.set_epoch(1)
    assert first(index=0) != second(index=0)


@pytest.mark.parametrize(("start", "seed"), [("fork", None), ("fork", 3), ("spawn", None)])
def test_dataloader_workers_never_draw_alike(recipe, start, seed):
    loader = torch.utils.data.DataLoader(
        range(4), None, num_workers=2, collate_fn=recipe(DRAW, seed=seed), multiprocessing_context=start
    )
    draws = [draw for _ in range(2 if start == "fork" else 1) for draw in loader]
    assert len(set(draws)) == len(draws) >= 4


def test_calls_release_the_gil_and_run_side_by_side(recipe, tmp_path):
    signal = tmp_path / "signal"
    waiting = recipe(
        "function(path, wait) io.open(path .. tostring(wait), 'w'):close() "
        "while wait and not io.open(path .. 'false') do end end",
        time_limit=30,
    )
    results = []
    thread = threading.Thread(target=lambda: results.append(waiting(str(signal), True)))
    thread.start()
    while not os.path.exists(f"{signal}true"):
        time.sleep(0.001)
    waiting(str(signal), False)
    thread.join()
    assert results == [()]


def test_torch_is_optional():
    code = """import sys; sys.modules["torch"] = sys.modules["PIL"] = sys.modules["ray"] = None
import moondog, numpy
print(moondog.Recipe(source="return require('moondog').transforms.Resize(2)")(numpy.zeros((8, 8, 3), "uint8")).shape)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "(2, 2, 3)\n"


def test_the_command_and_the_type_marker_come_with_it():
    assert subprocess.check_output(["moondog", "--version"], text=True).startswith(f"moondog {moondog.__version__}\n")
    assert Path(moondog.__file__).with_name("py.typed").exists()


def test_alpha_is_left_alone_where_it_is_marked(recipe, pixels):
    invert = recipe("T.RandomInvert(1)")
    rgba = np.dstack([pixels, pixels[..., 0]])
    assert np.array_equal(np.asarray(invert(PIL.Image.fromarray(rgba))), np.dstack([255 - pixels, pixels[..., 0]]))
    assert np.array_equal(invert(rgba), 255 - rgba)
    marked = invert(moondog.Image(rgba.transpose(2, 0, 1), alpha=True))
    assert marked.alpha
    assert np.array_equal(marked.data[3], pixels[..., 0])


def test_floats_of_255_state_their_range(recipe, pixels):
    invert = recipe("T.RandomInvert(1)")
    floats = pixels.transpose(2, 0, 1).astype(np.float32)
    result = invert(moondog.Image(floats, range=(0, 255)))
    assert result.range == (0, 255)
    assert np.allclose(result.data, 255 - floats, atol=1e-4)
    with pytest.raises(moondog.Error, match="State its range"):
        invert(floats)
