"""moondog.convert beside timm."""

import numpy as np
import PIL.Image
import pytest
import torch
from timm.data import auto_augment, create_transform, random_erasing, transforms

import moondog

pytestmark = pytest.mark.usefixtures("seeded")

LEVEL = 1 / 255 / 0.224  # of a normalized picture


@pytest.fixture
def pil(photo):
    return PIL.Image.fromarray(photo)


def draws(transform, picture, count):
    return np.array([np.asarray(transform(picture), np.float32) for _ in range(count)])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"interpolation": "bicubic", "crop_pct": 0.95},
        {"crop_mode": "squash", "mean": (0.5, 0.5, 0.5), "std": (0.5, 0.5, 0.5)},
        {"crop_mode": "border", "crop_border_pixels": 3, "crop_pct": 1},
        {"input_size": (3, 24, 40)},
        {"input_size": (3, 20, 24), "crop_pct": 1, "interpolation": "nearest"},
        {"is_training": True, "no_aug": True},
        {"use_prefetcher": True},
        {"normalize": False},
    ],
    ids=str,
)
def test_evaluation_gives_the_same_tensor(options, pil):
    pipeline = create_transform(**{"input_size": 32, **options})
    ours, theirs = moondog.convert(pipeline)(pil), pipeline(pil)
    assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
    assert (ours.float() - theirs.float()).abs().max() <= 1.01 * (1 if theirs.dtype == torch.uint8 else LEVEL)


def test_the_source_of_the_usual_training():
    pipeline = create_transform(
        224, True, auto_augment="rand-m9-mstd0.5-inc1", interpolation="bicubic", re_prob=0.25, re_mode="pixel"
    )
    assert moondog.convert(pipeline).source.split("\n\n")[1] == (
        "return T.Compose {\n"
        '  T.RandomResizedCrop(224, { interpolation = "bicubic" }),\n'
        "  T.RandomHorizontalFlip(),\n"
        "  T.TimmRandAugment {\n"
        "    magnitude = 9,\n"
        '    ops = "increasing",\n'
        "    magnitude_std = 0.5,\n"
        '    interpolation = "bicubic",\n'
        "    fill = { 124, 116, 104 },\n"
        "  },\n"
        "  T.ToModelInput(),\n"
        '  T.TimmRandomErasing { p = 0.25, mode = "pixel" },\n'
        "}\n"
    )


@pytest.mark.parametrize("magnitude", [0, 3.3, 10, 14])
@pytest.mark.parametrize("name", sorted(set(auto_augment.NAME_TO_OP) - {"GaussianBlurRand"}))
def test_each_operation_gives_the_same_pixels(name, magnitude, pil):
    """Many go either way, so each of timm's results must be among ours, and the reverse."""
    settings = {
        "interpolation": PIL.Image.BILINEAR,
        "img_mean": (9, 80, 200),
        "translate_const": 17,
        "magnitude_max": 15,
    }
    policy = auto_augment.RandAugment([auto_augment.AugmentOp(name, 1, magnitude, settings)], 1)
    ours, theirs = (np.unique(draws(each, pil, 16), axis=0) for each in (moondog.convert(policy), policy))
    differences = np.abs(ours[:, None] - theirs).reshape(len(ours), len(theirs), -1)
    # PIL does not blend the rim of a moved picture with the fill.
    worst = np.quantile(differences, 0.93 if name.startswith(("Rotate", "Shear", "Translate")) else 1, axis=2)
    # A factor above 2 doubles the level by which the gray that it starts from may differ.
    magnifies = magnitude > 10 and name.startswith(("Color", "Contrast"))
    assert max(worst.min(0).max(), worst.min(1).max()) <= (2 if magnifies or name.startswith("Sharpness") else 1)


@pytest.mark.parametrize(
    "config",
    [
        "rand-m9-mstd0.5-inc1",
        "rand-m4-n3-p0.8-mstd101",
        "rand-m12-mstd3-mmax14-inc1",
        "rand-m9-n3-t3aw",
        "original-mstd0.5",
        "v0r",
        "3a",
        "augmix-m5-w4-d2",
        "augmix-m8-b1",
    ],
)
def test_policies_have_the_same_distribution(config, pil, assert_same_distribution):
    policy = create_transform(64, True, auto_augment=config, interpolation="random").transforms[2]
    ours, theirs = (draws(each, pil, 500) for each in (moondog.convert(policy), policy))
    for measure in (lambda made: np.abs(made - np.asarray(pil)).mean((1, 2, 3)), lambda made: made.mean((1, 2, 3))):
        # Results that recur may differ by a level, which must not count as another distribution.
        assert_same_distribution(*(measure(each) + np.random.normal(0, 2, 500) for each in (ours, theirs)))


@pytest.mark.parametrize(
    "options",
    [{}, {"mode": "pixel", "max_count": 3}, {"mode": "rand", "min_count": 2, "min_aspect": 2, "max_aspect": 5}],
    ids=str,
)
def test_erasing_has_the_same_distribution(options, assert_same_distribution):
    erasing, ones = random_erasing.RandomErasing(0.8, device="cpu", **options), torch.ones(3, 40, 56)
    recipe = moondog.convert(erasing)
    ours, theirs = draws(recipe, ones, 500), draws(lambda picture: erasing(picture.clone()), ones, 500)
    for measure in (
        lambda made: (made != 1).sum((1, 2, 3)),
        lambda made: (made != 1).any((1, 3)).sum(1),
        lambda made: made.min((1, 2, 3)),
    ):
        assert_same_distribution(measure(ours), measure(theirs))


@pytest.mark.parametrize("by_area", [False, True])
def test_resizing_has_the_same_distribution(by_area, pil, assert_same_distribution):
    resize = transforms.ResizeKeepRatio((30, 50), 0.3, "random", 0.7, (0.5, 2), by_area, 0.6, (0.5, 3))
    ours, theirs = (np.array([each(pil).size for _ in range(500)]) for each in (moondog.convert(resize), resize))
    for side in (0, 1):
        assert_same_distribution(ours[:, side], theirs[:, side])


@pytest.mark.parametrize("kind", [transforms.CenterCropOrPad, transforms.RandomCropOrPad])
@pytest.mark.parametrize("options", [{"fill": 7}, {"padding_mode": "reflect"}], ids=str)
def test_crops_reach_the_same_places(kind, options):
    step = kind((6, 7), **options)
    recipe = moondog.convert(step)
    for height, width in ((5, 10), (9, 4), (7, 8)):
        picture = torch.arange(height * width, dtype=torch.uint8).reshape(1, height, width)
        assert np.array_equal(*(np.unique(draws(each, picture, 200), axis=0) for each in (recipe, step)))


@pytest.mark.parametrize(
    "options",
    [
        {"interpolation": "random", "re_prob": 1, "re_count": 2, "vflip": 0.5},
        {"train_crop_mode": "rkrc", "color_jitter_prob": 0.5, "grayscale_prob": 0.2, "gaussian_blur_prob": 0.5},
        {"train_crop_mode": "rkrr", "auto_augment": "augmix"},
        {"auto_augment": "rand", "separate": True},
    ],
    ids=str,
)
def test_training_gives_the_same_kind(options, pil):
    result = moondog.convert(create_transform(32, True, **options))(pil)
    assert (type(result), result.dtype, result.shape) == (torch.Tensor, torch.float32, (3, 32, 32))


def test_its_other_conversions(pil):
    for step in (transforms.ToNumpy(), transforms.ToTensor(), transforms.MaybeToTensor()):
        ours, theirs = moondog.convert(step)(pil), step(pil)
        assert (type(ours), ours.dtype) == (type(theirs), theirs.dtype)
        assert np.allclose(ours, theirs)


def test_what_cannot_be_converted_is_named():
    uneven = auto_augment.RandAugment([auto_augment.AugmentOp("Rotate", 1), auto_augment.AugmentOp("Invert", 0.2)])
    changed = auto_augment.rand_augment_transform("rand", {})
    changed.ops[0].aug_fn = lambda picture, **_: picture
    with pytest.raises(moondog.Error, match=r"(?s)1, RandAugment.*Invert.*2, RandAugment.*not timm's.*3, RandomPad"):
        moondog.convert([uneven, changed, transforms.RandomPad((3, 8, 8))])
