import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from ingot.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ImportMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    IMPORT_MODE_UNSPECIFIED: _ClassVar[ImportMode]
    IMPORT_MODE_REPLACE: _ClassVar[ImportMode]
    IMPORT_MODE_MERGE: _ClassVar[ImportMode]
    IMPORT_MODE_INSERT: _ClassVar[ImportMode]

class RejectReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REJECT_REASON_UNSPECIFIED: _ClassVar[RejectReason]
    REJECT_REASON_VALUE_COUNT: _ClassVar[RejectReason]
    REJECT_REASON_WRONG_TYPE: _ClassVar[RejectReason]
    REJECT_REASON_INVALID_KEY: _ClassVar[RejectReason]
    REJECT_REASON_LIMIT_EXCEEDED: _ClassVar[RejectReason]
    REJECT_REASON_ALL_NULL: _ClassVar[RejectReason]
    REJECT_REASON_INVALID_EXPIRY: _ClassVar[RejectReason]
    REJECT_REASON_INVALID_VERSION: _ClassVar[RejectReason]
IMPORT_MODE_UNSPECIFIED: ImportMode
IMPORT_MODE_REPLACE: ImportMode
IMPORT_MODE_MERGE: ImportMode
IMPORT_MODE_INSERT: ImportMode
REJECT_REASON_UNSPECIFIED: RejectReason
REJECT_REASON_VALUE_COUNT: RejectReason
REJECT_REASON_WRONG_TYPE: RejectReason
REJECT_REASON_INVALID_KEY: RejectReason
REJECT_REASON_LIMIT_EXCEEDED: RejectReason
REJECT_REASON_ALL_NULL: RejectReason
REJECT_REASON_INVALID_EXPIRY: RejectReason
REJECT_REASON_INVALID_VERSION: RejectReason

class ImportOptions(_message.Message):
    __slots__ = ("mode", "key_expiry", "field_ttls", "version_field", "max_rejects", "import_id", "resume", "first_row", "source_fingerprint", "restart")
    MODE_FIELD_NUMBER: _ClassVar[int]
    KEY_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    FIELD_TTLS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_FIELD_NUMBER: _ClassVar[int]
    MAX_REJECTS_FIELD_NUMBER: _ClassVar[int]
    IMPORT_ID_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    FIRST_ROW_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    RESTART_FIELD_NUMBER: _ClassVar[int]
    mode: ImportMode
    key_expiry: _common_pb2.Expiry
    field_ttls: _containers.RepeatedCompositeFieldContainer[FieldTtl]
    version_field: str
    max_rejects: int
    import_id: str
    resume: bool
    first_row: int
    source_fingerprint: str
    restart: bool
    def __init__(self, mode: _Optional[_Union[ImportMode, str]] = ..., key_expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., field_ttls: _Optional[_Iterable[_Union[FieldTtl, _Mapping]]] = ..., version_field: _Optional[str] = ..., max_rejects: _Optional[int] = ..., import_id: _Optional[str] = ..., resume: bool = ..., first_row: _Optional[int] = ..., source_fingerprint: _Optional[str] = ..., restart: bool = ...) -> None: ...

class FieldTtl(_message.Message):
    __slots__ = ("field", "ttl")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    field: str
    ttl: _duration_pb2.Duration
    def __init__(self, field: _Optional[str] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Prepare(_message.Message):
    __slots__ = ("fields",)
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, fields: _Optional[_Iterable[str]] = ...) -> None: ...

class Row(_message.Message):
    __slots__ = ("key", "values", "binary_values", "nulls", "key_expiry", "is_delete")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    BINARY_VALUES_FIELD_NUMBER: _ClassVar[int]
    NULLS_FIELD_NUMBER: _ClassVar[int]
    KEY_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    IS_DELETE_FIELD_NUMBER: _ClassVar[int]
    key: str
    values: _containers.RepeatedScalarFieldContainer[str]
    binary_values: _containers.RepeatedScalarFieldContainer[bytes]
    nulls: _containers.RepeatedScalarFieldContainer[int]
    key_expiry: _common_pb2.Expiry
    is_delete: bool
    def __init__(self, key: _Optional[str] = ..., values: _Optional[_Iterable[str]] = ..., binary_values: _Optional[_Iterable[bytes]] = ..., nulls: _Optional[_Iterable[int]] = ..., key_expiry: _Optional[_Union[_common_pb2.Expiry, _Mapping]] = ..., is_delete: bool = ...) -> None: ...

class Columns(_message.Message):
    __slots__ = ("row_count", "keys", "values", "deletes", "key_ttls_ms", "key_deadlines_ms")
    ROW_COUNT_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DELETES_FIELD_NUMBER: _ClassVar[int]
    KEY_TTLS_MS_FIELD_NUMBER: _ClassVar[int]
    KEY_DEADLINES_MS_FIELD_NUMBER: _ClassVar[int]
    row_count: int
    keys: _common_pb2.Column
    values: _containers.RepeatedCompositeFieldContainer[_common_pb2.Column]
    deletes: bytes
    key_ttls_ms: bytes
    key_deadlines_ms: bytes
    def __init__(self, row_count: _Optional[int] = ..., keys: _Optional[_Union[_common_pb2.Column, _Mapping]] = ..., values: _Optional[_Iterable[_Union[_common_pb2.Column, _Mapping]]] = ..., deletes: _Optional[bytes] = ..., key_ttls_ms: _Optional[bytes] = ..., key_deadlines_ms: _Optional[bytes] = ...) -> None: ...

class ImportRowsRequest(_message.Message):
    __slots__ = ("options", "prepare", "rows", "columns")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    PREPARE_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    options: ImportOptions
    prepare: Prepare
    rows: _containers.RepeatedCompositeFieldContainer[Row]
    columns: Columns
    def __init__(self, options: _Optional[_Union[ImportOptions, _Mapping]] = ..., prepare: _Optional[_Union[Prepare, _Mapping]] = ..., rows: _Optional[_Iterable[_Union[Row, _Mapping]]] = ..., columns: _Optional[_Union[Columns, _Mapping]] = ...) -> None: ...

class Reject(_message.Message):
    __slots__ = ("row", "key", "reason", "message")
    ROW_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    row: int
    key: str
    reason: RejectReason
    message: str
    def __init__(self, row: _Optional[int] = ..., key: _Optional[str] = ..., reason: _Optional[_Union[RejectReason, str]] = ..., message: _Optional[str] = ...) -> None: ...

class ImportRowsResponse(_message.Message):
    __slots__ = ("written", "skipped", "deleted", "passed_over", "rejected", "rejects", "next_row")
    WRITTEN_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    DELETED_FIELD_NUMBER: _ClassVar[int]
    PASSED_OVER_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    REJECTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_ROW_FIELD_NUMBER: _ClassVar[int]
    written: int
    skipped: int
    deleted: int
    passed_over: int
    rejected: int
    rejects: _containers.RepeatedCompositeFieldContainer[Reject]
    next_row: int
    def __init__(self, written: _Optional[int] = ..., skipped: _Optional[int] = ..., deleted: _Optional[int] = ..., passed_over: _Optional[int] = ..., rejected: _Optional[int] = ..., rejects: _Optional[_Iterable[_Union[Reject, _Mapping]]] = ..., next_row: _Optional[int] = ...) -> None: ...

class StreamRowsRequest(_message.Message):
    __slots__ = ("options", "prepare", "rows", "columns")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    PREPARE_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    options: ImportOptions
    prepare: Prepare
    rows: _containers.RepeatedCompositeFieldContainer[Row]
    columns: Columns
    def __init__(self, options: _Optional[_Union[ImportOptions, _Mapping]] = ..., prepare: _Optional[_Union[Prepare, _Mapping]] = ..., rows: _Optional[_Iterable[_Union[Row, _Mapping]]] = ..., columns: _Optional[_Union[Columns, _Mapping]] = ...) -> None: ...

class StreamRowsResponse(_message.Message):
    __slots__ = ("progress",)
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    progress: ImportRowsResponse
    def __init__(self, progress: _Optional[_Union[ImportRowsResponse, _Mapping]] = ...) -> None: ...

class GetImportRequest(_message.Message):
    __slots__ = ("import_id",)
    IMPORT_ID_FIELD_NUMBER: _ClassVar[int]
    import_id: str
    def __init__(self, import_id: _Optional[str] = ...) -> None: ...

class GetImportResponse(_message.Message):
    __slots__ = ("progress", "source_fingerprint", "started_at", "finished")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    progress: ImportRowsResponse
    source_fingerprint: str
    started_at: _timestamp_pb2.Timestamp
    finished: bool
    def __init__(self, progress: _Optional[_Union[ImportRowsResponse, _Mapping]] = ..., source_fingerprint: _Optional[str] = ..., started_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., finished: bool = ...) -> None: ...

class ExportRowsRequest(_message.Message):
    __slots__ = ("pattern", "fields", "columnar", "names_only", "binary")
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    COLUMNAR_FIELD_NUMBER: _ClassVar[int]
    NAMES_ONLY_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    pattern: str
    fields: _containers.RepeatedScalarFieldContainer[str]
    columnar: bool
    names_only: bool
    binary: bool
    def __init__(self, pattern: _Optional[str] = ..., fields: _Optional[_Iterable[str]] = ..., columnar: bool = ..., names_only: bool = ..., binary: bool = ...) -> None: ...

class ExportRowsResponse(_message.Message):
    __slots__ = ("fields", "rows", "columns", "continues")
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    CONTINUES_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedScalarFieldContainer[str]
    rows: _containers.RepeatedCompositeFieldContainer[Row]
    columns: Columns
    continues: bool
    def __init__(self, fields: _Optional[_Iterable[str]] = ..., rows: _Optional[_Iterable[_Union[Row, _Mapping]]] = ..., columns: _Optional[_Union[Columns, _Mapping]] = ..., continues: bool = ...) -> None: ...

class DumpRequest(_message.Message):
    __slots__ = ("pattern",)
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    pattern: str
    def __init__(self, pattern: _Optional[str] = ...) -> None: ...

class DumpEntry(_message.Message):
    __slots__ = ("key", "deadline_ms", "plain", "bitmap", "hash", "continues")
    KEY_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_MS_FIELD_NUMBER: _ClassVar[int]
    PLAIN_FIELD_NUMBER: _ClassVar[int]
    BITMAP_FIELD_NUMBER: _ClassVar[int]
    HASH_FIELD_NUMBER: _ClassVar[int]
    CONTINUES_FIELD_NUMBER: _ClassVar[int]
    key: bytes
    deadline_ms: int
    plain: bytes
    bitmap: bytes
    hash: DumpHash
    continues: bool
    def __init__(self, key: _Optional[bytes] = ..., deadline_ms: _Optional[int] = ..., plain: _Optional[bytes] = ..., bitmap: _Optional[bytes] = ..., hash: _Optional[_Union[DumpHash, _Mapping]] = ..., continues: bool = ...) -> None: ...

class DumpHash(_message.Message):
    __slots__ = ("fields",)
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedCompositeFieldContainer[DumpField]
    def __init__(self, fields: _Optional[_Iterable[_Union[DumpField, _Mapping]]] = ...) -> None: ...

class DumpField(_message.Message):
    __slots__ = ("name", "value", "deadline_ms")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_MS_FIELD_NUMBER: _ClassVar[int]
    name: bytes
    value: bytes
    deadline_ms: int
    def __init__(self, name: _Optional[bytes] = ..., value: _Optional[bytes] = ..., deadline_ms: _Optional[int] = ...) -> None: ...

class DumpResponse(_message.Message):
    __slots__ = ("entries", "omitted")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    OMITTED_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[DumpEntry]
    omitted: _containers.RepeatedCompositeFieldContainer[OmittedKey]
    def __init__(self, entries: _Optional[_Iterable[_Union[DumpEntry, _Mapping]]] = ..., omitted: _Optional[_Iterable[_Union[OmittedKey, _Mapping]]] = ...) -> None: ...

class OmittedKey(_message.Message):
    __slots__ = ("key", "reason")
    KEY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    key: bytes
    reason: str
    def __init__(self, key: _Optional[bytes] = ..., reason: _Optional[str] = ...) -> None: ...

class RestoreRequest(_message.Message):
    __slots__ = ("entries",)
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[DumpEntry]
    def __init__(self, entries: _Optional[_Iterable[_Union[DumpEntry, _Mapping]]] = ...) -> None: ...

class RestoreResponse(_message.Message):
    __slots__ = ("restored",)
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    restored: int
    def __init__(self, restored: _Optional[int] = ...) -> None: ...
