"""Commands on hashes. hash.proto says what each does."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from decimal import Decimal

from ingot import v1 as pb
from ingot._call import Call, command
from ingot._text import Value, encode, text
from ingot._time import (
    Condition,
    Expiry,
    Lifetime,
    Ttl,
    decode_lifetime,
    decode_outcome,
    encode_condition,
    encode_expiry,
)
from ingot._values import decode_cells, many_values, names, one_value, optional


class HashCommands:
    @command
    def hset(
        self,
        key: str,
        fields: Mapping[str, Value],
        *,
        key_expiry: Expiry | None = None,
        field_expiry: Expiry | None = None,
        if_key_exists: bool = False,
        if_fields_missing: bool = False,
        if_fields_exist: bool = False,
    ) -> Call[int | None]:
        """Sets fields. Returns how many are new, or None when a condition failed."""
        request = pb.HSetRequest(
            key=key,
            fields=[pb.Field(name=name, binary=encode(value)) for name, value in fields.items()],
            key_expiry=encode_expiry(key_expiry),
            field_expiry=encode_expiry(field_expiry),
            if_key_exists=if_key_exists,
            if_fields_missing=if_fields_missing,
            if_fields_exist=if_fields_exist,
        )
        return Call(request, lambda r: None if optional(r, "written") is False else r.added)

    @command
    def hget(self, key: str, field: str) -> Call[bytes | None]:
        """Reads one field."""
        return Call(pb.HGetRequest(key=key, field=field, binary=True), one_value)

    @command
    def hmget(self, key: str, *fields: str) -> Call[list[bytes | None]]:
        """Reads several fields."""
        return Call(pb.HMGetRequest(key=key, fields=fields, binary=True), many_values)

    @command
    def hgetall(self, key: str, *, key_expiry: Expiry | None = None) -> Call[dict[str, bytes]]:
        """Reads every field. A missing key gives an empty dict."""
        request = pb.HGetAllRequest(key=key, key_expiry=encode_expiry(key_expiry), binary=True)
        return Call(request, lambda r: {field.name: field.binary for field in r.fields})

    @command
    def hgetex(self, key: str, *fields: str, field_expiry: Expiry) -> Call[list[bytes | None]]:
        """Reads fields and changes their deadlines."""
        expiry = encode_expiry(field_expiry)
        return Call(pb.HGetExRequest(key=key, fields=fields, field_expiry=expiry, binary=True), many_values)

    @command
    def hgetdel(self, key: str, *fields: str) -> Call[list[bytes | None]]:
        """Reads fields and deletes them."""
        return Call(pb.HGetDelRequest(key=key, fields=fields, binary=True), many_values)

    @command
    def hdel(self, key: str, *fields: str) -> Call[int]:
        """Deletes fields, and returns how many existed."""
        return Call(pb.HDelRequest(key=key, fields=fields), lambda r: r.deleted)

    @command
    def hexists(self, key: str, field: str) -> Call[bool]:
        """Tells whether a field exists."""
        return Call(pb.HExistsRequest(key=key, field=field), lambda r: r.exists)

    @command
    def hlen(self, key: str) -> Call[int]:
        """Counts the fields."""
        return Call(pb.HLenRequest(key=key), lambda r: r.count)

    @command
    def hstrlen(self, key: str, field: str) -> Call[int]:
        """Gives the length of a field's value in bytes."""
        return Call(pb.HStrLenRequest(key=key, field=field), lambda r: r.length)

    @command
    def hkeys(self, key: str) -> Call[list[str]]:
        """Lists the field names."""
        return Call(pb.HKeysRequest(key=key), lambda r: list(r.fields))

    @command
    def hvals(self, key: str) -> Call[list[bytes]]:
        """Lists the values."""
        return Call(pb.HValsRequest(key=key, binary=True), lambda r: [value.binary for value in r.values])

    @command
    def hincrby(self, key: str, field: str, by: int = 1, *, key_expiry: Expiry | None = None) -> Call[int]:
        """Adds to an integer field, and returns the sum."""
        request = pb.HIncrByRequest(key=key, field=field, increment=by, key_expiry=encode_expiry(key_expiry))
        return Call(request, lambda r: r.value)

    @command
    def hincrbyfloat(
        self, key: str, field: str, by: float | Decimal, *, key_expiry: Expiry | None = None
    ) -> Call[Decimal]:
        """Adds to a decimal field, and returns the sum."""
        expiry = encode_expiry(key_expiry)
        request = pb.HIncrByFloatRequest(key=key, field=field, increment=text(by), key_expiry=expiry)
        return Call(request, lambda r: Decimal(r.value))

    @command
    def hrandfield(
        self, key: str, count: int = 1, *, allow_repeats: bool = False
    ) -> Call[list[tuple[str, bytes]]]:
        """Picks fields at random, with their values."""
        request = pb.HRandFieldRequest(
            key=key, count=count, allow_repeats=allow_repeats, with_values=True, binary=True
        )
        return Call(request, lambda r: [(field.name, field.binary) for field in r.fields])

    @command
    def hexpire(
        self, key: str, expiry: Ttl | datetime, *fields: str, condition: Condition | None = None
    ) -> Call[list[str]]:
        """Sets the deadlines of fields. Each outcome is "missing", "unchanged", "updated" or "deleted"."""
        request = pb.HExpireRequest(
            key=key, fields=fields, field_expiry=encode_expiry(expiry), condition=encode_condition(condition)
        )
        return Call(request, lambda r: list(map(decode_outcome, r.outcomes)))

    @command
    def httl(self, key: str, *fields: str) -> Call[list[Lifetime | None]]:
        """Reads the deadlines of fields: None for a missing one."""
        return Call(pb.HTtlRequest(key=key, fields=fields), lambda r: list(map(decode_lifetime, r.lifetimes)))

    @command
    def hpersist(self, key: str, *fields: str) -> Call[list[str]]:
        """Removes the deadlines of fields. The outcomes are those of hexpire."""
        request = pb.HPersistRequest(key=key, fields=fields)
        return Call(request, lambda r: list(map(decode_outcome, r.outcomes)))

    @command
    def get_rows(self, keys: Iterable[str], fields: Iterable[str]) -> Call[list[dict[str, bytes] | None]]:
        """Reads the same fields of many hashes: None for a missing key."""
        wanted = names(fields)
        request = pb.GetRowsRequest(keys=names(keys), fields=wanted, binary=True)
        return Call(request, lambda r: [decode_cells(wanted, row) if row.exists else None for row in r.rows])
