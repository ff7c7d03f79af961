import os
import random
import struct
import subprocess
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import pandas
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest
from conftest import Server

import ingot

MOMENT = datetime(2027, 1, 2, 3, 4, 5, 120000)
ID = "123e4567-e89b-12d3-a456-426614174000"
NESTED = pa.struct({"tags": pa.list_(pa.string()), "n": pa.float64(), "raw": pa.binary(), "on": pa.date32()})

# The expected text is that of docs/import.md.
SPELLINGS: list[tuple[Any, Any, str]] = [
    (pa.string(), "é\n", "é\n"),
    (pa.large_binary(), b"", ""),
    (pa.bool_(), True, "true"),
    (pa.uint64(), 2**64 - 1, "18446744073709551615"),
    (pa.int8(), -7, "-7"),
    (pa.decimal128(5, 2), Decimal("-0.05"), "-0.05"),
    (pa.decimal128(38, 10), Decimal("0E-10"), "0.0000000000"),
    (pa.decimal128(9, 0), Decimal(1200), "1200"),
    (pa.float32(), 1.1, "1.1"),
    *(
        (pa.float64(), float(text), text)
        for text in ["1", "-0", "0.000001", "1e-7", "1.5e+21", "NaN", "-Infinity"]
    ),
    *(
        (pa.float64(), float(text), text)
        for text in ["-12345678901.5", "100000000000000000000", "10000000000"]
    ),
    (pa.timestamp("ns"), MOMENT, "2027-01-02T03:04:05.12Z"),
    (
        pa.timestamp("ms", "Asia/Tokyo"),
        datetime(2027, 1, 2, 9, tzinfo=timezone(timedelta(hours=9))),
        "2027-01-02T00:00:00Z",
    ),
    (pa.timestamp("s", "UTC"), datetime(1960, 1, 1, tzinfo=UTC), "1960-01-01T00:00:00Z"),
    (pa.date32(), date(2027, 1, 2), "2027-01-02"),
    (pa.time64("us"), MOMENT.time(), "03:04:05.12"),
    (pa.time32("ms"), time(10), "10:00:00"),
    (pa.duration("ms"), 1500, "1500"),
    (pa.uuid(), UUID(ID), ID),
    (pa.list_(pa.list_(pa.float64())), [[float("nan"), 1.0], [], None], '[["NaN",1],[],null]'),
    (
        NESTED,
        {"tags": ['"é\\\n\x1f', None], "n": 1.5, "raw": b"\xff", "on": date(2027, 1, 2)},
        r'{"tags":["\"é\\\n\u001f",null],"n":1.5,"raw":"/w==","on":"2027-01-02"}',
    ),
    (pa.map_(pa.int32(), pa.bool_()), {2: True, 1: None}, '{"2":true,"1":null}'),
]
SPELLED = {"k:1": {f"c{i}": text.encode() for i, (_, _, text) in enumerate(SPELLINGS)}}


def spellings_table() -> Any:
    columns = {f"c{i}": pa.array([None, value], kind) for i, (kind, value, _) in enumerate(SPELLINGS)}
    return pa.table({"id": [0, 1], **columns})


def load(
    client: ingot.Client, table: Any, fields: list[str], key: str = "k:{id}"
) -> dict[str, dict[str, bytes]]:
    client.flushall(confirm=True)
    with client.importer(fields, max_rejects=-1) as importer:
        importer.add_table(table, key=key)
    return dict(client.export_rows())


def test_python_values_and_arrow_follow_the_rule(client: ingot.Client) -> None:
    fields = list(SPELLED["k:1"])
    with client.importer(fields) as importer:
        importer.add("k:1", *(value for _, value, _ in SPELLINGS))
    assert dict(client.export_rows()) == SPELLED
    assert load(client, spellings_table(), fields) == SPELLED
    assert load(client, spellings_table().slice(1), fields) == SPELLED


def test_floats_in_arrow_match_pythons(client: ingot.Client) -> None:
    rng = random.Random(1)
    floats = [*struct.unpack("2000d", rng.randbytes(16_000))]
    floats += [
        round(rng.uniform(-10, 10), rng.randrange(17)) * 10.0 ** rng.randrange(-9, 24) for _ in range(4000)
    ]
    with client.importer(["f"]) as importer:
        importer.add_rows((f"k:{i}", value) for i, value in enumerate(floats))
    by_row = dict(client.export_rows())
    assert [repr(float(by_row[f"k:{i}"]["f"])) for i in range(len(floats))] == list(map(repr, floats))
    assert load(client, pa.table({"id": range(len(floats)), "f": floats}), ["f"]) == by_row


def test_every_layout_of_text(client: ingot.Client) -> None:
    cells = [None if i % 7 == 0 else "é" * (i % 40) for i in range(30_000)]
    cells[20_000] = "x" * 5_000_000
    plain = pa.array(cells)
    layouts = {
        "plain": plain,
        "large": plain.cast(pa.large_string()),
        "view": plain.cast(pa.string_view()),
        "dictionary": plain.dictionary_encode(),
        "chunked": pa.chunked_array([plain[:11], plain[11:11], plain[11:]]),
    }
    table = pa.table({"id": range(len(cells)), **layouts}).slice(3)
    want = {
        f"k:{i}": dict.fromkeys(layouts, cell.encode())
        for i, cell in enumerate(cells)
        if i >= 3 and cell is not None
    }
    assert load(client, table, list(layouts)) == want
    assert load(client, polars.from_arrow(table), list(layouts)) == want


def test_pandas_and_key_templates(client: ingot.Client) -> None:
    frame = pandas.DataFrame({"id": ["a", "", None], "plan": pandas.Categorical(["pro"] * 3), "n": [1, 2, 3]})
    assert load(client, frame, ["plan"], "{{t}}:{id}:{n}") == {"{t}:a:1": {"plan": b"pro"}}
    for key, cause in ("k", "names no column"), ("{id", "stray brace"), ("{ID}", "0 columns named 'ID'"):
        with pytest.raises(ValueError, match=cause):
            load(client, frame, ["plan"], key)


def assert_loads_identically(binary: str, server: Server, client: ingot.Client, path: Path, key: str) -> Any:
    command = [binary, "import", str(path), "--addr", server.address, "--key", key, "--max-rejects", "1000"]
    subprocess.run(command, check=True)
    by_command = dict(client.export_rows())
    assert by_command
    table = pyarrow.parquet.read_table(path)
    assert load(client, table, table.column_names, key) == by_command
    # Polars forgets that a column holds UUIDs, so they are put back.
    from_polars = pa.table(polars.read_parquet(path))
    for i, field in enumerate(table.schema):
        if field.type == pa.uuid():
            from_polars = from_polars.set_column(i, field, table.column(i))
    assert load(client, from_polars, table.column_names, key) == by_command
    return by_command


def test_one_parquet_file_loads_identically(
    binary: str, server: Server, client: ingot.Client, tmp_path: Path
) -> None:
    pyarrow.parquet.write_table(spellings_table(), tmp_path / "all.parquet")
    loaded = assert_loads_identically(binary, server, client, tmp_path / "all.parquet", "k:{id}")
    assert loaded == {"k:0": {"id": b"0"}, "k:1": {"id": b"1", **SPELLED["k:1"]}}


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("alltypes_plain.snappy", "{id}"),
        ("datapage_v2.snappy", "{b}"),
        ("delta_encoding_optional_column", "{c_customer_sk}"),
        ("int64_decimal", "{value}"),
        ("nested_lists.snappy", "{a}"),
    ],
)
def test_other_writers_files(binary: str, server: Server, client: ingot.Client, name: str, key: str) -> None:
    path = Path(os.environ.get("INGOT_TEST_DATA", ""), "parquet", f"{name}.parquet")
    if not path.exists():
        pytest.skip("needs the files of apache/parquet-testing in INGOT_TEST_DATA/parquet")
    assert_loads_identically(binary, server, client, path, key)
