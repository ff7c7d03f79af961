from ingot.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SetRequest(_message.Message):
    __slots__ = ("key", "value", "expiry", "if_missing", "if_exists", "if_equal", "if_not_equal", "if_digest_equal", "if_digest_not_equal", "return_previous", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    EXPIRY_FIELD_NUMBER: _ClassVar[int]
    IF_MISSING_FIELD_NUMBER: _ClassVar[int]
    IF_EXISTS_FIELD_NUMBER: _ClassVar[int]
    IF_EQUAL_FIELD_NUMBER: _ClassVar[int]
    IF_NOT_EQUAL_FIELD_NUMBER: _ClassVar[int]
    IF_DIGEST_EQUAL_FIELD_NUMBER: _ClassVar[int]
    IF_DIGEST_NOT_EQUAL_FIELD_NUMBER: _ClassVar[int]
    RETURN_PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: _common_pb2.Value
    expiry: _common_pb2.Expiry
    if_missing: bool
    if_exists: bool
    if_equal: _common_pb2.Value
    if_not_equal: _common_pb2.Value
    if_digest_equal: str
    if_digest_not_equal: str
    return_previous: bool
    binary: bool
    def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ..., expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., if_missing: bool = ..., if_exists: bool = ..., if_equal: _Optional[_Union[_common_pb2.Value, _Mapping]] = ..., if_not_equal: _Optional[_Union[_common_pb2.Value, _Mapping]] = ..., if_digest_equal: _Optional[str] = ..., if_digest_not_equal: _Optional[str] = ..., return_previous: bool = ..., binary: bool = ...) -> None: ...

class SetResponse(_message.Message):
    __slots__ = ("written", "previous")
    WRITTEN_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    written: bool
    previous: _common_pb2.Value
    def __init__(self, written: bool = ..., previous: _Optional[_Union[_common_pb2.Value, _Mapping]] = ...) -> None: ...

class GetRequest(_message.Message):
    __slots__ = ("key", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    binary: bool
    def __init__(self, key: _Optional[str] = ..., binary: bool = ...) -> None: ...

class GetResponse(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: _common_pb2.Value
    def __init__(self, value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ...) -> None: ...

class GetExRequest(_message.Message):
    __slots__ = ("key", "expiry", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    EXPIRY_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    expiry: _common_pb2.Expiry
    binary: bool
    def __init__(self, key: _Optional[str] = ..., expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., binary: bool = ...) -> None: ...

class GetExResponse(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: _common_pb2.Value
    def __init__(self, value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ...) -> None: ...

class GetDelRequest(_message.Message):
    __slots__ = ("key", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    binary: bool
    def __init__(self, key: _Optional[str] = ..., binary: bool = ...) -> None: ...

class GetDelResponse(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: _common_pb2.Value
    def __init__(self, value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ...) -> None: ...

class MGetRequest(_message.Message):
    __slots__ = ("keys", "binary")
    KEYS_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedScalarFieldContainer[str]
    binary: bool
    def __init__(self, keys: _Optional[_Iterable[str]] = ..., binary: bool = ...) -> None: ...

class MGetResponse(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedCompositeFieldContainer[_common_pb2.Value]
    def __init__(self, values: _Optional[_Iterable[_Union[_common_pb2.Value, _Mapping]]] = ...) -> None: ...

class Entry(_message.Message):
    __slots__ = ("key", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: _common_pb2.Value
    def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ...) -> None: ...

class MSetRequest(_message.Message):
    __slots__ = ("entries", "expiry", "if_missing", "if_exists")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    EXPIRY_FIELD_NUMBER: _ClassVar[int]
    IF_MISSING_FIELD_NUMBER: _ClassVar[int]
    IF_EXISTS_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[Entry]
    expiry: _common_pb2.Expiry
    if_missing: bool
    if_exists: bool
    def __init__(self, entries: _Optional[_Iterable[_Union[Entry, _Mapping]]] = ..., expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., if_missing: bool = ..., if_exists: bool = ...) -> None: ...

class MSetResponse(_message.Message):
    __slots__ = ("written",)
    WRITTEN_FIELD_NUMBER: _ClassVar[int]
    written: bool
    def __init__(self, written: bool = ...) -> None: ...

class AppendRequest(_message.Message):
    __slots__ = ("key", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: _common_pb2.Value
    def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ...) -> None: ...

class AppendResponse(_message.Message):
    __slots__ = ("length",)
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    length: int
    def __init__(self, length: _Optional[int] = ...) -> None: ...

class StrLenRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class StrLenResponse(_message.Message):
    __slots__ = ("length",)
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    length: int
    def __init__(self, length: _Optional[int] = ...) -> None: ...

class GetRangeRequest(_message.Message):
    __slots__ = ("key", "start", "end", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    start: int
    end: int
    binary: bool
    def __init__(self, key: _Optional[str] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., binary: bool = ...) -> None: ...

class GetRangeResponse(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: _common_pb2.Value
    def __init__(self, value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ...) -> None: ...

class SetRangeRequest(_message.Message):
    __slots__ = ("key", "offset", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    offset: int
    value: _common_pb2.Value
    def __init__(self, key: _Optional[str] = ..., offset: _Optional[int] = ..., value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ...) -> None: ...

class SetRangeResponse(_message.Message):
    __slots__ = ("length",)
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    length: int
    def __init__(self, length: _Optional[int] = ...) -> None: ...

class IncrByRequest(_message.Message):
    __slots__ = ("key", "increment", "expiry", "expire_if_none", "bounds")
    class Bounds(_message.Message):
        __slots__ = ("lower", "upper", "saturate")
        LOWER_FIELD_NUMBER: _ClassVar[int]
        UPPER_FIELD_NUMBER: _ClassVar[int]
        SATURATE_FIELD_NUMBER: _ClassVar[int]
        lower: int
        upper: int
        saturate: bool
        def __init__(self, lower: _Optional[int] = ..., upper: _Optional[int] = ..., saturate: bool = ...) -> None: ...
    KEY_FIELD_NUMBER: _ClassVar[int]
    INCREMENT_FIELD_NUMBER: _ClassVar[int]
    EXPIRY_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_IF_NONE_FIELD_NUMBER: _ClassVar[int]
    BOUNDS_FIELD_NUMBER: _ClassVar[int]
    key: str
    increment: int
    expiry: _common_pb2.Expiry
    expire_if_none: bool
    bounds: IncrByRequest.Bounds
    def __init__(self, key: _Optional[str] = ..., increment: _Optional[int] = ..., expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., expire_if_none: bool = ..., bounds: _Optional[_Union[IncrByRequest.Bounds, _Mapping]] = ...) -> None: ...

class IncrByResponse(_message.Message):
    __slots__ = ("value", "added")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    value: int
    added: int
    def __init__(self, value: _Optional[int] = ..., added: _Optional[int] = ...) -> None: ...

class IncrByFloatRequest(_message.Message):
    __slots__ = ("key", "increment", "expiry", "expire_if_none", "bounds")
    class Bounds(_message.Message):
        __slots__ = ("lower", "upper", "saturate")
        LOWER_FIELD_NUMBER: _ClassVar[int]
        UPPER_FIELD_NUMBER: _ClassVar[int]
        SATURATE_FIELD_NUMBER: _ClassVar[int]
        lower: str
        upper: str
        saturate: bool
        def __init__(self, lower: _Optional[str] = ..., upper: _Optional[str] = ..., saturate: bool = ...) -> None: ...
    KEY_FIELD_NUMBER: _ClassVar[int]
    INCREMENT_FIELD_NUMBER: _ClassVar[int]
    EXPIRY_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_IF_NONE_FIELD_NUMBER: _ClassVar[int]
    BOUNDS_FIELD_NUMBER: _ClassVar[int]
    key: str
    increment: str
    expiry: _common_pb2.Expiry
    expire_if_none: bool
    bounds: IncrByFloatRequest.Bounds
    def __init__(self, key: _Optional[str] = ..., increment: _Optional[str] = ..., expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., expire_if_none: bool = ..., bounds: _Optional[_Union[IncrByFloatRequest.Bounds, _Mapping]] = ...) -> None: ...

class IncrByFloatResponse(_message.Message):
    __slots__ = ("value", "added")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    value: str
    added: str
    def __init__(self, value: _Optional[str] = ..., added: _Optional[str] = ...) -> None: ...

class DelExRequest(_message.Message):
    __slots__ = ("key", "if_equal", "if_not_equal", "if_digest_equal", "if_digest_not_equal")
    KEY_FIELD_NUMBER: _ClassVar[int]
    IF_EQUAL_FIELD_NUMBER: _ClassVar[int]
    IF_NOT_EQUAL_FIELD_NUMBER: _ClassVar[int]
    IF_DIGEST_EQUAL_FIELD_NUMBER: _ClassVar[int]
    IF_DIGEST_NOT_EQUAL_FIELD_NUMBER: _ClassVar[int]
    key: str
    if_equal: _common_pb2.Value
    if_not_equal: _common_pb2.Value
    if_digest_equal: str
    if_digest_not_equal: str
    def __init__(self, key: _Optional[str] = ..., if_equal: _Optional[_Union[_common_pb2.Value, _Mapping]] = ..., if_not_equal: _Optional[_Union[_common_pb2.Value, _Mapping]] = ..., if_digest_equal: _Optional[str] = ..., if_digest_not_equal: _Optional[str] = ...) -> None: ...

class DelExResponse(_message.Message):
    __slots__ = ("deleted",)
    DELETED_FIELD_NUMBER: _ClassVar[int]
    deleted: bool
    def __init__(self, deleted: bool = ...) -> None: ...

class DigestRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class DigestResponse(_message.Message):
    __slots__ = ("digest",)
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    digest: str
    def __init__(self, digest: _Optional[str] = ...) -> None: ...

class LcsRequest(_message.Message):
    __slots__ = ("key1", "key2", "length_only", "with_matches", "min_match_length", "binary")
    KEY1_FIELD_NUMBER: _ClassVar[int]
    KEY2_FIELD_NUMBER: _ClassVar[int]
    LENGTH_ONLY_FIELD_NUMBER: _ClassVar[int]
    WITH_MATCHES_FIELD_NUMBER: _ClassVar[int]
    MIN_MATCH_LENGTH_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key1: str
    key2: str
    length_only: bool
    with_matches: bool
    min_match_length: int
    binary: bool
    def __init__(self, key1: _Optional[str] = ..., key2: _Optional[str] = ..., length_only: bool = ..., with_matches: bool = ..., min_match_length: _Optional[int] = ..., binary: bool = ...) -> None: ...

class LcsResponse(_message.Message):
    __slots__ = ("value", "length", "matches")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    value: _common_pb2.Value
    length: int
    matches: _containers.RepeatedCompositeFieldContainer[LcsMatch]
    def __init__(self, value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ..., length: _Optional[int] = ..., matches: _Optional[_Iterable[_Union[LcsMatch, _Mapping]]] = ...) -> None: ...

class LcsMatch(_message.Message):
    __slots__ = ("start1", "start2", "length")
    START1_FIELD_NUMBER: _ClassVar[int]
    START2_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    start1: int
    start2: int
    length: int
    def __init__(self, start1: _Optional[int] = ..., start2: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...
