package number

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/redistest"
)

func FuzzParseInt(f *testing.F) {
	for _, text := range []string{
		"", "0", "-", "-0", "+1", "01", " 1", "1 ", "1.0", "-1", "1_0", "9223372036854775807", "9223372036854775808",
		"-9223372036854775808", "-9223372036854775809", "9999999999999999999", "18446744073709551617",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, _ := strconv.ParseInt(text, 10, 64)
		canonical := strconv.FormatInt(want, 10) == text
		if got, err := ParseInt([]byte(text)); (err == nil) != canonical || canonical && got != want {
			t.Fatalf("%q gave %d, %v", text, got, err)
		}
	})
}

// incrByFloat is the command, on texts.
func incrByFloat(current, by string) (string, error) {
	a, errA := ParseFloat(current)
	b, errB := ParseFloat(by)
	if err := errors.Join(errA, errB); err != nil {
		return "error", err
	}
	sum, err := a.Add(b)
	if err != nil {
		return "error", err
	}
	return sum.String(), nil
}

func TestFloatSums(t *testing.T) {
	for _, c := range []struct {
		a, b, want string
		err        error
	}{
		{"0.1", "0.2", "0.3", nil},
		{"1000", "0.1", "1000.09999999999999998", nil},
		{"1e30", "1", "1000000000000000000024696061952", nil},
		{"0x10", ".5", "16.5", nil},
		{"-0", "-1e-30", "0", nil},
		{"1e4932", "1e4932", "error", ErrNotFinite},
		{"inf", "-inf", "error", ErrNotFinite},
		{"1", "1e4933", "error", ErrNotFloat},
		{"1", "nan", "error", ErrNotFloat},
	} {
		if got, err := incrByFloat(c.a, c.b); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s + %s = %s, %v", c.a, c.b, got, err)
		}
	}
}

var oddFloats = append(strings.Fields(`0 -0 1 -1 +1.5 .5 5. . 1E2 1e 1e+ 1p3 0x10 0X.8 0x 0x1p 0x1.8P-1 0x1e2 0b1 1_0 nan
	inf -Infinity infin 1e4932 -1e4932 1e4933 1.18973149535723176502e4932 1.18973149535723176509e4932 1e-4950 1e-4951
	2e-4951 0x1p-16445 0x1p-16446 0x1.1p-16446 0e99999999999999999999 1e99999999999999999999 1e-99999999999999999999
	0.000000000000000005 0.000003814697265625 18446744073709551617 18446744073709551619 --1`),
	"", " 1", "1 ", "1\n", "1\x00", "1."+strings.Repeat("0", 5117), "1."+strings.Repeat("0", 5118),
	"0."+strings.Repeat("0", 5000)+"1e5002")

func FuzzParseFloat(f *testing.F) {
	for _, text := range oddFloats {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := ParseFloat(text)
		if err != nil {
			return
		}
		if _, err := ParseFloat(parsed.String()); err != nil {
			t.Fatalf("%q is spelt %q, which does not parse", text, parsed)
		}
		got, _ := parsed.big().Float64()
		if want, err := strconv.ParseFloat(text, 64); err == nil && got != want && math.Nextafter(got, want) != want {
			t.Fatalf("%q is %v, want %v", text, got, want)
		}
	})
}

func randomFloat(rng *rand.Rand) string {
	if rng.IntN(4) == 0 {
		return oddFloats[rng.IntN(len(oddFloats))]
	}
	return fmt.Sprintf("%d.%de%d", rng.Int64N(2000)-1000, rng.Uint64()>>rng.IntN(64), rng.IntN(70)-30)
}

func randomInt(rng *rand.Rand) string {
	return fmt.Sprint([]int64{0, 0, math.MinInt64}[rng.IntN(3)] + rng.Int64N(9) - 4)
}

func TestFloatIsSpelledAsByBigFloat(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for range 50_000 {
		// Few mantissa bits make exact ties, at the last decimal too.
		value := newFloat().SetUint64(rng.Uint64() >> rng.IntN(64))
		if value.SetMantExp(value, rng.IntN(200)-150); rng.IntN(2) == 0 {
			value.Neg(value)
		}
		want := strings.TrimSuffix(strings.TrimRight(value.Text('f', decimals), "0"), ".")
		if got := (Float{value}).String(); got != want && (got != "0" || want != "-0") {
			t.Fatalf("%s is spelled %s, want %s", value.Text('p', 0), got, want)
		}
	}
}

func TestShortFloatsRoundAsExactFractions(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	for range 50_000 {
		digits := strings.Repeat("0", rng.IntN(3)) + strconv.FormatUint(rng.Uint64()>>rng.IntN(64), 10)
		point := rng.IntN(len(digits) + 1)
		text := "-"[:rng.IntN(2)] + digits[:point] + "." + digits[point:]
		exact, _ := new(big.Rat).SetString(text)
		if got, err := ParseFloat(text); err != nil || got.big().Cmp(newFloat().SetRat(exact)) != 0 {
			t.Fatalf("%s is read as %v, %v", text, got, err)
		}
	}
	for _, text := range []string{".", "-.", "-", "1..2", "1.2.3", ".-1", "--1", "1_0.5", ".+5", "1. "} {
		if got, err := ParseFloat(text); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}

func TestIncrementsMatchRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		current, by := randomFloat(rng), randomFloat(rng)
		redis.Do("SET", "k", current)
		got, _ := incrByFloat(current, by)
		if want := redis.Do("INCRBYFLOAT", "k", by); got != want {
			t.Fatalf("%.50q + %.50q = %.50s, want %.50s", current, by, got, want)
		}
	}
}

// checkIncrEx compares random INCREX commands of one number type with Redis's.
func checkIncrEx[T any](t *testing.T, unit string, random func(*rand.Rand) string, parse func(string) (T, error),
	add func(current, by T, lower, upper *T, saturate bool) (T, T, bool, error),
) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var command []any
		var parseErr error
		number := func(before ...any) *T {
			text := random(rng)
			value, err := parse(text)
			command, parseErr = append(append(command, before...), text), errors.Join(parseErr, err)
			return &value
		}
		current := number("SET", "k")
		redis.Do(command...)
		set := len(command)
		by := number("INCREX", "k", "EX", 1000, unit)
		var bounds [2]*T
		for i, name := range []string{"LBOUND", "UBOUND"} {
			if rng.IntN(2) == 0 {
				bounds[i] = number(name)
			}
		}
		saturate := rng.IntN(2) == 0
		if saturate {
			command = append(command, "SATURATE")
		}
		got := "error false"
		if value, added, applied, err := add(*current, *by, bounds[0], bounds[1], saturate); err == nil && parseErr == nil {
			got = fmt.Sprint([]T{value, added}, applied)
		}
		if want := fmt.Sprintf("%v %v", redis.Do(command[set:]...), redis.Do("TTL", "k") != int64(-1)); got != want {
			t.Fatalf("%.50v gave %.99s, want %.99s", command, got, want)
		}
	}
}

func TestBoundsMatchRedis(t *testing.T) {
	checkIncrEx(t, "BYINT", randomInt, ParseInt, func(current, by int64, lower, upper *int64, saturate bool) (int64, int64, bool, error) {
		return IntBounds{lower, upper, saturate}.Add(current, by)
	})
	checkIncrEx(t, "BYFLOAT", randomFloat, ParseFloat, func(current, by Float, lower, upper *Float, saturate bool) (Float, Float, bool, error) {
		return FloatBounds{lower, upper, saturate}.Add(current, by)
	})
}

func TestRangeMatchesRedis(t *testing.T) {
	redis := redistest.Start(t)
	indexes := []int64{math.MinInt64, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, math.MaxInt64}
	for _, text := range []string{"", "a", "abc"} {
		redis.Do("SET", "k", text)
		for _, start := range indexes {
			for _, end := range indexes {
				from, to := Range(start, end, int64(len(text)))
				if want := redis.Do("GETRANGE", "k", start, end); text[from:to] != want {
					t.Errorf("%q from %d to %d is %q, want %q", text, start, end, text[from:to], want)
				}
			}
		}
	}
}
