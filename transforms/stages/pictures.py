"""The stage that looks at a partition's pictures, for `--images`."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl
import pyarrow as pa

from ...storage.picture_shapes import Shape
from ..arrays import first_of_each
from ..batches import Batch, Job, Note, Output, Shared, Tables, counts
from ..encoders import LABELS, PICTURES, Encoders
from ..rules import order
from ..rules.ledger import Ledger
from ..scenes.condense import BOX
from ..scenes.extraction import link_slots, noun_slots
from ..scenes.model import Scenes
from ..scenes.photos import Photos
from ..slot_kinds import ATTRIBUTE
from ..vocabulary.lexicon.rivals import colors_of, rival_attributes, rival_nouns
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import NO_WORD, Vocabulary
from .slots import STATING, naming

# A crop does not settle these: a person's box shows what they hold, and a wall's what is before it.
_NAMES_UNCHECKED = Trait.PERSON | Trait.SCENERY | Trait.PART | Trait.WORN | Trait.OWN


def inspect_pictures(tables: Tables, job: Job, vocabulary: Shared, encoders: Encoders) -> Iterator[Output]:
    scenes = Scenes(tables, Vocabulary.of(vocabulary), job)
    photos = scenes.photos
    pictures = photos.views.select(PICTURES.names).unique(maintain_order=True)
    picture = photos.views.join(pictures.with_row_index(), PICTURES.names, maintain_order="left")[
        "index"
    ].to_numpy()
    things, words = _worth_checking(scenes)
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


def _worth_checking(scenes: Scenes) -> tuple[np.ndarray, np.ndarray]:
    """The labels of slots that pass the rules which need no picture: things, and an attribute of each or, for
    its name, `NO_WORD`."""
    v, ledger = scenes.vocabulary, Ledger()
    links = link_slots(scenes)
    described = ledger.screened(links.only(links.are(ATTRIBUTE)), (*STATING, *order.THINGS_OF_LINKS))
    things, words = described["subject_thing"], described["link"]
    if scenes.job.recipe.check_labels:
        named = ledger.screened(noun_slots(scenes), naming(scenes.job))["asked_thing"]
        named = named[~v.has(scenes.things.word[named], _NAMES_UNCHECKED)]
        things, words = np.r_[things, named], np.r_[words, np.full(len(named), NO_WORD)]
    once = first_of_each(scenes.photos.label_keys(things, words))
    once = once[scenes.things.boxed[things[once]]]
    return things[once], words[once]


def _labels(photos: Photos, things: np.ndarray, words: np.ndarray, picture: np.ndarray) -> pa.Table:
    text = photos.vocabulary.spelling["text"]
    nouns, attributes = text.gather(photos.things.word[things]).to_list(), text.gather(words).to_list()
    columns = {
        "picture": picture[photos.things.view[things]],
        **dict(zip(BOX, photos.things.box[things].T, strict=True)),
        "noun": nouns,
        "attribute": attributes,
        "colors": list(map(colors_of, attributes)),
        "rivals": [
            rival_attributes(attribute) if attribute else rival_nouns(noun)
            for noun, attribute in zip(nouns, attributes, strict=True)
        ],
    }
    return pa.table(columns, LABELS)
