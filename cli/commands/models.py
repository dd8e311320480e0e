"""`vlfoil models`"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command has no options."""


def run(arguments: argparse.Namespace) -> None:
    from ...models.families import models
    from ..console import say

    # Not a table: an address that is folded into a column can't be copied.
    for family in models():
        say(family.name)
        for label, lines in (
            ("--model", family.usage),
            ("needs", [family.needs]),
            ("weights", family.weights),
            ("closed", [family.closed] if family.closed else []),
        ):
            for number, line in enumerate(lines):
                say(f"  {'' if number else label:<9}{line}")
        say("")
    say("NAME is a Hugging Face name, and FOLDER a model saved with save_pretrained.")
