"""Ultralytics trains from our loader, whose batches are like those of its own and have the labels on the objects."""

import math
import os
import pickle
import random
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

import moondog

torch = pytest.importorskip("torch", reason="library: torch")

TASKS = ["detect", "segment", "pose", "obb"]
SIZE, COUNT = 96, 8
COLOURS = [(255, 0, 0), (0, 255, 0)]
STILL = {"mosaic": 0.0, "translate": 0.0, "scale": 0.0, "fliplr": 0.0}
PLAIN_COLOURS = {"hsv_h": 0.0, "hsv_s": 0.0, "hsv_v": 0.0, "augmentations": []}
HEADS = {
    "detect": ["Detect", ["nc"]],
    "segment": ["Segment", ["nc", 4, 16]],
    "pose": ["Pose", ["nc", "kpt_shape"]],
    "obb": ["OBB", ["nc", 1]],
}


def outline(task, x, y, rng):
    """Bare boxes are upright, rotated ones are slanted, and the outline for segment is no rectangle."""
    angle = rng.uniform(0, math.pi) if task in ("obb", "segment") else 0
    points = np.array([(-19, -12), (19, -12), (19, 12), (0 if task == "segment" else -19, 12)])
    return points @ np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]) + (x, y)


def write_dataset(root, task, config="", convert=lambda picture: picture):
    """A red and a green object on black, in wide pictures and then tall ones. The first picture is empty."""
    rng = random.Random(0)
    for folder in "images", "labels":
        (root / folder).mkdir(parents=True)
    for index in range(COUNT):
        size = np.array((144, 96) if index % 2 else (96, 144))
        picture, rows = PIL.Image.new("RGB", tuple(size)), []
        for label, colour in enumerate(COLOURS if index else []):
            along, across = 30 + 75 * label + rng.randrange(8), rng.randrange(26, 70)
            centre = (along, across) if index % 2 else (across, along)
            points = outline(task, *centre, rng)
            PIL.ImageDraw.Draw(picture).polygon([tuple(point - 0.5) for point in points], colour)
            numbers = [*(centre / size), *((38, 24) / size)] if task in ("detect", "pose") else (points / size).ravel()
            if task == "pose":  # a left joint and a right one
                numbers += [n for side in (-10, 10) for n in (*(np.add(centre, (side, 0)) / size), 2)]
            rows.append(" ".join(map(str, [label, *numbers])))
        convert(picture).save(root / f"images/{index}.png")
        (root / f"labels/{index}.txt").write_text("\n".join(rows))
    config = config or ("kpt_shape: [2, 3]\nflip_idx: [1, 0]" if task == "pose" else "")
    (root / "data.yaml").write_text(f"train: images\nval: images\nnames: [red, green]\n{config}")
    return str(root / "data.yaml")


@pytest.fixture(scope="module")
def Trainer(yolo_dataset):  # which keeps Ultralytics offline
    import matplotlib
    from ultralytics.utils import USER_CONFIG_DIR

    from moondog.ultralytics import Trainer

    shutil.copy(
        Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf", USER_CONFIG_DIR / "Arial.ttf"
    )  # for plots
    threads, is_deterministic = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    torch.set_num_threads(1)
    yield Trainer
    torch.set_num_threads(threads)
    torch.use_deterministic_algorithms(is_deterministic)


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    """The settings of a short training of a tiny model, for each task."""
    root, settings = tmp_path_factory.mktemp("trainer"), {}
    for task, (head, arguments) in HEADS.items():
        backbone = [[-1, 1, "Conv", [8, 3, 2]]] * 3
        model = {"nc": 2, "kpt_shape": [2, 3], "backbone": backbone, "head": [[[-1], 1, head, arguments]]}
        (root / f"{task}.yaml").write_text(str(model))
        settings[task] = {
            "task": task,
            "model": str(root / f"{task}.yaml"),
            "data": write_dataset(root / task, task),
            "project": str(root / "runs"),
            **{"imgsz": SIZE, "batch": 4, "epochs": 1, "close_mosaic": 0, "device": "cpu", "plots": False},
        }
    return settings


@pytest.fixture
def loader(Trainer, usual):
    """Opens the training loader of a trainer: by default ours, with the colours left as they are."""

    def open_loader(task="detect", trainer=Trainer, rank=-1, **settings):
        made = trainer(overrides=usual[task] | PLAIN_COLOURS | settings)
        made.setup_model()
        return made.get_dataloader(made.data["train"], made.batch_size, rank, "train")

    return open_loader


def their_trainer(task):
    from ultralytics.models.yolo import detect, obb, pose, segment

    trainers = detect.DetectionTrainer, segment.SegmentationTrainer, pose.PoseTrainer, obb.OBBTrainer
    return trainers[TASKS.index(task)]


def samples(batches):
    """Takes batches apart. With overlap_mask, each object gets its own mask again."""
    for batch in batches:
        for row, image in enumerate(batch["img"]):
            own = batch["batch_idx"] == row
            sample = {key: batch[key][own].numpy() for key in ("cls", "bboxes", "keypoints") if key in batch}
            if "masks" in batch:
                numbers = torch.arange(1, own.sum() + 1)[:, None, None]
                is_overlapped = len(batch["masks"]) == len(batch["img"]) != len(own)
                sample["masks"] = (batch["masks"][row] == numbers if is_overlapped else batch["masks"][own] > 0).numpy()
                sample["sem_masks"] = batch["sem_masks"][row].numpy()
            yield sample | {"img": image.numpy(), "name": Path(batch["im_file"][row]).name}


def by_name(batches):
    return {sample["name"]: sample for sample in samples(batches)}


def regions(sample):
    """The pixels that each object's label claims."""
    if "masks" in sample:
        ratio = sample["img"].shape[1] // sample["masks"].shape[1]
        return sample["masks"].repeat(ratio, 1).repeat(ratio, 2)
    height, width = sample["img"].shape[1:]
    rows, columns = np.mgrid[:height, :width] + 0.5
    found = []
    for box in sample["bboxes"]:
        (x, y, w, h), angle = box[:4] * (width, height, width, height), box[4] if len(box) == 5 else 0
        along = (columns - x) * math.cos(angle) + (rows - y) * math.sin(angle)
        across = (rows - y) * math.cos(angle) - (columns - x) * math.sin(angle)
        found.append((abs(along) < w / 2) & (abs(across) < h / 2))
    return np.array(found, bool).reshape(-1, height, width)


def assert_labels_on_objects(batches, least=0.8):
    """Over all samples, the pixels that labels claim for a class are those of its colour."""
    shared = either = 0
    for sample in samples(batches):
        picture, claimed = sample["img"].astype(int), regions(sample)
        for label in 0, 1:
            painted = picture[label] - picture[2] > 80
            labelled = claimed[sample["cls"].ravel() == label].any(0)
            shared, either = shared + (painted & labelled).sum(), either + (painted | labelled).sum()
        for (left, right), region in zip(sample.get("keypoints", []), claimed, strict=False):
            assert left[0] < right[0]
            for x, y, seen in left, right:
                assert not seen or region[min(int(y * SIZE), SIZE - 1), min(int(x * SIZE), SIZE - 1)]
    assert shared / either > least


def objects(batches):
    return sum(len(batch["cls"]) for batch in batches)


def recording(trainer):
    """Gives a trainer that keeps the batches it trains on, by epoch, and the pictures that its model gets."""

    class Recording(trainer):
        seen, inputs = {}, []

        def preprocess_batch(self, batch):
            self.seen.setdefault(self.epoch, []).append(dict(batch))
            batch = super().preprocess_batch(batch)
            self.inputs.append(batch["img"])
            return batch

    return Recording


def train(settings, trainer, **more):
    from ultralytics import YOLO

    settings = settings | PLAIN_COLOURS | more
    model = YOLO(settings.pop("model"), task=settings.pop("task"))
    model.train(trainer=trainer, **settings)
    return model.trainer


# ---- Training


@pytest.mark.parametrize("task", TASKS)
def test_an_epoch_trains_on_labels_that_lie_on_their_objects(Trainer, usual, task):
    trainer = train(usual[task], recording(Trainer), mask_ratio=1)
    assert isinstance(trainer, their_trainer(task)) and trainer.last.exists()
    assert isinstance(trainer.test_loader, torch.utils.data.DataLoader)
    assert torch.isfinite(trainer.loss) and trainer.loss > 0
    assert len(trainer.seen[0]) == 2 and len(by_name(trainer.seen[0])) == COUNT
    assert_labels_on_objects(trainer.seen[0])
    for batch, pictures in zip(trainer.seen[0], trainer.inputs, strict=True):
        assert batch["img"].dtype == torch.uint8 and pictures.max() == 1
        assert torch.equal(pictures, batch["img"] / 255)


def test_a_released_model_trains_with_plots_and_several_scales(Trainer, usual):
    settings = usual["segment"] | {"model": "yolo26n-seg.yaml"}  # its loss takes `sem_masks` too
    plotting = type("Plotting", (recording(Trainer),), {"final_eval": lambda _: None, "plot_metrics": lambda _: None})
    trainer = train(settings, plotting, plots=True, multi_scale=0.4, batch=2)
    assert (trainer.save_dir / "train_batch0.jpg").exists() and (trainer.save_dir / "labels.jpg").exists()
    assert len({pictures.shape for pictures in trainer.inputs}) > 1 and torch.isfinite(trainer.loss)


def test_mosaics_close_and_a_resumed_run_gets_the_same_batches(Trainer, usual):
    whole = train(usual["detect"], recording(Trainer), epochs=4, close_mosaic=2, mixup=1.0, save_period=1)
    most = [max(len(sample["cls"]) for sample in samples(whole.seen[epoch])) for epoch in range(4)]
    assert min(most[:2]) > 2 and max(most[2:]) == 2
    assert not torch.equal(whole.seen[2][0]["img"], whole.seen[3][0]["img"])
    for last in 0, 2:
        checkpoint = {"model": str(whole.wdir / f"epoch{last}.pt"), "task": "detect"}
        resumed = train(checkpoint, recording(Trainer), resume=True, save_period=-1)
        assert list(resumed.seen) == list(range(last + 1, 4))
        for epoch, batches in resumed.seen.items():
            assert all(torch.equal(a["img"], b["img"]) for a, b in zip(batches, whole.seen[epoch], strict=True))


def test_other_tasks_and_families_are_refused(Trainer, usual):
    with pytest.raises(ValueError, match="this model's is classify"):
        Trainer(overrides={"model": "yolo11n-cls.yaml"})
    with pytest.raises(ValueError, match="RTDETRDecoder"):
        Trainer(overrides=usual["detect"] | {"model": "rtdetr-l.yaml"}).setup_model()


# ---- Beside Ultralytics' loader


def grown(mask):
    return torch.max_pool2d(torch.tensor(mask[None]).float(), 3, 1, 1)[0].numpy() > 0


def assert_alike(ours, theirs, levels=0.5):
    ours, theirs = list(ours), list(theirs)
    for key, value in theirs[0].items():
        if isinstance(value, torch.Tensor):
            assert ours[0][key].ndim == value.ndim and (key == "masks" or ours[0][key].dtype == value.dtype), key
    ours, theirs = by_name(ours), by_name(theirs)
    assert ours.keys() == theirs.keys()
    for name, their in theirs.items():
        our = ours[name]
        assert our["img"].shape == their["img"].shape
        assert np.abs(our["img"].astype(int) - their["img"]).mean() < levels
        a, b = (np.argsort(sample["bboxes"][:, :2].sum(1)) for sample in (our, their))
        for key in {"cls", "bboxes", "keypoints"} & their.keys():
            np.testing.assert_allclose(our[key][a], their[key][b], atol=0.004, err_msg=key)
        for mine, other in zip(our["masks"][a], their["masks"][b], strict=True) if "masks" in their else []:
            # Ultralytics' masks take in the pixels that the outline only touches: two more at a sharp tip.
            assert (mine <= grown(other)).all() and (other <= grown(grown(mine))).all()
            assert np.array_equal(our["sem_masks"][mine & other], their["sem_masks"][mine & other])


@pytest.mark.parametrize(
    ("task", "settings"),
    [(task, flips) for task in TASKS for flips in ({}, {"fliplr": 1.0}, {"flipud": 1.0, "scale": (0.75, 0.75)})]
    + [
        ("segment", {"overlap_mask": False, "mask_ratio": 2}),
        ("detect", {"bgr": 1.0}),
        ("detect", {"single_cls": True}),
        ("pose", {"classes": [1]}),
        ("detect", {"fraction": 0.5}),
        ("obb", {"rect": True, "mosaic": 1.0}),
        ("detect", {"cache": "ram", "imgsz": 192}),
    ],
    ids=str,
)
def test_batches_are_like_those_of_ultralytics(loader, task, settings):
    assert_alike(loader(task, **STILL | settings), loader(task, their_trainer(task), **STILL | settings))


@pytest.mark.parametrize("task", ["segment", "obb"])
def test_the_same_objects_are_pasted_as_in_ultralytics(loader, task):
    """Its copies are up to a pixel wider, as its masks are."""
    settings = STILL | {"copy_paste": 1.0, "mask_ratio": 2}
    assert_alike(loader(task, **settings), loader(task, their_trainer(task), **settings), levels=1)


@pytest.mark.parametrize(("channels", "bits"), [(1, 8), (4, 8), (3, 16), (4, 16)])
def test_channels_come_as_ultralytics_reads_them(loader, tmp_path, channels, bits):
    import cv2

    def convert(picture):
        return PIL.Image.merge("RGBA", [*picture.split(), picture.split()[0]]) if channels == 4 else picture

    settings = STILL | {"data": write_dataset(tmp_path, "detect", f"channels: {channels}", convert)}
    for path in tmp_path.glob("images/*") if bits == 16 else []:
        cv2.imwrite(path, cv2.imread(path, cv2.IMREAD_UNCHANGED).astype(np.uint16) * 257)
    assert_alike(loader(**settings), loader("detect", their_trainer("detect"), **settings))


def test_bands_come_as_ultralytics_reads_them(loader, tmp_path):
    if "MOONDOG_LIBRARY" in os.environ:
        pytest.skip("library: only a wheel's reads TIFF")
    settings = STILL | {"data": write_dataset(tmp_path, "detect", "channels: 5")}
    for path in list(tmp_path.glob("images/*")):
        red, green, blue = PIL.Image.open(path).split()
        red.save(path.with_suffix(".tiff"), save_all=True, append_images=[green, blue, blue, green])
        path.unlink()
    assert_alike(loader(**settings), loader("detect", their_trainer("detect"), **settings))


def test_an_untidy_data_set_gives_the_samples_that_ultralytics_takes(loader, tmp_path):
    """Outlines for a detector, from a list of files, with a turn by EXIF, a corrupt row, and a name and a row twice."""
    write_dataset(tmp_path, "segment")
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    stored = PIL.Image.open(tmp_path / "images/1.png").rotate(90, expand=True)
    stored.save(tmp_path / "images/1.jpg", exif=exif, quality=100, subsampling=0)
    (tmp_path / "labels/2.txt").write_text("0 7 7 7 7")
    (tmp_path / "labels/3.txt").write_text("\n".join([(tmp_path / "labels/3.txt").read_text()] * 2))
    (tmp_path / "some.txt").write_text("./images/1.jpg\n./images/2.png\n./images/3.png")
    (tmp_path / "data.yaml").write_text("train: some.txt\nval: images\nnames: [crane, crane]")
    settings = STILL | {"data": str(tmp_path / "data.yaml")}
    assert sorted(by_name(loader(**settings))) == ["1.jpg", "3.png"]
    assert_alike(loader(**settings), loader("detect", their_trainer("detect"), **settings))


def test_joints_without_flip_idx_are_never_mirrored(loader, tmp_path):
    data = write_dataset(tmp_path, "pose", "kpt_shape: [2, 3]")
    assert_labels_on_objects(loader("pose", data=data, fliplr=1.0))


# ---- Settings


@pytest.mark.parametrize(
    "setting",
    [{"mosaic": 1.0}, {"degrees": 40}, {"translate": 0.3}, {"scale": 0.4}, {"shear": 15}, {"perspective": 0.002}],
    ids=str,
)
@pytest.mark.parametrize("task", ["segment", "obb"])
def test_geometry_moves_pictures_and_labels(loader, task, setting):
    still, moved = (list(loader(task, mask_ratio=1, **STILL | more)) for more in ({}, setting))
    assert not torch.equal(still[0]["img"], moved[0]["img"])
    assert_labels_on_objects(moved, least=0.75)


@pytest.mark.parametrize(
    ("task", "setting"),
    [(task, {mix: 1.0}) for task in TASKS for mix in ("mixup", "cutmix")]
    + [
        (task, {"copy_paste": 1.0, "copy_paste_mode": mode})
        for task in ("segment", "obb")
        for mode in ("flip", "mixup")
    ],
    ids=str,
)
def test_mixes_bring_further_objects(loader, task, setting):
    small = STILL | {"scale": (0.6, 0.6), "translate": 0.2, "overlap_mask": False, "mask_ratio": 1}
    mixed = [batch for seed in range(3) for batch in loader(task, seed=seed, **small | setting)]
    assert objects(mixed) > 3 * 2 * (COUNT - 1)
    assert_labels_on_objects(mixed, least=0.7)


@pytest.mark.parametrize("gain", ["hsv_h", "hsv_s", "hsv_v"])
def test_each_gain_changes_only_its_own_part_of_the_colours(loader, gain):
    def hsv_of_objects(**settings):
        found = [sample for sample in samples(loader(**STILL | settings)) if len(sample["cls"])]
        places = [(sample["bboxes"][0, 1::-1] * SIZE).astype(int) for sample in found]
        colours = [[sample["img"][:, y, x] for sample, (y, x) in zip(found, places, strict=True)]]
        return np.array(PIL.Image.fromarray(np.array(colours)).convert("HSV"))[0].astype(int)

    change = np.abs(hsv_of_objects(**{gain: 0.5}) - hsv_of_objects()).max(0)
    assert (change > 10).tolist() == [gain == name for name in ("hsv_h", "hsv_s", "hsv_v")]


def test_albumentations_steps_are_converted_or_refused(loader):
    A = pytest.importorskip("albumentations", reason="library: Albumentations")
    settings = STILL | {"augmentations": [A.InvertImg(p=1), A.HorizontalFlip(p=1)]}
    assert_alike(loader(**settings), loader("detect", their_trainer("detect"), **settings))
    with pytest.raises(moondog.Error, match="cannot be converted"):
        loader(augmentations=[A.ImageCompression("webp")])


def test_the_default_steps_of_albumentations_act_now_and_then(Trainer, loader):
    pytest.importorskip("albumentations", reason="library: Albumentations")
    default, plain = loader(**STILL | {"augmentations": None}), loader(**STILL)
    changed = 0
    for default._trainer.epoch in range(50):
        plain._trainer.epoch = default._trainer.epoch
        changed += sum((a["img"] != b["img"]).flatten(1).any(1).sum() for a, b in zip(default, plain, strict=True))
    assert 5 <= changed <= 30  # 4 in 100 of 400


def test_the_seed_decides_the_batches(loader):
    first, again, other = (next(iter(loader(seed=seed)))["img"] for seed in (1, 1, 2))
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_workers_are_threads_up_to_the_number_of_cores(Trainer, usual, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 4)
    trainer = Trainer(overrides=usual["detect"])
    trainer.setup_model()
    for trainer.args.workers, threads in (0, 1), (3, 3), (8, 4):  # on a CPU, Ultralytics itself sets 0
        assert trainer.get_dataloader(trainer.data["train"]).num_workers == threads


def test_a_compiled_model_gets_no_short_batch(loader):
    assert [len(batch["img"]) for batch in loader(batch=3)] == [3, 3, 2]
    assert [len(batch["img"]) for batch in loader(batch=3, compile=True)] == [3, 3]


def test_a_cache_on_disk_is_refused(loader):
    with pytest.raises(ValueError, match="cache='ram'"):
        loader(cache="disk")


def train_as_rank(rank, folder, settings):
    from moondog.ultralytics import Trainer

    torch.distributed.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=2)
    trainer = Trainer(overrides=settings)
    trainer.setup_model()
    batches = trainer.get_dataloader(trainer.data["train"], 2, 0, "train")  # 0, as on two machines
    (folder / f"{rank}.pickle").write_bytes(pickle.dumps((len(batches), len(batches.sampler), list(by_name(batches)))))


def test_two_processes_share_the_pictures(Trainer, usual, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.start_processes(train_as_rank, (tmp_path, usual["detect"]), 2, start_method="fork")
    first, second = (pickle.loads((tmp_path / f"{rank}.pickle").read_bytes()) for rank in (0, 1))
    assert first[:2] == second[:2] == (2, COUNT // 2)
    assert len({*first[2], *second[2]}) == COUNT


# ---- Other recipes

OWN = """
local md = require "moondog"
local p = md.parameters { imgsz = 640, fliplr = 0, border = 0 }
local T = md.transforms
return T.Compose { T.LetterBox(p.imgsz, { padding_value = p.border }), T.RandomHorizontalFlip(p.fliplr), %s }
"""


def test_a_recipe_gets_the_settings_that_it_declares_and_its_own_parameters(Trainer, loader, tmp_path):
    (tmp_path / "own.lua").write_text(OWN % "T.ToMasks(), T.ToModelInput()")
    own = Trainer.using(tmp_path / "own.lua", {"border": 114})
    settings = STILL | {"fliplr": 1.0}
    assert_alike(loader("segment", own, **settings), loader("segment", **settings))
    with pytest.raises(ValueError, match="no parameter for mixup, degrees"):
        loader("segment", own, degrees=10, mixup=0.1)


def test_parameters_overrule_settings(Trainer, loader):
    assert_alike(loader("detect", Trainer.using(parameters={"fliplr": 1}), **STILL), loader(**STILL | {"fliplr": 1.0}))
    with pytest.raises(moondog.Error, match="fliplr"):
        loader("detect", Trainer.using(parameters={"fliprl": 1}))


@pytest.mark.parametrize(("task", "name"), [("segment", "yolo"), ("obb", "obb"), ("pose", "yolo")])
def test_ready_recipes_take_the_settings_under_their_own_names(Trainer, loader, task, name):
    settings = STILL | {"fliplr": 1.0, "flipud": 1.0}
    assert_alike(loader(task, Trainer.using(name), **settings), loader(task, **settings))


def test_ready_recipes_refuse_what_they_would_misread(Trainer, loader):
    with pytest.raises(ValueError, match="no parameter for cutmix, a pair as scale"):
        loader("detect", Trainer.using("yolo"), cutmix=0.5, scale=(0.5, 1.5))
    with pytest.raises(ValueError, match="got lsj"):
        loader("segment", Trainer.using("lsj"))


def test_a_trainer_reaches_further_processes_with_its_recipe(Trainer, loader, usual):
    """Ultralytics sends them the class by cloudpickle."""
    cloudpickle = pytest.importorskip("ray.cloudpickle", reason="library: Ray")
    own = Trainer.using(moondog.Recipe(source=OWN % ""), {"border": 114})
    sent = pickle.loads(cloudpickle.dumps(type(own(overrides=usual["pose"]))))
    assert_alike(loader("pose", sent, **STILL), loader("pose", **STILL))


def test_a_recipe_that_divides_by_255_itself_is_refused(Trainer, loader):
    recipe = moondog.Recipe(source=OWN % 'T.ToDtype("float32", { scale = true })')
    with pytest.raises(moondog.Error, match="uint8"):
        next(iter(loader("detect", Trainer.using(recipe))))
