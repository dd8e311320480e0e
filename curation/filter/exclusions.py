"""Apply an `--exclude` list to finished rows, which have captions and no annotations."""

import re
from collections.abc import Callable, Collection

import numpy as np
import polars as pl
import pyarrow as pa

from ...scoring.word_pairs import unordered_pairs
from ...storage.exclusion_list import ExclusionList
from ...storage.lists import UserList
from ...storage.pictures import StrPath

_BETWEEN_WORDS = r"[\W_]+"


def excluded_rows(rows: pa.Table, path: StrPath, on_message: Callable[[str], None]) -> np.ndarray:
    """True for the rows with a listed id, a listed pair as their edit, or a listed word in a caption."""
    listed = ExclusionList.parse(UserList.read(path))
    forms = {word: _forms(word) for word in listed.words.union(*listed.pairs)}
    table = pl.DataFrame(rows.select(["id", "positive", "negative"])).hstack(
        pl.DataFrame(unordered_pairs(rows))
    )
    words = {f" {form} ": word for word in sorted(listed.words) for form in forms[word]}
    pairs = {
        f" {one} / {other} ": f"{first}/{second}"
        for first, second in sorted(listed.pairs)
        for one in forms[first]
        for other in forms[second]
    }

    def padded(*columns: str) -> pl.Expr:
        plain = (pl.col(name).str.to_lowercase().str.replace_all(_BETWEEN_WORDS, " ") for name in columns)
        return pl.format(" {} / {} ", *(text.str.strip_chars() for text in plain))

    def among(value: pl.Expr, names: Collection[str]) -> pl.Expr:
        return pl.when(value.is_in(pl.Series(list(names), dtype=pl.String).implode())).then(value)

    hits = table.select(
        id=among(pl.col("id"), listed.ids),
        pair=among(padded("first", "second"), pairs),
        words=padded("positive", "negative").str.extract_many(list(words) or ["\0"], overlapping=True),
    )
    found = set(hits["words"].explode().drop_nulls().unique())
    matched = [word for word in listed.words if any(f" {form} " in found for form in forms[word])]
    matched += [*hits["id"].drop_nulls(), *map(pairs.__getitem__, hits["pair"].drop_nulls().unique())]
    on_message(listed.match(matched).message)
    return (hits["id"].is_not_null() | hits["pair"].is_not_null() | (hits["words"].list.len() > 0)).to_numpy()


def _forms(entry: str) -> set[str]:
    """As it is listed, as a build would write it ("ride" is "riding"), and a noun in either number."""
    from ...transforms.vocabulary.lexicon.grammar import lemma
    from ...transforms.vocabulary.lexicon.words import Role
    from ...transforms.vocabulary.reading import read_word

    words = {role: word.text for role in Role if (word := read_word(role, entry))}
    forms = {entry, *words.values()}
    if noun := words.get(Role.NOUN):
        start, _, last = noun.rpartition(" ")
        one = f"{start} {lemma(last, 'n') or last}"
        forms |= {one, re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", one)) + "s"}
    return {re.sub(_BETWEEN_WORDS, " ", form).strip() for form in forms}
