import type { MessageInitShape } from "@bufbuild/protobuf";
import type * as pb from "./pb.js";
import { type Deadline, wholeMs } from "./time.js";
import { toText, type Value, wellFormed } from "./values.js";

export const BATCH_BYTES = 1 << 20;
const OFFSET_BYTES = 4;
// Up to this length, copying ASCII by hand is faster than a call into the runtime.
const SHORT_TEXT = 64;

export type Cell = Value | null | undefined;

function grown(bytes: Uint8Array, length: number): Buffer {
  const larger = Buffer.alloc(Math.max(length, 2 * bytes.length));
  larger.set(bytes);
  return larger;
}

/** Cells in Arrow's binary layout. Putting a row again overwrites it, so a failed row needs no undoing. */
class Column {
  #data: Buffer = Buffer.alloc(64);
  #offsets: DataView = new DataView(new ArrayBuffer(9 * OFFSET_BYTES));
  /** The inverse of Arrow's validity. Its length bounds the rows that `#offsets` has room for. */
  #nulls: Uint8Array = new Uint8Array(1);

  /** Gives the length of the data through this row. */
  put(row: number, cell: Cell): number {
    if (row >> 3 === this.#nulls.length) this.#makeRoomForRows();
    let end = this.#offsets.getInt32(OFFSET_BYTES * row, true);
    const flags = this.#nulls[row >> 3]!;
    const bit = 1 << (row & 7);
    if (cell === null || cell === undefined) {
      this.#nulls[row >> 3] = (flags & (bit - 1)) | bit;
    } else {
      this.#nulls[row >> 3] = flags & (bit - 1);
      if (typeof cell === "string") end = this.#putText(end, cell);
      else end = cell instanceof Uint8Array ? this.#putBytes(end, cell) : this.#putText(end, toText(cell));
    }
    this.#offsets.setInt32(OFFSET_BYTES * (row + 1), end, true);
    return end;
  }

  /** The result is valid until the next `put`. */
  pack(rows: number): MessageInitShape<typeof pb.ColumnSchema> {
    const nulls = this.#nulls.subarray(0, (rows + 7) >> 3);
    if (rows & 7) nulls[rows >> 3]! &= (1 << (rows & 7)) - 1;
    const data = this.#data.subarray(0, this.#offsets.getInt32(OFFSET_BYTES * rows, true));
    // One odd batch must not leave every column holding a large buffer.
    if (this.#data.length > Math.min(4 * data.length + 1024, 4 * BATCH_BYTES)) this.#data = Buffer.alloc(64);
    return {
      data,
      offsets: new Uint8Array(this.#offsets.buffer, 0, OFFSET_BYTES * (rows + 1)),
      validity: nulls.some(Boolean) ? nulls.map((flags) => ~flags) : undefined,
    };
  }

  #makeRoomForRows(): void {
    this.#nulls = grown(this.#nulls, 0);
    const offsets = new Uint8Array(OFFSET_BYTES * (8 * this.#nulls.length + 1));
    offsets.set(new Uint8Array(this.#offsets.buffer));
    this.#offsets = new DataView(offsets.buffer);
  }

  #reserve(length: number): Buffer {
    if (length > this.#data.length) this.#data = grown(this.#data, length);
    return this.#data;
  }

  #putBytes(start: number, bytes: Uint8Array): number {
    this.#reserve(start + bytes.length).set(bytes, start);
    return start + bytes.length;
  }

  #putText(start: number, text: string): number {
    const length = text.length;
    if (length <= SHORT_TEXT) {
      const data = this.#reserve(start + length);
      let seen = 0;
      for (let i = 0; i < length; i++) {
        const code = text.charCodeAt(i);
        data[start + i] = code;
        seen |= code;
      }
      if (seen < 0x80) return start + length;
    }
    return start + this.#reserve(start + Buffer.byteLength(wellFormed(text))).write(text, start);
  }
}

/** The rows of the next message. */
export class RowBuffer {
  count = 0;
  readonly #keys = new Column();
  readonly #values: Column[];
  // These are by row, and few rows have them.
  readonly #deletes = new Set<number>();
  readonly #ttlsMs = new Map<number, number>();
  readonly #deadlinesMs = new Map<number, number>();

  constructor(fields: number) {
    this.#values = Array.from({ length: fields }, () => new Column());
  }

  /** Writes a row that counts only after `commit`, and gives the size of the message with it. */
  stage(key: string, values: readonly Cell[]): number {
    const columns = this.#values;
    if (!Array.isArray(values) || values.length !== columns.length) {
      throw new TypeError(`a row needs an array of ${columns.length} values, one for each field`);
    }
    const row = this.count;
    let size = this.#keys.put(row, key) + OFFSET_BYTES * (columns.length + 1) * (row + 2);
    for (let i = 0; i < columns.length; i++) size += columns[i]!.put(row, values[i] as Cell);
    return size;
  }

  commit(deadline: Deadline | undefined, isDelete: boolean): void {
    if (deadline instanceof Date) {
      this.#deadlinesMs.set(this.count, Math.max(1, wholeMs(deadline.getTime())));
    } else if (deadline !== undefined) {
      if (wholeMs(deadline.ttlMs) <= 0) throw new RangeError("a row's TTL must be positive");
      this.#ttlsMs.set(this.count, wholeMs(deadline.ttlMs));
    }
    if (isDelete) this.#deletes.add(this.count);
    this.count++;
  }

  /** Empties the buffer. The result is valid until the next `stage`. */
  take(): MessageInitShape<typeof pb.ColumnsSchema> & { rowCount: number } {
    const rowCount = this.count;
    const deletes = new Uint8Array(this.#deletes.size && (rowCount + 7) >> 3);
    for (const row of this.#deletes) deletes[row >> 3]! |= 1 << (row & 7);
    this.#deletes.clear();
    this.count = 0;
    return {
      rowCount,
      keys: this.#keys.pack(rowCount),
      values: this.#values.map((column) => column.pack(rowCount)),
      deletes,
      keyTtlsMs: takeInt64s(this.#ttlsMs, rowCount),
      keyDeadlinesMs: takeInt64s(this.#deadlinesMs, rowCount),
    };
  }
}

function takeInt64s(byRow: Map<number, number>, rows: number): Uint8Array {
  const packed = Buffer.alloc(byRow.size && 8 * rows);
  // A time too long for the server is its to reject, so it only has to fit.
  byRow.forEach((ms, row) => packed.writeBigInt64LE(BigInt(Math.min(ms, Number.MAX_SAFE_INTEGER)), 8 * row));
  byRow.clear();
  return packed;
}
