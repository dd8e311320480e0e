"""Read Parquet from bytes whose hash has been checked."""

import pyarrow as pa
import pyarrow.parquet as pq


def read_parquet(data: bytes, columns: list[str] | None = None) -> pa.Table:
    # From Arrow's own memory: a reading thread that let go of Python's during exit would abort the process.
    copy = pa.BufferOutputStream()
    copy.write(data)
    return pq.ParquetFile(pa.BufferReader(copy.getvalue())).read(columns)
