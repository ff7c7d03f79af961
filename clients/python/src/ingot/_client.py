"""The blocking client."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, Unpack

import grpc

from ingot import v1 as pb
from ingot._call import Blocking, Call, Listing, T
from ingot._connection import Connection, M, Requests
from ingot._errors import status_error
from ingot._importer import Importer, ImportOptions
from ingot._summary import Reject
from ingot._wire import Attempts, method_of


class Client(Connection, Blocking):
    """A connection to an Ingot server. Threads may share it."""

    _api = grpc

    def importer(
        self,
        fields: Iterable[str],
        *,
        on_reject: Callable[[Reject], object] | None = None,
        **options: Unpack[ImportOptions],
    ) -> Importer:
        """Opens an import of hashes that have these fields.

        `on_reject` gets each row that the server leaves out. It runs on another thread, and must not
        call the importer. An exception from it fails the import.
        """
        return Importer(self._endpoint, fields, on_reject, options)

    def upload(self, request_type: type[M], requests: Iterable[M]) -> Any:
        """Runs a client stream such as Restore or ImportBits, and returns its response message."""
        source = Requests(requests)
        try:
            return self._start(method_of(request_type), iter(source))
        except grpc.RpcError as failure:
            source.raise_failure()
            raise status_error(failure) from None

    def pipeline(self, requests: Iterable[pb.PipelineRequest]) -> Iterator[pb.PipelineResponse]:
        """Runs the two-way Pipeline stream."""
        source = Requests(requests)
        try:
            yield from _responses(self._start(method_of(pb.PipelineRequest), iter(source)))
        finally:
            source.raise_failure()

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _perform(self, call: Call[T]) -> T:
        method = method_of(call.request)
        attempts = Attempts(method, self._timeout)
        while True:
            try:
                return call.decode(self._start(method, call.request, attempts.time_left()))
            except grpc.RpcError as failure:
                time.sleep(attempts.pause_after(failure))

    def _iterate(self, listing: Listing[T]) -> Iterator[T]:
        if listing.advance is None:
            for response in _responses(self._start(method_of(listing.request), listing.request)):
                yield from listing.decode(response)
            return
        while True:
            page = self.call(listing.request)
            yield from listing.decode(page)
            if not listing.advance(listing.request, page):
                return


def _responses(stream: Any) -> Iterator[Any]:
    try:
        yield from stream
    except grpc.RpcError as failure:
        raise status_error(failure) from None
    finally:
        stream.cancel()
