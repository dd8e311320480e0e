"""`vlfoil audit`."""

import argparse

_ATTACKS = {
    "words": "Words",
    "characters": "Chars",
    "length": "Length",
    "frequency": "Freq.",
    "language_model": "LM",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="a built or imported corpus")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the tables")
    parser.add_argument("--split", choices=("test", "train", "all"), default="test", help="default: test")
    parser.add_argument(
        "--language-model", metavar="NAME", help="also ask a causal model, such as distilbert/distilgpt2"
    )
    parser.add_argument(
        "--language-model-rows",
        type=int,
        default=500,
        metavar="N",
        help="rows that it reads of each cell (500)",
    )


def run(arguments: argparse.Namespace) -> None:
    import msgspec

    from ...curation.audit import audit
    from ...curation.groups import group_label
    from ..console import print_table, progress_bar, say

    with progress_bar("Attacking the text") as update:
        found = audit(
            arguments.corpus,
            split=arguments.split,
            language_model=arguments.language_model,
            language_model_rows=arguments.language_model_rows,
            on_progress=update,
        )
    if arguments.json:
        print(msgspec.json.format(msgspec.json.encode(found)).decode())
        return

    groups = {
        group_label(section, name): group
        for section in ("cells", "swaps", "subsets")
        for name, group in getattr(found, section).items()
    }
    attacks = next(iter(groups.values())).attacks
    print_table(
        ["Group", "Rows", *(_ATTACKS[name] for name in attacks), "Shortcut"],
        (
            [name, group.rows, *(f"{share:.1%}" for share in group.attacks.values()), "yes" * group.shortcut]
            for name, group in groups.items()
        ),
        title="Accuracy without the image (chance is 50.0%)",
    )
    print_table(
        ["Group", "Commonest pair", "Share", "Pairs", "Identical", "Repeated", "Case"],
        (
            [
                name,
                " / ".join(words or "-" for words in group.commonest_pair),
                f"{group.commonest_pair_share:.1%}",
                group.word_pairs,
                group.identical_captions,
                group.repeated_rows,
                group.case_differences,
            ]
            for name, group in groups.items()
        ),
        title="Word pairs, and rows with a plain fault",
        text_columns=2,
    )
    say(f"{found.rows:,} rows (split: {found.split}) of corpus {found.fingerprint}.")
    say(f"Verdict: {found.verdict}. {found.explanation}")
