"""Find a command's module, and parse its arguments. A module has `add_arguments` and `run`."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from ..schemas.errors import OptionError
from ..schemas.options import suggestion


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message.rstrip('.')}. See `{self.prog} --help`.")

    def _check_value(self, action: argparse.Action, value: object) -> None:
        if action.choices is not None and value not in action.choices:
            choices = [str(choice) for choice in action.choices]
            name = "/".join(action.option_strings) or action.metavar or action.dest
            hint = suggestion(str(value), choices)
            raise OptionError(f"{name} takes one of {', '.join(choices)}; not {value!r}.{hint}")


def parse(argv: list[str], summaries: Mapping[str, str]) -> tuple[ModuleType, argparse.Namespace]:
    if not argv or argv[0] not in summaries:
        _answer_without_command(argv, summaries)
    name, *given = argv
    module = import_module(f".commands.{name.replace('import', 'import_')}", __package__)
    parser = _Parser(prog=f"vlfoil {name}", description=summaries[name], allow_abbrev=False)
    module.add_arguments(parser)
    own_flags = list(parser._option_string_actions)
    # A module with `check_other_flags` passes flags on. Checked first, as a typo hides a required flag.
    check_other_flags = getattr(module, "check_other_flags", _refuse_flags)
    typed = [word.partition("=")[0] for word in given[: given.index("--") if "--" in given else None]]
    if not {"-h", "--help"} & set(typed):
        check_other_flags(
            [flag for flag in typed if flag.startswith("--") and flag not in own_flags], own_flags
        )
    arguments, others = parser.parse_known_args(given)
    check_other_flags(others, own_flags)
    arguments.command = name
    if others:
        arguments.other_flags = others
    return module, arguments


def _answer_without_command(argv: list[str], summaries: Mapping[str, str]) -> NoReturn:
    from .. import __version__

    parser = _Parser(
        prog="vlfoil",
        description="Build a benchmark for vision-language models, and score models on it.",
        epilog="`vlfoil COMMAND --help` lists a command's options.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"vlfoil {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in summaries.items():
        commands.add_parser(name, help=summary)
    _refuse_flags(parser.parse_known_args(argv[:1])[1], ["--help", "--version"])
    parser.print_help(sys.stderr)
    raise OptionError("name a command.")


def _refuse_flags(arguments: Sequence[str], own_flags: Sequence[str]) -> None:
    for argument in arguments:
        flag = argument.partition("=")[0]
        if flag.startswith("-"):
            raise OptionError(f"unknown option {flag}.{suggestion(flag, own_flags)}")
        raise OptionError(f"unexpected argument {argument!r}.")
