import numpy as np
import pytest
from PIL import Image

from vlfoil.schemas.errors import OptionError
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


def test_a_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", SIZE).save(tmp_path / "phone.jpg", exif=exif)
    assert load_picture(tmp_path / "phone.jpg").size == SIZE[::-1]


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
