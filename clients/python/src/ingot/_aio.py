"""The asyncio client."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Iterable, Sequence
from contextlib import aclosing, asynccontextmanager
from datetime import datetime
from typing import Any, Self, Unpack

import grpc.aio

from ingot import v1 as pb
from ingot._call import Awaiting, Call, Listing, T
from ingot._connection import Connection, M, Requests
from ingot._errors import status_error
from ingot._importer import ArrowTable, Importer, ImportOptions
from ingot._summary import ImportSummary, Reject
from ingot._text import Value
from ingot._time import Ttl
from ingot._wire import Attempts, method_of


class AsyncImporter:
    """An Importer for asyncio. Everything that could block waits on a worker thread."""

    def __init__(self, importer: Importer) -> None:
        self._importer = importer

    @property
    def summary(self) -> ImportSummary:
        """The durable account so far, which is final once the `async with` block has ended."""
        return self._importer.summary

    async def add(self, key: str, *values: Value | None, expiry: Ttl | datetime | None = None) -> None:
        """See Importer.add."""
        if self._importer._append((key, *values), expiry):
            await self._wait_for_room()

    async def delete(self, key: str, *, version: int | None = None) -> None:
        """See Importer.delete."""
        if self._importer._append_delete(key, version):
            await self._wait_for_room()

    async def add_rows(self, rows: Iterable[Sequence[Any]] | AsyncIterable[Sequence[Any]]) -> None:
        """See Importer.add_rows."""
        if isinstance(rows, AsyncIterable):
            async for row in rows:
                if self._importer._append(row, None):
                    await self._wait_for_room()
        else:
            for row in rows:
                if self._importer._append(row, None):
                    await self._wait_for_room()

    async def add_table(self, table: ArrowTable, *, key: str) -> None:
        """See Importer.add_table."""
        await asyncio.to_thread(self._importer.add_table, table, key=key)

    async def flush(self) -> ImportSummary:
        """See Importer.flush."""
        return await asyncio.to_thread(self._importer.flush)

    async def _wait_for_room(self) -> None:
        await asyncio.to_thread(self._importer._wait_for_room)


class AsyncClient(Connection, Awaiting):
    """Client for asyncio, with the same commands. Create it inside the event loop that will use it."""

    _api = grpc.aio

    @asynccontextmanager
    async def importer(
        self,
        fields: Iterable[str],
        *,
        on_reject: Callable[[Reject], object] | None = None,
        **options: Unpack[ImportOptions],
    ) -> AsyncIterator[AsyncImporter]:
        """See Client.importer. `on_reject` runs on the event loop, and may be a coroutine function."""
        loop = asyncio.get_running_loop()

        async def report(reject: Reject) -> None:
            if on_reject and inspect.isawaitable(result := on_reject(reject)):
                await result

        def report_from_thread(reject: Reject) -> None:
            asyncio.run_coroutine_threadsafe(report(reject), loop).result()

        callback = report_from_thread if on_reject else None
        opening = loop.run_in_executor(None, Importer, self._endpoint, fields, callback, options)
        try:
            importer = await asyncio.shield(opening)
            yield AsyncImporter(importer)
            await asyncio.to_thread(importer.close)
        except BaseException:
            # A cancelled task may get here while the import is still being opened.
            opening.add_done_callback(_abort)
            raise

    async def upload(self, request_type: type[M], requests: Iterable[M]) -> Any:
        """See Client.upload."""
        source = Requests(requests)
        try:
            return await self._start(method_of(request_type), iter(source))
        except grpc.RpcError as failure:
            raise status_error(failure) from None
        finally:
            source.raise_failure()

    def pipeline(self, requests: AsyncIterable[pb.PipelineRequest]) -> AsyncIterator[pb.PipelineResponse]:
        """Runs the two-way Pipeline stream."""
        return _responses(self._start(method_of(pb.PipelineRequest), requests))

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _perform(self, call: Call[T]) -> T:
        method = method_of(call.request)
        attempts = Attempts(method, self._timeout)
        while True:
            try:
                return call.decode(await self._start(method, call.request, attempts.time_left()))
            except grpc.RpcError as failure:
                await asyncio.sleep(attempts.pause_after(failure))

    async def _iterate(self, listing: Listing[T]) -> AsyncIterator[T]:
        if listing.advance is None:
            stream = self._start(method_of(listing.request), listing.request)
            async with aclosing(_responses(stream)) as responses:
                async for response in responses:
                    for item in listing.decode(response):
                        yield item
            return
        while True:
            page = await self.call(listing.request)
            for item in listing.decode(page):
                yield item
            if not listing.advance(listing.request, page):
                return


def _abort(opened: asyncio.Future[Importer]) -> None:
    if opened.exception() is None:
        opened.result().abort()


async def _responses(stream: Any) -> AsyncGenerator[Any, None]:
    try:
        async for response in stream:
            yield response
    except grpc.RpcError as failure:
        raise status_error(failure) from None
    finally:
        stream.cancel()
