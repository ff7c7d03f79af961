"""Batches of commands, and the guards of transactions."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from google.protobuf.message import Message

from ingot import v1 as pb
from ingot._bitmaps import BitmapCommands
from ingot._call import Call, Queuing, Reply, T, command
from ingot._errors import IngotError, operation_error
from ingot._hashes import HashCommands
from ingot._keys import KeyCommands
from ingot._strings import StringCommands
from ingot._text import Value
from ingot._values import encode_test, one_case

Comparison: TypeAlias = tuple[Literal["==", "!=", "<", "<=", ">", ">="], int]

_KINDS = {f.message_type.name: f.name for f in pb.Operation.DESCRIPTOR.fields if f.message_type}
_RELATIONS = {
    "==": pb.RELATION_EQUAL,
    "!=": pb.RELATION_NOT_EQUAL,
    "<": pb.RELATION_LESS,
    "<=": pb.RELATION_LESS_OR_EQUAL,
    ">": pb.RELATION_GREATER,
    ">=": pb.RELATION_GREATER_OR_EQUAL,
}


class DataCommands(HashCommands, StringCommands, BitmapCommands, KeyCommands):
    @command
    def call(self, request: Message) -> Call[Any]:
        """Sends any unary request from ingot.v1, and returns the response message."""
        return Call(request, lambda response: response)


class Batch(DataCommands, Queuing):
    """Commands to send in one call, by a client's `execute` or `transaction`. Each returns a Reply."""

    def __init__(self) -> None:
        self._operations: list[pb.Operation] = []
        self._replies: list[Reply[Any]] = []

    def _perform(self, call: Call[T]) -> Reply[T]:
        operation: dict[str, Any] = {_KINDS[call.request.DESCRIPTOR.name]: call.request}
        self._operations.append(pb.Operation(**operation))
        self._replies.append(reply := Reply(call.decode))
        return reply

    def _settle(self, results: Sequence[pb.Result], check: bool) -> None:
        errors: list[IngotError] = []
        for reply, result in zip(self._replies, results, strict=True):
            reply._outcome = result.ListFields()[0][1]
            if result.HasField("error"):
                reply._outcome = operation_error(result.error)
                errors.append(reply._outcome)
        if check and errors:
            raise errors[0]


def guard(
    key: str,
    field: str | None = None,
    *,
    exists: bool | None = None,
    equal: Value | None = None,
    not_equal: Value | None = None,
    integer: Comparison | None = None,
    hash_length: Comparison | None = None,
) -> pb.Guard:
    """One test of a key or field, such as guard("stock", integer=(">=", 3))."""
    test = one_case(
        exists=exists,
        equal=encode_test(equal),
        not_equal=encode_test(not_equal),
        integer=_comparison(integer),
        hash_length=_comparison(hash_length),
    )
    return pb.Guard(key=key, field=field, **test)


def _comparison(test: Comparison | None) -> pb.Comparison | None:
    return None if test is None else pb.Comparison(relation=_RELATIONS[test[0]], value=test[1])
