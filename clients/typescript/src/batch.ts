import {
  create,
  type DescMessage,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { BitmapCommands } from "./bitmaps.js";
import { operationError } from "./errors.js";
import * as pb from "./pb.js";
import { atMostOne, choose, encodeValue, toBigInt, type Value } from "./values.js";

const KINDS = new Map(pb.OperationSchema.fields.map((field) => [field.message?.typeName, field.localName]));

/** Collects commands to send in one call. Their promises settle when that call has returned. */
export class Batch extends BitmapCommands {
  /** @internal */
  readonly operations: pb.Operation[] = [];
  readonly #settlers: ((result: pb.Result) => void)[] = [];

  protected run<I extends DescMessage, O extends DescMessage, T>(
    method: DescMethodUnary<I, O>,
    request: () => MessageInitShape<I>,
    decode: (response: MessageShape<O>) => T,
  ): Promise<T> {
    const kind = { case: KINDS.get(method.input.typeName), value: create(method.input, request()) };
    if (!kind.case) throw new TypeError(`${method.name} cannot be part of a batch`);
    this.operations.push(create(pb.OperationSchema, { kind: kind as pb.Operation["kind"] }));
    return new Promise((resolve, reject) => {
      this.#settlers.push(({ kind }) => {
        if (kind.case === "error") reject(operationError(kind.value));
        else resolve(decode(kind.value as MessageShape<O>));
      });
    });
  }

  /** @internal */
  settle(results: pb.Result[]): void {
    results.forEach((result, i) => this.#settlers[i]?.(result));
  }
}

const RELATIONS = {
  "==": pb.Relation.EQUAL,
  "!=": pb.Relation.NOT_EQUAL,
  "<": pb.Relation.LESS,
  "<=": pb.Relation.LESS_OR_EQUAL,
  ">": pb.Relation.GREATER,
  ">=": pb.Relation.GREATER_OR_EQUAL,
};

type Comparison = [keyof typeof RELATIONS, number | bigint];

/** One test of a key or field, such as `{ key: "stock", integer: [">=", 3] }`. */
export interface Guard {
  key: string;
  field?: string;
  exists?: boolean;
  equal?: Value;
  notEqual?: Value;
  integer?: Comparison;
  hashLength?: Comparison;
}

function encodeComparison([relation, value]: Comparison): MessageInitShape<typeof pb.ComparisonSchema> {
  return { relation: choose(RELATIONS, relation), value: toBigInt(value) };
}

export function encodeGuard({ key, field, exists, equal, notEqual, integer, hashLength }: Guard): pb.Guard {
  const guard = (test: Exclude<MessageInitShape<typeof pb.GuardSchema>, pb.Guard>["test"]): pb.Guard =>
    create(pb.GuardSchema, { key, field, test });
  const chosen = atMostOne(
    exists !== undefined && guard({ case: "exists", value: exists }),
    equal !== undefined && guard({ case: "equal", value: encodeValue(equal) }),
    notEqual !== undefined && guard({ case: "notEqual", value: encodeValue(notEqual) }),
    integer && guard({ case: "integer", value: encodeComparison(integer) }),
    hashLength && guard({ case: "hashLength", value: encodeComparison(hashLength) }),
  );
  if (!chosen) throw new TypeError("a guard needs a test");
  return chosen;
}
