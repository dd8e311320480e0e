"""How alike two slots' scenes are: an inner product of their photos' other labels and, if seen, their looks.

The vectors hold whole numbers, so that a product is exact, and the same on any device and in any order.
"""

import numpy as np

from ..arrays import Lists
from ..hashing import mix
from .slots import Slots

_SCALE = 1024
FULL_MATCH = _SCALE**2  # the product of a vector with itself, nearly
_LOOKS = 0.75  # the picture's share of a match, where the labels tell of the scene too
# The weight of what labels leave unsaid. Two photos that both have just a person are not much alike.
_UNSAID = 9.0


class SceneVectors:
    """`labels` are the general concepts beside each slot's own noun, rare ones with more of the `weights`."""

    def __init__(self, slots: Slots) -> None:
        contents, v = slots.contents, slots.vocabulary
        self._concept_keys, telling = v.concepts.key, contents.labels_tell_of_scenes(slots["source"])
        self.known = telling | contents.has_looks
        owner, concept = slots.pictured.flatten()
        concept = v.concepts.general[concept]
        other = ~slots.is_noun[owner] | (concept != v.general(slots.word)[owner])
        self.labels = Lists.distinct(owner[other], concept[other], len(slots))

        owner, concept = self.labels.flatten()
        rarity = np.log1p(len(contents) / contents.photos_holding[concept])
        length = np.sqrt(np.bincount(owner, rarity**2, len(slots)) + _UNSAID)
        looks = np.where(telling, _LOOKS, 1.0) * contents.has_looks
        self.weights = np.rint(rarity * (_SCALE * np.sqrt(1 - looks) / length)[owner]).astype(np.float32)
        self._slots, self._looks_scale = slots, (_SCALE * np.sqrt(looks)).astype(np.float32)

    def _labels_of(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        row, at = self.labels.take(members).positions()
        return row, self.labels.values[at], self.weights[at]

    def _looks_of(self, members: np.ndarray) -> np.ndarray:
        if not self._slots.contents.has_looks:
            return np.empty((len(members), 0), np.float32)
        return np.rint(
            self._slots.contents.looks(self._slots["photo"][members]) * self._looks_scale[members, None]
        )

    def dense(self, members: np.ndarray) -> np.ndarray:
        """Vectors for comparing these slots with each other. A label that only one has needs no column."""
        row, concept, weight = self._labels_of(members)
        shared = np.bincount(concept) > 1
        kept, vectors = shared[concept], np.zeros((len(members), np.count_nonzero(shared)), np.float32)
        vectors[row[kept], (np.cumsum(shared) - 1)[concept[kept]]] = weight[kept]
        return np.hstack([vectors, self._looks_of(members)])

    def side(self, members: np.ndarray, plane: int) -> np.ndarray:
        """The side of a seeded plane on which each scene lies. Like scenes mostly lie on the same."""

        def signs(keys: np.ndarray) -> np.ndarray:
            return (mix(keys, plane) >> np.uint64(63)).astype(np.float32) * 2 - 1

        (row, concept, weight), looks = self._labels_of(members), self._looks_of(members)
        height = np.bincount(row, weight * signs(self._concept_keys)[concept], len(members))
        return height + looks @ signs(np.arange(looks.shape[1])) > 0
