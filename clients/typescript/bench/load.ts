// load.js ingot|peer ADDR ROWS
//
// Reads ROWS rows of unquoted CSV (id,name,email,age, after a header) from stdin, loads them as user:ID, and
// prints the seconds that the loading took. The peer is ioredis, pipelining HSET.
import { text } from "node:stream/consumers";
import { Redis } from "ioredis";
import { Client } from "../src/index.js";

const PIPELINE_DEPTH = 1000;

type Person = [key: string, name: string, email: string, age: string];

async function byImporter(address: string, rows: Person[]): Promise<void> {
  const client = new Client(address);
  await client.import(["name", "email", "age"], {}, async (importer) => {
    for (const [key, name, email, age] of rows) await importer.add(key, [name, email, age]);
  });
  client.close();
}

async function byPeer(address: string, rows: Person[]): Promise<void> {
  const client = new Redis(`redis://${address}`);
  for (let start = 0; start < rows.length; start += PIPELINE_DEPTH) {
    const pipeline = client.pipeline();
    for (const [key, name, email, age] of rows.slice(start, start + PIPELINE_DEPTH)) {
      pipeline.hset(key, "name", name, "email", email, "age", age);
    }
    for (const [error] of (await pipeline.exec()) ?? []) if (error) throw error;
  }
  client.disconnect();
}

const [way = "", address, count] = process.argv.slice(2);
const load = { ingot: byImporter, peer: byPeer }[way];
if (!load || !address) throw new Error("usage: load.js ingot|peer ADDR ROWS < FILE");
const lines = (await text(process.stdin)).trimEnd().split("\n", Number(count) + 1);
const rows = lines.splice(1).map((line) => `user:${line}`.split(",") as Person);

const began = performance.now();
await load(address, rows);
console.log((performance.now() - began) / 1000);
