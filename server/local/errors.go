package local

import (
	"errors"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/number"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// The first match counts: an unknown outcome also wraps the failure that caused it.
var reasons = []struct {
	cause  error
	reason pb.ErrorReason
}{
	{engine.ErrOutcomeUnknown, pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN},
	{engine.ErrWrongType, pb.ErrorReason_ERROR_REASON_WRONG_TYPE},
	{engine.ErrNoSuchKey, pb.ErrorReason_ERROR_REASON_NOT_FOUND},
	{engine.ErrInvalid, pb.ErrorReason_ERROR_REASON_INVALID_REQUEST},
	{engine.ErrBadExpiry, pb.ErrorReason_ERROR_REASON_INVALID_EXPIRY},
	{engine.ErrLimit, pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED},
	{engine.ErrOutOfMemory, pb.ErrorReason_ERROR_REASON_OUT_OF_MEMORY},
	{engine.ErrMemoryOnly, pb.ErrorReason_ERROR_REASON_UNSUPPORTED},
	{engine.ErrDiskFull, pb.ErrorReason_ERROR_REASON_DISK_FULL},
	{engine.ErrStorageFailed, pb.ErrorReason_ERROR_REASON_STORAGE_FAILED},
	{engine.ErrClosed, pb.ErrorReason_ERROR_REASON_NOT_APPLIED},
	{number.ErrNotInteger, pb.ErrorReason_ERROR_REASON_NOT_AN_INTEGER},
	{number.ErrNotFloat, pb.ErrorReason_ERROR_REASON_NOT_A_FLOAT},
	{number.ErrOverflow, pb.ErrorReason_ERROR_REASON_OVERFLOW},
	{number.ErrNotFinite, pb.ErrorReason_ERROR_REASON_OVERFLOW},
	{number.ErrBounds, pb.ErrorReason_ERROR_REASON_INVALID_REQUEST},
	{bitmap.ErrDamaged, pb.ErrorReason_ERROR_REASON_DAMAGED_PAYLOAD},
	{bitmap.ErrTooLarge, pb.ErrorReason_ERROR_REASON_OUT_OF_MEMORY},
	{bitmap.ErrOffset, pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED},
	{bitmap.ErrFieldType, pb.ErrorReason_ERROR_REASON_INVALID_REQUEST},
	{bitmap.ErrOperands, pb.ErrorReason_ERROR_REASON_INVALID_REQUEST},
}

// translate gives an engine error its reason. Other errors pass through.
func translate(err error) error {
	if err == nil {
		return nil
	}
	for _, known := range reasons {
		if errors.Is(err, known.cause) {
			return &backend.Error{Reason: known.reason, Message: err.Error()}
		}
	}
	return err
}

// namingKey says which key is of the wrong type.
func namingKey(err error, key string) error {
	if errors.Is(err, engine.ErrWrongType) {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_WRONG_TYPE, "key %s holds another type", backend.Quote(key))
	}
	return err
}

// failure is the result of an operation on keys that failed.
func failure(err error, keys []string) *pb.Result {
	if len(keys) == 1 {
		err = namingKey(err, keys[0])
	}
	return backend.Failure(translate(err))
}
