import * as pb from "./pb.js";
import { StringCommands } from "./strings.js";
import {
  type Deadline,
  decodeLifetime,
  decodeOutcome,
  encodeCondition,
  encodeExpiry,
  type ExpireCondition,
  type ExpireOutcome,
  type Expiry,
  type Lifetime,
} from "./time.js";
import {
  decodeCells,
  decodeField,
  decodeValue,
  entries,
  toBigInt,
  toBytes,
  toText,
  type Values,
} from "./values.js";

const rpc = pb.HashService.method;

interface KeyExpiry {
  /** Changes the key's deadline in the same atomic step. */
  keyExpiry?: Expiry;
}

interface HSetOptions extends KeyExpiry {
  fieldExpiry?: Expiry;
  ifKeyExists?: boolean;
  ifFieldsMissing?: boolean;
  ifFieldsExist?: boolean;
}

const manyValues = (response: { values: pb.Value[] }): (Buffer | null)[] => response.values.map(decodeValue);

/** Commands on hashes. hash.proto says what each does. */
export abstract class HashCommands extends StringCommands {
  /** Sets fields. Gives how many are new, or null when a condition failed. */
  hset(key: string, fields: Values, options?: HSetOptions): Promise<number | null> {
    const request = () => ({
      ...options,
      key,
      fields: entries(fields).map(([name, value]) => ({
        name,
        value: { case: "binary" as const, value: toBytes(value) },
      })),
      keyExpiry: encodeExpiry(options?.keyExpiry),
      fieldExpiry: encodeExpiry(options?.fieldExpiry),
    });
    return this.run(rpc.hSet, request, (r) => (r.written === false ? null : Number(r.added)));
  }

  /** Reads one field. */
  hget(key: string, field: string): Promise<Buffer | null> {
    return this.run(
      rpc.hGet,
      () => ({ key, field, binary: true }),
      (r) => decodeValue(r.value),
    );
  }

  /** Reads several fields. */
  hmget(key: string, fields: string[]): Promise<(Buffer | null)[]> {
    return this.run(rpc.hMGet, () => ({ key, fields, binary: true }), manyValues);
  }

  /** Reads every field. A missing key gives an empty Map. */
  hgetall(key: string, options?: KeyExpiry): Promise<Map<string, Buffer>> {
    const request = () => ({ key, keyExpiry: encodeExpiry(options?.keyExpiry), binary: true });
    return this.run(rpc.hGetAll, request, (r) => new Map(r.fields.map(decodeField)));
  }

  /** Reads fields and changes their deadlines. */
  hgetex(key: string, fields: string[], fieldExpiry: Expiry): Promise<(Buffer | null)[]> {
    const request = () => ({ key, fields, fieldExpiry: encodeExpiry(fieldExpiry), binary: true });
    return this.run(rpc.hGetEx, request, manyValues);
  }

  /** Reads fields and deletes them. */
  hgetdel(key: string, fields: string[]): Promise<(Buffer | null)[]> {
    return this.run(rpc.hGetDel, () => ({ key, fields, binary: true }), manyValues);
  }

  /** Deletes fields, and gives how many existed. */
  hdel(key: string, fields: string[]): Promise<number> {
    return this.run(
      rpc.hDel,
      () => ({ key, fields }),
      (r) => Number(r.deleted),
    );
  }

  /** Tells whether a field exists. */
  hexists(key: string, field: string): Promise<boolean> {
    return this.run(
      rpc.hExists,
      () => ({ key, field }),
      (r) => !!r.exists,
    );
  }

  /** Counts the fields. */
  hlen(key: string): Promise<number> {
    return this.run(
      rpc.hLen,
      () => ({ key }),
      (r) => Number(r.count),
    );
  }

  /** Gives the length of a field's value in bytes. */
  hstrlen(key: string, field: string): Promise<number> {
    return this.run(
      rpc.hStrLen,
      () => ({ key, field }),
      (r) => Number(r.length),
    );
  }

  /** Lists the field names. */
  hkeys(key: string): Promise<string[]> {
    return this.run(
      rpc.hKeys,
      () => ({ key }),
      (r) => r.fields,
    );
  }

  /** Lists the values. */
  hvals(key: string): Promise<Buffer[]> {
    return this.run(
      rpc.hVals,
      () => ({ key, binary: true }),
      (r) => manyValues(r) as Buffer[],
    );
  }

  /** Adds to an integer field, and gives the sum. */
  hincrby(key: string, field: string, by: number | bigint = 1, options?: KeyExpiry): Promise<bigint> {
    const request = () => ({
      key,
      field,
      increment: toBigInt(by),
      keyExpiry: encodeExpiry(options?.keyExpiry),
    });
    return this.run(rpc.hIncrBy, request, (r) => r.value ?? 0n);
  }

  /** Adds to a decimal field, and gives the sum as text, which keeps every digit. */
  hincrbyfloat(key: string, field: string, by: number | string, options?: KeyExpiry): Promise<string> {
    const request = () => ({
      key,
      field,
      increment: toText(by),
      keyExpiry: encodeExpiry(options?.keyExpiry),
    });
    return this.run(rpc.hIncrByFloat, request, (r) => r.value ?? "");
  }

  /** Picks fields at random, with their values. */
  hrandfield(key: string, count = 1, options?: { allowRepeats?: boolean }): Promise<[string, Buffer][]> {
    const request = () => ({ ...options, key, count: toBigInt(count), withValues: true, binary: true });
    return this.run(rpc.hRandField, request, (r) => r.fields.map(decodeField));
  }

  /** Sets the deadlines of fields. */
  hexpire(
    key: string,
    fields: string[],
    deadline: Deadline,
    condition?: ExpireCondition,
  ): Promise<ExpireOutcome[]> {
    const request = () => ({
      key,
      fields,
      fieldExpiry: encodeExpiry(deadline),
      condition: encodeCondition(condition),
    });
    return this.run(rpc.hExpire, request, (r) => r.outcomes.map(decodeOutcome));
  }

  /** Reads the deadlines of fields: null for a missing one. */
  httl(key: string, fields: string[]): Promise<(Lifetime | null)[]> {
    return this.run(
      rpc.hTtl,
      () => ({ key, fields }),
      (r) => r.lifetimes.map(decodeLifetime),
    );
  }

  /** Removes the deadlines of fields. */
  hpersist(key: string, fields: string[]): Promise<ExpireOutcome[]> {
    return this.run(
      rpc.hPersist,
      () => ({ key, fields }),
      (r) => r.outcomes.map(decodeOutcome),
    );
  }

  /** Reads the same fields of many hashes: null for a missing key. */
  getRows(keys: string[], fields: string[]): Promise<(Map<string, Buffer> | null)[]> {
    const decode = (r: pb.GetRowsResponse) =>
      r.rows.map((row) => (row.exists ? decodeCells(fields, row) : null));
    return this.run(rpc.getRows, () => ({ keys, fields, binary: true }), decode);
  }
}
