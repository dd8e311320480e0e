"""Load the small files that the readers and the lexicon need."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import IO, Any, TypeVar

import msgspec

from ...schemas.errors import InputError
from . import faults, hake, scenes, swig, vaw, vg
from .abstracts import parse_abstract
from .archives import read_members
from .context import Context
from .plan import Plan
from .records import Records, collector_paused, decode_records, decoder_of
from .splitter import ARRAY, read_chunks
from .table import clean
from .tally import Tally, check_rejections

T = TypeVar("T")
_MAX_BYTES = 64 << 20
_WORDS_FORM = 'Write it as {"classes": {"state": ["ripe", "unripe"]}, "opposites": [["ripe", "unripe"]]}'
_Types = dict[str, list[str]]


def load_context(plan: Plan, open_file: Callable[[str], IO[bytes]]) -> tuple[Context, dict[str, Tally]]:
    """Read the plan's side files, and account for the records of each."""
    loader, tallies = _Loader(), {}
    for file in plan.side_files:
        with open_file(file.name) as stream, collector_paused():
            (tally, *_) = read_members(stream, file.name, file.role, partial(loader.load, file.role))
        check_rejections(file.name, tally.read, len(tally.rejected), next(iter(tally.rejected), None))
        tallies[file.name] = tally
    types = vaw.types_of_words(loader.types)
    loader.set_words(attribute_types=types, attribute_kinds=vaw.kinds_of_words(types, loader.parent_types))
    return loader.context, tallies


class _Loader:
    def __init__(self) -> None:
        self.context = Context()
        self.types: _Types = {}
        self.parent_types: _Types = {}

    def set_words(self, **words: Any) -> None:
        self.context.words = replace(self.context.words, **words)

    def load(self, role: str, stream: IO[bytes], name: str) -> Iterator[Tally]:
        tally, context, words = Tally(), self.context, self.context.words
        match role:
            case "image_data.json":
                repeats = vg.index_images(_image_chunks(stream, name, tally), context)
                tally.note("repeated_image_id", repeats)
            case "object_alias.txt":
                self.set_words(object_aliases=tuple(sorted(_lines(stream, name, _aliases, tally))))
            case "relationship_alias.txt" | "predicate_alias.txt":
                groups = {*words.predicate_aliases, *_lines(stream, name, _aliases, tally)}
                self.set_words(predicate_aliases=tuple(sorted(groups)))
            case "imsitu_space.json":
                space = _document(stream, name, swig.Space, tally)
                context.noun_glosses = {noun: entry.gloss for noun, entry in space.nouns.items()}
                context.frames = {
                    clean(verb): parse_abstract(clean(verb), entry.abstract, {*entry.order, *entry.roles})
                    for verb, entry in space.verbs.items()
                }
            case "attribute_types.json":
                self.types = _document(stream, name, _Types, tally)
            case "attribute_parent_types.json":
                self.parent_types = _document(stream, name, _Types, tally)
            case "hico_hoi_list.txt":
                context.interactions = dict(_lines(stream, name, hake.parse_interaction, tally))
            case "Part_State_76.txt":
                listed = _lines(stream, name, hake.parse_part_state, tally)
                if tally.rejected:  # states go by their line's number, so one lost line shifts the rest
                    problem = "the line is not of the form `hand: hold`"
                    raise InputError(name, tally.rejected[0].place, problem, faults.FETCH_AGAIN)
                context.part_states = {part: tuple(s for p, s in listed if p == part) for part, _ in listed}
            case "words.json":
                own = _document(stream, name, scenes.OwnWords, tally, _WORDS_FORM)
                kinds = {clean(word): kind for kind, members in own.classes.items() for word in members}
                opposites = {*words.own_opposites, *(tuple(map(clean, group)) for group in own.opposites)}
                self.set_words(own_kinds={**words.own_kinds, **kinds}, own_opposites=tuple(sorted(opposites)))
        yield tally


def _image_chunks(stream: IO[bytes], name: str, tally: Tally) -> Iterator[Records[vg.Image]]:
    for records in read_chunks(stream, name, ARRAY, partial(decode_records, name, vg.Image, ARRAY)):
        yield records
        tally.add(records.tally)
        tally.check_start(name)


def _whole(stream: IO[bytes], name: str) -> tuple[bytes, int]:
    """A small file's text, and where it starts."""
    text = stream.read(_MAX_BYTES + 1)
    start = faults.start_of_text(name, text[: faults.HEAD_BYTES])
    if len(text) > _MAX_BYTES:
        raise InputError(name, "", f"the file is larger than {_MAX_BYTES >> 20} MB", faults.WRONG_FILE)
    faults.check_utf8(name, text)
    return text[start:], start


def _document(stream: IO[bytes], name: str, shape: Any, tally: Tally, remedy: str = faults.WRONG_FILE) -> Any:
    text, start = _whole(stream, name)
    tally.read += 1
    try:
        return decoder_of(shape).decode(text)
    except msgspec.ValidationError as error:
        raise InputError(name, "", f"the content is not as expected ({error})", remedy) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise faults.unreadable_json(name, text, start, error) from None


def _lines(stream: IO[bytes], name: str, parse: Callable[[str], T | None], tally: Tally) -> list[T]:
    entries = []
    for number, line in enumerate(_whole(stream, name)[0].splitlines(), 1):
        if text := line.decode(errors="replace").strip():
            tally.read += 1
            if (entry := parse(text)) is None:
                tally.reject(name, f"line {number}", "the line is not in this file's form", line)
            else:
                entries.append(entry)
    return entries


def _aliases(line: str) -> tuple[str, ...] | None:
    if line.startswith(("[{", '{"')):
        return None
    # A spreadsheet saves the list with semicolons, tabs or quotes.
    words = (clean(word).strip('" ') for word in re.split(r"[,;\t]", line))
    return tuple(filter(None, words)) or None
