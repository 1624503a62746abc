"""Padded, uint8 and channels-last batches, and the way from a batch back to its sources."""

import contextlib
import io
import json
import pickle

import numpy as np
import PIL.Image
import pytest
import torch

import moondog

SIZES = [(60, 90), (80, 50), (45, 45), (70, 100), (33, 64), (90, 60), (50, 81)]


@pytest.fixture
def objects(tmp_path):
    """A COCO data set of pictures of unequal sizes, in which each object is a white rectangle."""
    images, annotations = [], []
    (tmp_path / "images").mkdir()
    for index, (height, width) in enumerate(SIZES):
        pixels = np.full((height, width, 3), 40, np.uint8)
        for x, y, w, h in [(3, 4, width // 3, height // 2), (width // 2, 9, width // 2 - 2, 20)][: 1 + index % 2]:
            pixels[y : y + h, x : x + w] = 255
            ring = [x, y, x + w, y, x + w, y + h, x, y + h]
            annotation = {"id": len(annotations) + 1, "image_id": 10 + index, "category_id": 1 + (x > 3)}
            annotations.append(annotation | {"bbox": [x, y, w, h], "area": w * h, "iscrowd": 0, "segmentation": [ring]})
        PIL.Image.fromarray(pixels).save(tmp_path / f"images/{index}.png")
        images.append({"id": 10 + index, "file_name": f"{index}.png", "height": height, "width": width})
    categories = [{"id": 1, "name": "left"}, {"id": 2, "name": "right"}]
    path = tmp_path / "instances.json"
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return path


def test_padding_keeps_each_picture_and_its_masks_in_the_top_left_corner(objects, recipe):
    steps = recipe("T.Compose { T.ToMasks(), T.ToModelInput() }")
    padded = moondog.Loader(objects, steps, batch_size=4, collate="pad")
    alone = [(images[0], target["masks"][0]) for images, target in moondog.Loader(objects, steps)]
    for batch in padded:
        images, target = batch
        assert images.shape[2:] == target["masks"].shape[2:] == tuple(np.max([SIZES[i] for i in batch.indices], 0))
        assert torch.equal(padded.pixel_mask, batch.pixel_mask) and batch.pixel_mask.dtype == torch.bool
        for row, index in enumerate(batch.indices):
            (image, masks), (height, width) = alone[index], SIZES[index]
            assert torch.equal(images[row, :, :height, :width], image)
            assert batch.pixel_mask[row, :height, :width].all() and batch.pixel_mask[row].sum() == height * width
            assert not images[row][:, ~batch.pixel_mask[row]].any()
            assert torch.equal(target["masks"][row, : len(masks), :height, :width], masks)
            assert target["masks"][row].sum() == masks.sum()


def test_a_class_mask_is_padded_with_the_ignored_id(objects, recipe):
    with_mask = recipe("T.Restructure(function(image) return image, md.Mask(image[1] // 255) end)")
    loader = moondog.Loader(objects, with_mask, batch_size=3, collate="pad")
    _, masks = next(iter(loader))
    assert torch.equal(masks == 255, ~loader.pixel_mask) and set(masks.unique().tolist()) == {0, 1, 255}
    with pytest.raises(moondog.Error, match='pad pictures by the collation "pad"'):
        next(iter(moondog.Loader(objects, with_mask, batch_size=3)))


def test_uint8_batches_are_those_before_normalizing(classes, recipe):
    options = {"batch_size": 10, "parameters": {"size": 8, "mean": [0, 0, 0], "std": [1, 1, 1]}}
    floats, pixels = (next(iter(moondog.Loader(classes, "classify", uint8=u, **options)))[0] for u in (False, True))
    assert pixels.dtype == torch.uint8 and torch.equal(pixels, (floats * 255).round().byte())
    with pytest.raises(moondog.Error, match="uint8 batches were asked for, and the recipe gave Image float32"):
        next(iter(moondog.Loader(classes, recipe('T.ToDtype("float32")'), uint8=True, on_error="skip")))


@pytest.mark.parametrize("uint8", [False, True])
@pytest.mark.parametrize("how", ["stack", "pad", "list", "batch recipe"])
def test_channels_last_changes_only_the_memory(objects, recipe, uint8, how):
    resize = "" if how in ("pad", "list") else "T.Resize { 20, 37 },"
    options = {"batch_recipe": recipe("T.Lambda(F.invert, 'Image')")} if how == "batch recipe" else {"collate": how}
    steps = recipe(f"T.Compose {{ {resize} T.ToModelInput() }}")
    planar, last = (
        next(iter(moondog.Loader(objects, steps, batch_size=7, workers=1, uint8=uint8, channels_last=c, **options)))[0]
        for c in (False, True)
    )
    for expected, given in zip(planar, last, strict=True):
        assert torch.equal(expected, given) and given.permute(1, 2, 0).is_contiguous()
    assert how == "list" or last.is_contiguous(memory_format=torch.channels_last)


def test_numpy_gets_channels_last_too(classes):
    planar, last = (
        next(iter(moondog.Loader(classes, "evaluate", batch_size=4, arrays="numpy", channels_last=c)))[0]
        for c in (False, True)
    )
    assert np.array_equal(planar, last) and last.transpose(0, 2, 3, 1).flags.c_contiguous


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("moves", "collate"),
    [
        ("T.LetterBox(256), T.RandomHorizontalFlip()", "stack"),
        ("T.RandomRotate90(), T.RandomResize(200, 300)", "pad"),
        ("T.Pad(5), T.Resize(240)", "list"),
    ],
)
def test_the_ground_truth_scores_1_after_the_way_back(objects, recipe, ranks, moves, collate):
    coco = pytest.importorskip("pycocotools.coco", reason="library: pycocotools")
    from pycocotools import cocoeval, mask

    steps, results = recipe(f"T.Compose {{ {moves}, T.ToMasks(), T.ToModelInput() }}"), []
    for rank in range(ranks):
        loader = moondog.Loader(objects, steps, batch_size=2, collate=collate, rank=rank, world_size=ranks)
        for _, targets in loader:
            assert loader.geometry.source_sizes.tolist() == [list(SIZES[index]) for index in loader.indices]
            for found in loader.to_source(targets):
                for (x1, y1, x2, y2), label, pixels in zip(
                    found["boxes"], found["labels"], found["masks"], strict=True
                ):
                    result = {"image_id": int(found["image_id"]), "category_id": int(label), "score": 1}
                    result["bbox"] = [float(value) for value in (x1, y1, x2 - x1, y2 - y1)]
                    results.append(result | {"segmentation": mask.encode(np.asfortranarray(pixels.numpy()))})
    with contextlib.redirect_stdout(io.StringIO()):
        truth = coco.COCO(objects)
        for kind in ("bbox", "segm"):
            evaluation = cocoeval.COCOeval(truth, truth.loadRes(results), kind)
            evaluation.evaluate()
            evaluation.accumulate()
            evaluation.summarize()
            assert evaluation.stats[0] == pytest.approx(1) and len(results) == len(truth.anns)


def test_predictions_go_back_as_models_give_them(objects, recipe):
    batch = next(iter(moondog.Loader(objects, recipe("T.Resize(120)"), batch_size=2, collate="pad")))
    images, _ = batch = pickle.loads(pickle.dumps(batch)).to("cpu")
    shares = torch.tensor([[[0.5, 0.5, 0.5, 1]]] * 2, dtype=torch.bfloat16, requires_grad=True)
    joints = torch.tensor([[[[0.5, 0.25, 0.9]]]] * 2)
    back = batch.to_source({"pred_boxes": shares, "keypoints": joints, "scores": [0.5, 0.7]}, "CXCYWH", normalized=True)
    assert [each["pred_boxes"].tolist() for each in back] == [[[45, 30, 45, 60]], [[25, 40, 25, 80]]]
    np.testing.assert_allclose(back[1]["keypoints"], [[[25, 20, 0.9]]], rtol=1e-6)
    assert back[1]["scores"] == 0.7

    quarter = torch.nn.functional.avg_pool2d(images.float(), 4)
    for index, scores in enumerate(batch.to_source(quarter)):
        source = np.asarray(PIL.Image.open(objects.parent / f"images/{index}.png"))[..., 0]
        assert scores.shape == (3, *SIZES[index]) and scores.min() > 39
        assert np.mean((scores[0] > 147).numpy() == (source > 147)) > 0.97
    assert batch.to_source([{"boxes": []}] * 2)[0]["boxes"].shape == (0, 4)


def test_no_way_back_is_an_error_with_the_reason(objects, recipe):
    boxes = [{"boxes": [[1, 2, 3, 4]]}]
    for moves, reason in [
        ("T.ElasticTransform()", "elastic bends the picture"),
        ("T.Mosaic(32)", "no way back"),
        ("function() return md.context().draw(2) end", "makes a new picture"),
    ]:
        loader = moondog.Loader(objects, recipe(moves))
        next(iter(loader))
        assert loader.geometry.source_sizes.tolist() == [[60, 90]] and np.isnan(loader.geometry.matrices).all()
        with pytest.raises(moondog.Error, match=reason):
            loader.to_source(boxes)
    with pytest.raises(ValueError, match="each of the batch's 1 samples"):
        loader.to_source(boxes * 2)


@pytest.mark.parametrize("collate", ["stack", "pad", "list"])
def test_a_batch_knows_the_format_of_its_own_boxes_and_displays_itself(objects, recipe, collate):
    steps = recipe('T.Compose { T.Resize { 30, 45 }, T.RandomHorizontalFlip(1), T.ConvertBoundingBoxFormat("XYWH") }')
    batch = next(iter(moondog.Loader(objects, steps, collate=collate))).to(torch.device("cpu"), copy=True)
    assert batch.to_source(batch[1])[0]["boxes"].tolist() == [[3, 4, 30, 30]]
    assert batch._repr_png_() == moondog.show(batch).png


def test_a_batchs_own_boxes_go_back_without_a_key_and_other_rows_are_refused(objects, recipe):
    loader = moondog.Loader(objects, recipe("T.LetterBox(32)"), batch_size=2)
    _, target = next(iter(loader))
    keyed = loader.to_source({"boxes": target["boxes"]})
    assert all(torch.equal(a, b["boxes"]) for a, b in zip(loader.to_source(target["boxes"]), keyed, strict=True))
    for rows in torch.ones(2, 3, 4), torch.ones(2, 3, 17, 2):
        with pytest.raises(ValueError, match="need a key"):
            loader.to_source(rows)


@pytest.mark.parametrize("collate", ["stack", "pad"])
def test_joints_swap_back_after_a_mirror(objects, recipe, collate):
    joints = [[[6, 11, 2], [20, 15, 1], [9, 9, 2]]]
    target = {"boxes": [[5, 5, 30, 20]], "labels": [0], "keypoints": joints}
    dataset = moondog.Dataset([objects.parent / "images/0.png"], targets=[target], flip_pairs=[(0, 1)])
    loader = moondog.Loader(dataset, recipe("T.RandomHorizontalFlip(1)"), collate=collate)
    _, target = next(iter(loader))
    assert target["keypoints"][0][0, 0].tolist() == [70, 15, 1]
    assert loader.to_source([{"keypoints": target["keypoints"][0].clone()}])[0]["keypoints"].tolist() == joints
