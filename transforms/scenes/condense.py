"""The first stage: facts become numbers, and go to the part that holds their photo."""

from collections.abc import Iterator

import numpy as np
import polars as pl
import pyarrow as pa

from ...schemas.facts import Fact
from ...schemas.taxonomy import SOURCES
from ..arrays import route
from ..batches import Batch, Job, Output
from ..hashing import hash_texts, mix
from ..vocabulary.labels import Label

BOX = ["x", "y", "w", "h"]


def _codes(column: pa.ChunkedArray) -> tuple[np.ndarray, list[str]]:
    """A text column's codes and texts; a null is the last text, an empty one."""
    array = column.unify_dictionaries().combine_chunks()
    texts = [*array.dictionary.to_pylist(), ""]
    return array.indices.fill_null(len(texts) - 1).to_numpy(), texts


class _Terms:
    """Gives each label a key, and keeps its text and count for the vocabulary."""

    def __init__(self, own_source: bool) -> None:
        self.own_source = own_source
        self.found: list[pl.DataFrame] = []

    def keys(self, codes: np.ndarray, texts: list[str], label: Label) -> np.ndarray:
        uses = np.bincount(codes, minlength=len(texts))
        used = np.flatnonzero(uses)
        kept = [texts[code] for code in used.tolist()]
        keys = np.zeros(len(texts), np.uint64)
        keys[used] = hash_texts(kept, label)
        columns = {"key": keys[used], "text": pl.Series(kept, dtype=pl.String), "uses": uses[used]}
        self.found.append(pl.DataFrame(columns).with_columns(label=int(label), own=self.own_source))
        return keys[codes]


def condense(facts: pa.Table, job: Job) -> Iterator[Output]:
    facts = facts.filter(facts["fact"].to_numpy() < Fact.CLASS)
    if not len(facts):
        return
    source, sources = _codes(facts["source"])
    image, images = _codes(facts["image"])
    photo, photos = _codes(facts["image_key"])
    # A view is one source's annotation of one image file.
    view = mix(hash_texts(images)[image], hash_texts(sources)[source])
    photo_key = hash_texts(photos)[photo]
    sizes = {name: facts[f"image_{name}"].fill_null(0).to_numpy() for name in ("width", "height")}
    changed = (view[1:] != view[:-1]) | (np.diff(sizes["width"]) != 0) | (np.diff(sizes["height"]) != 0)
    first = np.flatnonzero(np.r_[True, changed])
    views = pl.DataFrame(
        {
            "view": view[first],
            "photo": photo_key[first],
            "source": pl.Series(sources).gather(source[first]),
            "image": pl.Series(images).gather(image[first]),
            "image_key": pl.Series(photos).gather(photo[first]),
            **{name: size[first] for name, size in sizes.items()},
        }
    )

    terms = _Terms(own_source=not set(sources[:-1]) <= set(SOURCES))
    fact = facts["fact"].to_numpy()
    subject, subjects = _codes(facts["subject"])
    subject_key = terms.keys(subject, subjects, Label.NOUN)
    seen = np.flatnonzero(fact <= Fact.HINT)
    boxes = {name: facts[name].to_numpy()[seen] for name in BOX}
    things = pl.DataFrame({"view": view[seen], "name": subject_key[seen], **boxes})

    said = np.flatnonzero((fact > Fact.HINT) & (fact < Fact.CLASS))
    word_key, object_key = _link_keys(facts, said, fact[said], subject[said], subjects, terms)
    links = pl.DataFrame(
        {
            "view": view[said],
            "fact": fact[said],
            "subject": subject_key[said],
            "word": word_key,
            "object": object_key,
        }
    )
    yield from route(
        "photos",
        job.partitions,
        views=(views, photo_key[first]),
        things=(things, photo_key[seen]),
        links=(links, photo_key[said]),
    )
    yield Batch("terms", 0, {"terms": pl.concat(terms.found).to_arrow()})


def _link_keys(
    facts: pa.Table,
    rows: np.ndarray,
    fact: np.ndarray,
    subject: np.ndarray,
    subjects: list[str],
    terms: _Terms,
) -> tuple[np.ndarray, np.ndarray]:
    word, words = _codes(facts["word"])
    other, others = _codes(facts["object"])
    word, other = word[rows], other[rows]
    word_key, object_key = np.zeros((2, len(rows)), np.uint64)
    for facts_read, label in (
        ((Fact.ATTRIBUTE, Fact.DENIAL), Label.ATTRIBUTE),
        ((Fact.RELATION, Fact.HINTED_RELATION), Label.PREDICATE),
        ((Fact.SETTING,), Label.SETTING),
    ):
        chosen = np.isin(fact, facts_read)
        word_key[chosen] = terms.keys(word[chosen], words, label)
    parts = fact == Fact.PART
    states, state = np.unique(subject[parts].astype(np.int64) * len(words) + word[parts], return_inverse=True)
    texts = [f"{subjects[code // len(words)]} {words[code % len(words)]}" for code in states.tolist()]
    word_key[parts] = terms.keys(state, texts, Label.PART_STATE)
    for chosen, label in ((fact == Fact.DENIAL, Label.ATTRIBUTE), (fact >= Fact.RELATION, Label.NOUN)):
        object_key[chosen] = terms.keys(other[chosen], others, label)
    return word_key, object_key
