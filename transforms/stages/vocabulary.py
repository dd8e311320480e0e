"""The stage that turns all of an input's labels into its `Vocabulary`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import combinations, compress

import numpy as np
import polars as pl

from ..arrays import frame
from ..batches import Batch, Job, Note, Output, Tables, WordFiles
from ..captions.wording import SPELLING, spell
from ..cells import ACTION, NO_CELL, SPATIAL, cell_number
from ..encoders import Embeddings, Encoders
from ..hashing import hash_texts, mix
from ..neighbours import Search
from ..vocabulary.banned import banned_pairs, banned_words, matched_entries
from ..vocabulary.classes import classify, labelled_terms
from ..vocabulary.glossary import glossary
from ..vocabulary.labels import Label
from ..vocabulary.lexical_relations import tabulate
from ..vocabulary.lexicon import scales
from ..vocabulary.lexicon.nouns import Trust
from ..vocabulary.lexicon.senses import noun_senses
from ..vocabulary.lexicon.words import Role, Trait, Word
from ..vocabulary.marks import Pairs, Stated, find_marks
from ..vocabulary.reading import Readings, read_word
from ..vocabulary.table import (
    ENOUGH_CASES,
    NO_WORD,
    STANDING_WORDS,
    ClassLists,
    Concepts,
    Labels,
    Vocabulary,
    WordPairs,
    Words,
    pair_keys,
)

_FAMILIES = ("action", "color", "material", "size", "place")
_BLANK = Word(Role.NOUN, "", "nothing known")


def warm_up() -> None:
    """Load what the stage needs, ahead of its labels."""
    Search("cpu")
    read_word(Role.NOUN, "people")


def make_vocabulary(tables: Tables, job: Job, encoders: Encoders) -> Iterator[Output]:
    search = Search(job.device)
    with closing(Embeddings(encoders)) as embeddings:
        embeddings.request(labelled_terms(job.words))
        readings = Readings(frame(tables["labels"]), job.words)
        for _ in readings.read_in_steps():
            nouns = [word.concept for word in (*readings.words, _BLANK) if word.role == Role.NOUN]
            fillers = _fillers(readings)
            words = (readings.words[n] for n in fillers)
            embeddings.request([*nouns, *(word.text for word in words if word.role != Role.PREDICATE)])
        # Predicates come last, as no table rests on them, and only now are their uses known.
        fillers = sorted(set(fillers) - _rare_verbs(readings))
        embeddings.request(readings.words[n].text for n in fillers)
        vocabulary = _vocabulary(readings, fillers, frame(tables["classes"]), embeddings, search, job)
    yield Batch("vocabulary", 0, vocabulary.tables())
    yield Batch("ledgers", 0, {"labels": glossary(readings, vocabulary.words.cell).to_arrow()})
    yield from matched_entries(readings, job.exclusions)
    yield Note("faiss", search.device)
    yield from (Note(*note) for note in encoders.word_provenance().items())
    yield Note("labels", len(readings.labels))
    yield Note("terms_embedded", len(embeddings.rows))


def _vocabulary(
    readings: Readings,
    fillers: list[int],
    classes: pl.DataFrame,
    embeddings: Embeddings,
    search: Search,
    job: Job,
) -> Vocabulary:
    """What needs the vectors comes last, as they are still being made."""
    words, labels = [*readings.words, _BLANK], readings.table()
    concept = _numbered([(word.role, word.concept) for word in words])
    concepts = [words[n] for n in np.unique(concept, return_index=True)[1].tolist()]
    noun_concepts = {word.concept: n for n, word in enumerate(concepts) if word.role == Role.NOUN}

    vector_row = np.full(len(words), -1, np.int32)
    vector_row[fillers] = [embeddings.rows[words[n].text] for n in fillers]
    concept_row = np.full(len(concepts), -1, np.int32)
    concept_row[list(noun_concepts.values())] = [embeddings.rows[text] for text in noun_concepts]

    def concept_pairs(groups: Iterable[Sequence[str]]) -> Pairs:
        first, second = _word_pairs(readings, Role.NOUN, groups)
        return concept[first], concept[second]

    stated = Stated(
        concept_pairs([*job.words.object_aliases, *job.words.own_same]),
        concept_pairs(job.words.own_different),
    )
    described = _concepts(concepts, concept_pairs(job.words.own_same))
    marks = find_marks(concepts, stated)
    pairs = WordPairs(
        contrast=scales.contrasts(list(dict.fromkeys(word.meaning for word in words))),
        aliases=np.unique(pair_keys(*_word_pairs(readings, Role.PREDICATE, job.words.predicate_aliases))),
        banned=banned_pairs(readings, job.exclusions),
    )
    spelling = pl.DataFrame([spell(word) for word in words], SPELLING, orient="row")
    roles = np.array([word.role for word in words], np.int8)
    return Vocabulary(
        labels,
        Words(
            key=mix(hash_texts(word.text for word in words), roles),
            role=roles,
            concept=concept,
            traits=np.array([word.traits for word in words], np.int64),
            form=np.array([word.form for word in words], np.int8),
            following=_numbered([word.following for word in words]),
            place_preposition=np.array([word.place_preposition for word in words], np.uint64),
            layout=np.array([word.layout for word in words], np.int8),
            meaning=_numbered([word.meaning for word in words]),
            family=np.array([_FAMILIES.index(_family(word)) for word in words], np.int8),
            spelled_like=np.array([noun_concepts.get(word.text, -1) for word in words], np.int32),
            vaw_types=_vaw_types(words, job.words),
            converse=np.array([*readings.converses, NO_WORD], np.int32),
            back_off=np.array([*readings.back_off, NO_WORD], np.int32),
            banned=banned_words(words, job.exclusions),
            vector_row=vector_row,
            cell=_cells(words, fillers, embeddings, search, job.words),
        ),
        described,
        tabulate(marks, concept_row, embeddings.vectors(concept_row.max()), search),
        pairs,
        _class_lists(classes, labels, described.synonym[concept]),
        vectors=embeddings.vectors(),
        threshold=job.recipe.threshold,
        spelling=spelling,
    )


def _fillers(readings: Readings) -> list[int]:
    """The words that could fill a slot, and so need a vector.

    A slot's word may give way to a plainer one, or to its converse.
    """
    listed = (readings.labels["trust"] == Trust.CLASS).to_numpy()
    classes = set(compress(readings.label_words, listed))
    stated = set(readings.label_words) - {NO_WORD}
    stated |= {plainer for n, plainer in enumerate(readings.back_off) if n in stated}
    stated |= {converse for n, converse in enumerate(readings.converses) if n in stated} - {NO_WORD}
    stated |= {n for n, text in enumerate(STANDING_WORDS) if text != "person"}
    return [n for n in sorted(stated) if n in classes or Trait.UNSEEN not in readings.words[n].traits]


def _rare_verbs(readings: Readings) -> set[int]:
    """Those on no scale that are too rare for the data to set them apart, so `verb_on_no_scale` bars them."""
    # Only the first of a setting's versions has its uses.
    uses = readings.labels.select(
        pl.when(pl.col("label") == Label.SETTING).then(ENOUGH_CASES).otherwise("uses")
    ).to_series()
    totals = np.bincount(np.array(readings.label_words) + 1, uses, len(readings.words) + 1)[1:]
    return {
        n
        for n in np.flatnonzero(totals < ENOUGH_CASES).tolist()
        if (word := readings.words[n]).role == Role.PREDICATE and not (word.meaning or word.spatial)
    }


def _cells(
    words: Sequence[Word], fillers: Sequence[int], embeddings: Embeddings, search: Search, files: WordFiles
) -> np.ndarray:
    cell = np.array(
        [(SPATIAL if w.spatial else ACTION) if w.role == Role.PREDICATE else NO_CELL for w in words], np.int8
    )
    attributes = [n for n in fillers if words[n].role == Role.ATTRIBUTE]
    kinds = classify([words[n] for n in attributes], labelled_terms(files), embeddings, search)
    cell[attributes] = [cell_number("attribute", kind) if kind else NO_CELL for kind in kinds]
    return cell


def _numbered(values: Sequence[object]) -> np.ndarray:
    """Number the distinct values in the order in which they first occur."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int32)


def _concepts(concepts: Sequence[Word], stated_same: Pairs) -> Concepts:
    key = mix(hash_texts(word.concept for word in concepts), np.array([word.role for word in concepts]))
    senses = [noun_senses(w.lemma)[0] if w.lemma == w.concept else (w.role, w.concept) for w in concepts]
    sense = _numbered(senses)
    for first, second in zip(*stated_same, strict=True):
        sense[sense == sense[second]] = sense[first]
    # The lowest key stands for a sense, so that the choice does not rest on the words' numbers.
    by_key = np.argsort(key)
    distinct, first = np.unique(sense[by_key], return_index=True)
    synonym = by_key[first][np.searchsorted(distinct, sense)].astype(np.int32)
    person = STANDING_WORDS.index("person")
    synonym[synonym == synonym[person]] = person
    people = np.array([bool(word.traits & Trait.PERSON) for word in concepts])
    return Concepts(key, synonym, np.where(people, np.int32(person), synonym))


def _class_lists(classes: pl.DataFrame, labels: Labels, synonym: np.ndarray) -> ClassLists:
    keys, number = np.unique(classes["list"].to_numpy(), return_inverse=True)
    label = labels.find(classes["name"].to_numpy())
    known = (labels.word[label] != NO_WORD) & labels.one_sense[label]
    return ClassLists(
        keys, np.unique(number[known].astype(np.int64) << 32 | synonym[labels.word[label[known]]])
    )


def _family(word: Word) -> str:
    if word.role == Role.PREDICATE:
        return "place" if word.spatial else "action"
    kinds = {scales.scales().get(scale, {}).get("kind") for scale, _ in word.meaning}
    return next((kind for kind in ("color", "material", "size") if kind in kinds), "action")


def _vaw_types(words: Sequence[Word], files: WordFiles) -> np.ndarray:
    names = sorted({name for types in files.attribute_types.values() for name in types} - {"other"})
    bits = {name: 1 << number for number, name in enumerate(names[:63])}
    return np.array([sum(bits.get(t, 0) for t in set(files.attribute_types.get(w.text, ()))) for w in words])


def _word_pairs(readings: Readings, role: Role, groups: Iterable[Sequence[str]]) -> Pairs:
    """Every two words of the input that one group names."""
    numbers = ({readings.find(role, text) for text in group} - {NO_WORD} for group in groups)
    first, second = (
        np.array([pair for group in numbers for pair in combinations(group, 2)], int).reshape(-1, 2).T
    )
    return first, second
