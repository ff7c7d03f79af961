package io.github.ingotdb;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.ErrorInfo;
import io.github.ingotdb.v1.ErrorReason;
import io.github.ingotdb.v1.ImportRowsResponse;
import io.github.ingotdb.v1.OperationError;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.protobuf.StatusProto;

/** A failed call. */
public class IngotException extends RuntimeException {
  private final Status.Code code;
  private final ErrorReason reason;

  IngotException(String message, Status.Code code, ErrorReason reason, Throwable cause) {
    super(message, cause);
    this.code = code;
    this.reason = reason;
  }

  /** The gRPC status code. */
  public Status.Code code() {
    return code;
  }

  /**
   * Why the call failed. A failure that the server did not explain, such as a broken connection or
   * a passed deadline, is {@code ERROR_REASON_OUTCOME_UNKNOWN}.
   */
  public ErrorReason reason() {
    return reason;
  }

  static IngotException of(OperationError error) {
    Status.Code code = Status.fromCodeValue(error.getCode()).getCode();
    return new IngotException(error.getMessage(), code, error.getReason(), null);
  }

  static IngotException of(Status status, Metadata trailers) {
    ErrorReason reason = ErrorReason.ERROR_REASON_OUTCOME_UNKNOWN;
    ImportRowsResponse progress = null;
    try {
      for (Any detail : StatusProto.fromStatusAndTrailers(status, trailers).getDetailsList()) {
        if (detail.is(ErrorInfo.class)) {
          String name = "ERROR_REASON_" + detail.unpack(ErrorInfo.class).getReason();
          var known = ErrorReason.getDescriptor().findValueByName(name);
          reason = known == null ? ErrorReason.UNRECOGNIZED : ErrorReason.valueOf(known);
        } else if (detail.is(ImportRowsResponse.class)) {
          progress = detail.unpack(ImportRowsResponse.class);
        }
      }
    } catch (InvalidProtocolBufferException e) {
      return new IngotException(status.getDescription(), status.getCode(), reason, e);
    }
    var error =
        new IngotException(status.getDescription(), status.getCode(), reason, status.getCause());
    return progress == null ? error : new ImportFailedException(error, ImportSummary.of(progress));
  }

  /** For a thread that was interrupted while it waited. The thread stays interrupted. */
  static IngotException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return of(Status.CANCELLED.withDescription("interrupted").withCause(cause), null);
  }
}
