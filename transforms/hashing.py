"""Hashes that are the same on every machine and in every release."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def hash_texts(texts: Iterable[str], kind: int = 0) -> np.ndarray:
    """64 bits for each text; texts of different kinds get different ones."""
    digests, fresh = [], blake2b(digest_size=8).copy  # a copy costs less than a new one
    for text in texts:
        state = fresh()
        state.update(text.encode())
        digests.append(state.digest())
    return mix(np.frombuffer(b"".join(digests), "<u8"), kind)


def mix(first: np.ndarray, *others: np.ndarray | int) -> np.ndarray:
    """Combine integers into one well-spread hash, with SplitMix64's finaliser."""
    state = first.astype(np.uint64)
    for other in others:
        state *= np.uint64(0x9E3779B97F4A7C15)
        state += other.astype(np.uint64) if isinstance(other, np.ndarray) else np.uint64(other % 2**64)
        state ^= state >> np.uint64(30)
        state *= np.uint64(0xBF58476D1CE4E5B9)
        state ^= state >> np.uint64(27)
        state *= np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return state


class HashIndex:
    """Finds hashes among others. Being well spread, a hash's top bits say where to look."""

    def __init__(self, hashes: np.ndarray) -> None:
        self._order = np.argsort(hashes).astype(np.int32)
        self._sorted = np.r_[hashes[self._order], np.uint64(2**64 - 1)]
        bits = len(hashes).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        sizes = np.bincount((hashes >> self._shift).astype(np.intp), minlength=2**bits)
        self._starts = (np.cumsum(sizes) - sizes).astype(np.int32)

    def _places(self, hashes: np.ndarray) -> np.ndarray:
        places = self._starts.take((hashes >> self._shift).view(np.int64))
        behind = np.flatnonzero(self._sorted.take(places) < hashes)
        while len(behind):
            places[behind] += 1
            behind = behind[self._sorted.take(places[behind]) < hashes[behind]]
        return places

    def has(self, hashes: np.ndarray) -> np.ndarray:
        return self._sorted.take(self._places(hashes)) == hashes

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """The position of each, all of which must be there."""
        return self._order.take(self._places(hashes))
