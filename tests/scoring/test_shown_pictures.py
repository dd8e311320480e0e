"""What the model is shown: flipped and painted pictures, and never the wrong one."""

import zlib

import numpy as np
import pytest
from PIL import Image

import vlfoil
from vlfoil.cli.main import main
from vlfoil.models.interface import Picture
from vlfoil.schemas.errors import OptionError, VlfoilError
from vlfoil.scoring.hiding import Cover, painted
from vlfoil.scoring.score_inputs import ModelInputs
from vlfoil.scoring.workload import Selection, Workload

from .analysis_helpers import store, table, twins
from .score_helpers import Answers, image_name

SIZE = {"image_width": 80, "image_height": 40}
MARK = [8, 4, 20, 12]  # annotated at twice the size of the files
LEFT_RIGHT = {"aspect": "relation", "kind": "spatial", "subset": "left-right", **SIZE}
OBJECT = {"aspect": "object", "kind": None, "size": "large", "location": "center", "boxes": [MARK], **SIZE}


def left_right(photo):
    first, second = twins(photo, photo, "mark on the left", "mark on the right", **LEFT_RIGHT)
    return [first, second | {"image": f"flipped/{second['image']}"}]


def objects(first):
    return twins(first, first + 1, "red mark", "blue mark", **OBJECT)


def write(folder, records, photos=4, **manifest):
    """Even photos have a red mark on the left, and odd ones a blue one."""
    store(folder / "corpus", table(records, mirrored=True), **manifest)
    (folder / "images/vg/VG_100K").mkdir(parents=True, exist_ok=True)
    for number in range(photos):
        save(folder, number)


def save(folder, number, size=(40, 20), orientation=1):
    picture, exif = Image.new("RGB", size), Image.Exif()
    picture.paste("blue" if number % 2 else "red", (4, 2, 14, 8))
    exif[0x0112] = orientation
    picture.save(folder / "images" / image_name(number), exif=exif)


def score(folder, model, out="run", **options):
    return vlfoil.score(folder / "corpus", model, folder / "images", out=folder / out, **options)


def seen(picture, caption):
    pixels = np.asarray(picture, float)
    half = picture.width // 2
    parts = {
        "left": pixels[:, :half],
        "right": pixels[:, half:],
        "red": pixels[..., 0],
        "blue": pixels[..., 2],
    }
    return next(parts[word].sum() for word in caption.split() if word in parts)


class Eyes:
    def score(self, images, captions):
        return list(map(seen, images, captions))


class EyesOnFiles:
    def predict(self, images, texts, src_type):
        return {
            "probs": [[1, 1 + seen(Image.open(path), text)] for path, text in zip(images, texts, strict=True)]
        }


@pytest.mark.parametrize("model", [Eyes, EyesOnFiles])
def test_a_model_sees_the_flipped_and_the_painted_picture(tmp_path, model):
    write(tmp_path, [*left_right(0), *left_right(1), *objects(0), *objects(2)])
    summary = score(tmp_path, model, hide_object=True)
    assert (summary.subsets["left-right"].accuracy, summary.cells["relation/spatial"].rows) == (1, 4)
    assert {found.accuracy for found in summary.twins.values()} == {1}
    assert (summary.hidden["large"].whole.accuracy, summary.hidden["large"].hidden.accuracy) == (1, 0)
    rows = vlfoil.open_run(tmp_path / "run").rows
    assert rows["hidden_positive_score"].is_null().equals(rows["boxes"].is_null())


@pytest.mark.parametrize(
    ("answer", "accuracy", "ties"),
    [
        (lambda image, caption: zlib.crc32(caption.encode()), 0.5, 0),
        (lambda image, caption: len(image), 0, 8),
    ],
)
def test_a_model_blind_to_the_picture_or_to_left_and_right_gets_half_or_ties(
    tmp_path, answer, accuracy, ties
):
    write(tmp_path, [row for photo in range(4) for row in left_right(photo)])
    summary = score(tmp_path, Answers(answer))
    assert (summary.overall.accuracy, summary.ties, summary.twins["pairing"].accuracy) == (accuracy, ties, 0)


def test_twins_on_one_photo_stay_whole_in_samples_shards_and_skips(tmp_path):
    write(tmp_path, [row for photo in range(5) for row in left_right(photo)])
    with pytest.raises(VlfoilError, match="1 image is missing"):
        score(tmp_path, Eyes)
    score(tmp_path, Eyes, skip_missing=True, limit=7, shard="1/2")
    summary = score(tmp_path, Eyes, skip_missing=True, limit=7)
    assert (summary.twins["group"].rows, summary.skipped, summary.skipped_images) == (6, 2, 1)


def test_a_region_model_skips_flipped_twins(tmp_path):
    write(tmp_path, [*left_right(0), *objects(0)])
    for number in (0, 1):
        np.savez(tmp_path / f"images/{number}.npz", features=np.ones((1, 4)), norm_bb=np.ones((1, 6)))
    place = tmp_path / "corpus", None, str(tmp_path / "images")
    work = Workload(*place, Selection(), print)
    assert (work.rows["aspect"].to_pylist(), work.skips.rows) == (["object"] * 2, {"flipped": 2})
    with pytest.raises(OptionError, match="sees none"):
        Workload(*place, Selection(hide_object=True), print)


@pytest.mark.parametrize("orientation", [1, 6])
def test_the_boxes_are_painted_and_no_more(tmp_path, orientation):
    write(tmp_path, objects(0))
    save(tmp_path, 0, orientation=orientation)
    picture = ModelInputs(tmp_path / "images", tmp_path / "corpus", None).load(image_name(0), "vg/0")
    whole = np.asarray(picture.pixels)
    hidden = np.asarray(painted(picture, Cover((MARK,), 80, 40)).pixels)
    assert np.array_equal(hidden, np.where(whole.any(axis=2, keepdims=True), 128, whole))


def test_every_instance_is_painted_however_small_or_far_out():
    picture = Picture("", "", None, Image.new("RGB", (10, 10)))
    cover = Cover(((0, 0, 0.1, 0.1), (8, 8, 9, 9)), None, None)
    assert sorted(painted(picture, cover).pixels.getcolors()) == [(5, (128, 128, 128)), (95, (0, 0, 0))]


def test_a_rebuilt_corpus_with_other_boxes_is_painted_again(tmp_path):
    write(tmp_path, [*objects(0), *objects(2)])
    assert score(tmp_path, Eyes, hide_object=True).hidden["object"].hidden.accuracy == 0
    write(tmp_path, [*objects(0), *(row | {"boxes": [[60, 20, 4, 4]]} for row in objects(2))])
    assert score(tmp_path, Eyes, hide_object=True).hidden["object"].hidden.accuracy == 0.5


def test_the_screen_shows_both_figures_the_averaging_and_what_is_missing(tmp_path, monkeypatch, capsys):
    unlike = (row | {"scene_match": 0.1} for row in objects(2))

    write(tmp_path, [*objects(0), *unlike, *objects(4)], options={"min_scene_match": 0.5})
    monkeypatch.chdir(tmp_path)
    options = f"--model {__name__}:Eyes --images images --out run --hide-object --skip-missing"
    assert main(["score", "corpus", *options.split()]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    figures = "100.0% 20.7% to 100.0% 0.0% 0.0% to 79.3% 2"
    assert f"large {figures}" in printed
    assert f"below the scene bound {figures}" in printed
    assert "Overall is pooled" in printed
    assert "Overall lacks attribute and relation" in printed
    assert "Skipped 2 rows, twins included: 2 for a missing" in printed


def test_a_few_pictures_of_another_shape_are_skipped_and_many_stop_the_run(tmp_path):
    write(tmp_path, [row for first in range(0, 12, 2) for row in objects(first)], photos=12)
    save(tmp_path, 0, (20, 20))
    save(tmp_path, 2, (400, 204))
    said = []
    summary = score(tmp_path, Eyes, on_message=said.append)
    assert (summary.rows, summary.skipped_by) == (10, {"wrong_shape": 2})
    assert summary.skipped_pictures[0].endswith(
        "0.png: the picture is 20 by 20, and was annotated as 80 by 40"
    )
    assert summary.skipped_pictures[0] in said[0]
    for number in (1, 2, 3):
        save(tmp_path, number, (20, 40))
    with pytest.raises(VlfoilError, match=r"(?s)4 of 12 pictures have another shape.*3\.png.*--images"):
        score(tmp_path, Eyes, out="other")


def test_left_and_right_are_not_asked_of_a_picture_annotated_on_its_side(tmp_path):
    write(tmp_path, [*left_right(0), *objects(0)])
    save(tmp_path, 0, orientation=6)
    summary = score(tmp_path, Eyes)
    assert (summary.rows, summary.skipped_by) == (2, {"turned": 2})
