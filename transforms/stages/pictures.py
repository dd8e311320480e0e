"""The stage that looks at a partition's pictures, for `--images`."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np
import polars as pl
import pyarrow as pa

from ...storage.picture_shapes import Shape
from ..arrays import first_of_each
from ..batches import Batch, Job, Note, Output, Shared, Tables, counts
from ..cells import CELL_COLUMNS
from ..encoders import LABELS, PICTURES, Encoders
from ..rules import order
from ..rules.ledger import Ledger
from ..scenes.condense import BOX
from ..scenes.extraction import link_slots
from ..scenes.model import Scenes
from ..scenes.photos import Photos
from ..slot_kinds import ATTRIBUTE
from ..vocabulary.lexicon import lists, scales
from ..vocabulary.lexicon.attributes import read_attribute
from ..vocabulary.table import Vocabulary
from .slots import STATING


def inspect_pictures(tables: Tables, job: Job, vocabulary: Shared, encoders: Encoders) -> Iterator[Output]:
    scenes = Scenes(tables, Vocabulary.of(vocabulary), job)
    photos = scenes.photos
    pictures = photos.views.select(PICTURES.names).unique(maintain_order=True)
    picture = photos.views.join(pictures.with_row_index(), PICTURES.names, maintain_order="left")[
        "index"
    ].to_numpy()
    things, words = _attributes(scenes)
    found = encoders.inspect(pictures.to_arrow().cast(PICTURES), _labels(photos, things, words, picture))

    annotated = pictures.select("width", "height").to_numpy()
    shapes = map(Shape, *found.sizes.T.tolist(), found.orientations.tolist())
    states = np.array(list(map(_state, found.found, shapes, *annotated.T.tolist())))
    usable = np.isin(states, ("readable", "resized", "turned"))
    # Boxes are in the annotated pixels, so the real size counts only where no other is known.
    width, height = np.where(annotated > 0, annotated, found.sizes).astype(np.int32)[picture].T
    seen = photos.views.select("view").with_columns(
        photo=photos.photo_key,
        width=width,
        height=height,
        usable=usable[picture],
        turned=(states == "turned")[picture],
        vector=pl.Series(found.vectors[picture]),
    )
    doubts = pl.DataFrame(
        {
            "label": photos.label_keys(things, words),
            "pixels": found.pixels_contradict,
            "checker": found.checker_contradicts,
        }
    )
    partition = int(photos.photo_key[0] % np.uint64(job.partitions))
    yield Batch("seen", partition, {"seen": seen.to_arrow(), "doubts": doubts.to_arrow()})
    yield from counts("pictures", {**Counter(states.tolist()), "readable": int(usable.sum())})
    yield from (Note(*note) for note in encoders.picture_provenance().items())


def _state(found: str, shape: Shape, width: int, height: int) -> str:
    if found != "readable" or not width or shape[:2] == (width, height):
        return found
    if not shape.fits(width, height):
        return "other_shape"
    return "turned" if shape.is_turned_from(width, height) else "resized"


def _attributes(scenes: Scenes) -> tuple[np.ndarray, np.ndarray]:
    """The things with a box, and their attributes, that pass the rules which need no picture."""
    links = link_slots(scenes)
    boxed = links.only(links.are(ATTRIBUTE) & scenes.things.boxed[links["subject_thing"]])
    sound = Ledger().screened(boxed, (*STATING, *order.THINGS_OF_LINKS))
    things, words = sound["subject_thing"], sound["link"]
    once = first_of_each(scenes.photos.label_keys(things, words))
    return things[once], words[once]


def _labels(photos: Photos, things: np.ndarray, words: np.ndarray, picture: np.ndarray) -> pa.Table:
    v = photos.vocabulary
    attributes = v.spelling["text"].gather(words).to_list()
    columns = {
        "picture": picture[photos.things.view[things]],
        **dict(zip(BOX, photos.things.box[things].T, strict=True)),
        "noun": v.spelling["text"].gather(photos.things.word[things]).to_list(),
        "attribute": attributes,
        "kind": [CELL_COLUMNS[cell][1] for cell in v.words.cell[words].tolist()],
        "colors": [_on_scales(text)[0] for text in attributes],
        "rivals": [_on_scales(text)[1] for text in attributes],
    }
    return pa.table(columns, LABELS)


@cache
def _on_scales(attribute: str) -> tuple[list[str], list[str]]:
    """An attribute's colours, and the plainest word of each value that excludes it."""
    word = read_attribute(attribute).word
    meaning = word.meaning if word else frozenset()
    known = scales.scales()
    values = [
        (name, value)
        for name in sorted({name for name, _ in meaning} & known.keys())
        for value in known[name]["values"]
    ]
    contrast = scales.contrasts([meaning, *(frozenset({value}) for value in values)])[
        scales.Stance.PERSON, 0, 1:
    ]
    rivals = (
        lists.split(known[name]["values"][value])[0]
        for (name, value), found in zip(values, contrast, strict=True)
        if found == scales.Contrast.EXCLUDE
    )
    return sorted(value for name, value in meaning if name == "color"), sorted(set(rivals))
