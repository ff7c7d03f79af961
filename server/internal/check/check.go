// Package check decides whether a decoded request is well formed, whatever the stored data. The scan
// in package wire has already refused unknown fields and enum values, bad UTF-8 and long names.
package check

import (
	"encoding/hex"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// checker keeps the first fault, so that a request's rules read as a plain list.
type checker struct {
	now func() time.Time
	err error
}

func (c *checker) fail(reason pb.ErrorReason, format string, args ...any) {
	if c.err == nil {
		c.err = backend.Errorf(reason, format, args...)
	}
}

func (c *checker) invalid(format string, args ...any) {
	c.fail(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, format, args...)
}

func (c *checker) exceeded(format string, args ...any) {
	c.fail(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED, format, args...)
}

func (c *checker) require(name string, present bool) {
	if !present {
		c.invalid("%s is required", name)
	}
}

func (c *checker) key(key *string) { c.require("key", key != nil) }

func (c *checker) keyAndField(key, field *string) {
	c.key(key)
	c.require("field", field != nil)
}

func (c *checker) keyAndFields(key *string, fields []string) {
	c.key(key)
	c.notEmpty("fields", len(fields))
}

func (c *checker) notEmpty(name string, count int) {
	if count == 0 {
		c.invalid("%s must not be empty", name)
	}
}

func (c *checker) atMost(name string, count, limit int) {
	if count > limit {
		c.exceeded("there are %d %s, and the limit is %d", count, name, limit)
	}
}

func (c *checker) notBoth(first, second string, both bool) {
	if both {
		c.invalid("%s and %s cannot both be set", first, second)
	}
}

func (c *checker) isTrue(name string, value bool) {
	if !value {
		c.invalid("%s must be true", name)
	}
}

func (c *checker) value(name string, value *pb.Value) {
	if value.GetKind() == nil {
		c.invalid("%s needs text or binary, which may be empty", name)
	}
}

func (c *checker) digest(name, digest string) {
	if _, err := hex.DecodeString(digest); err != nil || len(digest) != 16 {
		c.invalid("%s must be 16 hex digits", name)
	}
}

// fieldSet checks the names of a table's columns.
func (c *checker) fieldSet(fields []string) {
	if c.atMost("fields", len(fields), backend.MaxFields); c.err != nil {
		return
	}
	seen := make(map[string]struct{}, len(fields))
	for _, field := range fields {
		if _, repeated := seen[field]; repeated {
			c.invalid("field %s is repeated", backend.Quote(field))
		}
		seen[field] = struct{}{}
	}
}
