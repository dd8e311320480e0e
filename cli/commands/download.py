"""`vlfoil download`."""

import argparse
import shlex

from ...schemas.taxonomy import SOURCES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="folder for the annotation files")
    add("--sources", default=",".join(SOURCES), metavar="NAMES", help="with commas (default: %(default)s)")
    add(
        "--images", metavar="DIR", help="also fetch Visual Genome's and SWiG's pictures (about 30 GB) to here"
    )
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
    say(f"Next: vlfoil build {shlex.quote(arguments.data)} --out corpus")
