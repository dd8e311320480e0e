"""Choose the rows to work on. Twins stay together through every choice."""

import os
import re
from collections.abc import Callable, Collection
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.errors import OptionError, SetupError
from ..schemas.options import check_choice
from ..schemas.taxonomy import LOCATIONS, SIZES
from ..storage.image_list import ImageList
from ..storage.lists import UserList
from .averaging import group_rows
from .intervals import twin_positions

SPLITS = ("test", "train", "all")
HUB_PREFIX = "hf://"


def corpus_folder(corpus: str | os.PathLike[str]) -> Path:
    """The folder itself, or the local copy of `hf://owner/name@revision`."""
    address = os.fspath(corpus)
    if not address.startswith(HUB_PREFIX):
        return Path(address)
    from huggingface_hub import snapshot_download

    name, _, revision = address.removeprefix(HUB_PREFIX).removeprefix("datasets/").partition("@")
    if len(list(filter(None, name.split("/")))) != 2:
        raise OptionError(f"{address} is not of the form hf://owner/name or hf://owner/name@revision.")
    try:
        return Path(snapshot_download(name.strip("/"), repo_type="dataset", revision=revision or None))
    except (OSError, ValueError) as error:
        raise SetupError(f"{address} can't be fetched: {error}") from None


def select_split(rows: pa.Table, split: str | None = None) -> pa.Table:
    """The rows of `test` (the default), `train` or `all`."""
    split = split or "test"
    check_choice("--split", split, SPLITS)
    chosen = rows if split == "all" else rows.filter(pc.equal(rows["split"], split))
    if not len(chosen):
        remedy = "Build it with --train-share, or" if split == "train" else "Build it again, or"
        raise OptionError(f"The corpus has no rows in the split {split!r}. {remedy} give another --split.")
    return chosen


def without(rows: pa.Table, column: str, values: Collection[str]) -> pa.Table:
    """Leave out the rows that have one of these values, and their twins."""
    if not values:
        return rows
    hit = pc.is_in(rows[column], pa.array(list(values), pa.string())).to_numpy()
    return rows.filter(~(hit | hit[twin_positions(rows)]))


def sample_rows(rows: pa.Table, limit: int, seed: int = 0) -> pa.Table:
    """At most `limit` rows in whole twins, dealt to the cells in turn. A larger limit only adds rows."""
    if limit >= len(rows):
        return rows
    twins = twin_positions(rows)
    ids = rows["id"].to_pylist()
    ranks = np.array([stable_hash(f"{seed}/{row_id}") for row_id in ids], np.uint64)
    leads = ranks <= ranks[twins]
    turns = np.zeros(len(rows))
    strata = group_rows(rows, "aspect", "kind", "size", "location", "edit")
    for (_, _, size, location, _), members in strata.items():
        members = members[leads[members]]
        # Three combinations of size and location feed each object cell, so each takes a third of the turns.
        step = 3 if size and location else 1
        offset = _latin_square(size, location) if step == 3 else 0
        turns[members[np.argsort(ranks[members])]] = np.arange(len(members)) * step + offset
    order = np.flatnonzero(leads)
    order = order[np.lexsort((ranks[order], turns[order]))]
    taken = order[np.cumsum(1 + (twins[order] != order)) <= limit]
    return rows.take(np.union1d(taken, twins[taken]))


def parse_shard(shard: str | tuple[int, int] | None) -> tuple[int, int] | None:
    """A shard's index from 0, and the number of shards."""
    if shard is None:
        return None
    found = re.fullmatch(r"(\d+)/(\d+)", shard if isinstance(shard, str) else "/".join(map(str, shard)))
    if not found or not int(found[2]) or int(found[1]) > int(found[2]):
        raise OptionError(f"--shard is I/N, with I from 0 to N-1 or from 1 to N, not {shard!r}.")
    # Job arrays count from 0 or from 1; either way N consecutive numbers cover every shard.
    return int(found[1]) % int(found[2]), int(found[2])


def listed_keys(
    rows: pa.Table, path: str | os.PathLike[str] | None, on_message: Callable[[str], None]
) -> frozenset[str]:
    """The `image_key`s that an `--exclude-images` file names."""
    if path is None:
        return frozenset()
    photos = rows.group_by(["image", "image_key"]).aggregate([]).to_pydict()
    match = ImageList.parse(UserList.read(path)).match(zip(photos["image"], photos["image_key"], strict=True))
    on_message(match.message)
    return match.keys


def shard_rows(rows: pa.Table, index: int, count: int) -> pa.Table:
    """One of `count` shares of the rows, split by image. Here alone twins may part."""
    own = [image for image in pc.unique(rows["image"]).to_pylist() if stable_hash(image) % count == index]
    return rows.filter(pc.is_in(rows["image"], pa.array(own, pa.string())))


def _latin_square(size: str, location: str) -> int:
    """The turn in which a combination comes first, such that each turn covers all six object cells."""
    return (SIZES.index(size) + LOCATIONS.index(location)) % 3


def stable_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
