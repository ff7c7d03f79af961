"""Commands on keys of any type. keys.proto says what each does."""

from datetime import datetime

from ingot import v1 as pb
from ingot._call import Call, command
from ingot._time import (
    Condition,
    Lifetime,
    Ttl,
    decode_lifetime,
    decode_outcome,
    encode_condition,
    encode_expiry,
)
from ingot._values import optional


def _decode_type(response: pb.TypeResponse) -> str | None:
    if response.key_type == pb.KEY_TYPE_NONE:
        return None
    return pb.KeyType.Name(response.key_type).removeprefix("KEY_TYPE_").lower()


class KeyCommands:
    @command
    def delete(self, *keys: str) -> Call[int]:
        """Deletes keys atomically, and returns how many existed."""
        return Call(pb.DelRequest(keys=keys), lambda r: r.deleted)

    @command
    def exists(self, *keys: str) -> Call[int]:
        """Counts the keys that exist."""
        return Call(pb.ExistsRequest(keys=keys), lambda r: r.count)

    @command
    def key_type(self, key: str) -> Call[str | None]:
        """Tells what a key holds: "string", "hash" or "other"."""
        return Call(pb.TypeRequest(key=key), _decode_type)

    @command
    def expire(self, key: str, expiry: Ttl | datetime, *, condition: Condition | None = None) -> Call[str]:
        """Sets a key's deadline. Returns "missing", "unchanged", "updated" or "deleted"."""
        request = pb.ExpireRequest(
            key=key, expiry=encode_expiry(expiry), condition=encode_condition(condition)
        )
        return Call(request, lambda r: decode_outcome(r.outcome))

    @command
    def ttl(self, key: str) -> Call[Lifetime | None]:
        """Reads a key's deadline: None for a missing key."""
        return Call(pb.TtlRequest(key=key), lambda r: decode_lifetime(r.lifetime))

    @command
    def persist(self, key: str) -> Call[str]:
        """Removes a key's deadline. The outcomes are those of expire."""
        return Call(pb.PersistRequest(key=key), lambda r: decode_outcome(r.outcome))

    @command
    def rename(self, key: str, destination: str, *, if_missing: bool = False) -> Call[bool]:
        """Moves a value, with its deadlines, to another key."""
        request = pb.RenameRequest(key=key, destination=destination, if_missing=if_missing)
        return Call(request, lambda r: r.renamed)

    @command
    def copy(self, key: str, destination: str, *, replace: bool = False) -> Call[bool]:
        """Copies a value, with its deadlines, to another key."""
        return Call(pb.CopyRequest(key=key, destination=destination, replace=replace), lambda r: r.copied)

    @command
    def randomkey(self) -> Call[str | None]:
        """Picks a key at random."""
        return Call(pb.RandomKeyRequest(), lambda r: optional(r, "key"))

    @command
    def dbsize(self) -> Call[int]:
        """Counts the keys."""
        return Call(pb.DbSizeRequest(), lambda r: r.count)

    @command
    def flushall(self, *, confirm: bool) -> Call[None]:
        """Deletes every key and forgets every import id."""
        return Call(pb.FlushAllRequest(confirm=confirm), lambda _: None)

    @command
    def delete_matching(self, pattern: str) -> Call[int]:
        """Deletes the keys that match a glob, not atomically, and returns how many."""
        return Call(pb.DeleteMatchingRequest(pattern=pattern), lambda r: r.deleted)

    @command
    def inspect(self, key: str) -> Call[pb.InspectResponse | None]:
        """Tells how a key is stored."""
        return Call(pb.InspectRequest(key=key), lambda r: r if r.HasField("encoding") else None)
