package number

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var (
	// ErrNotFloat reports text that is not a number within Float's range.
	ErrNotFloat = errors.New("value is not a valid float")
	// ErrNotFinite reports arithmetic whose operand or result is infinite.
	ErrNotFinite = errors.New("increment would produce NaN or Infinity")
)

// The x87 extended format, which Redis computes in on x86-64.
const (
	precision   = 64
	maxExponent = 16384  // every finite value is below 2^maxExponent
	minExponent = -16446 // 2^minExponent and less round to zero

	maxTextBytes = 5119
	decimals     = 17

	// No mantissa of maxTextBytes digits brings a larger written exponent back into range.
	maxDecimalExponent = 5000 + maxTextBytes
	maxBinaryExponent  = 4 * maxDecimalExponent
)

var (
	decimalSyntax  = regexp.MustCompile(`^([+-]?)([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?$`)
	hexSyntax      = regexp.MustCompile(`^([+-]?)0[xX]([[:xdigit:]]*)(?:\.([[:xdigit:]]*))?(?:[pP]([+-]?[0-9]+))?$`)
	infinitySyntax = regexp.MustCompile(`^[+-]?(?i:inf|infinity)$`)

	underflow = new(big.Float).SetMantExp(big.NewFloat(1), minExponent)

	decimalScale, half = big.NewFloat(math.Pow10(decimals)), big.NewFloat(0.5)
)

// Float is an immutable number with a 64-bit mantissa. Its zero value is 0.
type Float struct {
	value *big.Float // nil for 0
}

// ParseFloat reads decimal or hexadecimal text, or an infinity, as C's strtold
// does. It refuses NaN, spaces, and values too large or too small to hold.
func ParseFloat(text string) (Float, error) {
	if n, err := ParseInt(text); err == nil {
		return Float{newFloat().SetInt64(n)}, nil
	}
	if f, ok := parseShort(text); ok {
		return f, nil
	}
	if len(text) > maxTextBytes {
		return Float{}, ErrNotFloat
	}
	if parts := decimalSyntax.FindStringSubmatch(text); parts != nil {
		return fromParts(parts[1], parts[2], parts[3], parts[4], 10)
	}
	if parts := hexSyntax.FindStringSubmatch(text); parts != nil {
		return fromParts(parts[1], parts[2], parts[3], parts[4], 16)
	}
	if infinitySyntax.MatchString(text) {
		return Float{newFloat().SetInf(text[0] == '-')}, nil
	}
	return Float{}, ErrNotFloat
}

// parseShort reads the usual number: a sign, and up to 19 digits around a point. Its numerator and
// denominator then fit the mantissa.
func parseShort(text string) (_ Float, ok bool) {
	const maxDigits = 19
	digits, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if len(whole)+len(fraction) > maxDigits {
		return Float{}, false
	}
	numerator, err := strconv.ParseUint(whole+fraction, 10, 64)
	if err != nil || numerator == 0 {
		return Float{}, false
	}
	denominator := uint64(1)
	for range len(fraction) {
		denominator *= 10
	}
	value := newFloat().SetUint64(numerator)
	if value.Quo(value, newFloat().SetUint64(denominator)); negative {
		value.Neg(value)
	}
	return Float{value}, true
}

// fromParts builds the exact fraction and rounds once. big.Float's own parser
// rounds its power of ten first, which can change the last bit.
func fromParts(sign, whole, fraction, exponentText string, base int) (Float, error) {
	numerator, ok := new(big.Int).SetString(sign+whole+fraction, base)
	if !ok {
		return Float{}, ErrNotFloat
	}
	if numerator.Sign() == 0 {
		return Float{}, nil
	}
	radix, digitWeight, limit := int64(10), int64(1), int64(maxDecimalExponent)
	if base == 16 {
		radix, digitWeight, limit = 2, 4, maxBinaryExponent
	}
	exponent, _ := strconv.ParseInt(exponentText, 10, 64) // 0 if absent, clamped if huge
	if exponent > limit || exponent < -limit {
		return Float{}, ErrNotFloat
	}
	exponent -= digitWeight * int64(len(fraction))

	denominator := new(big.Int).Exp(big.NewInt(radix), big.NewInt(max(exponent, -exponent)), nil)
	if exponent > 0 {
		numerator.Mul(numerator, denominator)
		denominator.SetInt64(1)
	}
	value := newFloat().Quo(new(big.Float).SetInt(numerator), new(big.Float).SetInt(denominator))
	if value.MantExp(nil) > maxExponent || new(big.Float).Abs(value).Cmp(underflow) <= 0 {
		return Float{}, ErrNotFloat
	}
	return Float{value}, nil
}

// Add returns f+g, or ErrNotFinite.
func (f Float) Add(g Float) (Float, error) {
	if f.isInf() || g.isInf() {
		return Float{}, ErrNotFinite
	}
	sum := f.plus(g)
	if sum.isInf() {
		return Float{}, ErrNotFinite
	}
	return sum, nil
}

// String spells f as INCRBYFLOAT does: rounded to 17 decimals, with no
// trailing zeros and no exponent.
func (f Float) String() string {
	if f.isInf() {
		return strings.ToLower(strings.TrimPrefix(f.value.String(), "+"))
	}
	// Rounding the exact product to an integer is several times quicker than big.Float's own Text.
	scaled := new(big.Float).SetPrec(2*precision).Mul(f.big(), decimalScale)
	if integerBits := scaled.Abs(scaled).MantExp(nil); integerBits > 0 {
		scaled.SetPrec(uint(integerBits))
	} else if scaled.Cmp(half) > 0 {
		scaled.SetUint64(1)
	} else {
		return "0"
	}
	units, _ := scaled.Int(nil)
	digits := units.String()
	digits = strings.Repeat("0", max(decimals+1-len(digits), 0)) + digits
	sign, point := "", len(digits)-decimals
	if f.value.Signbit() {
		sign = "-"
	}
	return strings.TrimSuffix(sign+digits[:point]+"."+strings.TrimRight(digits[point:], "0"), ".")
}

// plus adds two finite numbers. A sum past the format's range is infinite.
func (f Float) plus(g Float) Float {
	sum := newFloat().Add(f.big(), g.big())
	if sum.MantExp(nil) > maxExponent {
		sum.SetInf(sum.Signbit())
	}
	return Float{sum}
}

func (f Float) negated() Float    { return Float{newFloat().Neg(f.big())} }
func (f Float) less(g Float) bool { return f.big().Cmp(g.big()) < 0 }
func (f Float) isInf() bool       { return f.value != nil && f.value.IsInf() }

func (f Float) big() *big.Float {
	if f.value == nil {
		return newFloat()
	}
	return f.value
}

func newFloat() *big.Float { return new(big.Float).SetPrec(precision) }
