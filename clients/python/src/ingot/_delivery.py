"""Delivers an import's messages over StreamRows, across broken connections."""

import dataclasses
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, repeat
from typing import Any, NamedTuple

import grpc

from ingot import v1 as pb
from ingot._errors import ImportFailedError, IngotError, status_error
from ingot._packing import Packed
from ingot._summary import ImportSummary, Reject, decode_summary
from ingot._wire import RETRY_PAUSES, Endpoint, bind, method_of

WINDOW_BYTES = 16 << 20
KEPT_REJECTS = 100

_BREAKS = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.INTERNAL,
)


class _Message(NamedTuple):
    first_row: int
    end_row: int
    payload: bytes


class Delivery:
    """Keeps each message until the server calls its rows durable, so that it can be sent again.

    One thread reads the answers and reconnects. gRPC pulls the requests on a thread of its own, as fast
    as flow control lets it.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        opening: pb.StreamRowsRequest,
        on_reject: Callable[[Reject], object] | None,
        timeout: float,
    ) -> None:
        self._opening = opening
        self._on_reject = on_reject
        self._timeout = timeout
        self._metadata = endpoint.metadata
        self._channel = endpoint.open(grpc)

        self._changed = threading.Condition()  # guards the rest
        self._unsent: deque[_Message] = deque()
        self._sent: deque[_Message] = deque()
        self._held_bytes = 0
        self._first_row = self._end_row = opening.options.first_row
        self._stream: Any = None
        self._attempt = 0
        self._opened = self._closing = self._finished = self._in_callback = False
        self._broken_since: float | None = None
        self._last_rejected_row = -1
        self._known_rejects = 0
        self._resumed_at = self._first_row
        self.summary = ImportSummary(next_row=self._end_row)
        self.failure: BaseException | None = None

        threading.Thread(target=self._run, name="ingot-import", daemon=True).start()
        try:
            self._wait(lambda: self._opened)
        except BaseException as failure:
            self.fail(failure)
            raise

    def put(self, packed: Packed) -> None:
        """Queues rows without waiting. Callers bound memory with wait_for_room."""
        rows, payload = packed
        with self._changed:
            self._unsent.append(_Message(self._end_row, self._end_row + rows, payload))
            self._end_row += rows
            self._held_bytes += len(payload)
            self._changed.notify_all()

    def wait_for_room(self) -> None:
        self._wait(lambda: self._held_bytes < WINDOW_BYTES)

    def wait_until_durable(self) -> None:
        end_row = self._end_row
        self._wait(lambda: self.summary.next_row >= end_row and not self._has_too_many_rejects())

    def finish(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._wait(lambda: self._finished)

    def fail(self, failure: BaseException) -> None:
        """Cancels the stream. The first failure is the one that callers see."""
        with self._changed:
            if self.failure is None and not self._finished:
                self.failure = failure
                self._unsent.clear()
                self._sent.clear()
                if self._stream is not None:
                    self._stream.cancel()
                self._changed.notify_all()

    def _has_too_many_rejects(self) -> bool:
        """The server answers for such rows before it fails the import, and a flush must wait for that."""
        return 0 <= self._opening.options.max_rejects < self.summary.rejected

    def _wait(self, ready: Callable[[], bool]) -> None:
        with self._changed:
            while self.failure is None and not ready():
                silent = not self._changed.wait(self._timeout)
                if silent and not self._in_callback:
                    message = f"the server has not answered the import for {self._timeout} s"
                    code = grpc.StatusCode.DEADLINE_EXCEEDED
                    self.fail(ImportFailedError(message, code, "OUTCOME_UNKNOWN", self.summary))
            if self.failure is not None:
                raise self.failure

    def _run(self) -> None:
        try:
            with self._channel:
                self._deliver()
        except BaseException as failure:
            self.fail(failure)

    def _deliver(self) -> None:
        start = bind(self._channel, method_of(pb.StreamRowsRequest))
        for pause in chain(RETRY_PAUSES, repeat(RETRY_PAUSES[-1])):
            try:
                for answer in self._connect(start):
                    self._record(decode_summary(answer.progress))
                with self._changed:
                    self._finished = True
                    self._changed.notify_all()
                return
            except grpc.RpcError as failure:
                error = status_error(failure)
            if self.failure is not None:
                return
            if not self._may_reconnect(error):
                # The status may know of later rows than the last answer did.
                if isinstance(error, ImportFailedError) and error.summary.next_row >= self.summary.next_row:
                    self._account(error.summary)
                raise ImportFailedError(error.message, error.code, error.reason, self.summary)
            time.sleep(pause)

    def _may_reconnect(self, error: IngotError) -> bool:
        if error.code not in _BREAKS or error.reason not in ("NOT_APPLIED", "OUTCOME_UNKNOWN"):
            return False
        if not self._opened:
            return self._attempt <= len(RETRY_PAUSES)
        if self._broken_since is None:
            self._broken_since = time.monotonic()
        return bool(self._opening.options.import_id) and time.monotonic() < self._broken_since + self._timeout

    def _connect(self, start: Any) -> Any:
        with self._changed:
            if self.failure is not None:
                raise self.failure
            self._attempt += 1
            self._unsent.extendleft(reversed(self._sent))
            self._sent.clear()
            # Only an answer proves that the id is ours. Resuming without one could adopt another import.
            if self._opened:
                self._opening.options.resume, self._opening.options.restart = True, False
            self._opening.options.first_row = self._unsent[0].first_row if self._unsent else self._end_row
            requests = chain([self._opening.SerializeToString()], self._payloads(self._attempt))
            self._stream = start(requests, metadata=self._metadata)
            return self._stream

    def _payloads(self, attempt: int) -> Iterator[bytes]:
        def is_over() -> bool:
            return self.failure is not None or self._attempt != attempt

        while True:
            with self._changed:
                self._changed.wait_for(lambda: is_over() or self._unsent or self._closing)
                if is_over() or not self._unsent:
                    return
                self._sent.append(message := self._unsent.popleft())
                self._release()
            yield message.payload

    def _record(self, progress: ImportSummary) -> None:
        if progress.next_row > self.summary.next_row or not self._held_bytes:
            self._broken_since = None
        self._account(progress)
        with self._changed:
            self._opened = True
            self._release()
            self._changed.notify_all()

    def _account(self, progress: ImportSummary) -> None:
        """Reports rejects before it publishes `next_row`, so that a flush returns only after them."""
        if not self._opened:
            # Whatever the first answer counts is an earlier run's.
            self._resumed_at, self._known_rejects = progress.next_row, progress.rejected
            self._last_rejected_row = progress.next_row - 1
        fresh = tuple(reject for reject in progress.rejects if reject.row > self._last_rejected_row)
        self._in_callback = True
        for reject in fresh:
            self._last_rejected_row = reject.row
            if self._on_reject:
                self._on_reject(reject)
        self._in_callback = False
        self._known_rejects += len(fresh)
        self.summary = dataclasses.replace(
            progress,
            passed_over=max(0, min(self._end_row, self._resumed_at) - self._first_row),
            unreported=max(0, progress.rejected - self._known_rejects),
            rejects=(self.summary.rejects + fresh)[:KEPT_REJECTS],
        )

    def _release(self) -> None:
        while self._sent and self._sent[0].end_row <= self.summary.next_row:
            self._held_bytes -= len(self._sent.popleft().payload)
            self._changed.notify_all()
