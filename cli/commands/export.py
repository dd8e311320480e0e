"""`vlfoil export`."""

import argparse

FORMATS = ("lmms-eval", "vlmevalkit", "mteb", "vl-checklist", "sugarcrepe", "negclip", "hf")
_NAMED = 5  # of the faulty pictures


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="a built or imported corpus")
    parser.add_argument("--format", required=True, choices=FORMATS)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument(
        "--split", choices=("test", "train", "all"), help="default: train for negclip, all for hf, else test"
    )
    parser.add_argument(
        "--images",
        action="append",
        metavar="[PREFIX=]DIR",
        help="the pictures, for hf and the harnesses to embed and for negclip to name; may be repeated",
    )
    parser.add_argument(
        "--skip-missing", action="store_true", help="leave out rows whose picture is missing, and their twins"
    )
    parser.add_argument(
        "--exclude-images",
        metavar="FILE[#SPLIT]",
        help="leave out the photos in this text, CSV or JSON file",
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
            exclude_images=arguments.exclude_images,
            on_progress=update,
            on_message=warn,
        )
    for fault in done.faults[:_NAMED]:
        warn(f"{fault}.")
    if done.skipped:
        cause = "missing, unreadable or not as annotated"
        warn(f"Left out {done.skipped:,} rows whose picture, or whose twin's, is {cause}.")
    if done.excluded:
        warn(f"Left out {done.excluded:,} rows on listed photos, twins included.")
    if done.flipped_left_out:
        remedy = (
            "Give --images to write them"
            if arguments.format == "negclip"
            else "This layout holds no pictures"
        )
        warn(f"Left out {done.flipped_left_out:,} rows on flipped pictures, twins included. {remedy}.")
    if done.without_hard_image:
        warn(
            f"{done.without_hard_image:,} lines have an empty neg_image, as no other photo has their false"
            " caption. NegCLIP's own loader fails on those: build with mirrored sampling, or see"
            " docs/exchange.md."
        )
    pictures = f" and {done.pictures:,} pictures" if done.pictures else ""
    say(f"Wrote {done.rows:,} rows (split: {done.split}){pictures} to {done.folder}.")
    say(f"Fingerprint: {done.fingerprint}")
