import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ExpireCondition(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EXPIRE_CONDITION_UNSPECIFIED: _ClassVar[ExpireCondition]
    EXPIRE_CONDITION_IF_NONE: _ClassVar[ExpireCondition]
    EXPIRE_CONDITION_IF_SET: _ClassVar[ExpireCondition]
    EXPIRE_CONDITION_IF_LATER: _ClassVar[ExpireCondition]
    EXPIRE_CONDITION_IF_EARLIER: _ClassVar[ExpireCondition]
    EXPIRE_CONDITION_IF_SET_AND_EARLIER: _ClassVar[ExpireCondition]

class ExpireOutcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EXPIRE_OUTCOME_UNSPECIFIED: _ClassVar[ExpireOutcome]
    EXPIRE_OUTCOME_MISSING: _ClassVar[ExpireOutcome]
    EXPIRE_OUTCOME_UNCHANGED: _ClassVar[ExpireOutcome]
    EXPIRE_OUTCOME_UPDATED: _ClassVar[ExpireOutcome]
    EXPIRE_OUTCOME_DELETED: _ClassVar[ExpireOutcome]

class LifetimeState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LIFETIME_STATE_UNSPECIFIED: _ClassVar[LifetimeState]
    LIFETIME_STATE_MISSING: _ClassVar[LifetimeState]
    LIFETIME_STATE_PERSISTENT: _ClassVar[LifetimeState]
    LIFETIME_STATE_EXPIRING: _ClassVar[LifetimeState]

class KeyType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    KEY_TYPE_UNSPECIFIED: _ClassVar[KeyType]
    KEY_TYPE_NONE: _ClassVar[KeyType]
    KEY_TYPE_STRING: _ClassVar[KeyType]
    KEY_TYPE_HASH: _ClassVar[KeyType]
    KEY_TYPE_OTHER: _ClassVar[KeyType]
EXPIRE_CONDITION_UNSPECIFIED: ExpireCondition
EXPIRE_CONDITION_IF_NONE: ExpireCondition
EXPIRE_CONDITION_IF_SET: ExpireCondition
EXPIRE_CONDITION_IF_LATER: ExpireCondition
EXPIRE_CONDITION_IF_EARLIER: ExpireCondition
EXPIRE_CONDITION_IF_SET_AND_EARLIER: ExpireCondition
EXPIRE_OUTCOME_UNSPECIFIED: ExpireOutcome
EXPIRE_OUTCOME_MISSING: ExpireOutcome
EXPIRE_OUTCOME_UNCHANGED: ExpireOutcome
EXPIRE_OUTCOME_UPDATED: ExpireOutcome
EXPIRE_OUTCOME_DELETED: ExpireOutcome
LIFETIME_STATE_UNSPECIFIED: LifetimeState
LIFETIME_STATE_MISSING: LifetimeState
LIFETIME_STATE_PERSISTENT: LifetimeState
LIFETIME_STATE_EXPIRING: LifetimeState
KEY_TYPE_UNSPECIFIED: KeyType
KEY_TYPE_NONE: KeyType
KEY_TYPE_STRING: KeyType
KEY_TYPE_HASH: KeyType
KEY_TYPE_OTHER: KeyType

class Value(_message.Message):
    __slots__ = ("text", "binary")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    text: str
    binary: bytes
    def __init__(self, text: _Optional[str] = ..., binary: _Optional[bytes] = ...) -> None: ...

class Field(_message.Message):
    __slots__ = ("name", "text", "binary")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    name: str
    text: str
    binary: bytes
    def __init__(self, name: _Optional[str] = ..., text: _Optional[str] = ..., binary: _Optional[bytes] = ...) -> None: ...

class Expiry(_message.Message):
    __slots__ = ("ttl", "at", "keep", "persist")
    TTL_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    PERSIST_FIELD_NUMBER: _ClassVar[int]
    ttl: _duration_pb2.Duration
    at: _timestamp_pb2.Timestamp
    keep: bool
    persist: bool
    def __init__(self, ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., keep: bool = ..., persist: bool = ...) -> None: ...

class Lifetime(_message.Message):
    __slots__ = ("state", "ttl", "at")
    STATE_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    state: LifetimeState
    ttl: _duration_pb2.Duration
    at: _timestamp_pb2.Timestamp
    def __init__(self, state: _Optional[_Union[LifetimeState, str]] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Column(_message.Message):
    __slots__ = ("data", "offsets", "validity")
    DATA_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    VALIDITY_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    offsets: bytes
    validity: bytes
    def __init__(self, data: _Optional[bytes] = ..., offsets: _Optional[bytes] = ..., validity: _Optional[bytes] = ...) -> None: ...
