"""What each label was taken to mean, in words, for `vlfoil why`."""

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
_SCHEMA = {"label": pl.String, "role": pl.String, "uses": pl.Int64, "word": pl.String, "meaning": pl.String}


def glossary(readings: Readings, cell: np.ndarray) -> pl.DataFrame:
    rows = []
    for read in sorted(readings.labels, key=lambda read: (-read.uses, read.key))[:MOST_LABELS]:
        role = {Label.NOUN: Role.NOUN, Label.ATTRIBUTE: Role.ATTRIBUTE}.get(Label(read.label), Role.PREDICATE)
        word = None if read.word == NO_WORD else readings.words[read.word]
        meaning = _meaning(word, cell[read.word]) if word else "nothing that a caption can say"
        if read.uses:
            rows.append((read.text, role.name.lower(), read.uses, word and word.text, meaning))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _meaning(word: Word, cell: int) -> str:
    notes = [text for trait, text in _TRAITS.items() if word.traits & trait]
    if word.role == Role.NOUN:
        return ", ".join([f"a {word.form.name.lower()} noun", *notes])
    values = sorted(f"{value} on the scale {scale}" for scale, value in word.meaning if scale.isalpha())
    where = "in no cell" if cell == NO_CELL else f"in {CELL_COLUMNS[cell][0]}/{CELL_COLUMNS[cell][1]}"
    return ", ".join([where, *values, *notes])
