"""HAKE: people's interactions with objects, and the states of their body parts."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from msgspec import Struct

from ...schemas.errors import InputError
from ...schemas.facts import Fact
from ...schemas.manifest import Terms
from ..batches import SourceTraits
from . import faults
from .boxes import from_corners
from .context import Context
from .names import phrase
from .readers import json_object
from .records import Records
from .side_file import SideFile
from .source import Published, Source
from .table import BAD_PATH, FactTable, image_table, owners_of, stays_inside, strings
from .tally import Tally

# By `human_part`; `partstate` counts from 0 within that part's lines of Part_State_76.txt.
BODY_PARTS = ("foot", "leg", "leg", "foot", "hip", "head", "hand", "arm", "arm", "hand")
_NONE = "no interaction"


class Interaction(NamedTuple):
    """A line of the list of interactions."""

    object: str
    verb: str


class PartState(Struct, gc=False):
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
    return int(fields[0]), Interaction(phrase(fields[1]), phrase(fields[2]))


def parse_part_state(line: str) -> tuple[str, str] | None:
    """Read "foot: stand on"."""
    part, _, state = map(phrase, line.partition(":"))
    return (part, state) if part in BODY_PARTS and state else None


def read_images(records: Records[Image], context: Context, facts: FactTable) -> None:
    known = context.kept["hake interactions"]
    records.keep(
        [not image.labels or any(label.hoi_id in known for label in image.labels) for image in records.items],
        "none of its hoi_ids is in hake/hico_hoi_list.txt",
    )
    records.keep(list(map(stays_inside, _paths(records))), BAD_PATH)
    paths, tally = _paths(records), records.tally
    keys = list(map(context.key_of, paths))
    facts.start(image_table(paths, keys, [_size(image.labels, tally) for image in records.items]))

    groups = [[label for label in image.labels if label.hoi_id in known] for image in records.items]
    labels, owners = list(chain.from_iterable(groups)), owners_of(groups)
    tally.note("unknown_hoi_id", sum(len(image.labels) for image in records.items) - len(labels))
    interactions = [known[label.hoi_id] for label in labels]
    people, objects = pa.repeat("person", len(labels)), [found.object for found in interactions]
    doers = facts.add_things(owners, people, from_corners(label.human_bbox for label in labels))
    targets = facts.add_things(owners, objects, from_corners(label.object_bbox for label in labels))
    acting = np.flatnonzero([found.verb != _NONE for found in interactions])
    verbs = [found.verb for found in interactions if found.verb != _NONE]
    facts.add(Fact.RELATION, owners[acting], None, verbs, about=(doers[acting], targets[acting]))

    if listed := context.kept.get("hake part states"):
        rows, parts, states = _part_states(labels, listed, tally)
        facts.add(Fact.PART, owners[rows], parts, states, about=(doers[rows], targets[rows]))
    else:
        tally.note("part_state_without_list", sum(len(label.action_labels) for label in labels))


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
    labels: Sequence[Label], listed: Mapping[str, Sequence[str]], tally: Tally
) -> tuple[np.ndarray, list[str], list[str]]:
    """Each label's number, part and state, with left and right as one."""
    named = [(part, state) for part, states in listed.items() for state in states]
    numbers = {
        (side, index): named.index((part, state))
        for side, part in enumerate(BODY_PARTS)
        for index, state in enumerate(listed.get(part, ()))
    }
    groups = [label.action_labels for label in labels]
    found = np.array(
        [numbers.get((s.human_part, s.partstate), -1) for group in groups for s in group], np.intp
    )
    tally.note("unknown_part_state", np.count_nonzero(found < 0))
    shown = (found >= 0) & np.array([state != _NONE for _, state in named])[found]
    rows, found = np.divmod(
        np.flatnonzero(np.bincount((owners_of(groups) * len(named) + found)[shown])), len(named)
    )
    parts, states = (strings(column).take(found) for column in zip(*named, strict=True))
    return rows, parts, states


def _load_interactions(file: SideFile, context: Context) -> None:
    context.kept["hake interactions"] = dict(file.lines(parse_interaction))


def _load_part_states(file: SideFile, context: Context) -> None:
    listed = file.lines(parse_part_state)
    if file.tally.rejected:  # states go by their line's number, so one lost line shifts the rest
        problem = "the line is not of the form `hand: hold`"
        raise InputError(file.name, file.tally.rejected[0].place, problem, faults.MEND)
    context.kept["hake part states"] = {part: [s for p, s in listed if p == part] for part, _ in listed}


_HOME = "https://raw.githubusercontent.com/DirtyHarryLYL/HAKE/master"
_HICO, _LARGE = "hico-det-*-set-instance-level.json", "hake_large_annotation.json"
_LISTS = {"hico_hoi_list.txt": _load_interactions, "Part_State_76.txt": _load_part_states}

SOURCE = Source(
    name="hake",
    readers=dict.fromkeys((_HICO, _LARGE), json_object(Image, read_images)),
    side_files=_LISTS,
    required=("hake/hico_hoi_list.txt",),
    traits=SourceTraits(trusted_names=False, paper_sizes=True, describes_scenes=False),
    terms=Terms(
        "HAKE, which extends HICO",
        "Li et al., 2020; Chao et al., 2018",
        "MIT",
        "https://github.com/DirtyHarryLYL/HAKE",
    ),
    downloads=(
        *(Published("hake", name, f"{_HOME}/Config") for name in _LISTS),
        Published(
            "hake",
            "hico-det-instance-level.tar.gz",
            f"{_HOME}/Annotations",
            sha256="ecc1f1227dac8f73bf790e19b9a14861f5f1c23ea1b176401c161efd641e5b1e",
            holds=_HICO,
        ),
        Published(
            "hake", "hake_large_annotation.tar.gz", f"{_HOME}/Annotations", holds=_LARGE, on_request=True
        ),
    ),
    pictures_notice=(
        "HAKE's pictures are not fetched. Get HICO-DET (hico_20160224_det.tar.gz) as "
        "https://github.com/DirtyHarryLYL/HAKE/tree/master/Images describes, and unpack it in {folder}."
    ),
)
