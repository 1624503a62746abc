"""Objects are painted, pass through every reader and writer, and are found in place by the formats' real consumers."""

import io
import json
import math
import subprocess
import tarfile
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

import moondog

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


TURNED = {name: corners(*box) for name, box in RECTANGLES.items()}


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
    yolo_source(root, TURNED)


def cvat_source(root):
    put(root / "a.png", paint(TURNED))
    boxes = [
        {"bbox": [x - w / 2, y - h / 2, w, h], "attributes": {"rotation": r}} for x, y, w, h, r in RECTANGLES.values()
    ]
    put(root / "instances.json", coco_text(boxes))


def joined(values, separator=" "):
    return separator.join(map(str, np.ravel(values)))


def labelme_source(root):
    put(root / "a.png", paint(SHAPES))
    shapes = [{"label": name, "points": points, "shape_type": "polygon"} for name, points in SHAPES.items()]
    put(root / "a.json", json.dumps({"shapes": shapes, "imagePath": "a.png", "imageData": None}))


def put_cvat_xml(root, shapes, elements):
    put(root / "images/a.png", paint(shapes))
    image = f'<image id="0" name="a.png" width="{WIDTH}" height="{HEIGHT}">{"".join(elements)}</image>'
    put(root / "annotations.xml", f"<annotations><version>1.1</version>{image}</annotations>")


def cvat_xml_source(root):
    rings = {name: ";".join(joined(point, ",") for point in points) for name, points in SHAPES.items()}
    put_cvat_xml(root, SHAPES, [f'<polygon label="{name}" points="{ring}"/>' for name, ring in rings.items()])


def cvat_xml_obb_source(root):
    boxes = [
        f'<box label="{name}" xtl="{x - w / 2}" ytl="{y - h / 2}" xbr="{x + w / 2}" ybr="{y + h / 2}" rotation="{r}"/>'
        for name, (x, y, w, h, r) in RECTANGLES.items()
    ]
    put_cvat_xml(root, TURNED, boxes)


def put_label_studio(root, shapes, kind, values):
    put(root / "images/a.png", paint(shapes))
    results = [
        {"type": kind, "original_width": WIDTH, "original_height": HEIGHT, "value": {kind: [name], **value}}
        for name, value in zip(shapes, values, strict=True)
    ]
    task = {"data": {"image": "/data/upload/1/0a1b2c3d-a.png"}, "annotations": [{"result": results}]}
    put(root / "export.json", json.dumps([task]))


def percent(points):
    return (np.array(points) * 100 / (WIDTH, HEIGHT)).tolist()


def label_studio_source(root):
    put_label_studio(root, SHAPES, "polygonlabels", [{"points": percent(points)} for points in SHAPES.values()])


def label_studio_obb_source(root):
    keys = "x", "y", "width", "height", "rotation"
    rows = [(*percent(corners(*box)[0]), *percent(box[2:4]), box[4]) for box in RECTANGLES.values()]
    put_label_studio(root, TURNED, "rectanglelabels", [dict(zip(keys, row, strict=True)) for row in rows])


def dota_source(root):
    put(root / "images/a.png", paint(TURNED))
    put(root / "labelTxt/a.txt", "".join(f"{joined(points)} {name} 0\n" for name, points in TURNED.items()))


def rolabelimg_source(root):
    objects = ""
    for name, (*box, degrees) in RECTANGLES.items():
        numbers = zip(("cx", "cy", "w", "h", "angle"), (*box, math.radians(degrees)), strict=True)
        elements = "".join(f"<{key}>{value}</{key}>" for key, value in numbers)
        objects += f"<object><type>robndbox</type><name>{name}</name><robndbox>{elements}</robndbox></object>"
    put(root / "a.png", paint(TURNED))
    put(root / "a.xml", f"<annotation>{objects}</annotation>")


def kitti_source(root):
    put(root / "image_2/a.png", paint(SHAPES))
    rows = [f"{name} 0 0 0 {joined(bounds(points))} 1 1 1 0 0 9 0\n" for name, points in SHAPES.items()]
    put(root / "label_2/a.txt", "".join(rows))


def panoptic_source(root):
    put(root / "images/a.png", paint(SHAPES))
    put(root / "panoptic/a.png", paint(SHAPES))  # the colours serve as ids
    segments = [
        {"id": int(np.dot(COLOURS[name], [1, 1 << 8, 1 << 16])), "category_id": i, "bbox": outlined(points)["bbox"]}
        for i, (name, points) in enumerate(SHAPES.items(), 1)
    ]
    put(root / "panoptic.json", coco_text([{"file_name": "a.png", "segments_info": segments}]))


def hugging_face_source(root):
    put(root / "a.png", paint(SHAPES))
    objects = {key: [outlined(points)[key] for points in SHAPES.values()] for key in ("bbox", "segmentation")}
    put(root / "metadata.jsonl", json.dumps({"file_name": "a.png", "objects": {"category": NAMES, **objects}}))


def put_table(root, shapes, columns, cells):
    put(root / "images/a.png", paint(shapes))
    rows = [f"a.png,{name},{cells(points)}\n" for name, points in shapes.items()]
    put(root / "labels.csv", f"filename,class,{columns}\n{''.join(rows)}")


def box_table_source(root):
    put_table(root, SHAPES, "xmin,ymin,xmax,ymax", lambda points: joined(bounds(points), ","))


def corner_table_source(root):
    put_table(root, TURNED, "x1,y1,x2,y2,x3,y3,x4,y4", lambda points: joined(points, ","))


def run_length_table_source(root):
    def runs(points):
        edges = np.flatnonzero(np.diff(fill(points, (WIDTH, HEIGHT)).T.ravel(), prepend=False, append=False))
        return joined(np.stack([edges[::2] + 1, edges[1::2] - edges[::2]], axis=1))

    put_table(root, SHAPES, "EncodedPixels", runs)


def darknet_source(root):
    put(root / "obj/a.png", paint(SHAPES))
    boxes = [np.reshape(bounds(points), (2, 2)) / (WIDTH, HEIGHT) for points in SHAPES.values()]
    put(root / "obj/a.txt", "".join(f"{i} {joined([(a + b) / 2, b - a])}\n" for i, (a, b) in enumerate(boxes)))
    put(root / "obj.data", "classes = 2\ntrain = data/train.txt\nnames = data/obj.names\n")
    put(root / "obj.names", "\n".join(NAMES))
    put(root / "train.txt", "data/obj/a.png\n")


def lua_source(root):
    put(root / "a.png", paint(SHAPES))
    objects = [f'{{ label = "{name}", polygon = {{ {joined(points, ", ")} }} }}' for name, points in SHAPES.items()]
    put(root / "pets.lua", f'return {{ {{ image = "a.png", objects = {{ {", ".join(objects)} }} }} }}')
    return root / "pets.lua"


OUTLINE_SOURCES = [
    coco_source,
    shard_source,
    yolo_source,
    voc_source,
    labelme_source,
    cvat_xml_source,
    label_studio_source,
    panoptic_source,
    hugging_face_source,
    run_length_table_source,
    lua_source,
]
OBB_SOURCES = [
    yolo_obb_source,
    cvat_xml_obb_source,
    label_studio_obb_source,
    dota_source,
    rolabelimg_source,
    corner_table_source,
]
BOX_SOURCES = [kitti_source, box_table_source, darknet_source]
UPRIGHT_MOVES = "T.RandomHorizontalFlip(1), T.Pad { 9, 4, 0, 0 }, T.Resize { 175, 237 }"  # bare boxes stay tight

every_source = pytest.mark.parametrize("source", [*OUTLINE_SOURCES, mask_source])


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


@pytest.mark.parametrize("source", BOX_SOURCES)
def test_ultralytics_finds_boxes(convert, ultralytics, source):
    picture, names, labels = ultralytics(convert(source, "yolo", UPRIGHT_MOVES), "detect")
    for name, (x, y, w, h) in zip(names, labels["bboxes"], strict=True):
        assert_bounds(np.array([x - w / 2, y - h / 2, x + w / 2, y + h / 2]) * (picture.size * 2), picture, name)


@pytest.mark.parametrize("source", [*OBB_SOURCES, cvat_source])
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
    + [(source, format) for source in OUTLINE_SOURCES + OBB_SOURCES for format in ("coco", "webdataset")],
)
def test_pycocotools_finds_objects(convert, source, format):
    coco, named, picture = open_coco(convert(source, format))
    for name, annotation in named.items():
        x, y, w, h = annotation["bbox"]
        assert_bounds([x, y, x + w, y + h], picture, name)
        assert_covers(coco.annToMask(annotation), picture, name)
        assert annotation["area"] == pytest.approx(painted(picture, name).sum(), rel=0.1)


@pytest.mark.parametrize("source", BOX_SOURCES)
def test_pycocotools_finds_boxes(convert, source):
    _, named, picture = open_coco(convert(source, "coco", UPRIGHT_MOVES))
    for name, annotation in named.items():
        x, y, w, h = annotation["bbox"]
        assert_bounds([x, y, x + w, y + h], picture, name)


@every_source
def test_pycocotools_finds_objects_that_went_through_hugging_face(convert, tmp_path, source):
    between = convert(source, "hugging-face", output="between")
    (tmp_path / "in").rename(tmp_path / "first")
    coco, named, picture = open_coco(convert(lambda _: between, "coco", "T.RandomVerticalFlip(1)"))
    for name, annotation in named.items():
        assert_covers(coco.annToMask(annotation), picture, name)


def test_cvats_rotation_is_in_place(convert):
    _, named, picture = open_coco(convert(cvat_source, "coco", MOVES))
    for name, annotation in named.items():
        x, y, w, h = annotation["bbox"]
        ring = corners(x + w / 2, y + h / 2, w, h, annotation["attributes"]["rotation"])
        assert_covers(fill(ring, picture.size), picture, name)


def test_a_robndbox_is_in_place_in_both_its_forms(convert):
    output = convert(rolabelimg_source, "voc", MOVES)
    picture, objects = PIL.Image.open(output / "JPEGImages/a.jpg"), ElementTree.parse(output / "Annotations/a.xml")
    assert [element.text for element in objects.findall("object/name")] == NAMES
    for name, element in zip(NAMES, objects.findall("object/robndbox"), strict=True):
        x, y, w, h, radians, *ring = (float(child.text) for child in element)
        assert_covers(fill(corners(x, y, w, h, math.degrees(radians)), picture.size), picture, name)
        assert_covers(fill(np.reshape(ring, (4, 2)), picture.size), picture, name)


def test_pycocotools_paints_a_box_among_outlines(convert):
    def source(root):
        put(root / "a.png", paint({"cat": SHAPES["cat"], "dog": corners(170, 90, 40, 60, 0)}))
        put(root / "a.json", coco_text([outlined(SHAPES["cat"]), {"bbox": [150, 60, 40, 60], "segmentation": []}]))

    coco, named, picture = open_coco(convert(source, "coco", "T.RandomHorizontalFlip(1)"))
    assert_covers(coco.annToMask(named["dog"]), picture, "dog")


# ---- torchvision


@pytest.mark.parametrize("source", OUTLINE_SOURCES + BOX_SOURCES)
def test_torchvision_finds_voc_boxes(convert, tmp_path, source):
    convert(source, "voc", UPRIGHT_MOVES if source in BOX_SOURCES else f"{MOVES}, refit", output="VOCdevkit/VOC2012")
    ((picture, target),) = datasets.wrap_dataset_for_transforms_v2(datasets.VOCDetection(tmp_path))
    assert target["labels"].tolist() == [8, 12]
    for name, box in zip(NAMES, target["boxes"], strict=True):
        assert_bounds(box, picture, name)


@pytest.mark.parametrize("source", [*(s for s in OUTLINE_SOURCES if s is not voc_source), mask_source])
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


@pytest.mark.usefixtures("yolo_dataset")  # which turns its telemetry off
def test_hsv_gains_spread_colours_as_those_of_ultralytics_do():
    from ultralytics.data.augment import RandomHSV

    colours = np.array([[[200, 40, 60], [30, 140, 90], [90, 100, 230], [128, 128, 128]]], np.uint8)
    ours = moondog.Recipe(source='return require("moondog").transforms.RandomHSV(0.1, 0.7, 0.4)', seed=0)
    theirs = RandomHSV(0.1, 0.7, 0.4)
    np.random.seed(0)
    made = [ours(colours) for _ in range(4000)]
    expected = [theirs({"img": colours[..., ::-1].copy()})["img"][..., ::-1] for _ in range(4000)]
    for share in (0.1, 0.5, 0.9):
        np.testing.assert_allclose(np.quantile(made, share, axis=0), np.quantile(expected, share, axis=0), atol=6)
