import pickle

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import torch
import torchvision
from torchvision.transforms import v2

import moondog
from moondog import File


@pytest.fixture
def save(tmp_path):
    def write(name, pixels, **options):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        (pixels if isinstance(pixels, PIL.Image.Image) else PIL.Image.fromarray(pixels)).save(path, **options)
        return path

    return write


@pytest.fixture
def classes():
    return np.repeat(np.arange(3, dtype=np.uint8), 28)[None].repeat(60, 0)


def test_a_file_gives_what_the_loader_gives(save, photo):
    path = save("cat/a.jpg", photo)
    expected = next(iter(moondog.Loader(path, "classify", seed=3)))[0]
    recipe = moondog.Recipe("classify", seed=3)
    sources = (
        path,
        str(path),
        path.read_bytes(),
        {"bytes": path.read_bytes(), "path": "a.jpg"},
        {"bytes": None, "path": path},
    )
    for source in sources:
        assert torch.equal(recipe(pickle.loads(pickle.dumps(File(source))), index=0), expected)
    assert np.array_equal(moondog.Recipe("classify", seed=3, arrays="numpy")(File(path), index=0), expected)


def test_a_jpeg_reaches_the_recipe_undecoded_also_in_the_sandbox(save, photo, recipe, capsys):
    path = save("a.jpg", photo)
    recipe("function(x) md.explain(x.deep[1]) end", sandbox=True)(deep=[File(path)])
    assert "1 step is pending" in capsys.readouterr().out
    with pytest.raises(moondog.Error, match="sandbox"):
        recipe(f"function(x) return md.read_image('{path}') end", sandbox=True)(File(path))


def test_it_is_the_loader_of_an_image_folder(save, photo):
    for name in ("cat/a.jpg", "cat/b.png", "dog/c.jpg"):
        save(name, photo)
    root = save("dog/d.png", photo[..., 0]).parents[1]
    folder = torchvision.datasets.ImageFolder(root, moondog.Recipe("classify"), loader=File)
    images, labels = next(iter(torch.utils.data.DataLoader(folder, batch_size=4, num_workers=1)))
    assert (images.shape, images.dtype, labels.tolist()) == ((4, 3, 224, 224), torch.float32, [0, 0, 1, 1])


def test_its_size_is_upright_and_serves_as_a_canvas(save, photo, flip):
    exif = PIL.Image.Exif()
    exif[0x112] = 6
    path = save("turned.jpg", photo, exif=exif)
    upright = PIL.ImageOps.exif_transpose(PIL.Image.open(path))
    file = File(path)
    assert (file.size, file.canvas_size, file.shape) == (upright.size, (84, 60), (3, 84, 60))
    assert np.abs(np.asarray(file).astype(int) - np.asarray(upright)).mean() < 1
    image, boxes = flip(file, moondog.BoundingBoxes(np.array([[0.0, 0, 10, 80]]), "XYXY", file.canvas_size))
    assert (image.shape, boxes.data.tolist()) == (file.shape, [[50, 0, 60, 80]])


def test_modes(save, photo, flip):
    path, scan = save("a.jpg", photo), save("scan.png", np.full((4, 6), 4095, np.uint16))
    assert [len(flip(File(path, mode))) for mode in (None, "GRAY", "RGBA")] == [3, 1, 4]
    assert (flip(File(scan)).dtype, File(scan).shape) == (torch.uint16, (1, 4, 6))
    assert flip(moondog.Image(File(scan, "RGB"), range=(0, 4095))).data.unique().tolist() == [255]


def test_masks_go_by_name_type_or_look(save, photo, classes, recipe):
    picture, gray = File(save("a.jpg", photo)), File(save("gray.png", classes))
    indexed = PIL.Image.fromarray(classes)
    indexed.putpalette([0, 0, 0, 200, 0, 0, 0, 200, 0])
    palette = File(save("palette.png", indexed))
    resize = recipe("T.Resize { 30, 45 }")
    expected = resize(photo, classes)[1]
    for mask in (gray, palette):
        assert np.array_equal(resize(picture, mask)[1], expected)
        assert np.array_equal(resize(mask, picture)[0], expected)
        assert np.array_equal(resize(image=picture, mask=mask)["mask"], expected)
        assert np.array_equal(resize(photo, moondog.Mask(mask))[1].data, expected)
    assert np.array_equal(resize(picture, classes)[1], expected)
    assert resize(picture, File(save("second.png", photo[..., 0])))[1].shape == (3, 30, 45)
    depth = resize(image=picture, depth=File(save("depth.png", classes.astype(np.uint16) * 900)))["depth"]
    assert np.unique(depth).tolist() == [0, 900, 1800]


def test_converted_pipelines_take_it_as_they_take_its_pixels(save, photo, classes):
    import albumentations as A

    picture, mask = File(save("a.png", photo)), File(save("mask.png", classes))
    flip = moondog.convert(A.Compose([A.HorizontalFlip(p=1)], A.BboxParams("pascal_voc")))
    result = flip(image=picture, mask=mask, bboxes=[[0, 0, 10, 10]])
    assert np.array_equal(result["image"], photo[:, ::-1])
    assert np.array_equal(result["mask"], classes[:, ::-1])
    assert list(result["bboxes"][0]) == pytest.approx([74, 0, 84, 10])
    steps = moondog.convert(v2.Compose([v2.Resize(20), v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]))
    ours, of_pil = steps(picture), steps(PIL.Image.fromarray(photo))
    assert type(ours) is type(of_pil)
    assert torch.equal(ours, of_pil)


def test_bad_files_name_their_cause(save, photo, flip):
    path = save("a.jpg", photo)
    for file, message in (
        (File("nowhere.jpg"), "nowhere.jpg"),
        (File(b""), "the file in memory"),
        (File(path.read_bytes()[:900]), "the file in memory"),
        (File(path, "BGR"), "mode must be"),
        (moondog.Mask(File(path)), "a JPEG cannot be a mask"),
        (moondog.Video(File(path)), "a file holds a picture"),
    ):
        with pytest.raises(moondog.Error, match=message):
            flip(file)
    with pytest.raises(moondog.Error, match=r"nowhere\.jpg"):
        _ = File("nowhere.jpg").size
    with pytest.raises(TypeError, match="a File takes a path"):
        File(photo)
    assert flip(File(path)).shape == (3, 60, 84)
