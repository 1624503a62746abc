"""Arrays and PIL images without a type are read as people mean them, or refused."""

import dataclasses
import types

import numpy as np
import PIL.Image
import pytest
import torch

import moondog

RNG = np.random.default_rng(0)
IMAGE = RNG.integers(0, 256, (40, 60, 3), np.uint8)
MASK = np.zeros((40, 60), np.uint8)
MASK[5:15, 5:20] = 7
PLANES = torch.from_numpy(IMAGE).permute(2, 0, 1)


@pytest.fixture
def grow(recipe):
    """Would blend a mask that it took for a picture, and change its values."""
    return recipe("T.Compose { T.RandomHorizontalFlip(1), T.Resize { 80, 120 }, T.RandomInvert(1) }")


def grown(mask, columns=-1):
    return np.flip(mask, columns).repeat(2, columns).repeat(2, columns - 1)


@pytest.mark.parametrize("wrap", [np.asarray, torch.from_numpy])
@pytest.mark.parametrize(
    ("shape", "columns"),
    [
        ((40, 60, 13), -2),
        ((40, 60, 3), -2),
        ((4, 40, 60, 3), -2),
        ((2, 5, 40, 60, 1), -2),
        ((3, 40, 60, 13), -2),
        ((13, 40, 60), -1),
        ((100, 20, 20), -1),
        ((4, 3, 40, 60), -1),
    ],
)
def test_channels_are_found_at_either_end(flip, wrap, shape, columns):
    array = RNG.random(shape, np.float32)
    result = flip(wrap(array))
    assert type(result) is type(wrap(array))
    assert np.array_equal(result, np.flip(array, columns))


def test_a_square_cube_has_its_bands_last_and_an_unclear_one_is_refused(flip):
    cube = RNG.random((20, 20, 100), np.float32)
    assert np.array_equal(flip(cube), cube[:, ::-1])
    with pytest.raises(ValueError, match="first or last"):
        flip(np.zeros((40, 60, 50), np.float32))


def test_a_clip_is_a_video(recipe):
    clip = RNG.integers(0, 256, (8, 40, 60, 3), np.uint8)
    assert np.array_equal(recipe("T.UniformTemporalSubsample(2)")(clip), clip[[0, 7]])


@pytest.mark.parametrize("key", ["mask", "gt_sem_seg", "target", None])
@pytest.mark.parametrize(
    ("image", "mask", "columns"),
    [
        (PIL.Image.fromarray(IMAGE), PIL.Image.fromarray(MASK), -1),
        (PIL.Image.fromarray(IMAGE[..., 0]), PIL.Image.fromarray(MASK), -1),
        (PIL.Image.fromarray(IMAGE), PIL.Image.fromarray(MASK.astype(np.uint16) * 1000), -1),
        (IMAGE, MASK[..., None], -2),
        (IMAGE, np.stack([MASK, MASK[::-1]]), -1),
        (PLANES, torch.from_numpy(MASK), -1),
        (PLANES, torch.from_numpy(MASK).long()[None], -1),
    ],
)
def test_a_mask_is_moved_and_never_blended(grow, key, image, mask, columns):
    result = grow({"image": image, key: mask})[key] if key else grow(image, mask)[1]
    assert type(result) is type(mask)
    assert np.array_equal(result, grown(np.asarray(mask), columns))


def test_a_name_decides_before_the_order_and_the_values(grow):
    colours, layers = PIL.Image.fromarray(IMAGE // 128 * 128), RNG.integers(0, 256, (40, 60, 7), np.uint8)
    assert np.array_equal(grow({"mask": colours, "image": IMAGE})["mask"], grown(np.asarray(colours), -2))
    assert np.array_equal(grow({"mask": layers, "image": IMAGE})["mask"], grown(layers, -2))
    listed = grow({"masks": [PIL.Image.fromarray(IMAGE[..., 0])], "image": IMAGE})["masks"]
    assert np.array_equal(listed[0], grown(IMAGE[..., 0]))
    flat = PIL.Image.fromarray(MASK)
    assert np.array_equal(grow({"image": IMAGE, "image2": flat})["image2"], grow(flat))


def test_a_second_picture_stays_one(grow):
    grey, small = PIL.Image.fromarray(IMAGE[..., 0]), IMAGE[::2, ::2] / 255
    assert np.array_equal(grow(PIL.Image.fromarray(IMAGE), grey)[1], grow(grey))
    assert np.array_equal(grow(IMAGE / 255, small)[1], grow(small))


@pytest.mark.parametrize("boxes", [[[5, 5, 20, 15]], [(5.0, 5.0, 20.0, 15.0, "cat")], [np.ones(4)], np.ones((2, 4))])
def test_boxes_without_a_format_are_refused(flip, boxes):
    with pytest.raises(moondog.Error, match="BoundingBoxes"):
        flip({"image": IMAGE, "bboxes": boxes})


def test_depth_and_flow_move_by_their_keys(grow):
    depth, flow = MASK * np.float32(1.5), np.full((40, 60, 2), (3, 1), np.float32)
    result = grow({"depth": depth, "flow": flow, "image": IMAGE})
    assert np.array_equal(result["depth"], grown(depth))
    assert np.array_equal(result["flow"], np.full((80, 120, 2), (-6, 2)))
    assert np.array_equal(grow({"image": IMAGE, "depth": PIL.Image.fromarray(depth)})["depth"], grown(depth))


def test_maps_and_flow_keep_their_classes(grow):
    depth = MASK * np.float32(1.5)
    _, dense, sparse, flow = grow(
        PLANES,
        moondog.DenseMap(depth),
        moondog.DenseMap(depth, sparse=True),
        moondog.OpticalFlow(torch.ones(2, 40, 60)),
    )
    assert len(np.unique(dense.data)) > 2
    assert sparse.sparse
    assert np.array_equal(sparse.data, grown(depth))
    assert isinstance(flow, moondog.OpticalFlow)
    assert flow.data[:, 9, 9].tolist() == [-2, 2]


@pytest.mark.parametrize("wrap", [np.asarray, PIL.Image.fromarray])
def test_a_mask_may_come_before_its_picture(grow, wrap):
    assert np.array_equal(grow(wrap(MASK), wrap(IMAGE))[0], grown(MASK))
    for image in (IMAGE, IMAGE[..., 0]):
        result = grow({"label": wrap(MASK), "image": wrap(image)})
        assert np.array_equal(result["label"], grown(MASK))
        assert np.array_equal(result["image"], grow(wrap(image)))


def test_masks_of_floats_are_never_blended(grow):
    share, one_hot = (MASK > 0).astype(np.float32), np.eye(8, dtype=np.float32)[MASK]
    assert np.array_equal(grow(PLANES, torch.from_numpy(share)[None])[1], grown(share[None]))
    assert np.array_equal(grow(IMAGE, share[..., None])[1], grown(share[..., None], -2))
    assert np.array_equal(grow(IMAGE, one_hot)[1], grown(one_hot, -2))


def test_grey_frames_are_all_pictures_and_many_cells_are_a_mask(grow):
    first, second = IMAGE[..., 0], IMAGE[..., 1]
    assert np.array_equal(grow([first, second])[1], grow(second))
    assert np.array_equal(grow({"left_image": first, "right_image": MASK})["right_image"], grow(MASK))
    cells = np.arange(100, dtype=np.uint8).reshape(10, 10).repeat(4, 0).repeat(6, 1)
    assert np.array_equal(grow(first, cells)[1], grown(cells))


@pytest.mark.parametrize("shape", [(2, 40, 60), (40, 60, 2)])
def test_flow_without_a_name_is_refused(flip, shape):
    with pytest.raises(ValueError, match="OpticalFlow"):
        flip(IMAGE, IMAGE, RNG.random(shape, np.float32))


def test_bytes_in_wide_integers_keep_their_white(recipe):
    assert np.array_equal(recipe("T.RandomInvert(1)")(IMAGE.astype(np.int64)), 255 - IMAGE)


@dataclasses.dataclass(frozen=True)
class Target:
    mask: object
    name: str


@pytest.mark.parametrize("record", [Target, types.SimpleNamespace])
def test_the_fields_of_a_record_move(grow, record):
    given, settings = record(mask=MASK, name="a"), record(mask=None, name="b")
    _, target, same = grow(IMAGE, given, settings)
    assert (type(target), target.name) == (record, "a")
    assert np.array_equal(target.mask, grown(MASK))
    assert given.mask is MASK
    assert same is settings


def test_a_remedy_is_given_in_python_too(grow):
    with pytest.raises(moondog.Error, match=r"moondog\.BoundingBoxes\(data, format"):
        grow({"image": IMAGE, "bboxes": [[5, 5, 20, 15]]})
    with pytest.raises(moondog.Error, match=r"moondog\.Image\(data, range"):
        grow(IMAGE.astype(np.float32))


@pytest.mark.parametrize("kind", [np.asarray, PIL.Image.fromarray])
def test_a_mask_in_colours_needs_no_name(grow, kind):
    painted = np.zeros_like(IMAGE)
    painted[5:15, 5:20] = (128, 64, 0)
    expected = painted[:, ::-1].repeat(2, axis=0).repeat(2, axis=1)
    np.testing.assert_array_equal(grow(kind(IMAGE), kind(painted))[1], expected)
    dark = IMAGE // 8  # has few values too, as the first of a pair in low light
    assert np.asarray(grow(kind(IMAGE), kind(dark))[1]).min() > 200
