"""Which concepts stand in some relation to which, in memory that does not grow with their square."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .hashing import HashIndex, mix

# Concepts are numbered from the commonest. The pairs of so many are kept in a table of bits, of 8 MB.
COMMON = 8192


class Relation(NamedTuple):
    table: np.ndarray
    work_out: Callable[[np.ndarray, np.ndarray], np.ndarray]  # for the pairs that lie outside the table

    @classmethod
    def of_pairs(cls, size: int, first: np.ndarray, second: np.ndarray) -> "Relation":
        table, common = new_table(size), np.maximum(first, second) < COMMON
        set_bits(table, first[common], second[common])
        rare = HashIndex(mix(first[~common], 0, second[~common]))
        return cls(table, lambda first, second: rare.has(mix(first, 0, second)))


def holds(relation: Relation, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    table = relation.table
    byte = table.ravel().take(first.astype(np.intp) * table.shape[1] + (second >> 3), mode="clip")
    found = (byte >> (second.astype(np.uint8) & 7) & 1).view(bool)
    if len(rare := np.flatnonzero(np.maximum(first, second) >= len(table))):
        found[rare] = relation.work_out(first[rare], second[rare])
    return found


def new_table(size: int) -> np.ndarray:
    """A bit for every two of the common ones among `size` concepts."""
    common = min(size, COMMON)
    return np.zeros((common, (common + 7) // 8), np.uint8)


def set_bits(table: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    places = rows.astype(np.intp) * table.shape[1] + (columns >> 3)
    np.bitwise_or.at(table.ravel(), places, (1 << (columns & 7)).astype(np.uint8))


def find_bits(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the bits that are set."""
    rows, places = np.divmod(np.flatnonzero(table != 0), table.shape[1])
    byte, bit = np.divmod(np.flatnonzero(np.unpackbits(table[rows, places], bitorder="little")), 8)
    return rows[byte], places[byte] * 8 + bit
