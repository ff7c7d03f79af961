from ingot.v1 import bitmap_pb2 as _bitmap_pb2
from ingot.v1 import common_pb2 as _common_pb2
from ingot.v1 import errors_pb2 as _errors_pb2
from ingot.v1 import hash_pb2 as _hash_pb2
from ingot.v1 import keys_pb2 as _keys_pb2
from ingot.v1 import strings_pb2 as _strings_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Relation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RELATION_UNSPECIFIED: _ClassVar[Relation]
    RELATION_EQUAL: _ClassVar[Relation]
    RELATION_NOT_EQUAL: _ClassVar[Relation]
    RELATION_LESS: _ClassVar[Relation]
    RELATION_LESS_OR_EQUAL: _ClassVar[Relation]
    RELATION_GREATER: _ClassVar[Relation]
    RELATION_GREATER_OR_EQUAL: _ClassVar[Relation]
RELATION_UNSPECIFIED: Relation
RELATION_EQUAL: Relation
RELATION_NOT_EQUAL: Relation
RELATION_LESS: Relation
RELATION_LESS_OR_EQUAL: Relation
RELATION_GREATER: Relation
RELATION_GREATER_OR_EQUAL: Relation

class Operation(_message.Message):
    __slots__ = ("h_set", "h_get", "h_m_get", "h_get_all", "h_get_ex", "h_get_del", "h_del", "h_exists", "h_len", "h_str_len", "h_keys", "h_vals", "h_incr_by", "h_incr_by_float", "h_rand_field", "h_scan", "h_expire", "h_ttl", "h_persist", "get_rows", "set", "get", "get_ex", "get_del", "m_get", "m_set", "append", "str_len", "get_range", "set_range", "incr_by", "incr_by_float", "del_ex", "digest", "lcs", "set_bit", "get_bit", "set_bits", "get_bits", "bit_count", "bit_pos", "bit_op", "bit_field", "list_bits", "query", "get_roaring", "set_roaring", "del_keys", "exists", "key_type", "expire", "ttl", "persist", "rename", "copy", "scan", "random_key", "db_size", "flush_all", "delete_matching", "inspect")
    H_SET_FIELD_NUMBER: _ClassVar[int]
    H_GET_FIELD_NUMBER: _ClassVar[int]
    H_M_GET_FIELD_NUMBER: _ClassVar[int]
    H_GET_ALL_FIELD_NUMBER: _ClassVar[int]
    H_GET_EX_FIELD_NUMBER: _ClassVar[int]
    H_GET_DEL_FIELD_NUMBER: _ClassVar[int]
    H_DEL_FIELD_NUMBER: _ClassVar[int]
    H_EXISTS_FIELD_NUMBER: _ClassVar[int]
    H_LEN_FIELD_NUMBER: _ClassVar[int]
    H_STR_LEN_FIELD_NUMBER: _ClassVar[int]
    H_KEYS_FIELD_NUMBER: _ClassVar[int]
    H_VALS_FIELD_NUMBER: _ClassVar[int]
    H_INCR_BY_FIELD_NUMBER: _ClassVar[int]
    H_INCR_BY_FLOAT_FIELD_NUMBER: _ClassVar[int]
    H_RAND_FIELD_FIELD_NUMBER: _ClassVar[int]
    H_SCAN_FIELD_NUMBER: _ClassVar[int]
    H_EXPIRE_FIELD_NUMBER: _ClassVar[int]
    H_TTL_FIELD_NUMBER: _ClassVar[int]
    H_PERSIST_FIELD_NUMBER: _ClassVar[int]
    GET_ROWS_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    GET_FIELD_NUMBER: _ClassVar[int]
    GET_EX_FIELD_NUMBER: _ClassVar[int]
    GET_DEL_FIELD_NUMBER: _ClassVar[int]
    M_GET_FIELD_NUMBER: _ClassVar[int]
    M_SET_FIELD_NUMBER: _ClassVar[int]
    APPEND_FIELD_NUMBER: _ClassVar[int]
    STR_LEN_FIELD_NUMBER: _ClassVar[int]
    GET_RANGE_FIELD_NUMBER: _ClassVar[int]
    SET_RANGE_FIELD_NUMBER: _ClassVar[int]
    INCR_BY_FIELD_NUMBER: _ClassVar[int]
    INCR_BY_FLOAT_FIELD_NUMBER: _ClassVar[int]
    DEL_EX_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    LCS_FIELD_NUMBER: _ClassVar[int]
    SET_BIT_FIELD_NUMBER: _ClassVar[int]
    GET_BIT_FIELD_NUMBER: _ClassVar[int]
    SET_BITS_FIELD_NUMBER: _ClassVar[int]
    GET_BITS_FIELD_NUMBER: _ClassVar[int]
    BIT_COUNT_FIELD_NUMBER: _ClassVar[int]
    BIT_POS_FIELD_NUMBER: _ClassVar[int]
    BIT_OP_FIELD_NUMBER: _ClassVar[int]
    BIT_FIELD_FIELD_NUMBER: _ClassVar[int]
    LIST_BITS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    GET_ROARING_FIELD_NUMBER: _ClassVar[int]
    SET_ROARING_FIELD_NUMBER: _ClassVar[int]
    DEL_KEYS_FIELD_NUMBER: _ClassVar[int]
    EXISTS_FIELD_NUMBER: _ClassVar[int]
    KEY_TYPE_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    PERSIST_FIELD_NUMBER: _ClassVar[int]
    RENAME_FIELD_NUMBER: _ClassVar[int]
    COPY_FIELD_NUMBER: _ClassVar[int]
    SCAN_FIELD_NUMBER: _ClassVar[int]
    RANDOM_KEY_FIELD_NUMBER: _ClassVar[int]
    DB_SIZE_FIELD_NUMBER: _ClassVar[int]
    FLUSH_ALL_FIELD_NUMBER: _ClassVar[int]
    DELETE_MATCHING_FIELD_NUMBER: _ClassVar[int]
    INSPECT_FIELD_NUMBER: _ClassVar[int]
    h_set: _hash_pb2.HSetRequest
    h_get: _hash_pb2.HGetRequest
    h_m_get: _hash_pb2.HMGetRequest
    h_get_all: _hash_pb2.HGetAllRequest
    h_get_ex: _hash_pb2.HGetExRequest
    h_get_del: _hash_pb2.HGetDelRequest
    h_del: _hash_pb2.HDelRequest
    h_exists: _hash_pb2.HExistsRequest
    h_len: _hash_pb2.HLenRequest
    h_str_len: _hash_pb2.HStrLenRequest
    h_keys: _hash_pb2.HKeysRequest
    h_vals: _hash_pb2.HValsRequest
    h_incr_by: _hash_pb2.HIncrByRequest
    h_incr_by_float: _hash_pb2.HIncrByFloatRequest
    h_rand_field: _hash_pb2.HRandFieldRequest
    h_scan: _hash_pb2.HScanRequest
    h_expire: _hash_pb2.HExpireRequest
    h_ttl: _hash_pb2.HTtlRequest
    h_persist: _hash_pb2.HPersistRequest
    get_rows: _hash_pb2.GetRowsRequest
    set: _strings_pb2.SetRequest
    get: _strings_pb2.GetRequest
    get_ex: _strings_pb2.GetExRequest
    get_del: _strings_pb2.GetDelRequest
    m_get: _strings_pb2.MGetRequest
    m_set: _strings_pb2.MSetRequest
    append: _strings_pb2.AppendRequest
    str_len: _strings_pb2.StrLenRequest
    get_range: _strings_pb2.GetRangeRequest
    set_range: _strings_pb2.SetRangeRequest
    incr_by: _strings_pb2.IncrByRequest
    incr_by_float: _strings_pb2.IncrByFloatRequest
    del_ex: _strings_pb2.DelExRequest
    digest: _strings_pb2.DigestRequest
    lcs: _strings_pb2.LcsRequest
    set_bit: _bitmap_pb2.SetBitRequest
    get_bit: _bitmap_pb2.GetBitRequest
    set_bits: _bitmap_pb2.SetBitsRequest
    get_bits: _bitmap_pb2.GetBitsRequest
    bit_count: _bitmap_pb2.BitCountRequest
    bit_pos: _bitmap_pb2.BitPosRequest
    bit_op: _bitmap_pb2.BitOpRequest
    bit_field: _bitmap_pb2.BitFieldRequest
    list_bits: _bitmap_pb2.ListBitsRequest
    query: _bitmap_pb2.QueryRequest
    get_roaring: _bitmap_pb2.GetRoaringRequest
    set_roaring: _bitmap_pb2.SetRoaringRequest
    del_keys: _keys_pb2.DelRequest
    exists: _keys_pb2.ExistsRequest
    key_type: _keys_pb2.TypeRequest
    expire: _keys_pb2.ExpireRequest
    ttl: _keys_pb2.TtlRequest
    persist: _keys_pb2.PersistRequest
    rename: _keys_pb2.RenameRequest
    copy: _keys_pb2.CopyRequest
    scan: _keys_pb2.ScanRequest
    random_key: _keys_pb2.RandomKeyRequest
    db_size: _keys_pb2.DbSizeRequest
    flush_all: _keys_pb2.FlushAllRequest
    delete_matching: _keys_pb2.DeleteMatchingRequest
    inspect: _keys_pb2.InspectRequest
    def __init__(self, h_set: _Optional[_Union[_hash_pb2.HSetRequest, _Mapping]] = ..., h_get: _Optional[_Union[_hash_pb2.HGetRequest, _Mapping]] = ..., h_m_get: _Optional[_Union[_hash_pb2.HMGetRequest, _Mapping]] = ..., h_get_all: _Optional[_Union[_hash_pb2.HGetAllRequest, _Mapping]] = ..., h_get_ex: _Optional[_Union[_hash_pb2.HGetExRequest, _Mapping]] = ..., h_get_del: _Optional[_Union[_hash_pb2.HGetDelRequest, _Mapping]] = ..., h_del: _Optional[_Union[_hash_pb2.HDelRequest, _Mapping]] = ..., h_exists: _Optional[_Union[_hash_pb2.HExistsRequest, _Mapping]] = ..., h_len: _Optional[_Union[_hash_pb2.HLenRequest, _Mapping]] = ..., h_str_len: _Optional[_Union[_hash_pb2.HStrLenRequest, _Mapping]] = ..., h_keys: _Optional[_Union[_hash_pb2.HKeysRequest, _Mapping]] = ..., h_vals: _Optional[_Union[_hash_pb2.HValsRequest, _Mapping]] = ..., h_incr_by: _Optional[_Union[_hash_pb2.HIncrByRequest, _Mapping]] = ..., h_incr_by_float: _Optional[_Union[_hash_pb2.HIncrByFloatRequest, _Mapping]] = ..., h_rand_field: _Optional[_Union[_hash_pb2.HRandFieldRequest, _Mapping]] = ..., h_scan: _Optional[_Union[_hash_pb2.HScanRequest, _Mapping]] = ..., h_expire: _Optional[_Union[_hash_pb2.HExpireRequest, _Mapping]] = ..., h_ttl: _Optional[_Union[_hash_pb2.HTtlRequest, _Mapping]] = ..., h_persist: _Optional[_Union[_hash_pb2.HPersistRequest, _Mapping]] = ..., get_rows: _Optional[_Union[_hash_pb2.GetRowsRequest, _Mapping]] = ..., set: _Optional[_Union[_strings_pb2.SetRequest, _Mapping]] = ..., get: _Optional[_Union[_strings_pb2.GetRequest, _Mapping]] = ..., get_ex: _Optional[_Union[_strings_pb2.GetExRequest, _Mapping]] = ..., get_del: _Optional[_Union[_strings_pb2.GetDelRequest, _Mapping]] = ..., m_get: _Optional[_Union[_strings_pb2.MGetRequest, _Mapping]] = ..., m_set: _Optional[_Union[_strings_pb2.MSetRequest, _Mapping]] = ..., append: _Optional[_Union[_strings_pb2.AppendRequest, _Mapping]] = ..., str_len: _Optional[_Union[_strings_pb2.StrLenRequest, _Mapping]] = ..., get_range: _Optional[_Union[_strings_pb2.GetRangeRequest, _Mapping]] = ..., set_range: _Optional[_Union[_strings_pb2.SetRangeRequest, _Mapping]] = ..., incr_by: _Optional[_Union[_strings_pb2.IncrByRequest, _Mapping]] = ..., incr_by_float: _Optional[_Union[_strings_pb2.IncrByFloatRequest, _Mapping]] = ..., del_ex: _Optional[_Union[_strings_pb2.DelExRequest, _Mapping]] = ..., digest: _Optional[_Union[_strings_pb2.DigestRequest, _Mapping]] = ..., lcs: _Optional[_Union[_strings_pb2.LcsRequest, _Mapping]] = ..., set_bit: _Optional[_Union[_bitmap_pb2.SetBitRequest, _Mapping]] = ..., get_bit: _Optional[_Union[_bitmap_pb2.GetBitRequest, _Mapping]] = ..., set_bits: _Optional[_Union[_bitmap_pb2.SetBitsRequest, _Mapping]] = ..., get_bits: _Optional[_Union[_bitmap_pb2.GetBitsRequest, _Mapping]] = ..., bit_count: _Optional[_Union[_bitmap_pb2.BitCountRequest, _Mapping]] = ..., bit_pos: _Optional[_Union[_bitmap_pb2.BitPosRequest, _Mapping]] = ..., bit_op: _Optional[_Union[_bitmap_pb2.BitOpRequest, _Mapping]] = ..., bit_field: _Optional[_Union[_bitmap_pb2.BitFieldRequest, _Mapping]] = ..., list_bits: _Optional[_Union[_bitmap_pb2.ListBitsRequest, _Mapping]] = ..., query: _Optional[_Union[_bitmap_pb2.QueryRequest, _Mapping]] = ..., get_roaring: _Optional[_Union[_bitmap_pb2.GetRoaringRequest, _Mapping]] = ..., set_roaring: _Optional[_Union[_bitmap_pb2.SetRoaringRequest, _Mapping]] = ..., del_keys: _Optional[_Union[_keys_pb2.DelRequest, _Mapping]] = ..., exists: _Optional[_Union[_keys_pb2.ExistsRequest, _Mapping]] = ..., key_type: _Optional[_Union[_keys_pb2.TypeRequest, _Mapping]] = ..., expire: _Optional[_Union[_keys_pb2.ExpireRequest, _Mapping]] = ..., ttl: _Optional[_Union[_keys_pb2.TtlRequest, _Mapping]] = ..., persist: _Optional[_Union[_keys_pb2.PersistRequest, _Mapping]] = ..., rename: _Optional[_Union[_keys_pb2.RenameRequest, _Mapping]] = ..., copy: _Optional[_Union[_keys_pb2.CopyRequest, _Mapping]] = ..., scan: _Optional[_Union[_keys_pb2.ScanRequest, _Mapping]] = ..., random_key: _Optional[_Union[_keys_pb2.RandomKeyRequest, _Mapping]] = ..., db_size: _Optional[_Union[_keys_pb2.DbSizeRequest, _Mapping]] = ..., flush_all: _Optional[_Union[_keys_pb2.FlushAllRequest, _Mapping]] = ..., delete_matching: _Optional[_Union[_keys_pb2.DeleteMatchingRequest, _Mapping]] = ..., inspect: _Optional[_Union[_keys_pb2.InspectRequest, _Mapping]] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("error", "h_set", "h_get", "h_m_get", "h_get_all", "h_get_ex", "h_get_del", "h_del", "h_exists", "h_len", "h_str_len", "h_keys", "h_vals", "h_incr_by", "h_incr_by_float", "h_rand_field", "h_scan", "h_expire", "h_ttl", "h_persist", "get_rows", "set", "get", "get_ex", "get_del", "m_get", "m_set", "append", "str_len", "get_range", "set_range", "incr_by", "incr_by_float", "del_ex", "digest", "lcs", "set_bit", "get_bit", "set_bits", "get_bits", "bit_count", "bit_pos", "bit_op", "bit_field", "list_bits", "query", "get_roaring", "set_roaring", "del_keys", "exists", "key_type", "expire", "ttl", "persist", "rename", "copy", "scan", "random_key", "db_size", "flush_all", "delete_matching", "inspect")
    ERROR_FIELD_NUMBER: _ClassVar[int]
    H_SET_FIELD_NUMBER: _ClassVar[int]
    H_GET_FIELD_NUMBER: _ClassVar[int]
    H_M_GET_FIELD_NUMBER: _ClassVar[int]
    H_GET_ALL_FIELD_NUMBER: _ClassVar[int]
    H_GET_EX_FIELD_NUMBER: _ClassVar[int]
    H_GET_DEL_FIELD_NUMBER: _ClassVar[int]
    H_DEL_FIELD_NUMBER: _ClassVar[int]
    H_EXISTS_FIELD_NUMBER: _ClassVar[int]
    H_LEN_FIELD_NUMBER: _ClassVar[int]
    H_STR_LEN_FIELD_NUMBER: _ClassVar[int]
    H_KEYS_FIELD_NUMBER: _ClassVar[int]
    H_VALS_FIELD_NUMBER: _ClassVar[int]
    H_INCR_BY_FIELD_NUMBER: _ClassVar[int]
    H_INCR_BY_FLOAT_FIELD_NUMBER: _ClassVar[int]
    H_RAND_FIELD_FIELD_NUMBER: _ClassVar[int]
    H_SCAN_FIELD_NUMBER: _ClassVar[int]
    H_EXPIRE_FIELD_NUMBER: _ClassVar[int]
    H_TTL_FIELD_NUMBER: _ClassVar[int]
    H_PERSIST_FIELD_NUMBER: _ClassVar[int]
    GET_ROWS_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    GET_FIELD_NUMBER: _ClassVar[int]
    GET_EX_FIELD_NUMBER: _ClassVar[int]
    GET_DEL_FIELD_NUMBER: _ClassVar[int]
    M_GET_FIELD_NUMBER: _ClassVar[int]
    M_SET_FIELD_NUMBER: _ClassVar[int]
    APPEND_FIELD_NUMBER: _ClassVar[int]
    STR_LEN_FIELD_NUMBER: _ClassVar[int]
    GET_RANGE_FIELD_NUMBER: _ClassVar[int]
    SET_RANGE_FIELD_NUMBER: _ClassVar[int]
    INCR_BY_FIELD_NUMBER: _ClassVar[int]
    INCR_BY_FLOAT_FIELD_NUMBER: _ClassVar[int]
    DEL_EX_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    LCS_FIELD_NUMBER: _ClassVar[int]
    SET_BIT_FIELD_NUMBER: _ClassVar[int]
    GET_BIT_FIELD_NUMBER: _ClassVar[int]
    SET_BITS_FIELD_NUMBER: _ClassVar[int]
    GET_BITS_FIELD_NUMBER: _ClassVar[int]
    BIT_COUNT_FIELD_NUMBER: _ClassVar[int]
    BIT_POS_FIELD_NUMBER: _ClassVar[int]
    BIT_OP_FIELD_NUMBER: _ClassVar[int]
    BIT_FIELD_FIELD_NUMBER: _ClassVar[int]
    LIST_BITS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    GET_ROARING_FIELD_NUMBER: _ClassVar[int]
    SET_ROARING_FIELD_NUMBER: _ClassVar[int]
    DEL_KEYS_FIELD_NUMBER: _ClassVar[int]
    EXISTS_FIELD_NUMBER: _ClassVar[int]
    KEY_TYPE_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    PERSIST_FIELD_NUMBER: _ClassVar[int]
    RENAME_FIELD_NUMBER: _ClassVar[int]
    COPY_FIELD_NUMBER: _ClassVar[int]
    SCAN_FIELD_NUMBER: _ClassVar[int]
    RANDOM_KEY_FIELD_NUMBER: _ClassVar[int]
    DB_SIZE_FIELD_NUMBER: _ClassVar[int]
    FLUSH_ALL_FIELD_NUMBER: _ClassVar[int]
    DELETE_MATCHING_FIELD_NUMBER: _ClassVar[int]
    INSPECT_FIELD_NUMBER: _ClassVar[int]
    error: _errors_pb2.OperationError
    h_set: _hash_pb2.HSetResponse
    h_get: _hash_pb2.HGetResponse
    h_m_get: _hash_pb2.HMGetResponse
    h_get_all: _hash_pb2.HGetAllResponse
    h_get_ex: _hash_pb2.HGetExResponse
    h_get_del: _hash_pb2.HGetDelResponse
    h_del: _hash_pb2.HDelResponse
    h_exists: _hash_pb2.HExistsResponse
    h_len: _hash_pb2.HLenResponse
    h_str_len: _hash_pb2.HStrLenResponse
    h_keys: _hash_pb2.HKeysResponse
    h_vals: _hash_pb2.HValsResponse
    h_incr_by: _hash_pb2.HIncrByResponse
    h_incr_by_float: _hash_pb2.HIncrByFloatResponse
    h_rand_field: _hash_pb2.HRandFieldResponse
    h_scan: _hash_pb2.HScanResponse
    h_expire: _hash_pb2.HExpireResponse
    h_ttl: _hash_pb2.HTtlResponse
    h_persist: _hash_pb2.HPersistResponse
    get_rows: _hash_pb2.GetRowsResponse
    set: _strings_pb2.SetResponse
    get: _strings_pb2.GetResponse
    get_ex: _strings_pb2.GetExResponse
    get_del: _strings_pb2.GetDelResponse
    m_get: _strings_pb2.MGetResponse
    m_set: _strings_pb2.MSetResponse
    append: _strings_pb2.AppendResponse
    str_len: _strings_pb2.StrLenResponse
    get_range: _strings_pb2.GetRangeResponse
    set_range: _strings_pb2.SetRangeResponse
    incr_by: _strings_pb2.IncrByResponse
    incr_by_float: _strings_pb2.IncrByFloatResponse
    del_ex: _strings_pb2.DelExResponse
    digest: _strings_pb2.DigestResponse
    lcs: _strings_pb2.LcsResponse
    set_bit: _bitmap_pb2.SetBitResponse
    get_bit: _bitmap_pb2.GetBitResponse
    set_bits: _bitmap_pb2.SetBitsResponse
    get_bits: _bitmap_pb2.GetBitsResponse
    bit_count: _bitmap_pb2.BitCountResponse
    bit_pos: _bitmap_pb2.BitPosResponse
    bit_op: _bitmap_pb2.BitOpResponse
    bit_field: _bitmap_pb2.BitFieldResponse
    list_bits: _bitmap_pb2.ListBitsResponse
    query: _bitmap_pb2.QueryResponse
    get_roaring: _bitmap_pb2.GetRoaringResponse
    set_roaring: _bitmap_pb2.SetRoaringResponse
    del_keys: _keys_pb2.DelResponse
    exists: _keys_pb2.ExistsResponse
    key_type: _keys_pb2.TypeResponse
    expire: _keys_pb2.ExpireResponse
    ttl: _keys_pb2.TtlResponse
    persist: _keys_pb2.PersistResponse
    rename: _keys_pb2.RenameResponse
    copy: _keys_pb2.CopyResponse
    scan: _keys_pb2.ScanResponse
    random_key: _keys_pb2.RandomKeyResponse
    db_size: _keys_pb2.DbSizeResponse
    flush_all: _keys_pb2.FlushAllResponse
    delete_matching: _keys_pb2.DeleteMatchingResponse
    inspect: _keys_pb2.InspectResponse
    def __init__(self, error: _Optional[_Union[_errors_pb2.OperationError, _Mapping]] = ..., h_set: _Optional[_Union[_hash_pb2.HSetResponse, _Mapping]] = ..., h_get: _Optional[_Union[_hash_pb2.HGetResponse, _Mapping]] = ..., h_m_get: _Optional[_Union[_hash_pb2.HMGetResponse, _Mapping]] = ..., h_get_all: _Optional[_Union[_hash_pb2.HGetAllResponse, _Mapping]] = ..., h_get_ex: _Optional[_Union[_hash_pb2.HGetExResponse, _Mapping]] = ..., h_get_del: _Optional[_Union[_hash_pb2.HGetDelResponse, _Mapping]] = ..., h_del: _Optional[_Union[_hash_pb2.HDelResponse, _Mapping]] = ..., h_exists: _Optional[_Union[_hash_pb2.HExistsResponse, _Mapping]] = ..., h_len: _Optional[_Union[_hash_pb2.HLenResponse, _Mapping]] = ..., h_str_len: _Optional[_Union[_hash_pb2.HStrLenResponse, _Mapping]] = ..., h_keys: _Optional[_Union[_hash_pb2.HKeysResponse, _Mapping]] = ..., h_vals: _Optional[_Union[_hash_pb2.HValsResponse, _Mapping]] = ..., h_incr_by: _Optional[_Union[_hash_pb2.HIncrByResponse, _Mapping]] = ..., h_incr_by_float: _Optional[_Union[_hash_pb2.HIncrByFloatResponse, _Mapping]] = ..., h_rand_field: _Optional[_Union[_hash_pb2.HRandFieldResponse, _Mapping]] = ..., h_scan: _Optional[_Union[_hash_pb2.HScanResponse, _Mapping]] = ..., h_expire: _Optional[_Union[_hash_pb2.HExpireResponse, _Mapping]] = ..., h_ttl: _Optional[_Union[_hash_pb2.HTtlResponse, _Mapping]] = ..., h_persist: _Optional[_Union[_hash_pb2.HPersistResponse, _Mapping]] = ..., get_rows: _Optional[_Union[_hash_pb2.GetRowsResponse, _Mapping]] = ..., set: _Optional[_Union[_strings_pb2.SetResponse, _Mapping]] = ..., get: _Optional[_Union[_strings_pb2.GetResponse, _Mapping]] = ..., get_ex: _Optional[_Union[_strings_pb2.GetExResponse, _Mapping]] = ..., get_del: _Optional[_Union[_strings_pb2.GetDelResponse, _Mapping]] = ..., m_get: _Optional[_Union[_strings_pb2.MGetResponse, _Mapping]] = ..., m_set: _Optional[_Union[_strings_pb2.MSetResponse, _Mapping]] = ..., append: _Optional[_Union[_strings_pb2.AppendResponse, _Mapping]] = ..., str_len: _Optional[_Union[_strings_pb2.StrLenResponse, _Mapping]] = ..., get_range: _Optional[_Union[_strings_pb2.GetRangeResponse, _Mapping]] = ..., set_range: _Optional[_Union[_strings_pb2.SetRangeResponse, _Mapping]] = ..., incr_by: _Optional[_Union[_strings_pb2.IncrByResponse, _Mapping]] = ..., incr_by_float: _Optional[_Union[_strings_pb2.IncrByFloatResponse, _Mapping]] = ..., del_ex: _Optional[_Union[_strings_pb2.DelExResponse, _Mapping]] = ..., digest: _Optional[_Union[_strings_pb2.DigestResponse, _Mapping]] = ..., lcs: _Optional[_Union[_strings_pb2.LcsResponse, _Mapping]] = ..., set_bit: _Optional[_Union[_bitmap_pb2.SetBitResponse, _Mapping]] = ..., get_bit: _Optional[_Union[_bitmap_pb2.GetBitResponse, _Mapping]] = ..., set_bits: _Optional[_Union[_bitmap_pb2.SetBitsResponse, _Mapping]] = ..., get_bits: _Optional[_Union[_bitmap_pb2.GetBitsResponse, _Mapping]] = ..., bit_count: _Optional[_Union[_bitmap_pb2.BitCountResponse, _Mapping]] = ..., bit_pos: _Optional[_Union[_bitmap_pb2.BitPosResponse, _Mapping]] = ..., bit_op: _Optional[_Union[_bitmap_pb2.BitOpResponse, _Mapping]] = ..., bit_field: _Optional[_Union[_bitmap_pb2.BitFieldResponse, _Mapping]] = ..., list_bits: _Optional[_Union[_bitmap_pb2.ListBitsResponse, _Mapping]] = ..., query: _Optional[_Union[_bitmap_pb2.QueryResponse, _Mapping]] = ..., get_roaring: _Optional[_Union[_bitmap_pb2.GetRoaringResponse, _Mapping]] = ..., set_roaring: _Optional[_Union[_bitmap_pb2.SetRoaringResponse, _Mapping]] = ..., del_keys: _Optional[_Union[_keys_pb2.DelResponse, _Mapping]] = ..., exists: _Optional[_Union[_keys_pb2.ExistsResponse, _Mapping]] = ..., key_type: _Optional[_Union[_keys_pb2.TypeResponse, _Mapping]] = ..., expire: _Optional[_Union[_keys_pb2.ExpireResponse, _Mapping]] = ..., ttl: _Optional[_Union[_keys_pb2.TtlResponse, _Mapping]] = ..., persist: _Optional[_Union[_keys_pb2.PersistResponse, _Mapping]] = ..., rename: _Optional[_Union[_keys_pb2.RenameResponse, _Mapping]] = ..., copy: _Optional[_Union[_keys_pb2.CopyResponse, _Mapping]] = ..., scan: _Optional[_Union[_keys_pb2.ScanResponse, _Mapping]] = ..., random_key: _Optional[_Union[_keys_pb2.RandomKeyResponse, _Mapping]] = ..., db_size: _Optional[_Union[_keys_pb2.DbSizeResponse, _Mapping]] = ..., flush_all: _Optional[_Union[_keys_pb2.FlushAllResponse, _Mapping]] = ..., delete_matching: _Optional[_Union[_keys_pb2.DeleteMatchingResponse, _Mapping]] = ..., inspect: _Optional[_Union[_keys_pb2.InspectResponse, _Mapping]] = ...) -> None: ...

class BatchRequest(_message.Message):
    __slots__ = ("operations",)
    OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    operations: _containers.RepeatedCompositeFieldContainer[Operation]
    def __init__(self, operations: _Optional[_Iterable[_Union[Operation, _Mapping]]] = ...) -> None: ...

class BatchResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Result]
    def __init__(self, results: _Optional[_Iterable[_Union[Result, _Mapping]]] = ...) -> None: ...

class Comparison(_message.Message):
    __slots__ = ("relation", "value")
    RELATION_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    relation: Relation
    value: int
    def __init__(self, relation: _Optional[_Union[Relation, str]] = ..., value: _Optional[int] = ...) -> None: ...

class Guard(_message.Message):
    __slots__ = ("key", "field", "exists", "equal", "not_equal", "integer", "hash_length")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    EXISTS_FIELD_NUMBER: _ClassVar[int]
    EQUAL_FIELD_NUMBER: _ClassVar[int]
    NOT_EQUAL_FIELD_NUMBER: _ClassVar[int]
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    HASH_LENGTH_FIELD_NUMBER: _ClassVar[int]
    key: str
    field: str
    exists: bool
    equal: _common_pb2.Value
    not_equal: _common_pb2.Value
    integer: Comparison
    hash_length: Comparison
    def __init__(self, key: _Optional[str] = ..., field: _Optional[str] = ..., exists: bool = ..., equal: _Optional[_Union[_common_pb2.Value, _Mapping]] = ..., not_equal: _Optional[_Union[_common_pb2.Value, _Mapping]] = ..., integer: _Optional[_Union[Comparison, _Mapping]] = ..., hash_length: _Optional[_Union[Comparison, _Mapping]] = ...) -> None: ...

class TransactionRequest(_message.Message):
    __slots__ = ("guards", "on_success", "on_failure")
    GUARDS_FIELD_NUMBER: _ClassVar[int]
    ON_SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ON_FAILURE_FIELD_NUMBER: _ClassVar[int]
    guards: _containers.RepeatedCompositeFieldContainer[Guard]
    on_success: _containers.RepeatedCompositeFieldContainer[Operation]
    on_failure: _containers.RepeatedCompositeFieldContainer[Operation]
    def __init__(self, guards: _Optional[_Iterable[_Union[Guard, _Mapping]]] = ..., on_success: _Optional[_Iterable[_Union[Operation, _Mapping]]] = ..., on_failure: _Optional[_Iterable[_Union[Operation, _Mapping]]] = ...) -> None: ...

class TransactionResponse(_message.Message):
    __slots__ = ("succeeded", "results")
    SUCCEEDED_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    succeeded: bool
    results: _containers.RepeatedCompositeFieldContainer[Result]
    def __init__(self, succeeded: bool = ..., results: _Optional[_Iterable[_Union[Result, _Mapping]]] = ...) -> None: ...

class PipelineRequest(_message.Message):
    __slots__ = ("id", "operations", "transaction")
    ID_FIELD_NUMBER: _ClassVar[int]
    OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    TRANSACTION_FIELD_NUMBER: _ClassVar[int]
    id: int
    operations: _containers.RepeatedCompositeFieldContainer[Operation]
    transaction: TransactionRequest
    def __init__(self, id: _Optional[int] = ..., operations: _Optional[_Iterable[_Union[Operation, _Mapping]]] = ..., transaction: _Optional[_Union[TransactionRequest, _Mapping]] = ...) -> None: ...

class PipelineResponse(_message.Message):
    __slots__ = ("id", "results", "transaction", "error")
    ID_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    TRANSACTION_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    id: int
    results: _containers.RepeatedCompositeFieldContainer[Result]
    transaction: TransactionResponse
    error: _errors_pb2.OperationError
    def __init__(self, id: _Optional[int] = ..., results: _Optional[_Iterable[_Union[Result, _Mapping]]] = ..., transaction: _Optional[_Union[TransactionResponse, _Mapping]] = ..., error: _Optional[_Union[_errors_pb2.OperationError, _Mapping]] = ...) -> None: ...
