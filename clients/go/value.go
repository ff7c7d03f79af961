package ingot

import (
	"strconv"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Value is a stored value. It is nil when missing, and empty but not nil when empty.
type Value []byte

// String returns the bytes as a string, which is "" for a missing value too.
func (v Value) String() string { return string(v) }

func valueOf(v *pb.Value) Value {
	if v.GetKind() == nil {
		return nil
	}
	return present(v.GetBinary())
}

func present(data []byte) Value {
	if data == nil {
		return Value{}
	}
	return data
}

func newValue(value string) *pb.Value {
	return &pb.Value{Kind: &pb.Value_Binary{Binary: []byte(value)}}
}

func decimal(f float64) string { return strconv.FormatFloat(f, 'g', -1, 64) }

// floatOf parses the server's decimal text. A number past float64's range becomes an infinity.
func floatOf(text string) float64 {
	f, _ := strconv.ParseFloat(text, 64)
	return f
}

func fromPairs[T any](pairs []string, join func(name, value string) T) ([]T, error) {
	if len(pairs)%2 != 0 {
		return nil, refusal(ErrInvalidRequest, "%d strings do not make pairs of a name and a value", len(pairs))
	}
	joined := make([]T, len(pairs)/2)
	for i := range joined {
		if err := checkNames(pairs[2*i]); err != nil {
			return nil, err
		}
		joined[i] = join(pairs[2*i], pairs[2*i+1])
	}
	return joined, nil
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
