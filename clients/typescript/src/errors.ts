import { fromBinary } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { AnySchema, anyUnpack } from "@bufbuild/protobuf/wkt";
import type { status, StatusObject } from "@grpc/grpc-js";
import * as pb from "./pb.js";
import { decodeSummary, type ImportSummary } from "./summary.js";

/** A name from errors.proto without its prefix, such as "WRONG_TYPE". */
export type Reason = keyof typeof pb.ErrorReason;

/**
 * A failed call. A failure that the server did not explain, such as a broken connection or a passed
 * deadline, has the reason "OUTCOME_UNKNOWN".
 */
export class IngotError extends Error {
  override name = "IngotError";

  constructor(
    message: string,
    readonly code: status,
    readonly reason: Reason,
  ) {
    super(message);
  }
}

/** A failed import. `summary` tells how far it durably got. */
export class ImportFailedError extends IngotError {
  override name = "ImportFailedError";

  constructor(
    failure: Pick<IngotError, "message" | "code" | "reason">,
    readonly summary: ImportSummary,
  ) {
    super(failure.message, failure.code, failure.reason);
  }
}

export function operationError({ message, code, reason }: pb.OperationError): IngotError {
  return new IngotError(message, code, pb.ErrorReason[reason] as Reason);
}

// Field numbers in google.rpc, whose stubs would be a dependency for two fields.
const STATUS_DETAILS = 3;
const ERROR_INFO_REASON = 1;

export function statusError({ code, details, metadata }: StatusObject): IngotError {
  const [encoded] = metadata.get("grpc-status-details-bin");
  const packed = encoded instanceof Uint8Array ? bytesFields(encoded, STATUS_DETAILS) : [];
  let reason: Reason = "OUTCOME_UNKNOWN";
  let progress: pb.ImportRowsResponse | undefined;
  for (const detail of packed.map((bytes) => fromBinary(AnySchema, bytes))) {
    if (detail.typeUrl.endsWith("/google.rpc.ErrorInfo")) {
      reason = new TextDecoder().decode(bytesFields(detail.value, ERROR_INFO_REASON)[0]) as Reason;
    }
    progress ??= anyUnpack(detail, pb.ImportRowsResponseSchema);
  }
  const error = new IngotError(details, code, reason);
  return progress ? new ImportFailedError(error, decodeSummary(progress)) : error;
}

function bytesFields(message: Uint8Array, wanted: number): Uint8Array[] {
  const found = [];
  for (const reader = new BinaryReader(message); reader.pos < reader.len;) {
    const [number, wireType] = reader.tag();
    if (number === wanted) found.push(reader.bytes());
    else reader.skip(wireType);
  }
  return found;
}
