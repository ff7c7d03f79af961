"""The importer: declare the fields once, add rows, close."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, Protocol, Self, TypedDict

from ingot import v1 as pb
from ingot._columns import RowBuffer
from ingot._delivery import Delivery
from ingot._packing import BATCH_BYTES, OFFSET_BYTES
from ingot._summary import ImportSummary, Reject
from ingot._text import Value, encode
from ingot._time import Ttl, encode_expiry, to_timedelta
from ingot._values import names
from ingot._wire import MAX_MESSAGE_BYTES, Endpoint

# These iterate, but over letters, byte values or field names.
_NOT_ROWS = (str, bytes, dict)


class ArrowTable(Protocol):
    """A pyarrow table or reader, a pandas or Polars frame, or anything else that gives an Arrow stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class ImportOptions(TypedDict, total=False):
    """The options of an import. All but the last two are those of ImportOptions in import.proto."""

    mode: Literal["replace", "merge", "insert"]
    key_expiry: Ttl | datetime
    field_ttls: Mapping[str, Ttl]
    version_field: str
    max_rejects: int
    """How many bad rows to leave out before failing: 0 by default, -1 for no limit."""
    import_id: str
    """Records progress on the server, which lets the importer carry on after a broken connection."""
    resume: bool
    restart: bool
    first_row: int
    source_fingerprint: str
    linger: float
    """The seconds that a row may wait for others before it is sent: 0.05 by default."""
    timeout: float
    """The seconds to wait for a silent or unreachable server: 60 by default."""


def _encode_options(options: ImportOptions) -> pb.ImportOptions:
    if unknown := options.keys() - ImportOptions.__optional_keys__:
        raise TypeError(f"unknown import option {min(unknown)!r}")
    field_ttls = options.get("field_ttls", {})
    return pb.ImportOptions(
        mode=f"IMPORT_MODE_{options.get('mode', 'replace').upper()}",
        key_expiry=encode_expiry(options.get("key_expiry")),
        field_ttls=[pb.FieldTtl(field=field, ttl=to_timedelta(ttl)) for field, ttl in field_ttls.items()],
        version_field=options.get("version_field"),
        max_rejects=options.get("max_rejects"),
        import_id=options.get("import_id"),
        resume=options.get("resume", False),
        restart=options.get("restart", False),
        first_row=options.get("first_row"),
        source_fingerprint=options.get("source_fingerprint"),
    )


class Importer:
    """Streams rows to the server as hashes, on a connection of its own. Threads may share it.

    Use it in a `with` block, which closes it, or aborts it if the block raises. Once the import has
    failed, every method raises the ImportFailedError.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        fields: Iterable[str],
        on_reject: Callable[[Reject], object] | None,
        options: ImportOptions,
    ) -> None:
        linger = options.get("linger", 0.05)
        if linger <= 0:
            raise ValueError("linger must be positive")
        self._fields = names(fields)
        self._version_field = options.get("version_field")
        self._width = 1 + len(self._fields)
        self._row_overhead = OFFSET_BYTES * self._width
        self._lock = threading.Lock()  # guards _rows and _closed, and is never held while waiting
        self._rows = RowBuffer(self._width)
        self._closed = False
        opening = pb.StreamRowsRequest(options=_encode_options(options), prepare={"fields": self._fields})
        self._delivery = Delivery(endpoint, opening, on_reject, options.get("timeout", 60))
        self._stopped = threading.Event()
        threading.Thread(target=self._linger, args=(linger,), name="ingot-linger", daemon=True).start()

    @property
    def summary(self) -> ImportSummary:
        """The durable account so far, which is final once the importer is closed."""
        return self._delivery.summary

    def add(self, key: str, *values: Value | None, expiry: Ttl | datetime | None = None) -> None:
        """Adds a row: one value for each field, None to leave it out. Waits if the server is behind."""
        if self._append((key, *values), expiry):
            self._wait_for_room()

    def add_rows(self, rows: Iterable[Sequence[Any]]) -> None:
        """Adds rows, each a key followed by its values."""
        append = self._append
        for row in rows:
            if append(row, None):
                self._wait_for_room()

    def add_table(self, table: ArrowTable, *, key: str) -> None:
        """Adds every row of a table, taking the column of each field's name. Needs the `arrow` extra.

        In `key`, {name} is a column, and {{ and }} are braces. A row with a null or empty cell in its key
        is rejected.
        """
        from ingot._arrow import pack_table

        for packed in pack_table(table, key, self._fields):
            with self._lock:
                self._check_open()
                self._send_rows()
                self._delivery.put(packed)
            self._wait_for_room()

    def delete(self, key: str, *, version: int | None = None) -> None:
        """Deletes a hash, in order with the rows around it. `version` goes with a `version_field`."""
        if self._append_delete(key, version):
            self._wait_for_room()

    def flush(self) -> ImportSummary:
        """Returns once every row added so far is durable, or has gone to `on_reject`."""
        with self._lock:
            self._send_rows()
        self._delivery.wait_until_durable()
        return self.summary

    def close(self) -> ImportSummary:
        """Flushes and ends the import."""
        try:
            with self._lock:
                self._closed = True
                self._send_rows()
            self._delivery.finish()
        finally:
            self.abort()
        return self.summary

    def abort(self) -> None:
        """Cancels the import without marking it finished. Rows that were already sent may stay."""
        self._stopped.set()
        self._delivery.fail(RuntimeError("the import was aborted"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        if exception_type is None:
            self.close()
        else:
            self.abort()

    def _append(self, row: Sequence[Any], expiry: Ttl | datetime | None, delete: bool = False) -> bool:
        """Buffers a row whole or not at all. Returns whether the caller must now wait for room."""
        if isinstance(row, _NOT_ROWS):
            raise TypeError(f"a row is a tuple or list of key and values, not a {type(row).__name__}")
        if len(row) != self._width:
            raise ValueError(f"a row has {len(row) - 1} values for {self._width - 1} fields")
        # One join checks the types and measures the row, with no Python step for each cell.
        try:
            joined = "".join(row)
            size = len(joined) if joined.isascii() else -1
        except TypeError:
            size = -1
        if size < 0:
            row = [None if cell is None else encode(cell) for cell in row]
            size = sum(map(len, filter(None, row)))
        size += self._row_overhead
        if size > MAX_MESSAGE_BYTES - BATCH_BYTES:
            raise ValueError(f"a row of {size} bytes does not fit a message of 64 MiB")

        with self._lock:
            if self._closed or self._delivery.failure is not None:
                self._check_open()
            if size >= BATCH_BYTES:
                self._send_rows()
            rows = self._rows
            if isinstance(expiry, datetime):
                rows.deadlines_ms[rows.count] = max(1, round(expiry.timestamp() * 1000))
            elif expiry is not None:
                rows.ttls_ms[rows.count] = _positive_ms(expiry)
            if delete:
                rows.deletes.add(rows.count)
            rows.cells += row
            rows.size += size
            if rows.size < BATCH_BYTES:
                return False
            self._send_rows()
            return True

    def _append_delete(self, key: str, version: int | None) -> bool:
        if (version is None) != (self._version_field is None):
            raise ValueError("a delete takes a version exactly when the import has a version_field")
        values = (version if field == self._version_field else None for field in self._fields)
        return self._append((key, *values), None, delete=True)

    def _check_open(self) -> None:
        if self._delivery.failure is not None:
            raise self._delivery.failure
        if self._closed:
            raise RuntimeError("the importer is closed")

    def _send_rows(self) -> None:
        if self._rows.cells:
            try:
                self._delivery.put(self._rows.pack())
            except BaseException as failure:
                # An interrupt here leaves it unknown whether the rows were queued.
                self._delivery.fail(failure)
                raise
            self._rows = RowBuffer(self._width)

    def _wait_for_room(self) -> None:
        self._delivery.wait_for_room()

    def _linger(self, seconds: float) -> None:
        try:
            while not self._stopped.wait(seconds):
                self._wait_for_room()
                with self._lock:
                    self._send_rows()
        except BaseException as failure:
            self._delivery.fail(failure)


def _positive_ms(ttl: Ttl) -> int:
    ms = math.ceil(to_timedelta(ttl) / timedelta(milliseconds=1))
    if ms <= 0:
        raise ValueError(f"a row's TTL must be positive, not {ttl}")
    return ms
