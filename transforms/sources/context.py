"""What the small files say, for the readers of the large ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from ..batches import WordFiles
from .abstracts import Frame


class Interaction(NamedTuple):
    """A line of HAKE's list of interactions."""

    object: str
    verb: str


@dataclass
class Context:
    words: WordFiles = field(default_factory=WordFiles)
    vg_images: pa.RecordBatch | None = None  # an `image_table` with an `id`, sorted by it
    coco_ids: Mapping[int, int] = field(default_factory=dict)  # by Visual Genome's id
    noun_glosses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    frames: Mapping[str, Frame] = field(default_factory=dict)  # by SWiG's verb
    interactions: Mapping[int, Interaction] = field(default_factory=dict)
    part_states: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by body part
