"""The job's shape: which stage feeds which."""

import apache_beam as beam

from ..transforms.batches import Job
from ..transforms.scenes.condense import condense
from ..transforms.scenes.cooccurrence import find_cooccurrences
from ..transforms.stages.picks import choose_replacements, choose_swaps
from ..transforms.stages.rows import make_rows
from ..transforms.stages.slots import find_slots, find_swaps
from ..transforms.stages.vocabulary import make_vocabulary
from ..transforms.twins.variety import vary
from .ends import ReadFacts
from .steps import Share, Stage


def corpus_rows(pipeline: beam.Pipeline, job: Job) -> beam.PCollection:
    """Apply the stages, and return the channel "rows"."""
    read = pipeline | ReadFacts(condense, ["photos", "terms"])
    described = read["terms"] | Stage(make_vocabulary, ["vocabulary"], embeds=True)
    vocabulary = described["vocabulary"] | Share("vocabulary")

    found = read["photos"] | Stage(
        find_slots, ["slots", "tallies", "contents", "views"], vocabulary=vocabulary
    )
    contents, views = (found[name] | Share(name) for name in ("contents", "views"))
    counted = found["tallies"] | Stage(
        find_cooccurrences, ["cooccurrences"], vocabulary=vocabulary, contents=contents
    )
    known = {"vocabulary": vocabulary, "cooccurrences": counted["cooccurrences"] | Share("cooccurrences")}

    picks = []
    if "replace" in job.recipe.edits:
        picks.append(
            (found["slots"] | Stage(choose_replacements, ["picks"], contents=contents, **known))["picks"]
        )
    if "swap" in job.recipe.edits:
        swaps = read["photos"] | Stage(find_swaps, ["swaps"], **known)
        picks.append((swaps["swaps"] | Stage(choose_swaps, ["picks"], vocabulary=vocabulary))["picks"])

    varied = tuple(picks) | Stage(vary, ["chosen", "sizes"], vocabulary=vocabulary)
    sizes = varied["sizes"] | Share("sizes")
    return (varied["chosen"] | Stage(make_rows, ["rows"], vocabulary=vocabulary, views=views, sizes=sizes))[
        "rows"
    ]
