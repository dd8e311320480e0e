"""The stage that turns an input's labels into its `Vocabulary`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations

import numpy as np
import polars as pl

from .. import neighbours
from ..arrays import frame, new_relation, relate
from ..batches import Batch, Exclusions, Job, Note, Output, Tables, WordFiles
from ..captions.wording import SPELLING, spell
from ..cells import ACTION, NO_CELL, SPATIAL, cell_number
from ..encoders import Embeddings, Encoders
from ..hashing import hash_texts, mix
from ..vocabulary.classes import classify, labelled_terms
from ..vocabulary.lexical_relations import find_lexical_relations
from ..vocabulary.lexicon import scales
from ..vocabulary.lexicon.words import Role, Trait, Word
from ..vocabulary.reading import Readings, read_word
from ..vocabulary.table import NO_WORD, Vocabulary, pair_keys

# Keeps a recorded cosine below the threshold on any device.
_MARGIN = 2e-5
_FAMILIES = ("action", "color", "material", "size", "place")
_BLANK = Word(Role.NOUN, "", "nothing known")


def make_vocabulary(tables: Tables, job: Job, encoders: Encoders) -> Iterator[Output]:
    readings = Readings(frame(tables["terms"]), job.words)
    words = [*readings.words, _BLANK]
    concepts: dict[tuple[Role, str], Word] = {}
    for word in words:
        concepts.setdefault((word.role, word.concept), word)
    concept = _numbered([(word.role, word.concept) for word in words])
    nouns = np.flatnonzero([role == Role.NOUN for role, _ in concepts])
    noun_names = [name for role, name in concepts if role == Role.NOUN]

    noun_concepts = dict(zip(noun_names, nouns.tolist(), strict=True))

    # A swap's nouns may give way to their plainer words.
    stated = {
        *readings.term_words,
        *(readings.back_off[n] for n in readings.term_words),
        *(readings.heads[n] for n in readings.term_words),
    }
    fillers = [n for n, word in enumerate(words) if n in stated and not word.traits & Trait.UNSEEN]
    attributes = [n for n in fillers if words[n].role == Role.ATTRIBUTE]
    labelled = labelled_terms(job.words)
    embeddings = Embeddings(encoders, [*labelled, *noun_names, *(words[n].text for n in fillers)])

    cell = np.array(
        [(SPATIAL if w.spatial else ACTION) if w.role == Role.PREDICATE else NO_CELL for w in words]
    )
    kinds = classify([words[n] for n in attributes], labelled, embeddings)
    cell[attributes] = [cell_number("attribute", kind) if kind else NO_CELL for kind in kinds]
    vectors = embeddings.of([words[n].text for n in fillers])
    vector_row = np.full(len(words), -1, np.int32)
    vector_row[fillers] = np.arange(len(fillers))
    close = new_relation(len(fillers))
    for role in Role:
        rows = np.flatnonzero([words[n].role == role for n in fillers])
        first, second = neighbours.near_pairs(vectors[rows], job.recipe.threshold - _MARGIN)
        relate(close, rows[first], rows[second])

    noun_aliases = _word_pairs(readings, Role.NOUN, job.words.object_aliases)
    lexical_relations = find_lexical_relations(
        list(concepts.values()),
        nouns,
        embeddings.of(noun_names),
        (concept[noun_aliases[0]], concept[noun_aliases[1]]),
    )
    roles = np.array([word.role for word in words], np.int8)
    banned_pairs = (pair_keys(*_word_pairs(readings, r, job.exclusions.pairs)) for r in Role)
    vocabulary = Vocabulary(
        term_key=np.array(readings.term_keys, np.uint64),
        term_word=np.array(readings.term_words, np.int32),
        hint_counts=np.array([len(hints) for hints in readings.term_hints], np.int32),
        hint_words=np.fromiter(chain.from_iterable(readings.term_hints), np.int32),
        key=mix(hash_texts(word.text for word in words), roles),
        role=roles,
        concept=concept,
        traits=np.array([word.traits for word in words], np.int32),
        form=np.array([word.form for word in words], np.int8),
        following=_numbered([word.following for word in words]),
        place=np.array([word.place for word in words], np.uint64),
        cell=cell.astype(np.int8),
        meaning=_numbered([word.meaning for word in words]),
        family=np.array([_FAMILIES.index(_family(word)) for word in words], np.int8),
        spelled_like=np.array([noun_concepts.get(word.text, -1) for word in words], np.int32),
        label_types=_label_types(words, job.words),
        converse=np.array([*readings.converses, NO_WORD], np.int32),
        back_off=np.array([*readings.back_off, NO_WORD], np.int32),
        head=np.array([*readings.heads, NO_WORD], np.int32),
        banned=_banned(words, job.exclusions),
        vector_row=vector_row,
        vectors=vectors,
        contrast=scales.contrasts(list(dict.fromkeys(word.meaning for word in words))),
        close=close,
        **lexical_relations._asdict(),
        aliases=np.unique(pair_keys(*_word_pairs(readings, Role.PREDICATE, job.words.predicate_aliases))),
        banned_pairs=np.unique(np.concatenate(list(banned_pairs))),
        landmarks=np.array(readings.landmarks, np.int32),
        spelling=pl.DataFrame([spell(word) for word in words], SPELLING, orient="row"),
    )
    yield Batch("vocabulary", 0, vocabulary.tables())
    yield Note("faiss", neighbours.device())
    yield from (Note(*note) for note in encoders.word_provenance().items())
    yield Note("labels", len(readings.term_keys))
    yield Note("terms_embedded", len(embeddings.rows))


def _numbered(values: Sequence[object]) -> np.ndarray:
    """Number the distinct values in the order in which they first occur."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int32)


def _family(word: Word) -> str:
    if word.role == Role.PREDICATE:
        return "place" if word.spatial else "action"
    kinds = {scales.scales().get(scale, {}).get("kind") for scale, _ in word.meaning}
    return next((kind for kind in ("color", "material", "size") if kind in kinds), "action")


def _label_types(words: Sequence[Word], files: WordFiles) -> np.ndarray:
    names = sorted({name for types in files.attribute_types.values() for name in types} - {"other"})
    bits = {name: 1 << number for number, name in enumerate(names[:63])}
    return np.array([sum(bits.get(t, 0) for t in set(files.attribute_types.get(w.text, ()))) for w in words])


def _word_pairs(
    readings: Readings, role: Role, groups: Iterable[Sequence[str]]
) -> tuple[np.ndarray, np.ndarray]:
    """Every two words of the input that one group names."""
    numbers = ({readings.find(role, text) for text in group} - {NO_WORD} for group in groups)
    first, second = (
        np.array([pair for group in numbers for pair in combinations(group, 2)], int).reshape(-1, 2).T
    )
    return first, second


def _banned(words: Sequence[Word], exclusions: Exclusions) -> np.ndarray:
    """A banned word goes in all its forms, and takes with it the phrases that hold it."""
    phrases = {f" {text} " for text in exclusions.words}
    named = [word for text in exclusions.words for role in Role if (word := read_word(role, text))]
    # "Sitting on" bans that phrase, and "sitting" the verb.
    phrases |= {f" {word.text} " for word in named}
    concepts = {word.concept for word in named if " " not in word.text or word.role == Role.NOUN}
    return np.array(
        [word.concept in concepts or any(phrase in f" {word.text} " for phrase in phrases) for word in words]
    )
