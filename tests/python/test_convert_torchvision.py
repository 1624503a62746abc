"""moondog.convert beside torchvision."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
import torch
from torchvision import models, tv_tensors
from torchvision import transforms as v1
from torchvision.transforms import InterpolationMode, v2

import moondog

pytestmark = pytest.mark.filterwarnings("ignore:The transform `.*` is deprecated")

IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
REQUIRED = {
    "size": 32, "mean": [0.5], "std": [0.5], "degrees": 10, "padding": 2, "kernel_size": 3, "bits": 3,
    "threshold": 128, "sharpness_factor": 2, "transforms": [v2.RandomHorizontalFlip()], "lambd": abs,
    "dtype": torch.float32, "transformation_matrix": torch.eye(2), "mean_vector": torch.zeros(2), "quality": 50,
    "format": "XYXY", "min_size": 20, "max_size": 40, "target_size": (30, 40), "num_samples": 2,
    "clamping_mode": "hard",
}  # fmt: skip
CLASSES = [
    each
    for module in (v1, v2)
    for each in vars(module).values()
    if inspect.isclass(each)
    and "__call__" in dir(each)
    and not issubclass(each, InterpolationMode | v1.AutoAugmentPolicy)
]


def steps_of(pipeline):
    return [line.strip().removesuffix(",") for line in moondog.convert(pipeline).source.splitlines()[4:-1]]


def assert_alike(ours, theirs, most=0.0, mean=None):
    assert type(ours) is type(theirs) or (isinstance(ours, PIL.Image.Image) and ours.mode == theirs.mode)
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    difference = np.abs(ours.astype(float) - theirs)
    assert difference.max() <= most if mean is None else difference.mean() <= mean


@pytest.fixture
def pil(photo):
    return PIL.Image.fromarray(photo)


@pytest.fixture
def tensor(photo):
    return torch.tensor(photo).permute(2, 0, 1)


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: ("v2." if ".v2." in kind.__module__ else "") + kind.__name__)
def test_every_transform_converts_or_is_refused_by_name(kind):
    parameters = inspect.signature(kind).parameters
    step = kind(
        **{name: REQUIRED[name] for name, each in parameters.items() if each.default is each.empty and name in REQUIRED}
    )
    if kind.__name__ in ("Lambda", "LinearTransformation", "Transform"):
        with pytest.raises(moondog.Error, match=f"step 1, {kind.__name__}: "):
            moondog.convert([step])
    elif kind.__name__ in ("ToTensor", "PILToTensor", "ToPILImage", "ToImage", "ToPureTensor", "ConvertImageDtype"):
        assert steps_of(step)[0].startswith(("T.ToDtype", "T.ToModelInput", "T.Identity"))
    else:
        assert f"T.{kind.__name__}" in moondog.convert(step).source


def test_the_source_reads_as_a_person_would_write_it():
    pipeline = v1.Compose([
        v1.RandomResizedCrop(96, scale=(0.2, 1.0), ratio=(2 / 3, 1.5), interpolation=InterpolationMode.BICUBIC),
        v1.RandomApply([v1.ColorJitter(0.4, 0.4, hue=0.1)], p=0.8),
        v1.RandomRotation(15),
        v1.Compose([v1.RandomHorizontalFlip(), v1.ToTensor()]),
        v1.Normalize(**IMAGENET),
    ])  # fmt: skip
    assert moondog.convert(pipeline).source == (
        'local md = require "moondog"\n'
        "local T = md.transforms\n"
        "\n"
        "return T.Compose {\n"
        '  T.RandomResizedCrop(96, { scale = { 0.2, 1 }, ratio = { 2 / 3, 1.5 }, interpolation = "bicubic" }),\n'
        "  T.RandomApply { T.ColorJitter { brightness = 0.4, contrast = 0.4, hue = 0.1 }, p = 0.8 },\n"
        "  T.RandomRotation(15),\n"
        "  T.RandomHorizontalFlip(),\n"
        "  T.ToModelInput(),\n"
        "}\n"
    )


# The last number is the most that a value may differ by, in levels.
FIXED = [
    (lambda t: t.Resize(31), 1),
    (lambda t: t.Resize((25, 50), InterpolationMode.BICUBIC), 1),
    (lambda t: t.Resize(20, antialias=False), 1),
    (lambda t: t.Resize(20, InterpolationMode.NEAREST), 0),
    (lambda t: t.Resize(30, max_size=35), 1),
    (lambda t: t.CenterCrop((70, 41)), 0),
    (lambda t: t.Pad((1, 2, 3, 4), fill=(9, 8, 7)), 0),
    (lambda t: t.Pad(3, fill=200), 0),
    (lambda t: t.Pad((2, 5), padding_mode="reflect"), 0),
    (lambda t: t.RandomCrop((64, 88), padding=2, fill=30), 0),
    (lambda t: t.RandomVerticalFlip(1), 0),
    (lambda t: t.ColorJitter(brightness=(1.3, 1.3)), 1),
    (lambda t: t.ColorJitter(contrast=(0.6, 0.6)), 1),
    (lambda t: t.Grayscale(3), 1),
    (lambda t: t.Grayscale(), 1),
    (lambda t: t.GaussianBlur((3, 7), 1.5), 1),
    (lambda t: t.RandomPosterize(3, 1), 0),
    (lambda t: t.RandomSolarize(100, 1), 0),
    (lambda t: t.RandomEqualize(1), 0),
    (lambda t: t.RandomAutocontrast(1), 1),
    (lambda t: t.RandomAdjustSharpness(2, 1), 1),
    (lambda t: t.RandomRotation((90, 90), expand=True), 0),
    (lambda t: t.RandomChoice([t.RandomInvert(1), t.CenterCrop(3)], [1, 0]), 0),
]


@pytest.mark.parametrize("library", [v1, v2], ids=["v1", "v2"])
@pytest.mark.parametrize(("make", "levels"), FIXED)
def test_fixed_steps_give_the_same_pixels_and_kinds(library, make, levels, pil, tensor):
    step = make(library)
    recipe = moondog.convert(step)
    assert_alike(recipe(pil), step(pil), levels)
    if library is v2:
        assert_alike(recipe(tv_tensors.Image(tensor)), step(tv_tensors.Image(tensor)), levels)
    if library is v2 or not isinstance(getattr(step, "fill", 0), tuple):  # which v1 refuses for tensors
        assert_alike(recipe(tensor), step(tensor), levels)


@pytest.mark.parametrize(
    "steps",
    [
        [v1.ToTensor()],
        [v1.PILToTensor()],
        [v1.PILToTensor(), v1.ConvertImageDtype(torch.float64)],
        [v1.ToTensor(), v1.Normalize([0.5], [0.25])],
        [v1.ToTensor(), v1.Resize(20, antialias=False), v1.Normalize(**IMAGENET, inplace=True)],
        [v1.Grayscale(), v1.ToTensor(), v1.Normalize((0.1307,), (0.3081,))],
        [v1.ToTensor(), v1.RandomSolarize(0.5, 1), v1.ToPILImage()],
        [v2.ToImage()],
        [v2.ToImage(), v2.ToTensor()],
        [v2.ToImage(), v2.ToDtype(torch.float32)],
        [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(**IMAGENET)],
        [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(**IMAGENET), v2.ToPureTensor()],
        [v2.ToTensor(), v2.Normalize(**IMAGENET), v2.RandomErasing(0)],
    ],
)
def test_conversions_give_the_same_kinds(steps, pil):
    pipeline = v1.Compose(steps)
    theirs = pipeline(pil)
    assert_alike(moondog.convert(pipeline)(pil), theirs, 1 if isinstance(theirs, PIL.Image.Image) else 0.02)


def test_arrays_become_tensors_and_pil_images(photo):
    for pipeline in (v1.ToTensor(), v1.Compose([v1.ToPILImage(), v1.CenterCrop(9)]), v2.ToImage()):
        for array in (photo, photo[..., 0]):
            assert_alike(moondog.convert(pipeline)(array), pipeline(array), 1e-6)
    floats = photo.astype(np.float32)
    assert_alike(moondog.convert(v1.ToTensor())(floats), v1.ToTensor()(floats))


def test_what_torchvision_would_read_otherwise_is_refused(pil):
    recipe = moondog.convert(v1.ToTensor())
    with pytest.raises(TypeError, match="mode P"):
        recipe(pil.convert("P"))
    with pytest.raises(TypeError, match="scales only uint8"):
        recipe(np.ones((4, 4), np.int32))


def test_colours_after_normalize_get_a_warning():
    with pytest.warns(UserWarning, match=r"step 3\.1, ColorJitter: torchvision takes normalized values"):
        recipe = moondog.convert([v1.ToTensor(), v1.Normalize(**IMAGENET), v1.RandomApply([v1.ColorJitter(0.2)])])
    assert "    -- torchvision takes normalized values" in recipe.source


def test_the_source_follows_where_pil_images_are():
    resize = v1.Resize(20, InterpolationMode.NEAREST, antialias=False)
    assert steps_of([resize, v1.PILToTensor(), resize]) == [
        'T.Resize(20, { interpolation = "nearest-exact" })',
        'T.Resize(20, { interpolation = "nearest", antialias = false })',
    ]


def test_modules_and_crops(pil, tensor):
    modules = torch.nn.Sequential(
        v1.CenterCrop(10), torch.nn.Identity(), v1.RandomApply(torch.nn.ModuleList([v1.Pad(1)]), 1)
    )
    assert_alike(moondog.convert(modules)(tensor), modules(tensor))
    for step in (v1.FiveCrop(8), v2.TenCrop(8)):
        crops = moondog.convert(step)(pil)
        assert isinstance(crops, tuple)
        for ours, theirs in zip(crops, step(pil), strict=True):
            assert_alike(ours, theirs)


@pytest.mark.parametrize(
    "weights",
    [
        models.ResNet50_Weights.DEFAULT,
        models.EfficientNet_B0_Weights.DEFAULT,
        models.segmentation.FCN_ResNet50_Weights.DEFAULT,
        models.detection.FasterRCNN_ResNet50_FPN_Weights.DEFAULT,
    ],
    ids=str,
)
def test_presets(weights, pil, tensor):
    preset = weights.transforms()
    for picture in (pil, tensor):
        assert_alike(moondog.convert(preset)(picture), preset(picture), 2.01 / 255 / 0.224)


def test_the_preset_for_flow_takes_two_pictures(tensor):
    preset = models.optical_flow.Raft_Small_Weights.DEFAULT.transforms()
    for ours, theirs in zip(
        moondog.convert(preset)(tensor, tensor.flip(1)), preset(tensor, tensor.flip(1)), strict=True
    ):
        assert_alike(ours, theirs, 1e-6)


def test_a_target_keeps_its_types_and_fills(pil):
    target = {
        "boxes": tv_tensors.BoundingBoxes([[5.0, 6, 30, 40], [0, 0, 0.5, 0.5]], format="XYXY", canvas_size=(60, 84)),
        "labels": torch.tensor([3, 4]),
    }
    mask = tv_tensors.Mask(torch.ones(60, 84, dtype=torch.uint8))
    for last in (v2.Identity(), v2.ToPureTensor()):
        for fill in (255, {tv_tensors.Image: (1, 2, 3), "others": 7}):
            pipeline = v2.Compose([
                v2.ToImage(),
                v2.Pad(2, fill=fill),
                v2.RandomHorizontalFlip(1),
                v2.SanitizeBoundingBoxes(),
                v2.ToDtype({tv_tensors.Image: torch.float32, tv_tensors.Mask: torch.int64, "others": None}, scale=True),
                last,
            ])  # fmt: skip
            ours, theirs = moondog.convert(pipeline)(pil, target, mask), pipeline(pil, target, mask)
            assert_alike(ours[0], theirs[0], 1e-6)
            assert_alike(ours[1]["boxes"], theirs[1]["boxes"])
            assert_alike(ours[1]["labels"], theirs[1]["labels"])
            assert_alike(ours[2], theirs[2])


def test_arguments_that_are_stored_in_another_form(tensor):
    jitter = v2.ScaleJitter((30, 90), (1, 1))
    assert moondog.convert(jitter)(tensor).shape == jitter(tensor).shape
    assert steps_of(
        [v2.RandomErasing(value="random"), v2.RandomIoUCrop(sampler_options=[0.5, 1]), v2.MixUp(num_classes=3)]
    ) == [
        'T.RandomErasing { value = "random" }',
        "T.RandomIoUCrop { sampler_options = { 0.5, 1 } }",
        "T.MixUp { num_classes = 3 }",
    ]


def test_all_steps_that_cannot_be_converted_are_listed():
    class Resize(v1.Resize):
        pass

    pipeline = v1.Compose([
        Resize(3),
        v1.RandomApply([v1.CenterCrop(2), v1.Lambda(abs), lambda x: x, v1.ToTensor()]),
        v1.Resize(3, InterpolationMode.HAMMING),
        v2.CutMix(labels_getter=lambda batch: batch[1]),
        v1.ToTensor,
        v1.Compose(step for step in [v1.Pad(1)]),
    ])  # fmt: skip
    with pytest.raises(moondog.Error) as caught:
        moondog.convert(pipeline)
    assert caught.value.status == "argument"
    expected = [
        "step 1, Resize: it is a subclass of Resize",
        "step 2.2, Lambda: its function is Python",
        "step 2.3, <lambda>: it is a Python function",
        "step 2.4, ToTensor: it would change the kind of the result by chance",
        'step 3, Resize: unknown interpolation "hamming"',
        "step 4, CutMix: its labels_getter holds a Python function",
        "step 5, ToTensor: it is a class",
        "step 6, Compose: its transforms are no list",
    ]
    for line, start in zip(caught.value.message.splitlines()[1:], expected, strict=True):
        assert line.strip().startswith(start)


def test_it_serves_every_host(classes, pil, tmp_path):
    from torchvision.datasets import ImageFolder

    for i, last in enumerate(([v1.Normalize(**IMAGENET), v1.RandomErasing(1)], [])):
        recipe = pickle.loads(pickle.dumps(moondog.convert([v1.RandomResizedCrop(8), v1.ToTensor(), *last])))
        workers = torch.utils.data.DataLoader(ImageFolder(classes, recipe), batch_size=5, num_workers=2)
        for loader in (workers, moondog.Loader(classes, recipe, batch_size=5)):
            assert [(images.shape, images.dtype) for images, _ in loader] == [((5, 3, 8, 8), torch.float32)] * 2
        (tmp_path / "recipe.lua").write_text(recipe.source)
        for command, output in (("run", f"out{i}"), ("preview", f"sheet{i}.png")):
            subprocess.run(["moondog", command, tmp_path / "recipe.lua", classes, "-o", tmp_path / output], check=True)
        assert np.asarray(PIL.Image.open(sorted((tmp_path / f"out{i}/light").iterdir())[0])).mean() > 100


def test_converting_draws_nothing_from_torch():
    before = torch.get_rng_state()
    moondog.convert(v1.RandomCrop(4))
    assert torch.equal(before, torch.get_rng_state())


def test_no_other_library_is_imported():
    code = """
import sys, moondog
assert not {"torch", "torchvision", "albumentations", "timm", "cv2"} & set(sys.modules)
import torchvision
moondog.convert(torchvision.transforms.Resize(3))
assert not {"albumentations", "timm", "cv2"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
