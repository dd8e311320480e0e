"""A few facts as the model that rules ask, with no Beam.

A photo is facts between semicolons: "dog" (a thing), "red|apple" or "cat|on|table". One name is one thing,
and "cat#2" is a second cat. "cup@10,20,30,40" gives a box, in a picture of 720 by 540; else a thing gets a
large one that lies as its relation says. "!cat,dog" says that the photo lists every cat and dog.
"""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from vlfoil.schemas.facts import Fact, Mark
from vlfoil.schemas.options import Recipe
from vlfoil.transforms.batches import Batch, Job, Shared
from vlfoil.transforms.rules import order
from vlfoil.transforms.rules.candidates import Candidates
from vlfoil.transforms.rules.ledger import Ledger
from vlfoil.transforms.scenes.condense import condense
from vlfoil.transforms.scenes.cooccurrence import Cooccurrences, count_cooccurrences, tally
from vlfoil.transforms.scenes.extraction import for_sampling, in_context, link_slots, noun_slots
from vlfoil.transforms.scenes.model import Scenes
from vlfoil.transforms.sources import Tally
from vlfoil.transforms.sources.table import FactTable, image_table
from vlfoil.transforms.stages.vocabulary import make_vocabulary
from vlfoil.transforms.vocabulary.table import Vocabulary

from .inputs import HEIGHT, WIDTH, lay_out

_MARKS = {"*": Mark.CROWD, "?": Mark.DIFFICULT}  # before a name


def facts_of(photos, source="own"):
    """`photos` are texts by image. An image named "a.jpg+copy" has the key of "a.jpg"."""
    table = FactTable(source, {})
    for image, text in photos.items():
        table.start(image_table([image], [image.partition("+")[0]], [(WIDTH, HEIGHT)]))
        facts, boxes, here = [], {}, np.zeros(1, np.intp)
        for fact in text.split("; "):
            if fact.startswith("!"):
                table.add_complete(here, fact[1:].split(","))
                continue
            pieces = [piece.partition("@") for piece in fact.split("|")]
            boxes |= {name: tuple(map(float, box.split(","))) for name, _, box in pieces if box}
            facts.append([name for name, _, _ in pieces])
        laid = lay_out(facts, boxes)
        names = {name: name.lstrip("*?").partition("#")[0] for name in laid}
        marks = [_MARKS.get(name[0], Mark.NONE) for name in laid]
        numbers = table.add_things(
            here.repeat(len(laid)), list(names.values()), np.array(list(laid.values()), float), marks
        )
        thing = {name: np.array([number]) for name, number in zip(laid, numbers, strict=True)}
        for fact in facts:
            match fact:
                case [word, name]:
                    table.add(Fact.ATTRIBUTE, here, [names[name]], [word], about=[thing[name]])
                case [first, word, second]:
                    table.add(
                        Fact.RELATION,
                        here,
                        [names[first]],
                        [word],
                        [names[second]],
                        about=[thing[first], thing[second]],
                    )
                case [person, part, word, second]:
                    table.add(
                        Fact.PART, here, [part], [word], [names[second]], about=[thing[person], thing[second]]
                    )
    return table.finish(Tally())


def gathered(outputs):
    """The tables of each channel, as its one partition receives them."""
    channels = defaultdict(lambda: defaultdict(list))
    for batch in outputs:
        for name, table in batch.tables.items() if isinstance(batch, Batch) else ():
            channels[batch.channel][name].append(table)
    return {
        channel: Shared(
            {name: pa.concat_tables(pieces, promote_options="permissive") for name, pieces in tables.items()}
        )
        for channel, tables in channels.items()
    }


class World:
    def __init__(self, encoders, *fact_tables, **job):
        self.job = Job(job.pop("recipe", Recipe()), 1, **job)
        read = gathered(batch for facts in fact_tables for batch in condense(facts, self.job))
        self.tables = read["photos"]
        self.shared_vocabulary = gathered(make_vocabulary(read["labels"], self.job, encoders))["vocabulary"]
        self.vocabulary = Vocabulary.of(self.shared_vocabulary)
        self.look()

    def look(self, **more_tables):
        self.scenes = Scenes({**self.tables, **more_tables}, self.vocabulary, self.job)
        self.links, self.nouns = (
            for_sampling(in_context(link_slots(self.scenes))),
            for_sampling(noun_slots(self.scenes)),
        )
        tallies = gathered(tally(self.scenes, Ledger().screened(self.links, order.LABELS)))["tallies"]
        self.counted = Cooccurrences(count_cooccurrences(tallies, self.scenes.contents), self.vocabulary)

    def word(self, text, like):
        """The word with this text, in the role of another."""
        role = self.vocabulary.words.role
        return np.flatnonzero((self.vocabulary.spelling["text"] == text).to_numpy() & (role == role[like]))[0]

    def things(self, image):
        return np.flatnonzero(self.scenes.photos.views["image"].to_numpy()[self.scenes.things.view] == image)

    def candidates(self, image, kind, word, replacement=None):
        """The photo's slots of a kind that hold a word; a label that gave no word is ""."""
        slots = self.nouns if kind.asks_for_noun else self.links
        texts = self.vocabulary.spelling["text"].to_numpy()[slots.word]
        index = np.flatnonzero(
            np.isin(slots["subject_thing"], self.things(image)) & slots.are(kind) & (texts == word)
        )
        assert len(index), f"{image} has no slot with {word!r}"
        words = (
            slots.word[index]
            if replacement is None
            else np.full(len(index), self.word(replacement, slots.word[index[0]]))
        )
        return Candidates(slots, index, words, self.counted)
