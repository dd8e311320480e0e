"""Tell Beam's options from mistyped ones. Beam is imported only when there is one to tell."""

import argparse
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import NoReturn

from ..schemas.errors import OptionError
from ..schemas.options import suggestion
from .logs import quiet_beam


def check_flags(arguments: Sequence[str], own_flags: Collection[str]) -> None:
    """Refuse all but Beam's flags and their values."""
    for flag in arguments:  # a slip in one of ours is told at once
        if flag.startswith("--") and "_" not in flag and get_close_matches(flag, own_flags, cutoff=0.9):
            raise OptionError(f"unknown option {flag}.{suggestion(flag, own_flags)}")
    known = set(_beams_parser()._option_string_actions) if arguments else set()
    takes_value = False
    for argument in arguments:
        flag, equals, _ = argument.partition("=")
        if flag in known:
            takes_value = not equals
        elif flag.startswith("-"):
            raise OptionError(f"unknown option {flag}.{_hint(flag, own_flags, known)}")
        elif takes_value:
            takes_value = False
        else:
            raise OptionError(f"unexpected argument {argument!r}. Lists take commas, as in --sources vg,vaw.")


def keywords_as_flags(keywords: Mapping[str, object], own_keywords: Collection[str]) -> list[str]:
    """Spell a Python caller's Beam options as on the command line."""
    beams = _beams_parser()._option_string_actions if keywords else ()
    known = {flag[2:] for flag in beams if "-" not in flag[2:]}
    flags = []
    for keyword, given in keywords.items():
        if keyword not in known:
            raise OptionError(f"unknown option {keyword}.{_hint(keyword, own_keywords, known)}")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                flags.append(f"--{keyword}" if value is True else f"--{keyword}={value}")
    return flags


def parse_flags(flags: Sequence[str]) -> dict[str, object]:
    """The options that differ from their defaults. Beam itself passes over what it can't parse."""
    parser = _beams_parser()
    defaults = vars(parser.parse_args([]))
    return {name: value for name, value in vars(parser.parse_args(flags)).items() if value != defaults[name]}


@quiet_beam()
def _beams_parser() -> argparse.ArgumentParser:
    from apache_beam.options.pipeline_options import PipelineOptions

    def refuse(message: str) -> NoReturn:
        raise OptionError(f"{message}.")

    parsers: list[argparse.ArgumentParser] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)
    parsers[0].error = refuse  # type: ignore[method-assign]
    return parsers[0]


def _hint(mistyped: str, own: Collection[str], beams: Collection[str]) -> str:
    # Among Beam's two hundred, only a very near one is likely to be meant.
    dashes = mistyped[: len(mistyped) - len(mistyped.lstrip("-"))]
    underscored = dashes + mistyped.lstrip("-").replace("-", "_")
    if underscored in beams:
        return f" Did you mean {underscored}?"
    return suggestion(mistyped, [*own, *get_close_matches(mistyped, beams, cutoff=0.8)])
