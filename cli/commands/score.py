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
        "--exclude-images", metavar="FILE", help="leave out these photos: COCO ids or names, VG ids, or paths"
    )
    add("--paraphrases", action="store_true", help="also score each row's paraphrase")
    add("--shard", metavar="I/N", help="score only part I of N; the command without it writes the summary")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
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
    counts = [f"Scored {summary.rows:,} rows"]
    if summary.ties:
        counts.append(f"{summary.ties:,} tied, and a tie counts as wrong")
    if summary.skipped:
        counts.append(
            f"skipped {summary.skipped:,} for {summary.skipped_images:,} missing or unreadable images"
        )
    if summary.excluded:
        counts.append(f"excluded {summary.excluded:,}")
    say(f"{'; '.join(counts)}. Fingerprint {summary.fingerprint[:12]}. The run is in {arguments.out}.")


def _table_rows(summary: "Summary") -> Iterator[tuple[object, ...]]:
    sections: list[tuple[str, Mapping[str, Estimate]]] = [
        ("", summary.cells or summary.subsets),
        ("", summary.aspects),
        ("", {"overall": summary.overall}),
        ("", {"overall, by the paper's averaging": summary.paper.overall} if summary.paper else {}),
        ("swaps: ", summary.swaps if summary.cells else {}),
        ("with paraphrase: ", summary.paraphrases),
    ]
    for prefix, estimates in sections:
        for name, found in estimates.items():
            yield prefix + name, f"{found.accuracy:.1%}", f"{found.low:.1%} to {found.high:.1%}", found.rows
        if estimates:
            yield ()
