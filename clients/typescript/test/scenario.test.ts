// Runs clients/scenario.json.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  type Client,
  type Importer,
  ImportFailedError,
  type ImportSummary,
  type Reject,
} from "../src/index.js";
import { collect, ROOT, serve, type Server } from "./server.js";

type Spelled = string | { hex: string } | { repeat: string; times: number } | null;

interface Item {
  key: string;
  values: Spelled[];
  count?: number;
  delete?: true;
  flush?: true;
  restartServer?: true;
}

/** Each op uses a few of these. */
interface Step {
  op: string;
  key: string;
  keys: string[];
  field: string;
  fields: string[] & Record<string, Spelled>;
  value: Spelled;
  ttlMs?: number;
  ifMissing?: boolean;
  by: string;
  offset: number;
  bit: boolean;
  match: string;
  rows: Item[];
  maxRejects?: number;
  importId?: string;
  want?: unknown;
  error?: string;
  rejects?: { count: number; first: Partial<Reject> };
}

function bytes(spelled: unknown): Buffer | null {
  const value = spelled as Spelled | undefined;
  if (value === null || value === undefined) return null;
  if (typeof value === "string") return Buffer.from(value);
  return "hex" in value ? Buffer.from(value.hex, "hex") : Buffer.from(value.repeat.repeat(value.times));
}

function fieldsOf(spelled: unknown): Map<string, Buffer> {
  return new Map(Object.entries(spelled as object).map(([name, value]) => [name, bytes(value)!]));
}

/** Gives what the command gave, and what it should have. */
async function runCommand(client: Client, step: Step): Promise<[unknown, unknown]> {
  const { key, want, ttlMs, ifMissing } = step;
  switch (step.op) {
    case "set":
      return [
        await client.set(key, bytes(step.value)!, { ifMissing, expiry: ttlMs ? { ttlMs } : undefined }),
        want,
      ];
    case "get":
      return [await client.get(key), bytes(want)];
    case "hset":
      return [await client.hset(key, fieldsOf(step.fields)), want];
    case "hget":
      return [await client.hget(key, step.field), bytes(want)];
    case "hmget":
      return [await client.hmget(key, step.fields), (want as Spelled[]).map(bytes)];
    case "hgetall":
      return [await client.hgetall(key), fieldsOf(want)];
    case "incrby":
      return [String(await client.incrby(key, BigInt(step.by))), want];
    case "setbit":
      return [await client.setbit(key, step.offset, step.bit), want];
    case "bitcount":
      return [await client.bitcount(key), want];
    case "del":
      return [await client.del(...step.keys), want];
    case "dbsize":
      return [await client.dbsize(), want];
    case "scan":
      return [(await collect(client.scan(step.match))).sort(), want];
    case "ttl": {
      const lifetime = await client.ttl(key);
      return [lifetime ? (lifetime.at ? "expiring" : "persistent") : "missing", want];
    }
  }
  throw new Error(`unknown op ${step.op}`);
}

async function feed(importer: Importer, server: Server, item: Item): Promise<unknown> {
  if (item.flush) return importer.flush();
  if (item.restartServer) return server.restart();
  if (item.delete) return importer.delete(item.key);
  for (let n = 0; n < (item.count ?? 1); n++) {
    const fill = (text: string): string => (item.count ? text.replaceAll("#", String(n)) : text);
    await importer.add(
      fill(item.key),
      item.values.map((cell) => (typeof cell === "string" ? fill(cell) : bytes(cell))),
    );
  }
}

async function runImport(client: Client, server: Server, step: Step): Promise<void> {
  const rejects: Reject[] = [];
  const options = {
    maxRejects: step.maxRejects,
    importId: step.importId,
    onReject: (r: Reject) => rejects.push(r),
  };
  let summary: ImportSummary, reason: string | undefined;
  try {
    summary = await client.import(step.fields, options, async (importer) => {
      for (const item of step.rows) await feed(importer, server, item);
    });
  } catch (error) {
    if (!(error instanceof ImportFailedError)) throw error;
    ({ summary, reason } = error);
  }
  assert.equal(reason, step.error);
  assert.deepEqual(summary, { ...summary, ...(step.want as object) });
  assert.equal(rejects.length, step.rejects?.count ?? 0);
  if (step.rejects) assert.deepEqual(rejects[0], { ...rejects[0], ...step.rejects.first });
}

const scenario = JSON.parse(readFileSync(`${ROOT}/clients/scenario.json`, "utf8")) as {
  cases: { name: string; steps: Step[] }[];
};
for (const { name, steps } of scenario.cases) {
  test(name, async (t) => {
    const { client, server } = await serve(t);
    for (const step of steps) {
      if (step.op === "import") await runImport(client, server, step);
      else if (step.error)
        await assert.rejects(runCommand(client, step), { name: "IngotError", reason: step.error });
      else {
        const [got, want] = await runCommand(client, step);
        if ("want" in step) assert.deepEqual(got, want);
      }
    }
  });
}
