"""load.py ingot|arrow|peer ADDR ROWS

Reads ROWS rows of unquoted CSV (id,name,email,age, after a header) from stdin, loads them as user:ID, and
prints the seconds that the loading took. The peer is redis-py with hiredis, pipelining HSET.
"""

import gc
import sys
import time
from collections.abc import Callable
from itertools import islice

import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import redis
import redis.utils

import ingot

FIELDS = ["name", "email", "age"]
PIPELINE_DEPTH = 1000


def read_rows(count: int) -> list[list[str]]:
    return [f"user:{line.rstrip()}".split(",") for line in islice(sys.stdin, 1, count + 1)]


def by_importer(address: str, count: int) -> Callable[[], None]:
    rows = read_rows(count)

    def load() -> None:
        with ingot.Client(address) as client, client.importer(FIELDS) as importer:
            importer.add_rows(rows)

    return load


def by_arrow(address: str, count: int) -> Callable[[], None]:
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(["id", *FIELDS], pa.string()))
    table = pyarrow.csv.read_csv(sys.stdin.buffer, convert_options=as_text).slice(0, count)
    pa.scalar(0)  # makes pyarrow import pandas, if it is installed, which is start-up and not loading

    def load() -> None:
        with ingot.Client(address) as client, client.importer(FIELDS) as importer:
            importer.add_table(table, key="user:{id}")

    return load


def by_peer(address: str, count: int) -> Callable[[], None]:
    if not redis.utils.HIREDIS_AVAILABLE:
        sys.exit("redis-py lacks hiredis")
    rows = read_rows(count)

    def load() -> None:
        with redis.Redis.from_url(f"redis://{address}") as client:
            pipeline = client.pipeline(transaction=False)
            for start in range(0, len(rows), PIPELINE_DEPTH):
                for key, name, email, age in rows[start : start + PIPELINE_DEPTH]:
                    pipeline.hset(key, mapping={"name": name, "email": email, "age": age})
                pipeline.execute()

    return load


def main(way: str, address: str, count: str) -> None:
    gc.disable()
    load = {"ingot": by_importer, "arrow": by_arrow, "peer": by_peer}[way](address, int(count))
    # Neither side should pay for the collector walking the prepared rows.
    gc.freeze()
    gc.enable()
    began = time.perf_counter()
    load()
    print(time.perf_counter() - began)


if __name__ == "__main__":
    main(*sys.argv[1:])
