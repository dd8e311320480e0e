"""HAKE: people's interactions with objects, and the states of their body parts."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec import Struct

from ...schemas.facts import Fact
from ...schemas.images import image_key
from .boxes import from_corners
from .context import Context, Interaction
from .records import Records
from .table import BAD_PATH, FactTable, clean, image_table, owners_of, stays_inside, strings
from .tally import Tally

# By `human_part`; `partstate` counts from 0 within that part's lines of Part_State_76.txt.
BODY_PARTS = ("foot", "leg", "leg", "foot", "hip", "head", "hand", "arm", "arm", "hand")
_NONE = "no interaction"


class PartState(Struct, gc=False, frozen=True):
    human_part: int
    partstate: int


class Label(Struct, gc=False):
    hoi_id: int
    human_bbox: tuple[float, ...] | None = None
    object_bbox: tuple[float, ...] | None = None
    width: float | None = None
    height: float | None = None
    action_labels: list[PartState] = []


class Image(Struct, gc=False):
    path_prefix: str
    labels: list[Label]


def parse_interaction(line: str) -> tuple[int, Interaction] | None:
    """Read "001  airplane  board"."""
    fields = line.split()
    if len(fields) != 3 or not fields[0].isdecimal():
        return None
    return int(fields[0]), Interaction(_spelled(fields[1]), _spelled(fields[2]))


def parse_part_state(line: str) -> tuple[str, str] | None:
    """Read "foot: stand on"."""
    part, _, state = map(_spelled, line.partition(":"))
    return (part, state) if part in BODY_PARTS and state else None


def read_images(records: Records[Image], context: Context, facts: FactTable) -> None:
    known = context.interactions
    records.keep(
        [not image.labels or any(label.hoi_id in known for label in image.labels) for image in records.items],
        "none of its hoi_ids is in hake/hico_hoi_list.txt",
    )
    records.keep(list(map(stays_inside, _paths(records))), BAD_PATH)
    paths, tally = _paths(records), records.tally
    keys = [image_key(path, context.coco_ids) for path in paths]
    facts.start(image_table(paths, keys, [_size(image.labels, tally) for image in records.items]))

    groups = [[label for label in image.labels if label.hoi_id in known] for image in records.items]
    labels, owners = list(chain.from_iterable(groups)), owners_of(groups)
    tally.note("unknown_hoi_id", sum(len(image.labels) for image in records.items) - len(labels))
    interactions = [known[label.hoi_id] for label in labels]
    people, objects = strings(["person"] * len(labels)), strings([found.object for found in interactions])
    doers = facts.add_things(owners, people, from_corners(label.human_bbox for label in labels))
    targets = facts.add_things(owners, objects, from_corners(label.object_bbox for label in labels))
    acting = np.flatnonzero([found.verb != _NONE for found in interactions])
    verbs = strings([found.verb for found in interactions])
    words = (column.take(acting) for column in (people, verbs, objects))
    facts.add(Fact.RELATION, owners[acting], *words, about=(doers[acting], targets[acting]))

    if context.part_states:
        rows, parts, states = _part_states(labels, context, tally)
        facts.add(
            Fact.PART, owners[rows], parts, states, objects.take(rows), about=(doers[rows], targets[rows])
        )
    else:
        tally.note("part_state_without_list", sum(len(label.action_labels) for label in labels))


def _spelled(words: str) -> str:
    return clean(words.replace("_", " "))


def _paths(records: Records[Image]) -> list[str]:
    pairs = zip(records.items, records.keys, strict=True)
    return [
        name and f"hake/{image.path_prefix.strip('/')}/{name}".replace("//", "/") for image, name in pairs
    ]


def _size(labels: Sequence[Label], tally: Tally) -> tuple[float | None, float | None]:
    """Each label repeats its image's size."""
    sizes = {(label.width, label.height) for label in labels if label.width and label.height}
    if len(sizes) > 1:
        tally.note("wrong_image_size")
    return sizes.pop() if len(sizes) == 1 else (None, None)


def _part_states(
    labels: Sequence[Label], context: Context, tally: Tally
) -> tuple[np.ndarray, list[str], list[str]]:
    """Each label's number, part and state, with left and right as one."""
    named = [(part, state) for part, states in context.part_states.items() for state in states]
    numbers = {
        PartState(side, index): named.index((part, state))
        for side, part in enumerate(BODY_PARTS)
        for index, state in enumerate(context.part_states.get(part, ()))
    }
    groups = [label.action_labels for label in labels]
    found = np.array([numbers.get(state, -1) for state in chain.from_iterable(groups)], np.intp)
    tally.note("unknown_part_state", np.count_nonzero(found < 0))
    shown = (found >= 0) & np.array([state != _NONE for _, state in named])[found]
    rows, found = np.divmod(np.unique((owners_of(groups) * len(named) + found)[shown]), len(named))
    parts, states = (strings(column).take(found) for column in zip(*named, strict=True))
    return rows, parts, states
