"""Errors, and their decoding from gRPC statuses."""

from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2

from ingot import v1 as pb
from ingot._summary import ImportSummary, decode_summary

_CODES = {code.value[0]: code for code in grpc.StatusCode}


class IngotError(Exception):
    """A failed call.

    `reason` is a name from errors.proto without its prefix, such as "WRONG_TYPE". A failure that the
    server did not explain, such as a broken connection or a passed deadline, is "OUTCOME_UNKNOWN".
    """

    def __init__(self, message: str, code: grpc.StatusCode, reason: str) -> None:
        super().__init__(message, code, reason)
        self.message = message
        self.code = code
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.message} ({self.reason})"


class ImportFailedError(IngotError):
    """A failed import. `summary` tells how far it durably got."""

    def __init__(self, message: str, code: grpc.StatusCode, reason: str, summary: ImportSummary) -> None:
        super().__init__(message, code, reason)
        self.args += (summary,)
        self.summary = summary


def operation_error(error: pb.OperationError) -> IngotError:
    reason = pb.ErrorReason.Name(error.reason).removeprefix("ERROR_REASON_")
    return IngotError(error.message, _CODES[error.code], reason)


def status_error(failure: Any) -> IngotError:
    """Decodes a grpc.RpcError, whose methods come from classes that differ between grpc and grpc.aio."""
    reason, summary = "OUTCOME_UNKNOWN", None
    for name, value in failure.trailing_metadata() or ():
        if name != "grpc-status-details-bin":
            continue
        for detail in status_pb2.Status.FromString(value).details:
            if detail.Unpack(info := error_details_pb2.ErrorInfo()):
                reason = info.reason
            elif detail.Unpack(progress := pb.ImportRowsResponse()):
                summary = decode_summary(progress)
    if summary is None:
        return IngotError(failure.details(), failure.code(), reason)
    return ImportFailedError(failure.details(), failure.code(), reason, summary)
