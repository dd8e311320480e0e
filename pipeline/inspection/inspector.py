"""Threads read and decode pictures ahead of the networks, which take them in batches."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ...transforms.encoders import Inspection
from ..cache import Cache
from ..networks import Network
from ..runtime.pool import thread_count
from .files import PictureFiles
from .look import Label, Look, Looker

if TYPE_CHECKING:
    from ...models.label_checker import LabelChecker
    from ...models.picture_encoder import PictureEncoder

_AHEAD = 128  # pictures, of which only the networks' small inputs are held
_READERS_OF_A_STORE = 16  # they mostly wait
_CROPS_AT_ONCE = 32


def inspect(
    pictures: pa.Table,
    labels: pa.Table,
    files: PictureFiles,
    encoder: "Network[PictureEncoder]",
    checker: "Network[LabelChecker] | None",
    cache: Cache,
    on_picture: Callable[[], None],
) -> Inspection:
    by_picture = defaultdict(list)
    columns = (
        labels[name].to_pylist() for name in ("picture", *"xywh", "noun", "attribute", "colors", "rivals")
    )
    for row, (picture, x, y, w, h, noun, attribute, colors, rivals) in enumerate(zip(*columns, strict=True)):
        by_picture[picture].append(Label(row, (x, y, w, h), noun, attribute, colors or (), rivals or ()))
    looker = Looker(files, encoder, checker, cache)
    width = int(encoder.provenance(cache)["dimensions"])
    result = Inspection(
        found=np.full(len(pictures), "missing", object),
        sizes=np.zeros((len(pictures), 2), np.int32),
        orientations=np.ones(len(pictures), np.int8),
        vectors=np.zeros((len(pictures), width), np.float32),
        pixels_contradict=np.zeros(len(labels), bool),
        checker_contradicts=np.zeros(len(labels), bool),
    )
    waiting: dict[int, Look] = {}

    def finish_waiting() -> None:
        looker.run_networks(list(waiting.values()))
        while waiting:
            record(*waiting.popitem())

    def record(number: int, look: Look) -> None:
        result.found[number] = look.found
        if look.shape:
            result.sizes[number], result.vectors[number] = look.shape[:2], look.vector
            result.orientations[number] = look.shape[2]
        result.pixels_contradict[look.against_pixels] = True
        result.checker_contradicts[look.against_checker] = True
        on_picture()

    def look_at(number: int, picture: dict) -> Look:
        return looker.look(picture["image"], picture["width"], picture["height"], by_picture.get(number, []))

    threads = max(thread_count(), _READERS_OF_A_STORE if files.remote else 1)
    ahead = 2 * threads if checker else _AHEAD  # a picture may have dozens of crops
    for number, look in enumerate(_ahead(look_at, pictures.to_pylist(), threads, ahead)):
        if look.pixels is None and not look.crops:
            record(number, look)
            continue
        waiting[number] = look
        if sum(len(look.crops) for look in waiting.values()) >= _CROPS_AT_ONCE or (
            look.pixels is not None and len(waiting) >= encoder.load().pictures_at_once
        ):
            finish_waiting()
    finish_waiting()
    return result


def _ahead(
    look_at: Callable[[int, dict], Look], pictures: list[dict], threads: int, ahead: int
) -> Iterator[Look]:
    pool = ThreadPoolExecutor(threads, thread_name_prefix="vlfoil-decode")
    begun: deque[Future[Look]] = deque()
    try:
        for number, picture in enumerate(pictures):
            begun.append(pool.submit(look_at, number, picture))
            if len(begun) > ahead:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
