"""Turn an imSitu abstract ("an AGENT pours a LIQUID into a CONTAINER") into links between two roles."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from .swig_verbs import CORRECTIONS, NEEDS_COMPLEMENT, OBJECT_IS_OPTIONAL

PLACE = "place"
_TOKEN = re.compile(r"([A-Z][A-Z0-9]+)([a-z]*)(['\u2019]s?)?|[A-Za-z]+(?:/[a-z]+)*")
_ASIDE = re.compile(r"\([^()]*\)")
_FILLERS = frozenset({"a", "an", "the", "then", "its", "his", "her", "their", "is", "are"})
_USING = frozenset({"use", "uses", "used", "using", "by using"})
_PREPOSITION = re.compile("against|along|at|for|from|in|into|on|onto|over|through|to|towards?|under")


class Link(NamedTuple):
    predicate: str
    reads_alone: bool  # "man pouring water" does; "man putting into box" is only a hint for the screens


class Frame(NamedTuple):
    verb: str
    subject: str | None  # the role that does it
    links: Mapping[str, Link]  # by the other role


class _Mention(NamedTuple):
    lead: list[str]  # the words since the last role, without articles
    role: str
    possessive: bool


def parse_abstract(verb: str, abstract: str, roles: Collection[str]) -> Frame:
    """Find the subject, and how the verb reaches each other role. What is not understood gives no link."""
    mentions = list(_mentions(abstract))
    # No subject in "it rains", nor in "the VICTIM's PART ails".
    if not mentions or mentions[0].lead or mentions[0].possessive or mentions[0].role not in roles:
        return Frame(verb, None, {})
    subject = mentions[0].role
    others = set(roles) - {subject, PLACE}  # some words in capitals are no role of their verb
    leads = {role: lead for role, lead in _leads(mentions[1:]).items() if role in others}
    transitive = any(lead in ("", "up") for lead in leads.values())
    stands_alone = verb in OBJECT_IS_OPTIONAL if transitive else verb not in NEEDS_COMPLEMENT
    # In "adjusts an ITEM's FEATURE" neither role is plainly the thing adjusted.
    owners = {mention.role for mention in mentions if mention.possessive}

    links = {}
    for role, lead in leads.items():
        if lead in ("", "up"):
            links[role] = Link(verb, not owners)
        elif lead in _USING or lead == "with":
            links[role] = Link(f"{verb} with", stands_alone or not transitive)
        elif _PREPOSITION.fullmatch(lead):  # after an object it tells where the object is, not the subject
            links[role] = Link(f"{verb} {lead}", not transitive)
    if PLACE in roles and subject != PLACE:
        links[PLACE] = Link(f"{verb} in", stands_alone)
    for role, particle in CORRECTIONS.get(verb, {}).items():
        if role in roles and role != subject:
            guess = links.get(role, Link(verb, False)).predicate
            links[role] = Link(guess, False) if particle is None else Link(f"{verb} {particle}".strip(), True)
    return Frame(verb, subject, links)


def _mentions(abstract: str) -> Iterator[_Mention]:
    lead: list[str] = []
    for token in _TOKEN.finditer(_ASIDE.sub(" ", abstract)):
        capitals, ending, possessive = token.groups()
        # "AGENTs" is a role, but "PARACHUTEd" is the verb.
        if capitals and ending in ("", "s"):
            yield _Mention(lead, capitals.lower(), bool(possessive))
            lead = []
        elif (word := token[0].lower().split("/")[0]) not in _FILLERS:
            lead.append(word)


def _leads(mentions: list[_Mention]) -> dict[str, str]:
    """The words that lead to each role, without the verb itself."""
    leads: dict[str, str] = {}
    verb_passed = False
    for lead, role, _ in mentions:
        if not verb_passed and " ".join(lead) not in _USING:  # else "uses a TOOL to dig a HOLE"
            lead, verb_passed = lead[2:] if lead[:1] == ["to"] else lead[1:], True
        leads.setdefault(role, " ".join(lead))
    return leads
