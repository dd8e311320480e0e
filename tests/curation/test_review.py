import pytest

import vlfoil
from vlfoil.cli.main import main
from vlfoil.pipeline.exclusions import parse_exclusions
from vlfoil.schemas.errors import InputError
from vlfoil.schemas.taxonomy import CELLS

from ..scoring.analysis_helpers import HOSTILE, box_in_picture, fits, opened, rich_rows, row, store, table
from ..scoring.score_helpers import colour_rows, image_name, write_colours


def test_the_sample_is_seeded_and_covers_every_group(tmp_path):
    corpus = store(tmp_path / "corpus", rich_rows())
    first, again, other = (
        vlfoil.review(corpus, out=tmp_path / "page.html", per_cell=2, seed=seed).samples for seed in (0, 0, 1)
    )
    assert first == again != other
    assert list(first) == [*CELLS, "swaps: attribute/color", "swaps: relation/action", "parts"]
    assert {len(ids) for ids in first.values()} == {2}


def test_rows_with_a_picture_come_first_and_a_damaged_one_stops_nothing(tmp_path):
    rows = table([row(n, "red", "blue") for n in range(100)])
    write_colours(tmp_path, rows, images=3)
    (tmp_path / "images" / image_name(2)).write_bytes(b"")
    done = vlfoil.review(
        tmp_path / "corpus", images=tmp_path / "images", out=tmp_path / "page.html", per_cell=5
    )
    (sample,) = done.samples.values()
    assert (set(sample[:3]), len(set(sample)), done.with_picture) == (set(rows["id"].to_pylist()[:3]), 5, 2)


def test_a_users_own_page_is_kept(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="vlfoil did not write this"):
        vlfoil.review(store(tmp_path / "corpus", colour_rows()), out=tmp_path / "index.html")
    assert (tmp_path / "index.html").read_text() == "mine"


def test_in_a_browser_rows_show_as_text_and_marked_ones_make_an_exclude_file(tmp_path):
    rows = rich_rows()
    write_colours(tmp_path, rows)
    main(
        [
            "review",
            str(tmp_path / "corpus"),
            "--images",
            str(tmp_path / "images"),
            "--out",
            str(tmp_path / "page.html"),
        ]
    )
    with opened(tmp_path / "page.html") as page:
        text = page.inner_text("main")
        assert all(part in text for part in (HOSTILE, "opposite, cosine 0.70", "that is lime", "--exclude"))
        assert all(row_id in text for row_id in rows["id"].to_pylist())
        assert page.locator("script").count() == 0
        assert box_in_picture(page) == pytest.approx([0.05, 0.25, 0.15, 0.5], abs=0.01)
        page.locator(".picture:has(.box)").first.click()
        assert page.evaluate("getComputedStyle(document.activeElement).position") == "fixed"
        assert box_in_picture(page) == pytest.approx([0.05, 0.25, 0.15, 0.5], abs=0.02)
        cards = [page.locator(".card").nth(number) for number in (3, 40)]
        for card in cards:
            card.get_by_role("checkbox").check()
        marked = page.inner_text(".marked")
        assert parse_exclusions(marked, "exclude.txt").ids == {
            card.locator("code").inner_text() for card in cards
        }
        assert fits(page, 360)
