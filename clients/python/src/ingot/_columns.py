"""Packs rows of Python values into the columns of one message."""

import struct
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from ingot._packing import Column, Packed, pack


class RowBuffer:
    """Rows end to end, each its key and values. A cell is ASCII text, bytes or None, so len() is its size."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.cells: list[Any] = []
        self.size = 0
        # These are by row, and few rows have them.
        self.deletes: set[int] = set()
        self.ttls_ms: dict[int, int] = {}
        self.deadlines_ms: dict[int, int] = {}

    @property
    def count(self) -> int:
        return len(self.cells) // self.width

    def pack(self) -> Packed:
        count = self.count
        return pack(
            count,
            [_column(self.cells[i :: self.width]) for i in range(self.width)],
            deletes=_bits([row in self.deletes for row in range(count)]) if self.deletes else b"",
            ttls_ms=_int64s(self.ttls_ms, count),
            deadlines_ms=_int64s(self.deadlines_ms, count),
        )


def _column(cells: list[Any]) -> Column:
    validity = b""
    try:
        data = "".join(cells).encode()
    except TypeError:
        if None in cells:
            validity = _bits([cell is not None for cell in cells])
        cells = [cell.encode() if isinstance(cell, str) else cell or b"" for cell in cells]
        data = b"".join(cells)
    offsets = struct.pack(f"<{len(cells) + 1}i", *accumulate(map(len, cells), initial=0))
    return Column(data, offsets, validity)


def _bits(flags: Sequence[bool]) -> bytes:
    digits = bytes(reversed(flags)).translate(bytes.maketrans(b"\0\1", b"01"))
    return int(digits, 2).to_bytes((len(flags) + 7) // 8, "little")


def _int64s(by_row: dict[int, int], count: int) -> bytes:
    return struct.pack(f"<{count}q", *(by_row.get(row, 0) for row in range(count))) if by_row else b""
