package valkey

import (
	"strings"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// firstError is the first error among replies, in Ingot's terms.
func firstError(replies []reply) error {
	for i := range replies {
		if err := replies[i].Error(); err != nil && !replies[i].IsNil() {
			return translate(err.Error())
		}
	}
	return nil
}

// knownErrors gives the reason for a server's error that holds some text. The first match counts.
var knownErrors = []struct {
	text    string
	reason  pb.ErrorReason
	message string
}{
	{"NOPERM", pb.ErrorReason_ERROR_REASON_PERMISSION_DENIED, "the backend's access rules refuse Ingot's user this key or command"},
	{"WRONGTYPE", pb.ErrorReason_ERROR_REASON_WRONG_TYPE, "the key holds another type"},
	{"OOM command", pb.ErrorReason_ERROR_REASON_OUT_OF_MEMORY, "the write would pass the backend's maxmemory"},
	{"MISCONF", pb.ErrorReason_ERROR_REASON_DISK_FULL, "the backend takes no writes while it cannot write to its disk"},
	{"not an integer", pb.ErrorReason_ERROR_REASON_NOT_AN_INTEGER, "the value is not an integer or is out of range"},
	{"would overflow", pb.ErrorReason_ERROR_REASON_OVERFLOW, "the increment would overflow a 64-bit integer"},
	{"NaN or Infinity", pb.ErrorReason_ERROR_REASON_OVERFLOW, "the increment would produce NaN or Infinity"},
	{"float", pb.ErrorReason_ERROR_REASON_NOT_A_FLOAT, "the value is not a valid float"},
	{"invalid expire time", pb.ErrorReason_ERROR_REASON_INVALID_EXPIRY, "the expiry is out of range"},
	{"exceeds maximum allowed size", pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED, "the string would pass the limit of 512 MiB"},
	{"no such key", pb.ErrorReason_ERROR_REASON_NOT_FOUND, "there is no such key"},
	{"objects are the same", pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "the source and the destination are the same key"},
}

// translate turns a server's error into Ingot's.
func translate(message string) error {
	if isPassing(message) {
		return notApplied("the backend refused for now: %.200s", message)
	}
	for _, known := range knownErrors {
		if strings.Contains(message, known.text) {
			return &backend.Error{Reason: known.reason, Message: known.message}
		}
	}
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_INTERNAL, "the backend answered: %.200s", message)
}

// isPassing reports whether an error says that the command did not run, and may work later or elsewhere.
func isPassing(message string) bool {
	code, _, _ := strings.Cut(strings.TrimPrefix(message, "EXECABORT Transaction discarded because of: "), " ")
	switch code {
	case "MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN", "LOADING", "BUSY", "MASTERDOWN", "READONLY", "NOREPLICAS":
		return true
	}
	return false
}

func notApplied(format string, args ...any) error {
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_NOT_APPLIED, format, args...)
}

func outcomeUnknown(format string, args ...any) error {
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN, format, args...)
}

func crossSlot(a, b string) error {
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_CROSS_SLOT,
		"keys %s and %s lie in different cluster slots, so no atomic step can reach both: give them the same hash tag, as in {dau}:1 and {dau}:2",
		backend.Quote(a), backend.Quote(b))
}
