"""Random sampling, the paper's recipe: a seeded draw from the words of the same class."""

from collections.abc import Callable

import numpy as np

from ..arrays import Lists, earlier_equals, marked, spread
from ..hashing import mix
from ..scenes.slots import Slots
from ..vocabulary.lexicon.words import Role, Trait
from ..vocabulary.table import Vocabulary

# Given slots and replacements, the positions of those that pass.
Passing = Callable[[np.ndarray, np.ndarray], np.ndarray]
_TRIES = 24  # for each negative that is wanted


def _rivals(v: Vocabulary, word: int, stance: int) -> np.ndarray:
    """The words of a word's class, in the order of their keys. Those that could never pass are left out."""
    words, everything = v.words, np.arange(len(v.words.key))
    members = (words.vector_row >= 0) & (words.role == words.role[word])
    if words.role[word] == Role.NOUN:
        members &= (words.form == words.form[word]) & ~v.has(
            everything, Trait.SCENERY | Trait.WORN | Trait.PART | Trait.SENSITIVE
        )
    else:
        members &= (words.cell == words.cell[word]) & v.exclude_each_other(stance, np.array(word), everything)
        members &= words.following == words.following[word]
    found = np.flatnonzero(members)
    return found[np.argsort(words.key[found])]


def _pools(slots: Slots) -> tuple[np.ndarray, Lists]:
    """Each slot's pool, and the pools' words."""
    v = slots.vocabulary
    links = mix(v.words.meaning[slots.word], v.words.following[slots.word], slots["cell"], slots.stance)
    _, first, pool = np.unique(
        np.where(slots.is_noun, v.words.form[slots.word].astype(np.uint64), links), True, True
    )
    words = [_rivals(v, slots.word[n], slots.stance[n]) for n in first.tolist()]
    return pool, Lists.sized(np.array([len(found) for found in words]), np.concatenate(words))


def _walk_starts(slots: Slots, pool: np.ndarray, pools: Lists, rank: np.ndarray) -> np.ndarray:
    """Where each slot begins in its pool. On a ring of hashes, a new word moves few starts."""
    owner, words = pools.flatten()
    # Many points for each word make its share of the ring even.
    points = [
        mix(slots.vocabulary.words.key[words], n) >> np.uint64(16) | owner.astype(np.uint64) << np.uint64(48)
        for n in range(16)
    ]
    order = np.argsort(np.concatenate(points))
    ring, position = np.concatenate(points)[order], order % max(len(words), 1)
    found = np.searchsorted(ring, rank >> np.uint64(16) | pool.astype(np.uint64) << np.uint64(48))
    start = np.r_[position, 0][found] - pools.starts[pool]
    return np.where((start >= 0) & (start < pools.lengths[pool]), start, 0)


def draw(slots: Slots, seed: int, wanted: int, passing: Passing) -> tuple[np.ndarray, np.ndarray]:
    """Up to `wanted` distinct replacements for each slot: (slots, replacements). VAW's denials come first."""
    v, everyone = slots.vocabulary, np.arange(len(slots))
    index, word = slots.denied.flatten()
    usable = (v.words.cell[word] == slots["cell"][index]) & (v.words.vector_row[word] >= 0)
    index, word = np.unique(np.stack([index[usable], word[usable]]), axis=1)
    kept = passing(index, word)
    kept = kept[np.lexsort((mix(v.words.key[word[kept]], seed), index[kept]))]
    kept = kept[earlier_equals(index[kept]) < wanted]
    found = [(index[kept], word[kept])]
    have = np.bincount(index[kept], minlength=len(slots))

    pool, pools = _pools(slots)
    sizes, start = pools.lengths[pool], _walk_starts(slots, pool, pools, slots.rank(seed))
    waiting = everyone
    for step in range(0, _TRIES * wanted, wanted):
        waiting = waiting[(have[waiting] < wanted) & (step < sizes[waiting])]
        if not len(waiting):
            break
        walker, place = spread(start[waiting] + step, np.minimum(sizes[waiting] - step, wanted))
        index = waiting[walker]
        word = pools.values[pools.starts[pool[index]] + place % sizes[index]]
        owner, denied = slots.denied.take(index).flatten()
        fresh = np.flatnonzero(~marked(len(index), owner[denied == word[owner]]))
        kept = fresh[passing(index[fresh], word[fresh])]
        kept = kept[have[index[kept]] + earlier_equals(index[kept]) < wanted]
        found.append((index[kept], word[kept]))
        have += np.bincount(index[kept], minlength=len(slots))
    indices, words = zip(*found, strict=True)
    return np.concatenate(indices), np.concatenate(words).astype(np.int32)
