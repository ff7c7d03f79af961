from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ErrorReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ERROR_REASON_UNSPECIFIED: _ClassVar[ErrorReason]
    ERROR_REASON_INVALID_REQUEST: _ClassVar[ErrorReason]
    ERROR_REASON_UNKNOWN_FIELD: _ClassVar[ErrorReason]
    ERROR_REASON_INVALID_EXPIRY: _ClassVar[ErrorReason]
    ERROR_REASON_LIMIT_EXCEEDED: _ClassVar[ErrorReason]
    ERROR_REASON_DAMAGED_PAYLOAD: _ClassVar[ErrorReason]
    ERROR_REASON_WRONG_TYPE: _ClassVar[ErrorReason]
    ERROR_REASON_NOT_AN_INTEGER: _ClassVar[ErrorReason]
    ERROR_REASON_NOT_A_FLOAT: _ClassVar[ErrorReason]
    ERROR_REASON_OVERFLOW: _ClassVar[ErrorReason]
    ERROR_REASON_NOT_FOUND: _ClassVar[ErrorReason]
    ERROR_REASON_REPLY_TOO_LARGE: _ClassVar[ErrorReason]
    ERROR_REASON_OUT_OF_MEMORY: _ClassVar[ErrorReason]
    ERROR_REASON_DISK_FULL: _ClassVar[ErrorReason]
    ERROR_REASON_NOT_APPLIED: _ClassVar[ErrorReason]
    ERROR_REASON_OUTCOME_UNKNOWN: _ClassVar[ErrorReason]
    ERROR_REASON_STORAGE_FAILED: _ClassVar[ErrorReason]
    ERROR_REASON_CROSS_SLOT: _ClassVar[ErrorReason]
    ERROR_REASON_UNAUTHENTICATED: _ClassVar[ErrorReason]
    ERROR_REASON_PERMISSION_DENIED: _ClassVar[ErrorReason]
    ERROR_REASON_NOT_PREPARED: _ClassVar[ErrorReason]
    ERROR_REASON_TOO_MANY_REJECTS: _ClassVar[ErrorReason]
    ERROR_REASON_IMPORT_EXISTS: _ClassVar[ErrorReason]
    ERROR_REASON_IMPORT_MISMATCH: _ClassVar[ErrorReason]
    ERROR_REASON_IMPORT_CANCELLED: _ClassVar[ErrorReason]
    ERROR_REASON_UNSUPPORTED: _ClassVar[ErrorReason]
    ERROR_REASON_INTERNAL: _ClassVar[ErrorReason]
ERROR_REASON_UNSPECIFIED: ErrorReason
ERROR_REASON_INVALID_REQUEST: ErrorReason
ERROR_REASON_UNKNOWN_FIELD: ErrorReason
ERROR_REASON_INVALID_EXPIRY: ErrorReason
ERROR_REASON_LIMIT_EXCEEDED: ErrorReason
ERROR_REASON_DAMAGED_PAYLOAD: ErrorReason
ERROR_REASON_WRONG_TYPE: ErrorReason
ERROR_REASON_NOT_AN_INTEGER: ErrorReason
ERROR_REASON_NOT_A_FLOAT: ErrorReason
ERROR_REASON_OVERFLOW: ErrorReason
ERROR_REASON_NOT_FOUND: ErrorReason
ERROR_REASON_REPLY_TOO_LARGE: ErrorReason
ERROR_REASON_OUT_OF_MEMORY: ErrorReason
ERROR_REASON_DISK_FULL: ErrorReason
ERROR_REASON_NOT_APPLIED: ErrorReason
ERROR_REASON_OUTCOME_UNKNOWN: ErrorReason
ERROR_REASON_STORAGE_FAILED: ErrorReason
ERROR_REASON_CROSS_SLOT: ErrorReason
ERROR_REASON_UNAUTHENTICATED: ErrorReason
ERROR_REASON_PERMISSION_DENIED: ErrorReason
ERROR_REASON_NOT_PREPARED: ErrorReason
ERROR_REASON_TOO_MANY_REJECTS: ErrorReason
ERROR_REASON_IMPORT_EXISTS: ErrorReason
ERROR_REASON_IMPORT_MISMATCH: ErrorReason
ERROR_REASON_IMPORT_CANCELLED: ErrorReason
ERROR_REASON_UNSUPPORTED: ErrorReason
ERROR_REASON_INTERNAL: ErrorReason

class OperationError(_message.Message):
    __slots__ = ("code", "reason", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    reason: ErrorReason
    message: str
    def __init__(self, code: _Optional[int] = ..., reason: _Optional[_Union[ErrorReason, str]] = ..., message: _Optional[str] = ...) -> None: ...
