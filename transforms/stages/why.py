"""The stage that stores what `vlfoil why` tells: what each label meant, and what the rules dropped."""

from collections.abc import Iterator

import polars as pl

from ..arrays import frame
from ..batches import Batch, Count, Job, Note, Output, Shared, Tables
from ..captions.wording import Captions
from ..rules.ledger import summed
from ..rules.order import REASONS
from ..scenes.views import with_views
from ..twins.picks import false_words
from ..vocabulary.lexicon.words import Role
from ..vocabulary.table import Vocabulary

_NAMED = 5  # labels, in the message of a build without rows


def make_why(tables: Tables, job: Job, vocabulary: Shared, views: Shared) -> Iterator[Output]:
    labels = frame(tables["labels"])
    stored = {"labels": labels.to_arrow()}
    if "drops" in tables:
        v = Vocabulary.of(vocabulary)
        captions, name = Captions(v.spelling), pl.col("rule")
        drops = with_views(summed(tables["drops"], v), views)
        told = drops.select(
            word=captions.piece("original"),
            role=pl.Series([role.name.lower() for role in Role]).gather(
                v.words.role[drops["original"].to_numpy()]
            ),
            rule=name,
            unit="unit",
            count="count",
            sentence=name.replace_strict({name: reason.sentence for name, reason in REASONS.items()}),
            image="image",
            positive=captions.caption(),
            negative=pl.when(pl.col("unit") == "pairs").then(captions.caption(false_words())),
        )
        stored["drops"] = (
            told.filter(pl.col("word").is_in(labels["word"].implode())).sort(pl.all()).to_arrow()
        )
    yield from (Count("drops", reason.drop, 0) for reason in REASONS.values())  # so that every key is there
    yield Batch("why", 0, stored)
    if unread := labels.filter(pl.col("word").is_null(), role="noun")["label"].head(_NAMED).to_list():
        yield Note(
            "no_rows_hint",
            f"These names give no noun, and words.json can rename them: {', '.join(map(repr, unread))}.",
        )
