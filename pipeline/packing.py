"""Batches as they cross a shuffle: compressed Arrow, or its address in the scratch folder."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec
import pyarrow as pa

from ..transforms.batches import Shared, Tables
from .site import Scratch

Stored = tuple[str, int, int]  # a scratch file, an offset and a size
# The task that made it, and the batch. Plain tuples have a fast coder in Beam.
Packed = tuple[str, bytes | Stored]

_STREAMS = msgspec.msgpack.Decoder(dict[str, tuple[str, int, memoryview]])  # codec, plain size, bytes


def encode(tables: Tables, codec: str) -> bytes:
    """Compressed as a whole, since Arrow's own compression is slow on many small columns."""
    streams = {}
    for name, table in tables.items():
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        plain = sink.getvalue()
        streams[name] = (codec, len(plain), memoryview(pa.compress(plain, codec)))
    return msgspec.msgpack.encode(streams)


def store(scratch: Scratch, batches: Sequence[bytes]) -> list[Stored]:
    """Write batches end to end in one new file."""
    name, offset, places = f"batches/{os.urandom(8).hex()}", 0, []
    scratch.write(name, b"".join(batches))
    for batch in batches:
        places.append((name, offset, len(batch)))
        offset += len(batch)
    return places


def stored_bytes(values: Iterable[object]) -> int:
    """The size of those of a group's values that are batches in the scratch folder."""
    total = 0
    for value in values:
        match value:
            case (str(), (str(), int(), int(size))):
                total += size
    return total


def unpack(scratch: Scratch, batches: Iterable[Packed]) -> dict[str, pa.Table]:
    """Join the tables of each name, in an order that does not depend on which task finished first."""
    pieces = defaultdict(list)
    for _, data in sorted(_fetch(scratch, batches)):
        for name, (codec, size, stream) in _STREAMS.decode(data).items():
            pieces[name].append(pa.ipc.open_stream(pa.decompress(stream, size, codec)).read_all())
    return {name: pa.concat_tables(tables, promote_options="permissive") for name, tables in pieces.items()}


def _fetch(scratch: Scratch, batches: Iterable[Packed]) -> Iterator[tuple[str, bytes]]:
    """Opens each file once, as a remote store is slow to open one."""
    by_file = defaultdict(list)
    for origin, batch in batches:
        if isinstance(batch, bytes):
            yield origin, batch
        else:
            name, offset, size = batch
            by_file[name].append((offset, size, origin))
    for name, places in by_file.items():
        with scratch.open(name) as stream:
            for offset, size, origin in sorted(places):
                stream.seek(offset)
                yield origin, stream.read(size)


_shared: dict[frozenset[Packed], Shared] = {}
_sharing = threading.Lock()


def unpack_shared(scratch: Scratch, channels: Mapping[str, Sequence[Packed]]) -> dict[str, Shared]:
    """A process reads a channel once, and keeps it until a stage comes that does not need it."""
    keys = {name: frozenset(batches) for name, batches in channels.items()}
    with _sharing:
        for unneeded in _shared.keys() - set(keys.values()):
            del _shared[unneeded]
            pa.default_memory_pool().release_unused()  # and with it all that the last stage freed
        for name, key in keys.items():
            if key not in _shared:
                _shared[key] = Shared(unpack(scratch, channels[name]))
        return {name: _shared[key] for name, key in keys.items()}
