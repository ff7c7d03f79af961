from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BitOperator(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BIT_OPERATOR_UNSPECIFIED: _ClassVar[BitOperator]
    BIT_OPERATOR_AND: _ClassVar[BitOperator]
    BIT_OPERATOR_OR: _ClassVar[BitOperator]
    BIT_OPERATOR_XOR: _ClassVar[BitOperator]
    BIT_OPERATOR_NOT: _ClassVar[BitOperator]
    BIT_OPERATOR_DIFF: _ClassVar[BitOperator]
    BIT_OPERATOR_DIFF1: _ClassVar[BitOperator]
    BIT_OPERATOR_ANDOR: _ClassVar[BitOperator]
    BIT_OPERATOR_ONE: _ClassVar[BitOperator]

class Overflow(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OVERFLOW_UNSPECIFIED: _ClassVar[Overflow]
    OVERFLOW_WRAP: _ClassVar[Overflow]
    OVERFLOW_SATURATE: _ClassVar[Overflow]
    OVERFLOW_FAIL: _ClassVar[Overflow]
BIT_OPERATOR_UNSPECIFIED: BitOperator
BIT_OPERATOR_AND: BitOperator
BIT_OPERATOR_OR: BitOperator
BIT_OPERATOR_XOR: BitOperator
BIT_OPERATOR_NOT: BitOperator
BIT_OPERATOR_DIFF: BitOperator
BIT_OPERATOR_DIFF1: BitOperator
BIT_OPERATOR_ANDOR: BitOperator
BIT_OPERATOR_ONE: BitOperator
OVERFLOW_UNSPECIFIED: Overflow
OVERFLOW_WRAP: Overflow
OVERFLOW_SATURATE: Overflow
OVERFLOW_FAIL: Overflow

class SetBitRequest(_message.Message):
    __slots__ = ("key", "offset", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    offset: int
    value: bool
    def __init__(self, key: _Optional[str] = ..., offset: _Optional[int] = ..., value: bool = ...) -> None: ...

class SetBitResponse(_message.Message):
    __slots__ = ("previous",)
    PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    previous: bool
    def __init__(self, previous: bool = ...) -> None: ...

class GetBitRequest(_message.Message):
    __slots__ = ("key", "offset")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    key: str
    offset: int
    def __init__(self, key: _Optional[str] = ..., offset: _Optional[int] = ...) -> None: ...

class GetBitResponse(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: bool
    def __init__(self, value: bool = ...) -> None: ...

class SetBitsRequest(_message.Message):
    __slots__ = ("key", "offsets", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    offsets: _containers.RepeatedScalarFieldContainer[int]
    value: bool
    def __init__(self, key: _Optional[str] = ..., offsets: _Optional[_Iterable[int]] = ..., value: bool = ...) -> None: ...

class SetBitsResponse(_message.Message):
    __slots__ = ("changed",)
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    changed: int
    def __init__(self, changed: _Optional[int] = ...) -> None: ...

class GetBitsRequest(_message.Message):
    __slots__ = ("key", "offsets")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    key: str
    offsets: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, key: _Optional[str] = ..., offsets: _Optional[_Iterable[int]] = ...) -> None: ...

class GetBitsResponse(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[bool]
    def __init__(self, values: _Optional[_Iterable[bool]] = ...) -> None: ...

class BitRange(_message.Message):
    __slots__ = ("start", "end", "in_bits")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    IN_BITS_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    in_bits: bool
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., in_bits: bool = ...) -> None: ...

class BitCountRequest(_message.Message):
    __slots__ = ("key", "range")
    KEY_FIELD_NUMBER: _ClassVar[int]
    RANGE_FIELD_NUMBER: _ClassVar[int]
    key: str
    range: BitRange
    def __init__(self, key: _Optional[str] = ..., range: _Optional[_Union[BitRange, _Mapping]] = ...) -> None: ...

class BitCountResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class BitPosRequest(_message.Message):
    __slots__ = ("key", "value", "range")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    RANGE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: bool
    range: BitRange
    def __init__(self, key: _Optional[str] = ..., value: bool = ..., range: _Optional[_Union[BitRange, _Mapping]] = ...) -> None: ...

class BitPosResponse(_message.Message):
    __slots__ = ("offset",)
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    offset: int
    def __init__(self, offset: _Optional[int] = ...) -> None: ...

class BitOpRequest(_message.Message):
    __slots__ = ("op", "destination", "keys")
    OP_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    op: BitOperator
    destination: str
    keys: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, op: _Optional[_Union[BitOperator, str]] = ..., destination: _Optional[str] = ..., keys: _Optional[_Iterable[str]] = ...) -> None: ...

class BitOpResponse(_message.Message):
    __slots__ = ("length",)
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    length: int
    def __init__(self, length: _Optional[int] = ...) -> None: ...

class BitFieldStep(_message.Message):
    __slots__ = ("is_signed", "bits", "offset", "set", "increment", "overflow")
    IS_SIGNED_FIELD_NUMBER: _ClassVar[int]
    BITS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    INCREMENT_FIELD_NUMBER: _ClassVar[int]
    OVERFLOW_FIELD_NUMBER: _ClassVar[int]
    is_signed: bool
    bits: int
    offset: int
    set: int
    increment: int
    overflow: Overflow
    def __init__(self, is_signed: bool = ..., bits: _Optional[int] = ..., offset: _Optional[int] = ..., set: _Optional[int] = ..., increment: _Optional[int] = ..., overflow: _Optional[_Union[Overflow, str]] = ...) -> None: ...

class BitFieldRequest(_message.Message):
    __slots__ = ("key", "steps")
    KEY_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    key: str
    steps: _containers.RepeatedCompositeFieldContainer[BitFieldStep]
    def __init__(self, key: _Optional[str] = ..., steps: _Optional[_Iterable[_Union[BitFieldStep, _Mapping]]] = ...) -> None: ...

class BitFieldResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[BitFieldResult]
    def __init__(self, results: _Optional[_Iterable[_Union[BitFieldResult, _Mapping]]] = ...) -> None: ...

class BitFieldResult(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: int
    def __init__(self, value: _Optional[int] = ...) -> None: ...

class ListBitsRequest(_message.Message):
    __slots__ = ("key", "start", "limit")
    KEY_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    key: str
    start: int
    limit: int
    def __init__(self, key: _Optional[str] = ..., start: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class ListBitsResponse(_message.Message):
    __slots__ = ("offsets", "next_start")
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    NEXT_START_FIELD_NUMBER: _ClassVar[int]
    offsets: _containers.RepeatedScalarFieldContainer[int]
    next_start: int
    def __init__(self, offsets: _Optional[_Iterable[int]] = ..., next_start: _Optional[int] = ...) -> None: ...

class BitExpression(_message.Message):
    __slots__ = ("key", "op", "keys", "operands")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OP_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    OPERANDS_FIELD_NUMBER: _ClassVar[int]
    key: str
    op: BitOperator
    keys: _containers.RepeatedScalarFieldContainer[str]
    operands: _containers.RepeatedCompositeFieldContainer[BitExpression]
    def __init__(self, key: _Optional[str] = ..., op: _Optional[_Union[BitOperator, str]] = ..., keys: _Optional[_Iterable[str]] = ..., operands: _Optional[_Iterable[_Union[BitExpression, _Mapping]]] = ...) -> None: ...

class BitQuery(_message.Message):
    __slots__ = ("expression", "list", "store")
    class Page(_message.Message):
        __slots__ = ("start", "limit")
        START_FIELD_NUMBER: _ClassVar[int]
        LIMIT_FIELD_NUMBER: _ClassVar[int]
        start: int
        limit: int
        def __init__(self, start: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...
    EXPRESSION_FIELD_NUMBER: _ClassVar[int]
    LIST_FIELD_NUMBER: _ClassVar[int]
    STORE_FIELD_NUMBER: _ClassVar[int]
    expression: BitExpression
    list: BitQuery.Page
    store: str
    def __init__(self, expression: _Optional[_Union[BitExpression, _Mapping]] = ..., list: _Optional[_Union[BitQuery.Page, _Mapping]] = ..., store: _Optional[str] = ...) -> None: ...

class QueryRequest(_message.Message):
    __slots__ = ("queries",)
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    queries: _containers.RepeatedCompositeFieldContainer[BitQuery]
    def __init__(self, queries: _Optional[_Iterable[_Union[BitQuery, _Mapping]]] = ...) -> None: ...

class QueryResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[BitQueryResult]
    def __init__(self, results: _Optional[_Iterable[_Union[BitQueryResult, _Mapping]]] = ...) -> None: ...

class BitQueryResult(_message.Message):
    __slots__ = ("count", "offsets", "next_start")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    NEXT_START_FIELD_NUMBER: _ClassVar[int]
    count: int
    offsets: _containers.RepeatedScalarFieldContainer[int]
    next_start: int
    def __init__(self, count: _Optional[int] = ..., offsets: _Optional[_Iterable[int]] = ..., next_start: _Optional[int] = ...) -> None: ...

class GetRoaringRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class GetRoaringResponse(_message.Message):
    __slots__ = ("roaring",)
    ROARING_FIELD_NUMBER: _ClassVar[int]
    roaring: bytes
    def __init__(self, roaring: _Optional[bytes] = ...) -> None: ...

class SetRoaringRequest(_message.Message):
    __slots__ = ("key", "roaring")
    KEY_FIELD_NUMBER: _ClassVar[int]
    ROARING_FIELD_NUMBER: _ClassVar[int]
    key: str
    roaring: bytes
    def __init__(self, key: _Optional[str] = ..., roaring: _Optional[bytes] = ...) -> None: ...

class SetRoaringResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class KeyBits(_message.Message):
    __slots__ = ("key", "offsets", "packed_offsets")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    PACKED_OFFSETS_FIELD_NUMBER: _ClassVar[int]
    key: str
    offsets: _containers.RepeatedScalarFieldContainer[int]
    packed_offsets: bytes
    def __init__(self, key: _Optional[str] = ..., offsets: _Optional[_Iterable[int]] = ..., packed_offsets: _Optional[bytes] = ...) -> None: ...

class ImportBitsRequest(_message.Message):
    __slots__ = ("bits",)
    BITS_FIELD_NUMBER: _ClassVar[int]
    bits: _containers.RepeatedCompositeFieldContainer[KeyBits]
    def __init__(self, bits: _Optional[_Iterable[_Union[KeyBits, _Mapping]]] = ...) -> None: ...

class ImportBitsResponse(_message.Message):
    __slots__ = ("received", "changed")
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    received: int
    changed: int
    def __init__(self, received: _Optional[int] = ..., changed: _Optional[int] = ...) -> None: ...
