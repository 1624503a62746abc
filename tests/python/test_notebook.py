"""show, trace and audit, as values and as a notebook displays them."""

import base64
import html.parser
import io
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import threading

import numpy as np
import PIL.Image
import pytest
import torch
from torchvision import tv_tensors

import moondog
from moondog import Loader, audit, show, trace
from moondog._show import repr_png

GREEN = (0x2E, 0xE6, 0xA8)  # of the label 1
MARGIN = 8
HOSTILE = "<img src=x onerror=alert(1)>&amp;$x$"

# Has the boxes in a format that would be wrong if it were taken for corners.
CENTRES = """T.Compose {
  T.RandomHorizontalFlip(), T.Resize { 96, 128 }, T.ConvertBoundingBoxFormat("CXCYWH"), T.ToModelInput() }"""
SHIFT = """T.Compose { T.ColorJitter(0.3), function(image, target)
  local boxes = md.wrap(target.boxes + md.tensor { 20, 0, 20, 0 }, target.boxes)
  return F.crop(image, 0, 20, F.get_size(image)), { boxes = boxes, labels = target.labels }
end }"""


@pytest.fixture
def black():
    return np.zeros((100, 200, 3), np.uint8)


@pytest.fixture
def target():
    boxes = moondog.BoundingBoxes(np.array([[20.0, 10, 60, 40]]), "XYXY", (60, 84))
    return {"boxes": boxes, "labels": np.array([1])}


def same(first, second):
    return np.array_equal(np.asarray(first), np.asarray(second))


def green_extent(picture):
    """Left, right and bottom of what is drawn for the label 1, whose name stands above it."""
    rows, columns = np.nonzero((np.abs(np.asarray(picture).astype(int) - GREEN) < 70).all(axis=2))
    return pytest.approx((columns.min() - MARGIN, columns.max() - MARGIN, rows.max() - MARGIN), abs=1.5)


class Page(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.pictures, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            self.pictures.append(decoded(dict(attributes)["src"].removeprefix("data:image/png;base64,")))

    def handle_data(self, data):
        self.text += data


def decoded(text):
    return np.asarray(PIL.Image.open(io.BytesIO(base64.b64decode(text, validate=False))))


# ---- Samples


@pytest.mark.parametrize(
    ("name", "row"), [("XYXY", [50, 40, 130, 80]), ("XYWH", [50, 40, 80, 40]), ("CXCYWH", [90, 60, 80, 40])]
)
def test_boxes_are_drawn_in_their_own_format(black, name, row):
    rows, labels = np.array([row], np.float32), np.array([1])
    typed = show(black, {"boxes": moondog.BoundingBoxes(rows, name, (100, 200)), "labels": labels}, size=200)
    assert green_extent(typed) == (50, 130, 80)
    of_torchvision = tv_tensors.BoundingBoxes(rows, format=name, canvas_size=(100, 200))
    assert same(show(black, {"boxes": of_torchvision, "labels": labels}, size=200), typed)
    assert same(show(image=black, boxes=[row], labels=[1], box_format=name, size=200), typed)
    assert same(show((black, torch.tensor(rows), labels), box_format=name, size=200), typed)


def test_every_kind_of_picture_is_drawn_alike(photo):
    planes = torch.from_numpy(photo).permute(2, 0, 1)
    mask = np.tri(60, 84, dtype=np.uint8)
    wanted = show(photo, mask)
    assert not same(wanted, show(photo))
    for sample in [
        (PIL.Image.fromarray(photo), PIL.Image.fromarray(mask)),
        (planes, torch.from_numpy(mask).long()),
        (tv_tensors.Image(planes), tv_tensors.Mask(mask)),
        (moondog.Image(planes.numpy()), moondog.Mask(mask)),
        ({"image": planes, "mask": torch.from_numpy(mask)},),
    ]:
        assert same(show(*sample), wanted)


def test_labels_that_would_have_to_be_guessed_are_refused(black):
    rows = np.array([[50.0, 40, 80, 40]])
    for sample in [(black, {"boxes": rows}), (black, rows), ({"image": black, "bboxes": rows.tolist()},)]:
        with pytest.raises(ValueError, match="nothing tells the format of the boxes"):
            show(*sample)
    with pytest.raises(ValueError, match="shares of the sides"):
        show(black, {"boxes": rows / 200}, box_format="CXCYWH")
    with pytest.raises(ValueError, match='"bboxes" has no entry for each of the 2 pictures'):
        show({"img": torch.zeros(2, 3, 20, 20), "bboxes": torch.ones(2, 4) * 5}, box_format="XYXY")
    with pytest.raises(moondog.Error, match="there is no picture"):
        show(3, "words")
    with pytest.raises(moondog.Error, match="size"):
        show(black, size=2)
    with pytest.raises(TypeError, match="no option sise"):
        show(black, sise=200)


@pytest.mark.parametrize(("name", "row"), [("coco", [70, 40, 80, 40]), ("yolo", [0.55, 0.6, 0.4, 0.4])])
def test_a_converted_pipeline_tells_the_formats_of_its_dict(black, name, row):
    albumentations = pytest.importorskip("albumentations", reason="library: Albumentations")
    pipeline = moondog.convert(
        albumentations.Compose(
            [albumentations.HorizontalFlip(p=1)], bbox_params=albumentations.BboxParams(name, label_fields=["kinds"])
        )
    )
    given = {"image": black, "bboxes": [row], "kinds": [1]}
    assert green_extent(show(pipeline(**given), size=200)) == (50, 130, 80)
    assert green_extent(show(**given, like=pipeline, size=200)) == (70, 150, 80)
    assert green_extent(show(image=black, bboxes=[row], labels=[1], box_format=name, size=200)) == (70, 150, 80)
    made = pipeline.trace(**given)
    assert made.results()["bboxes"] == pipeline(**given)["bboxes"]
    assert green_extent(show(made.input, size=200)) == (70, 150, 80)
    assert green_extent(show(made.steps[0].values, size=200)) == (50, 130, 80)


def test_a_picture_is_saved_and_leaves_the_generator_alone(photo, target, tmp_path):
    before = torch.get_rng_state()
    picture = show(photo, target, classes=["cat", "dog"])
    picture.save(tmp_path / "a.png")
    picture.save(tmp_path / "a.jpg")
    assert same(PIL.Image.open(tmp_path / "a.png"), picture)
    assert same(PIL.Image.open(io.BytesIO(picture.png)), picture)
    assert PIL.Image.open(tmp_path / "a.jpg").format == "JPEG"
    assert same(show(photo, target, classes={1: "dog"}), picture)
    assert not same(show(photo, target), picture)
    assert torch.equal(torch.get_rng_state(), before)


def test_typed_values_have_pictures(target):
    assert repr_png(target["boxes"]) == show(target["boxes"]).png
    assert repr_png(moondog.PerImage(np.zeros(3))) is None
    assert repr_png(moondog.Image("no array")) is None


def test_a_terminal_gets_the_picture_at_once():
    code = "import numpy; from moondog import show; show(numpy.zeros((8, 40, 3), 'uint8'), size=48)"
    ours, theirs = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", code], stdout=theirs, env=os.environ | {"TERM": "screen"}) as child:
        os.close(theirs)
        assert "\u2580".encode() in os.read(ours, 1 << 16)
        assert child.wait() == 0
    os.close(ours)
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b""


# ---- Batches


@pytest.fixture
def wanted(shapes, recipe):
    """The batch of CENTRES, drawn from samples whose types are spelled out."""
    loader = moondog.Loader(shapes, recipe(CENTRES), batch_size=8, collate="list")
    samples = [
        (image, each | {"boxes": moondog.BoundingBoxes(each["boxes"], "CXCYWH", (96, 128))})
        for image, each in zip(*next(iter(loader)), strict=True)
    ]
    return show(samples, classes=loader.classes, size=128)


@pytest.mark.parametrize("arrays", ["torch", "numpy"])
@pytest.mark.parametrize("collate", ["stack", "list", "pad"])
def test_each_collation_is_drawn_as_its_samples(shapes, recipe, wanted, collate, arrays):
    batch = next(iter(Loader(shapes, recipe(CENTRES), batch_size=8, collate=collate, arrays=arrays)))
    assert same(show(batch, size=128), wanted)
    assert same(show(*batch, size=128), wanted)


@pytest.mark.parametrize("arrays", ["torch", "numpy"])
def test_bytes_with_their_channels_last_are_drawn_as_they_are(shapes, recipe, arrays):
    bare = recipe(CENTRES.replace(", T.ToModelInput()", ""))
    batch = next(iter(Loader(shapes, recipe(CENTRES), batch_size=3, uint8=True, channels_last=True, arrays=arrays)))
    assert same(show(batch), show(next(iter(Loader(shapes, bare, batch_size=3)))))
    assert repr_png(batch) == show(batch).png


def test_padded_pictures_keep_their_labels_in_place(shapes, recipe):
    crops = recipe("function(image, target) return T.RandomCrop(150 + 30 * md.context().index)(image, target) end")
    samples = []
    for image, each in zip(*next(iter(Loader(shapes, crops, batch_size=2, collate="list"))), strict=True):
        boxes = moondog.BoundingBoxes(each["boxes"], "XYXY", (210, 210))
        shapes_of_objects = moondog.Polygons(each["polygons"].data, (210, 210))
        margin = 210 - image.shape[-1]
        padded = torch.nn.functional.pad(image, (0, margin, 0, margin))
        samples.append((padded, each | {"boxes": boxes, "polygons": shapes_of_objects}))
    batch = next(iter(Loader(shapes, crops, batch_size=2, collate="pad")))
    assert same(show(batch, classes=[]), show(samples, classes=[]))


def test_showing_a_loader_leaves_its_sampler_alone(classes):
    def order(looks, generator):
        torch.manual_seed(0)
        sampler = torch.utils.data.RandomSampler(range(10), generator=generator)
        loader = moondog.Loader(classes, "classify", batch_size=10, sampler=sampler)
        for _ in range(looks):
            show(loader, size=16)
        return next(iter(loader)).indices

    assert order(1, None) == order(0, None)
    assert order(1, torch.Generator().manual_seed(1)) == order(0, torch.Generator().manual_seed(1))


def test_boxes_that_were_copied_or_changed_need_their_format(shapes, recipe, wanted):
    loader = Loader(shapes, recipe(CENTRES), batch_size=8)
    images, targets = next(iter(loader))
    images = images.contiguous(memory_format=torch.channels_last).requires_grad_()
    copied = targets | {"boxes": [boxes.clone() for boxes in targets["boxes"]]}
    assert same(show(images, copied, box_format="CXCYWH", classes=loader.classes, size=128), wanted)
    targets["boxes"][0][:, 2:] += 1
    for unknown in (copied, targets):
        with pytest.raises(ValueError, match="nothing tells the format"):
            show(images, unknown)


@pytest.mark.parametrize("collate", ["stack", "list", "pad"])
def test_labels_by_position_stay_with_their_pictures(shapes, recipe, collate):
    source = recipe("function(image, target) return image, target.boxes, target.labels end")
    images, boxes, labels = next(iter(moondog.Loader(shapes, source, batch_size=2, collate="list")))
    samples = [
        (i, moondog.BoundingBoxes(b, "XYXY", (240, 320)), n) for i, b, n in zip(images, boxes, labels, strict=True)
    ]
    batch = next(iter(Loader(shapes, source, batch_size=2, collate=collate)))
    assert same(show(batch, classes=[]), show(samples, classes=[]))


def test_stacked_masks_points_and_classes_stay_with_their_pictures():
    generator = torch.Generator().manual_seed(0)
    images = torch.randint(256, (3, 3, 20, 30), dtype=torch.uint8, generator=generator)
    masks = torch.stack([torch.ones(20, 30, dtype=torch.int64).tril(i * 5) * (i + 1) for i in range(3)])
    assert same(show(images, masks), show([(i, moondog.Mask(m)) for i, m in zip(images, masks, strict=True)]))
    assert same(show(images, torch.tensor([4, 5, 6])), show(list(zip(images, [4, 5, 6], strict=True))))

    points, counts = torch.rand(3, 2, 5, 2, generator=generator) * 20, [2, 0, 1]
    planes = masks[:, None].expand(3, 2, 20, 30) > 0
    samples = [
        (images[i], {"keypoints": moondog.KeyPoints(points[i, :n], (20, 30)), "masks": moondog.Mask(planes[i, :n])})
        for i, n in enumerate(counts)
    ]
    assert same(show(images, {"keypoints": points, "masks": planes, "counts": torch.tensor(counts)}), show(samples))
    assert np.asarray(show(images, limit=2, size=100)).shape[1] == 2 * 100 + 3 * MARGIN


def test_showing_a_loader_does_not_move_it(shapes, recipe):
    loader, other = (moondog.Loader(shapes, recipe(CENTRES), batch_size=4, shuffle=True) for _ in range(2))
    pictures = [show(loader, size=128)]
    for (images, _), (expected, targets) in zip(loader, other, strict=True):
        assert torch.equal(images, expected)
        drawn = show(images, targets, box_format="CXCYWH", classes=loader.classes, size=128)
        assert same(np.asarray(pictures[-1])[: MARGIN + 96], np.asarray(drawn)[: MARGIN + 96])  # above the captions
        pictures.append(show(loader, size=128))
    assert len(pictures) == 3
    assert loader.state_dict() == other.state_dict()


# ---- Traces


def test_a_trace_has_each_step_in_the_kinds_that_went_in(photo, target, recipe):
    steps = recipe("T.Compose { T.RandomCrop(40), T.RandomHorizontalFlip { p = 0 }, T.ToModelInput() }", seed=3)
    made = steps.trace(PIL.Image.fromarray(photo), target, index=5, copy=2)
    crop, _, last = made.steps
    assert [step.name for step in made.steps] == ["RandomCrop", "RandomHorizontalFlip", "ToModelInput"]
    top, left = crop.params["top"], crop.params["left"]
    assert isinstance(crop.values[0], PIL.Image.Image)
    assert same(crop.values[0], photo[top : top + 40, left : left + 40])
    assert crop.values[1]["boxes"].canvas_size == (40, 40)
    assert last.values[0].dtype == torch.float32
    assert (made.error, made.findings, crop.objects) == (None, [], 1)
    assert torch.equal(made.results()[0], steps(PIL.Image.fromarray(photo), target, index=5, copy=2)[0])
    assert f"top = {top}" in str(made)

    predicted = tv_tensors.BoundingBoxes([[1.0, 2, 3, 4]], format="XYXY", canvas_size=(40, 40))
    back = made.to_source({"boxes": predicted, "scores": torch.ones(1)})
    assert back["boxes"].tolist() == [[1 + left, 2 + top, 3 + left, 4 + top]]
    assert back["boxes"].canvas_size == (60, 84)
    with pytest.raises(moondog.Error, match=r"ElasticTransform.* cannot be undone"):
        trace(recipe("T.ElasticTransform()"), photo).to_source(target)


def test_a_trace_without_a_seed_draws_as_a_call_does(photo):
    from torchvision.transforms import v2

    pipeline = moondog.convert(v2.Compose([v2.RandomResizedCrop(16), v2.ToImage(), v2.ToDtype(torch.float32, True)]))
    torch.manual_seed(1)
    called = pipeline(PIL.Image.fromarray(photo))
    torch.manual_seed(1)
    traced = pipeline.trace(PIL.Image.fromarray(photo)).results()
    assert type(traced) is type(called)
    assert torch.equal(traced, called)


def test_a_trace_is_the_call_that_a_loader_makes(classes, shapes):
    loader = moondog.Loader(classes, "classify", batch_size=10, seed=7)
    seeded = moondog.Recipe("classify", seed=7)
    for each in (loader, seeded):
        each.set_epoch(2)
    assert torch.equal(trace(seeded, PIL.Image.open(loader.path(3)), index=3).results(), next(iter(loader))[0][3])

    mosaics = moondog.Recipe("yolo", parameters={"size": 64})
    made = trace(mosaics, shapes, index=1, seed=4)
    assert "Mosaic" in [step.name for step in made.steps]
    assert torch.equal(made.results()[0], next(iter(moondog.Loader(shapes, mosaics, batch_size=2, seed=4)))[0][1])
    with pytest.raises(moondog.Error, match="index must be from 0 to 7, got 8"):
        trace(mosaics, shapes, index=8)


def test_a_failed_trace_has_the_steps_up_to_it(photo, recipe):
    failing = recipe('T.Compose { T.Resize(20), function() error("too small") end, T.Resize(10) }')
    made = failing.trace(photo)
    assert [(step.failed, step.values is None) for step in made.steps] == [(False, False), (True, True)]
    assert made.steps[0].values[0].shape == (20, 28, 3)
    assert "too small" in made.error
    assert "too small" in Page(made._repr_html_()).text
    with pytest.raises(moondog.Error, match="too small"):
        made.results()
    with pytest.raises(moondog.Error, match="too small"):
        failing(photo)


def test_steps_may_hand_on_what_cannot_leave_lua(photo, recipe):
    steps = recipe("""T.Compose {
      T.Restructure(function(image) return image, nil, print end), T.Restructure(function(image) return image end) }""")
    made = steps.trace(photo)
    assert made.steps[0].values[1] is None
    assert "function" in made.steps[0].values[2]
    assert same(made.results(), photo)


def test_a_saved_trace_replays_in_lua(photo, recipe, tmp_path):
    made = recipe("T.RandomResizedCrop(16)").trace(photo)
    made.save(tmp_path / "trace.json")
    replay = recipe("function(image, path) return md.load_trace(path, T.RandomResizedCrop(16)):replay(image) end")
    assert same(replay(photo, str(tmp_path / "trace.json")), made.results())
    with pytest.raises(ValueError, match=r"show\(trace\).save"):
        made.save(tmp_path / "trace.png")


def test_the_sandbox_and_the_limits_hold(photo, shapes, recipe, tmp_path):
    writes = recipe(f'function(image) md.write_image(image, "{tmp_path}/a.png") return image end', sandbox=True)
    assert "sandbox" in writes.trace(photo).error
    assert "sandbox" in trace(writes, shapes, index=0).error
    assert "sandbox" in audit(writes, shapes, samples=1, seeds=1).findings[0].message
    assert not list(tmp_path.iterdir())

    endless = recipe("function(image, spins) while spins do end return image end", time_limit=0.05)
    with pytest.raises(moondog.Error, match="time"):
        endless.trace(photo, True)
    assert same(endless(photo), photo)
    with pytest.raises(moondog.Error, match="memory"):
        recipe("T.Resize { 4000, 4000 }", memory_budget=16 << 20).trace(photo).results()


# ---- Audits


def test_the_audit_of_a_sample_finds_more_than_its_trace(photo, target, recipe):
    rolls = recipe("""function(image, target)
      return md.Image(md.tensor(image:roll(20, 3):tolist(), { dtype = "uint8" })), target
    end""")
    assert trace(rolls, photo, target).findings == []
    made = audit(rolls, photo, target)
    assert [(each.kind, each.severity, each.step) for each in made.findings] == [
        ("labels parted", "error", made.steps[0])
    ]
    assert made.findings[0].message in Page(made._repr_html_()).text


def test_the_audit_of_a_data_set_is_that_of_the_command(shapes, tmp_path):
    path = tmp_path / "mine.lua"
    path.write_text(f'local md = require "moondog" local T, F = md.transforms, md.functional return {SHIFT}')
    made = audit(path, shapes, samples=4, seeds=2, seed=5)
    command = ["moondog", "check", path, shapes, "--samples", "4", "--seeds", "2", "--seed", "5", "--json"]
    printed = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    assert (
        (made.samples, made.calls, made.errors)
        == (printed["samples"], printed["calls"], printed["errors"])
        == (4, 8, 1)
    )
    for ours, theirs in zip(made.findings, printed["findings"], strict=True):
        assert {"sample": ours.index + 1, "seed": ours.seed, "epoch": ours.epoch} == theirs.pop("worst")
        del theirs["command"]
        assert {name: getattr(ours, name) for name in theirs} == theirs
    assert made.findings[0].trace().findings[0].message == made.findings[0].message
    assert "8 calls on 4 samples: 1 error" in str(made)
    with pytest.raises(TypeError, match="no option sead"):
        audit(path, shapes, sead=1)
    with pytest.raises(moondog.Error, match="missing"):
        audit(path, tmp_path / "missing")


def test_a_dataset_and_its_files_are_drawn_traced_and_audited(shapes, recipe):
    dataset = moondog.Dataset(shapes).subset([2, 0, 5])
    loader = moondog.Loader(dataset, recipe("function(...) return ... end"), batch_size=3)
    assert same(show(dataset), show(loader))
    mosaics = moondog.Recipe("yolo", parameters={"size": 64})
    batch = next(iter(moondog.Loader(dataset, mosaics, batch_size=3)))
    assert torch.equal(trace(mosaics, dataset, index=2).results()[0], batch[0][2])
    made = audit(recipe(SHIFT), dataset, seeds=1)
    assert (made.samples, made.errors) == (3, 1)
    assert made.findings[0].path == dataset.path(made.findings[0].index)

    files = [moondog.File(dataset.path(index)) for index in range(2)]
    assert same(show(files, [1, 2]), show([dataset[0][0], dataset[1][0]], [1, 2]))
    assert same(show(recipe("T.Resize(32)").trace(files[0]).input), show(dataset[0][0]))


def test_ctrl_c_ends_an_audit(shapes, recipe, monkeypatch):
    class Interrupter(io.StringIO):
        def write(self, text):
            if text == "begun":
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr(sys, "stdout", Interrupter())
    with pytest.raises(KeyboardInterrupt):
        audit(recipe('function() print("begun") while true do end end'), shapes)


# ---- In a kernel


def test_a_notebook_displays_pictures_and_keeps_names_as_text(checkout, tmp_path, monkeypatch):
    nbclient = pytest.importorskip("nbclient", reason="library: nbclient")
    nbformat = pytest.importorskip("nbformat", reason="library: nbformat")
    folder = tmp_path / "data" / f"猫{HOSTILE}"
    folder.mkdir(parents=True)
    shutil.copy(checkout / "examples/shapes/images/night_1.jpg", folder / f"{HOSTILE}\x1b.jpg")
    shutil.copytree(folder, tmp_path / "data/plain")
    source = f'return require("moondog").transforms.Compose {{ function() error("<b>{HOSTILE}</b>") end }}'
    cells = [
        f"""import moondog
from moondog import audit, show, trace
loader = moondog.Loader("data", "classify", batch_size=2)
failing = moondog.Recipe("<script>.lua", source={source!r})""",
        "show(loader)",
        "made = trace('classify', 'data', index=0); made",
        "made.steps[0].values",
        "trace(failing, 'data', index=1)",
        "audit(failing, 'data', seeds=1)",
    ]
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    client = nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}})
    client.km = client.create_kernel_manager()
    client.km.ip = "127.0.0.1"
    client.execute(cleanup_kc=True)
    batch, made, values, failed, report = ([output["data"] for output in cell.outputs] for cell in notebook.cells[1:])

    loader = moondog.Loader(tmp_path / "data", "classify", batch_size=2)
    assert same(decoded(batch[0]["image/png"]), show(loader))
    assert "猫<img" in Page(batch[0]["text/html"]).text
    here = trace("classify", tmp_path / "data", index=0)
    assert same(Page(made[0]["text/html"]).pictures, [show(here)])
    assert "RandomResizedCrop" in Page(made[0]["text/html"]).text
    assert same(decoded(values[0]["image/png"]), show(here.steps[0].values))
    for outputs, pictures in [(batch, 1), (failed, 1), (report, 0)]:
        (data,) = outputs
        page = Page(data["text/html"])
        assert page.tags <= {"div", "img", "pre", "table", "thead", "tbody", "tr", "th", "td"}
        assert len(page.pictures) == pictures
        assert "\x1b" not in data["text/html"] + data["text/plain"]
    for outputs in (failed, report):
        assert f"<b>{HOSTILE}</b>" in Page(outputs[0]["text/html"]).text
        assert "<script>.lua" in Page(outputs[0]["text/html"]).text
    assert f"{HOSTILE}?.jpg" in Page(report[0]["text/html"]).text
