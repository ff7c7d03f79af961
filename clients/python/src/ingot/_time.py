"""Deadlines, between Python's types and the API's."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeAlias

from ingot import v1 as pb

Ttl: TypeAlias = timedelta | float
"""A time from now. A number counts seconds."""

Expiry: TypeAlias = Ttl | datetime | Literal["keep", "persist"]
"""A time from now, a moment, or "keep" or "persist" to leave or remove the deadline."""

Condition: TypeAlias = Literal["if_none", "if_set", "if_later", "if_earlier", "if_set_and_earlier"]


@dataclass(frozen=True)
class Lifetime:
    """How long an existing key or field has left. Both are None when it never expires."""

    ttl: timedelta | None = None
    at: datetime | None = None


def to_timedelta(ttl: Ttl) -> timedelta:
    return ttl if isinstance(ttl, timedelta) else timedelta(seconds=ttl)


def encode_expiry(expiry: Expiry | None) -> pb.Expiry | None:
    if expiry is None:
        return None
    if isinstance(expiry, datetime):
        # A naive datetime is local time, as datetime.now() gives it.
        return pb.Expiry(at=expiry.astimezone(UTC))
    if expiry == "keep":
        return pb.Expiry(keep=True)
    if expiry == "persist":
        return pb.Expiry(persist=True)
    return pb.Expiry(ttl=to_timedelta(expiry))


def encode_condition(condition: Condition | None) -> str | None:
    return condition and f"EXPIRE_CONDITION_{condition.upper()}"


def decode_lifetime(lifetime: pb.Lifetime) -> Lifetime | None:
    if lifetime.state == pb.LIFETIME_STATE_EXPIRING:
        return Lifetime(lifetime.ttl.ToTimedelta(), lifetime.at.ToDatetime(UTC))
    return Lifetime() if lifetime.state == pb.LIFETIME_STATE_PERSISTENT else None


def decode_outcome(outcome: int) -> str:
    return pb.ExpireOutcome.Name(outcome).removeprefix("EXPIRE_OUTCOME_").lower()
