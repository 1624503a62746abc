"""Objects are painted, pass through every reader and writer, and are found in place by the formats' real consumers."""

import io
import json
import math
import subprocess
import tarfile

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

datasets = pytest.importorskip("torchvision.datasets", reason="library: torchvision")
coco_api = pytest.importorskip("pycocotools.coco", reason="library: pycocotools")

WIDTH, HEIGHT = 240, 160
NAMES = ["cat", "dog"]  # torchvision's wrapper takes only VOC's own names
COLOURS = {"cat": (255, 0, 0), "dog": (0, 0, 255)}
SHAPES = {
    "cat": [(40, 30), (110, 45), (95, 100), (70, 75), (35, 90)],
    "dog": [(150, 60), (205, 75), (160, 130)],
}
# The second has corners off the picture, and the recipe cuts the first.
RECTANGLES = {"cat": (60, 60, 90, 30, 25), "dog": (205, 110, 100, 26, 140)}
MOVES = "T.RandomHorizontalFlip(1), T.RandomRotation { 12, 12 }, T.CenterCrop { 140, 190 }, T.Resize { 175, 237 }"


def corners(x, y, width, height, clockwise):
    cos, sin = math.cos(math.radians(clockwise)), math.sin(math.radians(clockwise))
    halves = [(-width / 2, -height / 2), (width / 2, -height / 2), (width / 2, height / 2), (-width / 2, height / 2)]
    return [(x + u * cos - v * sin, y + u * sin + v * cos) for u, v in halves]


def bounds(points):
    return [*np.min(points, axis=0).tolist(), *np.max(points, axis=0).tolist()]


def fill(points, size):
    plane = PIL.Image.new("1", size)
    PIL.ImageDraw.Draw(plane).polygon([(x - 0.5, y - 0.5) for x, y in points], fill=1)
    return np.array(plane)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    else:
        PIL.Image.fromarray(content).save(path, format="PNG")


def paint(shapes):
    picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    for name, points in shapes.items():
        picture[fill(points, (WIDTH, HEIGHT))] = COLOURS[name]
    return picture


def painted(picture, name):
    return np.array(picture.convert("RGB"))[..., COLOURS[name].index(255)] > 127


def assert_covers(mask, picture, name):
    found, expected = np.asarray(mask, bool), painted(picture, name)
    assert (found & expected).sum() / (found | expected).sum() > 0.88, name


def assert_bounds(box, picture, name):
    rows, columns = np.nonzero(painted(picture, name))
    expected = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert np.asarray(box).tolist() == pytest.approx(expected, abs=3), name


# ---- Sources, as other tools write them


def coco_text(annotations):
    return json.dumps(
        {
            "images": [{"id": 1, "file_name": "a.png", "width": WIDTH, "height": HEIGHT}],
            "categories": [{"id": i + 1, "name": name} for i, name in enumerate(NAMES)],
            "annotations": [{"id": i + 1, "image_id": 1, "category_id": i + 1, **a} for i, a in enumerate(annotations)],
        }
    )


def outlined(points):
    left, top, right, bottom = bounds(points)
    return {"bbox": [left, top, right - left, bottom - top], "segmentation": [np.ravel(points).tolist()]}


def coco_source(root):
    put(root / "a.png", paint(SHAPES))
    put(root / "instances.json", coco_text(map(outlined, SHAPES.values())))


def shard_source(root):
    coco_source(root / "loose")
    with tarfile.open(root / "train-0.tar", "w") as shard:
        shard.add(root / "loose/a.png", "a.png")
        shard.add(root / "loose/instances.json", "a.coco.json")
    return root / "train-0.tar"


def yolo_source(root, shapes=SHAPES, rows=None, config=""):
    rows = rows or [(np.array(points) / (WIDTH, HEIGHT)).ravel() for points in shapes.values()]
    put(root / "images/train/a.png", paint(shapes))
    put(root / "labels/train/a.txt", "".join(f"{i} {' '.join(map(str, row))}\n" for i, row in enumerate(rows)))
    put(root / "data.yaml", f"train: images/train\nnames: {NAMES}\n{config}")


def voc_source(root):
    objects = ""
    for name, points in SHAPES.items():
        sides = zip(("xmin", "ymin", "xmax", "ymax"), bounds(points), strict=True)
        box = "".join(f"<{side}>{value}</{side}>" for side, value in sides)
        ring = "".join(f"<x{i}>{x}</x{i}><y{i}>{y}</y{i}>" for i, (x, y) in enumerate(points, 1))
        objects += f"<object><name>{name}</name><bndbox>{box}</bndbox><polygon>{ring}</polygon></object>"
    put(root / "JPEGImages/a.png", paint(SHAPES))
    put(root / "Annotations/a.xml", f"<annotation>{objects}</annotation>")


def mask_source(root):
    planes = [fill(points, (WIDTH, HEIGHT)) * (i + 1) for i, points in enumerate(SHAPES.values())]
    put(root / "images/a.png", paint(SHAPES))
    put(root / "masks/a.png", sum(planes).astype(np.uint8))
    put(root / "classes.txt", "\n".join(["background", *NAMES]))


def yolo_obb_source(root):
    yolo_source(root, {name: corners(*box) for name, box in RECTANGLES.items()})


def cvat_source(root):
    put(root / "a.png", paint({name: corners(*box) for name, box in RECTANGLES.items()}))
    boxes = [
        {"bbox": [x - w / 2, y - h / 2, w, h], "attributes": {"rotation": r}} for x, y, w, h, r in RECTANGLES.values()
    ]
    put(root / "instances.json", coco_text(boxes))


every_source = pytest.mark.parametrize("source", [coco_source, shard_source, yolo_source, voc_source, mask_source])


@pytest.fixture
def convert(tmp_path):
    """Writes a source, runs steps over it, and gives the output folder."""

    def run(source, format, steps=f"{MOVES}, refit", output="out"):
        (tmp_path / "in").mkdir()
        path = source(tmp_path / "in") or tmp_path / "in"
        put(
            tmp_path / "recipe.lua",
            'local T = require("moondog").transforms\n'
            "local function refit(image, target)\n"
            '  return image, type(target) == "table" and T.RefitBoundingBoxes()(target) or target\n'
            f"end\nreturn T.Compose {{ {steps} }}",
        )
        command = ["moondog", "run", tmp_path / "recipe.lua", path, "-o", tmp_path / output, "--format", format, "-q"]
        subprocess.run(command, check=True)
        return tmp_path / output

    return run


# ---- Ultralytics


@pytest.fixture
def ultralytics(yolo_dataset):
    def read(output, task):
        dataset = yolo_dataset(output, task)
        (labels,) = dataset.labels
        names = [dataset.data["names"][int(label)] for label in labels["cls"].ravel()]
        assert sorted(names) == NAMES
        return PIL.Image.open(labels["im_file"]), names, labels

    return read


@every_source
def test_ultralytics_finds_outlines(convert, ultralytics, source):
    picture, names, labels = ultralytics(convert(source, "yolo"), "segment")
    for name, ring, (x, y, w, h) in zip(names, labels["segments"], labels["bboxes"], strict=True):
        assert_covers(fill(ring * picture.size, picture.size), picture, name)
        assert_bounds(np.array([x - w / 2, y - h / 2, x + w / 2, y + h / 2]) * (picture.size * 2), picture, name)


@pytest.mark.parametrize("source", [yolo_obb_source, cvat_source])
def test_ultralytics_finds_oriented_boxes(convert, ultralytics, source):
    picture, names, labels = ultralytics(convert(source, "yolo", MOVES), "obb")
    for name, ring in zip(names, labels["segments"], strict=True):
        a, b, c, d = ring * picture.size
        assert np.linalg.norm(a - c) == pytest.approx(np.linalg.norm(b - d), abs=0.01)
        assert a + c == pytest.approx(b + d, abs=0.01)
        assert_covers(fill([a, b, c, d], picture.size), picture, name)


def test_ultralytics_takes_an_oriented_box_larger_than_the_picture(convert, ultralytics):
    def source(root):
        yolo_source(root, {"cat": corners(120, 80, 200, 60, 30), "dog": corners(120, 80, 20, 10, 60)})

    ultralytics(convert(source, "yolo", "T.CenterCrop(64)"), "obb")


def test_ultralytics_takes_boxes_among_polygons(convert, ultralytics):
    def source(root):
        yolo_source(root, rows=[[0.3, 0.4, 0.2, 0.2], (np.array(SHAPES["dog"]) / (WIDTH, HEIGHT)).ravel()])

    assert len(ultralytics(convert(source, "yolo"), "segment")[2]["segments"]) == 2


@pytest.mark.parametrize("seen", [[], [2]], ids=["two columns", "three columns"])
def test_ultralytics_finds_joints_and_no_false_ones(convert, ultralytics, seen):
    def source(root):
        rows = [[0.5, 0.5, 0.9, 0.9, x / WIDTH, y / HEIGHT, *seen, 0.02, 0.5, *seen] for x, y in [(70, 55), (170, 85)]]
        yolo_source(root, rows=rows, config=f"kpt_shape: [2, {2 + len(seen)}]")

    picture, names, labels = ultralytics(convert(source, "yolo"), "pose")
    for name, (inside, cut_off) in zip(names, labels["keypoints"], strict=True):
        x, y = (inside[:2] * picture.size).astype(int)
        assert painted(picture, name)[y, x]
        assert inside[2] > 0 and cut_off[2] == 0


# ---- pycocotools


def open_coco(output):
    """Gives the annotations and the picture of a COCO output, or of the first sample of a shard."""
    for path in output.glob("*.tar"):
        with tarfile.open(path) as shard:
            put(output / "annotations/a.json", shard.extractfile("a.coco.json").read().decode())
            put(output / "images/a.png", np.array(PIL.Image.open(io.BytesIO(shard.extractfile("a.png").read()))))
    coco = coco_api.COCO(next(output.glob("annotations/*.json")))
    (image,) = coco.loadImgs(coco.getImgIds())
    annotations = coco.loadAnns(coco.getAnnIds())
    named = {coco.cats[annotation["category_id"]]["name"]: annotation for annotation in annotations}
    assert sorted(named) == NAMES and len(annotations) == 2
    return coco, named, PIL.Image.open(output / "images" / image["file_name"])


@pytest.mark.parametrize(
    ("source", "format"),
    [(mask_source, "coco")]
    + [
        (source, format)
        for source in (coco_source, shard_source, yolo_source, voc_source, yolo_obb_source)
        for format in ("coco", "webdataset")
    ],
)
def test_pycocotools_finds_objects(convert, source, format):
    coco, named, picture = open_coco(convert(source, format))
    for name, annotation in named.items():
        x, y, w, h = annotation["bbox"]
        assert_bounds([x, y, x + w, y + h], picture, name)
        assert_covers(coco.annToMask(annotation), picture, name)
        assert annotation["area"] == pytest.approx(painted(picture, name).sum(), rel=0.1)


def test_cvats_rotation_is_in_place(convert):
    _, named, picture = open_coco(convert(cvat_source, "coco", MOVES))
    for name, annotation in named.items():
        x, y, w, h = annotation["bbox"]
        ring = corners(x + w / 2, y + h / 2, w, h, annotation["attributes"]["rotation"])
        assert_covers(fill(ring, picture.size), picture, name)


def test_pycocotools_paints_a_box_among_outlines(convert):
    def source(root):
        put(root / "a.png", paint({"cat": SHAPES["cat"], "dog": corners(170, 90, 40, 60, 0)}))
        put(root / "a.json", coco_text([outlined(SHAPES["cat"]), {"bbox": [150, 60, 40, 60], "segmentation": []}]))

    coco, named, picture = open_coco(convert(source, "coco", "T.RandomHorizontalFlip(1)"))
    assert_covers(coco.annToMask(named["dog"]), picture, "dog")


# ---- torchvision


@pytest.mark.parametrize("source", [coco_source, shard_source, yolo_source, voc_source])
def test_torchvision_finds_voc_boxes(convert, tmp_path, source):
    convert(source, "voc", output="VOCdevkit/VOC2012")
    ((picture, target),) = datasets.wrap_dataset_for_transforms_v2(datasets.VOCDetection(tmp_path))
    assert target["labels"].tolist() == [8, 12]
    for name, box in zip(NAMES, target["boxes"], strict=True):
        assert_bounds(box, picture, name)


@pytest.mark.parametrize("source", [coco_source, shard_source, yolo_source, mask_source])
def test_torchvision_finds_voc_masks(convert, tmp_path, source):
    convert(source, "voc", output="VOCdevkit/VOC2012")
    ((picture, mask),) = datasets.VOCSegmentation(tmp_path)
    for value, name in enumerate(NAMES, 1):
        assert_covers(np.array(mask) == value, picture, name)


@every_source
def test_torchvision_reads_masks(convert, source):
    from torchvision.io import decode_image

    output = convert(source, "masks")
    mask = decode_image(next(output.glob("masks/**/*.png")))[0]
    for value, name in enumerate(NAMES, 1):
        assert_covers(mask == value, PIL.Image.open(next(output.glob("images/**/*.png"))), name)


def test_torchvision_opens_a_held_out_voc_split_without_loss(convert, tmp_path):
    def source(root):
        for split in "train", "valid":
            coco_source(root / split)

    convert(source, "voc", output="VOCdevkit/VOC2012")
    ((picture, _),) = datasets.VOCDetection(tmp_path, image_set="val")
    assert np.array_equal(picture, paint(SHAPES))


def test_torchvision_opens_class_folders_where_a_split_lacks_a_class(convert):
    def source(root):
        for path in "train/cat", "train/dog", "val/cat":
            put(root / path / "a.png", paint({path[-3:]: SHAPES[path[-3:]]}))
        (root / "train/owl").mkdir()

    output = convert(source, "classes", MOVES)
    for split, labels in {"train": [0, 1], "val": [0]}.items():
        folder = datasets.ImageFolder(output / split)
        assert folder.targets == labels
        assert all(painted(picture, NAMES[label]).any() for picture, label in folder)
