import type {
  DescMessage,
  DescMethodBiDiStreaming,
  DescMethodClientStreaming,
  DescMethodServerStreaming,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { Batch, encodeGuard, type Guard } from "./batch.js";
import { BitmapCommands } from "./bitmaps.js";
import { type CallOptions, type ClientOptions, Connection, onlyResponse, serialize } from "./connection.js";
import { Importer, type ImportOptions } from "./importer.js";
import * as pb from "./pb.js";
import { decodeSummary, type ImportSummary } from "./summary.js";
import { choose, decodeCells, decodeField, toBigInt } from "./values.js";

// The tuple makes the compiler infer each position's own type.
type Promises = [...unknown[]] | readonly [unknown];
type Settled<T extends Promises> = { -readonly [K in keyof T]: Awaited<T[K]> };
type Source<T> = Iterable<T> | AsyncIterable<T>;

/** Whether every guard held, with the results of the commands that ran. */
export type TransactionResult<T, F> = { succeeded: true; results: T } | { succeeded: false; results: F };

/** A connection to an Ingot server, made on first use. */
export class Client extends BitmapCommands {
  readonly #connection: Connection;
  readonly #options: CallOptions;

  constructor(address?: string, options?: ClientOptions);
  /** @internal */
  constructor(connection: Connection, options: CallOptions);
  constructor(address: string | Connection = "127.0.0.1:7379", options: ClientOptions = {}) {
    super();
    this.#connection = address instanceof Connection ? address : new Connection(address, options);
    this.#options = { timeoutMs: options.timeoutMs, signal: options.signal };
  }

  /** Gives a client on the same connection whose calls have another deadline or signal. */
  with(options: CallOptions): Client {
    return new Client(this.#connection, { ...this.#options, ...options });
  }

  close(): void {
    this.#connection.close();
  }

  /** Opens an import of hashes that have these fields. End it with `close` or `abort`. */
  importer(fields: readonly string[], options: ImportOptions = {}): Promise<Importer> {
    return Importer.open(this.#connection, fields, options, this.#options.signal);
  }

  /** Opens an import, lets `produce` add rows, and closes it; or aborts it if `produce` fails. */
  async import(
    fields: readonly string[],
    options: ImportOptions,
    produce: (importer: Importer) => Promise<unknown>,
  ): Promise<ImportSummary> {
    const importer = await this.importer(fields, options);
    try {
      await produce(importer);
      return await importer.close();
    } finally {
      importer.abort();
    }
  }

  /** Tells how far the import with an id has durably got. */
  async getImport(importId: string): Promise<ImportSummary | null> {
    const { progress } = await this.call(pb.ImportService.method.getImport, { importId });
    return progress ? decodeSummary(progress) : null;
  }

  /** Describes the server. */
  info(): Promise<pb.InfoResponse> {
    return this.call(pb.AdminService.method.info, {});
  }

  /**
   * Runs commands in order in one call, and gives their results as `Promise.all` does. A command that
   * fails stops no other: put a `catch` on it to get the other results.
   */
  async batch<T extends Promises>(commands: (batch: Batch) => T): Promise<Settled<T>> {
    const batch = new Batch();
    const replies = commands(batch);
    const { results } = await this.call(pb.BatchService.method.batch, { operations: batch.operations });
    batch.settle(results);
    return Promise.all(replies);
  }

  /** Atomically runs `commands` if every guard holds, and `otherwise` if not. */
  async transaction<T extends Promises, F extends Promises = []>(
    guards: Guard[],
    commands: (batch: Batch) => T,
    otherwise?: (batch: Batch) => F,
  ): Promise<TransactionResult<Settled<T>, Settled<F>>> {
    const [onSuccess, onFailure] = [new Batch(), new Batch()];
    const [replies, otherReplies] = [commands(onSuccess), otherwise?.(onFailure) ?? []];
    const { succeeded, results } = await this.call(pb.BatchService.method.transaction, {
      guards: guards.map(encodeGuard),
      onSuccess: onSuccess.operations,
      onFailure: onFailure.operations,
    });
    (succeeded ? onSuccess : onFailure).settle(results);
    return succeeded
      ? { succeeded, results: await Promise.all(replies) }
      : { succeeded: false, results: await Promise.all(otherReplies as F) };
  }

  /** Iterates over the keys that match a glob. */
  async *scan(pattern?: string, { type }: { type?: "string" | "hash" } = {}): AsyncGenerator<string> {
    const keyType = type && choose({ string: pb.KeyType.STRING, hash: pb.KeyType.HASH }, type);
    let cursor: string | undefined;
    do {
      const page = await this.call(pb.KeysService.method.scan, { cursor, pattern, keyType });
      yield* page.keys;
      cursor = page.cursor;
    } while (cursor);
  }

  /** Iterates over the fields of a hash. */
  async *hscan(key: string, pattern?: string): AsyncGenerator<[string, Buffer]> {
    let cursor: string | undefined;
    do {
      const page = await this.call(pb.HashService.method.hScan, { key, cursor, pattern, binary: true });
      yield* page.fields.map(decodeField);
      cursor = page.cursor;
    } while (cursor);
  }

  /** Iterates over the offsets of set bits. */
  async *listBits(key: string, from = 0): AsyncGenerator<number> {
    let start: bigint | undefined = toBigInt(from);
    while (start !== undefined) {
      const page: pb.ListBitsResponse = await this.call(pb.BitmapService.method.listBits, { key, start });
      yield* page.offsets.map(Number);
      start = page.nextStart;
    }
  }

  /** Iterates over hashes, as pairs of key and fields. */
  async *exportRows(pattern?: string, fields?: string[]): AsyncGenerator<[string, Map<string, Buffer>]> {
    let hash = new Map<string, Buffer>();
    for await (const page of this.stream(pb.ImportService.method.exportRows, [
      { pattern, fields, binary: true },
    ])) {
      for (const row of page.rows) {
        decodeCells(page.fields, row).forEach((value, name) => hash.set(name, value));
        if (page.continues) continue;
        yield [row.key ?? "", hash];
        hash = new Map();
      }
    }
  }

  /** Runs a client stream such as Restore or ImportBits with the generated messages. */
  upload<I extends DescMessage, O extends DescMessage>(
    method: DescMethodClientStreaming<I, O>,
    requests: Source<MessageInitShape<I>>,
  ): Promise<MessageShape<O>> {
    return onlyResponse(this.stream(method, requests));
  }

  /** Runs any stream with the generated messages. A server stream such as Dump takes one request. */
  async *stream<I extends DescMessage, O extends DescMessage>(
    method: DescMethodServerStreaming<I, O> | DescMethodClientStreaming<I, O> | DescMethodBiDiStreaming<I, O>,
    requests: Source<MessageInitShape<I>>,
  ): AsyncGenerator<MessageShape<O>> {
    const exchange = this.#connection.open<O>(method, this.#options.signal);
    const sourceFailures: unknown[] = [];
    const send = async (): Promise<void> => {
      for await (const request of requests) {
        await new Promise<void>((sent) => exchange.write(serialize<I>(method.input, request), sent));
        if (exchange.isOver) return;
      }
      exchange.end();
    };
    send().catch((error: unknown) => {
      sourceFailures.push(error);
      exchange.cancel();
    });
    try {
      yield* exchange.responses();
    } catch (error) {
      throw sourceFailures[0] ?? error;
    }
  }

  protected async run<I extends DescMessage, O extends DescMessage, T>(
    method: DescMethodUnary<I, O>,
    request: () => MessageInitShape<I>,
    decode: (response: MessageShape<O>) => T,
  ): Promise<T> {
    return decode(await this.#connection.unary(method, request(), this.#options));
  }
}
