package table

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/ingotdb/ingot/cmd/ingot/internal/jsonstring"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// spelling turns the values of one Parquet type into text, by the rule in docs/import.md.
type spelling struct {
	appendText func(dst []byte, value parquet.Value) []byte
	inJSON     jsonForm
	// Types that are read without appendText, for speed.
	isVerbatim, isSignedInteger bool
}

// jsonForm is how a value stands inside a nested one.
type jsonForm uint8

const (
	asString jsonForm = iota
	asBare
	asFloat // bare, unless it is not finite
	asBase64
)

const (
	secondsPerDay = 24 * 60 * 60
	// julianDayOfEpoch is 1970-01-01 as INT96 timestamps count days.
	julianDayOfEpoch = 2_440_588
	maxDecimalScale  = 1000
)

func logicalTypeOf(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func spellingOf(t parquet.Type) (spelling, error) {
	as := func(form jsonForm, appendText func([]byte, parquet.Value) []byte) (spelling, error) {
		return spelling{appendText: appendText, inJSON: form}, nil
	}
	switch logical := logicalTypeOf(t).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return spelling{appendText: appendBytes, isVerbatim: true}, nil
	case *format.UUIDType:
		return as(asString, func(dst []byte, v parquet.Value) []byte { return append(dst, uuid.UUID(v.ByteArray()).String()...) })
	case *format.Float16Type:
		return as(asFloat, func(dst []byte, v parquet.Value) []byte {
			return appendFloat(dst, widenFloat16(binary.LittleEndian.Uint16(v.ByteArray())), 32)
		})
	case *format.DecimalType:
		if logical.Scale < 0 || logical.Scale > maxDecimalScale {
			return spelling{}, fmt.Errorf("a decimal's scale of %d is not from 0 to %d", logical.Scale, maxDecimalScale)
		}
		return as(asBare, func(dst []byte, v parquet.Value) []byte { return appendDecimal(dst, v, int(logical.Scale)) })
	case *format.DateType:
		return as(asString, func(dst []byte, v parquet.Value) []byte {
			return time.Unix(integerOf(v)*secondsPerDay, 0).UTC().AppendFormat(dst, time.DateOnly)
		})
	case *format.TimeType:
		return as(asString, timeSpeller(logical.Unit.Value.Duration(), "15:04:05.999999999"))
	case *format.TimestampType:
		return as(asString, timeSpeller(logical.Unit.Value.Duration(), time.RFC3339Nano))
	case *format.IntType:
		if !logical.IsSigned {
			return as(asBare, appendUnsigned)
		}
	}
	switch t.Kind() {
	case parquet.Boolean:
		return as(asBare, func(dst []byte, v parquet.Value) []byte { return strconv.AppendBool(dst, v.Boolean()) })
	case parquet.Int32, parquet.Int64:
		return spelling{appendText: appendInteger, inJSON: asBare, isSignedInteger: true}, nil
	case parquet.Int96:
		return as(asString, func(dst []byte, v parquet.Value) []byte {
			parts := v.Int96()
			days, nanoseconds := int64(int32(parts[2]))-julianDayOfEpoch, int64(parts[1])<<32|int64(parts[0])
			return time.Unix(days*secondsPerDay, nanoseconds).UTC().AppendFormat(dst, time.RFC3339Nano)
		})
	case parquet.Float:
		return as(asFloat, func(dst []byte, v parquet.Value) []byte { return appendFloat(dst, float64(v.Float()), 32) })
	case parquet.Double:
		return as(asFloat, func(dst []byte, v parquet.Value) []byte { return appendFloat(dst, v.Double(), 64) })
	}
	if t.String() == "INTERVAL" {
		return spelling{}, errors.New("the INTERVAL type has no text form")
	}
	return spelling{appendText: appendBytes, inJSON: asBase64, isVerbatim: true}, nil
}

func (s *spelling) appendJSON(dst []byte, value parquet.Value) []byte {
	if s.inJSON == asBase64 {
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), value.ByteArray()), '"')
	}
	if s.isVerbatim {
		return jsonstring.Append(dst, value.ByteArray())
	}
	start := len(dst)
	dst = s.appendText(dst, value)
	if s.inJSON == asString || s.inJSON == asFloat && dst[len(dst)-1] > '9' {
		dst = append(slices.Insert(dst, start, '"'), '"') // Such text needs no escapes.
	}
	return dst
}

func appendBytes(dst []byte, v parquet.Value) []byte { return append(dst, v.ByteArray()...) }

func integerOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendInteger(dst []byte, v parquet.Value) []byte {
	return strconv.AppendInt(dst, integerOf(v), 10)
}

func appendUnsigned(dst []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(dst, v.Uint64(), 10)
}

func timeSpeller(unit time.Duration, layout string) func([]byte, parquet.Value) []byte {
	perSecond := int64(time.Second / unit)
	return func(dst []byte, v parquet.Value) []byte {
		count := integerOf(v)
		return time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC().AppendFormat(dst, layout)
	}
}

func appendDecimal(dst []byte, v parquet.Value, scale int) []byte {
	start := len(dst)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		dst = appendInteger(dst, v)
	} else {
		dst = appendTwosComplement(dst, v.ByteArray())
	}
	if scale == 0 {
		return dst
	}
	if dst[start] == '-' {
		start++
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

func appendTwosComplement(dst, bigEndian []byte) []byte {
	var number, modulus big.Int
	if number.SetBytes(bigEndian); len(bigEndian) > 0 && bigEndian[0] >= 0x80 {
		number.Sub(&number, modulus.SetBit(&modulus, 8*len(bigEndian), 1))
	}
	if number.IsInt64() {
		return strconv.AppendInt(dst, number.Int64(), 10)
	}
	return number.Append(dst, 10)
}

func appendFloat(dst []byte, value float64, bitSize int) []byte {
	small, large := 1e-6, 1e21
	if bitSize == 32 {
		small, large = float64(float32(small)), float64(float32(large))
	}
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return append(dst, "NaN"...)
	case math.IsInf(value, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(value, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= small && size < large:
		return strconv.AppendFloat(dst, value, 'f', -1, bitSize)
	}
	dst = strconv.AppendFloat(dst, value, 'e', -1, bitSize)
	if end := len(dst); dst[end-3] == '-' && dst[end-2] == '0' {
		return slices.Delete(dst, end-2, end-1) // strconv pads the exponent to two digits.
	}
	return dst
}

func widenFloat16(half uint16) float64 {
	exponent, fraction := int(half>>10&0x1f), float64(half&0x3ff)
	var size float64
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		size = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		size = math.Inf(1)
	default:
		return math.NaN()
	}
	if half>>15 != 0 {
		return -size
	}
	return size
}
