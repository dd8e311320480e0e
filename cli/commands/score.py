"""`vlfoil score`."""

import argparse
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..model_arguments import add_model_arguments, model_keywords

if TYPE_CHECKING:
    from ...scoring.intervals import Estimate
    from ...scoring.run import Summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "corpus",
        metavar="CORPUS",
        help="a corpus, an exported Hugging Face folder, or hf://owner/name@revision",
    )
    add("--out", required=True, metavar="RUN", help="the run's folder; the same command resumes it")
    add(
        "--images",
        action="append",
        metavar="[PREFIX=]DIR",
        help="the pictures' folder, or where those below PREFIX are (vg/VG_100K=/data/vg); may be repeated",
    )
    add("--split", default="test", choices=("test", "train", "all"), help="the rows to score (default: test)")
    add("--limit", type=int, metavar="N", help="score a sample of N rows across the cells, in whole twins")
    add("--seed", type=int, default=0, metavar="N", help="the seed of that sample (default: 0)")
    add(
        "--skip-missing", action="store_true", help="leave out rows without a usable picture, and their twins"
    )
    add(
        "--exclude-images",
        metavar="FILE",
        help="leave out the photos in a text, CSV or JSON file; FILE#SPLIT chooses a split",
    )
    add("--paraphrases", action="store_true", help="also score each row's paraphrase")
    add("--hide-object", action="store_true", help="also score object rows with the object painted grey")
    add("--shard", metavar="I/N", help="score only part I of N; the command without it writes the summary")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from ...scoring.notes import missing_note, skipped_note
    from ...scoring.score import score
    from ..console import print_table, progress_bar, say

    names = (
        "images",
        "out",
        "split",
        "limit",
        "seed",
        "skip_missing",
        "exclude_images",
        "paraphrases",
        "hide_object",
        "shard",
    )
    keywords = {name: getattr(arguments, name) for name in names} | model_keywords(arguments)
    with progress_bar("Loading", "rows") as update:
        summary = score(
            arguments.corpus,
            **keywords,
            on_progress=lambda done, total: update(done, total, "Scoring"),
            on_message=say,
        )
    if summary is None:
        say(f"Shard {arguments.shard} is scored. When all are, give the same command without --shard.")
        return
    model = summary.provenance.model
    print_table(
        ("", "Accuracy", "95% interval", "Rows"), _table_rows(summary), title=str(model.get("name", ""))
    )
    if summary.hidden:
        headers = ("", "Whole", "95% interval", "Painted out", "95% interval", "Rows")
        print_table(headers, _hidden_rows(summary), title="Object rows, with and without the object")
    notes = (
        f"Overall is {summary.averaging}.",
        missing_note(summary),
        skipped_note(summary),
        _asking(summary),
    )
    for note in filter(None, notes):
        say(note)
    counts = [f"Scored {summary.rows:,} rows"]
    if summary.ties:
        rule = "earns half a point" if summary.tie_points else "counts as wrong"
        counts.append(f"{summary.ties:,} tied, and a tie {rule}")
    if summary.excluded:
        counts.append(f"excluded {summary.excluded:,}")
    say(f"{'; '.join(counts)}. Fingerprint {summary.fingerprint[:12]}. The run is in {arguments.out}.")


def _table_rows(summary: "Summary") -> Iterator[tuple[object, ...]]:
    # An import's subsets are its files, which are many.
    is_built = summary.provenance.corpus.get("origin") == "build"
    sections: list[tuple[str, Mapping[str, Estimate]]] = [
        ("", summary.cells or summary.subsets),
        ("", summary.aspects),
        ("", {"overall": summary.overall}),
        ("", {"overall, by the paper's averaging": summary.paper.overall} if summary.paper else {}),
        ("subset: ", summary.subsets if summary.cells and is_built else {}),
        ("swaps: ", summary.swaps if summary.cells else {}),
        ("twins: ", {name: found for name, found in summary.twins.items() if name == "pairing"}),
        ("with paraphrase: ", summary.paraphrases),
    ]
    for prefix, estimates in sections:
        for name, found in estimates.items():
            yield prefix + name, *_shown(found), found.rows
        if estimates:
            yield ()


def _hidden_rows(summary: "Summary") -> Iterator[tuple[object, ...]]:
    for name, found in summary.hidden.items():
        if name == "below_bound":
            yield ()
        label = {"object": "all sizes", "below_bound": "below the scene bound"}.get(name, name)
        yield label, *_shown(found.whole), *_shown(found.hidden), found.whole.rows


def _shown(found: "Estimate") -> tuple[str, str]:
    return f"{found.accuracy:.1%}", f"{found.low:.1%} to {found.high:.1%}"


def _asking(summary: "Summary") -> str | None:
    if not summary.provenance.ask:
        return None
    facts = [f"Asked by {summary.provenance.ask}"]
    if summary.usage:
        spent = "{requests:,} requests used {input_tokens:,} input and {output_tokens:,} output tokens"
        facts.append(spent.format(**summary.usage))
    facts += [f"{rows:,} rows' answers were {reason}" for reason, rows in summary.unanswered.items()]
    return "; ".join(facts) + "."
