"""`vlfoil why`: what a build made of a word, and which rules dropped its rows."""

import os
from collections import Counter
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.errors import InputError, OptionError
from ..schemas.options import check_whole_number, suggestion
from ..schemas.taxonomy import cells_of
from ..storage.corpus import Corpus, open_corpus, read_stored
from ..storage.parquet import read_parquet
from ..transforms.sources.names import clean, noun, phrase

_EXAMPLES = 3
_ASPECT, _SWAP = pc.field("aspect"), pc.field("edit") == "swap"
_ROWS_OF_ROLE = {
    "noun": (_ASPECT == "object") | (_ASPECT == "relation") & _SWAP,
    "attribute": _ASPECT == "attribute",
    "predicate": (_ASPECT == "relation") & ~_SWAP,
}


class Example(msgspec.Struct):
    image: str
    positive: str
    negative: str | None


class Dropped(msgspec.Struct):
    rule: str
    count: int
    unit: str  # "slots", or "pairs" of a slot and a proposed word
    sentence: str
    example: Example


class WordAccount(msgspec.Struct):
    """One meaning of a word; "orange" has two."""

    word: str | None  # as a caption spells it; None for a label that gave no word
    role: str
    meaning: str
    read: int
    labels: dict[str, int]  # the texts that gave it, and how often each was read
    rows: int  # in which it is the true word of the slot
    cells: dict[str, int]
    examples: list[Example]
    dropped: list[Dropped]  # slots first, the most first


class Why(msgspec.Struct):
    asked: str | None
    words: list[WordAccount]


def why(corpus: str | os.PathLike[str], word: str | None = None, *, limit: int = 20) -> Why:
    """Account for a word or label. With none, for the `limit` commonest that gave no row."""
    check_whole_number("--limit", limit, 1)
    opened = open_corpus(corpus)
    labels, drops = (_stored(corpus, opened, name) for name in ("labels", "drops"))
    if not labels:
        problem = (
            "it holds no account of its words, as it was imported, exported, filtered or built by release 0.1"
        )
        raise InputError(str(corpus), "", problem, "Ask the corpus that `vlfoil build` writes")
    by_word: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for label in labels:
        by_word.setdefault((label["word"] or label["label"], label["role"]), []).append(label)
    if word is None:
        gave_rows = set(pc.unique(opened.rows["original"]).to_pylist())
        unused = (texts for (name, _), texts in by_word.items() if name not in gave_rows)
        chosen = sorted(unused, key=lambda texts: -sum(text["uses"] for text in texts))[:limit]
    else:
        wanted = {clean(word), noun(word), phrase(word)}
        wanted |= {form for text in wanted for form in (f"{text}s", f"{text}es", text.removesuffix("s"))}
        chosen = [
            texts
            for (name, _), texts in by_word.items()
            if wanted & {name, *(text["label"] for text in texts)}
        ]
        if not chosen:
            hint = suggestion(phrase(word), (name for name, _ in by_word))
            raise OptionError(
                f"{word!r} is not among the {len(labels):,} commonest labels of this build.{hint}"
            )
    return Why(word, [_account(texts, opened.rows, drops) for texts in chosen])


def _stored(folder: str | os.PathLike[str], corpus: Corpus, name: str) -> list[dict[str, Any]]:
    files = (file for file in corpus.manifest.why if file.path.startswith(f"why/{name}-"))
    return [row for file in files for row in read_parquet(read_stored(folder, file)).to_pylist()]


def _account(labels: list[dict[str, Any]], rows: pa.Table, drops: list[dict[str, Any]]) -> WordAccount:
    word, role = labels[0]["word"], labels[0]["role"]
    own = rows.filter((pc.field("original") == pa.scalar(word, pa.string())) & _ROWS_OF_ROLE[role])
    taxonomy = zip(*(own[name].to_pylist() for name in ("aspect", "kind", "size", "location")), strict=True)
    read: Counter[str] = Counter()
    for label in labels:
        read[label["label"]] += label["uses"]
    dropped = [
        Dropped(drop["rule"], drop["count"], drop["unit"], drop["sentence"], msgspec.convert(drop, Example))
        for drop in drops
        if (drop["word"], drop["role"]) == (word, role)
    ]
    return WordAccount(
        word,
        role,
        labels[0]["meaning"],
        read.total(),
        dict(read),
        len(own),
        dict(sorted(Counter(cell for row in taxonomy for cell in cells_of(*row)).items())),
        msgspec.convert(own.slice(0, _EXAMPLES).to_pylist(), list[Example]),
        sorted(dropped, key=lambda drop: (drop.unit != "slots", -drop.count, drop.rule)),
    )
