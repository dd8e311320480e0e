"""What each label was taken to mean, in words, for `vlfoil why`."""

from functools import cache

import numpy as np
import polars as pl

from ..cells import CELL_COLUMNS, NO_CELL
from .labels import Label
from .lexicon.words import Role, Trait, Word
from .reading import Readings
from .table import NO_WORD

MOST_LABELS = 50_000  # the commonest are kept
_TRAITS = {
    Trait.OWN: "the dataset's own",
    Trait.PERSON: "a person",
    Trait.ANIMAL: "an animal",
    Trait.SCENERY: "background",
    Trait.PART: "a part",
    Trait.WORN: "everyday clothing",
    Trait.SEVERAL: "several things",
    Trait.UNSEEN: "too general or too rare to be denied",
    Trait.OPINION: "an opinion",
}
_ROLES: dict[int, str] = {Label.NOUN: "noun", Label.ATTRIBUTE: "attribute"}
_SCHEMA = {"label": pl.String, "role": pl.String, "uses": pl.Int64, "word": pl.String, "meaning": pl.String}


def glossary(readings: Readings, cell: np.ndarray) -> pl.DataFrame:
    rows = []
    for read in sorted(readings.labels, key=lambda read: (-read.uses, read.key))[:MOST_LABELS]:
        role = _ROLES.get(read.label, "predicate")
        word = None if read.word == NO_WORD else readings.words[read.word]
        meaning = _meaning(word, cell[read.word]) if word else "nothing that a caption can say"
        if read.uses:
            rows.append((read.text, role, read.uses, word and word.text, meaning))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


@cache
def _notes(traits: Trait) -> list[str]:
    return [text for trait, text in _TRAITS.items() if traits & trait]


def _meaning(word: Word, cell: int) -> str:
    notes = _notes(word.traits)
    if word.role == Role.NOUN:
        return ", ".join([f"a {word.form.name.lower()} noun", *notes])
    values = sorted(f"{value} on the scale {scale}" for scale, value in word.meaning if scale.isalpha())
    where = "in no cell" if cell == NO_CELL else f"in {CELL_COLUMNS[cell][0]}/{CELL_COLUMNS[cell][1]}"
    return ", ".join([where, *values, *notes])
