"""`vlfoil review`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="a built or imported corpus")
    parser.add_argument("--out", required=True, metavar="FILE", help="the page to write, such as review.html")
    parser.add_argument(
        "--images", action="append", metavar="[PREFIX=]DIR", help="show pictures from here; may be repeated"
    )
    parser.add_argument("--per-cell", type=int, default=25, metavar="N", help="rows from each cell (25)")
    parser.add_argument("--seed", type=int, default=0, help="another seed draws other rows (0)")
    parser.add_argument("--split", choices=("test", "train", "all"), default="all", help="default: all")


def run(arguments: argparse.Namespace) -> None:
    from ...curation.review import review
    from ..console import say, warn

    done = review(
        arguments.corpus,
        out=arguments.out,
        images=arguments.images,
        per_cell=arguments.per_cell,
        seed=arguments.seed,
        split=arguments.split,
    )
    if arguments.images and not done.with_picture:
        warn("--images holds none of this corpus's pictures. The page shows the path that each row needs.")
    rows = sum(map(len, done.samples.values()))
    say(f"Wrote {done.page}: {rows:,} rows, {done.with_picture:,} of them with a picture.")
