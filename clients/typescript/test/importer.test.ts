import assert from "node:assert/strict";
import { test } from "node:test";
import { type ImportFailedError, pb, type Reject, type Row } from "../src/index.js";
import { collect, eventually, hash, serve } from "./server.js";

function* rows(count: number, value: string): Generator<Row> {
  for (let i = 0; i < count; i++) yield [`k${i}`, [value]];
}

test("a lone row goes after the linger", async (t) => {
  const { client } = await serve(t);
  await client.import(["f"], {}, async (importer) => {
    await importer.add("k", ["v"]);
    await eventually(() => client.exists("k"));
  });
});

test("flushed rows outlive a crash that fails an import without an id", async (t) => {
  const { client, server } = await serve(t);
  const importer = await client.importer(["f"], { lingerMs: 60_000 });
  await importer.addRows(rows(1000, "v"));
  assert.equal((await importer.flush()).nextRow, 1000);
  await server.restart();
  await assert.rejects(importer.close(), (error: ImportFailedError) => error.summary.nextRow === 1000);
  assert.equal(await client.dbsize(), 1000);
});

test("the caller's failure cancels", async (t) => {
  const { client } = await serve(t);
  const running = client.import(["f"], { importId: "job", lingerMs: 60_000 }, async (importer) => {
    await importer.add("sent", ["v"]);
    await importer.flush();
    await importer.add("buffered", ["v"]);
    throw new Error("the source");
  });
  await assert.rejects(running, /the source/);
  await eventually(
    async () => (await client.call(pb.AdminService.method.listImports, {})).imports.length === 0,
  );
  assert(!(await client.call(pb.ImportService.method.getImport, { importId: "job" })).finished);
  assert.deepEqual(await collect(client.scan()), ["sent"]);
});

test("an abort in mid-flow never passes for a finished import", async (t) => {
  const { client } = await serve(t);
  for (const count of [0, 1, 10, 11, 30, 100, 200]) {
    const controller = new AbortController();
    const importer = await client
      .with({ signal: controller.signal })
      .importer(["f"], { importId: `${count}` });
    await importer.addRows(rows(count, "x".repeat(100_000)));
    if (count % 2) importer.abort();
    else controller.abort();
    await assert.rejects(importer.close(), /aborted/);
    await eventually(
      async () => (await client.call(pb.AdminService.method.listImports, {})).imports.length === 0,
    );
    assert(!(await client.call(pb.ImportService.method.getImport, { importId: `${count}` })).finished);
  }
});

test("resume passes over more rows than the window holds", async (t) => {
  const { client } = await serve(t);
  const rejects: Reject[] = [];
  const options = { importId: "job", resume: true, maxRejects: 1, onReject: (r: Reject) => rejects.push(r) };
  const load = (count: number, text: string) =>
    client.import(["f"], options, (importer) =>
      importer.addRows([["bad", [null]], ...rows(count, text.repeat(30_000))]),
    );
  await load(300, "old");
  const { written, passedOver } = await load(301, "new");
  assert.deepEqual([written, passedOver, rejects.length], [301, 301, 1]);
  assert.match(String(await client.hget("k299", "f")), /^old/);
  assert.match(String(await client.hget("k300", "f")), /^new/);
  assert.deepEqual([(await client.getImport("job"))?.nextRow, await client.getImport("other")], [302, null]);
});

test("a stalled server holds the producer back", async (t) => {
  const { client, server } = await serve(t);
  let added = 0;
  const running = client.import(["f"], { timeoutMs: 2000 }, async (importer) => {
    server.process.kill("SIGSTOP");
    for (; added < 1000; added++) await importer.add(`k${added}`, [Buffer.alloc(100_000)]);
  });
  await assert.rejects(running, /not answered/);
  assert(added > 100 && added < 250, `${added} rows were taken`);
});

test("the server's error reaches a producer that never flushes", async (t) => {
  const { client } = await serve(t);
  const importer = await client.importer(["f"]);
  await importer.add("bad", [null]);
  await assert.rejects(
    eventually(() => importer.add("good", ["v"])),
    { reason: "TOO_MANY_REJECTS" },
  );
});

test("a flush fails when its rows end the import", async (t) => {
  const { client } = await serve(t);
  for (let i = 0; i < 20; i++) {
    const importer = await client.importer(["f"]);
    await importer.add("bad", [null]);
    await assert.rejects(importer.flush(), { reason: "TOO_MANY_REJECTS" });
  }
});

test("a failing callback fails the import", async (t) => {
  const { client } = await serve(t);
  const options = { maxRejects: -1, onReject: () => Promise.reject(new Error("the callback")) };
  await assert.rejects(
    client.import(["f"], options, (importer) => importer.add("bad", [null])),
    /the callback/,
  );
});

test("a refused row harms no other", async (t) => {
  const { client } = await serve(t);
  const refused: Row[] = [
    ["k", ["one"]],
    ["k", [null, {} as string]],
    ["\ud800", ["x", "y"]],
    ["k", [null, "y"], { ttlMs: 0 }],
    ["k", [null, Buffer.alloc(64 << 20)]],
  ];
  const importer = await client.importer(["a", "b"]);
  await importer.add("k1", ["é", 1]);
  for (const row of refused) await assert.rejects(importer.add(...row), /TypeError|RangeError/);
  await importer.add("k2", ["x", undefined]);
  await importer.close();
  const want = new Map([
    ["k1", hash({ a: "é", b: "1" })],
    ["k2", hash({ a: "x" })],
  ]);
  assert.deepEqual(new Map(await collect(client.exportRows())), want);
  await assert.rejects(importer.add("late", ["x", "y"]), /closed/);
});

test("cells of every length keep their place across batches", async (t) => {
  const { client } = await serve(t);
  const cell = (i: number) => (i % 7 === 0 ? null : ["x", "é", "😀"][i % 3]!.repeat(i % 90));
  await client.import(["a", "id"], {}, async (importer) => {
    for (let i = 0; i < 30_000; i++) await importer.add(`${i}`, [cell(i), i]);
  });
  const loaded = await collect(client.exportRows());
  assert.equal(loaded.length, 30_000);
  for (const [key, fields] of loaded) assert.equal(fields.get("a")?.toString() ?? null, cell(Number(key)));
});

test("options", async (t) => {
  const { client } = await serve(t);
  const [future, later] = [new Date("2100-01-01"), new Date("2101-01-01")];
  await client.batch((batch) => [batch.hset("kept", { v: 5, other: "x" }), batch.hset("gone", { v: 5 })]);
  const options = {
    mode: "merge",
    versionField: "v",
    keyExpiry: future,
    fieldTtlsMs: { v: 600_000 },
  } as const;
  const { written, skipped, deleted } = await client.import(["v"], options, async (importer) => {
    await importer.addRows([
      ["kept", [6]],
      ["ttl", [1], { ttlMs: 60_000 }],
      ["at", [1], later],
    ]);
    await importer.delete("kept", 5);
    await importer.delete("gone", 5);
  });
  assert.deepEqual([written, skipped, deleted], [3, 1, 1]);
  assert.deepEqual(await client.hgetall("kept"), hash({ v: "6", other: "x" }));
  assert.deepEqual([(await client.ttl("kept"))?.at, (await client.ttl("at"))?.at], [future, later]);
  const lifetimes = [await client.ttl("ttl"), ...(await client.httl("kept", ["v"]))];
  assert.deepEqual(
    lifetimes.map((life) => Math.ceil(life!.ttlMs! / 60_000)),
    [1, 10],
  );
});
