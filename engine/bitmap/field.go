package bitmap

import (
	"errors"
	"fmt"

	"github.com/ingotdb/ingot/engine/number"
)

var (
	// ErrFieldType reports a bit field that BITFIELD does not have.
	ErrFieldType = errors.New("invalid bit field type")
	// ErrOffset reports a bit offset of MaxBits or more.
	ErrOffset = errors.New("bit offset is out of range")
)

// FieldKind is what a FieldOp does.
type FieldKind uint8

// BITFIELD's subcommands.
const (
	FieldGet    FieldKind = iota // gives the field
	FieldSet                     // stores Value and gives the old field
	FieldIncrBy                  // adds Value and gives the new field
)

// Overflow is what happens to a result that does not fit its field.
type Overflow uint8

// BITFIELD's OVERFLOW modes.
const (
	Wrap     Overflow = iota // keep the low bits
	Saturate                 // store the nearest value that fits
	Fail                     // leave the field alone
)

// FieldOp is one step of BITFIELD, on a big-endian integer at any bit offset.
type FieldOp struct {
	Kind     FieldKind
	Signed   bool
	Bits     uint8 // 1 to 64 if signed, else 1 to 63
	Offset   uint64
	Value    int64
	Overflow Overflow
}

// FieldResult answers a FieldOp. Failed means that it overflowed under Fail.
type FieldResult struct {
	Value  int64
	Failed bool
}

// Patch is bytes to write at a byte offset.
type Patch struct {
	Offset int64
	Data   []byte
}

// PlanFields works out BITFIELD without changing b. To apply it, call
// Grow(length), then WriteAt for each patch in order. length covers the
// furthest write, even one that fails, and is 0 if every op is a FieldGet.
func (b *Bitmap) PlanFields(ops []FieldOp) (results []FieldResult, patches []Patch, length int64, err error) {
	for _, op := range ops {
		if err := op.check(); err != nil {
			return nil, nil, 0, err
		}
	}
	results = make([]FieldResult, len(ops))
	written := map[int64]byte{} // what later ops must see of earlier ones
	for i, op := range ops {
		from, to := int64(op.Offset/8), int64(op.Offset+uint64(op.Bits)+7)/8
		window := make([]byte, to-from)
		b.AppendRange(window[:0], from, to)
		for j := range window {
			if value, ok := written[from+int64(j)]; ok {
				window[j] = value
			}
		}
		old := op.load(window)
		if op.Kind == FieldGet {
			results[i].Value = old
			continue
		}
		length = max(length, to)
		value, ok := op.next(old)
		switch {
		case !ok:
			results[i].Failed = true
			continue
		case op.Kind == FieldSet:
			results[i].Value = old
		default:
			results[i].Value = value
		}
		op.store(window, value)
		patches = append(patches, Patch{Offset: from, Data: window})
		for j, value := range window {
			written[from+int64(j)] = value
		}
	}
	return results, patches, length, nil
}

func (op FieldOp) check() error {
	switch {
	case op.Kind > FieldIncrBy || op.Overflow > Fail:
		return fmt.Errorf("%w: unknown operation or overflow mode", ErrFieldType)
	case op.Bits < 1 || op.Bits > 64 || op.Bits == 64 && !op.Signed:
		return fmt.Errorf("%w: %d bits; signed fields have 1 to 64, unsigned ones 1 to 63", ErrFieldType, op.Bits)
	case op.Offset >= MaxBits:
		return fmt.Errorf("%w: %d is not below 2^32", ErrOffset, op.Offset)
	case op.Kind != FieldGet && op.Offset+uint64(op.Bits) > MaxBits:
		return fmt.Errorf("%w: %d bits at %d end past 2^32", ErrOffset, op.Bits, op.Offset)
	}
	return nil
}

// next returns what a write leaves in a field that holds old, or false if it fails.
func (op FieldOp) next(old int64) (value int64, ok bool) {
	lowest, highest := int64(0), int64(uint64(1)<<op.Bits-1)
	if op.Signed {
		lowest = -1 << (op.Bits - 1)
		highest = ^lowest
	}
	if op.Kind == FieldSet {
		old = 0
	}
	sum, err := number.AddInt(old, op.Value)
	switch {
	case err == nil && lowest <= sum && sum <= highest:
		return sum, true
	case op.Overflow == Fail:
		return 0, false
	case op.Overflow == Wrap:
		return op.truncate(uint64(old + op.Value)), true
	case op.Value > 0, op.Kind == FieldSet && !op.Signed: // Redis reads an unsigned SET's value as unsigned
		return highest, true
	default:
		return lowest, true
	}
}

// truncate reads the low bits of word as a value of the field's type.
func (op FieldOp) truncate(word uint64) int64 {
	spare := 64 - op.Bits
	if op.Signed {
		return int64(word<<spare) >> spare
	}
	return int64(word << spare >> spare)
}

// load reads the field from the bytes that it touches.
func (op FieldOp) load(window []byte) int64 {
	var word uint64
	for i := range uint64(op.Bits) {
		at := op.Offset%8 + i
		word = word<<1 | uint64(window[at/8]>>(7-at%8)&1)
	}
	return op.truncate(word)
}

func (op FieldOp) store(window []byte, value int64) {
	for i := range uint64(op.Bits) {
		at := op.Offset%8 + uint64(op.Bits) - 1 - i
		shift := 7 - at%8
		window[at/8] = window[at/8]&^(1<<shift) | byte(value>>i&1)<<shift
	}
}
