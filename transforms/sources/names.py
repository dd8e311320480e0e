"""Labels as people mean them, however a file spells them."""

import re
import unicodedata
from functools import lru_cache

_INVISIBLE = dict.fromkeys([*range(9), *range(14, 28), 127, 0xAD, 0x200B, 0xFEFF])
# "FireHydrant" and "TVStand", but not "iPhone", "McDonald's", "TVs" or a slip such as "mAN".
_HUMP = re.compile(r"(?<=[A-Za-z][a-z])(?<!Mc)(?=[A-Z][a-z]|[A-Z]{2,}\b)|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ONE_WORD = re.compile(r"(?i)\b(mac ?book|play ?station|you ?tube|fed ?ex|wi ?fi|go ?pro|air ?pod)(?=s?\b)")
_HYPHENATED = re.compile(r"\w+(?:-+\w+)+")
# "t-shirt", "jack-o-lantern", "f-16", "yo-yo", "hi-fi" and "pick-up" need their hyphens.
_NEEDS_HYPHEN = re.compile(r"(^|-)\w(-|$)|\d|^\w\w-\w\w$|-(up|in|on|out|off)$")
_INITIAL = re.compile(r"\b(t(?= ?shirts?\b)|x(?= ?rays?\b)) ?")
_PLAIN = re.compile(r"(?!.*(?:shirt|ray))[a-z]+(?: [a-z]+)*")  # most names, which need no work
# As PASCAL VOC and LVIS spell them.
_ODD_CLASSES = {
    "diningtable": "dining table",
    "pottedplant": "potted plant",
    "tvmonitor": "tv monitor",
    "monitor (computer equipment) computer monitor": "computer monitor",
}


@lru_cache(maxsize=1 << 12)
def clean(label: str) -> str:
    """A label in lower case and composed form, with single spaces and no control characters."""
    return " ".join(unicodedata.normalize("NFC", label.translate(_INVISIBLE).lower()).split())


def phrase(label: str) -> str:
    """A clean label whose words are apart: `on_top_of` and `onTopOf` are "on top of"."""
    label = label.replace("_", " ")
    if not label.islower():
        label = _ONE_WORD.sub(lambda found: found[0].lower(), label)
        label = _HUMP.sub(" ", label)
    return clean(label)


def noun(label: str) -> str:
    """A thing's name: `fire-hydrant` is "fire hydrant", and `bow_(weapon)` is "bow (weapon)"."""
    if _PLAIN.fullmatch(label):
        return _ODD_CLASSES.get(label, label)
    name = phrase(label)
    if "-" in name:
        name = _HYPHENATED.sub(
            lambda found: found[0] if _NEEDS_HYPHEN.search(found[0]) else found[0].replace("-", " "), name
        )
    if "(" in name:
        name = name.replace("(", " (").replace("( ", "(").replace(" )", ")")
    name = " ".join(_INITIAL.sub(r"\1-", name).split())
    return _ODD_CLASSES.get(name, name)
