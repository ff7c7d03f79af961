import asyncio
import signal
import subprocess
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import assert_type

import grpc
import pytest
from conftest import Server

import ingot
from ingot import v1 as pb

FUTURE = datetime(2100, 1, 2, 3, 4, 5, 678000, UTC)


def test_hashes(client: ingot.Client) -> None:
    assert client.hset("h", {"a": 1}, if_key_exists=True) is None
    assert client.hset("h", {"a": 1, "b": "two", "c": b""}, key_expiry=FUTURE) == 3
    assert (client.hkeys("h"), client.hvals("h")) == (["a", "b", "c"], [b"1", b"two", b""])
    assert (client.hlen("h"), client.hstrlen("h", "b"), client.hexists("h", "z")) == (3, 3, False)
    assert (client.hincrby("h", "a", 0), client.hincrbyfloat("h", "a", 0.5)) == (1, Decimal("1.5"))
    assert client.hexpire("h", 60, "a", "z", condition="if_none") == ["updated", "missing"]
    assert client.hgetex("h", "b", field_expiry=FUTURE) == [b"two"]
    assert [life and life.at for life in client.httl("h", "b", "c")] == [FUTURE, None]
    assert client.hpersist("h", "a", "c") == ["updated", "unchanged"]
    assert client.get_rows(["h", "none"], ["z", "c"]) == [{"c": b""}, None]
    assert (client.hgetdel("h", "a", "z"), client.hdel("h", "c")) == ([b"1.5", None], 1)
    assert client.hrandfield("h", 2, allow_repeats=True) == [("b", b"two")] * 2
    assert client.hgetall("h", key_expiry="persist") == {"b": b"two"}
    assert client.ttl("h") == ingot.Lifetime()


def test_strings_and_keys(client: ingot.Client) -> None:
    assert client.mset({"a": "ohmytext", "b": "mynewtext"}, expiry=timedelta(hours=1))
    assert (client.mget("a", "z"), client.lcs("a", "b")) == ([b"ohmytext", None], b"mytext")
    assert (client.append("a", "!"), client.setrange("a", 0, "O"), client.strlen("a")) == (9, 9, 9)
    assert (client.getrange("a", 0, 0), client.getset("a", "")) == (b"O", b"Ohmytext!")
    assert (client.set("a", "x", if_equal="no"), client.set("a", "x", if_equal="")) == (False, True)
    assert (client.delex("a", if_equal="y"), client.getex("a", FUTURE)) == (False, b"x")
    assert (client.expire("a", 60, condition="if_later"), client.persist("a")) == ("unchanged", "updated")
    assert client.copy("a", "c") and not client.rename("a", "c", if_missing=True)
    assert client.digest("a") == client.digest("c") != client.digest("z") is None
    assert (client.key_type("a"), client.key_type("z"), client.exists("a", "z")) == ("string", None, 1)
    assert client.inspect("a") and client.inspect("z") is None
    assert (client.getdel("a"), client.delete_matching("b*"), client.randomkey()) == (b"x", 1, "c")
    assert client.incrbyfloat("f", Decimal("0.25")) == Decimal("0.25")
    client.flushall(confirm=True)
    assert client.info().keys == 0


def test_bitmaps(client: ingot.Client) -> None:
    assert (client.setbits("a", [0, 9, 10], True), client.setbits("b", [9], True)) == (3, 1)
    assert (client.getbit("a", 9), client.getbits("a", [0, 1])) == (True, [True, False])
    assert (client.bitcount("a", 1), client.bitcount("a", 0, 9, in_bits=True)) == (2, 2)
    assert (client.bitpos("a", True), client.bitpos("a", True, 1), client.bitpos("z", True)) == (0, 9, None)
    assert client.bitop("xor", "x", "a", "b") == 2
    assert client.count_bits(("and", "a", ("not", "b")), store="y") == 2
    assert client.get("x") == client.get("y") == b"\x80\x20"
    assert client.bitfield("a", pb.BitFieldStep(bits=8, offset=0)) == [128]
    assert client.set_roaring("r", client.get_roaring("a") or b"") == 3


def test_listings_span_pages(client: ingot.Client) -> None:
    wide = {f"f{i}": b"x" * 1000 for i in range(3000)}
    client.hset("wide", wide)
    client.mset({f"k{i}": i for i in range(3000)})
    client.setbits("bits", range(0, 500_000, 2), True)
    assert dict(client.hscan("wide")) == wide
    assert set(client.scan("k*", key_type="string")) == {f"k{i}" for i in range(3000)}
    assert list(client.list_bits("bits")) == list(range(0, 500_000, 2))
    assert list(client.export_rows()) == [("wide", wide)]


def test_batches(client: ingot.Client) -> None:
    batch, otherwise = ingot.Batch(), ingot.Batch()
    first, wrong, last = batch.incrby("n"), batch.hget("n", "f"), batch.incrby("n")
    with pytest.raises(ingot.IngotError, match="WRONG_TYPE"):
        client.execute(batch)
    assert (assert_type(first.value, int), last.value) == (1, 2)
    seen = otherwise.get("n")
    assert not client.transaction(batch, ingot.guard("n", integer=(">", 2)), otherwise=otherwise)
    assert seen.value == b"2"
    assert client.transaction(batch, ingot.guard("z", exists=False), check=False)
    with pytest.raises(ingot.IngotError, match="WRONG_TYPE"):
        _ = wrong.value


def test_streams(client: ingot.Client) -> None:
    client.set("k", "v")
    dumped = [pb.RestoreRequest(entries=part.entries) for part in client.stream(pb.DumpRequest())]
    client.delete("k")
    assert client.upload(pb.RestoreRequest, dumped).restored == 1
    request = pb.PipelineRequest(id=7, operations=[{"get": {"key": "k"}}])
    assert [(r.id, r.results[0].get.value.text) for r in client.pipeline([request])] == [(7, "v")]

    def failing() -> Iterator[pb.RestoreRequest]:
        yield from dumped
        raise KeyError("the source")

    with pytest.raises(KeyError):
        client.upload(pb.RestoreRequest, failing())


def test_asyncio_streams(server: Server) -> None:
    async def requests() -> AsyncIterator[pb.PipelineRequest]:
        yield pb.PipelineRequest(
            id=7, operations=[{"h_set": {"key": "h", "fields": [{"name": "f", "text": "v"}]}}]
        )

    async def run() -> None:
        async with ingot.AsyncClient(server.address) as client:
            assert [response.id async for response in client.pipeline(requests())] == [7]
            assert [row async for row in client.export_rows()] == [("h", {"f": b"v"})]
            await client.upload(
                pb.ImportBitsRequest, [pb.ImportBitsRequest(bits=[{"key": "b", "offsets": [5]}])]
            )
            assert assert_type(await client.bitcount("b"), int) == 1

    asyncio.run(run())


def test_bad_arguments_are_refused_before_sending(client: ingot.Client) -> None:
    with pytest.raises(ValueError):
        client.set("\ud800", "v")
    with pytest.raises(ValueError, match="only one"):
        client.set("k", "v", if_missing=True, if_equal="x")
    with pytest.raises(TypeError, match="NoneType"):
        client.hset("k", {"f": None})  # type: ignore[dict-item]
    with pytest.raises(TypeError, match="list of names"):
        client.get_rows("key", ["f"])
    assert client.dbsize() == 0


def test_deadline(server: Server, client: ingot.Client) -> None:
    client.dbsize()
    server.process.send_signal(signal.SIGSTOP)
    with pytest.raises(ingot.IngotError, match="OUTCOME_UNKNOWN") as caught:
        while True:  # the signal takes a moment
            client.with_timeout(0.1).incrby("n")
    assert caught.value.code == grpc.StatusCode.DEADLINE_EXCEEDED


def test_only_safe_calls_are_retried(
    server: Server, client: ingot.Client, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("ingot._wire.RETRY_PAUSES", [0.1] * 200)
    client.set("k", "v")
    server.kill()
    with pytest.raises(ingot.IngotError) as caught:
        client.with_timeout(None).incrby("n")
    assert caught.value.code == grpc.StatusCode.UNAVAILABLE
    assert caught.value.reason == "OUTCOME_UNKNOWN"
    starter = threading.Timer(0.2, server.start)
    starter.start()
    try:
        assert client.mget("k", "n") == [b"v", None]
    finally:
        starter.join()


def test_tls_and_tokens(serve: Callable[..., Server], tmp_path: Path) -> None:
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    token = "a-token-for-writing-0123456789"
    (tmp_path / "tokens").write_text(f"write {token}\n")
    cert, key = tmp_path / "cert", tmp_path / "key"
    flags = [
        "--tls-cert",
        cert,
        "--tls-key",
        key,
        "--tls-client-ca",
        cert,
        "--token-file",
        tmp_path / "tokens",
    ]
    address, tls = serve(*flags).address, ingot.Tls(cert, cert, key)

    with ingot.Client(address, tls=tls, token=token) as client:
        with client.importer(["f"]) as importer:
            importer.add("k", "v")
        assert client.hget("k", "f") == b"v"
    with ingot.Client(address, tls=tls) as client, pytest.raises(ingot.IngotError, match="UNAUTHENTICATED"):
        client.dbsize()
    with pytest.raises(ValueError, match="in the clear"):
        ingot.Client(address.replace("127.0.0.1", "0.0.0.0"), token=token)
