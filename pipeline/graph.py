"""The job's shape: which stage feeds which."""

import apache_beam as beam

from ..transforms.batches import Job
from ..transforms.scenes.condense import condense
from ..transforms.stages.cells import fill_cells
from ..transforms.stages.cooccurrences import find_cooccurrences
from ..transforms.stages.picks import pick_replacements, pick_swaps
from ..transforms.stages.pictures import inspect_pictures
from ..transforms.stages.rows import make_rows
from ..transforms.stages.slots import find_slots, find_swaps
from ..transforms.stages.vocabulary import make_vocabulary
from ..transforms.stages.why import make_why
from .ends import ReadFacts, WriteWhy
from .steps import Share, Stage


def corpus_rows(pipeline: beam.Pipeline, job: Job) -> beam.PCollection:
    """Apply the stages, and return the channel "rows"."""
    read = pipeline | ReadFacts(condense, ["photos", "labels"])
    described = read["labels"] | Stage(make_vocabulary, ["vocabulary", "ledgers"], embeds=True)
    vocabulary = described["vocabulary"] | Share("vocabulary")

    photos = read["photos"]
    if job.recipe.pictures:
        photos = (
            photos,
            (photos | Stage(inspect_pictures, ["seen"], embeds=True, vocabulary=vocabulary))["seen"],
        )
    found = photos | Stage(
        find_slots, ["slots", "tallies", "contents", "views", "ledgers"], vocabulary=vocabulary
    )
    contents, views = (found[name] | Share(name) for name in ("contents", "views"))
    counted = found["tallies"] | Stage(
        find_cooccurrences, ["cooccurrences"], vocabulary=vocabulary, contents=contents
    )
    known = {"vocabulary": vocabulary, "cooccurrences": counted["cooccurrences"] | Share("cooccurrences")}

    picked, accounted = [], [described, found]
    if "replace" in job.recipe.edits:
        picked.append(
            found["slots"] | Stage(pick_replacements, ["picks", "ledgers"], contents=contents, **known)
        )
    if "swap" in job.recipe.edits:
        accounted.append(swaps := photos | Stage(find_swaps, ["swaps", "ledgers"], **known))
        picked.append(
            swaps["swaps"] | Stage(pick_swaps, ["picks", "ledgers"], vocabulary=vocabulary, contents=contents)
        )
    filled = tuple(stage["picks"] for stage in picked) | Stage(
        fill_cells, ["chosen", "ledgers"], vocabulary=vocabulary
    )

    ledgers = tuple(stage["ledgers"] for stage in (*accounted, *picked, filled))
    (ledgers | Stage(make_why, ["why"], vocabulary=vocabulary, views=views))["why"] | WriteWhy()
    return (filled["chosen"] | Stage(make_rows, ["rows"], vocabulary=vocabulary, views=views))["rows"]
