import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import ts from "typescript";
import { ROOT, serve } from "./server.js";

const cwd = `${ROOT}/clients/typescript`;
const examples = [...readFileSync(`${cwd}/README.md`, "utf8").matchAll(/```ts\n(.*?)```/gs)];
assert(examples.length > 0);

examples.forEach(([, source = ""], number) => {
  test(`README example ${number + 1}`, async (t) => {
    assert(source.includes("127.0.0.1:7379"));
    const { server } = await serve(t);
    const program = ts.transpile(source.replaceAll("127.0.0.1:7379", server.address), {
      target: ts.ScriptTarget.ES2022,
    });
    await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", program], {
      cwd,
      timeout: 60_000,
    });
  });
});
