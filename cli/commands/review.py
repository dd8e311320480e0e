"""`vlfoil review`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="a built or imported corpus")
    parser.add_argument("--out", required=True, metavar="FILE", help="the page to write, such as review.html")
    parser.add_argument(
        "--images", action="append", metavar="[PREFIX=]DIR", help="show pictures from here; may be repeated"
    )
    parser.add_argument(
        "--blind",
        action="store_true",
        help="one picture at a time, with no sign of the answer; needs --images",
    )
    parser.add_argument(
        "--missed-by",
        nargs="+",
        action="extend",
        default=[],
        metavar="RUN",
        help="draw first the rows that these runs all get wrong; such answers enter no error rate",
    )
    parser.add_argument("--per-cell", type=int, default=25, metavar="N", help="rows from each cell (25)")
    parser.add_argument("--seed", type=int, default=0, help="another seed draws other rows (0)")
    parser.add_argument("--split", choices=("test", "train", "all"), default="all", help="default: all")


def run(arguments: argparse.Namespace) -> None:
    from ...curation.review import review
    from ..console import progress_bar, say, warn

    with progress_bar("Copying the pictures") as update:
        done = review(
            arguments.corpus,
            out=arguments.out,
            images=arguments.images,
            blind=arguments.blind,
            per_cell=arguments.per_cell,
            seed=arguments.seed,
            split=arguments.split,
            missed_by=arguments.missed_by,
            on_progress=update,
        )
    for warning in done.warnings:
        warn(warning)
    if arguments.images and not done.with_picture:
        warn("--images holds none of this corpus's pictures. The page shows the path that each row needs.")
    rows, megabytes = sum(map(len, done.samples.values())), done.page.stat().st_size / 1e6
    say(f"Wrote {done.page} ({megabytes:.1f} MB): {rows:,} rows, {done.with_picture:,} with a picture.")
    if arguments.missed_by:
        say(f"Every run got {done.missed:,} of them wrong. The answers are marked, and enter no error rate.")
    if arguments.blind:
        say("Each reviewer opens it in a browser, and saves a CSV file for `vlfoil audit --answers`.")
