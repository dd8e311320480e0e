"""Hashes that are the same on every machine and in every release."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def hash_texts(texts: Iterable[str], kind: int = 0) -> np.ndarray:
    """64 bits for each text; texts of different kinds get different ones."""
    digests = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
    return mix(np.frombuffer(digests, "<u8"), kind)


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
