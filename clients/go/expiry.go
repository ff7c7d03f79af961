package ingot

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Expiry says what happens to the deadline of a key or field. The zero Expiry asks for nothing.
type Expiry struct{ proto *pb.Expiry }

// TTL expires that long from now.
func TTL(d time.Duration) Expiry {
	return Expiry{&pb.Expiry{Kind: &pb.Expiry_Ttl{Ttl: durationpb.New(d)}}}
}

// At expires at a time.
func At(t time.Time) Expiry {
	return Expiry{&pb.Expiry{Kind: &pb.Expiry_At{At: timestamppb.New(t)}}}
}

// KeepTTL leaves the deadline as it is.
func KeepTTL() Expiry { return Expiry{&pb.Expiry{Kind: &pb.Expiry_Keep{Keep: true}}} }

// NoTTL removes the deadline.
func NoTTL() Expiry { return Expiry{&pb.Expiry{Kind: &pb.Expiry_Persist{Persist: true}}} }

// ExpireCondition says when a new deadline is taken. No deadline counts as infinitely late.
type ExpireCondition = pb.ExpireCondition

// The conditions of Expire and HExpire.
const (
	Always             = pb.ExpireCondition_EXPIRE_CONDITION_UNSPECIFIED
	IfNoTTL            = pb.ExpireCondition_EXPIRE_CONDITION_IF_NONE
	IfHasTTL           = pb.ExpireCondition_EXPIRE_CONDITION_IF_SET
	IfLater            = pb.ExpireCondition_EXPIRE_CONDITION_IF_LATER
	IfEarlier          = pb.ExpireCondition_EXPIRE_CONDITION_IF_EARLIER
	IfHasTTLAndEarlier = pb.ExpireCondition_EXPIRE_CONDITION_IF_SET_AND_EARLIER
)

// ExpireOutcome is what a change of deadline did to one key or field.
type ExpireOutcome = pb.ExpireOutcome

// The outcomes of a change of deadline.
const (
	ExpireMissing   = pb.ExpireOutcome_EXPIRE_OUTCOME_MISSING
	ExpireUnchanged = pb.ExpireOutcome_EXPIRE_OUTCOME_UNCHANGED
	ExpireUpdated   = pb.ExpireOutcome_EXPIRE_OUTCOME_UPDATED
	ExpireDeleted   = pb.ExpireOutcome_EXPIRE_OUTCOME_DELETED
)

// Lifetime is how long a key or field has left. TTL and At are zero unless it Expires.
type Lifetime struct {
	Exists, Expires bool
	TTL             time.Duration
	At              time.Time
}

func lifetimeOf(l *pb.Lifetime) Lifetime {
	if l.GetState() != pb.LifetimeState_LIFETIME_STATE_EXPIRING {
		return Lifetime{Exists: l.GetState() == pb.LifetimeState_LIFETIME_STATE_PERSISTENT}
	}
	return Lifetime{Exists: true, Expires: true, TTL: l.GetTtl().AsDuration(), At: l.GetAt().AsTime()}
}
