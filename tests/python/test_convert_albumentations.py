"""moondog.convert beside Albumentations."""

import inspect
import pickle
import subprocess

import albumentations as A
import cv2
import numpy as np
import pytest
import torch

import moondog

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:albumentations")

REQUIRED = {
    "height": 24, "width": 32, "size": (24, 32), "min_max_height": (20, 40), "num_grid_xy": (3, 3), "magnitude": 3,
    "font_path": "font.ttf", "min_zyx": (1, 1, 1), "padding": 1,
}  # fmt: skip
ONE_OF_TWO = {
    "ConstrainedCoarseDropout": {"mask_indices": [1]},
    "CropAndPad": {"px": 3},
    "LongestMaxSize": {"max_size": 40},
    "SmallestMaxSize": {"max_size": 40},
    "CenterCrop3D": {"size": (1, 1, 1)},
    "RandomCrop3D": {"size": (1, 1, 1)},
    "PadIfNeeded3D": {"min_zyx": (1, 1, 1)},
}
CLASSES = [
    each
    for each in vars(A).values()
    if inspect.isclass(each)
    and issubclass(each, A.BasicTransform)
    and (each is A.NoOp or ".core." not in each.__module__)
]
REFUSED = {"Lambda", "TextImage", "CubicSymmetry"} | {each.__name__ for each in CLASSES if each.__name__.endswith("3D")}


def required_arguments(kind):
    parameters = inspect.signature(kind.__init__).parameters
    given = {
        name: REQUIRED[name] for name, each in parameters.items() if each.default is each.empty and name in REQUIRED
    }
    return given | ONE_OF_TWO.get(kind.__name__, {})


def assert_alike(ours, theirs, most=0.0):
    assert type(ours) is type(theirs)
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, list):
        for our, their in zip(ours, theirs, strict=True):
            assert_alike(our, their, most)
    elif hasattr(theirs, "shape"):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        assert np.allclose(np.asarray(ours, float), np.asarray(theirs, float), rtol=0, atol=most + 1e-4)
    else:
        assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.fixture
def mask(photo):
    return photo[..., 0] // 64


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_every_transform_converts_or_is_refused_by_name(kind, photo, mask, tmp_path):
    given = required_arguments(kind)
    pipeline = A.Compose([kind(**given, p=1)])
    if kind.__name__ in REFUSED:
        with pytest.raises(moondog.Error, match=f"step 1, {kind.__name__}: "):
            moondog.convert(pipeline)
        return
    recipe = moondog.convert(pipeline)
    assert f"A.{kind.__name__}" in recipe.source
    for name, parameter in inspect.signature(kind.__init__).parameters.items():
        is_default = name not in ("p", *given) and parameter.default is not None  # it stores what it made of a None
        assert not (is_default and f" {name} = " in recipe.source)
    if kind is A.FromFloat:
        photo = photo / np.float32(255)
    try:
        theirs = pipeline(image=photo, mask=mask)
    except (KeyError, ValueError):  # it needs boxes or further pictures
        return
    ours = recipe(image=photo, mask=mask)
    for key in theirs:
        assert (type(ours[key]), ours[key].dtype, ours[key].ndim) == (
            type(theirs[key]),
            theirs[key].dtype,
            theirs[key].ndim,
        )
    A.save(pipeline, tmp_path / "saved.json")
    assert moondog.convert(tmp_path / "saved.json").source == recipe.source


def test_the_source_reads_as_a_person_would_write_it():
    pipeline = A.Compose(
        [
            A.Resize(20, 30, interpolation=cv2.INTER_CUBIC),
            A.OneOf([A.Blur(5), A.Compose([A.RGBShift(10, p=1)], p=0.1)], p=0.3),
            A.ShiftScaleRotate(0.1, 0.2, border_mode=cv2.BORDER_REFLECT_101),
            A.Affine(scale=(0.5, 1), translate_percent={"x": (0, 0.1), "y": 0}),
            A.SelectiveChannelTransform([A.InvertImg()], channels=[1]),
            A.OneOrOther(A.HorizontalFlip(), A.VerticalFlip(), p=1 / 3),
            A.Normalize(),
            A.ToTensorV2(),
        ],
        bbox_params=A.BboxParams("coco", ["names"], filter_invalid_bboxes=True),
        additional_targets={"right": "image"},
    )
    assert moondog.convert(pipeline).source == (
        'local A = require "moondog.albumentations"\n'
        "\n"
        "return A.Compose {\n"
        "  A.Resize(20, 30, { interpolation = A.INTER_CUBIC }),\n"
        "  A.OneOf {\n"
        "    A.Blur { blur_limit = 5 },\n"
        "    A.Compose { A.RGBShift { r_shift_limit = 10, p = 1 }, p = 0.1 },\n"
        "    p = 0.3,\n"
        "  },\n"
        "  A.ShiftScaleRotate { shift_limit = 0.1, scale_limit = 0.2, border_mode = A.BORDER_REFLECT_101 },\n"
        "  A.Affine { scale = { 0.5, 1 }, translate_percent = { x = { 0, 0.1 }, y = { 0, 0 } } },\n"
        "  A.SelectiveChannelTransform { A.InvertImg(), channels = { 1 } },\n"
        "  A.OneOrOther(A.HorizontalFlip(), A.VerticalFlip(), { p = 1 / 3 }),\n"
        "  A.Normalize(),\n"
        "  A.ToTensorV2(),\n"
        '  bbox_params = A.BboxParams("coco", { label_fields = { "names" }, filter_invalid_bboxes = true }),\n'
        '  additional_targets = { right = "image" },\n'
        "}\n"
    )


@pytest.mark.parametrize(
    ("step", "levels"),
    [
        (A.Resize(31, 50), 1),
        (A.LongestMaxSize(50, interpolation=cv2.INTER_AREA), 1),
        (A.LongestMaxSize(max_size_hw=(None, 42)), 1),
        (A.PadIfNeeded(None, None, 32, 32, fill=(1, 2, 3), fill_mask=9), 0),
        (A.PadIfNeeded(70, 90, position="top_left", border_mode=cv2.BORDER_REFLECT_101), 0),
        (A.CenterCrop(21, 30), 0),
        (A.CropAndPad(px=(1, -2, 3, 4), keep_size=False), 0),
        (A.RandomBrightnessContrast((0.1, 0.1), (-0.3, -0.3), p=1), 1),
        (A.RGBShift((10, 10), (-20, -20), (0, 0), p=1), 1),
        (A.RandomGamma((70, 70), p=1), 1),
        (A.Blur((5, 5), p=1), 1),
        (A.ToGray(1, p=1), 1),
        (A.Rotate((90, 90), p=1), 0),
        (A.Affine(translate_px={"x": (3, 3), "y": (-2, -2)}, fill=9, p=1), 0),
        (A.SelectiveChannelTransform([A.InvertImg(p=1)], channels=(2, 0)), 0),
        (A.Normalize(0.5, 0.25), 0),
        (A.ToFloat(), 0),
    ],
    ids=lambda value: type(value).__name__,
)
def test_fixed_steps_give_the_same_pixels(step, levels, photo):
    pipeline = A.Compose([step])
    assert_alike(moondog.convert(pipeline)(image=photo), pipeline(image=photo), levels)


@pytest.mark.parametrize(
    "last", [A.NoOp(), A.ToTensorV2(), A.ToTensorV2(transpose_mask=True)], ids=["arrays", "tensors", "transposed"]
)
@pytest.mark.parametrize("normalizes", [False, True])
def test_layouts(last, normalizes, photo, mask):
    steps = [A.Crop(1, 2, 61, 50), A.Normalize(0.5, 0.25, p=normalizes), A.HorizontalFlip(p=1), last]
    pipeline = A.Compose(steps, additional_targets={"a": "image", "b": "mask"})
    recipe, planes = moondog.convert(pipeline), np.dstack([mask] * 5)
    for call in (
        {"image": photo, "mask": mask},
        {"mask": planes, "image": photo[..., 0]},
        {"image": photo[..., :1], "mask": mask[..., None].astype(np.float32)},
        {"image": np.dstack([photo] * 30), "mask": mask.astype(np.int16)},
        {"image": photo.astype(np.float32), "mask": photo},
        {"image": photo, "masks": [mask, mask + 1]},
        {"image": photo, "masks": [planes]},
        {"image": photo, "masks": np.stack([mask.astype(np.int32)] * 3)},
        {"image": photo, "masks": np.stack([planes] * 2)},
        {"image": photo, "masks": [], "mask": None},
        {"images": [photo, photo[::-1]]},
        {"images": np.stack([photo, photo[::-1]])},
        {"image": photo, "a": mask, "b": photo},
        {"image": photo, "depth": mask, "boxes": [[1, 2, 3, 4]], "path": "a.png"},
    ):
        assert_alike(recipe(**call), pipeline(**call))


@pytest.mark.parametrize(
    ("form", "boxes"),
    [
        ("pascal_voc", [(5, 6, 30, 40), (70, 2, 80, 9), (35, 10, 55, 20)]),
        ("coco", [[5, 6, 25, 34, 7], [70, 2, 10, 7, 8], [35, 10, 20, 10, 9]]),
        ("yolo", np.array([[0.2, 0.3, 0.1, 0.2], [0.9, 0.1, 0.1, 0.1], [0.5, 0.3, 0.3, 0.1]], np.float32)),
        ("albumentations", []),
        ("pascal_voc", np.zeros((0, 4))),
    ],
)
def test_boxes_keep_their_labels(form, boxes, photo):
    fields = {"names": ["cat", "dog", "é"][: len(boxes)], "ids": np.arange(len(boxes))}
    parameters = A.BboxParams(form, list(fields), min_visibility=0.2)
    pipeline = A.Compose([A.Crop(0, 0, 50, 50), A.HorizontalFlip(p=1), A.ToTensorV2()], parameters)
    ours, theirs = (each(image=photo, bboxes=boxes, **fields) for each in (moondog.convert(pipeline), pipeline))
    assert (ours["names"], ours["ids"]) == (list(theirs["names"]), list(theirs["ids"]))
    assert type(ours["bboxes"]) is type(boxes)
    assert np.shape(ours["bboxes"]) == np.shape(theirs["bboxes"])
    assert np.allclose(ours["bboxes"], theirs["bboxes"], atol=1e-4)


def test_fields_that_are_per_object_by_name_follow_their_boxes_undeclared(photo):
    recipe = moondog.convert(A.Compose([A.Crop(0, 0, 50, 50)], A.BboxParams("pascal_voc")))
    fields = {"labels": ["cat", "dog"], "scores": np.float32([0.25, 0.5]), "track_ids": torch.tensor([7, 8])}
    others = {"size": (60, 84), "notes": ["a", "b"], "area": [1, 2, 3]}
    kept = recipe(image=photo, bboxes=[(70, 2, 80, 9), (5, 6, 30, 40)], **fields, **others)
    assert (kept["labels"], kept["scores"].tolist(), kept["track_ids"].tolist()) == (["dog"], [0.5], [8])
    assert (kept["scores"].dtype, kept["track_ids"].dtype) == (np.float32, torch.int64)
    assert all(kept[key] is value for key, value in others.items())
    assert recipe(image=photo, bboxes=[(70, 2, 80, 9)], labels=np.array([3]))["labels"].shape == (0,)


@pytest.mark.parametrize("points", [[(5, 6), (70, 2)], np.array([[5, 6], [70, 2]])], ids=["list", "array"])
def test_points_keep_their_labels(points, photo):
    pipeline = A.Compose([A.Crop(0, 0, 50, 50), A.VerticalFlip(p=1)], keypoint_params=A.KeypointParams("xy", ["parts"]))
    call = {"image": photo, "keypoints": points, "parts": ["nose", "tail"]}
    assert_alike(moondog.convert(pipeline)(**call), pipeline(**call))


@pytest.mark.parametrize(
    ("step", "key", "levels"),
    [
        (A.HistogramMatching(blend_ratio=(1, 1), p=1), "hm_metadata", 2),
        (A.OverlayElements(p=1), "overlay_metadata", 1),
        (A.Mosaic((1, 2), (60, 168), (60, 84), p=1), "mosaic_metadata", 0),
        (A.RandomCropNearBBox(0, "near"), "near", 0),
    ],
    ids=lambda value: type(value).__name__,
)
def test_further_pictures_reach_their_step_unchanged(step, key, levels, photo):
    other = photo[::-1] // 2
    metadata = {
        "hm_metadata": [other],
        "overlay_metadata": [{"image": other[:30, :42], "bbox": [0.5, 0.5, 1, 1]}],
        "mosaic_metadata": [{"image": other}],
        "near": [5, 6, 30, 40],
    }[key]
    pipeline = A.Compose([A.HorizontalFlip(p=1), A.InvertImg(p=1), step])
    ours, theirs = (each(image=photo, **{key: metadata}) for each in (moondog.convert(pipeline), pipeline))
    assert ours[key] is metadata
    assert_alike(ours["image"], theirs["image"], levels)


def test_a_mosaic_takes_the_labels_of_further_samples(photo, mask):
    steps = [A.HorizontalFlip(p=1), A.Mosaic((1, 2), (60, 168), (60, 84), p=1)]
    pipeline = A.Compose(steps, A.BboxParams("coco", ["names"]))
    other = {"image": photo[::-1], "mask": mask + 1, "bboxes": [[1, 2, 9, 9], [20, 20, 5, 5]], "names": ["b", "c"]}
    ours = moondog.convert(pipeline)(
        image=photo, mask=mask, bboxes=[[0, 0, 4, 4]], names=["a"], mosaic_metadata=[other]
    )
    assert np.array_equal(ours["mask"], np.hstack([mask[:, ::-1], mask + 1]))
    assert dict(zip(ours["names"], ours["bboxes"], strict=True)) == {
        "a": [80, 0, 4, 4],
        "b": [85, 2, 9, 9],
        "c": [104, 20, 5, 5],
    }


def test_a_transform_or_a_list_serves_too(photo):
    flip = A.HorizontalFlip(p=1)
    for given in (flip, [flip], A.OneOf([flip], p=1)):
        assert_alike(moondog.convert(given)(image=photo), flip(image=photo))


def test_colours_after_normalize_get_a_warning(recwarn):
    moondog.convert([A.Normalize(0, 1), A.GaussNoise(), A.Normalize(), A.Affine(), A.CoarseDropout(), A.ColorJitter()])
    assert [str(each.message).split(":")[0] for each in recwarn] == ["step 6, ColorJitter"]


def test_wrong_calls(photo):
    recipe = moondog.convert(A.HorizontalFlip())
    for call, complaint in (
        ({"image": torch.tensor(photo)}, "image must be a NumPy array"),
        ({"image": photo[None]}, "got 4 dimensions"),
        ({"volume": photo[None]}, "volume"),
        ({"image": photo, "force_apply": True}, "force_apply"),
    ):
        with pytest.raises(TypeError, match=complaint):
            recipe(**call)
    with pytest.raises(TypeError, match="by position or by name"):
        recipe(photo, mask=photo)
    with pytest.raises(moondog.Error, match="bbox_params"):
        recipe(image=photo, bboxes=[[1, 1, 5, 5]])


def test_any_recipe_takes_names_as_one_table(recipe, pixels):
    flipped = recipe("T.RandomHorizontalFlip(1)", seed=1)(image=pixels, path="a.png", index=3, copy=1)
    assert list(flipped) == ["image", "path"]
    assert np.array_equal(flipped["image"], pixels[:, ::-1])


def test_the_seed_repeats_the_draws(photo):
    def corners(seed):
        recipe = moondog.convert(A.Compose([A.RandomCrop(1, 1)], seed=seed))
        return [recipe(image=photo)["image"].tobytes() for _ in range(8)]

    assert corners(2**40) == corners(2**40) != corners(0)
    assert len(set(corners(0))) > 4


def test_text_stays_text(photo):
    keys = ['"]] os.exit() --', "end", "a\nb\\", "naïve 🐕"]
    pipeline = A.Compose(
        [A.HorizontalFlip(p=1)], A.BboxParams("coco", keys[:1]), additional_targets=dict.fromkeys(keys[1:], "image")
    )
    call = {"image": photo, "bboxes": [[1, 1, 5, 5]], keys[0]: ["x"], **dict.fromkeys(keys[1:], photo)}
    assert_alike(moondog.convert(pipeline)(**call), pipeline(**call))


def test_all_steps_that_cannot_be_converted_are_listed():
    class Blur(A.Blur):
        pass

    steps = [
        Blur(),
        A.OneOf([A.NoOp(), A.Lambda(name="f")]),
        A.Resize(4, 4, mask_interpolation=1),
        A.Equalize(mask=abs),
    ]
    with pytest.raises(moondog.Error) as caught:
        moondog.convert(A.ReplayCompose(steps))
    expected = [
        "the pipeline, ReplayCompose: ",
        "step 1, Blur: it is a subclass of Blur",
        "step 2.2, Lambda: its functions are Python",
        "step 3, Resize: mask_interpolation must be",
        "step 4, Equalize: its mask holds a Python function",
    ]
    for line, start in zip(caught.value.message.splitlines()[1:], expected, strict=True):
        assert line.strip().startswith(start)


@pytest.mark.parametrize("form", ["json", "yaml"])
def test_a_saved_file_gives_the_same_recipe(form, photo, tmp_path):
    steps = [A.OneOf([A.Blur(p=1e-5), A.NoOp()]), A.PadIfNeeded(None, None, 8, 8), A.ToTensorV2()]
    pipeline = A.Compose(steps, A.BboxParams("yolo", ["no", "🐕"]), additional_targets={"y": "mask"})
    path = tmp_path / f"saved.{form}"
    A.save(pipeline, path, form)
    recipe = moondog.convert(path)
    assert recipe.source == moondog.convert(pipeline).source
    assert recipe.source == subprocess.run(["moondog", "convert", path], capture_output=True, text=True).stdout
    assert recipe(image=photo, y=photo)["y"].shape == torch.Size([64, 88, 3])


def test_files_that_say_too_little(tmp_path):
    path = tmp_path / "saved.json"
    with pytest.raises(moondog.Error, match=r"saved\.json"):
        moondog.convert(path)
    A.save(A.Compose([A.SelectiveChannelTransform([A.Blur()], channels=[1])]), path)
    with pytest.raises(moondog.Error, match="leaves its channels out"):
        moondog.convert(path)
    path.write_text('{"__version__": "1.3.1", "transform": {"__class_fullname__": "GaussNoise", "var_limit": [4, 9]}}')
    with pytest.warns(UserWarning, match=r"step 1, GaussNoise: Albumentations 1\.3\.1"):
        moondog.convert(path)


class Pictures(torch.utils.data.Dataset):
    def __init__(self, picture, transform):
        self.picture, self.transform = picture, transform

    def __len__(self):
        return 8

    def __getitem__(self, _):
        return self.transform(image=self.picture)["image"]


def test_it_serves_every_host(photo, shapes, tmp_path):
    steps = [A.RandomCrop(32, 32), A.HorizontalFlip(), A.Normalize(), A.ToTensorV2()]
    recipe = pickle.loads(pickle.dumps(moondog.convert(A.Compose(steps, seed=1))))
    first, second = torch.utils.data.DataLoader(Pictures(photo, recipe), batch_size=4, num_workers=2)
    assert first.shape == (4, 3, 32, 32)
    assert not torch.equal(first, second)

    recipe = moondog.convert(A.Compose(steps, A.BboxParams("coco", ["class_labels"], min_visibility=0.3)))
    images, targets = next(iter(moondog.Loader(shapes, recipe, batch_size=4)))
    assert (images.shape, images.dtype, len(targets["boxes"])) == ((4, 3, 32, 32), torch.float32, 4)
    (tmp_path / "recipe.lua").write_text(recipe.source)
    for command, output in (("run", "out"), ("preview", "sheet.png")):
        subprocess.run(["moondog", command, tmp_path / "recipe.lua", shapes, "-o", tmp_path / output], check=True)
