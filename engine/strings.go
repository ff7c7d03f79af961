package engine

import (
	"bytes"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/ingotdb/ingot/engine/number"
	"github.com/ingotdb/ingot/engine/raw"
)

// openString is a string during one command. A missing key is an empty string.
type openString struct {
	place
}

func (tx *Tx) openString(s *openString, key string) error {
	tx.locate(&s.place, key)
	if isHash(&s.Record) {
		return ErrWrongType
	}
	return nil
}

func (s *openString) length() int64 {
	if s.Kind == kindChunked {
		return s.value().bits.Len()
	}
	return int64(len(s.Payload))
}

func (s *openString) appendRange(dst []byte, from, to int64) []byte {
	if s.Kind == kindChunked {
		return s.value().bits.AppendRange(dst, from, to)
	}
	return append(dst, s.Payload[from:to]...)
}

func (s *openString) equals(other []byte) bool {
	if !s.Exists() || s.length() != int64(len(other)) {
		return false
	}
	if s.Kind == kindInline {
		return bytes.Equal(s.Payload, other)
	}
	return bytes.Equal(s.appendRange(nil, 0, s.length()), other)
}

func (s *openString) digest() uint64 {
	if s.Kind == kindInline {
		return xxh3.Hash(s.Payload)
	}
	hasher := xxh3.New()
	_, _ = s.value().bits.WriteTo(hasher) // A hasher never fails.
	return hasher.Sum64()
}

// numberText returns the value to be parsed as a number, cut where no number could be that long.
func (s *openString) numberText() []byte {
	switch {
	case !s.Exists():
		return zeroText
	case s.Kind == kindInline:
		return s.Payload
	}
	return s.appendRange(nil, 0, min(s.length(), maxInlineBytes))
}

func (tx *Tx) keepRange(s *openString, from, to int64) ([]byte, error) {
	room, err := tx.room(int(to - from))
	if err != nil {
		return nil, err
	}
	return s.appendRange(room, from, to), nil
}

// keepString copies a whole value out of the store; it is nil for a missing key.
func (tx *Tx) keepString(s *openString) ([]byte, error) {
	if !s.Exists() {
		return nil, nil
	}
	return tx.keepRange(s, 0, s.length())
}

// stringEffect stores a value, unless its deadline has passed.
func stringEffect(key, value []byte, deadline int64) effect {
	if deadline == deadlinePassed {
		return deadlineEffect(key, deadline)
	}
	return effect{op: opString, key: key, data: value, deadline: deadline}
}

// Test is the kind of a Condition.
type Test uint8

// The tests. The negative ones hold for a missing key.
const (
	Unconditional Test = iota
	IfMissing
	IfExists
	IfEqual
	IfNotEqual
	IfDigestEqual
	IfDigestNotEqual
)

// Condition is a test of a key's string value.
type Condition struct {
	Test   Test
	Value  []byte
	Digest uint64
}

func (c *Condition) holds(s *openString) (bool, error) {
	if c.Test >= IfEqual && isHash(&s.Record) {
		return false, ErrWrongType
	}
	switch c.Test {
	case IfMissing, IfExists:
		return s.Exists() == (c.Test == IfExists), nil
	case IfEqual, IfNotEqual:
		return s.equals(c.Value) == (c.Test == IfEqual), nil
	case IfDigestEqual, IfDigestNotEqual:
		return (s.Exists() && s.digest() == c.Digest) == (c.Test == IfDigestEqual), nil
	}
	return true, nil
}

// Holds tests a condition.
func (tx *Tx) Holds(key string, condition Condition) (bool, error) {
	var s openString
	tx.locate(&s.place, key)
	return condition.holds(&s)
}

// SetOptions are the options of Set.
type SetOptions struct {
	// Expiry removes the key's deadline, by default.
	Expiry    Expiry
	Condition Condition
	// ReturnPrevious asks for the old value, whether or not the new one is written.
	ReturnPrevious bool
}

// Set stores a string, replacing a value of any type.
func (tx *Tx) Set(key string, value []byte, options SetOptions) (written bool, previous []byte, err error) {
	deadline, err := tx.resolve(options.Expiry.or(NoDeadline()))
	if err != nil {
		return false, nil, err
	}
	if len(value) > MaxStringBytes {
		return false, nil, errStringTooLong
	}
	var s openString
	if err = tx.openString(&s, key); options.ReturnPrevious {
		if err == nil {
			previous, err = tx.keepString(&s)
		}
		if err != nil {
			return false, nil, err
		}
	}
	if holds, err := options.Condition.holds(&s); err != nil || !holds {
		return false, previous, err
	}
	e := stringEffect(s.key, value, keptOr(deadline, s.Deadline))
	_, err = tx.writeAt(&s.place, &e)
	return err == nil, previous, err
}

// MSet stores several strings, or none unless every key passes the test, which is of existence.
func (tx *Tx) MSet(keys []string, values [][]byte, expiry Expiry, test Test) (written bool, err error) {
	deadline, err := tx.resolve(expiry.or(NoDeadline()))
	if err != nil {
		return false, err
	}
	effects := make([]effect, len(keys))
	var s openString
	for i, key := range keys {
		if len(values[i]) > MaxStringBytes {
			return false, errStringTooLong
		}
		tx.locate(&s.place, key)
		if holds, err := (&Condition{Test: test}).holds(&s); err != nil || !holds {
			return false, err
		}
		effects[i] = stringEffect(s.key, values[i], keptOr(deadline, s.Deadline))
	}
	err = tx.write(effects...)
	return err == nil, err
}

// Get returns a string, or nil.
func (tx *Tx) Get(key string) ([]byte, error) { return tx.GetEx(key, Expiry{}) }

// GetEx returns a string, or nil, and applies an expiry to it. One that has passed deletes it.
func (tx *Tx) GetEx(key string, expiry Expiry) ([]byte, error) {
	deadline, err := tx.resolve(expiry)
	if err != nil {
		return nil, err
	}
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return nil, err
	}
	value, err := tx.keepString(&s)
	if value != nil && keptOr(deadline, s.Deadline) != s.Deadline {
		err = tx.write(deadlineEffect(s.key, deadline))
	}
	return value, err
}

// DelEx deletes a key if a condition holds.
func (tx *Tx) DelEx(key string, condition Condition) (deleted bool, err error) {
	var s openString
	tx.locate(&s.place, key)
	if holds, err := condition.holds(&s); err != nil || !holds || !s.Exists() {
		return false, err
	}
	err = tx.write(deadlineEffect(s.key, deadlinePassed))
	return err == nil, err
}

// StrLen returns a string's length in bytes.
func (tx *Tx) StrLen(key string) (int64, error) {
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return 0, err
	}
	return s.length(), nil
}

// Digest returns the XXH3-64 of a string.
func (tx *Tx) Digest(key string) (digest uint64, exists bool, err error) {
	var s openString
	if err := tx.openString(&s, key); err != nil || !s.Exists() {
		return 0, false, err
	}
	return s.digest(), true, nil
}

// GetRange returns the bytes from start to end inclusive. Negative indexes count from the end.
func (tx *Tx) GetRange(key string, start, end int64) ([]byte, error) {
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return nil, err
	}
	from, to := number.Range(start, end, s.length())
	return tx.keepRange(&s, from, to)
}

// SetRange overwrites bytes, padding with zeros, and returns the length. With no bytes it does nothing.
func (tx *Tx) SetRange(key string, offset uint64, data []byte) (int64, error) {
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return 0, err
	}
	if len(data) == 0 {
		return s.length(), nil
	}
	return tx.patch(&s, offset, data)
}

// Append adds bytes to the end of a string, and returns the length.
func (tx *Tx) Append(key string, data []byte) (int64, error) {
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return 0, err
	}
	return tx.patch(&s, uint64(s.length()), data)
}

func (tx *Tx) patch(s *openString, offset uint64, data []byte) (int64, error) {
	if offset > MaxStringBytes || offset+uint64(len(data)) > MaxStringBytes {
		return 0, errStringTooLong
	}
	length := max(s.length(), int64(offset)+int64(len(data)))
	_, err := tx.writeAt(&s.place, &effect{op: opPatch, arg: offset, data: data})
	return length, err
}

// CounterExpiry says what an increment does to the key's deadline. By default it keeps it.
type CounterExpiry struct {
	Expiry Expiry
	// OnlyIfNone leaves a deadline that is there already.
	OnlyIfNone bool
}

// IncrBy adds to an integer. Without bounds an overflow is an error; past bounds, nothing changes.
func (tx *Tx) IncrBy(key string, increment int64, bounds *number.IntBounds, expiry CounterExpiry) (sum, added int64, err error) {
	err = tx.updateCounter(key, expiry, func(old []byte) (_ []byte, err error) {
		applied := true
		if sum, err = number.ParseInt(old); err != nil {
			return nil, err
		}
		if added = increment; bounds == nil {
			sum, err = number.AddInt(sum, increment)
		} else {
			sum, added, applied, err = bounds.Add(sum, increment)
		}
		if err != nil || !applied {
			return nil, err
		}
		return strconv.AppendInt(tx.digits[:0], sum, 10), nil
	})
	return sum, added, err
}

// IncrByFloat is IncrBy for decimal numbers.
func (tx *Tx) IncrByFloat(key string, increment number.Float, bounds *number.FloatBounds, expiry CounterExpiry) (sum string, added number.Float, err error) {
	err = tx.updateCounter(key, expiry, func(old []byte) ([]byte, error) {
		n, err := number.ParseFloat(raw.String(old))
		if err != nil {
			return nil, err
		}
		applied := true
		if added = increment; bounds == nil {
			n, err = n.Add(increment)
		} else {
			n, added, applied, err = bounds.Add(n, increment)
		}
		if err != nil {
			return nil, err
		}
		if sum = n.String(); !applied {
			return nil, nil
		}
		return raw.Bytes(sum), nil
	})
	return sum, added, err
}

// updateCounter replaces a number, which is 0 if the key is missing, unless update returns nil.
func (tx *Tx) updateCounter(key string, expiry CounterExpiry, update func(old []byte) ([]byte, error)) error {
	deadline, err := tx.resolve(expiry.Expiry)
	if err != nil {
		return err
	}
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return err
	}
	updated, err := update(s.numberText())
	if err != nil || updated == nil {
		return err
	}
	if expiry.OnlyIfNone && s.Deadline != 0 {
		deadline = deadlineKept
	}
	e := stringEffect(s.key, updated, keptOr(deadline, s.Deadline))
	_, err = tx.writeAt(&s.place, &e)
	return err
}
