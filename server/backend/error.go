package backend

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"google.golang.org/grpc/codes"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Error is a failure that the caller is told about.
type Error struct {
	Reason pb.ErrorReason
	// Message names the cause. It never holds a stored value.
	Message string
}

// Errorf makes an Error.
func Errorf(reason pb.ErrorReason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

var codeOfReason = map[pb.ErrorReason]codes.Code{
	pb.ErrorReason_ERROR_REASON_INVALID_REQUEST:   codes.InvalidArgument,
	pb.ErrorReason_ERROR_REASON_UNKNOWN_FIELD:     codes.InvalidArgument,
	pb.ErrorReason_ERROR_REASON_INVALID_EXPIRY:    codes.InvalidArgument,
	pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED:    codes.InvalidArgument,
	pb.ErrorReason_ERROR_REASON_DAMAGED_PAYLOAD:   codes.InvalidArgument,
	pb.ErrorReason_ERROR_REASON_WRONG_TYPE:        codes.FailedPrecondition,
	pb.ErrorReason_ERROR_REASON_NOT_AN_INTEGER:    codes.FailedPrecondition,
	pb.ErrorReason_ERROR_REASON_NOT_A_FLOAT:       codes.FailedPrecondition,
	pb.ErrorReason_ERROR_REASON_OVERFLOW:          codes.OutOfRange,
	pb.ErrorReason_ERROR_REASON_NOT_FOUND:         codes.NotFound,
	pb.ErrorReason_ERROR_REASON_REPLY_TOO_LARGE:   codes.OutOfRange,
	pb.ErrorReason_ERROR_REASON_OUT_OF_MEMORY:     codes.ResourceExhausted,
	pb.ErrorReason_ERROR_REASON_DISK_FULL:         codes.ResourceExhausted,
	pb.ErrorReason_ERROR_REASON_NOT_APPLIED:       codes.Unavailable,
	pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN:   codes.Unknown,
	pb.ErrorReason_ERROR_REASON_STORAGE_FAILED:    codes.FailedPrecondition,
	pb.ErrorReason_ERROR_REASON_CROSS_SLOT:        codes.FailedPrecondition,
	pb.ErrorReason_ERROR_REASON_UNAUTHENTICATED:   codes.Unauthenticated,
	pb.ErrorReason_ERROR_REASON_PERMISSION_DENIED: codes.PermissionDenied,
	pb.ErrorReason_ERROR_REASON_NOT_PREPARED:      codes.FailedPrecondition,
	pb.ErrorReason_ERROR_REASON_TOO_MANY_REJECTS:  codes.InvalidArgument,
	pb.ErrorReason_ERROR_REASON_IMPORT_EXISTS:     codes.AlreadyExists,
	pb.ErrorReason_ERROR_REASON_IMPORT_MISMATCH:   codes.FailedPrecondition,
	pb.ErrorReason_ERROR_REASON_IMPORT_CANCELLED:  codes.Aborted,
	pb.ErrorReason_ERROR_REASON_UNSUPPORTED:       codes.Unimplemented,
	pb.ErrorReason_ERROR_REASON_INTERNAL:          codes.Internal,
}

// Describe is the one mapping from an error to the code, reason and message that callers see.
func Describe(err error) *pb.OperationError {
	var known *Error
	switch {
	case errors.As(err, &known):
		return &pb.OperationError{Code: int32(codeOfReason[known.Reason]), Reason: known.Reason, Message: known.Message}
	case errors.Is(err, context.DeadlineExceeded):
		return &pb.OperationError{Code: int32(codes.DeadlineExceeded), Reason: pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN, Message: err.Error()}
	case errors.Is(err, context.Canceled):
		return &pb.OperationError{Code: int32(codes.Canceled), Reason: pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN, Message: err.Error()}
	}
	return &pb.OperationError{Code: int32(codes.Internal), Reason: pb.ErrorReason_ERROR_REASON_INTERNAL, Message: err.Error()}
}

// Failure is the result of an operation that failed.
func Failure(err error) *pb.Result {
	return &pb.Result{Kind: &pb.Result_Error{Error: Describe(err)}}
}

// Quote makes a key or field name fit for a message: escaped, and cut to 128 bytes.
func Quote(name string) string {
	const maxBytes = 128
	if len(name) > maxBytes {
		return strconv.Quote(name[:maxBytes]) + "..."
	}
	return strconv.Quote(name)
}
