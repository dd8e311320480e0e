"""`vlfoil filter`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="a built or imported corpus")
    parser.add_argument("--out", required=True, metavar="CORPUS", help="the folder of the new corpus")
    parser.add_argument(
        "--answers",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="leave out the rows that these reviewers failed; one that is a model is named model:NAME",
    )
    parser.add_argument(
        "--only-confirmed", action="store_true", help="also leave out the rows that nobody has read"
    )
    parser.add_argument(
        "--exclude", metavar="FILE", help="row ids, words and pairs to leave out: a text, CSV or JSON file"
    )
    parser.add_argument(
        "--exclude-images",
        metavar="FILE",
        help="photos to leave out: a text, CSV or JSON file; FILE#SPLIT chooses a split",
    )


def run(arguments: argparse.Namespace) -> None:
    from ...curation.filter import REASONS, filter_corpus
    from ...schemas.answers import MODEL, describe_reviewers
    from ..console import print_table, progress_bar, say, warn

    with progress_bar("Filtering") as update:
        manifest = filter_corpus(
            arguments.corpus,
            out=arguments.out,
            answers=arguments.answers,
            exclude=arguments.exclude,
            exclude_images=arguments.exclude_images,
            only_confirmed=arguments.only_confirmed,
            on_message=warn,
            on_progress=update,
        )
    record = manifest.filtered
    if record["removed"]:
        print_table(["Left out", "Rows"], ([REASONS[why], rows] for why, rows in record["removed"].items()))
    if review := record["review"]:
        hint = (
            "" if review["models"] else f" If a model answered, name it {MODEL}NAME in the reviewer column."
        )
        say(f"Recorded as reviewed by {describe_reviewers(review['people'], review['models'])}.{hint}")
    if record["favours"]:
        warn(f"This corpus favours {', '.join(record['favours'])}, whose mistakes chose the rows to read.")
    say(
        f"Wrote {manifest.rows:,} of {record['parent_rows']:,} rows to {arguments.out}."
        f" Fingerprint: {manifest.fingerprint}"
    )
