package server

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/protoadapt"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// maxStatusBytes leaves room within 4 KiB for the names of the trailers. Stock Java and Python
// clients lose trailers that are much larger.
const maxStatusBytes = 3700

// described is a failure that has been through [backend.Describe] already.
type described struct{ failure *pb.OperationError }

func (d described) Error() string { return d.failure.Message }

// importFailure is a failed import with its account.
type importFailure struct {
	error
	summary *pb.ImportRowsResponse
}

func (f importFailure) Unwrap() error { return f.error }

func describe(err error) *pb.OperationError {
	var known described
	if errors.As(err, &known) {
		return known.failure
	}
	failure := backend.Describe(err)
	failure.Message = err.Error() // with whatever has been wrapped around the cause
	return failure
}

// toStatus is the one way from an error to a gRPC status.
func toStatus(err error) error {
	failure := describe(err)
	message := strings.ToValidUTF8(failure.Message, "\uFFFD")
	details := []protoadapt.MessageV1{
		&errdetails.ErrorInfo{Domain: "ingot", Reason: strings.TrimPrefix(failure.Reason.String(), "ERROR_REASON_")},
	}
	var summary *pb.ImportRowsResponse
	if failed := (importFailure{}); errors.As(err, &failed) {
		summary = proto.CloneOf(failed.summary)
		details = append(details, summary)
	}
	for {
		result, err := status.New(codes.Code(failure.Code), message).WithDetails(details...)
		switch {
		case err != nil:
			return status.Error(codes.Internal, err.Error())
		case trailerBytes(result) <= maxStatusBytes:
			return result.Err()
		case len(summary.GetRejects()) > 0:
			summary.Rejects = summary.Rejects[:len(summary.Rejects)*3/4]
		default:
			message = cutText(message, len(message)*3/4) + "..."
		}
	}
}

// trailerBytes counts the message, which travels percent-encoded, and the whole status in base64.
func trailerBytes(s *status.Status) int {
	size := (proto.Size(s.Proto()) + 2) / 3 * 4
	for _, b := range []byte(s.Message()) {
		if size++; b < ' ' || b > '~' || b == '%' {
			size += 2
		}
	}
	return size
}

// cutText cuts valid UTF-8 to at most limit bytes, between characters.
func cutText(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(limit, len(text))], "")
}

// fail turns a handler's error into a status, and logs it if the fault is the server's. A call that
// succeeds costs the log nothing.
func (s *Server) fail(ctx context.Context, err error) error {
	if code := codes.Code(describe(err).Code); code == codes.Internal || code == codes.Unknown {
		method, _ := grpc.Method(ctx)
		s.logger.Error("a call failed", "method", method, "error", err)
	}
	return toStatus(err)
}
