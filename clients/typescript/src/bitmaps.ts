import type { MessageInitShape } from "@bufbuild/protobuf";
import { HashCommands } from "./hashes.js";
import * as pb from "./pb.js";
import { choose, toBigInt, toBuffer } from "./values.js";

const rpc = pb.BitmapService.method;

const OPERATORS = {
  and: pb.BitOperator.AND,
  or: pb.BitOperator.OR,
  xor: pb.BitOperator.XOR,
  not: pb.BitOperator.NOT,
  diff: pb.BitOperator.DIFF,
  diff1: pb.BitOperator.DIFF1,
  andor: pb.BitOperator.ANDOR,
  one: pb.BitOperator.ONE,
};

export type BitOperator = keyof typeof OPERATORS;

/** A key, or an operator followed by its operands: `["and", "a", ["or", "b", "c"]]`. */
export type BitExpression = string | [BitOperator, ...BitExpression[]];

/** An inclusive range of bytes or bits. Negative indexes count from the end. */
export interface BitRange {
  start?: number;
  end?: number;
  inBits?: boolean;
}

function encodeRange(range?: BitRange): MessageInitShape<typeof pb.BitRangeSchema> | undefined {
  if (!range) return undefined;
  const { start = 0, end, inBits } = range;
  return { start: toBigInt(start), end: end === undefined ? end : toBigInt(end), inBits };
}

function encodeExpression(expression: BitExpression): MessageInitShape<typeof pb.BitExpressionSchema> {
  if (typeof expression === "string") return { key: expression };
  const [op, ...operands] = expression;
  return { op: choose(OPERATORS, op), operands: operands.map(encodeExpression) };
}

/** Commands on bitmaps. bitmap.proto says what each does. */
export abstract class BitmapCommands extends HashCommands {
  /** Sets or clears one bit, and gives what it was. */
  setbit(key: string, offset: number, value: boolean): Promise<boolean> {
    return this.run(
      rpc.setBit,
      () => ({ key, offset: toBigInt(offset), value }),
      (r) => !!r.previous,
    );
  }

  /** Reads one bit. */
  getbit(key: string, offset: number): Promise<boolean> {
    return this.run(
      rpc.getBit,
      () => ({ key, offset: toBigInt(offset) }),
      (r) => !!r.value,
    );
  }

  /** Sets or clears many bits atomically, and gives how many changed. */
  setbits(key: string, offsets: Iterable<number>, value: boolean): Promise<number> {
    const request = () => ({ key, offsets: Array.from(offsets, toBigInt), value });
    return this.run(rpc.setBits, request, (r) => Number(r.changed));
  }

  /** Reads many bits. */
  getbits(key: string, offsets: Iterable<number>): Promise<boolean[]> {
    return this.run(
      rpc.getBits,
      () => ({ key, offsets: Array.from(offsets, toBigInt) }),
      (r) => r.values,
    );
  }

  /** Counts set bits. */
  bitcount(key: string, range?: BitRange): Promise<number> {
    return this.run(
      rpc.bitCount,
      () => ({ key, range: encodeRange(range) }),
      (r) => Number(r.count),
    );
  }

  /** Finds the first set or clear bit. */
  bitpos(key: string, value: boolean, range?: BitRange): Promise<number | null> {
    const request = () => ({ key, value, range: encodeRange(range) });
    return this.run(rpc.bitPos, request, (r) => (r.offset === undefined ? null : Number(r.offset)));
  }

  /** Combines values and stores the result. Gives its length in bytes. */
  bitop(op: BitOperator, destination: string, keys: string[]): Promise<number> {
    const request = () => ({ op: choose(OPERATORS, op), destination, keys });
    return this.run(rpc.bitOp, request, (r) => Number(r.length));
  }

  /** Reads and writes integers at any bit offset. */
  bitfield(key: string, steps: MessageInitShape<typeof pb.BitFieldStepSchema>[]): Promise<(bigint | null)[]> {
    return this.run(
      rpc.bitField,
      () => ({ key, steps }),
      (r) => r.results.map(({ value }) => value ?? null),
    );
  }

  /** Counts the set bits of an expression, and may store it. */
  countBits(expression: BitExpression, { store }: { store?: string } = {}): Promise<number> {
    const output = store === undefined ? undefined : { case: "store" as const, value: store };
    const request = () => ({ queries: [{ expression: encodeExpression(expression), output }] });
    return this.run(rpc.query, request, (r) => Number(r.results[0]?.count));
  }

  /** Reads the set bits in the portable Roaring format. */
  getRoaring(key: string): Promise<Buffer | null> {
    return this.run(
      rpc.getRoaring,
      () => ({ key }),
      (r) => (r.roaring ? toBuffer(r.roaring) : null),
    );
  }

  /** Replaces a key with the bits of a portable Roaring payload, and gives their count. */
  setRoaring(key: string, roaring: Uint8Array): Promise<number> {
    return this.run(
      rpc.setRoaring,
      () => ({ key, roaring }),
      (r) => Number(r.count),
    );
  }
}
