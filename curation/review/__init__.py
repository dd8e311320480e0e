"""`vlfoil review`: a page of sample rows for a person to read."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ...schemas.errors import OptionError
from ...scoring.pages import Card, render, thumbnail
from ...scoring.selection import corpus_folder, select_split, stable_hash
from ...storage.corpus import open_corpus
from ...storage.outputs import check_free, write_text
from ...storage.pictures import ImageFolders, Pictures
from ..groups import group_label, row_groups


@dataclass(frozen=True)
class Reviewed:
    page: Path
    samples: dict[str, list[str]]  # row ids by group
    with_picture: int


def review(
    corpus: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str],
    images: ImageFolders = None,
    per_cell: int = 25,
    seed: int = 0,
    split: str = "all",
) -> Reviewed:
    """Write a seeded sample of each cell's rows to one HTML file, with the pictures that `images` has."""
    if per_cell < 1:
        raise OptionError(f"--per-cell is at least 1, not {per_cell}.")
    page, folder = Path(out), corpus_folder(corpus)
    check_free([page])
    pictures, opened = Pictures(images, folder), open_corpus(folder)
    rows, imported = select_split(opened.rows, split), opened.manifest.origin != "build"

    # Ranked by id, so that the next build's sample keeps the rows that were not excluded.
    ranks = np.array([stable_hash(f"{seed}/{row_id}") for row_id in rows["id"].to_pylist()], np.uint64)
    paths = rows["image"].to_pylist()
    has_picture, small_copy = cache(pictures.has), cache(partial(thumbnail, pictures))
    groups, samples = [], {}
    for key, members in row_groups(rows, imported).items():
        ranked = members[np.argsort(ranks[members])].tolist()
        drawn = (
            _draw(ranked, per_cell, lambda row: has_picture(paths[row])) if pictures else ranked[:per_cell]
        )
        cards = [Card(row, small_copy(row["image"])) for row in rows.take(drawn).to_pylist()]
        groups.append((group_label(*key), len(members), cards))
        samples[group_label(*key)] = [card.row["id"] for card in cards]

    with_picture = sum(card.picture is not None for _, _, cards in groups for card in cards)
    ids = dict.fromkeys(chain.from_iterable(samples.values()))
    html = render(
        "review.html",
        groups=[{"name": name, "rows": size, "cards": cards} for name, size, cards in groups],
        numbers={row_id: number for number, row_id in enumerate(ids)},
        fingerprint=opened.manifest.fingerprint,
        rows=len(rows),
        has_pictures=bool(pictures),
        imported=imported,
        per_cell=per_cell,
        seed=seed,
        split=split,
    )
    write_text(page, html)
    return Reviewed(page, samples, with_picture)


def _draw(ranked: list[int], count: int, preferred: Callable[[int], bool]) -> list[int]:
    first = list(islice(filter(preferred, ranked), count))
    return list(dict.fromkeys(first + ranked[:count]))[:count]
