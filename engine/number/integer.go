// Package number holds Redis's rules for numbers kept as text: which spellings
// parse, how sums round and overflow, and how indexes select a range.
package number

import (
	"errors"
	"math"
)

var (
	// ErrNotInteger reports text that is not a canonical signed 64-bit integer.
	ErrNotInteger = errors.New("value is not an integer or is out of range")
	// ErrOverflow reports an integer result that does not fit in 64 bits.
	ErrOverflow = errors.New("increment would overflow a 64-bit integer")
)

// maxDigits is the length of the longest int64. That many digits cannot wrap a uint64.
const maxDigits = 19

// ParseInt accepts only the text that strconv.FormatInt produces: no plus sign,
// leading zero, space or "-0". It does not allocate.
func ParseInt[T ~string | ~[]byte](text T) (int64, error) {
	if len(text) == 1 && text[0] == '0' {
		return 0, nil
	}
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > maxDigits || text[0] == '0' {
		return 0, ErrNotInteger
	}
	var magnitude uint64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, ErrNotInteger
		}
		magnitude = magnitude*10 + uint64(digit)
	}
	switch {
	case negative && magnitude <= -math.MinInt64:
		return int64(-magnitude), nil
	case magnitude <= math.MaxInt64:
		return int64(magnitude), nil
	}
	return 0, ErrNotInteger
}

// AddInt returns a+b, or ErrOverflow.
func AddInt(a, b int64) (int64, error) {
	sum := a + b
	if (sum < a) != (b < 0) {
		return 0, ErrOverflow
	}
	return sum, nil
}

// Range turns the inclusive indexes of GETRANGE and BITCOUNT, where a negative
// one counts from the end, into the half-open range [from, to) of a value with
// the given length. An empty selection has from == to.
func Range(start, end, length int64) (from, to int64) {
	if end < 0 && start < 0 && start > end {
		return 0, 0
	}
	return Clamp(start, end, length)
}

// Clamp is Range as BITPOS has it: two negative indexes that both lie before
// the value select its first element, in whichever order they come.
func Clamp(start, end, length int64) (from, to int64) {
	if start < 0 {
		start = max(start+length, 0)
	}
	if end < 0 {
		end = max(end+length, 0)
	}
	end = min(end, length-1)
	if start > end {
		return 0, 0
	}
	return start, end + 1
}
