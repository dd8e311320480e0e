import csv

import pytest

import vlfoil
from vlfoil.curation.filter import filter_corpus
from vlfoil.storage.answer_files import read_answers

from ..scoring.analysis_helpers import HOSTILE, box_in_picture, fits, opened, rich_rows, write_answers
from ..scoring.score_helpers import ColourEncoders, write_colours
from .test_review import review, sheet_of

ROWS = rich_rows()
BY_ID = {record["id"]: record for record in ROWS.to_pylist()}
NAME = '=Zoë, "Z" <b>'


def saved(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    return {answer.id: answer for answer in read_answers(path, BY_ID).given}


def load(page, path, message):
    page.set_input_files("#file", path)
    page.locator("#message", has_text=message).wait_for()


def test_a_blind_review_from_the_first_answer_to_the_report(tmp_path):
    done = review(write_colours(tmp_path, ROWS), blind=True)
    ids, file = sheet_of(done)["ids"], tmp_path / "answers.csv"

    def true_choice(page, number):
        return page.locator(".caption").all_inner_texts().index(BY_ID[ids[number]]["positive"])

    with opened(done.page) as page:
        page.fill("#reviewer", NAME)
        page.keyboard.press("Enter")
        for number in range(4):
            shown = page.inner_html(".reading")
            assert not [word for word in ("positive", "negative", "object", ids[number]) if word in shown]
            page.keyboard.press(str(1 + (true_choice(page, number) ^ (number == 1))))
        for key in ("b", "ArrowLeft", "n", "ArrowRight", "Control+u", "z"):
            page.keyboard.press(key)
        assert page.evaluate("picture.clientWidth / viewer.clientWidth") == pytest.approx(2.5, abs=0.05)
        page.reload()
        assert page.inner_text("#count") == f"5 of {len(ROWS)} answered"

    with opened(done.page, 360, has_touch=True) as page:
        assert page.inner_text("#position") == "Picture 7"
        assert fits(page, 360) and page.evaluate("document.documentElement.scrollHeight") <= 800
        page.tap(f"#choice-{true_choice(page, 6)}")
        page.tap("#choice-4")
        answers = saved(page, file)
        given = ["positive", "negative", "positive", "positive", "neither", None, "positive", "unclear"]
        assert [answers[row_id].answer if row_id in answers else None for row_id in ids[:8]] == given
        assert {answer.reviewer for answer in answers.values()} == {NAME}
        with file.open(encoding="utf-8-sig", newline="") as stream:
            header, first, *_ = csv.reader(stream)
        assert (header, first[1]) == (["id", "reviewer", "answer"], f"'{NAME}")

        page.on("dialog", lambda dialog: dialog.accept())
        page.click("#help")
        page.click("#forget")
        assert page.inner_text("#count").startswith("0 of")
        marked = [ids[0], "Ann", "both", "open"]
        load(
            page, write_answers(tmp_path / "open.csv", marked, header="id,reviewer,answer,page"), "no answers"
        )
        load(page, file, "Loaded 7 answers")
        page.click("#begin button")
        assert (page.inner_text("#position"), saved(page, tmp_path / "again.csv")) == ("Picture 6", answers)

        captions = page.evaluate("sheet.ids.map((_, n) => (go(n), question.innerText)).join()")
        assert f"lime {HOSTILE}" in captions and page.title() == "vlfoil blind review"

    corpus, filtered, run = (tmp_path / name for name in ("corpus", "filtered", "run"))
    assert vlfoil.audit(corpus, answers=file).review.overall.sound.rows == 7
    assert filter_corpus(corpus, answers=file, out=filtered).rows == len(ROWS) - 6
    vlfoil.score(corpus, ColourEncoders(), tmp_path / "images", out=run)
    report = vlfoil.report(run, corpus=filtered, answers=file, out=tmp_path / "report.html", worst=0)
    assert report.tables["people"].headers[2] == "People"


def test_the_open_page_shows_rows_as_text_and_keeps_its_marks(tmp_path):
    with opened(review(write_colours(tmp_path, ROWS)).page) as page:
        text = page.inner_text("main")
        assert all(part in text for part in (HOSTILE, "opposite, cosine 0.70", "that is lime", "--exclude"))
        assert sorted(page.locator(".card code").all_inner_texts()) == sorted(BY_ID)
        assert box_in_picture(page) == pytest.approx([0.05, 0.25, 0.15, 0.5], abs=0.01)
        page.locator(".picture:has(.box)").first.focus()
        assert page.evaluate("getComputedStyle(document.activeElement).position") == "fixed"
        assert box_in_picture(page) == pytest.approx([0.05, 0.25, 0.15, 0.5], abs=0.02)

        page.fill("#reviewer", "Ann")
        cards = [page.locator(".card").nth(number) for number in (3, 4, 40, 3)]
        for card, answer in zip(cards, ("both", "positive", "neither", "both"), strict=True):
            card.locator(f"[data-answer={answer}]").click()
        page.reload()
        sound, faulty = (card.locator("code").inner_text() for card in cards[1:3])
        assert page.inner_text("#marked").splitlines() == ["# marked rows", faulty]
        answers = saved(page, tmp_path / "marks.csv")
        assert {answer.id: (answer.answer, answer.is_fair) for answer in answers.values()} == {
            sound: ("positive", False),
            faulty: ("neither", False),
        }
        assert fits(page, 360)
