"""The stage that learns from the whole input what goes with what."""

from collections.abc import Iterator

from ..batches import Batch, Job, Output, Shared, Tables
from ..scenes.contents import contents_of
from ..scenes.cooccurrence import count_cooccurrences
from ..vocabulary.table import Vocabulary


def find_cooccurrences(tables: Tables, job: Job, vocabulary: Shared, contents: Shared) -> Iterator[Output]:
    found = count_cooccurrences(tables, contents_of(contents, Vocabulary.of(vocabulary)))
    yield Batch("cooccurrences", 0, {"cooccurrences": found.to_arrow()})
