"""The `--exclude` file: words, pairs of words and row ids, one a line."""

import re

from ..schemas.errors import InputError
from ..transforms.batches import Exclusions

_ROW_ID = re.compile(r"[0-9a-f]{20}")
_BETWEEN_WORDS = re.compile(r"<?[-=]>|[/,;|\t→↔]")
_COMMENT = re.compile(r"(?:^|\s)#.*")


def parse_exclusions(text: str, path: str) -> Exclusions:
    """A pair is left out in both directions."""
    words, pairs, ids = set(), set(), set()
    for number, line in enumerate(text.lower().splitlines(), start=1):
        fields = (
            " ".join(field.split()).strip("\"'“” ") for field in _BETWEEN_WORDS.split(_COMMENT.sub("", line))
        )
        match [field for field in fields if field]:
            case []:
                pass
            case [*row_ids] if all(map(_ROW_ID.fullmatch, row_ids)):
                ids.update(row_ids)
            case [word]:
                words.add(word)
            case [first, second]:
                pairs.update([(first, second), (second, first)])
            case _:
                remedy = "Write one word, one pair such as red/green, or one row id on each line"
                raise InputError(path, f"line {number}", f"{line.strip()!r} has more than two parts", remedy)
    return Exclusions(frozenset(words), frozenset(pairs), frozenset(ids))
