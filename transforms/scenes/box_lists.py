"""A slot's boxes travel as bytes, which Polars filters many times as fast as a list of lists."""

import numpy as np
import polars as pl
import pyarrow as pa

_BYTES_OF_A_BOX = 16


def pack_boxes(boxes: np.ndarray, counts: np.ndarray) -> pl.Series:
    """`counts` says how many of the boxes each slot has."""
    offsets = np.r_[0, np.cumsum(counts)] * _BYTES_OF_A_BOX
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(boxes.astype(np.float32).ravel())]
    return pl.Series(pa.Array.from_buffers(pa.large_binary(), len(counts), buffers))


def unpack_boxes(packed: pl.Series) -> pl.Series:
    boxes = [data and np.frombuffer(data, np.float32).reshape(-1, 4).tolist() for data in packed]
    return pl.Series(pa.array(boxes, pa.list_(pa.list_(pa.float32()))))
