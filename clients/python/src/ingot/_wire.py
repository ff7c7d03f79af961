"""Channels, the table of RPCs and the rule for retries, shared by the blocking and asyncio clients."""

import ipaddress
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from ingot._errors import IngotError, status_error
from ingot.v1 import admin_pb2, batch_pb2, bitmap_pb2, hash_pb2, import_pb2, keys_pb2, strings_pb2

MAX_MESSAGE_BYTES = 64 << 20
RETRY_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8)

_CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES + (1 << 20)),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Pings find a connection that died silently, in time for an import to resume on another.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    # Otherwise a new client inherits the back-off of an older one with the same address.
    ("grpc.use_local_subchannel_pool", 1),
)

# Each request type belongs to one RPC.
_METHODS: dict[str, MethodDescriptor] = {
    method.input_type.full_name: method
    for module in (admin_pb2, batch_pb2, bitmap_pb2, hash_pb2, import_pb2, keys_pb2, strings_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


@dataclass(frozen=True)
class Tls:
    """Paths of PEM files. Without `ca` the usual roots are trusted; `cert` and `key` are for mutual TLS."""

    ca: str | Path | None = None
    cert: str | Path | None = None
    key: str | Path | None = None


@dataclass(frozen=True)
class Endpoint:
    address: str
    tls: Tls | None
    token: str | None = field(repr=False)

    def __post_init__(self) -> None:
        if self.token and not self.tls and not _is_loopback(self.address):
            raise ValueError(f"a token would travel to {self.address} in the clear; pass tls=ingot.Tls()")

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {self.token}"),) if self.token else ()

    def open(self, api: Any) -> Any:
        """Opens a channel of the module grpc or grpc.aio."""
        if self.tls is None:
            return api.insecure_channel(self.address, _CHANNEL_OPTIONS)
        files = [Path(p).read_bytes() if p else None for p in (self.tls.ca, self.tls.key, self.tls.cert)]
        return api.secure_channel(self.address, grpc.ssl_channel_credentials(*files), _CHANNEL_OPTIONS)


def _is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def method_of(request: Message | type[Message]) -> MethodDescriptor:
    try:
        return _METHODS[request.DESCRIPTOR.full_name]
    except KeyError:
        raise TypeError(f"{request.DESCRIPTOR.full_name} is not the request of an RPC") from None


def bind(channel: Any, method: MethodDescriptor) -> Any:
    """Makes the callable of an RPC. It takes requests as messages, or already serialized."""
    shape = ("stream" if flag else "unary" for flag in (method.client_streaming, method.server_streaming))
    return getattr(channel, "_".join(shape))(
        f"/{method.containing_service.full_name}/{method.name}",
        lambda request: request if isinstance(request, bytes) else request.SerializeToString(),
        message_factory.GetMessageClass(method.output_type).FromString,
    )


class Attempts:
    """Keeps one call's deadline and decides on its retries."""

    def __init__(self, method: MethodDescriptor, timeout: float | None) -> None:
        self._method = method
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._pauses = iter(RETRY_PAUSES)

    def time_left(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def pause_after(self, failure: grpc.RpcError) -> float:
        """Returns how long to wait before the next attempt, or raises the call's error."""
        error = status_error(failure)
        pause, left = next(self._pauses, None), self.time_left()
        if pause is None or (left is not None and left <= pause) or not self._is_safe_after(error):
            raise error from None
        return pause

    def _is_safe_after(self, error: IngotError) -> bool:
        unknown = descriptor_pb2.MethodOptions.IDEMPOTENCY_UNKNOWN
        repeatable = self._method.GetOptions().idempotency_level != unknown
        return error.reason == "NOT_APPLIED" or (repeatable and error.code == grpc.StatusCode.UNAVAILABLE)
