import { Commands } from "./commands.js";
import * as pb from "./pb.js";
import {
  type Deadline,
  decodeLifetime,
  decodeOutcome,
  encodeCondition,
  encodeExpiry,
  type ExpireCondition,
  type ExpireOutcome,
  type Lifetime,
} from "./time.js";

const rpc = pb.KeysService.method;

type KeyType = "string" | "hash" | "other";

function decodeType({ keyType }: pb.TypeResponse): KeyType | null {
  return keyType === pb.KeyType.NONE ? null : (pb.KeyType[keyType].toLowerCase() as KeyType);
}

/** Commands on keys of any type. keys.proto says what each does. */
export abstract class KeyCommands extends Commands {
  /** Deletes keys atomically, and gives how many existed. */
  del(...keys: string[]): Promise<number> {
    return this.run(
      rpc.del,
      () => ({ keys }),
      (r) => Number(r.deleted),
    );
  }

  /** Counts the keys that exist. */
  exists(...keys: string[]): Promise<number> {
    return this.run(
      rpc.exists,
      () => ({ keys }),
      (r) => Number(r.count),
    );
  }

  /** Tells what a key holds. */
  type(key: string): Promise<KeyType | null> {
    return this.run(rpc.type, () => ({ key }), decodeType);
  }

  /** Sets a key's deadline. */
  expire(key: string, deadline: Deadline, condition?: ExpireCondition): Promise<ExpireOutcome> {
    const request = () => ({ key, expiry: encodeExpiry(deadline), condition: encodeCondition(condition) });
    return this.run(rpc.expire, request, (r) => decodeOutcome(r.outcome));
  }

  /** Reads a key's deadline: null for a missing key. */
  ttl(key: string): Promise<Lifetime | null> {
    return this.run(
      rpc.ttl,
      () => ({ key }),
      (r) => decodeLifetime(r.lifetime),
    );
  }

  /** Removes a key's deadline. */
  persist(key: string): Promise<ExpireOutcome> {
    return this.run(
      rpc.persist,
      () => ({ key }),
      (r) => decodeOutcome(r.outcome),
    );
  }

  /** Moves a value, with its deadlines, to another key. */
  rename(key: string, destination: string, options?: { ifMissing?: boolean }): Promise<boolean> {
    return this.run(
      rpc.rename,
      () => ({ ...options, key, destination }),
      (r) => !!r.renamed,
    );
  }

  /** Copies a value, with its deadlines, to another key. */
  copy(key: string, destination: string, options?: { replace?: boolean }): Promise<boolean> {
    return this.run(
      rpc.copy,
      () => ({ ...options, key, destination }),
      (r) => !!r.copied,
    );
  }

  /** Picks a key at random. */
  randomkey(): Promise<string | null> {
    return this.run(
      rpc.randomKey,
      () => ({}),
      (r) => r.key ?? null,
    );
  }

  /** Counts the keys. */
  dbsize(): Promise<number> {
    return this.run(
      rpc.dbSize,
      () => ({}),
      (r) => Number(r.count),
    );
  }

  /** Deletes every key and forgets every import id. */
  flushall(options: { confirm: true }): Promise<void> {
    return this.run(
      rpc.flushAll,
      () => options,
      () => undefined,
    );
  }

  /** Deletes the keys that match a glob, not atomically, and gives how many. */
  deleteMatching(pattern: string): Promise<number> {
    return this.run(
      rpc.deleteMatching,
      () => ({ pattern }),
      (r) => Number(r.deleted),
    );
  }
}
