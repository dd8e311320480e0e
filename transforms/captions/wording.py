"""Captions and their paraphrases, from the words of a pick."""

from collections.abc import Mapping
from string import Formatter

import polars as pl

from ..cells import SPATIAL
from ..slot_kinds import ARGUMENT_SWAP, ATTRIBUTE, ATTRIBUTE_SWAP, KINDS, THING, WORD_COLUMNS
from ..vocabulary.lexicon import grammar, lists
from ..vocabulary.lexicon.words import Form, Role, Trait, Word

_PARAPHRASE_LISTS = {Role.NOUN: "nouns", Role.ATTRIBUTE: "attributes", Role.PREDICATE: "predicates"}
SPELLING = {
    "text": pl.String,
    "article": pl.String,
    "relative": pl.String,
    "synonym": pl.String,
    "synonym_article": pl.String,
    "converse": pl.String,
    "quality": pl.String,
}


def _article(text: str, form: Form) -> str:
    return (
        f"{grammar.indefinite_article(text)} "
        if form == Form.COUNT
        else "the "
        if form == Form.UNIQUE
        else ""
    )


def spell(word: Word) -> tuple[str | None, ...]:
    """A word's row of `SPELLING`."""
    paraphrases = lists.load("paraphrases")
    synonym = paraphrases[_PARAPHRASE_LISTS[word.role]].get(word.text)
    relative = (
        f"{'who' if word.traits & Trait.PERSON else 'that'} {'are' if word.form == Form.PLURAL else 'is'}"
    )
    material = bool(word.meaning) and all(scale == "material" for scale, _ in word.meaning)
    return (
        word.text,
        _article(word.text, word.form),
        relative,
        synonym,
        synonym and _article(synonym, word.form),
        paraphrases["converses"].get(word.text),
        f"made of {paraphrases['materials'].get(word.text, word.text)}" if material else word.text,
    )


def _filled(pattern: str, pieces: Mapping[str, pl.Expr]) -> pl.Expr:
    parts = Formatter().parse(pattern)
    return pl.concat_str(
        [piece for text, name, *_ in parts for piece in (pl.lit(text), pieces[name] if name else pl.lit(""))]
    )


class Captions:
    """Expressions over a table of picks. A piece of spelling that a word lacks makes the whole text null."""

    def __init__(self, spelling: pl.DataFrame) -> None:
        self.spelling = spelling

    def piece(self, word: str | pl.Expr, name: str = "text") -> pl.Expr:
        return pl.lit(self.spelling[name]).gather(pl.col(word) if isinstance(word, str) else word)

    def caption(self, words: Mapping[str, pl.Expr] | None = None) -> pl.Expr:
        """Each pick's caption in its kind's pattern: of its own words, or of these by column."""
        words, kind = words or {column: pl.col(column) for column in WORD_COLUMNS}, pl.col("slot_kind")
        pieces = {column: self.piece(word) for column, word in words.items()}
        subject, target = (self.piece(words[column], "article") for column in ("subject", "object"))
        # A swap keeps its words, so two nouns that take different articles both take "the".
        uneven = (kind == ARGUMENT_SWAP.number) & (subject != target)
        pieces |= {
            "subject_article": subject,
            "object_article": pl.when(uneven).then(pl.lit("the ")).otherwise(target),
        }
        patterns = dict.fromkeys(known.pattern for known in KINDS.values())
        return pl.coalesce(
            pl.when(kind.is_in([n for n, known in KINDS.items() if known.pattern == pattern])).then(
                _filled(pattern, pieces)
            )
            for pattern in patterns
        )

    def _rewordings(self) -> list[pl.Expr]:
        """The true caption in other words, by each method; null where a method does not apply."""
        piece, kind, cell = self.piece, pl.col("slot_kind"), pl.col("cell")
        subject, link, target = piece("subject"), piece("link"), piece("object")
        whole_target, relative = piece("object", "article") + target, piece("subject", "relative")
        thing, attribute, both = (kind == known.number for known in (THING, ATTRIBUTE, ATTRIBUTE_SWAP))
        relation = kind.is_in([n for n, known in KINDS.items() if known.names("object")]) & ~both
        quality = piece("link", "quality")
        other_target = piece("object", "synonym_article") + piece("object", "synonym")
        methods = [
            (relation, target, piece("link", "converse"), piece("subject", "article") + subject),
            (relation, subject, piece("link", "synonym"), whole_target),
            (relation, subject, link, other_target),
            (relation, piece("subject", "synonym"), link, whole_target),
            (relation & link.str.contains(r"^\S+ing\b"), subject, relative, link, whole_target),
            (relation & (cell == SPATIAL), subject, relative, link, whole_target),
            (attribute, piece("link", "synonym"), subject),
            (attribute, link, piece("subject", "synonym")),
            (attribute & (link != "baby"), subject, relative, quality),
            (thing, pl.lit("a photo that shows"), piece("subject", "article") + subject),
            (both, piece("other"), target, pl.lit("and"), link, subject),
        ]
        return [pl.when(applies).then(pl.concat_str(pieces, separator=" ")) for applies, *pieces in methods]

    def paraphrase(self, picks: pl.DataFrame) -> pl.Series:
        """By the first method that serves every row of a unit."""
        rewordings = picks.select("unit", *(text.alias(str(n)) for n, text in enumerate(self._rewordings())))
        usable = (pl.when(pl.col(n).null_count().over("unit") == 0).then(n) for n in rewordings.columns[1:])
        return rewordings.select(pl.coalesce(usable)).to_series()
