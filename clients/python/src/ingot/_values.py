"""Values and names, between Python's types and the API's messages."""

from collections.abc import Iterable, Sequence
from typing import Any

from ingot import v1 as pb
from ingot._text import Value, encode


def encode_value(value: Value) -> pb.Value:
    return pb.Value(binary=encode(value))


def encode_test(value: Value | None) -> pb.Value | None:
    return None if value is None else encode_value(value)


def one_case(**cases: object) -> dict[str, Any]:
    """Keeps the given case of a oneof. In the message, a second would silently replace the first."""
    given = {name: value for name, value in cases.items() if value is not None}
    if len(given) > 1:
        raise ValueError(f"give only one of {' and '.join(given)}")
    return given


def decode_value(value: pb.Value) -> bytes | None:
    return value.binary if value.HasField("binary") else None


def one_value(response: Any) -> bytes | None:
    return decode_value(response.value)


def many_values(response: Any) -> list[bytes | None]:
    return [decode_value(value) for value in response.values]


def optional(message: Any, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None


def decode_cells(fields: Sequence[str], row: pb.Row | pb.FoundRow) -> dict[str, bytes]:
    nulls = set(row.nulls)
    return {fields[i]: cell for i, cell in enumerate(row.binary_values) if i not in nulls}


def names(given: Iterable[str]) -> list[str]:
    """Refuses a lone string, which would otherwise be taken letter by letter."""
    if isinstance(given, str):
        raise TypeError(f"expected a list of names, not the string {given!r}")
    return list(given)
