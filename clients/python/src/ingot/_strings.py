"""Commands on strings. strings.proto says what each does."""

from collections.abc import Mapping
from decimal import Decimal

from ingot import v1 as pb
from ingot._call import Call, command
from ingot._text import Value, text
from ingot._time import Expiry, encode_expiry
from ingot._values import decode_value, encode_test, encode_value, many_values, one_case, one_value, optional


class StringCommands:
    @command
    def set(
        self,
        key: str,
        value: Value,
        *,
        expiry: Expiry | None = None,
        if_missing: bool = False,
        if_exists: bool = False,
        if_equal: Value | None = None,
        if_not_equal: Value | None = None,
    ) -> Call[bool]:
        """Stores a value, and returns whether the condition, if any, held."""
        condition = one_case(
            if_missing=if_missing or None,
            if_exists=if_exists or None,
            if_equal=encode_test(if_equal),
            if_not_equal=encode_test(if_not_equal),
        )
        request = pb.SetRequest(key=key, value=encode_value(value), expiry=encode_expiry(expiry), **condition)
        return Call(request, lambda r: r.written)

    @command
    def getset(self, key: str, value: Value, *, expiry: Expiry | None = None) -> Call[bytes | None]:
        """Stores a value, and returns the old one."""
        request = pb.SetRequest(
            key=key,
            value=encode_value(value),
            expiry=encode_expiry(expiry),
            return_previous=True,
            binary=True,
        )
        return Call(request, lambda r: decode_value(r.previous))

    @command
    def get(self, key: str) -> Call[bytes | None]:
        """Reads a value."""
        return Call(pb.GetRequest(key=key, binary=True), one_value)

    @command
    def getex(self, key: str, expiry: Expiry) -> Call[bytes | None]:
        """Reads a value and changes its deadline."""
        return Call(pb.GetExRequest(key=key, expiry=encode_expiry(expiry), binary=True), one_value)

    @command
    def getdel(self, key: str) -> Call[bytes | None]:
        """Reads a value and deletes it."""
        return Call(pb.GetDelRequest(key=key, binary=True), one_value)

    @command
    def mget(self, *keys: str) -> Call[list[bytes | None]]:
        """Reads several values."""
        return Call(pb.MGetRequest(keys=keys, binary=True), many_values)

    @command
    def mset(
        self,
        values: Mapping[str, Value],
        *,
        expiry: Expiry | None = None,
        if_missing: bool = False,
        if_exists: bool = False,
    ) -> Call[bool]:
        """Stores several values atomically, and returns whether the condition, if any, held."""
        entries = [pb.Entry(key=key, value=encode_value(value)) for key, value in values.items()]
        request = pb.MSetRequest(
            entries=entries, expiry=encode_expiry(expiry), if_missing=if_missing, if_exists=if_exists
        )
        return Call(request, lambda r: r.written)

    @command
    def append(self, key: str, value: Value) -> Call[int]:
        """Adds bytes to the end, and returns the new length."""
        return Call(pb.AppendRequest(key=key, value=encode_value(value)), lambda r: r.length)

    @command
    def strlen(self, key: str) -> Call[int]:
        """Gives the length in bytes."""
        return Call(pb.StrLenRequest(key=key), lambda r: r.length)

    @command
    def getrange(self, key: str, start: int, end: int = -1) -> Call[bytes]:
        """Reads the bytes from `start` through `end`. Negative indexes count from the end."""
        return Call(pb.GetRangeRequest(key=key, start=start, end=end, binary=True), lambda r: r.value.binary)

    @command
    def setrange(self, key: str, offset: int, value: Value) -> Call[int]:
        """Overwrites a range of bytes, and returns the new length."""
        return Call(pb.SetRangeRequest(key=key, offset=offset, value=encode_value(value)), lambda r: r.length)

    @command
    def incrby(
        self, key: str, by: int = 1, *, expiry: Expiry | None = None, expire_if_none: bool = False
    ) -> Call[int]:
        """Adds to an integer, and returns the sum."""
        request = pb.IncrByRequest(
            key=key, increment=by, expiry=encode_expiry(expiry), expire_if_none=expire_if_none
        )
        return Call(request, lambda r: r.value)

    @command
    def incrbyfloat(self, key: str, by: float | Decimal, *, expiry: Expiry | None = None) -> Call[Decimal]:
        """Adds to a decimal number, and returns the sum."""
        request = pb.IncrByFloatRequest(key=key, increment=text(by), expiry=encode_expiry(expiry))
        return Call(request, lambda r: Decimal(r.value))

    @command
    def delex(
        self, key: str, *, if_equal: Value | None = None, if_not_equal: Value | None = None
    ) -> Call[bool]:
        """Deletes a key if its value passes the test, as releasing a lock needs."""
        condition = one_case(if_equal=encode_test(if_equal), if_not_equal=encode_test(if_not_equal))
        return Call(pb.DelExRequest(key=key, **condition), lambda r: r.deleted)

    @command
    def digest(self, key: str) -> Call[str | None]:
        """Gives the XXH3-64 digest of a value, in hex."""
        return Call(pb.DigestRequest(key=key), lambda r: optional(r, "digest"))

    @command
    def lcs(self, key1: str, key2: str) -> Call[bytes]:
        """Finds the longest common subsequence of two values."""
        return Call(pb.LcsRequest(key1=key1, key2=key2, binary=True), lambda r: r.value.binary)
