package valkey

import (
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// deadline is an expiry as the servers take it.
type deadline struct {
	// suffix follows PX, PEXPIRE and HPEXPIRE: nothing for a time from now, or AT.
	suffix, ms string
	// set is false if the expiry is absent, or keeps or removes the deadline.
	set, persist bool
}

// deadlineOf gives false for an expiry out of range, which the engine is left to refuse.
func deadlineOf(expiry *pb.Expiry) (deadline, bool) {
	nowMs := time.Now().UnixMilli()
	atMs, set := backend.DeadlineMs(expiry, nowMs)
	if !set {
		return deadline{persist: expiry.GetPersist()}, true
	}
	if expiry.GetAt() != nil {
		return deadline{suffix: "AT", ms: decimal(max(atMs, 1)), set: true}, atMs <= backend.MaxDeadlineMs
	}
	return deadline{ms: decimal(atMs - nowMs), set: true}, atMs <= backend.MaxDeadlineMs
}

// onKey is the commands, if any, that give a key the deadline.
func (d deadline) onKey(key string, conditions ...string) []command {
	switch {
	case d.set:
		return []command{append(command{"PEXPIRE" + d.suffix, key, d.ms}, conditions...)}
	case d.persist:
		return []command{{"PERSIST", key}}
	}
	return nil
}

var conditionWords = map[pb.ExpireCondition][]string{
	pb.ExpireCondition_EXPIRE_CONDITION_IF_NONE:            {"NX"},
	pb.ExpireCondition_EXPIRE_CONDITION_IF_SET:             {"XX"},
	pb.ExpireCondition_EXPIRE_CONDITION_IF_LATER:           {"GT"},
	pb.ExpireCondition_EXPIRE_CONDITION_IF_EARLIER:         {"LT"},
	pb.ExpireCondition_EXPIRE_CONDITION_IF_SET_AND_EARLIER: {"XX", "LT"},
}

// lifetime joins the replies to PEXPIRETIME and PTTL, or to their forms for fields.
func lifetime(at, ttl reply) *pb.Lifetime {
	atMs := min(integer(at), backend.MaxDeadlineMs)
	return backend.NewLifetime(nil, atMs != -2, max(atMs, 0), integer(at)-integer(ttl))
}

func ifNone(wanted bool) []string {
	if wanted {
		return conditionWords[pb.ExpireCondition_EXPIRE_CONDITION_IF_NONE]
	}
	return nil
}
