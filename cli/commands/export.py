"""`vlfoil export`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="a built or imported corpus")
    parser.add_argument("--format", required=True, choices=("vl-checklist", "sugarcrepe", "negclip", "hf"))
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument(
        "--split", choices=("test", "train", "all"), help="default: train for negclip, all for hf, else test"
    )
    parser.add_argument(
        "--images",
        action="append",
        metavar="[PREFIX=]DIR",
        help="hf embeds these pictures, and negclip gives their full paths; may be repeated",
    )
    parser.add_argument(
        "--skip-missing", action="store_true", help="leave out rows whose picture is missing, and their twins"
    )


def run(arguments: argparse.Namespace) -> None:
    from ...curation.exchange import export
    from ..console import progress_bar, say, warn

    with progress_bar("Exporting") as update:
        done = export(
            arguments.corpus,
            format=arguments.format,
            out=arguments.out,
            split=arguments.split,
            images=arguments.images,
            skip_missing=arguments.skip_missing,
            on_progress=update,
        )
    if done.skipped:
        warn(f"Left out {done.skipped:,} rows whose picture, or whose twin's, is missing or unreadable.")
    if done.without_hard_image:
        warn(
            f"{done.without_hard_image:,} lines have an empty neg_image, as no other photo has their false"
            " caption. NegCLIP's own loader fails on those: build with mirrored sampling, or see"
            " docs/publishing.md."
        )
    pictures = f" and {done.pictures:,} pictures" if done.pictures else ""
    say(f"Wrote {done.rows:,} rows (split: {done.split}){pictures} to {done.folder}.")
    say(f"Fingerprint: {done.fingerprint}")
