"""The licence and credit that a user gives a source."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from msgspec.structs import replace

from ...schemas.errors import OptionError
from ...schemas.manifest import Terms
from .plan import Plan

Given: TypeAlias = str | Sequence[str] | Mapping[str, str] | None


def terms_with(plan: Plan, licence: Given = None, credit: Given = None) -> dict[str, Terms]:
    """The plan's terms, and those given as `[SOURCE=]TEXT`. These add to a published source's own."""
    terms = dict(plan.terms)
    for option, given in (("licence", licence), ("credit", credit)):
        for source, text in _by_source(plan, option, given):
            known = terms.get(source, Terms(title=source))
            terms[source] = replace(
                known, **{option: "; ".join(filter(None, (getattr(known, option), text)))}
            )
    return terms


def _by_source(plan: Plan, option: str, given: Given) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs = [
            _split(plan, option, entry) for entry in ([given] if isinstance(given, str) else given or ())
        ]
    for source, text in pairs:
        if source not in plan.sources:
            raise OptionError(
                f"--{option}: no source is named {source!r}. There are: {', '.join(plan.sources)}."
            )
        if not text.strip():
            raise OptionError(f"--{option} for {source} is empty.")
    return [(source, " ".join(text.split())) for source, text in pairs]


def _split(plan: Plan, option: str, entry: str) -> tuple[str, str]:
    source, equals, text = entry.partition("=")
    # An address in the text may hold an equals sign too.
    if equals and (source.strip() in plan.sources or not set(source.strip()) & set(" /?:")):
        return source.strip(), text
    own = [name for name in plan.sources if name not in plan.terms] or plan.sources
    if len(own) > 1:
        raise OptionError(
            f"--{option} could be for {' or '.join(own)}. Write it as --{option} '{own[0]}={entry}'."
        )
    return own[0], entry
