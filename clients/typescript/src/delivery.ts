import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import { type Connection, RETRY_PAUSES_MS, serialize } from "./connection.js";
import { ImportFailedError, IngotError } from "./errors.js";
import type { Exchange } from "./exchange.js";
import * as pb from "./pb.js";
import { decodeSummary, type ImportSummary, type Reject } from "./summary.js";

const WINDOW_BYTES = 16 << 20;
const KEPT_REJECTS = 100;
const BREAKS = [status.UNAVAILABLE, status.CANCELLED, status.UNKNOWN, status.INTERNAL];

interface Message {
  firstRow: number;
  endRow: number;
  payload: Buffer;
  sent: boolean;
}

export interface Plan {
  fields: string[];
  options: pb.ImportOptions;
  onReject: ((reject: Reject) => unknown) | undefined;
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

/** Delivers an import over StreamRows, and keeps each message until its rows are durable, to send it again. */
export class Delivery {
  summary: ImportSummary;
  failure: Error | undefined;

  readonly #connection: Connection;
  readonly #plan: Plan;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #held: Message[] = [];
  #heldBytes = 0;
  #endRow: number;
  #exchange: Exchange<typeof pb.StreamRowsResponseSchema> | undefined;
  /** The first answer, which counts an earlier run's rows. */
  #atStart: ImportSummary | undefined;
  #closing = false;
  #finished = false;
  #inCallback = false;
  #brokenSince: number | undefined;
  #lastRejectedRow = -1;
  #reportedRejects = 0;

  constructor(connection: Connection, plan: Plan) {
    this.#connection = connection;
    this.#plan = plan;
    this.#endRow = Number(plan.options.firstRow);
    this.summary = { ...decodeSummary(), nextRow: this.#endRow };
    this.#deliver().catch((error: Error) => this.fail(error));
  }

  get isFull(): boolean {
    return this.#heldBytes >= WINDOW_BYTES;
  }

  /** Queues rows without waiting. Callers bound memory with `room`. */
  put(rows: number, payload: Buffer): void {
    if (this.failure) return;
    const message = { firstRow: this.#endRow, endRow: this.#endRow + rows, payload, sent: false };
    this.#endRow = message.endRow;
    this.#held.push(message);
    this.#heldBytes += payload.length;
    this.#send(message);
  }

  opened(): Promise<void> {
    return this.#until(() => this.#atStart !== undefined);
  }

  room(): Promise<void> {
    return this.#until(() => !this.isFull);
  }

  durable(): Promise<void> {
    const endRow = this.#endRow;
    return this.#until(() => this.summary.nextRow >= endRow && !this.#hasTooManyRejects());
  }

  finish(): Promise<void> {
    if (!this.#closing) this.#exchange?.end();
    this.#closing = true;
    return this.#until(() => this.#finished);
  }

  /** Cancels the stream. The first failure is the one that callers see. */
  fail(failure: Error): void {
    if (this.failure || this.#finished) return;
    this.failure = failure;
    this.#held.length = 0;
    this.#exchange?.cancel();
    this.#changes.emit("change");
  }

  /** The server answers for such rows before it fails the import, and a flush must wait for that. */
  #hasTooManyRejects(): boolean {
    const { maxRejects } = this.#plan.options;
    return maxRejects >= 0 && this.summary.rejected > maxRejects;
  }

  async #until(ready: () => boolean): Promise<void> {
    const { timeoutMs } = this.#plan;
    const giveUp = (): void => {
      if (this.#inCallback) return;
      const message = `the server has not answered the import for ${timeoutMs} ms`;
      const error = new IngotError(message, status.DEADLINE_EXCEEDED, "OUTCOME_UNKNOWN");
      this.fail(new ImportFailedError(error, this.summary));
    };
    while (!this.failure && !ready()) {
      const timer = setTimeout(giveUp, Math.min(timeoutMs, 2 ** 31 - 1));
      await once(this.#changes, "change");
      clearTimeout(timer);
    }
    if (this.failure) throw this.failure;
  }

  async #deliver(): Promise<void> {
    for (let attempt = 0; !this.failure; attempt++) {
      const error = await this.#runStream();
      this.#exchange = undefined;
      if (this.failure) return;
      if (!error) {
        this.#finished = true;
        this.#changes.emit("change");
        return;
      }
      if (!this.#mayReconnect(error, attempt)) {
        // The status may know of later rows than the last answer did.
        if (error instanceof ImportFailedError && error.summary.nextRow >= this.summary.nextRow) {
          await this.#account(error.summary);
        }
        throw new ImportFailedError(error, this.summary);
      }
      await sleep(RETRY_PAUSES_MS[attempt] ?? RETRY_PAUSES_MS.at(-1));
    }
  }

  /** Gives the error with which the server or the connection ended the stream. */
  async #runStream(): Promise<IngotError | undefined> {
    const { fields, signal } = this.#plan;
    const options = { ...this.#plan.options, firstRow: BigInt(this.#held[0]?.firstRow ?? this.#endRow) };
    // Only an answer proves that the id is ours. Resuming without one could adopt another import.
    if (this.#atStart) Object.assign(options, { resume: true, restart: false });
    const opening = serialize(pb.StreamRowsRequestSchema, { options, prepare: { fields } });
    const exchange = (this.#exchange = this.#connection.open(pb.ImportService.method.streamRows, signal));
    exchange.write(opening);
    this.#held.forEach((message) => this.#send(message));
    if (this.#closing) exchange.end();
    try {
      for await (const { progress } of exchange.responses()) {
        const summary = decodeSummary(progress);
        if (summary.nextRow > this.summary.nextRow || !this.#heldBytes) this.#brokenSince = undefined;
        await this.#account(summary);
        this.#release();
      }
    } catch (error) {
      if (this.#inCallback || !(error instanceof IngotError)) throw error;
      return error;
    }
  }

  #mayReconnect({ code, reason }: IngotError, attempt: number): boolean {
    if (!BREAKS.includes(code) || (reason !== "NOT_APPLIED" && reason !== "OUTCOME_UNKNOWN")) return false;
    if (!this.#atStart) return attempt < RETRY_PAUSES_MS.length;
    this.#brokenSince ??= Date.now();
    return this.#plan.options.importId !== "" && Date.now() < this.#brokenSince + this.#plan.timeoutMs;
  }

  #send(message: Message): void {
    this.#exchange?.write(message.payload, () => {
      // Rows that an earlier run covered are durable before they are sent.
      message.sent = true;
      if (message.endRow <= this.summary.nextRow) this.#release();
    });
  }

  /** Reports rejects before it publishes `nextRow`, so that a flush returns only after them. */
  async #account(progress: ImportSummary): Promise<void> {
    if (!this.#atStart) this.#lastRejectedRow = progress.nextRow - 1;
    const atStart = (this.#atStart ??= progress);
    const fresh = progress.rejects.filter(({ row }) => row > this.#lastRejectedRow);
    this.#inCallback = true;
    for (const reject of fresh) {
      this.#lastRejectedRow = reject.row;
      await this.#plan.onReject?.(reject);
    }
    this.#inCallback = false;
    this.#reportedRejects += fresh.length;
    this.summary = {
      ...progress,
      passedOver: Math.max(0, Math.min(this.#endRow, atStart.nextRow) - Number(this.#plan.options.firstRow)),
      unreported: Math.max(0, progress.rejected - atStart.rejected - this.#reportedRejects),
      rejects: this.summary.rejects.concat(fresh).slice(0, KEPT_REJECTS),
    };
  }

  #release(): void {
    while (this.#held[0]?.sent && this.#held[0].endRow <= this.summary.nextRow) {
      this.#heldBytes -= this.#held.shift()!.payload.length;
    }
    this.#changes.emit("change");
  }
}
