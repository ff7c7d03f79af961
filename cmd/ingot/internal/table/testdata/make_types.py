"""Writes types.parquet with pyarrow, so that the reader is tested against another writer."""

import datetime
import decimal
import pathlib
import uuid

import pyarrow as pa
import pyarrow.parquet as pq

D = decimal.Decimal
NAN, INF = float("nan"), float("inf")
POINT = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])

columns: dict[str, pa.Array] = {
    "text": pa.array(["é\n", "", None]),
    "binary": pa.array([b"\xff\x00", b"", None]),
    "flag": pa.array([True, False, None]),
    "int8": pa.array([-128, 127, None], pa.int8()),
    "int64": pa.array([-(2**63), 2**63 - 1, None], pa.int64()),
    "uint32": pa.array([2**32 - 1, 0, None], pa.uint32()),
    "uint64": pa.array([2**64 - 1, 0, None], pa.uint64()),
    "half": pa.array([1.5, -INF, 2.0**-24], pa.float16()),
    "float": pa.array([1.1, NAN, 1e-6], pa.float32()),
    "double": pa.array([1.0, 1e-7, 1.5e21]),
    "zero": pa.array([-0.0, 1e20, INF]),
    "price": pa.array([D("1.50"), D("-0.05"), D("0.00")], pa.decimal128(9, 2)),
    "huge": pa.array([D("-1234567890123456789012345678.9012345678"), None, D(1)], pa.decimal128(38, 10)),
    "date": pa.array([datetime.date(2027, 1, 2), datetime.date(1969, 12, 31), None]),
    "time": pa.array([11045120, 0, None], pa.time32("ms")),
    "naive": pa.array([1798859045120000, -1, None], pa.timestamp("us")),
    "zoned": pa.array([1798859045000000001, 0, None], pa.timestamp("ns", "Asia/Tokyo")),
    "duration": pa.array([1500, -1, None], pa.duration("ms")),
    "uuid": pa.array([uuid.UUID("123e4567-e89b-12d3-a456-426614174000").bytes, None, None], pa.uuid()),
    "nothing": pa.nulls(3),
    "list": pa.array([[1.5, None, NAN], [], None]),
    "points": pa.array([[{"x": 1, "tags": ['"\t', None]}, None, {"x": None, "tags": []}], [{"x": 2}], None], pa.list_(POINT)),
    "map": pa.array([[(1, [b"\xff"]), (2, None)], [], None], pa.map_(pa.int32(), pa.list_(pa.binary()))),
    "struct": pa.array([{"on": datetime.date(2027, 1, 2), "n": D("1.50")}, {}, None]),
}
pq.write_table(pa.table(columns), pathlib.Path(__file__).with_name("types.parquet"), store_schema=False, write_statistics=False)
