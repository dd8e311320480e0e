"""All that any source says in a photo, however doubtfully, for asking what else may be true."""

import numpy as np

from ...schemas.facts import Fact
from ..arrays import Lists
from ..relations import holds
from ..vocabulary.lexicon.words import Role
from ..vocabulary.table import NO_WORD
from .photos import NOTHING, Photos

ANYTHING = -1  # the object of a claim that has none
_FAMILY_BITS = 3


class Claims:
    """Each claim is a subject's concept, a word, and an object's concept or `ANYTHING`."""

    def __init__(self, photos: Photos) -> None:
        v, things = photos.vocabulary, photos.things
        self.vocabulary, concept = v, v.words.concept[things.noun]
        links = photos.links.of(Fact.ATTRIBUTE, Fact.RELATION, Fact.PART, Fact.HINTED_RELATION, Fact.SETTING)
        row, word = v.labels.words_and_hints(links.word)
        photo, subject = things.photo[links.subject[row]], concept[links.subject[row]]
        other = np.where(links.object[row] == NOTHING, ANYTHING, concept[links.object[row]])
        turned = v.words.converse[word] != NO_WORD
        found = [
            (photo, subject, word, other),
            (photo[turned], other[turned], v.words.converse[word[turned]], subject[turned]),
        ]

        # A "red apple" is red, and so is a "table" whose predicate could not be read before "red".
        unread = (links.fact == Fact.RELATION) & (v.labels.word[links.word] == NO_WORD)
        everything = np.arange(len(things))
        bearers, named = np.r_[everything, links.subject[unread]], np.r_[everything, links.object[unread]]
        row, word = v.labels.hints.take(things.label[named]).flatten()
        bearer, word = (column[v.words.role[word] == Role.ATTRIBUTE] for column in (bearers[row], word))
        found.append((things.photo[bearer], concept[bearer], word, np.full(len(word), ANYTHING)))

        photo, subject, word, other = (np.concatenate(column) for column in zip(*found, strict=True))
        self._by_key = Lists.distinct(
            self._key(photo, word), np.arange(len(word)), len(photos) << _FAMILY_BITS
        )
        self._subject, self._word, self._other = (
            column.take(self._by_key.values) for column in (subject, word, other)
        )

    def _key(self, photo: np.ndarray, word: np.ndarray) -> np.ndarray:
        return photo.astype(np.int64) << _FAMILY_BITS | self.vocabulary.words.family[word]

    def _of_family(self, photo: np.ndarray, word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._by_key.take(self._key(photo, word)).positions()

    def about(self, photo: np.ndarray, subject: np.ndarray, word: np.ndarray, other: np.ndarray) -> Lists:
        """For each claim: the words of its word's family that its photo says of things like its own."""
        same, (asker, claim) = self.vocabulary.relations.same, self._of_family(photo, word)
        kept = np.flatnonzero(holds(same, self._subject[claim], subject[asker]))
        asker, claim = asker[kept], claim[kept]
        open_ended = (self._other[claim] == ANYTHING) | (other[asker] == ANYTHING)
        kept = np.flatnonzero(open_ended | holds(same, self._other[claim].clip(0), other[asker].clip(0)))
        return Lists.distinct(asker[kept], self._word[claim[kept]], len(photo))

    def attributes_beside(self, photo: np.ndarray, subject: np.ndarray, word: np.ndarray) -> Lists:
        """For each claim: the attributes of its word's family that unlike things have in its photo."""
        asker, claim = self._of_family(photo, word)
        kept = (self._other[claim] == ANYTHING) & ~holds(
            self.vocabulary.relations.same, self._subject[claim], subject[asker]
        )
        return Lists.distinct(asker[kept], self._word[claim[kept]], len(photo))
