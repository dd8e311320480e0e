"""`words.json`: what a user says of their field's words."""

from typing import Annotated

from msgspec import Meta, Struct

from ...schemas.taxonomy import ATTRIBUTE_KINDS
from .archives import unpacked_name
from .context import Context
from .listing import SourceFolder
from .names import clean, noun, phrase
from .side_file import SideFile
from .source import InputFile

NAME = "words.json"
_FORM = (
    'Write it with any of these keys: {"classes": {"state": ["ripe", "unripe"]}, "opposites": [["ripe", '
    '"unripe"]], "rename": {"0": "waterhemp"}, "same": [["corn", "maize"]], "different": [["weed", "crop"]]}'
)
_Group = Annotated[list[str], Meta(min_length=2)]


class OwnWords(Struct, forbid_unknown_fields=True):
    classes: dict[str, list[str]] = {}
    opposites: list[_Group] = []
    rename: dict[str, str] = {}
    same: list[_Group] = []
    different: list[_Group] = []

    def __post_init__(self) -> None:
        if unknown := self.classes.keys() - ATTRIBUTE_KINDS:
            raise ValueError(f"the class {min(unknown)!r} is none of {', '.join(ATTRIBUTE_KINDS)}")
        words = [word for listed in self.classes.values() for word in set(map(phrase, listed))]
        if len(set(words)) < len(words):
            raise ValueError(f"{max(sorted(words), key=words.count)!r} is in two classes")
        if blank := [old for old, new in self.rename.items() if not clean(new)]:
            raise ValueError(f"{blank[0]!r} is renamed to nothing")
        for same in self.same:
            for different in self.different:
                if len(both := sorted(set(map(noun, same)) & set(map(noun, different)))) > 1:
                    raise ValueError(f"{both[0]!r} and {both[1]!r} are both the same and different")


def is_named(path: str) -> bool:
    return unpacked_name(path).rpartition("/")[2] == NAME


def files_for(folder: SourceFolder) -> list[InputFile]:
    """The file in DATA, which is for every source, and those anywhere in the source's own folder."""
    paths = [path for path in folder.documents if is_named(path) and "/" in path]
    owners = dict.fromkeys(paths, folder.name) | {NAME + ending: "" for ending in ("", ".gz", ".zip")}
    sizes = folder.data.sizes
    return [
        InputFile(path, sizes[path], owner, "", NAME, NAME) for path, owner in owners.items() if path in sizes
    ]


def load(file: SideFile, context: Context) -> None:
    own, words = file.document(OwnWords, _FORM), context.words
    renames = context.renames.setdefault(file.source, {})
    renames.update({noun(old): noun(new) for old, new in own.rename.items()})

    def nouns(groups: list[list[str]]) -> set[tuple[str, ...]]:
        return {tuple(renames.get(name, name) for name in map(noun, group)) for group in groups}

    kinds = {phrase(word): kind for kind, members in own.classes.items() for word in members}
    opposites = {tuple(map(phrase, group)) for group in own.opposites}
    context.set_words(
        own_kinds={**words.own_kinds, **kinds},
        own_opposites=tuple(sorted({*words.own_opposites, *opposites})),
        own_same=tuple(sorted({*words.own_same, *nouns(own.same)})),
        own_different=tuple(sorted({*words.own_different, *nouns(own.different)})),
    )
