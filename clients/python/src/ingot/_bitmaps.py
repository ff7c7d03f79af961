"""Commands on bitmaps. bitmap.proto says what each does."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from ingot import v1 as pb
from ingot._call import Call, command
from ingot._values import optional

BitOperator: TypeAlias = Literal["and", "or", "xor", "not", "diff", "diff1", "andor", "one"]
BitExpression: TypeAlias = "str | tuple[BitExpression, ...]"
"""A key, or an operator followed by its operands: ("and", "a", ("or", "b", "c"))."""


def _operator(name: object) -> str:
    return f"BIT_OPERATOR_{str(name).upper()}"


def _expression(expression: BitExpression) -> pb.BitExpression:
    if isinstance(expression, str):
        return pb.BitExpression(key=expression)
    return pb.BitExpression(op=_operator(expression[0]), operands=map(_expression, expression[1:]))


def _range(start: int | None, end: int | None, in_bits: bool) -> pb.BitRange | None:
    return None if start is None and end is None else pb.BitRange(start=start, end=end, in_bits=in_bits)


class BitmapCommands:
    @command
    def setbit(self, key: str, offset: int, value: bool) -> Call[bool]:
        """Sets or clears one bit, and returns what it was."""
        return Call(pb.SetBitRequest(key=key, offset=offset, value=value), lambda r: r.previous)

    @command
    def getbit(self, key: str, offset: int) -> Call[bool]:
        """Reads one bit."""
        return Call(pb.GetBitRequest(key=key, offset=offset), lambda r: r.value)

    @command
    def setbits(self, key: str, offsets: Iterable[int], value: bool) -> Call[int]:
        """Sets or clears many bits atomically, and returns how many changed."""
        return Call(pb.SetBitsRequest(key=key, offsets=offsets, value=value), lambda r: r.changed)

    @command
    def getbits(self, key: str, offsets: Iterable[int]) -> Call[list[bool]]:
        """Reads many bits."""
        return Call(pb.GetBitsRequest(key=key, offsets=offsets), lambda r: list(r.values))

    @command
    def bitcount(
        self, key: str, start: int | None = None, end: int | None = None, *, in_bits: bool = False
    ) -> Call[int]:
        """Counts set bits, in an inclusive range of bytes or bits if one is given."""
        return Call(pb.BitCountRequest(key=key, range=_range(start, end, in_bits)), lambda r: r.count)

    @command
    def bitpos(
        self,
        key: str,
        value: bool,
        start: int | None = None,
        end: int | None = None,
        *,
        in_bits: bool = False,
    ) -> Call[int | None]:
        """Finds the first set or clear bit."""
        request = pb.BitPosRequest(key=key, value=value, range=_range(start, end, in_bits))
        return Call(request, lambda r: optional(r, "offset"))

    @command
    def bitop(self, op: BitOperator, destination: str, *keys: str) -> Call[int]:
        """Combines values and stores the result. Returns its length in bytes."""
        return Call(pb.BitOpRequest(op=_operator(op), destination=destination, keys=keys), lambda r: r.length)

    @command
    def bitfield(self, key: str, *steps: pb.BitFieldStep) -> Call[list[int | None]]:
        """Reads and writes integers at any bit offset."""
        request = pb.BitFieldRequest(key=key, steps=steps)
        return Call(request, lambda r: [optional(result, "value") for result in r.results])

    @command
    def count_bits(self, expression: BitExpression, *, store: str | None = None) -> Call[int]:
        """Counts the set bits of an expression such as ("and", "a", ("or", "b", "c")), and may store it."""
        request = pb.QueryRequest(queries=[pb.BitQuery(expression=_expression(expression), store=store)])
        return Call(request, lambda r: r.results[0].count)

    @command
    def get_roaring(self, key: str) -> Call[bytes | None]:
        """Reads the set bits in the portable Roaring format."""
        return Call(pb.GetRoaringRequest(key=key), lambda r: optional(r, "roaring"))

    @command
    def set_roaring(self, key: str, roaring: bytes) -> Call[int]:
        """Replaces a key with the bits of a portable Roaring payload, and returns their count."""
        return Call(pb.SetRoaringRequest(key=key, roaring=roaring), lambda r: r.count)
