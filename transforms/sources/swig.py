"""SWiG and imSitu: a verb for each image, and each annotator's noun for each of its roles."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
from msgspec import Struct
from numpy.typing import NDArray

from ...schemas.facts import Fact
from ...schemas.manifest import Terms
from ..batches import SourceTraits
from ..vocabulary.lexicon.names import everyday_name
from .abstracts import PLACE, Frame, parse_abstract
from .boxes import from_corners
from .context import Context
from .names import clean
from .readers import json_object
from .records import Records
from .side_file import SideFile
from .source import Pictures, Published, Source
from .table import BAD_PATH, FactTable, Things, image_table, owners_of, stays_inside, strings

_name_of = lru_cache(maxsize=1 << 15)(everyday_name)


class Noun(Struct, gc=False):
    gloss: tuple[str, ...]


class Verb(Struct, gc=False):
    abstract: str
    order: tuple[str, ...] = ()
    roles: dict[str, object] = {}


class Space(Struct):
    """`imsitu_space.json`."""

    nouns: dict[str, Noun]
    verbs: dict[str, Verb]


class Situation(Struct, gc=False):
    verb: str
    frames: list[dict[str, str | None]]
    width: float | None = None
    height: float | None = None
    bb: dict[str, tuple[float, ...] | None] = {}


class _Votes:
    """One entry for each role that an annotator filled with a known noun."""

    def __init__(self, records: Records[Situation], context: Context) -> None:
        groups = [item.frames for item in records.items]
        ballots = list(chain.from_iterable(groups))
        roles = strings(list(chain.from_iterable(ballots))).dictionary_encode()
        nouns = strings([noun or "" for ballot in ballots for noun in ballot.values()]).dictionary_encode()
        ids, glosses = [noun.strip() for noun in nouns.dictionary.to_pylist()], context.kept["swig nouns"]
        named = [_name_of(noun, glosses[noun]) if glosses.get(noun) else "" for noun in ids]
        noun = nouns.indices.to_numpy()
        filled = np.array(list(map(bool, named)), bool)[noun]
        records.tally.note(
            "unknown_noun", np.count_nonzero(np.array(list(map(bool, ids)), bool)[noun] & ~filled)
        )
        names = strings(named).dictionary_encode()  # two senses of one name are one vote

        self.roles: list[str] = roles.dictionary.to_pylist()
        self.names: pa.Array = names.dictionary
        self.ballots = len(ballots)
        self.ballot = owners_of(ballots)[filled]
        self.image = owners_of(groups)[self.ballot]
        self.role = roles.indices.to_numpy()[filled]
        self.name = names.indices.to_numpy()[noun[filled]]
        choice = (self.image * len(self.roles) + self.role) * len(self.names) + self.name
        # `distinct` has one vote for each choice of a noun for an image's role, and `choice` numbers them.
        _, self.distinct, self.choice, counts = np.unique_all(choice)
        self.agreed = 2 * counts[self.choice] > np.array(list(map(len, groups)), np.intp)[self.image]

    def words(self, votes: NDArray[np.intp]) -> pa.Array:
        return self.names.take(self.name[votes])


def read_situations(records: Records[Situation], context: Context, facts: FactTable) -> None:
    known = [clean(item.verb) in context.kept["swig verbs"] for item in records.items]
    records.keep(known, "the verb is not in swig/imsitu_space.json")
    records.keep(list(map(stays_inside, records.keys)), BAD_PATH)
    items, paths = records.items, [f"swig/{name}" for name in records.keys]
    facts.start(
        image_table(paths, list(map(context.key_of, paths)), [(item.width, item.height) for item in items])
    )

    votes = _Votes(records, context)
    agreed, others = (votes.distinct[votes.agreed[votes.distinct] == wanted] for wanted in (True, False))
    places = zip(votes.image[agreed].tolist(), votes.role[agreed].tolist(), strict=True)
    boxes = from_corners([items[image].bb.get(votes.roles[role]) for image, role in places])
    things = np.full(len(votes.distinct), -1)
    things[votes.choice[agreed]] = facts.add_things(votes.image[agreed], votes.words(agreed), boxes)
    facts.add(Fact.HINT, votes.image[others], votes.words(others))

    verbs = strings([clean(item.verb) for item in items]).dictionary_encode()
    frames = [context.kept["swig verbs"][verb] for verb in verbs.dictionary.to_pylist()]
    _add_links(votes, frames, verbs.indices.to_numpy()[votes.image], things[votes.choice], facts)


def _add_links(
    votes: _Votes, frames: Sequence[Frame], frame: NDArray[np.intp], things: Things, facts: FactTable
) -> None:
    """Join each vote to the same annotator's subject; `frame` numbers each vote's verb."""
    used, slot = np.unique(frame.astype(np.intp) * len(votes.roles) + votes.role, return_inverse=True)
    slots = [(frames[n // len(votes.roles)], votes.roles[n % len(votes.roles)]) for n in used.tolist()]
    links = [found.links.get(role) for found, role in slots]

    def marked(marks: Sequence[bool]) -> NDArray[np.bool_]:
        return np.array(marks, bool)[slot]

    subjects = np.flatnonzero(marked([role == found.subject for found, role in slots]))
    subject_of = np.full(votes.ballots, -1)
    subject_of[votes.ballot[subjects]] = subjects
    subject = subject_of[votes.ballot]

    linked = np.flatnonzero(marked([link is not None for link in links]) & (subject >= 0))
    pairs = votes.choice[linked] * len(votes.distinct) + votes.choice[subject[linked]]
    linked = linked[np.unique(pairs, return_index=True)[1]]
    sure = (
        marked([link is not None and link.reads_alone for link in links])
        & votes.agreed
        & votes.agreed[subject]
    )
    placed = marked([role == PLACE for _, role in slots])
    predicates = strings([link.predicate if link else "" for link in links])
    verbs = strings([found.verb for found, _ in slots])
    for fact, chosen, words in (
        (Fact.RELATION, sure & ~placed, predicates),
        (Fact.SETTING, sure & placed, verbs),
        (Fact.HINTED_RELATION, ~sure, predicates),
    ):
        rows = linked[chosen[linked]]
        said = (votes.words(subject[rows]), words.take(slot[rows]), votes.words(rows))
        facts.add(fact, votes.image[rows], *said, about=(things[subject[rows]], things[rows]))


def _load_space(file: SideFile, context: Context) -> None:
    space = file.document(Space)
    context.kept["swig nouns"] = {noun: entry.gloss for noun, entry in space.nouns.items()}
    context.kept["swig verbs"] = {
        clean(verb): parse_abstract(clean(verb), entry.abstract, {*entry.order, *entry.roles})
        for verb, entry in space.verbs.items()
    }


_HOME = "https://raw.githubusercontent.com/allenai/swig/master/SWiG_jsons"
_PICTURES = "https://swig-data-weights.s3.us-east-2.amazonaws.com"
_SPLITS = ("train.json", "dev.json", "test.json")

SOURCE = Source(
    name="swig",
    readers=dict.fromkeys(_SPLITS, json_object(Situation, read_situations)),
    side_files={"imsitu_space.json": _load_space},
    required=("swig/imsitu_space.json",),
    traits=SourceTraits(trusted_names=False, paper_sizes=True, describes_scenes=False),
    terms=Terms(
        "SWiG, which extends imSitu",
        "Pratt et al., 2020; Yatskar et al., 2016",
        "MIT",
        "https://github.com/allenai/swig",
    ),
    downloads=tuple(Published("swig", name, _HOME) for name in ("imsitu_space.json", *_SPLITS)),
    pictures=(Pictures("swig", "images_512.zip", _PICTURES, rough_bytes=14 * 10**9),),
)
