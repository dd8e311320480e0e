"""Every slot that a partition's photos offer, before any rule has judged it."""

import numpy as np
import polars as pl

from ...schemas.facts import Fact, Mark
from ..arrays import Lists, contains, first_of_each, pairs_within
from ..cells import ACTION, NO_CELL, SPATIAL, object_cells
from ..hashing import mix
from ..slot_kinds import ATTRIBUTE, OBJECT, PART_STATE, PREDICATE, SUBJECT, THING, SlotKind
from ..vocabulary.lexicon.words import Layout, Trait
from ..vocabulary.table import NO_WORD
from .box_lists import pack_boxes
from .claims import ANYTHING
from .condense import BOX
from .geometry import TwoBoxes
from .model import Scenes
from .photos import NOTHING, in_train
from .slots import Slots

_FROM_BOXES = {
    Layout.LEFT: "to the left of",
    Layout.RIGHT: "to the right of",
    Layout.ABOVE: "above",
    Layout.BELOW: "below",
}
_WORTH_PLACING = 0.005  # of the picture; the rules ask for more


def _slots(
    scenes: Scenes, kind: SlotKind, subject: np.ndarray, link: np.ndarray, target: np.ndarray
) -> pl.DataFrame:
    """From things and words."""
    photos, things = scenes.photos, scenes.things
    view = things.view[subject]
    columns = {
        "slot_kind": np.full(len(view), kind.number, np.int8),
        "cell": scenes.vocabulary.words.cell[link],
        "subject": things.word[subject],
        "link": link.astype(np.int32),
        "object": np.where(target == NOTHING, np.int32(NO_WORD), things.word[target]),
        "other": np.full(len(view), NO_WORD, np.int32),
        "view": photos.views["view"].to_numpy()[view],
        "photo": photos.photo_key[view],
        "source": photos.source_key[view],
        "train": in_train(photos.photo_key, scenes.job.recipe.train_share)[view],
        "subject_thing": subject.astype(np.int32),
        "object_thing": target.astype(np.int32),
    }
    return pl.DataFrame(columns)


def _together(scenes: Scenes, *found: pl.DataFrame) -> Slots:
    return Slots(pl.concat(found), scenes.vocabulary, scenes.contents, scenes)


def link_slots(scenes: Scenes) -> Slots:
    """Attributes, predicates and body-part states."""
    v, links = scenes.vocabulary, scenes.photos.links
    attributes, relations, parts = (
        links.of(*facts) for facts in ([Fact.ATTRIBUTE], [Fact.RELATION, Fact.SETTING], [Fact.PART])
    )
    predicate = v.labels.word[relations.word]
    # "Man standing behind a fence" has a second slot, "behind". "Riding on" is more than "on".
    within = v.words.back_off[predicate]
    placed = (v.words.cell[predicate] == ACTION) & v.has(within, Trait.ONE_WAY) & ~v.has(within, Trait.UPON)
    placed &= v.words.cell[within] == SPATIAL
    states = _slots(scenes, PART_STATE, parts.subject, v.labels.word[parts.word], parts.object)
    return _together(
        scenes,
        _slots(scenes, ATTRIBUTE, attributes.subject, v.labels.word[attributes.word], attributes.object),
        _slots(scenes, PREDICATE, relations.subject, predicate, relations.object),
        _slots(scenes, PREDICATE, relations.subject[placed], within[placed], relations.object[placed]),
        _slots(scenes, PREDICATE, *_placed_by_boxes(scenes)),
        states.with_columns(subject=v.labels.word[parts.detail]),
    )


def _placed_by_boxes(scenes: Scenes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Left, right, above and below, both ways round, where a source lists every instance of both nouns."""
    v, things = scenes.vocabulary, scenes.things
    chosen = np.flatnonzero(scenes.photos.complete[things.view] & (things.share >= _WORTH_PLACING))
    if len(chosen):
        chosen = chosen[scenes.all_listed[chosen] & (scenes.instances.count[chosen] == 1)]
    chosen = chosen[np.argsort(things.view[chosen])]
    first, second = (chosen[end] for end in pairs_within(things.view[chosen]))
    subject, target = np.r_[first, second], np.r_[second, first]
    word = np.full(len(Layout), NO_WORD)
    word[list(_FROM_BOXES)] = list(map(v.standing_word, _FROM_BOXES.values()))
    link = word[TwoBoxes(things.edges[subject], things.edges[target]).plainly()]
    return subject[link != NO_WORD], link[link != NO_WORD], target[link != NO_WORD]


def noun_slots(scenes: Scenes) -> Slots:
    """Each noun of a view alone, and the two ends of each relation. A noun's largest box gives its cell."""
    v, things, photos = scenes.vocabulary, scenes.things, scenes.photos
    gives_rows = photos.by_source(lambda source: source.names_objects)
    # Where a source names only what an action needs, a photo may hold any other thing.
    alone = (gives_rows & photos.by_source(lambda source: source.describes_scenes))[things.view]
    largest = _largest_of_noun(scenes)
    lone = np.flatnonzero(alone & (largest == np.arange(len(things))) & ~things.marked(Mark.HINTED))

    relations = photos.links.of(Fact.RELATION, Fact.SETTING)
    link = v.labels.word[relations.word]
    # Any two things lie left and right of each other, which adds nothing to their names.
    sideways = np.isin(v.words.layout, (Layout.LEFT, Layout.RIGHT))
    kept = np.flatnonzero(gives_rows[things.view[relations.subject]] & ~sideways.take(link))
    ends = (relations.subject[kept], link[kept], relations.object[kept])
    slots = _together(
        scenes,
        _slots(scenes, THING, lone, np.full(len(lone), NO_WORD), np.full(len(lone), NOTHING)),
        _slots(scenes, SUBJECT, *ends),
        _slots(scenes, OBJECT, *ends),
    )
    asked = largest[np.r_[lone, ends[0], ends[2]]]
    cell = object_cells(
        np.nan_to_num(things.box), things.frame[:, 0], things.frame[:, 1], photos.scale[things.view]
    )
    return slots.with_rows(
        slots.rows.with_columns(cell=np.where(things.boxed, cell, np.int8(NO_CELL))[asked], asked_thing=asked)
    )


def _largest_of_noun(scenes: Scenes) -> np.ndarray:
    """By thing: the largest thing of its view that has its noun, in any spelling."""
    v, things = scenes.vocabulary, scenes.things
    noun = np.where(things.word == NO_WORD, -1 - things.label, v.synonym(things.word))
    keys, number = np.unique(things.view.astype(np.int64) << 32 | noun.astype(np.uint32), return_inverse=True)
    best = first_of_each(number, -np.nan_to_num(things.share), things.key)
    largest = np.empty(len(keys), np.int32)
    largest[number[best]] = best
    return largest[number]


def for_sampling(slots: Slots) -> Slots:
    """Write down what later stages need to know of the slots' things, as those stay behind.

    All get the `x`, `y`, `w` and `h` of the thing asked about, and `share`, that of the smaller thing named.
    A noun gets the `boxes` of all its instances, and `closed`: whether its source labels only the classes
    that it lists for the photo. A link gets:

    - `beside`: the attributes of its family that other things have;
    - `denied`: the attributes that VAW labels false of the instance;
    - `subject_listed` and `object_listed`: whether a source lists every instance of the noun.
    """
    assert slots.scenes
    scenes, things = slots.scenes, slots.scenes.things
    subject, target = slots["subject_thing"], slots["object_thing"]
    columns: dict[str, np.ndarray | pl.Series]
    if "asked_thing" in slots.rows.columns:
        asked = slots["asked_thing"]
        box = things.box.take(asked, 0)
        columns = {
            "boxes": _boxes_of_noun(scenes, asked),
            "closed": scenes.photos.complete[things.view[asked]],
        }
    else:
        box, columns = (
            np.where(slots.are(ATTRIBUTE)[:, None], things.box[subject], np.float32(np.nan)),
            _context(scenes, slots),
        )
    columns["share"] = np.fmin(
        things.share[subject], np.where(target == NOTHING, np.nan, things.share[target])
    ).astype(np.float32)
    return slots.with_rows(slots.rows.with_columns(**dict(zip(BOX, box.T, strict=True)), **columns))


def in_context(links: Slots) -> Slots:
    """Add `said`, the words of each link's family that are said of such things, and `echo`, whether a body
    part's state says again what the whole person does."""
    action = mix(links["photo"], links.vocabulary.words.concept[links["link"]], links["object"])
    part = links.are(PART_STATE)
    part[part] = contains(np.sort(action[links.are(PREDICATE) & (links["cell"] == ACTION)]), action[part])
    said = said_of(links, links["subject_thing"], links["object_thing"])
    return links.with_rows(links.rows.with_columns(said=said.column(), echo=part))


def said_of(slots: Slots, subject: np.ndarray, target: np.ndarray) -> Lists:
    """The words of each link's family that its photo says of things like these."""
    assert slots.scenes
    concept, things = slots.vocabulary.words.concept, slots.scenes.things
    other = np.where(target == NOTHING, ANYTHING, concept[things.noun[target]])
    return slots.scenes.claims.about(
        things.photo[subject], concept[things.noun[subject]], slots["link"], other
    )


def _context(scenes: Scenes, slots: Slots) -> dict[str, np.ndarray | pl.Series]:
    v, subject, target = scenes.vocabulary, slots["subject_thing"], slots["object_thing"]
    photo, bearers = scenes.things.photo[subject], np.flatnonzero(slots.are(ATTRIBUTE))
    owner, beside = scenes.claims.attributes_beside(
        photo[bearers], v.words.concept[slots["subject"][bearers]], slots["link"][bearers]
    ).flatten()
    return {
        "beside": Lists.distinct(bearers[owner], beside, len(slots)).column(),
        "denied": _denied(scenes, slots).column(),
        "subject_listed": scenes.all_listed[subject],
        "object_listed": scenes.all_listed[target] | (target == NOTHING),
    }


def _denied(scenes: Scenes, slots: Slots) -> Lists:
    word, instance, denials = (
        scenes.vocabulary.labels.word,
        scenes.instances.of_thing,
        scenes.photos.links.of(Fact.DENIAL),
    )
    if not len(denials.fact):
        return Lists.empty(len(slots))
    stated = pl.DataFrame(
        {"key": mix(instance[denials.subject], word[denials.word]), "word": word[denials.detail]}
    )
    found = (
        pl.DataFrame({"key": mix(instance[slots["subject_thing"]], slots["link"])})
        .with_row_index()
        .join(stated, "key")
    )
    return Lists.distinct(found["index"].to_numpy(), found["word"].to_numpy(), len(slots))


def _boxes_of_noun(scenes: Scenes, asked: np.ndarray) -> pl.Series:
    """In the asked thing's pixels: its view's boxes of the noun, and any instances that only others have."""
    things, instance = scenes.things, scenes.instances.of_thing
    noun, members = scenes.instances.of_same_noun
    slot, thing = members.take(noun[asked]).flatten()
    foreign = things.view[thing] != things.view[asked[slot]]
    key = slot << 32 | instance[thing]
    kept = ~foreign
    kept[foreign] = ~contains(np.sort(key[~foreign]), key[foreign])
    slot, thing = slot[kept], thing[kept]
    boxes = things.box.take(thing, 0) * np.tile(
        things.frame.take(asked[slot], 0) / things.frame.take(thing, 0), 2
    )
    boxes = boxes.take(
        np.argsort(slot.astype(np.uint64) << np.uint64(40) | things.key[thing] >> np.uint64(24)), 0
    )
    return pack_boxes(boxes, np.bincount(slot, minlength=len(asked)))
