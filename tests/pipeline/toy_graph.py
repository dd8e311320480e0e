"""The job's shape, on toy stages. Run as a script, it is `vlfoil` with this graph."""

import sys

import toy_stages

from vlfoil.pipeline.ends import ReadFacts, WriteWhy
from vlfoil.pipeline.steps import Share, Stage


def corpus_rows(pipeline, job):
    read = pipeline | ReadFacts(toy_stages.condense, ["photos", "terms", "nothing", "no_photos"])
    listed = read["terms"] | Stage(toy_stages.list_words, ["vocabulary", "why"])
    listed["why"] | WriteWhy()
    if job.recipe.pictures:
        read["photos"] | Stage(toy_stages.look, [], embeds=True)
    vocabulary = listed["vocabulary"] | Share("vocabulary")
    nothing = read["nothing"] | Share("nothing")
    photos = (read["photos"], read["no_photos"])
    return (photos | Stage(toy_stages.make_rows, ["rows"], vocabulary=vocabulary, nothing=nothing))["rows"]


if __name__ == "__main__":
    from vlfoil.cli.main import main
    from vlfoil.pipeline import graph
    from vlfoil.pipeline.encoders import LocalEncoders

    graph.corpus_rows = corpus_rows
    LocalEncoders.warm_up = str
    sys.exit(main())
