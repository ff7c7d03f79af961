from ingot.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HSetRequest(_message.Message):
    __slots__ = ("key", "fields", "field_expiry", "key_expiry", "if_key_exists", "if_fields_missing", "if_fields_exist")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    FIELD_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    KEY_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    IF_KEY_EXISTS_FIELD_NUMBER: _ClassVar[int]
    IF_FIELDS_MISSING_FIELD_NUMBER: _ClassVar[int]
    IF_FIELDS_EXIST_FIELD_NUMBER: _ClassVar[int]
    key: str
    fields: _containers.RepeatedCompositeFieldContainer[_common_pb2.Field]
    field_expiry: _common_pb2.Expiry
    key_expiry: _common_pb2.Expiry
    if_key_exists: bool
    if_fields_missing: bool
    if_fields_exist: bool
    def __init__(self, key: _Optional[str] = ..., fields: _Optional[_Iterable[_Union[_common_pb2.Field, _Mapping]]] = ..., field_expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., key_expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., if_key_exists: bool = ..., if_fields_missing: bool = ..., if_fields_exist: bool = ...) -> None: ...

class HSetResponse(_message.Message):
    __slots__ = ("added", "written")
    ADDED_FIELD_NUMBER: _ClassVar[int]
    WRITTEN_FIELD_NUMBER: _ClassVar[int]
    added: int
    written: bool
    def __init__(self, added: _Optional[int] = ..., written: bool = ...) -> None: ...

class HGetRequest(_message.Message):
    __slots__ = ("key", "field", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    field: str
    binary: bool
    def __init__(self, key: _Optional[str] = ..., field: _Optional[str] = ..., binary: bool = ...) -> None: ...

class HGetResponse(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: _common_pb2.Value
    def __init__(self, value: _Optional[_Union[_common_pb2.Value, _Mapping]] = ...) -> None: ...

class HMGetRequest(_message.Message):
    __slots__ = ("key", "fields", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    fields: _containers.RepeatedScalarFieldContainer[str]
    binary: bool
    def __init__(self, key: _Optional[str] = ..., fields: _Optional[_Iterable[str]] = ..., binary: bool = ...) -> None: ...

class HMGetResponse(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedCompositeFieldContainer[_common_pb2.Value]
    def __init__(self, values: _Optional[_Iterable[_Union[_common_pb2.Value, _Mapping]]] = ...) -> None: ...

class HGetAllRequest(_message.Message):
    __slots__ = ("key", "binary", "key_expiry")
    KEY_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    KEY_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    key: str
    binary: bool
    key_expiry: _common_pb2.Expiry
    def __init__(self, key: _Optional[str] = ..., binary: bool = ..., key_expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ...) -> None: ...

class HGetAllResponse(_message.Message):
    __slots__ = ("fields",)
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedCompositeFieldContainer[_common_pb2.Field]
    def __init__(self, fields: _Optional[_Iterable[_Union[_common_pb2.Field, _Mapping]]] = ...) -> None: ...

class HGetExRequest(_message.Message):
    __slots__ = ("key", "fields", "field_expiry", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    FIELD_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    fields: _containers.RepeatedScalarFieldContainer[str]
    field_expiry: _common_pb2.Expiry
    binary: bool
    def __init__(self, key: _Optional[str] = ..., fields: _Optional[_Iterable[str]] = ..., field_expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., binary: bool = ...) -> None: ...

class HGetExResponse(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedCompositeFieldContainer[_common_pb2.Value]
    def __init__(self, values: _Optional[_Iterable[_Union[_common_pb2.Value, _Mapping]]] = ...) -> None: ...

class HGetDelRequest(_message.Message):
    __slots__ = ("key", "fields", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    fields: _containers.RepeatedScalarFieldContainer[str]
    binary: bool
    def __init__(self, key: _Optional[str] = ..., fields: _Optional[_Iterable[str]] = ..., binary: bool = ...) -> None: ...

class HGetDelResponse(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedCompositeFieldContainer[_common_pb2.Value]
    def __init__(self, values: _Optional[_Iterable[_Union[_common_pb2.Value, _Mapping]]] = ...) -> None: ...

class HDelRequest(_message.Message):
    __slots__ = ("key", "fields")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    key: str
    fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, key: _Optional[str] = ..., fields: _Optional[_Iterable[str]] = ...) -> None: ...

class HDelResponse(_message.Message):
    __slots__ = ("deleted",)
    DELETED_FIELD_NUMBER: _ClassVar[int]
    deleted: int
    def __init__(self, deleted: _Optional[int] = ...) -> None: ...

class HExistsRequest(_message.Message):
    __slots__ = ("key", "field")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    key: str
    field: str
    def __init__(self, key: _Optional[str] = ..., field: _Optional[str] = ...) -> None: ...

class HExistsResponse(_message.Message):
    __slots__ = ("exists",)
    EXISTS_FIELD_NUMBER: _ClassVar[int]
    exists: bool
    def __init__(self, exists: bool = ...) -> None: ...

class HLenRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class HLenResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class HStrLenRequest(_message.Message):
    __slots__ = ("key", "field")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    key: str
    field: str
    def __init__(self, key: _Optional[str] = ..., field: _Optional[str] = ...) -> None: ...

class HStrLenResponse(_message.Message):
    __slots__ = ("length",)
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    length: int
    def __init__(self, length: _Optional[int] = ...) -> None: ...

class HKeysRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class HKeysResponse(_message.Message):
    __slots__ = ("fields",)
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, fields: _Optional[_Iterable[str]] = ...) -> None: ...

class HValsRequest(_message.Message):
    __slots__ = ("key", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    binary: bool
    def __init__(self, key: _Optional[str] = ..., binary: bool = ...) -> None: ...

class HValsResponse(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedCompositeFieldContainer[_common_pb2.Value]
    def __init__(self, values: _Optional[_Iterable[_Union[_common_pb2.Value, _Mapping]]] = ...) -> None: ...

class HIncrByRequest(_message.Message):
    __slots__ = ("key", "field", "increment", "key_expiry")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    INCREMENT_FIELD_NUMBER: _ClassVar[int]
    KEY_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    key: str
    field: str
    increment: int
    key_expiry: _common_pb2.Expiry
    def __init__(self, key: _Optional[str] = ..., field: _Optional[str] = ..., increment: _Optional[int] = ..., key_expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ...) -> None: ...

class HIncrByResponse(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: int
    def __init__(self, value: _Optional[int] = ...) -> None: ...

class HIncrByFloatRequest(_message.Message):
    __slots__ = ("key", "field", "increment", "key_expiry")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    INCREMENT_FIELD_NUMBER: _ClassVar[int]
    KEY_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    key: str
    field: str
    increment: str
    key_expiry: _common_pb2.Expiry
    def __init__(self, key: _Optional[str] = ..., field: _Optional[str] = ..., increment: _Optional[str] = ..., key_expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ...) -> None: ...

class HIncrByFloatResponse(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: str
    def __init__(self, value: _Optional[str] = ...) -> None: ...

class HRandFieldRequest(_message.Message):
    __slots__ = ("key", "count", "allow_repeats", "with_values", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    ALLOW_REPEATS_FIELD_NUMBER: _ClassVar[int]
    WITH_VALUES_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    count: int
    allow_repeats: bool
    with_values: bool
    binary: bool
    def __init__(self, key: _Optional[str] = ..., count: _Optional[int] = ..., allow_repeats: bool = ..., with_values: bool = ..., binary: bool = ...) -> None: ...

class HRandFieldResponse(_message.Message):
    __slots__ = ("fields",)
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedCompositeFieldContainer[_common_pb2.Field]
    def __init__(self, fields: _Optional[_Iterable[_Union[_common_pb2.Field, _Mapping]]] = ...) -> None: ...

class HScanRequest(_message.Message):
    __slots__ = ("key", "cursor", "pattern", "count", "no_values", "binary")
    KEY_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    NO_VALUES_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    key: str
    cursor: str
    pattern: str
    count: int
    no_values: bool
    binary: bool
    def __init__(self, key: _Optional[str] = ..., cursor: _Optional[str] = ..., pattern: _Optional[str] = ..., count: _Optional[int] = ..., no_values: bool = ..., binary: bool = ...) -> None: ...

class HScanResponse(_message.Message):
    __slots__ = ("fields", "cursor")
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedCompositeFieldContainer[_common_pb2.Field]
    cursor: str
    def __init__(self, fields: _Optional[_Iterable[_Union[_common_pb2.Field, _Mapping]]] = ..., cursor: _Optional[str] = ...) -> None: ...

class HExpireRequest(_message.Message):
    __slots__ = ("key", "fields", "field_expiry", "condition")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    FIELD_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    key: str
    fields: _containers.RepeatedScalarFieldContainer[str]
    field_expiry: _common_pb2.Expiry
    condition: _common_pb2.ExpireCondition
    def __init__(self, key: _Optional[str] = ..., fields: _Optional[_Iterable[str]] = ..., field_expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., condition: _Optional[_Union[_common_pb2.ExpireCondition, str]] = ...) -> None: ...

class HExpireResponse(_message.Message):
    __slots__ = ("outcomes",)
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    outcomes: _containers.RepeatedScalarFieldContainer[_common_pb2.ExpireOutcome]
    def __init__(self, outcomes: _Optional[_Iterable[_Union[_common_pb2.ExpireOutcome, str]]] = ...) -> None: ...

class HTtlRequest(_message.Message):
    __slots__ = ("key", "fields")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    key: str
    fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, key: _Optional[str] = ..., fields: _Optional[_Iterable[str]] = ...) -> None: ...

class HTtlResponse(_message.Message):
    __slots__ = ("lifetimes",)
    LIFETIMES_FIELD_NUMBER: _ClassVar[int]
    lifetimes: _containers.RepeatedCompositeFieldContainer[_common_pb2.Lifetime]
    def __init__(self, lifetimes: _Optional[_Iterable[_Union[_common_pb2.Lifetime, _Mapping]]] = ...) -> None: ...

class HPersistRequest(_message.Message):
    __slots__ = ("key", "fields")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    key: str
    fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, key: _Optional[str] = ..., fields: _Optional[_Iterable[str]] = ...) -> None: ...

class HPersistResponse(_message.Message):
    __slots__ = ("outcomes",)
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    outcomes: _containers.RepeatedScalarFieldContainer[_common_pb2.ExpireOutcome]
    def __init__(self, outcomes: _Optional[_Iterable[_Union[_common_pb2.ExpireOutcome, str]]] = ...) -> None: ...

class GetRowsRequest(_message.Message):
    __slots__ = ("keys", "fields", "columnar", "binary")
    KEYS_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    COLUMNAR_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedScalarFieldContainer[str]
    fields: _containers.RepeatedScalarFieldContainer[str]
    columnar: bool
    binary: bool
    def __init__(self, keys: _Optional[_Iterable[str]] = ..., fields: _Optional[_Iterable[str]] = ..., columnar: bool = ..., binary: bool = ...) -> None: ...

class GetRowsResponse(_message.Message):
    __slots__ = ("rows", "columns", "found")
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    FOUND_FIELD_NUMBER: _ClassVar[int]
    rows: _containers.RepeatedCompositeFieldContainer[FoundRow]
    columns: _containers.RepeatedCompositeFieldContainer[_common_pb2.Column]
    found: bytes
    def __init__(self, rows: _Optional[_Iterable[_Union[FoundRow, _Mapping]]] = ..., columns: _Optional[_Iterable[_Union[_common_pb2.Column, _Mapping]]] = ..., found: _Optional[bytes] = ...) -> None: ...

class FoundRow(_message.Message):
    __slots__ = ("exists", "values", "binary_values", "nulls")
    EXISTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    BINARY_VALUES_FIELD_NUMBER: _ClassVar[int]
    NULLS_FIELD_NUMBER: _ClassVar[int]
    exists: bool
    values: _containers.RepeatedScalarFieldContainer[str]
    binary_values: _containers.RepeatedScalarFieldContainer[bytes]
    nulls: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, exists: bool = ..., values: _Optional[_Iterable[str]] = ..., binary_values: _Optional[_Iterable[bytes]] = ..., nulls: _Optional[_Iterable[int]] = ...) -> None: ...
