import copy
import gc
import io
import pickle
import shutil

import numpy as np
import PIL.Image
import pytest
import torch

import moondog

pd = pytest.importorskip("pandas", reason="library: pandas")
datasets = pytest.importorskip("datasets", reason="library: datasets")

NAMES = ["cat", "dog", "emu"] * 4
BOX = {"boxes": [[2, 4, 12, 10]], "labels": [1]}


def encoded(pixels, kind="PNG"):
    file = io.BytesIO()
    PIL.Image.fromarray(pixels).save(file, kind)
    return file.getvalue()


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """Twelve pictures of 16 x 24 in class folders. Each has its row, times ten, in every pixel."""
    root = tmp_path_factory.mktemp("own")
    files = [root / name / f"{row:02}.png" for row, name in enumerate(NAMES)]
    for row, file in enumerate(files):
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(encoded(np.full((16, 24, 3), 10 * row, np.uint8)))
    return files


@pytest.fixture
def batch(recipe):
    """All samples as one batch."""

    def load(dataset, expression="function(...) return ... end", **options):
        with moondog.Loader(dataset, recipe(expression), batch_size=100, workers=2, **options) as loader:
            return next(iter(loader))

    return load


def rows(images):
    return (images[:, 0, 0, 0] // 10).tolist()


def test_a_list_gives_the_batches_of_its_folder(paths):
    ordered = sorted(paths)
    own = moondog.Dataset(ordered, [path.parent.name for path in ordered])
    root = paths[0].parents[1]
    loaders = [
        moondog.Loader(each, "classify", batch_size=5, shuffle=True) for each in (root, own, moondog.Dataset(root))
    ]
    assert own.classes == loaders[1].classes == loaders[0].classes == {0: "cat", 1: "dog", 2: "emu"}
    for (images, labels), *others in zip(*loaders, strict=True):
        assert all(torch.equal(images, other[0]) and torch.equal(labels, other[1]) for other in others)


@pytest.mark.parametrize(
    "kind", [list, tuple, iter, np.array, lambda values: pd.Series(values, index=range(50, 38, -1))]
)
def test_columns_of_any_kind_go_by_position(paths, batch, kind):
    dataset = moondog.Dataset(kind([str(path) for path in paths]), labels=kind(NAMES))
    images, labels = batch(dataset)
    assert rows(images) == list(range(12))
    assert labels.tolist() == dataset.labels.tolist() == [0, 1, 2] * 4
    assert (len(dataset), dataset.path(-1)) == (12, str(paths[-1]))


def test_categories_number_the_classes_of_any_part_of_a_frame(paths):
    frame = pd.DataFrame(
        {"file": [f"{p.parent.name}/{p.name}" for p in paths], "name": pd.Categorical(NAMES, ["emu", "dog", "cat"])}
    )
    part = frame[frame.name != "dog"]
    dataset = moondog.Dataset(part.file, part.name, root=paths[0].parents[1])
    assert dataset.classes == {0: "emu", 1: "dog", 2: "cat"}
    assert dataset.labels.tolist() == [2, 0] * 4
    assert dataset[1][0][0, 0, 0] == 20


@pytest.mark.parametrize(
    "labels", [["a", None, "b"], [1.5, np.nan, 2.0], pd.array([1, None, 2]), pd.Categorical(["a", None, "b"])]
)
def test_a_missing_value_names_its_row(paths, labels):
    with pytest.raises(ValueError, match=r"labels: row 1 \(index 'y'\) is missing"):
        moondog.Dataset(paths[:3], pd.Series(labels, index=list("xyz")))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"labels": [1]}, "2 paths and 1 labels"),
        ({"labels": ["a", "b"], "classes": ["a"]}, "row 1: class b is not among"),
        ({"labels": [[1, 2], [3]]}, "row 1 has 1 numbers, and row 0 has 2"),
        ({"labels": [[1, 2], [3, None]]}, "row 1 is missing a number"),
        ({"labels": [1.0, np.inf]}, "row 1: its label must be a finite number"),
        ({"labels": "ab"}, "labels must be a list"),
        ({"masks": [float("nan"), None]}, "masks: row 0 is missing"),
        ({"masks": np.zeros((2, 4, 4))}, "row 0 is a ndarray. Give paths"),
        ({"targets": [BOX, None]}, "targets: row 1 is missing"),
        ({"targets": [BOX, BOX | {"labels": [1, 2]}]}, "row 1: its target has 2 objects, and `boxes` for 1"),
        ({"targets": [BOX, BOX | {"boxes": [[9, 9, 2, 2]]}]}, "row 1: object number 1: the box ends before it begins"),
        ({"targets": [BOX | {"note": object()}, BOX]}, "targets: row 0 holds a object"),
        ({"targets": [BOX | {"boxes": [[0.1, 0.1, 0.5, 0.5]]}] * 2}, "normalized=True"),
        ({"targets": [BOX, BOX], "box_format": "YOLO"}, "`box_format` must be one of XYXY"),
        ({"targets": [BOX | {"keypoints": [[[1, 1], [2, 2]]]}] * 2, "flip_pairs": [(0, 2)]}, "joints among the 2"),
        ({"mode": "BGR"}, "mode must be auto"),
        ({"split": "val"}, "only a data set on disk"),
    ],
)
def test_bad_arguments_are_refused_by_their_cause(paths, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        moondog.Dataset(paths[:2], **arguments)


def test_a_missing_file_is_a_bad_sample_unless_all_are(paths, batch):
    with pytest.warns(UserWarning, match="row 1: there is no file nowhere.png"):
        dataset = moondog.Dataset([paths[3], "nowhere.png"])
    with pytest.raises(moondog.Error, match="there is no file"):
        batch(dataset)
    with pytest.warns(UserWarning, match="skipped"):
        assert rows(batch(dataset, on_error="skip")) == [3, 3]
    assert [problem["sample"] for problem in dataset[::-1].problems] == [0]
    assert dataset[:1].problems == []
    with pytest.raises(ValueError, match="2 rows have errors"):
        moondog.Dataset(["a.png", "b.png"])


def test_labels_are_ids_floats_or_vectors(paths, batch):
    three = paths[:3]
    assert batch(moondog.Dataset(three, torch.tensor([7, 3, 7])))[1].tolist() == [7, 3, 7]
    assert moondog.Dataset(three, [True, False, True]).labels.tolist() == [1, 0, 1]
    assert moondog.Dataset(three, [1.0, 0.0, 1.0], classes=["no", "yes"]).labels.dtype == np.int64
    assert moondog.Dataset(three, [1, 2, 1], classes=np.array([1, 2])).classes == {1: "1", 2: "2"}
    ages = batch(moondog.Dataset(three, np.array([20.0, 31.0, 4.0])))[1]
    assert (ages.dtype, ages.tolist()) == (torch.float32, [20, 31, 4])
    for vectors in (np.arange(12).reshape(3, 4), pd.DataFrame(np.arange(12.0).reshape(3, 4))):
        got = batch(moondog.Dataset(three, vectors), "T.RandomResizedCrop(8)")[1]
        assert torch.equal(got, torch.arange(12.0).reshape(3, 4))
    tags = moondog.Dataset(three, [["sky", "sea"], [], {"sky"}])
    assert (tags.classes, batch(tags)[1].tolist()) == ({0: "sea", 1: "sky"}, [[1, 1], [0, 0], [0, 1]])


def test_vectors_can_be_mixed_and_lie_beside_objects(paths, batch, recipe):
    dataset = moondog.Dataset(paths[:2], np.eye(2))
    mixed = batch(dataset, "T.ToDtype('float32', { scale = true })", batch_recipe=recipe("T.MixUp {}"))[1]
    assert mixed.sum(1).tolist() == pytest.approx([1, 1])
    beside = moondog.Dataset(paths[:2], [[0.5], [1.5]], targets=[BOX, BOX])
    target = batch(beside, "T.Compose { T.CenterCrop(1), T.SanitizeBoundingBoxes() }")[1]
    assert target["image_label"].tolist() == [[0.5], [1.5]]


def test_masks_are_paths_or_bytes(paths, tmp_path, batch):
    mask = np.repeat(np.arange(3, dtype=np.uint8), 8)[None].repeat(16, 0)
    (tmp_path / "mask.png").write_bytes(encoded(mask))
    dataset = moondog.Dataset(paths[:2], masks=[tmp_path / "mask.png", encoded(mask)])
    for each in (dataset, pickle.loads(pickle.dumps(dataset))):
        assert np.array_equal(batch(each, "T.RandomHorizontalFlip(1)")[1], np.stack([mask[:, ::-1]] * 2))
    assert moondog.Dataset(paths[:1], masks=[encoded((mask > 0) * np.uint8(255))])[0][1].max() == 1


def test_targets_are_as_torchvision_has_them(paths, batch, flip):
    masks = torch.zeros(2, 16, 24, dtype=torch.bool)
    masks[0, :10, :12], masks[1, 3:, 20:] = True, True
    target = {
        "boxes": torch.tensor([[0.0, 0, 12, 10], [20, 3, 24, 16]]),
        "labels": np.array([1, 2], np.int16),
        "masks": masks,
        "keypoints": np.array([[[1, 2, 2], [5, 2, 1]], [[21, 4, 2], [23, 4, 2]]]),
        "iscrowd": [0, 1],
        "score": [0.5, 0.25],
        "image_id": torch.tensor([77]),
    }
    nothing = {"boxes": np.zeros((0, 4)), "labels": []}
    dataset = moondog.Dataset(paths[:3], targets=[target, nothing, {}], flip_pairs=[(0, 1)])
    first, *empty = batch(dataset, "T.RandomHorizontalFlip(1)", collate="list")[1]
    assert first["boxes"].tolist() == [[12, 0, 24, 10], [0, 3, 4, 16]]
    assert torch.equal(first["masks"].bool(), masks.flip(-1))
    assert first["keypoints"][0, :, 2].tolist() == [1, 2]
    assert [first[key].tolist() for key in ("labels", "iscrowd", "score")] == [[1, 2], [0, 1], [0.5, 0.25]]
    assert first["image_id"] == 77
    assert [each["boxes"].shape for each in empty] == [(0, 4)] * 2
    assert torch.equal(flip(*dataset[0])[1]["boxes"].data, first["boxes"])


def test_boxes_come_in_any_format_or_from_polygons(paths):
    from torchvision import tv_tensors

    def boxes(target, **options):
        return moondog.Dataset(paths[:1], targets=[target], **options)[0][1]["boxes"].data.tolist()

    ring = [[6, 4], [12, 4], [12, 12]]
    expected = [[6, 4, 12, 12]]
    assert boxes({"boxes": [[6, 4, 6, 8]]}, box_format="xywh") == expected
    assert boxes({"boxes": [[0.375, 0.5, 0.25, 0.5]]}, box_format="CXCYWH", normalized=True) == expected
    assert boxes({"boxes": tv_tensors.BoundingBoxes([[9, 8, 6, 8]], format="CXCYWH", canvas_size=(16, 24))}) == expected
    for polygons in ([[ring]], [np.array(ring)], [np.ravel(ring).tolist()]):
        assert boxes({"polygons": polygons, "labels": ["roof"]}) == expected
    assert boxes({"boxes": [[9, 8, 6, 4, 30]]}, box_format="CXCYWHR")[0] == pytest.approx([9, 8, 6, 4, 30], abs=1e-3)


def test_deep_pictures_take_a_mode_and_a_range():
    scan = encoded(np.full((4, 4), 4095, np.uint16))
    picture = moondog.Dataset([scan], range=(0, 4095), arrays="numpy")[0]
    assert (picture.data.dtype, picture.range) == (np.uint16, (0, 4095))
    assert moondog.Dataset([scan], range=(0, 4095), mode="RGB")[0].tolist() == np.full((3, 4, 4), 255).tolist()


def test_hugging_face_columns_decoded_or_not(paths, batch):
    names = datasets.ClassLabel(names=["emu", "dog", "cat"])
    features = datasets.Features({"image": datasets.Image(), "label": names, "tags": datasets.List(names)})
    images = [{"bytes": p.read_bytes(), "path": p.name} if row % 2 else str(p) for row, p in enumerate(paths)]
    table = datasets.Dataset.from_dict({"image": images, "label": NAMES, "tags": [[0, 2]] * 12}, features)
    table = table.select([7, 2, 0])
    raw = table.cast_column("image", datasets.Image(decode=False))
    for column in (table["image"], raw["image"], list(raw["image"]), table.with_format("torch")["image"]):
        dataset = moondog.Dataset(column, table["label"])
        pictures, labels = batch(dataset)
        assert rows(pictures) == [7, 2, 0]
        assert [dataset.classes[label] for label in labels.tolist()] == ["dog", "emu", "cat"]
    assert moondog.Dataset(raw["image"], table["tags"]).labels.tolist() == [[1, 0, 1]] * 3
    with pytest.raises(TypeError, match=r"row 0 is a decoded PIL image.*decode=False"):
        moondog.Dataset(list(table["image"]))


def test_folds_keep_the_classes_and_never_draw_from_each_other(paths, batch):
    dataset = moondog.Dataset(paths, NAMES)
    held_out = np.flatnonzero(dataset.labels == 0)
    training = dataset.subset(np.setdiff1d(np.arange(12), held_out))
    assert training.classes == dataset.classes
    assert training.labels.tolist() == [1, 2] * 4
    draws = "function() local all = {} for i = 1, 40 do all[i] = md.context().draw() end return md.stack(all) end"
    assert set(rows(batch(training, draws, cache="1M").flatten(0, 1))) == set(range(12)) - set(held_out)
    assert rows(batch(training.subset([-1, 0, 0]))[0]) == [11, 1, 1]
    assert rows(batch(dataset[dataset.labels == 2])[0]) == [2, 5, 8, 11]
    assert len(dataset.subset([])) == 0
    for indices, error in (([12], IndexError), ([-13], IndexError), ([True], IndexError), ([0.5], TypeError)):
        with pytest.raises(error):
            dataset.subset(indices)


def test_a_path_alone_is_its_training_split(paths, tmp_path, batch):
    for split, files in (("train", paths[:9]), ("val", paths[9:])):
        for file in files:
            (tmp_path / split / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, tmp_path / split / file.parent.name)
    training, validation = moondog.Dataset(tmp_path), moondog.Dataset(tmp_path, split="val")
    assert sorted(rows(batch(training)[0])) == list(range(9))
    for whole in (training + validation, moondog.Dataset(tmp_path, split="all")):
        assert sorted(rows(batch(whole)[0])) == list(range(12))
    stored = pickle.dumps(training[:4])
    (tmp_path / "train/cat/00.png").unlink()
    with pytest.raises(ValueError, match="has changed since"):
        pickle.loads(stored)


def test_a_join_merges_classes_by_name(paths, batch):
    first, second = moondog.Dataset(paths[:2], ["dog", "emu"]), moondog.Dataset(paths[2:4], ["dog", "cat"])
    stated = moondog.Dataset(paths[4:5], [5], classes={5: "cat"})
    assert (first + second).classes == {0: "dog", 1: "emu", 2: "cat"}
    joined = moondog.Dataset.concat((first + second)[::-1], first[:0], stated)
    del first, second, stated
    gc.collect()
    images, labels = batch(joined)
    assert rows(images) == [3, 2, 1, 0, 4]
    assert [joined.classes[label] for label in labels.tolist()] == ["cat", "dog", "emu", "dog", "cat"]
    assert joined.labels.tolist() == labels.tolist()
    assert labels[-1] == 5


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"labels": [0], "classes": ["dog"]}, 'label 0 is "cat" in one and "dog" in another'),
        ({"labels": [3], "classes": {"cat": 3}}, '"cat" has the label 0 in one and 3 in another'),
        ({"labels": [0.5]}, "one has classes as labels, and the other numbers"),
        ({"targets": [BOX]}, "the other pictures with objects"),
        ({"labels": ["cat"], "mode": "GRAY"}, "the other pictures with 1 channels"),
    ],
)
def test_a_join_refuses_what_clashes(paths, other, message):
    with pytest.raises(ValueError, match=message):
        moondog.Dataset(paths[:1], [0], classes=["cat"]) + moondog.Dataset(paths[:1], **other)


def test_a_join_does_not_guess_which_id_a_name_has(paths):
    with pytest.raises(ValueError, match="labels without names"):
        moondog.Dataset(paths[:1], [0]) + moondog.Dataset(paths[:1], ["cat"])


def test_own_boxes_join_coco_and_make_mosaics_with_it(paths, shapes, batch):
    coco = moondog.Dataset(shapes)
    label, name = list(coco.classes.items())[-1]
    own = moondog.Dataset(paths[:4], targets=[BOX | {"labels": [name], "score": [0.5]}] * 4)
    joined = own + coco
    assert joined.classes == coco.classes
    first, last = joined[0][1], joined[4][1]
    assert (first["labels"].tolist(), first["area"].tolist()) == ([label], [60])
    assert first.keys() == last.keys() - {"image_id"}
    assert last["score"].data.isnan().all()
    assert next(iter(moondog.Loader(joined, "yolo", batch_size=12, parameters={"size": 64})))[0].shape[0] == 12


def test_plain_background_joins_any_objects(paths):
    turned = {"boxes": [[9, 8, 6, 4, 30]], "labels": [1], "keypoints": [[[8, 8], [10, 8]]]}
    objects = moondog.Dataset(paths[:1], targets=[turned], box_format="CXCYWHR", flip_pairs=[(0, 1)])
    empty = (moondog.Dataset(paths[1:2], targets=[{}]) + objects)[0][1]
    assert (empty["boxes"].data.shape, empty["keypoints"].data.shape) == ((0, 5), (0, 2, 3))
    with pytest.raises(ValueError, match="one has rotated boxes, and the other upright"):
        objects + moondog.Dataset(paths[:1], targets=[BOX])


def test_a_loader_pickles_and_resumes_over_its_own_samples_only(paths):
    names = list(NAMES)
    dataset = moondog.Dataset([path.read_bytes() for path in paths], names)
    names.reverse()
    fold = dataset[:6] + dataset[9:]
    loader = moondog.Loader(fold, "classify", batch_size=3, shuffle=True)
    batches = iter(loader)
    next(batches)
    twin, state = pickle.loads(pickle.dumps(loader)), loader.state_dict()
    rest = list(batches)
    assert len(rest) == 2
    for ours, theirs in zip(rest, twin, strict=True):
        assert torch.equal(ours[0], theirs[0])
        assert torch.equal(ours[1], theirs[1])
    reversed_bytes = moondog.Dataset([path.read_bytes() for path in paths[::-1]], NAMES)
    moondog.Loader(copy.deepcopy(fold), "classify", batch_size=3, shuffle=True).load_state_dict(state)
    for other in (dataset[:3] + dataset[6:], reversed_bytes[:6] + reversed_bytes[9:]):
        with pytest.raises(moondog.Error, match="another data set"):
            moondog.Loader(other, "classify", batch_size=3, shuffle=True).load_state_dict(state)


def test_balancing_goes_by_the_samples_of_a_view_and_by_vectors(paths):
    def share_of_last(dataset):
        loader = moondog.Loader(dataset, "classify", parameters={"size": 4}, batch_size=400, balanced=True)
        next(iter(loader))
        return np.mean(np.array(loader.indices) == len(dataset) - 1)

    picks = [0] * 399 + [1]
    joined = moondog.Dataset(paths[:1], ["dog"]) + moondog.Dataset(paths[:1], ["cat"])
    assert share_of_last(joined[picks]) == pytest.approx(0.5, abs=0.1)
    assert share_of_last(moondog.Dataset(paths[:2], [["sky"], ["sea"]])[picks]) == pytest.approx(0.5, abs=0.1)
    with pytest.raises(ValueError, match="balanced needs a class"):
        share_of_last(moondog.Dataset(paths[:2], [0.0, 1.0]))


def test_bytes_are_held_by_the_library_alone(photo):
    import tracemalloc

    file = encoded(photo)
    tracemalloc.start()
    dataset = moondog.Dataset([bytes(bytearray(file)) for _ in range(1100)])
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 50 * len(file)
    assert np.array_equal(pickle.loads(pickle.dumps(dataset))[1099].permute(1, 2, 0), photo)


def test_a_loader_refuses_options_that_belong_to_the_data_set(paths):
    with pytest.raises(ValueError, match="made already"):
        moondog.Loader(moondog.Dataset(paths), "classify", mode="GRAY")


def test_cocos_segmentation_moves_with_the_picture(paths, batch):
    dataset = moondog.Dataset(paths[:1], targets=[BOX | {"segmentation": [[[2, 4, 12, 4, 12, 10]]]}])
    _, target = batch(dataset, "T.Compose { T.RandomHorizontalFlip(1), T.ToMasks() }")
    assert target["masks"][0][0].any(0).nonzero().min() == 12 and "segmentation" not in target


@pytest.mark.parametrize(
    ("name", "row"), [("points", [6, 5]), ("face_box", [2, 4, 6, 8]), ("landmarks", [[3, 5], [4, 6]])]
)
def test_further_coordinates_are_not_left_behind(paths, batch, name, row):
    with pytest.raises(moondog.Error, match=name):
        batch(moondog.Dataset(paths[:1], targets=[BOX | {name: [row]}]), "T.RandomHorizontalFlip(1)")
    _, target = batch(moondog.Dataset(paths[:1], targets=[BOX | {name: [row]}]), "T.RandomInvert(1)")
    assert torch.as_tensor(target[name][0]).tolist() == [row]


def test_lists_of_ids_beside_classes_become_vectors(paths):
    dataset = moondog.Dataset(paths[:3], [[0, 2], [1, 2], [0, 1]], classes=["a", "b", "c"])
    assert dataset.labels.tolist() == [[1, 0, 1], [0, 1, 1], [1, 1, 0]]
    with pytest.raises(ValueError, match="has 2 numbers, and there are 3 classes"):
        moondog.Dataset(paths[:1], [[0.5, 0.5]], classes=["a", "b", "c"])


def test_common_slips_are_named(paths):
    with pytest.raises(ValueError, match="pixels, where `normalized` says fractions"):
        moondog.Dataset(paths[:1], targets=[BOX], normalized=True)
    with pytest.raises(ValueError, match="A single box is a row of its own"):
        moondog.Dataset(paths[:1], targets=[{"boxes": [2, 4, 12, 10], "labels": [1]}])
    with pytest.raises(TypeError, match="whole table"):
        moondog.Dataset(pd.DataFrame({"file": paths}))
    with pytest.raises(TypeError, match=r"a path or a moondog\.Dataset, got a list"):
        moondog.Loader(paths, "classify")
