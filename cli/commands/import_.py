"""`vlfoil import`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the benchmark's folder, in its own layout")
    parser.add_argument("--format", required=True, choices=("vl-checklist", "sugarcrepe"))
    parser.add_argument("--out", required=True, metavar="CORPUS", help="the corpus to write")
    parser.add_argument(
        "--image-data",
        metavar="FILE",
        help="Visual Genome's image_data.json, to know which photos are COCO's",
    )


def run(arguments: argparse.Namespace) -> None:
    from ...curation.exchange import import_corpus
    from ..console import print_table, say, warn

    manifest = import_corpus(
        arguments.folder, format=arguments.format, out=arguments.out, image_data=arguments.image_data
    )
    if manifest.cells:
        print_table(["Cell", "Rows"], ([cell, sum(rows.values())] for cell, rows in manifest.cells.items()))
    else:
        print_table(["File", "Rows"], ([name, file["used"]] for name, file in manifest.inputs.items()))
    for name, file in manifest.inputs.items():
        if file["rejected"]:
            warn(f"{name}: left out {file['rejected']:,} records that lack a true or a false caption.")
    say(f"Imported {manifest.rows:,} rows from {len(manifest.inputs):,} files into {arguments.out}.")
    say(f"Fingerprint: {manifest.fingerprint}")
