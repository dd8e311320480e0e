"""`vlfoil build`."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from ...schemas.options import EMBEDDER, PICTURE_ENCODER, SAMPLINGS, Recipe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Beam's options, such as --runner, go after these. Any folder may be at gs:// or s3://."
    parser.argument_default = argparse.SUPPRESS  # the defaults are those of `vlfoil.build`
    parser.add_argument("data", metavar="DATA", help="a dataset, or a folder of datasets")
    parser.add_argument("--out", required=True, metavar="CORPUS", help="folder for the corpus")
    add = parser.add_argument_group("which rows").add_argument
    add("--sources", metavar="NAMES", help="folders of DATA to read, with commas (default: all)")
    add("--sampling", choices=SAMPLINGS, help="give each row a twin (default), or draw at random")
    add("--edits", metavar="NAMES", help="replace (default), swap, or replace,swap")
    add("--threshold", type=float, metavar="COSINE", help="a replacement's cosine stays below this (0.5)")
    add("--seed", type=int, metavar="N", help="seed of every choice of rows (0)")
    add("--max-per-cell", type=int, metavar="N", help="most rows in a cell (no limit)")
    add("--train-share", type=float, metavar="SHARE", help="share of photos in the train split (0)")
    add("--negatives", type=int, metavar="K", help="false captions for each slot, with random sampling (1)")
    add(
        "--exclude",
        metavar="FILE",
        help="words, pairs (red/green) or row ids to leave out: text, CSV or JSON",
    )
    add("--exclude-images", metavar="FILE", help="photos to leave out, likewise; FILE#SPLIT chooses a split")
    add("--no-flip", dest="flip", action="store_false", help="make no left-right rows on flipped pictures")
    add("--incomplete", action="append", metavar="SOURCE", help="a source that leaves instances unlabelled")
    add(
        "--min-scene-match",
        type=float,
        metavar="X",
        help=f"how alike the scenes of object twins should be, from 0 to 1 ({Recipe.min_scene_match})",
    )
    add("--embedder", metavar="MODEL", help=f"sentence-transformer name or folder ({EMBEDDER})")
    add = parser.add_argument_group("pictures").add_argument
    add("--images", action="append", metavar="[PREFIX=]DIR", help="check labels and match scenes on these")
    add("--check-labels", metavar="MODEL", help="also drop labels that this model contradicts")
    add("--picture-encoder", metavar="MODEL", help=f"the model that matches scenes ({PICTURE_ENCODER})")
    add = parser.add_argument_group("for the card; SOURCE= is needed if you have several").add_argument
    add("--licence", "--license", action="append", metavar="[SOURCE=]TEXT", help="your source's licence")
    add("--credit", action="append", metavar="[SOURCE=]TEXT", help="who made your source")
    add = parser.add_argument_group("how to run").add_argument
    add("--device", metavar="DEVICE", help="cpu, cuda, cuda:N or mps (default: cuda where there is one)")
    add("--workers", type=int, metavar="N", help="processes to use (default: one for each core)")
    add("--scratch", metavar="ADDRESS", help="where stages share files (default: hidden in CORPUS)")
    add("--gpu", metavar="TYPE", help="on Dataflow, a GPU for the networks' steps, such as nvidia-l4")
    add("--dry-run", action="store_true", help="check the options, list the inputs, and write nothing")
    add("--verbose", action="store_true", help="show Beam's log")


def check_other_flags(arguments: Sequence[str], own_flags: Sequence[str]) -> None:
    from ...pipeline.flags import check_flags

    check_flags(arguments, own_flags)


def run(arguments: argparse.Namespace) -> None:
    from ...pipeline.build import build
    from ...pipeline.runtime.pool import thread_limits
    from ..console import progress_bar, say

    options = dict(vars(arguments))
    del options["command"]
    if options.pop("verbose", False):
        logging.basicConfig(level=logging.INFO)
    if "numpy" not in sys.modules:  # the launcher only hands out work, unless it is the one worker
        os.environ.update(thread_limits(1))
    with progress_bar("start") as update:
        manifest = build(beam_flags=options.pop("other_flags", ()), progress=update, notify=say, **options)
    from ..build_summary import print_plan, print_summary

    if manifest.shards:
        print_summary(manifest, arguments.out)
    else:
        print_plan(manifest, arguments.out)
