import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { status } from "@grpc/grpc-js";
import { Client, type IngotError, pb } from "../src/index.js";
import { collect, eventually, hash, serve, tempDir } from "./server.js";

const FUTURE = new Date("2100-01-02T03:04:05.678Z");
const b = (text: string): Buffer => Buffer.from(text);

/** Runs the steps in order, each a call and what it should give. */
async function check(...steps: [() => Promise<unknown>, unknown][]): Promise<void> {
  for (const [call, want] of steps) assert.deepEqual(await call(), want, String(call));
}

test("hashes", async (t) => {
  const { client: c } = await serve(t);
  await check(
    [() => c.hset("h", { a: 1 }, { ifKeyExists: true }), null],
    [() => c.hset("h", { a: 1, b: "two", c: "" }, { keyExpiry: FUTURE }), 3],
    [() => c.hkeys("h"), ["a", "b", "c"]],
    [() => c.hvals("h"), [b("1"), b("two"), b("")]],
    [() => Promise.all([c.hlen("h"), c.hstrlen("h", "b"), c.hexists("h", "z")]), [3, 3, false]],
    [() => c.hincrby("h", "a", 0), 1n],
    [() => c.hincrbyfloat("h", "a", 0.5), "1.5"],
    [() => c.hexpire("h", ["a", "z"], { ttlMs: 60_000 }, "ifNone"), ["updated", "missing"]],
    [() => c.hgetex("h", ["b"], FUTURE), [b("two")]],
    [async () => (await c.httl("h", ["b", "c", "z"])).map((life) => life?.at), [FUTURE, null, undefined]],
    [() => c.hpersist("h", ["a", "c"]), ["updated", "unchanged"]],
    [() => c.getRows(["h", "none"], ["z", "c"]), [hash({ c: "" }), null]],
    [() => c.hgetdel("h", ["a", "z"]), [b("1.5"), null]],
    [() => c.hdel("h", ["c"]), 1],
    [() => c.hrandfield("h"), [["b", b("two")]]],
    [() => c.hgetall("h", { keyExpiry: "persist" }), hash({ b: "two" })],
    [() => c.ttl("h"), { ttlMs: null, at: null }],
  );
});

test("strings and keys", async (t) => {
  const { client: c } = await serve(t);
  await check(
    [() => c.mset({ a: "ohmytext", b: "mynewtext" }, { ifMissing: true }), true],
    [() => c.mget("a", "z"), [b("ohmytext"), null]],
    [() => c.lcs("a", "b"), b("mytext")],
    [() => c.append("a", "!"), 9],
    [() => c.setrange("a", 0, "O"), 9],
    [() => Promise.all([c.strlen("a"), c.getrange("a", 0, 0)]), [9, b("O")]],
    [() => c.getset("a", ""), b("Ohmytext!")],
    [() => c.set("a", "x", { ifEqual: "no" }), false],
    [() => c.set("a", "x", { ifEqual: "" }), true],
    [() => c.delex("a", { ifEqual: "y" }), false],
    [() => c.getex("a", FUTURE), b("x")],
    [() => c.expire("a", { ttlMs: 1000 }, "ifLater"), "unchanged"],
    [() => c.persist("a"), "updated"],
    [() => c.copy("a", "c"), true],
    [() => c.rename("a", "c", { ifMissing: true }), false],
    [async () => [(await c.digest("a"))?.length, await c.digest("z")], [16, null]],
    [() => Promise.all([c.type("a"), c.type("z"), c.exists("a", "z")]), ["string", null, 1]],
    [() => c.getdel("a"), b("x")],
    [() => c.deleteMatching("b*"), 1],
    [() => c.randomkey(), "c"],
    [() => c.incrbyfloat("f", "0.25"), "0.25"],
    [() => c.flushall({ confirm: true }), undefined],
    [async () => (await c.info()).keys, 0n],
  );
});

test("bitmaps", async (t) => {
  const { client: c } = await serve(t);
  await check(
    [() => Promise.all([c.setbits("a", [0, 9, 10], true), c.setbits("b", [9], true)]), [3, 1]],
    [() => Promise.all([c.getbit("a", 9), c.getbits("a", [0, 1])]), [true, [true, false]]],
    [() => Promise.all([c.bitcount("a", { start: 1 }), c.bitcount("a", { end: 9, inBits: true })]), [2, 2]],
    [() => Promise.all([c.bitpos("a", true), c.bitpos("z", true)]), [0, null]],
    [() => c.bitop("xor", "x", ["a", "b"]), 2],
    [() => c.countBits(["and", "a", ["not", "b"]], { store: "y" }), 2],
    [() => c.mget("x", "y"), [Buffer.of(0x80, 0x20), Buffer.of(0x80, 0x20)]],
    [() => c.bitfield("a", [{ bits: 8, offset: 0n }]), [128n]],
    [async () => c.setRoaring("r", (await c.getRoaring("a"))!), 3],
  );
});

test("values follow the rule in docs/import.md", async (t) => {
  const { client } = await serve(t);
  const dates = { a: new Date("2027-01-02T03:04:00Z"), b: new Date("2027-01-02T03:04:05.120Z") };
  await client.hset("h", { ...dates, c: -0, d: 1e-7, e: NaN, f: 2n ** 64n, g: false });
  assert.equal(
    (await client.hvals("h")).join(" "),
    "2027-01-02T03:04:00Z 2027-01-02T03:04:05.12Z -0 1e-7 NaN 18446744073709551616 false",
  );
});

test("listings span pages", async (t) => {
  const { client } = await serve(t);
  const wide = new Map(Array.from({ length: 3000 }, (_, i) => [`f${i}`, Buffer.alloc(1000, i)]));
  const offsets = Array.from({ length: 250_000 }, (_, i) => 2 * i);
  await Promise.all([client.hset("wide", wide), client.mset(wide), client.setbits("bits", offsets, true)]);
  assert.deepEqual(new Map(await collect(client.hscan("wide"))), wide);
  assert.deepEqual(new Set(await collect(client.scan("f*", { type: "string" }))), new Set(wide.keys()));
  assert.deepEqual(await collect(client.listBits("bits")), offsets);
  assert.deepEqual(await collect(client.exportRows()), [["wide", wide]]);
});

test("batches and transactions", async (t) => {
  const { client } = await serve(t);
  const reasonOf = (error: IngotError) => error.reason;
  await assert.rejects(
    client.batch((q) => [q.incrby("n"), q.hget("n", "f"), q.hlen("n")]),
    { reason: "WRONG_TYPE" },
  );
  assert.deepEqual(await client.batch((q) => [q.hlen("n").catch(reasonOf), q.incrby("n")]), [
    "WRONG_TYPE",
    2n,
  ]);
  assert.deepEqual(
    await client.transaction(
      [{ key: "n", integer: [">", 2] }],
      (q) => [q.del("n")],
      (q) => [q.get("n")],
    ),
    { succeeded: false, results: [b("2")] },
  );
  // A command that cannot be encoded keeps the whole transaction from being sent.
  await assert.rejects(
    client.transaction([], (q) => [q.del("n"), q.incrby("m", 0.5)]),
    RangeError,
  );
  assert.equal(await client.exists("n"), 1);
});

test("streams", async (t) => {
  const { client } = await serve(t);
  const { dump, restore } = pb.ImportService.method;
  await client.set("k", "v");
  const parts = (await collect(client.stream(dump, [{}]))).map(({ entries }) => ({ entries }));
  await client.del("k");
  assert.equal((await client.upload(restore, parts)).restored, 1n);
  const request = { id: 7n, operations: [{ kind: { case: "dbSize" as const, value: {} } }] };
  assert.equal((await collect(client.stream(pb.BatchService.method.pipeline, [request])))[0]?.id, 7n);
  function* failing() {
    yield* parts;
    throw new Error("the source");
  }
  await assert.rejects(client.upload(restore, failing()), /the source/);
});

test("bad arguments are refused before sending", async (t) => {
  const { client } = await serve(t);
  await assert.rejects(client.set("\ud800", "v"), /not valid Unicode/);
  await assert.rejects(client.hset("k", { f: "\ud800" }), /not valid Unicode/);
  await assert.rejects(client.hset("k", { f: {} as string }), /cannot store/);
  await assert.rejects(client.set("k", "v", { ifMissing: true, ifEqual: "x" }), /at most one/);
  await assert.rejects(client.set("k", "v", { expiry: 30 as unknown as Date }), /ttlMs/);
  await assert.rejects(client.incrby("k", 2 ** 53), /bigint/);
  assert.equal(await client.dbsize(), 0);
});

test("deadlines and signals", async (t) => {
  const { client, server } = await serve(t);
  await client.with({ timeoutMs: Infinity }).dbsize();
  server.process.kill("SIGSTOP");
  const passed = { code: status.DEADLINE_EXCEEDED, reason: "OUTCOME_UNKNOWN" };
  await assert.rejects(
    eventually(async () => !(await client.with({ timeoutMs: 100 }).incrby("n"))),
    passed,
  );
  await assert.rejects(client.with({ signal: AbortSignal.timeout(50) }).get("k"), { name: "TimeoutError" });
});

test("only safe calls are retried", async (t) => {
  const { client, server } = await serve(t);
  await client.dbsize();
  await server.kill();
  const failures: string[] = [];
  const read = client.get("k").catch(() => failures.push("read"));
  await client.incrby("n").catch((error: IngotError) => failures.push(error.reason));
  await new Promise((resolve) => setTimeout(resolve, 100));
  assert.deepEqual(failures, ["OUTCOME_UNKNOWN"]);
  await read;
});

test("TLS and tokens", async (t) => {
  const cwd = tempDir();
  const make =
    "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=DNS:localhost,IP:127.0.0.1";
  execFileSync("openssl", make.split(" "), { cwd, stdio: "ignore" });
  const [cert, key, tokens] = [join(cwd, "cert"), join(cwd, "key"), join(cwd, "tokens")];
  const token = "a-token-for-writing-0123456789";
  writeFileSync(tokens, `write ${token}\n`);
  const { server } = await serve(
    t,
    "--tls-cert",
    cert,
    "--tls-key",
    key,
    "--tls-client-ca",
    cert,
    "--token-file",
    tokens,
  );
  const tls = { ca: readFileSync(cert), cert: readFileSync(cert), key: readFileSync(key) };
  const [known, unknown] = [new Client(server.address, { tls, token }), new Client(server.address, { tls })];
  t.after(() => [known.close(), unknown.close()]);

  await known.import(["f"], {}, (importer) => importer.add("k", ["v"]));
  assert.deepEqual(await known.hget("k", "f"), b("v"));
  await assert.rejects(unknown.dbsize(), { reason: "UNAUTHENTICATED" });
  assert.throws(() => new Client(server.address.replace("127.0.0.1", "0.0.0.0"), { token }), /in the clear/);
});
