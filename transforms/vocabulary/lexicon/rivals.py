"""The words that the picture checks offer in place of a label."""

from functools import cache

from . import lists, scales, wordnet
from .attributes import read_attribute
from .nouns import Trust, read_noun
from .senses import noun_senses


@cache
def colors_of(attribute: str) -> list[str]:
    word = read_attribute(attribute).word
    return sorted(value for scale, value in word.meaning if scale == "color") if word else []


@cache
def rival_attributes(attribute: str) -> list[str]:
    """The plainest word of each value that excludes the attribute."""
    word, known = read_attribute(attribute).word, scales.scales()
    meaning = word.meaning if word else frozenset()
    values = [
        (name, value)
        for name in sorted({name for name, _ in meaning} & known.keys())
        for value in known[name]["values"]
    ]
    contrasts = scales.contrasts([meaning, *(frozenset({value}) for value in values)])
    return sorted(
        {
            lists.split(known[name]["values"][value])[0]
            for (name, value), contrast in zip(values, contrasts[scales.Stance.PERSON, 0, 1:], strict=True)
            if contrast == scales.Contrast.EXCLUDE
        }
    )


@cache
def rival_nouns(noun: str) -> list[str]:
    """Everyday nouns, lookalikes too, but none that could be true of the same thing: not "car" for "taxi"."""
    names, kinds = _names_and_kinds(noun)

    def differs(other: str) -> bool:
        other_names, other_kinds = _names_and_kinds(other)
        return not (names & other_kinds or other_names & kinds)

    return sorted(filter(differs, lists.listed("nouns", "everyday", "words")))


@cache
def _names_and_kinds(noun: str) -> tuple[set[int | str], set[int | str]]:
    """A noun's senses and its last word; and those with all that WordNet puts above them."""
    word = read_noun(noun, trust=Trust.CLASS).word
    senses = noun_senses(word.lemma) if word and word.lemma else ()
    names: set[int | str] = {*senses, (word.concept if word else noun).rpartition(" ")[2]}
    return names, names.union(*map(wordnet.lineage, senses))
