package number

import (
	"errors"
	"math"
)

// ErrBounds reports a lower bound above the upper one.
var ErrBounds = errors.New("lower bound is greater than upper bound")

var maxFloat = Float{newFloat().SetMantExp(newFloat().SetUint64(math.MaxUint64), maxExponent-precision)}

// IntBounds limits the result of an integer INCREX. A nil bound is the type's own limit.
type IntBounds struct {
	Lower, Upper *int64
	// Saturate clamps a result that is out of bounds instead of dropping it.
	Saturate bool
}

// Add returns the new value and how far it is from current. When applied is
// false, value is current and the command changes nothing, not even the expiry.
// It fails with ErrBounds, or with ErrOverflow when added does not fit.
func (b IntBounds) Add(current, by int64) (value, added int64, applied bool, err error) {
	lower, upper := valueOr(b.Lower, math.MinInt64), valueOr(b.Upper, math.MaxInt64)
	if lower > upper {
		return 0, 0, false, ErrBounds
	}
	sum, err := AddInt(current, by)
	switch {
	case err == nil && lower <= sum && sum <= upper:
		return sum, by, true, nil
	case !b.Saturate:
		return current, 0, false, nil
	case err == nil:
		value = min(max(sum, lower), upper)
	case by > 0:
		value = upper
	default:
		value = lower
	}
	added = value - current
	if (added < 0) != (value < current) {
		return 0, 0, false, ErrOverflow
	}
	return value, added, true, nil
}

// FloatBounds limits the result of a float INCREX. A nil bound is the largest
// finite value of that sign.
type FloatBounds struct {
	Lower, Upper *Float
	// Saturate clamps a result that is out of bounds instead of dropping it.
	Saturate bool
}

// Add is IntBounds.Add for floats. Rounding can make added differ from by. It
// fails with ErrBounds or ErrNotFinite.
func (b FloatBounds) Add(current, by Float) (value, added Float, applied bool, err error) {
	lower, upper := valueOr(b.Lower, maxFloat.negated()), valueOr(b.Upper, maxFloat)
	if upper.less(lower) {
		return Float{}, Float{}, false, ErrBounds
	}
	if current.isInf() || by.isInf() {
		return Float{}, Float{}, false, ErrNotFinite
	}
	value = current.plus(by)
	if value.isInf() || value.less(lower) || upper.less(value) {
		if !b.Saturate {
			return current, Float{}, false, nil
		}
		if value.less(lower) {
			value = lower
		} else if upper.less(value) {
			value = upper
		}
	}
	if added, err = value.Add(current.negated()); err != nil {
		return Float{}, Float{}, false, err
	}
	return value, added, true, nil
}

func valueOr[T any](bound *T, absent T) T {
	if bound == nil {
		return absent
	}
	return *bound
}
