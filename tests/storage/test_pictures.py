import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from vlfoil.schemas.errors import OptionError
from vlfoil.storage.picture_shapes import Shape
from vlfoil.storage.pictures import PictureError, Pictures, fit, load_picture

SIZE = (4, 2)
WHITE, GREY = (255, 255, 255), (128, 128, 128)


@pytest.mark.parametrize(
    ("picture", "name", "saving", "colour"),
    [
        (Image.new("L", SIZE, 128), "grey.png", {}, GREY),
        (Image.new("1", SIZE, 1), "bits.png", {}, WHITE),
        (Image.new("CMYK", SIZE, (0, 255, 255, 0)), "ink.tiff", {}, (255, 0, 0)),
        (Image.new("P", SIZE, (0, 0, 255)), "palette.gif", {}, (0, 0, 255)),
        (Image.new("P", SIZE, (0, 0, 255)), "clear-palette.png", {"transparency": 0}, WHITE),
        (Image.new("RGBA", SIZE, (0, 0, 0, 0)), "clear.png", {}, WHITE),
        (Image.new("RGBA", SIZE, (0, 0, 0, 127)), "half-clear.png", {}, GREY),
        (Image.new("RGBA", SIZE, (1, 2, 3, 255)), "opaque.png", {}, (1, 2, 3)),
        (Image.new("LA", SIZE, (0, 0)), "clear-grey.png", {}, WHITE),
        (Image.new("I;16", SIZE, 128 * 257), "deep.png", {}, GREY),
        (Image.new("I", SIZE, 128 * 257), "wide.tiff", {}, GREY),
        (Image.new("F", SIZE, 128 / 255), "float.tiff", {}, GREY),
    ],
)
def test_every_mode_becomes_the_colour_that_a_viewer_shows(tmp_path, picture, name, saving, colour):
    picture.save(tmp_path / name, **saving)
    loaded = load_picture(tmp_path / name)
    assert (loaded.mode, loaded.size, loaded.getpixel((0, 0))) == ("RGB", SIZE, colour)


def save_marked(path, orientation=1):
    """40 by 20 pixels as stored, with the box (4, 2, 10, 6) in white."""
    picture, exif = Image.new("RGB", (40, 20)), Image.Exif()
    picture.paste("white", (4, 2, 14, 8))
    exif[0x0112] = orientation
    picture.save(path, exif=exif)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tiff", "a.webp"])
@pytest.mark.parametrize("orientation", range(10))
def test_a_photo_is_turned_upright_once(tmp_path, name, orientation):
    save_marked(tmp_path / name, orientation)
    pictures = Pictures(tmp_path)
    loaded = pictures.load(name)
    with Image.open(tmp_path / name) as stored:
        assert np.array_equal(ImageOps.exif_transpose(loaded), ImageOps.exif_transpose(stored))
    assert pictures.shape(name) == Shape.of(loaded)


@pytest.mark.parametrize(
    ("exif", "size"),
    [
        (b"zzzzzzzzzz", SIZE),
        (b"II*\0", SIZE),
        # An orientation, then a resolution stored as text.
        (
            b"II*\0"
            + bytes.fromhex("08000000 0200 120103000100000006000000 1a0102000300000037320000 00000000"),
            SIZE[::-1],
        ),
    ],
)
@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_faulty_exif_costs_nothing(tmp_path, name, exif, size):
    Image.new("RGB", SIZE).save(tmp_path / name, exif=b"Exif\0\0" + exif)
    assert Pictures(tmp_path).load(name).size == Pictures(tmp_path).shape(name)[:2] == size


def test_a_flipped_picture_is_its_photo_mirrored(tmp_path):
    save_marked(tmp_path / "a.jpg", 6)
    pictures = Pictures(tmp_path)
    mirrored = np.asarray(pictures.load("a.jpg"))[:, ::-1]
    assert np.array_equal(pictures.load("flipped/a.jpg"), mirrored)
    assert np.array_equal(Image.open(io.BytesIO(pictures.read("flipped/a.jpg"))), mirrored)
    assert (pictures.has("flipped/a.jpg"), pictures.path("flipped/a.jpg")) == (True, None)
    (tmp_path / "flipped").mkdir()
    (tmp_path / "flipped/a.jpg").write_bytes(pictures.read("flipped/a.jpg"))
    assert np.array_equal(pictures.load("flipped/a.jpg"), mirrored)
    with pytest.raises(PictureError, match=f"{tmp_path}/b.jpg: no such picture"):
        pictures.load("flipped/b.jpg")


@pytest.mark.parametrize("orientation", [1, 5, 6, 7, 8])
@pytest.mark.parametrize(("image", "box"), [("a.png", (8, 4, 20, 12)), ("flipped/a.png", (52, 4, 20, 12))])
def test_boxes_follow_a_resized_turned_or_flipped_picture(tmp_path, orientation, image, box):
    save_marked(tmp_path / "a.png", orientation)
    loaded = Pictures(tmp_path).load(image)
    ((x, y, width, height),) = Shape.of(loaded).place([box], 80, 40)
    assert (x, y, x + width, y + height) == pytest.approx(loaded.getbbox())


def test_boxes_drawn_on_the_upright_picture_stay():
    assert Shape(20, 40, orientation=6).place([(5, 10, 5, 10)], 20, 40) == [(5, 10, 5, 10)]


@pytest.mark.parametrize(
    ("shape", "fits"),
    [
        (Shape(320, 240), True),
        (Shape(655, 480), True),
        (Shape(665, 480), False),
        (Shape(480, 640), False),
        (Shape(480, 640, orientation=6), True),
        (Shape(640, 480, orientation=6), True),
        (Shape(480, 640, orientation=3), False),
        (Shape(300, 640, orientation=8), False),
    ],
)
def test_a_shape_fits_within_three_percent(shape, fits):
    assert shape.fits(640, 480) == fits
    assert shape.fits(None, None)


@pytest.mark.parametrize("kept", [0, 10, 1500])
def test_a_cut_off_file_is_named(tmp_path, kept):
    path = tmp_path / "1592.jpg"
    Image.effect_noise((96, 96), 80).save(path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(PictureError, match=r"1592\.jpg: the picture is unreadable"):
        load_picture(path)


def test_the_longest_prefix_is_tried_first_and_matches_whole_folders(tmp_path):
    for folder in ("all", "vg", "first", "a=b"):
        (tmp_path / folder).mkdir()
    pictures = Pictures([tmp_path / "all", f"vg={tmp_path}/vg", f"vg/VG_100K/={tmp_path}/first"])
    assert pictures.candidates("vg/VG_100K/1.jpg") == [
        f"{tmp_path}/first/1.jpg",
        f"{tmp_path}/vg/VG_100K/1.jpg",
        f"{tmp_path}/all/vg/VG_100K/1.jpg",
    ]
    assert pictures.candidates("vg/VG_100K_2/1.jpg")[0] == f"{tmp_path}/vg/VG_100K_2/1.jpg"
    assert Pictures(pictures.folders).folders == pictures.folders
    assert Pictures({"vg": tmp_path / "vg"}).candidates("vg/1.jpg") == [f"{tmp_path}/vg/1.jpg"]
    assert Pictures(tmp_path / "a=b").candidates("1.jpg") == [f"{tmp_path}/a=b/1.jpg"]


def test_a_corpus_reaches_no_file_outside_the_folders(tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", SIZE).save(tmp_path / "private.png")
    pictures = Pictures(tmp_path / "images")
    assert not pictures.has("../private.png")
    assert not pictures.has(str(tmp_path / "private.png"))


def test_a_mistyped_folder_is_an_error(tmp_path):
    with pytest.raises(OptionError, match="imgs is not a folder"):
        Pictures(f"vg={tmp_path}/imgs")


def test_padding_keeps_proportions_and_squashing_does_not():
    wide = Image.new("RGB", (40, 20), "red")
    assert np.asarray(fit(wide, "pad", 8))[:, 0, 0].tolist() == [128, 128, 255, 255, 255, 255, 128, 128]
    assert fit(wide, "squash").getcolors() == [(1600, (255, 0, 0))]
    assert fit(wide, "model") is wide
