"""How alike two slots' scenes are: an inner product of their photos' other labels and, if seen, their looks.

The vectors hold whole numbers, so that a product is exact, and the same on any device and in any order.
"""

import numpy as np

from ..arrays import marked, spread
from ..hashing import mix
from .slots import Slots

_SCALE = 1024
FULL_MATCH = _SCALE**2  # the product of a vector with itself, nearly
_LOOKS = 0.75  # the picture's share of a match, where the labels tell of the scene too
# The weight of what labels leave unsaid. Two photos that both have just a person are not much alike.
_UNSAID = 9.0


def scene_match(products: np.ndarray) -> np.ndarray:
    """From 0 to 1, as rows record it."""
    return (products / FULL_MATCH).clip(0, 1).round(3).astype(np.float32)


class SceneVectors:
    """A scene's labels are its photo's nouns but the slot's own. Rare ones weigh more."""

    def __init__(self, slots: Slots) -> None:
        self._contents = contents = slots.contents
        telling = contents.labels_tell_of_scenes(slots["source"])
        self.known = telling | contents.has_looks
        self._keys, self._photo = slots["photo"], contents.rows_of(slots["photo"])
        self._own = np.where(slots.is_noun, slots.vocabulary.general(slots.word), -1)
        others = contents.label_weights[self._photo] - slots.is_noun * contents.rarity[self._own] ** 2
        looks = np.where(telling, _LOOKS, 1.0) * contents.has_looks
        self._label_scale = _SCALE * np.sqrt((1 - looks) / (others.round(3) + _UNSAID))
        self._looks_scale = (_SCALE * np.sqrt(looks)).astype(np.float32)

    def _looks_of(self, members: np.ndarray) -> np.ndarray:
        if not self._contents.has_looks:
            return np.empty((len(members), 0), np.float32)
        return np.rint(self._contents.looks(self._keys[members]) * self._looks_scale[members, None])

    def dense(self, members: np.ndarray, asking: np.ndarray, spare: int) -> np.ndarray:
        """Vectors for comparing some of these slots with all of them, after `spare` columns of zeros.

        A label needs a column only if one of those `asking` has it, and another slot too.
        """
        held, photo = self._contents.held, self._photo[members]
        row, at = spread(held.indptr[photo], held.indptr[photo + 1] - held.indptr[photo])
        concept = held.indices[at].astype(np.intp)
        others = concept != self._own[members][row]
        shared = np.bincount(concept, others) > 1
        shared &= marked(len(shared), concept.compress(marked(len(members), asking)[row]))
        kept = np.flatnonzero(shared[concept] & others)
        row, concept, looks = row[kept], concept[kept], self._looks_of(members)
        labels, start = np.flatnonzero(shared), spare + looks.shape[1]
        column = np.empty(len(shared), np.intp)
        column[labels] = start + np.arange(len(labels))
        vectors = np.zeros((len(members), start + len(labels)), np.float32)
        vectors[:, spare:start] = looks
        vectors[row, column[concept]] = np.rint(
            self._contents.rarity[concept] * self._label_scale[members][row]
        )
        return vectors

    def sides(self, members: np.ndarray, seed: int, planes: int) -> np.ndarray:
        """The side of each of some seeded planes on which each scene lies. Like scenes mostly share it."""

        def signs(keys: np.ndarray) -> np.ndarray:
            return (mix(keys, seed)[:, None] >> np.arange(planes, dtype=np.uint64) & np.uint64(1)).astype(
                np.float32
            ) * 2 - 1

        contents, own, looks = self._contents, self._own[members], self._looks_of(members)
        normals = signs(contents.vocabulary.concepts.key) * np.rint(16 * contents.rarity[:, None]).astype(
            np.float32
        )
        labels = contents.held[self._photo[members]] @ normals - normals[own] * (own >= 0)[:, None]
        return labels * (self._label_scale[members, None] / 16) + looks @ signs(np.arange(looks.shape[1])) > 0
