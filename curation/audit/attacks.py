"""Guess the true caption from the text alone.

An attack scores each distinct caption once for each fold. Twins share a fold, so they see the same two
numbers, and exactly one of them is right unless both tie.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from ...scoring.selection import stable_hash
from .ngrams import count_ngrams

FOLDS = 5
_SMOOTHING = 0.5


def assign_folds(rows: pa.Table, twins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number each row's photo, and give the row its photo's fold. Twins take that of one of their two."""
    keys = rows["image_key"].combine_chunks().dictionary_encode()
    photos = keys.indices.to_numpy()
    ranks = np.array([stable_hash(key) for key in keys.dictionary.to_pylist()], np.uint64)[photos]
    return photos, (np.minimum(ranks, ranks[twins]) % FOLDS).astype(np.intp)


def training_rows(photos: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Rows by folds: true where no row of the fold shows the row's photo."""
    unseen = np.ones((photos.max() + 1, FOLDS), bool)
    unseen[photos, folds] = False
    return unseen[photos]


def distinct_captions(rows: pa.Table) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The captions, and the number among them of each row's true and false one."""
    both = pa.concat_arrays([*rows["positive"].chunks, *rows["negative"].chunks]).dictionary_encode()
    positive, negative = both.indices.to_numpy().reshape(2, -1)
    return both.dictionary, positive, negative


def outcomes(positive_scores: np.ndarray, negative_scores: np.ndarray) -> np.ndarray:
    """1 for a right guess, 0 for a wrong one, and one half for a tie."""
    return (np.sign(positive_scores - negative_scores, dtype=float) + 1) / 2


def run_attacks(rows: pa.Table, photos: np.ndarray, folds: np.ndarray) -> dict[str, np.ndarray]:
    """Each attack's outcome on each row, after learning from the other folds."""
    captions, positive, negative = distinct_captions(rows)
    ngrams = count_ngrams(captions)
    training = training_rows(photos, folds).astype(np.float32)

    true_words = ngrams.words[positive]
    in_true, in_false = _one_sided_counts(true_words - ngrams.words[negative], training)
    spelling_weights = _log_ratio(ngrams.spelling.T @ in_true, ngrams.spelling.T @ in_false)
    phrase_weights = _log_ratio(
        *_one_sided_counts(ngrams.phrases[positive] - ngrams.phrases[negative], training)
    )
    lengths = pc.utf8_length(captions).to_numpy()
    longer_is_true = np.sign(np.sign(lengths[positive] - lengths[negative]) @ training)
    scores = {
        "words": ngrams.phrases @ phrase_weights,
        "characters": ngrams.words @ (ngrams.spelling @ spelling_weights),
        "length": np.outer(lengths, longer_is_true),
        "frequency": ngrams.words @ np.log1p(true_words.T @ training) / ngrams.words.sum(axis=1)[:, None],
    }
    return {name: outcomes(score[positive, folds], score[negative, folds]) for name, score in scores.items()}


def _one_sided_counts(differences: csr_array, training: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Features by folds: how often each is in the true caption only, and in the false one only."""
    return differences.maximum(0).T @ training, (-differences).maximum(0).T @ training


def _log_ratio(in_true: np.ndarray, in_false: np.ndarray) -> np.ndarray:
    """Naive Bayes weights. They need one pass over the rows, where a regression needs dozens."""
    return np.log((in_true + _SMOOTHING) / (in_false + _SMOOTHING))
