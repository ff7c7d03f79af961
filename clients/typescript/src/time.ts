import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs, durationMs, timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import * as pb from "./pb.js";
import { choose } from "./values.js";

/** A time from now, or a moment. */
export type Deadline = { ttlMs: number } | Date;

/** A new deadline, or "keep" or "persist" to leave or remove the one there is. */
export type Expiry = Deadline | "keep" | "persist";

/** How long an existing key or field has left. Both are null when it never expires. */
export interface Lifetime {
  ttlMs: number | null;
  at: Date | null;
}

const CONDITIONS = {
  always: pb.ExpireCondition.UNSPECIFIED,
  ifNone: pb.ExpireCondition.IF_NONE,
  ifSet: pb.ExpireCondition.IF_SET,
  ifLater: pb.ExpireCondition.IF_LATER,
  ifEarlier: pb.ExpireCondition.IF_EARLIER,
  ifSetAndEarlier: pb.ExpireCondition.IF_SET_AND_EARLIER,
};

export type ExpireCondition = keyof typeof CONDITIONS;
export type ExpireOutcome = "missing" | "unchanged" | "updated" | "deleted";

export function wholeMs(ms: number): number {
  if (!Number.isFinite(ms)) throw new TypeError("an expiry is { ttlMs: number } or a valid Date");
  return Math.ceil(ms);
}

export function encodeExpiry(expiry?: Expiry): MessageInitShape<typeof pb.ExpirySchema> | undefined {
  if (expiry === undefined) return undefined;
  if (expiry === "keep" || expiry === "persist") return { kind: { case: expiry, value: true } };
  if (expiry instanceof Date) return { kind: { case: "at", value: timestampFromDate(expiry) } };
  return { kind: { case: "ttl", value: durationFromMs(wholeMs(expiry.ttlMs)) } };
}

export function encodeCondition(condition: ExpireCondition = "always"): pb.ExpireCondition {
  return choose(CONDITIONS, condition);
}

export function decodeLifetime(lifetime?: pb.Lifetime): Lifetime | null {
  if (!lifetime || lifetime.state === pb.LifetimeState.MISSING) return null;
  const { ttl, at } = lifetime;
  return { ttlMs: ttl ? durationMs(ttl) : null, at: at ? timestampDate(at) : null };
}

export function decodeOutcome(outcome: pb.ExpireOutcome): ExpireOutcome {
  return pb.ExpireOutcome[outcome].toLowerCase() as ExpireOutcome;
}
