"""`vlfoil audit`."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...curation.audit.reviewers import Review, Soundness

_ATTACKS = {
    "words": "Words",
    "characters": "Chars",
    "length": "Length",
    "frequency": "Freq.",
    "language_model": "LM",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="a built or imported corpus")
    parser.add_argument(
        "--answers",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="merge the CSV files that `vlfoil review --blind` pages saved, and give the share of sound rows",
    )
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
            answers=arguments.answers,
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
    if found.review:
        _print_review(found.review)


def _print_review(review: "Review") -> None:
    from ...schemas.answers import ANSWERS, describe_reviewers
    from ..console import print_table, say, warn

    def line(name: str, group: "Soundness") -> list[object]:
        sound = group.sound
        return [
            name,
            sound.rows,
            f"{sound.accuracy:.1%}",
            f"{100 * sound.low:.1f} to {100 * sound.high:.1f}",
            *(f"{share:.1%}" for share in group.failures.values()),
            "" if group.agreement is None else f"{group.agreement:.0%}",
        ]

    if overall := review.overall:
        failures = (ANSWERS[answer].split()[0].title() for answer in overall.failures)
        print_table(
            ["Group", "Read", "Sound", "95%", *failures, "Agree"],
            [*(line(*group) for group in review.groups.items()), [], line("overall", overall)],
            title="Blind review, weighted to the corpus",
        )
    names = ", ".join(f"{name} ({count:,})" for name, count in review.reviewers.items())
    say(
        f"{review.rows_read:,} rows were read by {describe_reviewers(review.people, review.models)}: {names}."
    )
    if overall and overall.agreement is not None:
        alpha = "" if overall.alpha is None else f" Krippendorff's alpha is {overall.alpha:.2f}."
        twice = overall.rows_read_twice
        say(f"On the {twice:,} rows that several read, {overall.agreement:.1%} of answers agree.{alpha}")
    if overall and overall.coverage < 0.995:
        warn(f"Overall speaks for {overall.coverage:.0%} of the corpus. Nobody read rows like the rest.")
    if not overall:
        warn("There is no error rate: that takes answers from `vlfoil review --blind`, on a random sample.")
    for remark in review.remarks:
        warn(remark)
