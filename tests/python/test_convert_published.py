"""The steps and parameters of public projects, each run beside its converted recipe."""

import albumentations as A
import cv2
import numpy as np
import PIL.Image
import pytest
import torch
from timm.data import create_transform
from torchvision import transforms

import moondog

pytestmark = pytest.mark.filterwarnings("ignore:ShiftScaleRotate is a special case")


def cell_detection():
    """After implausibleDeniability/sartorius_instance_segmentation."""
    move = A.ShiftScaleRotate(0.2, 0.4, p=0.7)
    steps = [A.HorizontalFlip(), A.VerticalFlip(), move, A.Normalize((0.485,), (0.229,)), A.ToTensorV2()]
    return A.Compose(steps, A.BboxParams("pascal_voc", ["category_ids"]))


def polyp_segmentation():
    """After hung8110999/NeoPolyp, at a smaller size."""
    flips = [A.HorizontalFlip(), A.VerticalFlip()]
    changes = [A.RandomBrightnessContrast(p=0.3), A.ShiftScaleRotate(0.05, 0.05, 20), A.GaussianBlur(p=0.2)]
    return A.Compose([A.Resize(96, 96), *flips, *changes, A.Normalize(), A.ToTensorV2()])


def plate_reading():
    """After ankandrew/fast-plate-ocr, for gray pictures."""
    move = A.ShiftScaleRotate(0.02, (-0.35, 0.05), 10, border_mode=cv2.BORDER_CONSTANT, fill=(0, 0, 0), p=1)
    holes = [
        A.CoarseDropout((1, 11), (1, 5), (1, 5), p=0.3),
        A.PixelDropout(0.02, p=0.2),
        A.GridDropout(0.3, fill="random", p=0.2),
    ]
    tones = A.RandomBrightnessContrast(0.1, 0.1, p=1)
    return A.Compose([move, tones, A.GaussianBlur(sigma_limit=(0.2, 0.5), p=0.25), A.OneOf(holes, p=0.7)])


def contrastive_views():
    """After SeiEinFisch/STiDS-Tree-Cover-Segmentation, at a smaller size."""
    frame = [transforms.RandomResizedCrop(64, (0.2, 1)), transforms.RandomHorizontalFlip()]
    colours = [
        transforms.RandomApply([transforms.ColorJitter(0.4, 0.4, 0.4, 0.1)], 0.8),
        transforms.RandomGrayscale(0.2),
    ]
    ending = [transforms.ToTensor(), transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))]
    return transforms.Compose([*frame, *colours, transforms.RandomApply([transforms.GaussianBlur(23)]), *ending])


def imagenet_training():
    """After facebookresearch/deit, at a smaller size."""
    policy = "rand-m9-mstd0.5-inc1"
    return create_transform(64, True, auto_augment=policy, interpolation="bicubic", re_prob=0.25, re_mode="pixel")


def as_numbers(value):
    return np.asarray(value, float) if len(value) else np.zeros(1)


@pytest.mark.usefixtures("seeded")
@pytest.mark.parametrize(
    "make", [cell_detection, polyp_segmentation, plate_reading, contrastive_views, imagenet_training]
)
def test_it_gives_the_same_kinds_and_distributions(make, photo, assert_same_distribution):
    gray = np.ascontiguousarray(photo[..., 0])
    named = {
        cell_detection: {"image": gray, "bboxes": [[5, 5, 30, 25], [70, 50, 80, 58]], "category_ids": [1, 2]},
        polyp_segmentation: {"image": photo, "mask": gray // 100},
        plate_reading: {"image": gray},
    }.get(make)
    pipeline = make()
    if named:
        pipeline.set_random_seed(0)
    ours, theirs = (
        [each(**named) if named else {"image": each(PIL.Image.fromarray(photo))} for _ in range(400)]
        for each in (moondog.convert(pipeline), pipeline)
    )
    assert ours[0].keys() == theirs[0].keys()
    for key, value in theirs[0].items():
        assert type(ours[0][key]) is type(value)
        if isinstance(value, np.ndarray | torch.Tensor):
            assert (ours[0][key].shape, ours[0][key].dtype) == (value.shape, value.dtype)
        for measure in (np.sum, np.ptp) if isinstance(value, list) else (np.mean, np.std):
            sides = np.array([[measure(as_numbers(each[key])) for each in side] for side in (ours, theirs)])
            # Results that recur may differ by a level, which must not count as another distribution.
            level = np.ptp(as_numbers(value)) / 255
            assert_same_distribution(*sides + np.random.normal(0, level, sides.shape))
