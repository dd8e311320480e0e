"""The two ends of the job: annotation files in, staged shards out."""

from collections.abc import Sequence
from functools import partial

import apache_beam as beam
from apache_beam.pvalue import PBegin, PCollection

from .reading import FILES, LISTED, Condense, account_for_file, match_photos, read_piece
from .steps import ByPart, Channels, RunTasks
from .tasks import save_reports, write_shard

READ_STEP = "read"


class ReadFacts(beam.PTransform):
    """Reads the input's ranges, and calls `condense(facts, job)` on each table where it was read."""

    def __init__(self, condense: Condense, channels: Sequence[str]) -> None:
        super().__init__()
        self.condense, self.channels = condense, channels

    def expand(self, begin: PBegin) -> Channels:
        pieces = begin | beam.Create(begin.pipeline.pieces)
        read = pieces | RunTasks(
            READ_STEP, partial(read_piece, self.condense), [*self.channels, FILES, LISTED]
        )
        read.pop(FILES) | ByPart(str) | RunTasks("count records", account_for_file)
        read.pop(LISTED) | beam.combiners.ToList() | RunTasks("match images", match_photos)
        return read


class WriteCorpus(beam.PTransform):
    """Stages the rows as shards, and leaves every step's reports in the scratch folder for the commit."""

    def expand(self, rows: PCollection) -> Channels:
        rows | ByPart() | RunTasks("write shards", write_shard)
        reports = tuple(rows.pipeline.reports) | beam.Flatten() | beam.combiners.ToList()
        return reports | RunTasks("save reports", save_reports)
