import type { MessageInitShape } from "@bufbuild/protobuf";
import type * as pb from "./pb.js";

/** What can be stored. Everything but bytes is stored as text, by the rule in docs/import.md. */
export type Value = string | Uint8Array | number | bigint | boolean | Date;

/** Refuses a lone surrogate, which the encoder would turn into U+FFFD without a word. */
export function wellFormed(text: string): string {
  if (!text.isWellFormed()) {
    throw new TypeError(`${JSON.stringify(text.slice(0, 128))} is not valid Unicode`);
  }
  return text;
}

export function toText(value: Exclude<Value, Uint8Array>): string {
  switch (typeof value) {
    case "string":
      return value;
    case "number":
      return Object.is(value, -0) ? "-0" : String(value);
    case "bigint":
    case "boolean":
      return String(value);
  }
  if (value instanceof Date) return value.toISOString().replace(/\.?0*Z$/, "Z");
  throw new TypeError(`cannot store ${Object.prototype.toString.call(value)}; pass a string or bytes`);
}

export function toBytes(value: Value): Uint8Array {
  return value instanceof Uint8Array ? value : Buffer.from(wellFormed(toText(value)));
}

export function encodeValue(value: Value): MessageInitShape<typeof pb.ValueSchema> {
  return { kind: { case: "binary", value: toBytes(value) } };
}

export function toBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function decodeValue(value?: pb.Value): Buffer | null {
  return value?.kind.case === "binary" ? toBuffer(value.kind.value) : null;
}

export function decodeField({ name, value }: pb.Field): [string, Buffer] {
  return [name ?? "", value.case === "binary" ? toBuffer(value.value) : Buffer.alloc(0)];
}

export function decodeCells(fields: readonly string[], row: pb.Row | pb.FoundRow): Map<string, Buffer> {
  const nulls = new Set(row.nulls);
  return new Map(row.binaryValues.flatMap((cell, i) => (nulls.has(i) ? [] : [[fields[i]!, toBuffer(cell)]])));
}

/** Named values, as an object or a Map. */
export type Values = Readonly<Record<string, Value>> | ReadonlyMap<string, Value>;

export function entries(values: Values): [string, Value][] {
  return Symbol.iterator in values ? [...values] : Object.entries(values);
}

/** Refuses a number that has already lost digits. */
export function toBigInt(integer: number | bigint): bigint {
  if (typeof integer === "number" && !Number.isSafeInteger(integer)) {
    throw new RangeError(`${integer} is not a safe integer; pass a bigint`);
  }
  return BigInt(integer);
}

/** Looks a name up, and refuses one that only an untyped caller could pass. */
export function choose<K extends string, V>(table: Record<K, V>, name: K): V {
  if (!Object.hasOwn(table, name))
    throw new TypeError(`${name} is not one of ${Object.keys(table).join(", ")}`);
  return table[name];
}

/** Picks the one case of a oneof that the caller gave. */
export function atMostOne<T>(...given: (T | false | undefined)[]): T | undefined {
  const chosen = given.filter((item): item is T => item !== false && item !== undefined);
  if (chosen.length > 1) throw new TypeError("give at most one condition");
  return chosen[0];
}
