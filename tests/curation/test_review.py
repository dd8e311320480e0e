import base64
import io
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import vlfoil
from vlfoil.cli.main import main
from vlfoil.curation.review.drawing import blind_order
from vlfoil.schemas.errors import InputError, OptionError
from vlfoil.schemas.taxonomy import CELLS
from vlfoil.scoring.pages.cards import make_cards
from vlfoil.storage.pictures import Pictures

from ..scoring.analysis_helpers import rich_rows, row, store, table, twins
from ..scoring.score_helpers import Answers, colour_rows, image_name, write_colours


def review(folder, **options):
    return vlfoil.review(folder / "corpus", images=folder / "images", out=folder / "page.html", **options)


def sheet_of(done):
    return json.loads(re.search(r'id="sheet">(.*?)</script>', done.page.read_text("utf-8"))[1])


def decoded(address):
    return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))


def test_the_sample_is_seeded_and_has_each_row_once(tmp_path):
    corpus = store(tmp_path / "corpus", rich_rows())
    first, again, other = (
        vlfoil.review(corpus, out=tmp_path / "page.html", per_cell=2, seed=seed).samples for seed in (0, 0, 1)
    )
    assert first == again != other
    assert list(first)[:15] == [*CELLS, "swaps: attribute/color", "swaps: relation/action"]
    assert {len(first[cell]) for cell in CELLS} == {2}
    ids = [row_id for sample in first.values() for row_id in sample]
    assert len(ids) == len(set(ids))


def test_rows_with_a_picture_come_first_and_a_damaged_one_stops_nothing(tmp_path):
    rows = table([row(n, "red", "blue") for n in range(100)])
    write_colours(tmp_path, rows, images=3)
    (tmp_path / "images" / image_name(2)).write_bytes(b"")
    done, ids = review(tmp_path, per_cell=5), rows["id"].to_pylist()
    (sample,) = done.samples.values()
    assert (set(sample[:3]), len(set(sample)), done.with_picture) == (set(ids[:3]), 5, 2)
    blind = review(tmp_path, per_cell=5, blind=True)
    assert set(sheet_of(blind)["ids"]) == set(ids[:2])
    assert image_name(2) in blind.warnings[0] and blind.warnings[1].startswith("97 of the 100 pictures")


def test_a_blind_page_needs_pictures(tmp_path):
    write_colours(tmp_path, images=12)
    (tmp_path / "none").mkdir()
    for images in (None, tmp_path / "none"):
        with pytest.raises(OptionError, match="--images"):
            vlfoil.review(tmp_path / "corpus", images=images, out=tmp_path / "page.html", blind=True)


def test_a_blind_page_has_whole_twins_and_captions_in_either_order(tmp_path):
    rows = {record["id"]: record for record in colour_rows().to_pylist()}
    sheet = sheet_of(review(write_colours(tmp_path), blind=True, per_cell=3))
    assert {rows[row_id]["mirror_id"] for row_id in sheet["ids"]} == set(sheet["ids"]) < rows.keys()
    true_first = [
        shown["captions"][0] == rows[row_id]["positive"]
        for row_id, shown in zip(sheet["ids"], sheet["rows"], strict=True)
    ]
    assert true_first == [not shown["reversed"] for shown in sheet["rows"]]
    assert 0.3 < np.mean(true_first) < 0.7


@given(st.integers(1, 120), st.integers(0, 30), st.integers(1, 200), st.integers(0, 9))
def test_twins_lie_far_apart_even_on_one_photo(pairs, singles, photos, seed):
    rows = [
        {"id": f"r{n}", "mirror_id": f"r{n ^ 1}" if n < 2 * pairs else None, "image_key": n // 2 % photos}
        for n in range(2 * pairs + singles)
    ]
    places = {record["id"]: place for place, record in enumerate(blind_order(rows, seed))}
    assert len(places) == len(rows)
    assert min(abs(places[f"r{2 * n}"] - places[f"r{2 * n + 1}"]) for n in range(pairs)) >= len(rows) // 4


def test_rows_that_every_run_misses_come_first_and_mark_the_sample(tmp_path):
    rows = table([row(n % 12, f"true {n}", f"false {n}") for n in range(60)])
    write_colours(tmp_path, rows)
    for name, missed in (("a", {3, 4, 5}), ("b", {4, 5, 6})):
        model = Answers(lambda _, text, missed=missed: ("true" in text) != (int(text.split()[1]) in missed))
        vlfoil.score(tmp_path / "corpus", model, tmp_path / "images", out=tmp_path / name)
    done = review(tmp_path, blind=True, per_cell=3, missed_by=[tmp_path / "a", tmp_path / "b"])
    (sample,) = done.samples.values()
    assert (set(sample[:2]), len(sample), done.missed) == (set(rows["id"].to_pylist()[4:6]), 3, 2)
    assert re.fullmatch(r".+ \(a\) \| .+ \(b\)", sheet_of(done)["marks"]["missed_by"])
    other = store(tmp_path / "other", colour_rows())
    with pytest.raises(OptionError, match="scored none of these rows"):
        vlfoil.review(other, out=tmp_path / "page.html", missed_by=tmp_path / "a")


@pytest.mark.parametrize(("size", "shown"), [((900, 600), (900, 600)), ((3072, 1536), (1024, 512))])
def test_pictures_keep_their_resolution_within_80_kb(tmp_path, size, shown):
    write_colours(tmp_path, table([row(0, "red", "blue")]), images=1)
    grain = np.random.default_rng(0).integers(0, 255, (size[1] // 24, size[0] // 24, 3), np.uint8)
    Image.fromarray(grain).resize(size).save(tmp_path / "images" / image_name(0), "JPEG")
    (address,) = re.findall(r"data:image/[^<]+", review(tmp_path, blind=True).page.read_text("utf-8"))
    assert decoded(address).size == shown and len(address) <= 80_100


@pytest.mark.parametrize("orientation", [1, 6, 8])
@pytest.mark.parametrize("flipped", [False, True])
def test_a_box_lies_on_its_thing_in_a_turned_or_flipped_picture(tmp_path, orientation, flipped):
    photo, exif = Image.new("RGB", (200, 100), "white"), Image.Exif()
    photo.paste("black", (10, 10, 50, 40))
    exif[0x0112] = orientation
    photo.save(tmp_path / "a.jpg", exif=exif)
    record = {"image": "flipped/a.jpg" if flipped else "a.jpg", "image_width": 200, "image_height": 100}
    record |= {"box": [150 if flipped else 10, 10, 40, 30], "boxes": None}
    card, other_shape = make_cards([record, record | {"image_height": 150}], Pictures(tmp_path), 100)
    picture = decoded(card.picture.address).convert("L")
    left, top, right, bottom = picture.point(lambda level: level < 128).getbbox()
    thing = np.array([left, top, right - left, bottom - top]) * 100 / (picture.size * 2)
    assert card.boxes[0] == pytest.approx(thing, abs=2.5)
    assert other_shape.picture is None


def test_a_users_own_page_and_an_edited_one_are_kept(tmp_path):
    corpus, page = store(tmp_path / "corpus", table(twins(1, 2, "red", "blue"))), tmp_path / "index.html"
    assert not main(["review", str(corpus), "--out", str(page)])
    for mine in (page.read_text("utf-8").replace("red", "crimson"), "mine"):
        page.write_text(mine, "utf-8")
        with pytest.raises(InputError, match="vlfoil did not write this"):
            vlfoil.review(corpus, out=page)
        assert page.read_text("utf-8") == mine
