import { BlockList, isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import {
  create,
  type DescMessage,
  type DescMethod,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { MethodOptions_IdempotencyLevel } from "@bufbuild/protobuf/wkt";
import * as grpc from "@grpc/grpc-js";
import { Exchange } from "./exchange.js";
import { IngotError } from "./errors.js";
import { toBuffer, wellFormed } from "./values.js";

export const MAX_MESSAGE_BYTES = 64 << 20;
export const RETRY_PAUSES_MS = [50, 100, 200, 400, 800];

/** PEM data. Without `ca` the usual roots are trusted; `cert` and `key` are for mutual TLS. */
export interface Tls {
  ca?: Buffer;
  cert?: Buffer;
  key?: Buffer;
}

export interface CallOptions {
  /** How long a unary call may take, retries included: 30,000 by default, Infinity for no limit. */
  timeoutMs?: number;
  /** Cancels calls, streams and imports. */
  signal?: AbortSignal;
}

export interface ClientOptions extends CallOptions {
  tls?: Tls;
  /** Needs `tls` unless the server is on this machine. */
  token?: string;
}

export function serialize<I extends DescMessage>(schema: I, request: MessageInitShape<I>): Buffer {
  checkStrings(request);
  return toBuffer(toBinary(schema, create(schema, request)));
}

export function checkStrings(value: unknown): void {
  if (typeof value === "string") wellFormed(value);
  else if (typeof value === "object" && value && !ArrayBuffer.isView(value)) {
    Object.values(value).forEach(checkStrings);
  }
}

function isLoopback(address: string): boolean {
  const host = address.replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1");
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return host === "localhost" || loopback.check(host, isIP(host) === 6 ? "ipv6" : "ipv4");
}

/** A channel, with the rule for retries. */
export class Connection {
  readonly #channel: grpc.Client;
  readonly #metadata = new grpc.Metadata();

  constructor(address: string, { tls, token }: ClientOptions) {
    if (token) {
      if (!tls && !isLoopback(address)) {
        throw new Error(`a token would travel to ${address} in the clear; pass tls: {}`);
      }
      this.#metadata.set("authorization", `Bearer ${token}`);
    }
    const { createInsecure, createSsl } = grpc.credentials;
    this.#channel = new grpc.Client(address, tls ? createSsl(tls.ca, tls.key, tls.cert) : createInsecure(), {
      "grpc.max_receive_message_length": MAX_MESSAGE_BYTES + (1 << 20),
      "grpc.initial_reconnect_backoff_ms": 100,
      "grpc.max_reconnect_backoff_ms": 1000,
      // Pings find a connection that died silently, in time for an import to resume on another.
      "grpc.keepalive_time_ms": 20_000,
      "grpc.keepalive_timeout_ms": 20_000,
      "grpc.use_local_subchannel_pool": 1,
      "grpc-node.flow_control_window": 4 << 20,
    });
  }

  open<O extends DescMessage>(
    method: Pick<DescMethod, "parent" | "name"> & { output: O },
    signal?: AbortSignal,
    deadline = Infinity,
  ): Exchange<O> {
    signal?.throwIfAborted();
    const path = `/${method.parent.typeName}/${method.name}`;
    const same = (bytes: Buffer): Buffer => bytes;
    const stream = this.#channel.makeBidiStreamRequest(path, same, same, this.#metadata.clone(), {
      deadline,
    });
    return new Exchange(stream, method.output, signal);
  }

  async unary<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
    { timeoutMs = 30_000, signal }: CallOptions,
  ): Promise<MessageShape<O>> {
    const payload = serialize(method.input, request);
    const repeatable = method.idempotency !== MethodOptions_IdempotencyLevel.IDEMPOTENCY_UNKNOWN;
    const deadline = Date.now() + timeoutMs;
    for (let attempt = 0; ; attempt++) {
      const exchange = this.open(method, signal, deadline);
      exchange.write(payload);
      exchange.end();
      try {
        return await onlyResponse(exchange.responses());
      } catch (error) {
        const pause = RETRY_PAUSES_MS[attempt] ?? Infinity;
        const safe =
          error instanceof IngotError &&
          (error.reason === "NOT_APPLIED" || (repeatable && error.code === grpc.status.UNAVAILABLE));
        if (!safe || Date.now() + pause >= deadline) throw error;
        await sleep(pause);
      }
    }
  }

  close(): void {
    this.#channel.close();
  }
}

export async function onlyResponse<T>(responses: AsyncIterable<T>): Promise<T> {
  let last: T | undefined;
  for await (last of responses);
  if (!last) throw new IngotError("the server sent no response", grpc.status.INTERNAL, "INTERNAL");
  return last;
}
