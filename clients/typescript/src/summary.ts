import * as pb from "./pb.js";

/** A row that the server left out. */
export interface Reject {
  row: number;
  /** Cut to 128 bytes. */
  key: string;
  reason: keyof typeof pb.RejectReason;
  message: string;
}

/** What became of an import's rows. */
export interface ImportSummary {
  written: number;
  skipped: number;
  deleted: number;
  /** Rows that an earlier run had covered. */
  passedOver: number;
  rejected: number;
  /** Rejects that `onReject` never saw, because their answer was lost with a connection. */
  unreported: number;
  /** Every row before this one is dealt with and durable. */
  nextRow: number;
  /** The first rejects. */
  rejects: Reject[];
}

export function decodeSummary(progress?: pb.ImportRowsResponse): ImportSummary {
  return {
    written: Number(progress?.written ?? 0),
    skipped: Number(progress?.skipped ?? 0),
    deleted: Number(progress?.deleted ?? 0),
    passedOver: Number(progress?.passedOver ?? 0),
    rejected: Number(progress?.rejected ?? 0),
    unreported: 0,
    nextRow: Number(progress?.nextRow ?? 0),
    rejects: (progress?.rejects ?? []).map(({ row, key, reason, message }) => ({
      row: Number(row),
      key,
      reason: pb.RejectReason[reason] as Reject["reason"],
      message,
    })),
  };
}
