package ingot

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Reason is why a call failed. Test for one with errors.Is(err, ingot.ErrWrongType).
type Reason string

// The reasons, which proto/ingot/v1/errors.proto explains. All but ErrOutcomeUnknown and ErrInternal
// mean that the failed operation changed nothing.
const (
	ErrInvalidRequest   Reason = "INVALID_REQUEST"
	ErrUnknownField     Reason = "UNKNOWN_FIELD"
	ErrInvalidExpiry    Reason = "INVALID_EXPIRY"
	ErrLimitExceeded    Reason = "LIMIT_EXCEEDED"
	ErrDamagedPayload   Reason = "DAMAGED_PAYLOAD"
	ErrWrongType        Reason = "WRONG_TYPE"
	ErrNotAnInteger     Reason = "NOT_AN_INTEGER"
	ErrNotAFloat        Reason = "NOT_A_FLOAT"
	ErrOverflow         Reason = "OVERFLOW"
	ErrNotFound         Reason = "NOT_FOUND"
	ErrReplyTooLarge    Reason = "REPLY_TOO_LARGE"
	ErrOutOfMemory      Reason = "OUT_OF_MEMORY"
	ErrDiskFull         Reason = "DISK_FULL"
	ErrNotApplied       Reason = "NOT_APPLIED"
	ErrOutcomeUnknown   Reason = "OUTCOME_UNKNOWN"
	ErrStorageFailed    Reason = "STORAGE_FAILED"
	ErrCrossSlot        Reason = "CROSS_SLOT"
	ErrUnauthenticated  Reason = "UNAUTHENTICATED"
	ErrPermissionDenied Reason = "PERMISSION_DENIED"
	ErrNotPrepared      Reason = "NOT_PREPARED"
	ErrTooManyRejects   Reason = "TOO_MANY_REJECTS"
	ErrImportExists     Reason = "IMPORT_EXISTS"
	ErrImportMismatch   Reason = "IMPORT_MISMATCH"
	ErrImportCancelled  Reason = "IMPORT_CANCELLED"
	ErrUnsupported      Reason = "UNSUPPORTED"
	ErrInternal         Reason = "INTERNAL"
)

func (r Reason) Error() string { return string(r) }

// Error is a failed call.
type Error struct {
	Code codes.Code
	// Reason is empty when the failure is not the server's, such as a refused connection.
	Reason  Reason
	Message string

	status *status.Status
}

func (e *Error) Error() string { return e.Message }

// Is matches the error's reason, and the context's errors for a call that ran out of time or was cancelled.
func (e *Error) Is(target error) bool {
	return target == error(e.Reason) ||
		target == context.DeadlineExceeded && e.Code == codes.DeadlineExceeded ||
		target == context.Canceled && e.Code == codes.Canceled
}

// GRPCStatus lets package status read the error.
func (e *Error) GRPCStatus() *status.Status {
	if e.status != nil {
		return e.status
	}
	return status.New(e.Code, e.Message)
}

// AsError turns the error of a generated stub into an [*Error]. Other errors, and nil, pass through.
func AsError(err error) error {
	if _, typed := errors.AsType[*Error](err); typed || err == nil {
		return err
	}
	s, ok := status.FromError(err)
	if !ok {
		return err
	}
	typed := &Error{Code: s.Code(), Message: s.Message(), status: s}
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.GetDomain() == "ingot" {
			typed.Reason = Reason(info.GetReason())
		}
	}
	return typed
}

func operationError(e *pb.OperationError) *Error {
	reason := strings.TrimPrefix(e.GetReason().String(), "ERROR_REASON_")
	return &Error{Code: codes.Code(e.GetCode()), Reason: Reason(reason), Message: e.GetMessage()}
}

// refusal is the error of a request that was never sent.
func refusal(reason Reason, format string, args ...any) error {
	return &Error{Code: codes.InvalidArgument, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func checkNames(names ...string) error {
	for _, name := range names {
		if !utf8.ValidString(name) {
			return refusal(ErrInvalidRequest, "the name %.128q is not UTF-8", name)
		}
	}
	return nil
}
