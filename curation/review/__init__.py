"""`vlfoil review`: a page of sample rows to read, blind or with the answers shown."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.answers import ANSWERS, BETWEEN_RUNS, MISSED_BY, PAGE
from ...schemas.errors import OptionError
from ...schemas.options import check_whole_number
from ...schemas.rows import fingerprint
from ...scoring.intervals import twin_positions
from ...scoring.pages import render
from ...scoring.pages.cards import Card, make_cards
from ...scoring.run import open_run
from ...scoring.run_names import run_names
from ...scoring.selection import corpus_folder, select_split, stable_hash
from ...storage.corpus import open_corpus
from ...storage.outputs import check_outputs, write_outputs
from ...storage.pictures import ImageFolders, Pictures, StrPath
from ..groups import group_label, row_groups
from .drawing import blind_order, chance, draw

_SIDE = 1024  # pixels; with fewer, readers would fail small objects


@dataclass(frozen=True)
class Reviewed:
    page: Path
    samples: dict[str, list[str]]  # row ids by group; each row is in one
    with_picture: int
    missed: int  # of the rows, those that every run of `missed_by` got wrong
    warnings: list[str]


def review(
    corpus: StrPath,
    *,
    out: StrPath,
    images: ImageFolders = None,
    blind: bool = False,
    per_cell: int = 25,
    seed: int = 0,
    split: str = "all",
    missed_by: StrPath | Iterable[StrPath] = (),
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Reviewed:
    """Write a seeded sample of each cell's rows to one HTML file, with the pictures that `images` has.

    A `blind` page hides the answers, and draws whole twins. With runs as `missed_by`, the rows that they all
    got wrong are drawn first, and the answers are marked so that they stay out of the error rate.
    """
    check_whole_number("--per-cell", per_cell, 1)
    page, folder = Path(out), corpus_folder(corpus)
    check_outputs("review", [page])
    pictures, opened = Pictures(images, folder), open_corpus(folder)
    if blind and not pictures:
        raise OptionError("--blind needs the pictures. Give their folder as --images.")
    rows = select_split(opened.rows, split)
    runs, missed = _missed_rows(rows, [missed_by] if isinstance(missed_by, str | os.PathLike) else missed_by)

    # Ranked by id, so that the next build's sample keeps the rows that were not excluded.
    hashes = np.array([stable_hash(f"{seed}/{row_id}") for row_id in rows["id"].to_pylist()], np.uint64)
    ranks = np.argsort(np.lexsort((hashes, ~missed)))
    twins = twin_positions(rows) if blind and not runs else np.arange(len(rows))
    paths = rows["image"].to_pylist()
    found: dict[str, bool] = {}

    def has_picture(row: int) -> bool:
        if paths[row] not in found:
            found[paths[row]] = pictures.has(paths[row])
        return found[paths[row]]

    groups = row_groups(rows, imported=opened.manifest.origin != "build")
    drawn = draw(groups, ranks, per_cell, twins, has_picture if pictures else lambda row: True, not blind)

    numbers = [number for sample in drawn.values() for number in sample]
    records = rows.take(pa.array(numbers, pa.int64())).to_pylist()
    cards = dict(zip(numbers, make_cards(records, pictures, _SIDE, on_progress), strict=True))
    faulty = [paths[number] for number, card in cards.items() if not card.picture and has_picture(number)]
    cards = {number: card for number, card in cards.items() if card.picture or not blind}
    if not cards:
        raise OptionError(f"--images holds no usable picture of this corpus, such as {paths[0]}. Check it.")
    shown = {key: [cards[row] for row in sample if row in cards] for key, sample in drawn.items()}

    marks = {PAGE: "" if blind else "open", MISSED_BY: BETWEEN_RUNS.join(runs)}
    if blind:
        html = _blind_page(list(cards.values()), marks, seed)
    else:
        html = render(
            "review.html",
            sheet=_sheet("marks", [card.row["id"] for card in cards.values()], marks, seed),
            groups=[
                {"name": group_label(*key), "rows": len(groups[key]), "cards": own}
                for key, own in shown.items()
            ],
            labels=ANSWERS,
            fingerprint=opened.manifest.fingerprint,
            rows=len(rows),
            has_pictures=bool(pictures),
            missed_by=runs,
            per_cell=per_cell,
            seed=seed,
            split=split,
        )
    warnings = write_outputs("review", {page: html})
    if faulty:
        fate = "left out" if blind else "shown as text"
        count = f"{len(faulty):,}, such as {faulty[0]}"
        warnings.append(f"Rows whose picture is unreadable or not of the annotated shape, {fate}: {count}.")
    if blind and (missing := [image for image, is_there in found.items() if not is_there]):
        warnings.append(
            f"{len(missing):,} of the {len(found):,} pictures tried are missing, such as {missing[0]}."
            " The answers will speak only for rows whose picture is at hand."
        )
    samples = {group_label(*key): [card.row["id"] for card in own] for key, own in shown.items() if own}
    with_picture = sum(card.picture is not None for card in cards.values())
    return Reviewed(page, samples, with_picture, int(missed[list(cards)].sum()), warnings)


def _missed_rows(rows: pa.Table, folders: Iterable[StrPath]) -> tuple[list[str], np.ndarray]:
    """The runs' names, and for each row whether they all scored it and got it wrong."""
    runs = [open_run(folder) for folder in {Path(folder).resolve(): folder for folder in folders}.values()]
    missed = np.full(len(rows), bool(runs))
    for run in runs:
        if not pc.any(pc.is_in(run.rows["id"], rows["id"].combine_chunks())).as_py():
            raise OptionError(
                f"--missed-by {run.folder} scored none of these rows. Give a run of this corpus."
            )
        wrong = run.rows["id"].filter(~run.tally().right)
        missed &= pc.is_in(rows["id"], wrong.combine_chunks()).to_numpy()
    return run_names(runs), missed


def _sheet(name: str, ids: list[str], marks: dict[str, str], seed: int) -> dict[str, Any]:
    """What answers.js needs. The same page, written again or moved, finds its answers under the same key."""
    return {
        "name": name,
        "key": f"vlfoil/{fingerprint([*ids, f'{marks} {seed}'])}",
        "ids": ids,
        "answers": list(ANSWERS),
        "markNames": list(marks),
        "marks": {column: value for column, value in marks.items() if value},
    }


def _blind_page(cards: list[Card], marks: dict[str, str], seed: int) -> str:
    addresses = {card.row["image"]: card.picture.address for card in cards if card.picture}
    rows = blind_order([card.row for card in cards], seed)
    numbers = {image: number for number, image in enumerate(dict.fromkeys(row["image"] for row in rows))}
    questions = []
    for row in rows:
        reverse = chance(seed, "captions", row["id"]) < 0.5
        captions = [row["positive"], row["negative"]][:: -1 if reverse else 1]
        questions.append({"picture": numbers[row["image"]], "captions": captions, "reversed": reverse})
    sheet = _sheet("answers", [row["id"] for row in rows], marks, seed) | {"rows": questions}
    return render("blind.html", sheet=sheet, pictures=[addresses[image] for image in numbers])
