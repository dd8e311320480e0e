"""The job's shape: which stage feeds which."""

import apache_beam as beam

from ..transforms.parcels import Job


def corpus_rows(pipeline: beam.Pipeline, job: Job) -> beam.PCollection:
    """Apply the stages, and return the channel "rows"."""
    raise NotImplementedError
