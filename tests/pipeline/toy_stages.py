"""Stages that need no model: each attribute's false caption takes the next word of the vocabulary."""

import os
import time
from pathlib import Path
from zlib import crc32

import pyarrow as pa
import pyarrow.compute as pc

from vlfoil.schemas.errors import InputError
from vlfoil.schemas.facts import Fact
from vlfoil.schemas.rows import ROWS, row_ids
from vlfoil.transforms.batches import Batch, Count, Note
from vlfoil.transforms.encoders import LABELS, PICTURES

COLUMNS = ["source", "image", "image_key", "subject", "word"]


def condense(facts, job):
    attributes = facts.filter(pc.equal(facts["fact"], Fact.ATTRIBUTE))
    table = pa.table({name: attributes[name].cast(pa.string()) for name in COLUMNS})
    partitions = pa.array(
        [crc32(key.encode()) % job.partitions for key in table["image_key"].to_pylist()], pa.int32()
    )
    for partition in pc.unique(partitions).to_pylist():
        yield Batch("photos", partition, {"attributes": table.filter(pc.equal(partitions, partition))})
    yield Batch("terms", 0, {"words": pa.table({"word": pc.unique(table["word"])})})


def list_words(tables, job):
    words = sorted(set(tables["words"]["word"].to_pylist()))
    for channel in ("vocabulary", "why"):
        yield Batch(channel, 0, {"words": pa.table({"word": pa.array(words, pa.string())})})
    yield Note("terms", len(words))


def look(tables, job, encoders):
    pictures = [{"image": image} for image in pc.unique(tables["attributes"]["image"]).to_pylist()]
    found = encoders.inspect(pa.Table.from_pylist(pictures, PICTURES), LABELS.empty_table()).found
    yield from (Count("pictures", outcome, 1) for outcome in found)
    yield from (Note(*note) for note in encoders.picture_provenance().items())


def make_rows(tables, job, vocabulary, nothing):
    assert not nothing
    words = vocabulary["words"]["word"].to_pylist()
    following = dict(zip(words, words[1:] + words[:1], strict=True))
    facts = {tuple(fact.values()) for fact in tables["attributes"].to_pylist()}
    rows = []
    for source, image, key, subject, word in facts:
        misbehave(word)
        if word == "vague":
            yield Count("rules", "ungroundable/opinion/slots", 1)
            yield Count("rules", "ungroundable/opinion/pairs", 2)
            yield Note("no_rows_hint", "Say less.")
            continue
        yield Count("drops", "alone", following[word] == word)
        if following[word] != word:
            captions = {"positive": f"{word} {subject}", "negative": f"{following[word]} {subject}"}
            fixed = {"id": "", "split": "test", "aspect": "attribute", "kind": "color", "edit": "replace"}
            rows.append({"source": source, "image": image, "image_key": key, **captions, **fixed})
    table = pa.Table.from_pylist(rows, ROWS)
    yield Batch("rows", 0, {"rows": table.set_column(0, "id", pa.array(row_ids(table), pa.string()))})
    yield Count("slots", "seen", len(facts))


def misbehave(word):
    if word == "faulty":
        raise InputError("own/scenes.jsonl", "line 1", "it is [faulty]", "Mend it")
    if word == "fatal":
        os._exit(9)
    if word == "slow":
        Path(os.environ["TOY_STARTED"]).touch()
        time.sleep(60)
