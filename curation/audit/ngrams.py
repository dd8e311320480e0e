"""Count the n-grams of many captions at once."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

LONGEST_SPAN = 4  # bytes in a character n-gram; the shortest has two


@dataclass(frozen=True)
class Ngrams:
    """Case and stray spaces are kept, as they can give a caption away."""

    words: csr_array  # captions by words
    phrases: csr_array  # captions by words and pairs of neighbouring words
    # Words by character n-grams. These stay within a word, so each word is spelled out only once.
    spelling: csr_array


def count_ngrams(captions: pa.Array) -> Ngrams:
    split = pc.split_pattern(captions, " ")
    tokens = split.flatten().dictionary_encode()
    starts, word, vocabulary = split.offsets.to_numpy(), tokens.indices.to_numpy(), len(tokens.dictionary)

    previous = np.roll(word, 1).astype(np.int64)
    previous[starts[:-1]] = vocabulary  # the start of a caption
    pair = _number(previous * vocabulary + word) + vocabulary
    phrases = np.column_stack([word, pair]).ravel()
    return Ngrams(_counts(word, starts), _counts(phrases, 2 * starts), _spell(tokens.dictionary))


def _spell(vocabulary: pa.Array) -> csr_array:
    """Count the n-grams of each word's UTF-8 bytes, with a space at either end."""
    padded = pc.binary_join_element_wise("", vocabulary, "", " ")
    lengths = pc.binary_length(padded).to_numpy()
    owner = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    text = np.frombuffer(padded.buffers()[2], np.uint8, len(owner))
    codes, owners = [], []
    code = text.astype(np.int64)
    for span in range(2, LONGEST_SPAN + 1):
        code = code[:-1] << 8 | text[span - 1 :]
        inside = owner[: len(code)] == owner[span - 1 :]
        codes.append(code[inside])
        owners.append(owner[: len(code)][inside])
    ngram = _number(np.concatenate(codes))
    ones = np.ones(len(ngram), np.float32)
    return csr_array((ones, (np.concatenate(owners), ngram)), shape=(len(lengths), ngram.max() + 1))


def _number(codes: np.ndarray) -> np.ndarray:
    return pa.array(codes).dictionary_encode().indices.to_numpy()


def _counts(columns: np.ndarray, starts: np.ndarray) -> csr_array:
    counts = csr_array((np.ones(len(columns), np.float32), columns, starts), copy=True)
    counts.sum_duplicates()  # and sort, so that the same words in another order add up to the same float
    return counts
