package check

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// sign is the least that a time may be.
type sign uint8

const (
	positive sign = iota
	notNegative
	anySign
)

// RowDeadlineMs returns the deadline that an import's expiry gives, counting a TTL from baseMs.
func RowDeadlineMs(expiry *pb.Expiry, baseMs int64) (int64, error) {
	c := checker{now: func() time.Time { return time.UnixMilli(baseMs) }}
	if c.deadline("key_expiry", expiry, positive); c.err != nil {
		return 0, c.err
	}
	deadlineMs, _ := backend.DeadlineMs(expiry, baseMs)
	return deadlineMs, nil
}

func (c *checker) badExpiry(format string, args ...any) {
	c.fail(pb.ErrorReason_ERROR_REASON_INVALID_EXPIRY, format, args...)
}

// expiry checks an optional expiry of any kind.
func (c *checker) expiry(name string, expiry *pb.Expiry, least sign) {
	if expiry == nil {
		return
	}
	switch kind := expiry.Kind.(type) {
	case *pb.Expiry_Ttl:
		c.ttl(name, kind.Ttl, least)
	case *pb.Expiry_At:
		c.at(name, kind.At, least)
	default:
		if !expiry.GetKeep() && !expiry.GetPersist() {
			c.badExpiry("%s is empty: give a ttl or an at, or set keep or persist to true", name)
		}
	}
}

// deadline checks an expiry that must name a time.
func (c *checker) deadline(name string, expiry *pb.Expiry, least sign) {
	if expiry.GetTtl() == nil && expiry.GetAt() == nil {
		c.badExpiry("%s needs a ttl or an at", name)
	}
	c.expiry(name, expiry, least)
}

func (c *checker) ttl(name string, ttl *durationpb.Duration, least sign) {
	if !ttl.IsValid() {
		c.badExpiry("the ttl of %s is missing or not a valid duration", name)
		return
	}
	ms := backend.Milliseconds(ttl)
	if ttl.GetNanos() < 0 {
		ms = min(ms, -1)
	}
	c.within("ttl", name, ms, c.now().UnixMilli()+ms, least)
}

func (c *checker) at(name string, at *timestamppb.Timestamp, least sign) {
	if !at.IsValid() {
		c.badExpiry("the at of %s is not a valid timestamp", name)
		return
	}
	ms := at.AsTime().UnixMilli()
	c.within("at", name, ms, ms, least)
}

func (c *checker) within(part, name string, ms, deadlineMs int64, least sign) {
	switch {
	case least == positive && ms <= 0:
		c.badExpiry("the %s of %s must be positive", part, name)
	case least == notNegative && ms < 0:
		c.badExpiry("the %s of %s must not be negative", part, name)
	case deadlineMs > backend.MaxDeadlineMs:
		c.badExpiry("the %s of %s ends past the limit of 2^46-1 ms after 1970", part, name)
	}
}
