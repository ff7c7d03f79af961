import asyncio
import pickle
import signal
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import pytest
from conftest import Server

import ingot
from ingot import v1 as pb

FUTURE = datetime(2100, 1, 1, tzinfo=UTC)


def eventually(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_lone_row_goes_after_the_linger(client: ingot.Client) -> None:
    with client.importer(["f"]) as importer:
        importer.add("k", "v")
        eventually(lambda: client.exists("k"))


def test_flushed_rows_outlive_a_crash_that_fails_an_import_without_id(
    server: Server, client: ingot.Client
) -> None:
    with pytest.raises(ingot.ImportFailedError) as caught, client.importer(["f"], linger=60) as importer:
        importer.add_rows((f"k{i}", i) for i in range(1000))
        assert importer.flush().next_row == 1000
        server.restart()
    assert pickle.loads(pickle.dumps(caught.value)).summary.next_row == 1000
    assert client.dbsize() == 1000


def test_the_callers_failure_cancels(client: ingot.Client) -> None:
    with pytest.raises(KeyError), client.importer(["f"], import_id="job", linger=60) as importer:
        importer.add("sent", "v")
        importer.flush()
        importer.add("buffered", "v")
        raise KeyError
    eventually(lambda: not client.call(pb.ListImportsRequest()).imports)
    assert not client.call(pb.GetImportRequest(import_id="job")).finished
    assert list(client.scan()) == ["sent"]


def test_a_cancelled_task_cancels(server: Server, client: ingot.Client) -> None:
    async def run() -> None:
        async with ingot.AsyncClient(server.address) as aio, aio.importer(["f"], import_id="job") as importer:
            await importer.add("k", "v")
            await importer.flush()
            async with asyncio.timeout(0):
                await asyncio.Event().wait()

    with pytest.raises(TimeoutError):
        asyncio.run(run())
    eventually(lambda: not client.call(pb.ListImportsRequest()).imports)
    assert not client.call(pb.GetImportRequest(import_id="job")).finished


def test_resume_passes_over_more_rows_than_the_window_holds(client: ingot.Client) -> None:
    rejects: list[ingot.Reject] = []
    for text, count in (("old", 300), ("new", 301)):
        with client.importer(
            ["f"], import_id="job", resume=True, max_rejects=1, on_reject=rejects.append
        ) as importer:
            importer.add("bad", None)
            importer.add_rows((f"k{i}", text * 30_000) for i in range(count))
    assert (importer.summary.written, importer.summary.passed_over, len(rejects)) == (301, 301, 1)
    assert (client.hget("k299", "f"), client.hget("k300", "f")) == (b"old" * 30_000, b"new" * 30_000)
    progress = client.get_import("job")
    assert progress and progress.next_row == 302 and client.get_import("other") is None


def test_a_stalled_server_holds_the_producer_back(server: Server, client: ingot.Client) -> None:
    added = 0
    with (
        pytest.raises(ingot.ImportFailedError, match="not answered"),
        client.importer(["f"], timeout=2) as importer,
    ):
        server.process.send_signal(signal.SIGSTOP)
        for added in range(1000):
            importer.add(f"k{added}", b"x" * 100_000)
    assert 100 < added < 250


def test_the_servers_error_reaches_a_producer_that_never_flushes(client: ingot.Client) -> None:
    with pytest.raises(ingot.ImportFailedError, match="TOO_MANY_REJECTS"), client.importer(["f"]) as importer:
        importer.add("bad", None)
        eventually(lambda: importer.add("good", "v"))


def test_a_flush_fails_when_its_rows_end_the_import(client: ingot.Client) -> None:
    for _ in range(20):
        importer = client.importer(["f"])
        importer.add("bad", None)
        with pytest.raises(ingot.ImportFailedError, match="TOO_MANY_REJECTS"):
            importer.flush()


def test_a_failing_callback_fails_the_import(client: ingot.Client) -> None:
    with (
        pytest.raises(ZeroDivisionError),
        client.importer(["f"], max_rejects=-1, on_reject=lambda _: 1 / 0) as importer,
    ):
        importer.add("bad", None)


def test_a_refused_row_harms_no_other(client: ingot.Client) -> None:
    with client.importer(["a", "b"]) as importer:
        importer.add("k1", "é", 1)
        for row in [("k", "one"), ("k", "x", object()), ("\ud800", "x", "y"), ("k", "x", bytes(64 << 20))]:
            with pytest.raises((TypeError, ValueError)):
                importer.add_rows([row])
        with pytest.raises(ValueError, match="positive"):
            importer.add("k", "x", "y", expiry=0)
        importer.add("k2", "x", None)
    assert dict(client.export_rows()) == {"k1": {"a": "é".encode(), "b": b"1"}, "k2": {"a": b"x"}}
    with pytest.raises(RuntimeError, match="closed"):
        importer.add("late", "x", "y")


@pytest.mark.parametrize("row", [{"id": "1", "name": "alice"}, "kv", b"kv"])
def test_what_only_iterates_like_a_row_is_refused(server: Server, client: ingot.Client, row: Any) -> None:
    async def run() -> None:
        async with ingot.AsyncClient(server.address) as aio, aio.importer(["name"]) as importer:
            await importer.add_rows([row])

    with pytest.raises(TypeError, match="a row is a tuple"):
        asyncio.run(run())
    with pytest.raises(TypeError, match="a row is a tuple"), client.importer(["name"]) as importer:
        importer.add_rows([row])


def test_options(client: ingot.Client) -> None:
    client.hset("kept", {"v": 5, "other": "x"})
    client.hset("gone", {"v": 5})
    with client.importer(
        ["v"], mode="merge", version_field="v", key_expiry=FUTURE, field_ttls={"v": 600}
    ) as importer:
        importer.add("kept", 6)
        importer.add("ttl", 1, expiry=60)
        importer.add("at", 1, expiry=FUTURE + timedelta(days=1))
        importer.delete("kept", version=5)
        importer.delete("gone", version=5)
    assert (importer.summary.written, importer.summary.skipped, importer.summary.deleted) == (3, 1, 1)
    assert client.hgetall("kept") == {"v": b"6", "other": b"x"}
    assert [life and life.at for life in map(client.ttl, ["kept", "at"])] == [
        FUTURE,
        FUTURE + timedelta(days=1),
    ]
    for life, seconds in (client.ttl("ttl"), 60), (client.httl("kept", "v")[0], 600):
        assert life and life.ttl and seconds - 30 < life.ttl.total_seconds() <= seconds
    with pytest.raises(TypeError, match="max_reject"):
        client.importer(["v"], max_reject=1)  # type: ignore[call-arg]


def test_threads_share_an_importer_across_restarts(server: Server, client: ingot.Client) -> None:
    with client.importer(["f"], import_id="job") as importer:

        def produce(name: int) -> None:
            importer.add_rows((f"{name}:{i}", "x" * 200) for i in range(50_000))

        threads = [threading.Thread(target=produce, args=(name,)) for name in range(4)]
        for thread in threads:
            thread.start()
        eventually(lambda: importer.summary.next_row)
        server.restart()
        for thread in threads:
            thread.join()
    assert importer.summary.written == client.dbsize() == 200_000
