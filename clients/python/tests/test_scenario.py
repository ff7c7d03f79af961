"""Runs clients/scenario.json through the blocking and the asyncio client."""

import asyncio
import inspect
import json
import re
from collections.abc import AsyncIterable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Any

import pytest
from conftest import ROOT, Server

import ingot

CASES = json.loads((ROOT / "clients/scenario.json").read_text())["cases"]


def value(spelled: Any) -> bytes | None:
    if isinstance(spelled, dict):
        return (
            bytes.fromhex(spelled["hex"])
            if "hex" in spelled
            else (spelled["repeat"] * spelled["times"]).encode()
        )
    return None if spelled is None else spelled.encode()


def values(spelled: dict[str, Any]) -> dict[str, bytes | None]:
    return {name: value(item) for name, item in spelled.items()}


async def done(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result


async def enter(stack: AsyncExitStack, context: Any) -> Any:
    if isinstance(context, AbstractAsyncContextManager):
        return await stack.enter_async_context(context)
    return stack.enter_context(context)


def rows(item: dict[str, Any]) -> Iterator[list[Any]]:
    cells = [item["key"], *item["values"]]
    for n in range(item.get("count", 1)):
        number = str(n) if "count" in item else "#"
        yield [cell.replace("#", number) if isinstance(cell, str) else value(cell) for cell in cells]


async def run_import(client: Any, server: Server, step: dict[str, Any]) -> None:
    rejects: list[ingot.Reject] = []
    options = {"max_rejects": step.get("maxRejects", 0), "import_id": step.get("importId", "")}
    try:
        async with AsyncExitStack() as stack:
            importer = await enter(
                stack, client.importer(step["fields"], on_reject=rejects.append, **options)
            )
            for item in step["rows"]:
                if "flush" in item:
                    await done(importer.flush())
                elif "restartServer" in item:
                    server.restart()
                elif "delete" in item:
                    await done(importer.delete(item["key"]))
                else:
                    await done(importer.add_rows(rows(item)))
        summary, reason = importer.summary, None
    except ingot.ImportFailedError as error:
        summary, reason = error.summary, error.reason
    assert reason == step.get("error")
    for name, count in step.get("want", {}).items():
        assert getattr(summary, re.sub("[A-Z]", r"_\g<0>", name).lower()) == count, name
    assert len(rejects) == step.get("rejects", {"count": 0})["count"]
    if rejects:
        assert step["rejects"]["first"].items() <= vars(rejects[0]).items()


async def run_command(client: Any, step: dict[str, Any]) -> tuple[Any, Any]:
    """Returns what the command gave, and what it should have."""
    key, want = step.get("key"), step.get("want")
    match step["op"]:
        case "set":
            expiry = step["ttlMs"] / 1000 if "ttlMs" in step else None
            call = client.set(
                key, value(step["value"]), expiry=expiry, if_missing=step.get("ifMissing", False)
            )
        case "get":
            call, want = client.get(key), value(want)
        case "hset":
            call = client.hset(key, values(step["fields"]))
        case "hget":
            call, want = client.hget(key, step["field"]), value(want)
        case "hmget":
            call, want = client.hmget(key, *step["fields"]), list(map(value, step["want"]))
        case "hgetall":
            call, want = client.hgetall(key), values(step["want"])
        case "incrby":
            call, want = client.incrby(key, int(step["by"])), want and int(want)
        case "setbit":
            call = client.setbit(key, step["offset"], step["bit"])
        case "bitcount":
            call = client.bitcount(key)
        case "del":
            call = client.delete(*step["keys"])
        case "dbsize":
            call = client.dbsize()
        case "ttl":
            lifetime = await done(client.ttl(key))
            call = "missing" if lifetime is None else "expiring" if lifetime.ttl else "persistent"
        case "scan":
            keys = client.scan(step["match"])
            call = sorted([key async for key in keys] if isinstance(keys, AsyncIterable) else keys)
        case unknown:
            pytest.fail(f"unknown op {unknown}")
    return await done(call), want


@pytest.mark.parametrize("connect", [ingot.Client, ingot.AsyncClient])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_scenario(server: Server, connect: Any, case: dict[str, Any]) -> None:
    async def run() -> None:
        async with AsyncExitStack() as stack:
            client = await enter(stack, connect(server.address))
            for step in case["steps"]:
                if step["op"] == "import":
                    await run_import(client, server, step)
                elif "error" in step:
                    with pytest.raises(ingot.IngotError) as caught:
                        await run_command(client, step)
                    assert caught.value.reason == step["error"]
                else:
                    got, want = await run_command(client, step)
                    assert "want" not in step or got == want, step

    asyncio.run(run())
