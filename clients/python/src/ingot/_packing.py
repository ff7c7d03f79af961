"""Serializes columns as a StreamRowsRequest with one copy.

The generated classes copy a nested message twice at each level, which doubles the cost of loading a table.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from ingot import v1 as pb

BATCH_BYTES = 1 << 20
OFFSET_BYTES = 4

Bytes: TypeAlias = bytes | memoryview
_LENGTH_DELIMITED = 2


class Column(NamedTuple):
    data: Bytes
    offsets: Bytes
    validity: Bytes


class Packed(NamedTuple):
    rows: int
    payload: bytes


def pack(
    rows: int,
    columns: Sequence[Column],
    deletes: bytes = b"",
    ttls_ms: bytes = b"",
    deadlines_ms: bytes = b"",
) -> Packed:
    """The first column holds the keys."""
    head = pb.Columns(row_count=rows, deletes=deletes, key_ttls_ms=ttls_ms, key_deadlines_ms=deadlines_ms)
    parts: list[Bytes] = [head.SerializeToString()]
    for i, column in enumerate(columns):
        parts += _field(
            pb.Columns.VALUES_FIELD_NUMBER if i else pb.Columns.KEYS_FIELD_NUMBER,
            *_field(pb.Column.DATA_FIELD_NUMBER, column.data),
            *_field(pb.Column.OFFSETS_FIELD_NUMBER, column.offsets),
            *_field(pb.Column.VALIDITY_FIELD_NUMBER, column.validity),
        )
    return Packed(rows, b"".join(_field(pb.StreamRowsRequest.COLUMNS_FIELD_NUMBER, *parts)))


def _field(number: int, *parts: Bytes) -> list[Bytes]:
    header = bytearray([number << 3 | _LENGTH_DELIMITED])
    length = sum(map(len, parts))
    while length >= 0x80:
        header.append(length & 0x7F | 0x80)
        length >>= 7
    header.append(length)
    return [bytes(header), *parts]
