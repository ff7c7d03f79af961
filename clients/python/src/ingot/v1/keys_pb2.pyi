from ingot.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DelRequest(_message.Message):
    __slots__ = ("keys",)
    KEYS_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, keys: _Optional[_Iterable[str]] = ...) -> None: ...

class DelResponse(_message.Message):
    __slots__ = ("deleted",)
    DELETED_FIELD_NUMBER: _ClassVar[int]
    deleted: int
    def __init__(self, deleted: _Optional[int] = ...) -> None: ...

class ExistsRequest(_message.Message):
    __slots__ = ("keys",)
    KEYS_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, keys: _Optional[_Iterable[str]] = ...) -> None: ...

class ExistsResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class TypeRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class TypeResponse(_message.Message):
    __slots__ = ("key_type",)
    KEY_TYPE_FIELD_NUMBER: _ClassVar[int]
    key_type: _common_pb2.KeyType
    def __init__(self, key_type: _Optional[_Union[_common_pb2.KeyType, str]] = ...) -> None: ...

class ExpireRequest(_message.Message):
    __slots__ = ("key", "expiry", "condition")
    KEY_FIELD_NUMBER: _ClassVar[int]
    EXPIRY_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    key: str
    expiry: _common_pb2.Expiry
    condition: _common_pb2.ExpireCondition
    def __init__(self, key: _Optional[str] = ..., expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., condition: _Optional[_Union[_common_pb2.ExpireCondition, str]] = ...) -> None: ...

class ExpireResponse(_message.Message):
    __slots__ = ("outcome",)
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    outcome: _common_pb2.ExpireOutcome
    def __init__(self, outcome: _Optional[_Union[_common_pb2.ExpireOutcome, str]] = ...) -> None: ...

class TtlRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class TtlResponse(_message.Message):
    __slots__ = ("lifetime",)
    LIFETIME_FIELD_NUMBER: _ClassVar[int]
    lifetime: _common_pb2.Lifetime
    def __init__(self, lifetime: _Optional[_Union[_common_pb2.Lifetime, _Mapping]] = ...) -> None: ...

class PersistRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class PersistResponse(_message.Message):
    __slots__ = ("outcome",)
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    outcome: _common_pb2.ExpireOutcome
    def __init__(self, outcome: _Optional[_Union[_common_pb2.ExpireOutcome, str]] = ...) -> None: ...

class RenameRequest(_message.Message):
    __slots__ = ("key", "destination", "if_missing")
    KEY_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    IF_MISSING_FIELD_NUMBER: _ClassVar[int]
    key: str
    destination: str
    if_missing: bool
    def __init__(self, key: _Optional[str] = ..., destination: _Optional[str] = ..., if_missing: bool = ...) -> None: ...

class RenameResponse(_message.Message):
    __slots__ = ("renamed",)
    RENAMED_FIELD_NUMBER: _ClassVar[int]
    renamed: bool
    def __init__(self, renamed: bool = ...) -> None: ...

class CopyRequest(_message.Message):
    __slots__ = ("key", "destination", "replace")
    KEY_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    key: str
    destination: str
    replace: bool
    def __init__(self, key: _Optional[str] = ..., destination: _Optional[str] = ..., replace: bool = ...) -> None: ...

class CopyResponse(_message.Message):
    __slots__ = ("copied",)
    COPIED_FIELD_NUMBER: _ClassVar[int]
    copied: bool
    def __init__(self, copied: bool = ...) -> None: ...

class ScanRequest(_message.Message):
    __slots__ = ("cursor", "pattern", "count", "key_type")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    KEY_TYPE_FIELD_NUMBER: _ClassVar[int]
    cursor: str
    pattern: str
    count: int
    key_type: _common_pb2.KeyType
    def __init__(self, cursor: _Optional[str] = ..., pattern: _Optional[str] = ..., count: _Optional[int] = ..., key_type: _Optional[_Union[_common_pb2.KeyType, str]] = ...) -> None: ...

class ScanResponse(_message.Message):
    __slots__ = ("keys", "cursor")
    KEYS_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedScalarFieldContainer[str]
    cursor: str
    def __init__(self, keys: _Optional[_Iterable[str]] = ..., cursor: _Optional[str] = ...) -> None: ...

class RandomKeyRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RandomKeyResponse(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class DbSizeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DbSizeResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class FlushAllRequest(_message.Message):
    __slots__ = ("confirm",)
    CONFIRM_FIELD_NUMBER: _ClassVar[int]
    confirm: bool
    def __init__(self, confirm: bool = ...) -> None: ...

class FlushAllResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DeleteMatchingRequest(_message.Message):
    __slots__ = ("pattern",)
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    pattern: str
    def __init__(self, pattern: _Optional[str] = ...) -> None: ...

class DeleteMatchingResponse(_message.Message):
    __slots__ = ("deleted",)
    DELETED_FIELD_NUMBER: _ClassVar[int]
    deleted: int
    def __init__(self, deleted: _Optional[int] = ...) -> None: ...

class InspectRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class InspectResponse(_message.Message):
    __slots__ = ("encoding", "memory_bytes")
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    encoding: str
    memory_bytes: int
    def __init__(self, encoding: _Optional[str] = ..., memory_bytes: _Optional[int] = ...) -> None: ...
