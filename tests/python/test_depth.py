"""Data sets of more bits or bands than photographs have, as Pillow, OpenCV, tifffile and NumPy save and read them."""

import json
import subprocess

import cv2
import numpy as np
import PIL.Image
import pytest
import tifffile

import moondog

FLIP = 'return require("moondog").transforms.RandomHorizontalFlip(1)'


def noise(shape, dtype, seed=0, white=None):
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return (random.random(shape) * (white or 1)).astype(dtype)
    return random.integers(np.iinfo(dtype).min, white or np.iinfo(dtype).max, shape, dtype, endpoint=True)


def at(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return str(path)


@pytest.fixture
def program(tmp_path):
    """Runs moondog in the test's folder, which has flip.lua, and gives what it printed."""
    (tmp_path / "flip.lua").write_text(FLIP)

    def run(*words, status=0):
        done = subprocess.run(["moondog", *map(str, words)], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def load(path, source=FLIP, **options):
    try:
        with moondog.Loader(path, moondog.Recipe(source=source), arrays="numpy", workers=1, **options) as loader:
            return [np.array(batch[0] if isinstance(batch, (tuple, list)) else batch)[0] for batch in loader]
    except moondog.Error as error:
        if "this build" in str(error):
            pytest.skip("library: only a wheel's reads TIFF")
        raise


def tiff(**options):
    return lambda path, array: tifffile.imwrite(path, array, **options)


def pillow(path, array):
    PIL.Image.fromarray(array).save(path)


def opencv(path, array):
    cv2.imwrite(path, array[..., ::-1] if array.ndim == 3 else array)


def read_back(path):
    if path.suffix == ".png":
        array = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        return array[..., ::-1] if array.ndim == 3 else array
    return np.load(path) if path.suffix == ".npy" else tifffile.imread(path)


GRAY, LAST, FIRST = (24, 40), (24, 40, 10), (10, 24, 40)
BANDS = {"photometric": "minisblack", "planarconfig": "contig"}
FILES = {
    "Pillow, 16 bits": ("png", pillow, GRAY, "u2"),
    "Pillow, floats": ("tif", pillow, GRAY, "f4"),
    "Pillow, int32": ("tif", pillow, GRAY, "i4"),
    "OpenCV, 16-bit colour": ("png", opencv, (24, 40, 3), "u2"),
    "OpenCV, 16-bit TIFF": ("tif", opencv, (24, 40, 3), "u2"),
    "OpenCV, floats": ("tif", opencv, GRAY, "f4"),
    "OpenCV, pages": ("tif", lambda path, array: cv2.imwritemulti(path, list(array)), FIRST, "u1"),
    "bands": ("tif", tiff(**BANDS), LAST, "u2"),
    "bands in big-endian tiles": ("tif", tiff(**BANDS, tile=(16, 16), byteorder=">", compression="zlib"), LAST, "f4"),
    "bands in planes": ("tif", tiff(photometric="minisblack", planarconfig="separate"), FIRST, "i2"),
    "bands as tifffile saves them untold": ("tif", tiff(), LAST, "u2"),
    "pages": ("tif", tiff(), FIRST, "f8"),
    "an ImageJ stack": ("tif", tiff(imagej=True), FIRST, "u2"),
    "near infrared": ("tif", tiff(photometric="rgb", extrasamples=["unspecified"]), (24, 40, 4), "u1"),
    "two bands": ("tif", tiff(**BANDS), (24, 40, 2), "u2"),
    "halves": ("tif", tiff(), GRAY, "f2"),
    "uint32": ("tif", tiff(bigtiff=True), GRAY, "u4"),
    "an array": ("npy", np.save, GRAY, "f4"),
    "an array of bytes": ("npy", np.save, (24, 40, 3), "u1"),
    "an array, channels last": ("npy", np.save, LAST, "u2"),
    "an array, channels first": ("npy", np.save, FIRST, "f4"),
    "a small tile of many bands": ("npy", np.save, (9, 9, 200), "f4"),
}


@pytest.mark.parametrize(("extension", "save", "shape", "dtype"), FILES.values(), ids=FILES)
def test_pictures_stay_as_they_are(tmp_path, program, extension, save, shape, dtype):
    arrays = [noise(shape, dtype, seed) for seed in range(2)]
    for name, array in zip("ab", arrays, strict=True):
        save(at(tmp_path / f"in/{name}.{extension}"), array)
    flipped = [np.flip(array, 2 if shape == FIRST else 1) for array in arrays]
    planes = [array if shape == FIRST else np.atleast_3d(array).transpose(2, 0, 1) for array in flipped]

    assert program("run", "flip.lua", "in", "-o", "out", "-q") == ""
    written = read_back(tmp_path / f"out/b.{extension}")
    np.testing.assert_array_equal(written, flipped[1])
    assert written.dtype == {"i2": "i4", "u4": "i8"}.get(dtype, dtype)
    program("pack", "in", "-o", "packed")
    program("check", "--strict", "in")
    program("preview", "flip.lua", "in", "-o", "sheet.png")
    for source, options in (("in", {}), ("in", {"cache": "1M"}), ("packed", {})):
        np.testing.assert_array_equal(load(tmp_path / source, **options), planes)


def test_a_pyramid_is_one_picture(tmp_path):
    array = noise((32, 48, 3), "u1")
    with tifffile.TiffWriter(at(tmp_path / "in/a.tif")) as file:
        file.write(array)
        file.write(array[::2, ::2], subfiletype=1)
    np.testing.assert_array_equal(load(tmp_path / "in")[0], array[:, ::-1].transpose(2, 0, 1))


def test_photographs_stay_rgb(tmp_path, program):
    photo = noise((24, 40, 3), "u1")
    for mode in ("L", "P", "RGB", "RGBA", "LA", "1"):
        PIL.Image.fromarray(photo).convert(mode).save(at(tmp_path / f"in/{mode}.png"))
    np.save(tmp_path / "in/RGB.npy", photo)  # as Ultralytics caches it
    opencv(at(tmp_path / "in/z.png"), photo.astype("u2") * 257)
    assert "z.png: has 16 bits" in program("run", "flip.lua", "in", "-o", "out")
    with pytest.warns(match="16 bits"):
        pictures = load(tmp_path / "in")
    assert [(picture.shape, picture.dtype) for picture in pictures] == [((3, 24, 40), np.uint8)] * 7
    np.testing.assert_array_equal(pictures[-1], photo[:, ::-1].transpose(2, 0, 1))

    pillow(at(tmp_path / "in/z.png"), noise(GRAY, "u2", white=4095))
    assert "z.png: has 1 channel of uint16, and most" in program("run", "flip.lua", "in", "-o", "black", status=1)


def test_arrays_beside_class_folders_are_no_pictures(classes):
    np.save(classes / "projection.npy", np.eye(3))
    assert len(load(classes)) == 10


def test_modes_and_ranges(tmp_path, program):
    scan = noise(GRAY, "u2", white=4095)
    pillow(at(tmp_path / "in/train/a.png"), scan)
    pillow(at(tmp_path / "in/val/b.png"), scan)
    expected = np.rint(scan[:, ::-1] / 4095 * 255)
    for mode, channels in (("GRAY", 1), ("RGB", 3), ("RGBA", 4)):
        (picture,) = load(tmp_path / "in", mode=mode, range=(0, 4095))
        assert picture.dtype == np.uint8 and len(picture) == channels
        np.testing.assert_array_equal(picture[0], expected)
    assert (picture[3] == 255).all()
    program("run", "flip.lua", "in", "-o", "out", "--mode", "GRAY", "--range", "0,4095")
    np.testing.assert_array_equal(read_back(tmp_path / "out/train/a.png"), expected)
    np.testing.assert_array_equal(read_back(tmp_path / "out/val/b.png"), expected[:, ::-1])
    assert "fit uint16" in program("run", "flip.lua", "in", "-o", "signed", "--range", "-1000,5000", status=1)
    assert "--mode was" in program("run", "flip.lua", "in", "-o", "out", "--resume", status=1)


def test_other_bands_than_the_rest_are_an_error(tmp_path, program):
    for name, bands in (("a", 6), ("b", 6), ("c", 5)):
        tifffile.imwrite(at(tmp_path / f"in/{name}.tif"), noise((24, 40, bands), "u2"), **BANDS)
    assert "c.tif: has 5 channels of uint16, and most pictures of the data set have 6" in program(
        "check", "in", status=1
    )
    assert [len(picture) for picture in load(tmp_path / "in", mode="unchanged")] == [6, 6, 5]


def test_transparency(tmp_path, program):
    ink = np.zeros((32, 32, 4), "u1")
    ink[8:24, 4:12, 3] = 255
    pillow(at(tmp_path / "in/a.png"), ink)
    assert program("run", "flip.lua", "in", "-o", "kept", "-q") == ""
    np.testing.assert_array_equal(PIL.Image.open(tmp_path / "kept/a.png"), ink[:, ::-1])

    for name in "bc":
        pillow(at(tmp_path / f"in/{name}.jpg"), noise((32, 32, 3), "u1"))
    assert "a.png: is drawn by its transparency" in program("run", "flip.lua", "in", "-o", "laid")
    np.testing.assert_array_equal(read_back(tmp_path / "laid/a.png"), 255 - ink[:, ::-1, [3, 3, 3]])

    ink[..., :3] = noise((32, 32, 3), "u1")
    pillow(at(tmp_path / "cut/a.png"), ink)
    assert "--mode RGBA" in program("run", "flip.lua", "cut", "-o", "told")
    assert program("run", "flip.lua", "cut", "-o", "asked", "--mode", "RGB", "-q") == ""


def make_yolo(root, extension, save, array, more=""):
    for split in ("train", "val"):
        for name in "ab":
            save(at(root / f"images/{split}/{name}.{extension}"), array)
            with open(at(root / f"labels/{split}/{name}.txt"), "w") as labels:
                labels.write("0 0.5 0.5 0.5 0.5\n")
    (root / "data.yaml").write_text(f"train: images/train\nval: images/val\nnames: [a]\n{more}")


@pytest.mark.parametrize(
    ("extension", "save", "channels", "dtype"),
    [
        ("tif", tiff(**BANDS), 10, "u1"),
        ("tif", tiff(**BANDS), 2, "u1"),
        ("tif", tiff(**BANDS), 6, "u2"),
        ("npy", np.save, 10, "u1"),
        ("npy", np.save, 4, "u1"),
        ("npy", np.save, 3, "u1"),
        ("png", opencv, 3, "u2"),
        ("png", opencv, 1, "u2"),
    ],
)
def test_ultralytics_reads_every_band(tmp_path, program, yolo_dataset, extension, save, channels, dtype):
    array = noise((32, 32, channels), dtype)
    make_yolo(tmp_path / "in", extension, save, array)
    program("run", "flip.lua", "in", "-o", "out")
    dataset = yolo_dataset(tmp_path / "out", "detect", imgsz=32)
    assert len(dataset) == 2 and dataset.data["channels"] == channels
    expected = array >> 8 if dtype == "u2" else array  # it trains on 8 bits
    np.testing.assert_array_equal(dataset[0]["img"].permute(1, 2, 0), expected[:, ::-1])
    (copied,) = (tmp_path / "out/images/val").glob("a.*")
    _, pages = cv2.imreadmulti(str(copied), flags=cv2.IMREAD_UNCHANGED)
    np.testing.assert_array_equal(np.dstack(pages), array[..., ::-1] if channels == 3 else array)


def test_yolo_channels(tmp_path, program):
    make_yolo(tmp_path / "gray", "jpg", pillow, noise(GRAY, "u1"), "channels: 1")
    assert load(tmp_path / "gray")[0].shape == (1, *GRAY)
    program("run", "flip.lua", "gray", "-o", "kept")
    assert "channels: 1" in (tmp_path / "kept/data.yaml").read_text()
    program("run", "flip.lua", "gray", "-o", "coloured", "--mode", "RGB")
    assert "channels: 3" in (tmp_path / "coloured/data.yaml").read_text()
    make_yolo(tmp_path / "wrong", "png", pillow, noise(GRAY, "u1"), "channels: 10")
    assert "data.yaml says channels: 10" in program("check", "wrong", status=1)


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "f4"])
def test_wide_masks(tmp_path, program, dtype):
    labels = (noise(GRAY, "u1") % 3 * 300.0).astype(dtype)
    pillow(at(tmp_path / "in/images/a.png"), noise((24, 40, 3), "u1"))
    tifffile.imwrite(at(tmp_path / "in/masks/a.tif"), labels)
    program("run", "flip.lua", "in", "-o", "out")
    np.testing.assert_array_equal(read_back(tmp_path / "out/masks/a.png"), labels[:, ::-1])


@pytest.mark.parametrize(("extension", "save"), [("npy", np.save), ("png", pillow), ("tif", tiff())])
@pytest.mark.parametrize("masks", ["masks", "annotated"])
def test_scans_are_told_from_their_masks(tmp_path, program, extension, save, masks):
    labels = np.zeros(GRAY, "u2")
    labels[4:12, 4:20] = 2
    for seed in range(3):
        save(at(tmp_path / f"in/images/{seed}.{extension}"), noise(GRAY, "u2", seed, 4095))
        save(at(tmp_path / f"in/{masks}/{seed}.{extension}"), labels)
    program("run", "flip.lua", "in", "-o", "out")
    np.testing.assert_array_equal(
        read_back(tmp_path / f"out/images/0.{extension}"), noise(GRAY, "u2", 0, 4095)[:, ::-1]
    )
    np.testing.assert_array_equal(np.array(PIL.Image.open(tmp_path / "out/masks/0.png")), labels[:, ::-1])


def test_check_finds_doubtful_pictures(tmp_path, program):
    def kinds(path):
        return [problem["kind"] for problem in json.loads(program("check", path, "--json"))["problems"]]

    photo = noise((64, 64, 3), "u1")
    whole = cv2.imencode(".jpg", photo)[1].tobytes()
    (tmp_path / "twice.jpg").write_bytes(whole[:2000] + whole[1700:])
    assert kinds("twice.jpg") == ["corrupt JPEGs"]

    exif = PIL.Image.Exif()
    exif[274] = 6
    for name, height in (("square", 64), ("oblong", 32)):
        PIL.Image.fromarray(photo[:height]).save(at(tmp_path / f"{name}/images/a.jpg"), exif=exif)
        pillow(at(tmp_path / f"{name}/masks/a.png"), np.eye(height, 64, dtype="u1"))
    assert kinds("square") == ["ambiguous EXIF turns"]
    assert kinds("oblong") == kinds("square/images/a.jpg") == []
