"""The job's shape: which stage feeds which."""

import apache_beam as beam

from ..transforms import stages
from ..transforms.condense import condense
from ..transforms.habits import find_habits
from ..transforms.parcels import Job
from ..transforms.render import render
from ..transforms.sampling.variety import vary
from ..transforms.vocabulary.describe import describe
from .ends import ReadFacts
from .steps import Share, Stage


def corpus_rows(pipeline: beam.Pipeline, job: Job) -> beam.PCollection:
    """Apply the stages, and return the channel "rows"."""
    read = pipeline | ReadFacts(condense, ["photos", "terms"])
    described = read["terms"] | Stage(describe, ["vocabulary"], embeds=True)
    vocabulary = described["vocabulary"] | Share("vocabulary")

    found = read["photos"] | Stage(stages.find_slots, ["slots", "tallies", "views"], vocabulary=vocabulary)
    views = found["views"] | Share("views")
    habits = (found["tallies"] | Stage(find_habits, ["habits"]))["habits"] | Share("habits")

    picks = []
    if "replace" in job.recipe.edits:
        chosen = found["slots"] | Stage(
            stages.choose_replacements, ["picks"], vocabulary=vocabulary, habits=habits
        )
        picks.append(chosen["picks"])
    if "swap" in job.recipe.edits:
        swaps = read["photos"] | Stage(stages.find_swaps, ["swaps"], vocabulary=vocabulary, habits=habits)
        picks.append((swaps["swaps"] | Stage(stages.choose_swaps, ["picks"], vocabulary=vocabulary))["picks"])

    varied = tuple(picks) | Stage(vary, ["chosen", "sizes"], vocabulary=vocabulary)
    sizes = varied["sizes"] | Share("sizes")
    return (varied["chosen"] | Stage(render, ["rows"], vocabulary=vocabulary, views=views, sizes=sizes))[
        "rows"
    ]
