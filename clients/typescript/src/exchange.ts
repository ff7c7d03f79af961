import { type DescMessage, fromBinary, type MessageShape } from "@bufbuild/protobuf";
import * as grpc from "@grpc/grpc-js";
import { statusError } from "./errors.js";

const UNDECODABLE = Buffer.of(0xff);
const CANCEL_GRACE_MS = 1000;

/** One call of any shape. On the wire, every RPC is a two-way stream. */
export class Exchange<O extends DescMessage> {
  readonly #stream: grpc.ClientDuplexStream<Buffer, Buffer>;
  readonly #output: O;
  readonly #signal: AbortSignal | undefined;
  /** Requests wait here instead of in the stream, where a cancel could not drop them. */
  readonly #queue: { request: Buffer; onSent: (() => void) | undefined }[] = [];
  #writing = false;
  #ending = false;
  #cancelled = false;
  #status: grpc.StatusObject | undefined;
  #wake = (): void => {};

  constructor(stream: grpc.ClientDuplexStream<Buffer, Buffer>, output: O, signal?: AbortSignal) {
    this.#stream = stream;
    this.#output = output;
    this.#signal = signal;
    const cancel = (): void => this.cancel();
    signal?.addEventListener("abort", cancel);
    stream.on("error", () => {}); // the status tells the same
    stream.on("readable", () => this.#wake());
    stream.on("status", (status: grpc.StatusObject) => {
      signal?.removeEventListener("abort", cancel);
      this.#status = status;
      this.#wake();
      this.#writeNext();
    });
  }

  get isOver(): boolean {
    return this.#cancelled || this.#status !== undefined;
  }

  /** Calls `onSent` once flow control has let the request through, or the call is over. */
  write(request: Buffer, onSent?: () => void): void {
    this.#queue.push({ request, onSent });
    this.#writeNext();
  }

  end(): void {
    this.#ending = true;
    this.#writeNext();
  }

  cancel(): void {
    if (this.isOver) return;
    this.#cancelled = true;
    const cancel = (): void => this.#stream.cancel();
    if (this.#stream.writableEnded) return cancel();
    // Node ends an HTTP/2 stream cleanly just before it resets it, and the server would take that for a
    // finished import. A request that it cannot decode makes it fail the call first.
    this.#stream.write(UNDECODABLE, cancel);
    setTimeout(cancel, CANCEL_GRACE_MS).unref();
  }

  /** Unlike the stream's own iterator, this gives the responses before a failure, too. */
  async *responses(): AsyncGenerator<MessageShape<O>> {
    try {
      for (;;) {
        const response = this.#stream.read() as Buffer | null;
        if (response) yield fromBinary(this.#output, response);
        else if (this.#status) break;
        else await new Promise<void>((resolve) => (this.#wake = resolve));
      }
    } finally {
      this.cancel();
    }
    if (this.#status.code !== grpc.status.OK) {
      this.#signal?.throwIfAborted();
      throw statusError(this.#status);
    }
  }

  #writeNext(): void {
    if (this.isOver) return this.#queue.splice(0).forEach(({ onSent }) => onSent?.());
    const next = this.#queue[0];
    if (next && !this.#writing) {
      this.#writing = true;
      this.#stream.write(next.request, () => {
        this.#writing = false;
        this.#queue.shift()?.onSent?.();
        this.#writeNext();
      });
    }
    if (this.#ending && this.#queue.length <= 1 && !this.#stream.writableEnded) this.#stream.end();
  }
}
