import { setImmediate as nextTurn } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { BATCH_BYTES, type Cell, RowBuffer } from "./columns.js";
import { type Connection, MAX_MESSAGE_BYTES, serialize } from "./connection.js";
import { Delivery } from "./delivery.js";
import * as pb from "./pb.js";
import type { ImportSummary, Reject } from "./summary.js";
import { type Deadline, encodeExpiry, wholeMs } from "./time.js";
import { choose, toBigInt } from "./values.js";

const MODES = { replace: pb.ImportMode.REPLACE, merge: pb.ImportMode.MERGE, insert: pb.ImportMode.INSERT };
const MAX_BATCH_BYTES = MAX_MESSAGE_BYTES - BATCH_BYTES;
const DONE = Promise.resolve();

/** The options of an import. All but the last three are those of ImportOptions in import.proto. */
export interface ImportOptions {
  mode?: keyof typeof MODES;
  keyExpiry?: Deadline;
  fieldTtlsMs?: Record<string, number>;
  versionField?: string;
  /** How many bad rows to leave out before failing: 0 by default, -1 for no limit. */
  maxRejects?: number;
  /** Records progress on the server, which lets the importer carry on after a broken connection. */
  importId?: string;
  resume?: boolean;
  restart?: boolean;
  firstRow?: number;
  sourceFingerprint?: string;
  /** Gets each row that the server leaves out, and is awaited. It must not wait for the importer. */
  onReject?: (reject: Reject) => unknown;
  /** How long a row may wait for others before it is sent: 50 by default. */
  lingerMs?: number;
  /** How long to wait for a silent or unreachable server: 60,000 by default. */
  timeoutMs?: number;
}

/** A key, with one value for each field. Null or undefined leaves the field out. */
export type Row = readonly [key: string, values: readonly Cell[], deadline?: Deadline];

function encodeOptions(options: ImportOptions): pb.ImportOptions {
  const { versionField, importId, resume, restart, sourceFingerprint } = options;
  return create(pb.ImportOptionsSchema, {
    ...{ versionField, importId, resume, restart, sourceFingerprint },
    mode: choose(MODES, options.mode ?? "replace"),
    keyExpiry: encodeExpiry(options.keyExpiry),
    fieldTtls: Object.entries(options.fieldTtlsMs ?? {}).map(([field, ms]) => ({
      field,
      ttl: durationFromMs(wholeMs(ms)),
    })),
    maxRejects: toBigInt(options.maxRejects ?? 0),
    firstRow: toBigInt(options.firstRow ?? 0),
  });
}

/** Streams rows to the server as hashes. Once the import has failed, every method rejects with its error. */
export class Importer {
  readonly #delivery: Delivery;
  readonly #fields: readonly string[];
  readonly #options: ImportOptions;
  readonly #rows: RowBuffer;
  #linger: NodeJS.Timeout | undefined;
  #closed = false;

  private constructor(delivery: Delivery, fields: readonly string[], options: ImportOptions) {
    this.#delivery = delivery;
    this.#fields = fields;
    this.#options = options;
    this.#rows = new RowBuffer(fields.length);
  }

  /** @internal */
  static async open(
    connection: Connection,
    names: readonly string[],
    options: ImportOptions,
    signal?: AbortSignal,
  ): Promise<Importer> {
    const { onReject, timeoutMs = 60_000 } = options;
    const fields = [...names];
    const delivery = new Delivery(connection, {
      fields,
      options: encodeOptions(options),
      onReject,
      timeoutMs,
      signal,
    });
    await delivery.opened();
    return new Importer(delivery, fields, options);
  }

  /** The durable account so far, which is final once the importer is closed. */
  get summary(): ImportSummary {
    return this.#delivery.summary;
  }

  /** Adds a row, and copies its values at once. Await it: that is what keeps memory bounded. */
  add(key: string, values: readonly Cell[], deadline?: Deadline): Promise<void> {
    // An async function would allocate a promise for every row.
    try {
      return this.#append(key, values, deadline, false) ? this.#pause() : DONE;
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  /** Adds every row of an array, a generator or a stream. */
  async addRows(rows: Iterable<Row> | AsyncIterable<Row>): Promise<void> {
    if (Symbol.asyncIterator in rows) {
      for await (const row of rows) await this.add(...row);
    } else {
      for (const row of rows) if (this.#append(row[0], row[1], row[2], false)) await this.#pause();
    }
  }

  /** Deletes a hash, in order with the rows around it. `version` goes with a `versionField`. */
  async delete(key: string, version?: number | bigint): Promise<void> {
    const { versionField } = this.#options;
    if ((version === undefined) !== (versionField === undefined)) {
      throw new TypeError("a delete takes a version exactly when the import has a versionField");
    }
    const values = this.#fields.map((field) => (field === versionField ? version : null));
    if (this.#append(key, values, undefined, true)) await this.#pause();
  }

  /** Resolves once every row added so far is durable, or has gone to `onReject`. */
  async flush(): Promise<ImportSummary> {
    this.#sendRows();
    await this.#delivery.durable();
    return this.summary;
  }

  /** Flushes and ends the import. */
  async close(): Promise<ImportSummary> {
    this.#closed = true;
    this.#sendRows();
    await this.#delivery.finish();
    return this.summary;
  }

  /** Cancels the import without marking it finished. Rows that were already sent may stay. */
  abort(): void {
    clearTimeout(this.#linger);
    this.#delivery.fail(new Error("the import was aborted"));
  }

  /** Buffers a row whole or not at all. Gives whether the caller must now pause. */
  #append(key: string, values: readonly Cell[], deadline: Deadline | undefined, isDelete: boolean): boolean {
    if (this.#delivery.failure) throw this.#delivery.failure;
    if (this.#closed) throw new Error("the importer is closed");
    const size = this.#rows.stage(key, values);
    if (size > MAX_BATCH_BYTES) {
      if (this.#rows.count === 0)
        throw new RangeError(`a row of ${size} bytes does not fit a message of 64 MiB`);
      this.#sendRows();
      return this.#append(key, values, deadline, isDelete);
    }
    this.#rows.commit(deadline, isDelete);
    if (size < BATCH_BYTES) {
      this.#linger ??= setTimeout(() => this.#sendRows(), this.#options.lingerMs ?? 50);
      return this.#delivery.isFull;
    }
    this.#sendRows();
    return true;
  }

  /** Also gives the event loop a turn, without which a busy producer would starve the socket. */
  async #pause(): Promise<void> {
    await nextTurn();
    await this.#delivery.room();
  }

  #sendRows(): void {
    clearTimeout(this.#linger);
    this.#linger = undefined;
    if (this.#rows.count === 0) return;
    const columns = this.#rows.take();
    this.#delivery.put(columns.rowCount, serialize(pb.StreamRowsRequestSchema, { columns }));
  }
}
