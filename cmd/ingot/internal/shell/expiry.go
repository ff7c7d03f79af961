package shell

import (
	"math"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// timeForm is one of Redis's four ways to write a deadline.
type timeForm struct {
	unitMs   int64
	absolute bool
}

var (
	seconds      = timeForm{unitMs: 1000}
	milliseconds = timeForm{unitMs: 1}
	unixSeconds  = timeForm{unitMs: 1000, absolute: true}
	unixMs       = timeForm{unitMs: 1, absolute: true}

	timeOptions = map[string]timeForm{"EX": seconds, "PX": milliseconds, "EXAT": unixSeconds, "PXAT": unixMs}
)

const timeUsage = "EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds"

func (a *arguments) asExpiry(word string, form timeForm) *pb.Expiry {
	count := a.asInteger(word)
	if count > math.MaxInt64/form.unitMs || count < math.MinInt64/form.unitMs {
		a.failf("expiry %d is out of range", count)
	}
	// All negative times mean the same, and the lowest would not be a valid Duration or Timestamp.
	ms := max(count, -1) * form.unitMs
	if form.absolute {
		return &pb.Expiry{Kind: &pb.Expiry_At{At: timestamppb.New(time.UnixMilli(ms))}}
	}
	return &pb.Expiry{Kind: &pb.Expiry_Ttl{Ttl: &durationpb.Duration{Seconds: ms / 1000, Nanos: int32(ms % 1000 * 1e6)}}}
}

// expiryOption gives the expiry among the options read, or nil.
func (a *arguments) expiryOption() *pb.Expiry {
	for name, word := range a.options {
		if form, isTime := timeOptions[name]; isTime {
			return a.asExpiry(word, form)
		}
	}
	switch {
	case a.has("KEEPTTL"):
		return &pb.Expiry{Kind: &pb.Expiry_Keep{Keep: true}}
	case a.has("PERSIST"):
		return &pb.Expiry{Kind: &pb.Expiry_Persist{Persist: true}}
	}
	return nil
}

// expireCondition gives the condition among the options read.
func (a *arguments) expireCondition() pb.ExpireCondition {
	switch {
	case a.has("NX"):
		if len(a.options) > 1 {
			a.failUsage("NX cannot go with another condition")
		}
		return pb.ExpireCondition_EXPIRE_CONDITION_IF_NONE
	case a.has("GT"): // implies XX, since no deadline counts as the latest
		return pb.ExpireCondition_EXPIRE_CONDITION_IF_LATER
	case a.has("LT") && a.has("XX"):
		return pb.ExpireCondition_EXPIRE_CONDITION_IF_SET_AND_EARLIER
	case a.has("LT"):
		return pb.ExpireCondition_EXPIRE_CONDITION_IF_EARLIER
	case a.has("XX"):
		return pb.ExpireCondition_EXPIRE_CONDITION_IF_SET
	}
	return pb.ExpireCondition_EXPIRE_CONDITION_UNSPECIFIED
}

// keyTime reports a key's lifetime. Redis rounds it to the nearest unit.
func (f timeForm) keyTime(lifetime *pb.Lifetime) Reply { return f.report(lifetime, f.unitMs/2) }

// fieldTime reports a field's lifetime. Redis rounds it up.
func (f timeForm) fieldTime(lifetime *pb.Lifetime) Reply { return f.report(lifetime, f.unitMs-1) }

func (f timeForm) report(lifetime *pb.Lifetime, roundingMs int64) Reply {
	switch lifetime.GetState() {
	case pb.LifetimeState_LIFETIME_STATE_MISSING:
		return Integer(-2)
	case pb.LifetimeState_LIFETIME_STATE_PERSISTENT:
		return Integer(-1)
	}
	// Not AsDuration, which stops at 292 years.
	ms := lifetime.GetTtl().GetSeconds()*1000 + int64(lifetime.GetTtl().GetNanos())/1e6
	if f.absolute {
		ms = lifetime.GetAt().AsTime().UnixMilli()
	}
	return Integer((ms + roundingMs) / f.unitMs)
}

// fieldOutcomes gives Redis's code for each outcome. HEXPIRE and HPERSIST differ in the one for
// "unchanged".
func fieldOutcomes(outcomes []pb.ExpireOutcome, unchanged Integer) Reply {
	return arrayOf(outcomes, func(outcome pb.ExpireOutcome) Reply {
		switch outcome {
		case pb.ExpireOutcome_EXPIRE_OUTCOME_MISSING:
			return Integer(-2)
		case pb.ExpireOutcome_EXPIRE_OUTCOME_UPDATED:
			return Integer(1)
		case pb.ExpireOutcome_EXPIRE_OUTCOME_DELETED:
			return Integer(2)
		}
		return unchanged
	})
}

func keyOutcome(outcome pb.ExpireOutcome) Reply {
	return oneIf(outcome == pb.ExpireOutcome_EXPIRE_OUTCOME_UPDATED || outcome == pb.ExpireOutcome_EXPIRE_OUTCOME_DELETED)
}
