import type { MessageInitShape } from "@bufbuild/protobuf";
import { KeyCommands } from "./keys.js";
import * as pb from "./pb.js";
import { encodeExpiry, type Expiry } from "./time.js";
import {
  atMostOne,
  decodeValue,
  encodeValue,
  entries,
  toBigInt,
  toText,
  type Value,
  type Values,
} from "./values.js";

const rpc = pb.StringsService.method;

interface ValueTest {
  ifEqual?: Value;
  ifNotEqual?: Value;
}

interface WriteOptions {
  expiry?: Expiry;
  ifMissing?: boolean;
  ifExists?: boolean;
}

function valueTest({ ifEqual, ifNotEqual }: ValueTest) {
  return atMostOne<{ case: "ifEqual" | "ifNotEqual"; value: MessageInitShape<typeof pb.ValueSchema> }>(
    ifEqual !== undefined && { case: "ifEqual", value: encodeValue(ifEqual) },
    ifNotEqual !== undefined && { case: "ifNotEqual", value: encodeValue(ifNotEqual) },
  );
}

function setRequest(key: string, value: Value, options: WriteOptions & ValueTest = {}) {
  const condition = atMostOne<ReturnType<typeof valueTest> | { case: "ifMissing" | "ifExists"; value: true }>(
    options.ifMissing && { case: "ifMissing", value: true },
    options.ifExists && { case: "ifExists", value: true },
    valueTest(options),
  );
  return { key, value: encodeValue(value), expiry: encodeExpiry(options.expiry), condition };
}

const oneValue = (response: { value?: pb.Value }): Buffer | null => decodeValue(response.value);
const presentValue = (response: { value?: pb.Value }): Buffer => oneValue(response) ?? Buffer.alloc(0);

/** Commands on strings. strings.proto says what each does. */
export abstract class StringCommands extends KeyCommands {
  /** Stores a value, and gives whether the condition, if any, held. */
  set(key: string, value: Value, options?: WriteOptions & ValueTest): Promise<boolean> {
    return this.run(
      rpc.set,
      () => setRequest(key, value, options),
      (r) => !!r.written,
    );
  }

  /** Stores a value, and gives the old one. */
  getset(key: string, value: Value, options?: WriteOptions & ValueTest): Promise<Buffer | null> {
    const request = () => ({ ...setRequest(key, value, options), returnPrevious: true, binary: true });
    return this.run(rpc.set, request, (r) => decodeValue(r.previous));
  }

  /** Reads a value. */
  get(key: string): Promise<Buffer | null> {
    return this.run(rpc.get, () => ({ key, binary: true }), oneValue);
  }

  /** Reads a value and changes its deadline. */
  getex(key: string, expiry: Expiry): Promise<Buffer | null> {
    return this.run(rpc.getEx, () => ({ key, expiry: encodeExpiry(expiry), binary: true }), oneValue);
  }

  /** Reads a value and deletes it. */
  getdel(key: string): Promise<Buffer | null> {
    return this.run(rpc.getDel, () => ({ key, binary: true }), oneValue);
  }

  /** Reads several values. */
  mget(...keys: string[]): Promise<(Buffer | null)[]> {
    return this.run(
      rpc.mGet,
      () => ({ keys, binary: true }),
      (r) => r.values.map(decodeValue),
    );
  }

  /** Stores several values atomically, and gives whether the condition, if any, held. */
  mset(values: Values, options?: WriteOptions): Promise<boolean> {
    const request = () => ({
      ...options,
      entries: entries(values).map(([key, value]) => ({ key, value: encodeValue(value) })),
      expiry: encodeExpiry(options?.expiry),
    });
    return this.run(rpc.mSet, request, (r) => !!r.written);
  }

  /** Adds bytes to the end, and gives the new length. */
  append(key: string, value: Value): Promise<number> {
    return this.run(
      rpc.append,
      () => ({ key, value: encodeValue(value) }),
      (r) => Number(r.length),
    );
  }

  /** Gives the length in bytes. */
  strlen(key: string): Promise<number> {
    return this.run(
      rpc.strLen,
      () => ({ key }),
      (r) => Number(r.length),
    );
  }

  /** Reads the bytes from `start` through `end`. Negative indexes count from the end. */
  getrange(key: string, start: number, end = -1): Promise<Buffer> {
    const request = () => ({ key, start: toBigInt(start), end: toBigInt(end), binary: true });
    return this.run(rpc.getRange, request, presentValue);
  }

  /** Overwrites a range of bytes, and gives the new length. */
  setrange(key: string, offset: number, value: Value): Promise<number> {
    const request = () => ({ key, offset: toBigInt(offset), value: encodeValue(value) });
    return this.run(rpc.setRange, request, (r) => Number(r.length));
  }

  /** Adds to an integer, and gives the sum. */
  incrby(
    key: string,
    by: number | bigint = 1,
    options?: { expiry?: Expiry; expireIfNone?: boolean },
  ): Promise<bigint> {
    const request = () => ({
      ...options,
      key,
      increment: toBigInt(by),
      expiry: encodeExpiry(options?.expiry),
    });
    return this.run(rpc.incrBy, request, (r) => r.value ?? 0n);
  }

  /** Adds to a decimal number, and gives the sum as text, which keeps every digit. */
  incrbyfloat(key: string, by: number | string, options?: { expiry?: Expiry }): Promise<string> {
    const request = () => ({ key, increment: toText(by), expiry: encodeExpiry(options?.expiry) });
    return this.run(rpc.incrByFloat, request, (r) => r.value ?? "");
  }

  /** Deletes a key if its value passes the test, as releasing a lock needs. */
  delex(key: string, test: ValueTest): Promise<boolean> {
    return this.run(
      rpc.delEx,
      () => ({ key, condition: valueTest(test) }),
      (r) => !!r.deleted,
    );
  }

  /** Gives the XXH3-64 digest of a value, in hex. */
  digest(key: string): Promise<string | null> {
    return this.run(
      rpc.digest,
      () => ({ key }),
      (r) => r.digest ?? null,
    );
  }

  /** Finds the longest common subsequence of two values. */
  lcs(key1: string, key2: string): Promise<Buffer> {
    return this.run(rpc.lcs, () => ({ key1, key2, binary: true }), presentValue);
  }
}
