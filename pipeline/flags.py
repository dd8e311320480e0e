"""Tell Beam's options from mistyped ones, without the second or two that importing Beam takes."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ..schemas.errors import OptionError, SetupError
from ..schemas.options import suggestion

_DECLARATION = re.compile(r"""argument\(\s*((?:['"]--[\w-]+['"],\s*)+)""")


@cache
def beam_flags() -> frozenset[str]:
    """The flags that Beam's source declares."""
    beam = find_spec("apache_beam")
    if not beam or not beam.origin:
        raise SetupError("Apache Beam is not installed. Install vlfoil again with pip.")
    source = Path(beam.origin).with_name("options") / "pipeline_options.py"
    declarations = _DECLARATION.findall(source.read_text(encoding="utf-8"))
    return frozenset(re.findall(r"--[\w-]+", " ".join(declarations)))


def check_flags(arguments: Sequence[str], own_flags: Collection[str]) -> None:
    """Refuse all but Beam's flags and their values."""
    takes_value = False
    for argument in arguments:
        flag, equals, _ = argument.partition("=")
        if flag in beam_flags():
            takes_value = not equals
        elif flag.startswith("-"):
            raise OptionError(f"unknown option {flag}.{_hint(flag, own_flags, beam_flags())}")
        elif takes_value:
            takes_value = False
        else:
            raise OptionError(f"unexpected argument {argument!r}. Lists take commas, as in --sources vg,vaw.")


def keywords_as_flags(keywords: Mapping[str, object], own_keywords: Collection[str]) -> list[str]:
    """Spell a Python caller's Beam options as on the command line."""
    known = {flag[2:] for flag in beam_flags() if "-" not in flag[2:]}
    flags = []
    for keyword, given in keywords.items():
        if keyword not in known:
            raise OptionError(f"unknown option {keyword}.{_hint(keyword, own_keywords, known)}")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                flags.append(f"--{keyword}" if value is True else f"--{keyword}={value}")
    return flags


def _hint(mistyped: str, own: Collection[str], beams: Collection[str]) -> str:
    # Among Beam's two hundred, only a very near one is likely to be meant.
    dashes = mistyped[: len(mistyped) - len(mistyped.lstrip("-"))]
    underscored = dashes + mistyped.lstrip("-").replace("-", "_")
    if underscored in beams:
        return f" Did you mean {underscored}?"
    return suggestion(mistyped, [*own, *get_close_matches(mistyped, beams, cutoff=0.8)])
