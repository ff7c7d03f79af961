"""What Client and AsyncClient share: settings, and the commands that a Batch cannot hold."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, Generic, Literal, Self, TypeVar

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from ingot import v1 as pb
from ingot._batch import Batch, DataCommands
from ingot._call import Call, Listing, command, listing
from ingot._summary import ImportSummary, decode_summary
from ingot._values import decode_cells, names
from ingot._wire import Endpoint, Tls, bind

M = TypeVar("M", bound=Message)


def _next_cursor(request: Any, response: Any) -> bool:
    request.cursor = response.cursor
    return bool(response.cursor)


def _next_start(request: pb.ListBitsRequest, response: pb.ListBitsResponse) -> bool:
    request.start = response.next_start
    return response.HasField("next_start")


class Requests(Generic[M]):
    """A caller's stream of requests. It keeps the caller's exception, which gRPC would only log."""

    def __init__(self, requests: Iterable[M]) -> None:
        self._requests = requests
        self._failure: Exception | None = None

    def __iter__(self) -> Iterator[M]:
        try:
            yield from self._requests
        except Exception as failure:
            self._failure = failure
            raise

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure


class Connection(DataCommands):
    _api: Any

    def __init__(
        self,
        address: str = "127.0.0.1:7379",
        *,
        tls: Tls | None = None,
        token: str | None = None,
        timeout: float | None = 30,
    ) -> None:
        """Connects on first use. `timeout` is the seconds a unary call may take, retries included."""
        self._endpoint = Endpoint(address, tls, token)
        self._timeout = timeout
        self._channel = self._endpoint.open(self._api)
        self._callables: dict[str, Any] = {}

    def with_timeout(self, timeout: float | None) -> Self:
        """Returns a client on the same connection whose calls have another deadline."""
        other = copy.copy(self)
        other._timeout = timeout
        return other

    def _start(self, method: MethodDescriptor, request: object, timeout: float | None = None) -> Any:
        if method.full_name not in self._callables:
            self._callables[method.full_name] = bind(self._channel, method)
        return self._callables[method.full_name](request, timeout=timeout, metadata=self._endpoint.metadata)

    @command
    def execute(self, batch: Batch, *, check: bool = True) -> Call[None]:
        """Runs a batch in order and fills in its replies.

        A command that fails stops no other. With `check`, the first such error is then raised.
        """
        return Call(pb.BatchRequest(operations=batch._operations), lambda r: batch._settle(r.results, check))

    @command
    def transaction(
        self, batch: Batch, *guards: pb.Guard, otherwise: Batch | None = None, check: bool = True
    ) -> Call[bool]:
        """Atomically runs `batch` if every guard holds, else `otherwise`. Returns whether they held."""
        fallback = otherwise or Batch()

        def decode(response: pb.TransactionResponse) -> bool:
            (batch if response.succeeded else fallback)._settle(response.results, check)
            return response.succeeded

        request = pb.TransactionRequest(
            guards=guards, on_success=batch._operations, on_failure=fallback._operations
        )
        return Call(request, decode)

    @command
    def get_import(self, import_id: str) -> Call[ImportSummary | None]:
        """Tells how far the import with an id has durably got."""
        request = pb.GetImportRequest(import_id=import_id)
        return Call(request, lambda r: decode_summary(r.progress) if r.HasField("progress") else None)

    @command
    def info(self) -> Call[pb.InfoResponse]:
        """Describes the server."""
        return Call(pb.InfoRequest(), lambda r: r)

    @listing
    def scan(
        self, pattern: str | None = None, *, key_type: Literal["string", "hash"] | None = None
    ) -> Listing[str]:
        """Iterates over the keys that match a glob."""
        request = pb.ScanRequest(pattern=pattern, key_type=key_type and f"KEY_TYPE_{key_type.upper()}")
        return Listing(request, lambda r: r.keys, _next_cursor)

    @listing
    def hscan(self, key: str, pattern: str | None = None) -> Listing[tuple[str, bytes]]:
        """Iterates over the fields of a hash."""
        request = pb.HScanRequest(key=key, pattern=pattern, binary=True)
        return Listing(request, lambda r: ((f.name, f.binary) for f in r.fields), _next_cursor)

    @listing
    def list_bits(self, key: str, start: int = 0) -> Listing[int]:
        """Iterates over the offsets of set bits."""
        return Listing(pb.ListBitsRequest(key=key, start=start), lambda r: r.offsets, _next_start)

    @listing
    def export_rows(
        self, pattern: str | None = None, fields: Iterable[str] = ()
    ) -> Listing[tuple[str, dict[str, bytes]]]:
        """Iterates over hashes, as pairs of key and fields."""
        earlier_parts: dict[str, bytes] = {}

        def decode(response: pb.ExportRowsResponse) -> Iterator[tuple[str, dict[str, bytes]]]:
            header = list(response.fields)
            for row in response.rows:
                earlier_parts.update(decode_cells(header, row))
                if not response.continues:
                    yield row.key, earlier_parts.copy()
                    earlier_parts.clear()

        return Listing(pb.ExportRowsRequest(pattern=pattern, fields=names(fields), binary=True), decode)

    @listing
    def stream(self, request: pb.ExportRowsRequest | pb.DumpRequest | pb.BackupRequest) -> Listing[Any]:
        """Iterates over the response messages of a server stream."""
        return Listing(request, lambda response: (response,))
