"""The two ends of the job: annotation files in, staged shards out."""

from collections.abc import Sequence
from functools import partial

import apache_beam as beam
from apache_beam.pvalue import PBegin, PCollection
from apache_beam.typehints import no_annotations

from .reading import FILES, LISTED, Condense, account_for_file, find_listed_photos, match_photos, read_piece
from .steps import ByPartition, Channels, RunTasks, pipeline_of
from .tasks import save_reports, write_shard, write_why

READ_STEP = "read"


class ReadFacts(beam.PTransform):
    """Reads the input's ranges, and calls `condense(facts, job)` on each table where it was read."""

    def __init__(self, condense: Condense, channels: Sequence[str]) -> None:
        super().__init__()
        self.condense, self.channels = condense, channels

    @no_annotations
    def expand(self, begin: PBegin) -> Channels:
        pieces = begin | beam.Create(pipeline_of(begin).pieces)
        shared = {}
        if pipeline_of(begin).site.excludes_images:
            photos = (pieces | RunTasks("find listed images", find_listed_photos, [LISTED]))[LISTED]
            keys = photos | beam.combiners.ToList() | RunTasks("match images", match_photos, [LISTED])
            shared["unwanted_keys"] = keys[LISTED]
        task = partial(read_piece, self.condense)
        read = pieces | RunTasks(READ_STEP, task, [*self.channels, FILES], embeds=False, **shared)
        read.pop(FILES) | ByPartition(str) | RunTasks("count records", account_for_file)
        return read


class WriteWhy(beam.PTransform):
    """Stages each table of each partition as `why/<table>-<partition>`. Apply it before `WriteCorpus`."""

    @no_annotations
    def expand(self, batches: PCollection | tuple[PCollection, ...]) -> Channels:
        return batches | ByPartition() | RunTasks("write reasons", write_why)


class WriteCorpus(beam.PTransform):
    """Stages the rows as shards, and leaves every step's reports in the scratch folder for the commit."""

    @no_annotations
    def expand(self, rows: PCollection) -> Channels:
        rows | ByPartition() | RunTasks("write shards", write_shard)
        reports = tuple(pipeline_of(rows).reports) | beam.Flatten() | beam.combiners.ToList()
        return reports | RunTasks("save reports", save_reports)
