"""Carry out a plan: load its side files, then turn each range into tables of facts."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

import pyarrow as pa

from ...schemas.errors import InputError
from . import faults, own_words
from .archives import read_members
from .catalogue import SOURCES
from .context import Context
from .listing import Opener
from .photo_keys import assign_keys
from .plan import Plan
from .records import collector_paused
from .side_file import SideFile
from .source import FileRange, InputFile, Opened
from .table import FactTable
from .tally import Tally, check_rejections

BATCH_ROWS = 320_000


class FactBatch(NamedTuple):
    facts: pa.Table
    tally: Tally  # of this batch's records alone


def load_context(plan: Plan, open_file: Opener) -> tuple[Context, dict[str, Tally]]:
    """Read the plan's side files, account for the records of each, and give every photo its key."""
    context = Context(
        members={name: files for one in plan.found.values() for name, files in one.members.items()}
    )
    with collector_paused(), faults.reading("DATA"):
        tallies = {file.name: _load_side_file(file, context, open_file) for file in plan.side_files}
        photos = {source: list(found.survey(context)) for source, found in plan.found.items()}
        assign_keys(photos, context)
    return context, tallies


def _load_side_file(file: InputFile, context: Context, open_file: Opener) -> Tally:
    tally = Tally()
    load = SOURCES[file.kind].side_files[file.role] if file.kind else own_words.load

    def load_member(stream: IO[bytes], name: str) -> Iterator[None]:
        yield load(SideFile(stream, name, file.source, tally), context)

    with _with_remedy(file):
        with open_file(file.name) as stream:
            list(read_members(stream, file.name, file.holds, load_member))
        check_rejections(file.name, tally.read, len(tally.rejected), next(iter(tally.rejected), None))
    return tally


def read_range(open_file: Opener, piece: FileRange, context: Context) -> Iterator[FactBatch]:
    file = piece.file
    facts = FactTable(file.source, context.renames_of(file.source))

    def read(stream: IO[bytes], name: str) -> Iterator[Tally]:
        return (
            SOURCES[file.kind].readers[file.role].read(Opened(stream, name, piece, context, open_file), facts)
        )

    with _with_remedy(file), io.BytesIO() if file.members else open_file(file.name) as stream:
        steps = read_members(stream, file.name, file.holds, read, file.skip)
        more = True
        while more:
            tally, more = Tally(), False
            with collector_paused():
                for added in steps:
                    tally.add(added)
                    tally.check_start(file.name)
                    if more := facts.rows >= BATCH_ROWS:
                        break
            yield FactBatch(facts.finish(tally), tally)


@contextmanager
def _with_remedy(file: InputFile) -> Iterator[None]:
    """Only a published file can be fetched again."""
    try:
        with faults.reading(file.name):
            yield
    except InputError as error:
        source = SOURCES.get(file.kind)
        if source and source.downloads and not source.find:
            raise faults.of_published_file(error) from None
        raise
