"""`vlfoil download`."""

import argparse
import shlex


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="folder for the annotation files")
    add("--sources", metavar="NAMES", help="with commas, such as coco or vg,vaw (default: all)")
    add("--images", metavar="DIR", help="also fetch the pictures to here (coco 0.8 GB, all 31 GB)")
    add("--hake-large", action="store_true", help="also fetch HAKE-Large, some of whose pictures are lost")
    add("--base-url", metavar="URL", help="a mirror that has each file at URL/<source>/<official name>")


def run(arguments: argparse.Namespace) -> None:
    from ...download import download
    from ..console import progress_bar, say

    with progress_bar("download") as update:
        result = download(
            arguments.data,
            sources=arguments.sources,
            images=arguments.images,
            hake_large=arguments.hake_large,
            base_url=arguments.base_url,
            progress=update,
            notify=say,
        )
    say(f"Files fetched: {len(result.fetched)}. Already there: {len(result.present)}.")
    images = ["--images", arguments.images] if arguments.images else []
    say(f"Next: {shlex.join(['vlfoil', 'build', arguments.data, *images, '--out', 'corpus'])}")
