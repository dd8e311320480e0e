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
_ROLES = {Label.NOUN.value: "noun", Label.ATTRIBUTE.value: "attribute"}


def glossary(readings: Readings, cell: np.ndarray) -> pl.DataFrame:
    labels = readings.labels.with_columns(number=pl.Series(readings.label_words, dtype=pl.Int32))
    kept = labels.filter(pl.col("uses") > 0).sort("uses", "key", descending=[True, False]).head(MOST_LABELS)
    words = {n: readings.words[n] for n in kept["number"].unique() if n != NO_WORD}
    texts = {n: word.text for n, word in words.items()}
    meanings = {n: _meaning(word, cell[n]) for n, word in words.items()}
    return kept.select(
        label="text",
        role=_translated("label", _ROLES, "predicate"),
        uses="uses",
        word=_translated("number", texts, None),
        meaning=_translated("number", meanings, "nothing that a caption can say"),
    )


def _translated(column: str, texts: dict[int, str], default: str | None) -> pl.Expr:
    return pl.col(column).replace_strict(texts, default=default, return_dtype=pl.String)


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
