// Real `ingot serve` processes for the tests.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client } from "../src/index.js";

export const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), "ingot-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const binary = process.env.INGOT_BINARY ?? join(scratch, "ingot");
if (!process.env.INGOT_BINARY) execFileSync("go", ["build", "-o", binary, "./cmd/ingot"], { cwd: ROOT });

export const tempDir = (): string => mkdtempSync(join(scratch, "dir-"));

export class Server {
  address = "127.0.0.1:0";
  process!: ChildProcess;
  readonly #args: string[];
  #exited: Promise<unknown> | undefined;

  constructor(flags: string[]) {
    this.#args = ["serve", "--data", join(tempDir(), "data"), ...flags];
  }

  async start(): Promise<void> {
    const child = (this.process = spawn(binary, [...this.#args, "--listen", this.address]));
    this.#exited = once(child, "close");
    let log = "";
    this.address = await new Promise((resolve, reject) => {
      child.on("close", () => reject(new Error(log)));
      child.stderr.on("data", (chunk) => {
        log += chunk;
        const address = /msg=serving address=(\S+)\s/.exec(log)?.[1];
        if (address) resolve(address);
      });
    });
  }

  async kill(): Promise<void> {
    this.process.kill("SIGKILL");
    await this.#exited;
  }

  async restart(): Promise<void> {
    await this.kill();
    await this.start();
  }
}

export async function serve(t: TestContext, ...flags: string[]): Promise<{ server: Server; client: Client }> {
  const server = new Server(flags);
  t.after(() => server.kill());
  await server.start();
  const client = new Client(server.address);
  t.after(() => client.close());
  return { server, client };
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

export function hash(fields: Record<string, string>): Map<string, Buffer> {
  return new Map(Object.entries(fields).map(([name, value]) => [name, Buffer.from(value)]));
}

export async function eventually(holds: () => Promise<unknown>): Promise<void> {
  for (const deadline = Date.now() + 30_000; !(await holds()); await sleep(10)) {
    if (Date.now() > deadline) throw new Error("it never held");
  }
}
