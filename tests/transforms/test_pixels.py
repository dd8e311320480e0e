import pytest
from PIL import Image, ImageEnhance

from vlfoil.transforms.rules.pixels import COLORS, Palette, contradicts

PAINTS = {
    "white": (245, 245, 240),
    "black": (20, 20, 24),
    "gray": (125, 125, 128),
    "brown": (115, 72, 40),
    "tan": (205, 180, 140),
    "red": (205, 30, 35),
    "orange": (240, 135, 25),
    "yellow": (240, 215, 45),
    "green": (50, 150, 65),
    "blue": (40, 85, 200),
    "purple": (125, 55, 165),
    "pink": (245, 150, 190),
}
BOX = (20, 20, 40, 40)


def painted(paint, ground=(250, 250, 250), corners=(20, 20, 60, 60)):
    picture = Image.new("RGB", (100, 80), ground)
    picture.paste(paint, corners)
    return picture


def is_contradicted(picture, *colors, box=BOX):
    return contradicts(Palette(picture).shares(box), colors)


@pytest.mark.parametrize("color", COLORS)
@pytest.mark.parametrize("exposure", [1, 0.45])
def test_a_true_colour_stands_by_day_and_at_dusk(color, exposure):
    assert not is_contradicted(ImageEnhance.Brightness(painted(PAINTS[color])).enhance(exposure), color)


@pytest.mark.parametrize(
    ("paint", "labels"),
    [
        ("red", "white black gray yellow green blue purple"),
        ("blue", "white black gray brown tan red orange yellow green pink"),
        ("green", "white black gray brown red orange yellow blue purple pink"),
        ("white", "black brown red orange yellow green blue purple pink"),
        ("black", "white brown tan red orange yellow green blue purple pink"),
    ],
)
def test_a_plainly_other_colour_is_contradicted(paint, labels):
    assert [label for label in labels.split() if not is_contradicted(painted(PAINTS[paint]), label)] == []


def test_white_stands_in_shade_and_under_a_lamp():
    assert not is_contradicted(painted((140, 155, 185)), "white")
    assert not is_contradicted(painted((230, 205, 165)), "white")


def test_a_black_and_white_photo_shows_no_hue():
    photo = painted(PAINTS["green"]).convert("L").convert("RGB")
    assert is_contradicted(photo, "green")
    assert not is_contradicted(photo, "white", box=(70, 0, 30, 80))


def test_a_thing_need_not_fill_its_box():
    pole = painted(PAINTS["red"], PAINTS["blue"], (36, 20, 44, 60))
    assert not is_contradicted(pole, "red")
    assert is_contradicted(painted(PAINTS["red"], PAINTS["blue"], (20, 20, 28, 28)), "red")


def test_a_word_for_two_colours_needs_only_one():
    assert not is_contradicted(painted(PAINTS["blue"]), "green", "blue")


@pytest.mark.parametrize("box", [(200, 0, 10, 10), (30, 30, 0, 5)])
def test_a_box_without_pixels_contradicts_nothing(box):
    assert not is_contradicted(painted(PAINTS["blue"]), "red", box=box)


def test_a_colour_that_the_rule_does_not_know_stands():
    assert not is_contradicted(painted(PAINTS["blue"]), "red", "ultraviolet")
