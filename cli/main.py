"""The `vlfoil` program. A command's module has `add_arguments` and `run`, and imports its work in `run`."""

import argparse
import errno
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from ..schemas.errors import OptionError, VlfoilError
from ..schemas.options import suggestion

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
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message.rstrip('.')}. See `{self.prog} --help`.")

    def _check_value(self, action: argparse.Action, value: object) -> None:
        if action.choices is not None and value not in action.choices:
            choices = [str(choice) for choice in action.choices]
            name = "/".join(action.option_strings) or action.metavar or action.dest
            hint = suggestion(str(value), choices)
            raise OptionError(f"{name} takes one of {', '.join(choices)}; not {value!r}.{hint}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and turn each expected failure into one message and an exit code."""
    if argv is not None:
        return _run(argv)
    interrupted = False

    def interrupt(*_: object) -> NoReturn:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)  # so that a scheduler's stop tidies up too
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        return _run(sys.argv[1:])
    except BaseException:
        if not interrupted:  # libraries turn an interrupt into all kinds of errors
            raise
        _fail("interrupted.", _INTERRUPTED)
        os._exit(_INTERRUPTED)  # a normal exit would wait for busy threads


def _run(argv: Sequence[str]) -> int:
    try:
        module, arguments = _parse(list(argv))
        status = module.run(arguments) or 0
        sys.stdout.flush()
        return status
    except VlfoilError as error:
        return _fail(str(error), error.exit_code)
    except BrokenPipeError:  # such as `vlfoil models | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(_describe(error), 1)


def _parse(argv: list[str]) -> tuple[ModuleType, argparse.Namespace]:
    if not argv or argv[0] not in COMMANDS:
        _answer_without_command(argv)
    name, *given = argv
    module = import_module(f".commands.{name.replace('import', 'import_')}", __package__)
    parser = _Parser(prog=f"vlfoil {name}", description=COMMANDS[name], allow_abbrev=False)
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


def _answer_without_command(argv: list[str]) -> NoReturn:
    from .. import __version__

    parser = _Parser(
        prog="vlfoil",
        description="Build a benchmark for vision-language models, and score models on it.",
        epilog="`vlfoil COMMAND --help` lists a command's options.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"vlfoil {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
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


def _describe(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    remedy = " Free some space, and run the command again." if is_full else ""
    return f"{place}{str(error.strerror or error).rstrip('.')}.{remedy}"


def _fail(message: str, exit_code: int) -> int:
    print(f"vlfoil: {message}", file=sys.stderr, flush=True)
    return exit_code
