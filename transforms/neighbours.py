"""Exact cosine search with FAISS, on a GPU where there is one."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

# A GPU index gives at most this many hits and has no range search, so the terms are indexed in such blocks.
_BLOCK = 2048
_FIRST_HITS = 32
# FAISS's cosines differ between devices in the last digits, so it only proposes; NumPy decides.
_SLACK = 1e-3
_GPU_SCRATCH = 128 << 20  # bytes for each worker; FAISS's default is 1.5 GB


@cache
def _gpu_resources() -> Any:
    import faiss

    resources = faiss.StandardGpuResources()
    resources.setTempMemory(_GPU_SCRATCH)
    return resources


def cosines(vectors: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cosine of each pair of rows, in pieces that stay in the cache."""
    found = np.empty(len(first), np.float32)
    for start in range(0, len(first), 256):
        piece = slice(start, start + 256)
        found[piece] = np.einsum("ij,ij->i", vectors.take(first[piece], 0), vectors.take(second[piece], 0))
    return found


class Search:
    """`device` is as in `--device`."""

    def __init__(self, device: str | None = None) -> None:
        import faiss

        kind, _, number = (device or "cuda").partition(":")
        self._gpu = int(number or 0) if kind == "cuda" and faiss.get_num_gpus() else None
        faiss.cvar.distance_compute_blas_threshold = 0  # BLAS is the faster even for a few queries
        self.device = "cpu" if self._gpu is None else "gpu"

    def _index(self, vectors: np.ndarray) -> Any:
        import faiss

        index: Any = faiss.IndexFlatIP(vectors.shape[1])
        if self._gpu is not None:
            index = faiss.index_cpu_to_gpu(_gpu_resources(), self._gpu, index)
        index.add(vectors)
        return index

    def top(self, queries: np.ndarray, vectors: np.ndarray, hits: int) -> tuple[np.ndarray, np.ndarray]:
        """For each query, its largest inner products and their rows."""
        import faiss

        if self._gpu is None:  # an index would copy the vectors
            return faiss.knn(queries, vectors, hits, faiss.METRIC_INNER_PRODUCT)
        return self._index(vectors).search(queries, hits)

    def nearest(self, queries: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each query, the row of the nearest vector and its cosine."""
        if not len(queries):
            return np.empty(0, np.int64), np.empty(0, np.float32)
        rows = np.sort(self.top(queries, vectors, min(4, len(vectors)))[1])
        exact = np.einsum("ij,ikj->ik", queries, vectors[rows])
        return rows[np.arange(len(rows)), exact.argmax(1)], exact.max(1)

    def near_pairs(self, vectors: np.ndarray, least: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Every ordered pair of rows whose cosine is at least `least`, some at a time."""
        for start in range(0, len(vectors), _BLOCK):
            block = vectors[start : start + _BLOCK]
            # Earlier blocks have met this one already.
            index, queries, hits = (
                self._index(block),
                np.arange(start, len(vectors)),
                min(_FIRST_HITS, len(block)),
            )
            while len(queries):
                scores, rows = index.search(vectors[queries], hits)
                complete = (scores[:, -1] < least - _SLACK) | (hits == len(block))
                query, rank = np.nonzero(complete[:, None] & (scores >= least - _SLACK))
                first, second = queries[query], rows[query, rank] + start
                doubtful = np.flatnonzero(scores[query, rank] < least + _SLACK)
                near = np.ones(len(first), bool)
                near[doubtful] = cosines(vectors, first[doubtful], second[doubtful]) >= least
                later = near & (first >= start + len(block))
                yield first[near], second[near]
                yield second[later], first[later]
                queries, hits = queries[~complete], min(8 * hits, len(block))
