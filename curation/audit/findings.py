"""What an audit finds, and the counts of plain faults."""

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...scoring.word_pairs import unordered_pairs
from .reviewers import Review


class Faults(msgspec.Struct, kw_only=True):
    identical_captions: int
    repeated_rows: int  # the same image and captions as an earlier row
    case_differences: int
    word_pairs: int  # distinct, in either order
    commonest_pair: tuple[str, str]
    commonest_pair_share: float


class Group(Faults, kw_only=True):
    """The audit of one cell, one cell's swaps or one subset."""

    rows: int
    attacks: dict[str, float]  # accuracies from 0 to 1
    shortcut: bool


class Audit(msgspec.Struct, kw_only=True):
    fingerprint: str  # the corpus's
    split: str
    rows: int
    language_model: str | None
    cells: dict[str, Group]
    swaps: dict[str, Group]
    subsets: dict[str, Group]
    verdict: str  # "chance", "no shortcut found" or "shortcuts"
    explanation: str
    review: Review | None = None  # with answers; of every split


def count_faults(rows: pa.Table) -> Faults:
    positive, negative = rows["positive"], rows["negative"]
    lower_positive, lower_negative = pc.utf8_lower(positive), pc.utf8_lower(negative)
    identical = pc.equal(positive, negative).to_numpy()
    only_case = pc.equal(lower_positive, lower_negative).to_numpy() & ~identical
    one_has_capitals = pc.xor(pc.equal(positive, lower_positive), pc.equal(negative, lower_negative))

    counts = (
        unordered_pairs(rows).group_by(["first", "second"], use_threads=False).aggregate([([], "count_all")])
    )
    order = [("count_all", "descending"), ("first", "ascending"), ("second", "ascending")]
    (commonest,) = counts.take(pc.select_k_unstable(counts, 1, order)).to_pylist()
    distinct = rows.group_by(["image", "positive", "negative"], use_threads=False).aggregate([])
    return Faults(
        identical_captions=int(np.count_nonzero(identical)),
        repeated_rows=len(rows) - len(distinct),
        case_differences=int(np.count_nonzero(only_case | one_has_capitals.to_numpy())),
        word_pairs=len(counts),
        commonest_pair=(commonest["first"], commonest["second"]),
        commonest_pair_share=commonest["count_all"] / len(rows),
    )
