"""How Python values become stored bytes: the rule in docs/import.md."""

import base64
import json
import math
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any, TypeAlias
from uuid import UUID

Value: TypeAlias = (
    str
    | bytes
    | bytearray
    | memoryview
    | int
    | float
    | Decimal
    | date
    | time
    | UUID
    | list[Any]
    | Mapping[Any, Any]
)
"""What can be stored. Everything but bytes is stored as text."""

_BINARY = (bytes, bytearray, memoryview)


def encode(value: Value) -> bytes:
    return bytes(value) if isinstance(value, _BINARY) else text(value).encode()


def text(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return "true" if value else "false"
        case int():
            return int.__repr__(value)
        case float():
            return _float(value)
        case Decimal():
            return format(value, "f")
        case datetime():
            utc = value.astimezone(UTC) if value.tzinfo else value
            return _trim_fraction(utc.replace(tzinfo=None).isoformat()) + "Z"
        case time() if value.tzinfo is None:
            return _trim_fraction(value.isoformat())
        case date() | UUID():
            return str(value)
        case list() | Mapping():
            return _json(value)
    raise TypeError(f"cannot store a value of type {type(value).__name__}; pass str or bytes")


def _trim_fraction(clock: str) -> str:
    return clock.rstrip("0") if "." in clock else clock


def _float(value: float) -> str:
    shortest = float.__repr__(value)
    if not math.isfinite(value):
        return str(Decimal(shortest))
    if "e" not in shortest:
        return shortest.removesuffix(".0")
    return format(Decimal(shortest), "f" if 1e-6 <= abs(value) < 1e21 else "e")


def _json(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, list):
        return "[" + ",".join(map(_json, value)) + "]"
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{_json(text(name))}:{_json(item)}" for name, item in value.items()) + "}"
    if isinstance(value, _BINARY):
        return f'"{base64.b64encode(value).decode()}"'
    if isinstance(value, int) or (isinstance(value, float | Decimal) and math.isfinite(value)):
        return text(value)
    return json.dumps(text(value), ensure_ascii=False)
