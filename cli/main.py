"""The `vlfoil` program. A command's module has `add_arguments` and `run`, and imports its work in `run`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from ..schemas.errors import VlfoilError

COMMANDS = {
    "download": "fetch the official annotation files",
    "build": "turn annotations into a corpus",
    "audit": "test whether a corpus can be solved from its text",
    "review": "write a page of sample rows to read",
    "score": "score a model on a corpus",
    "models": "list the model families",
    "report": "write the analysis of one or more runs",
    "explain": "draw where a model looks for a word",
    "export": "write a corpus in another layout",
    "import": "read another benchmark as a corpus",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="vlfoil", allow_abbrev=False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if argv[:1] == [name]:
            module = import_module(f".commands.{name.replace('import', 'import_')}", __package__)
            module.add_arguments(command)
    arguments = parser.parse_args(argv)
    try:
        return module.run(arguments) or 0
    except VlfoilError as error:
        print(f"vlfoil: {error}", file=sys.stderr)
        return error.exit_code
