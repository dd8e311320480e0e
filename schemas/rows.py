"""A corpus row: its columns and its identity."""

from collections.abc import Iterable
from hashlib import blake2b, sha256

import pyarrow as pa

ROWS = pa.schema(
    [
        pa.field("id", pa.string(), nullable=False),
        ("mirror_id", pa.string()),
        pa.field("source", pa.string(), nullable=False),
        ("subset", pa.string()),
        pa.field("split", pa.string(), nullable=False),
        pa.field("image", pa.string(), nullable=False),
        pa.field("image_key", pa.string(), nullable=False),
        ("image_width", pa.int32()),
        ("image_height", pa.int32()),
        pa.field("aspect", pa.string(), nullable=False),
        ("kind", pa.string()),
        ("size", pa.string()),
        ("location", pa.string()),
        # Not a fixed-size list: Parquet readers fail on null values of that type.
        ("box", pa.list_(pa.float32())),
        pa.field("positive", pa.string(), nullable=False),
        pa.field("negative", pa.string(), nullable=False),
        ("original", pa.string()),
        ("replacement", pa.string()),
        ("cosine", pa.float32()),
        ("evidence", pa.string()),
        pa.field("edit", pa.string(), nullable=False),
        ("paraphrase", pa.string()),
        ("boxes", pa.list_(pa.list_(pa.float32()))),  # every instance of an object row's noun
        ("scene_match", pa.float32()),
    ]
)
# Before the path of a picture that is to be flipped left to right. No such file exists.
FLIPPED = "flipped/"

_IDENTITY = ("source", "image", "aspect", "kind", "size", "location", "edit", "positive", "negative")


def with_all_columns(rows: pa.Table) -> pa.Table:
    """Rows stored by an earlier release lack the newer columns, which are null."""
    for field in ROWS:
        if field.nullable and field.name not in rows.column_names:
            rows = rows.append_column(field, pa.nulls(len(rows), field.type))
    return rows


def row_ids(rows: pa.Table) -> list[str]:
    """Hash each row's source, image, cells, edit and captions."""
    import pyarrow.compute as pc

    parts = (rows[name].cast(pa.string()) for name in _IDENTITY)
    texts = pc.binary_join_element_wise(*parts, "\x1f", null_handling="replace").cast(pa.binary())
    return [blake2b(text, digest_size=10).hexdigest() for text in texts.to_pylist()]


def fingerprint(ids: Iterable[str]) -> str:
    """Name a set of rows, whatever their order."""
    return sha256("\n".join(sorted(ids)).encode()).hexdigest()
