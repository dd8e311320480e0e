"""`vlfoil explain`."""

import argparse

from ..model_arguments import add_model_arguments, model_keywords


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--image", required=True, metavar="FILE", help="the picture; flipped/FILE flips it")
    add("--caption", required=True, metavar="TEXT", help="a caption of the picture")
    add("--word", required=True, help="the word or phrase of the caption to look for")
    add("--out", required=True, metavar="FILE", help="the PNG file to write")
    add("--foil", metavar="WORD", help="compare with this word in its place (default: with no word)")
    add("--grid", type=int, default=argparse.SUPPRESS, metavar="N", help="cells along each side (default: 8)")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from ...scoring.explain import explain
    from ..console import progress_bar, say

    names = ("image", "caption", "word", "out", "foil", "grid")
    keywords = {name: getattr(arguments, name) for name in names if name in arguments}
    with progress_bar("Loading") as update:
        heatmap = explain(
            **keywords,
            **model_keywords(arguments),
            on_progress=lambda done, total: update(done, total, "Hiding parts"),
            on_message=say,
        )
    if (heatmap.heat > 0).any():
        x, y = heatmap.hottest
        say(f"Wrote {arguments.out}. The hottest place is {x:.0%} from the left and {y:.0%} from the top.")
    else:
        say(f"Wrote {arguments.out}. No part of the picture speaks for {arguments.word!r}.")
