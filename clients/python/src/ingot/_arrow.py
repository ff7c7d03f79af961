"""Packs Arrow tables into the columns of messages."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ingot._arrow_text import TEXT, concatenate, literal, to_text
from ingot._packing import BATCH_BYTES, OFFSET_BYTES, Column, Packed, pack
from ingot._wire import MAX_MESSAGE_BYTES

_TEMPLATE_PART = re.compile(r"\{\{|\}\}|\{([^{}]+)\}|[^{}]+|(?P<stray>.)")


def pack_table(table: Any, key: str, fields: Sequence[str]) -> Iterator[Packed]:
    reader = pa.RecordBatchReader.from_stream(table)
    template = _parse_template(key)
    used = list(dict.fromkeys([*(part for part in template if isinstance(part, str)), *fields]))
    for name in used:
        if (found := reader.schema.names.count(name)) != 1:
            raise ValueError(f"the table has {found} columns named {name!r}; it has {reader.schema.names}")

    # The size of text is known only once it is made, so each slice's size sets the next one's length.
    count = 1024
    for batch in reader:
        columns = {name: _make_decodable(batch.column(name)) for name in used}
        start = 0
        while start < batch.num_rows:
            left = batch.num_rows - start
            rows = left if left < 1.5 * count else count  # leaves no small remainder
            texts = {name: _cells(column.slice(start, rows)) for name, column in columns.items()}
            cells = [_keys(template, texts), *(texts[field] for field in fields)]
            size = sum(column.nbytes for column in cells)
            count = max(1, min(rows * BATCH_BYTES // size, 4 * count))
            if size > 4 * BATCH_BYTES and rows > 1:
                continue
            if size > MAX_MESSAGE_BYTES - BATCH_BYTES:
                raise ValueError(f"a row of {size} bytes does not fit a message of 64 MiB")
            yield pack(rows, list(map(_column, cells)))
            start += rows


def _parse_template(key: str) -> list[str | bytes]:
    """Splits a key template into column names (str) and literal text (bytes)."""
    parts: list[str | bytes] = []
    for match in _TEMPLATE_PART.finditer(key):
        if match["stray"]:
            raise ValueError(f"the key template {key!r} has a stray brace; write a literal one twice")
        parts.append(match[1] or (match[0][0] if match[0] in ("{{", "}}") else match[0]).encode())
    if not any(isinstance(part, str) for part in parts):
        raise ValueError(f"the key template {key!r} names no column; write one as in 'user:{{id}}'")
    return parts


def _make_decodable(column: Any) -> Any:
    """Turns a dictionary's values into text once, instead of for every slice."""
    if pa.types.is_dictionary(column.type):
        return pa.DictionaryArray.from_arrays(column.indices, to_text(column.dictionary), safe=False)
    return column


def _cells(column: Any) -> Any:
    """Returns a column's text, without widening one that already has the message's layout."""
    return column if column.type in (pa.string(), pa.binary()) else to_text(column)


def _keys(template: list[str | bytes], cells: dict[str, Any]) -> Any:
    match template:
        case [str(name)]:
            return _without_empty(cells[name])
        case [bytes(prefix), str(name)]:
            # The usual template, for which this is much cheaper than a join.
            return pc.binary_replace_slice(_without_empty(cells[name]), 0, 0, prefix)
    return concatenate(*(_without_empty(cells[p]) if isinstance(p, str) else literal(p) for p in template))


def _without_empty(cells: Any) -> Any:
    text = to_text(cells)
    lengths = pc.binary_length(text)
    return text if pc.min(lengths).as_py() else pc.if_else(pc.equal(lengths, 0), pa.scalar(None, TEXT), text)


def _column(cells: Any) -> Column:
    narrow = cells.cast(pa.binary()) if cells.type == TEXT else cells
    if narrow.offset or any(narrow.buffers()[1][:OFFSET_BYTES].to_pybytes()):
        narrow = pa.concat_arrays([narrow])  # which starts the offsets and the validity at zero
    validity, offsets, data = (memoryview(buffer or b"") for buffer in narrow.buffers())
    offsets = offsets[: OFFSET_BYTES * (len(narrow) + 1)]
    return Column(
        data[: int.from_bytes(offsets[-OFFSET_BYTES:], "little")],
        offsets,
        validity[: (len(narrow) + 7) // 8] if narrow.null_count else b"",
    )
