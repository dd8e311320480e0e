"""`vlfoil why`."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...curation.why import Example, WordAccount

_SPELLINGS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="a built corpus")
    parser.add_argument(
        "word", metavar="WORD", nargs="*", help="a label or word (default: those without rows)"
    )
    parser.add_argument(
        "--limit", type=int, default=20, metavar="N", help="labels to list without a WORD (20)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the text")


def run(arguments: argparse.Namespace) -> None:
    import msgspec

    from ...curation.why import why
    from ..console import print_table, say

    found = why(arguments.corpus, " ".join(arguments.word) or None, limit=arguments.limit)
    if arguments.json:
        print(msgspec.json.format(msgspec.json.encode(found)).decode())
    elif found.asked:
        say("\n\n".join("\n".join(_told(account)) for account in found.words))
    elif found.words:
        rows = [
            (next(iter(account.labels)), account.role, _chief_cause(account), account.read)
            for account in found.words
        ]
        print_table(
            ["label", "read as", "chief cause", "times read"],
            rows,
            "The commonest labels that gave no row",
            text_columns=3,
        )
        say(f"`vlfoil why {arguments.corpus} WORD` explains one.")
    else:
        say("Every label gave rows.")


def _chief_cause(account: "WordAccount") -> str:
    if account.word is None:
        return "unreadable"
    return account.dropped[0].rule if account.dropped else "it fills no slot"


def _shown(example: "Example") -> str:
    captions = " / ".join(f'"{caption}"' for caption in (example.positive, example.negative) if caption)
    return f"{captions} on {example.image}"


def _told(account: "WordAccount") -> list[str]:
    spellings = ", ".join(
        f'"{label}" {times:,}' for label, times in list(account.labels.items())[:_SPELLINGS]
    )
    name = account.word or next(iter(account.labels))
    lines = [
        f"{name} ({account.role})",
        f"Read {account.read:,} times: {spellings}.",
        f"Taken to mean: {account.meaning}.",
    ]
    if account.word is None:
        return [*lines, "It gave no rows. words.json can rename it."]
    cells = ", ".join(f"{cell} {rows:,}" for cell, rows in account.cells.items())
    lines += [
        f"Rows: {account.rows:,}{f' ({cells})' if cells else ''}.",
        *(f"  {_shown(row)}" for row in account.examples),
    ]
    for drop in account.dropped:
        lines += [
            f"{drop.rule} dropped {drop.count:,} {drop.unit}. {drop.sentence}",
            f"  {_shown(drop.example)}",
        ]
    return lines
