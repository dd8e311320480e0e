"""Captions and their paraphrases, from the words of a pick."""

import polars as pl

from ..cells import SPATIAL
from ..scenes.slots import Place
from ..vocabulary.lexicon import grammar, lists
from ..vocabulary.lexicon.words import Form, Role, Trait, Word
from ..vocabulary.table import NO_WORD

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


class Captions:
    """Expressions over a table of picks. A piece of spelling that a word lacks makes the whole text null."""

    def __init__(self, spelling: pl.DataFrame) -> None:
        self.spelling = spelling

    def piece(self, word: str | pl.Expr, name: str = "text") -> pl.Expr:
        return pl.lit(self.spelling[name]).gather(pl.col(word) if isinstance(word, str) else word)

    def _caption(self, subject: pl.Expr, link: pl.Expr, target: pl.Expr, other: pl.Expr) -> pl.Expr:
        place, article = pl.col("place"), self.piece(target, "article")
        # A swap keeps its words, so two nouns that take different articles both take "the".
        uneven = (place == Place.ARGUMENT_SWAP) & (article != self.piece(subject, "article"))
        article = pl.when(uneven).then(pl.lit("the ")).otherwise(article)
        subject, link, target, other = map(self.piece, (subject, link, target, other))
        return (
            pl.when(pl.col("object") == NO_WORD)
            .then(pl.format("{} {}", link, subject))
            .when(place == Place.ATTRIBUTE_SWAP)
            .then(pl.format("{} {} and {} {}", link, subject, other, target))
            .otherwise(pl.format("{} {} {}{}", subject, link, article, target))
        )

    def positive(self) -> pl.Expr:
        return self._caption(*map(pl.col, ("subject", "link", "object", "other")))

    def negative(self) -> pl.Expr:
        def changed(column: str, new: str, *places: Place) -> pl.Expr:
            return pl.when(pl.col("place").is_in(places)).then(new).otherwise(column)

        link_places = (Place.ATTRIBUTE, Place.PREDICATE, Place.PART_STATE, Place.ATTRIBUTE_SWAP)
        target = pl.when(pl.col("place") == Place.ARGUMENT_SWAP).then("subject")
        return self._caption(
            changed("subject", "replacement", Place.SUBJECT, Place.ARGUMENT_SWAP),
            changed("link", "replacement", *link_places),
            target.otherwise(changed("object", "replacement", Place.OBJECT)),
            changed("other", "original", Place.ATTRIBUTE_SWAP),
        )

    def _rewordings(self) -> list[pl.Expr]:
        """The true caption in other words, by each method; null where a method does not apply."""
        piece, place, cell = self.piece, pl.col("place"), pl.col("cell")
        subject, link, target = piece("subject"), piece("link"), piece("object")
        whole_target, relative = piece("object", "article") + target, piece("subject", "relative")
        attribute, both = pl.col("object") == NO_WORD, place == Place.ATTRIBUTE_SWAP
        relation = ~attribute & ~both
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
            (both, piece("other"), target, pl.lit("and"), link, subject),
        ]
        return [pl.when(applies).then(pl.concat_str(pieces, separator=" ")) for applies, *pieces in methods]

    def paraphrase(self, picks: pl.DataFrame) -> pl.Series:
        """By the first method that serves every row of a unit."""
        rewordings = picks.select("unit", *(text.alias(str(n)) for n, text in enumerate(self._rewordings())))
        usable = (pl.when(pl.col(n).null_count().over("unit") == 0).then(n) for n in rewordings.columns[1:])
        return rewordings.select(pl.coalesce(usable)).to_series()
