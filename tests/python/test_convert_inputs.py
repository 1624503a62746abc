"""A converted pipeline beside its original, on the kinds of input that real data sets have."""

import numpy as np
import PIL.Image
import pytest
import torch

import moondog

A = pytest.importorskip("albumentations", reason="library: Albumentations")
tv_tensors = pytest.importorskip("torchvision.tv_tensors", reason="library: torchvision")
v2 = pytest.importorskip("torchvision.transforms.v2", reason="library: torchvision")


def both(pipeline, *values, **named):
    return pipeline(*values, **named), moondog.convert(pipeline)(*values, **named)


def test_a_list_of_masks_keeps_its_length_when_a_box_is_dropped(photo):
    pipeline = A.Compose([A.Crop(0, 0, 40, 40)], A.BboxParams("pascal_voc", ["labels"]))
    masks, boxes = [photo[..., 0] // 64, photo[..., 1] // 64], [[1, 1, 9, 9], [50, 50, 60, 58]]
    theirs, ours = both(pipeline, image=photo, masks=masks, bboxes=boxes, labels=[1, 2])
    assert ours["labels"] == theirs["labels"] == [1] and np.array_equal(ours["masks"], theirs["masks"])


@pytest.mark.parametrize("mode", ["image", "min_max_per_channel"])
def test_a_clip_is_normalized_as_a_whole(photo, mode):
    theirs, ours = both(A.Compose([A.Normalize(normalization=mode)]), images=np.stack([photo, photo // 3]))
    np.testing.assert_allclose(ours["images"], theirs["images"], atol=1e-3)


def test_a_signed_scan_and_a_mask_in_colours_are_padded(photo):
    scan = photo[..., 0].astype(np.int16) * 8 - 1000
    theirs, ours = both(A.Compose([A.Pad(2, fill=-1024, fill_mask=(255, 0, 0))]), image=scan, mask=photo)
    assert ours["image"].dtype == np.int16 and all(np.array_equal(ours[key], theirs[key]) for key in theirs)


def test_the_mistakes_that_albumentations_catches_are_caught(photo):
    resize = moondog.convert(A.Compose([A.Resize(16, 16)]))
    with pytest.raises(moondog.Error, match="mask is 84x60"):
        resize(image=photo, mask=photo[..., 0].T)
    for named in ({"image": None}, {"img": photo}):
        with pytest.raises(TypeError, match="image is"):
            resize(**named, mask=photo[..., 0])
    assert moondog.convert(A.Compose([A.Resize(16, 16)], is_check_shapes=False))(image=photo, mask=photo[..., 0].T)
    with pytest.raises(moondog.Error, match="Call it"):
        moondog.convert([A.HorizontalFlip])


def test_an_edited_source_is_called_as_the_pipeline_was(photo):
    recipe = moondog.convert(A.Compose([A.Resize(16, 16), A.ToTensorV2()]))
    edited = recipe.with_source(recipe.source.replace("16", "8"))
    assert [each(image=photo)["image"].size() for each in (recipe, edited)] == [(3, 16, 16), (3, 8, 8)]


def test_a_mask_made_of_a_pil_image_gets_its_fill(photo):
    mask = tv_tensors.Mask(PIL.Image.fromarray(photo[..., 0] // 64))
    theirs, ours = both(v2.Pad(3, {tv_tensors.Image: 0, tv_tensors.Mask: 255}), PIL.Image.fromarray(photo), mask)
    assert torch.equal(ours[1], theirs[1])


def test_a_tensor_of_two_dimensions_is_transformed():
    assert torch.equal(
        *both(v2.Compose([v2.RandomHorizontalFlip(1), v2.CenterCrop(2)]), torch.arange(12).reshape(3, 4))
    )


@pytest.mark.parametrize("step", [v2.RGB(), v2.Grayscale(), v2.Grayscale(3)])
def test_pil_steps_drop_alpha(photo, step):
    theirs, ours = both(v2.Compose([step, v2.PILToTensor()]), PIL.Image.fromarray(photo).convert("RGBA"))
    torch.testing.assert_close(ours, theirs, atol=1, rtol=0)


@pytest.mark.parametrize("ending", [[v2.PILToTensor()], [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]])
def test_a_pil_mask_becomes_a_tensor_as_the_picture_does(photo, ending):
    mask = PIL.Image.fromarray(np.where(photo[..., 0] > 128, 255, 0).astype(np.uint8))
    theirs, ours = both(v2.Compose(ending), PIL.Image.fromarray(photo), mask)
    assert type(ours[1]) is type(theirs[1])
    torch.testing.assert_close(ours[1], theirs[1])


@pytest.mark.parametrize("mode", ["L", "RGBA"])
def test_statistics_for_other_channels_are_refused(photo, mode):
    steps = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize([0.5] * 3, [0.2] * 3)]
    with pytest.raises(ValueError, match="Normalize is for 3 channels"):
        moondog.convert(v2.Compose(steps))(PIL.Image.fromarray(photo).convert(mode))
