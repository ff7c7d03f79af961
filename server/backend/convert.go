package backend

import (
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/ingotdb/ingot/engine/raw"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
)

// These functions copy no bytes, and take their other memory from an arena, which may be nil.

// Bytes returns a request's value, for reading.
func Bytes(value *pb.Value) []byte {
	if text, ok := value.GetKind().(*pb.Value_Text); ok {
		return raw.Bytes(text.Text)
	}
	return value.GetBinary()
}

// FieldBytes returns a request field's value, for reading.
func FieldBytes(field *pb.Field) []byte {
	if text, ok := field.GetValue().(*pb.Field_Text); ok {
		return raw.Bytes(text.Text)
	}
	return field.GetBinary()
}

var yes, no = true, false

// NewBool makes a reply's optional bool. Replies are only ever read, so they share the two.
func NewBool(value bool) *bool {
	if value {
		return &yes
	}
	return &no
}

// These keep a message with its parts.
type (
	valueRoom struct {
		value  pb.Value
		binary pb.Value_Binary
		text   pb.Value_Text
	}
	fieldRoom struct {
		field  pb.Field
		name   string
		binary pb.Field_Binary
		text   pb.Field_Text
	}
)

var (
	valueKind     = fastpb.NewKind[valueRoom]()
	valueListKind = fastpb.NewKind[*pb.Value]()
	fieldKind     = fastpb.NewKind[fieldRoom]()
	lifetimeKind  = fastpb.NewKind[pb.Lifetime]()
	durationKind  = fastpb.NewKind[durationpb.Duration]()
	timestampKind = fastpb.NewKind[timestamppb.Timestamp]()
)

// NewValue makes a reply's value, as text if that is wanted and possible. Nil data gives nil.
func NewValue(arena *fastpb.Arena, data []byte, asBinary bool) *pb.Value {
	if data == nil {
		return nil
	}
	return valueKind.New(arena).fill(data, asBinary)
}

func (r *valueRoom) fill(data []byte, asBinary bool) *pb.Value {
	switch {
	case data == nil:
	case asBinary || !fastpb.IsText(data):
		r.binary.Binary, r.value.Kind = data, &r.binary
	default:
		r.text.Text, r.value.Kind = raw.String(data), &r.text
	}
	return &r.value
}

// NewValues makes a reply's list of values, in which nil data gives an empty one.
func NewValues(arena *fastpb.Arena, data [][]byte, asBinary bool) []*pb.Value {
	values, room := valueListKind.Make(arena, len(data)), valueKind.Make(arena, len(data))
	for i := range data {
		values[i] = room[i].fill(data[i], asBinary)
	}
	return values
}

// NewField makes a reply's field. Nil data leaves the value unset.
func NewField(arena *fastpb.Arena, name string, data []byte, asBinary bool) *pb.Field {
	r := fieldKind.New(arena)
	r.name, r.field.Name = name, &r.name
	switch {
	case data == nil:
	case asBinary || !fastpb.IsText(data):
		r.binary.Binary, r.field.Value = data, &r.binary
	default:
		r.text.Text, r.field.Value = raw.String(data), &r.text
	}
	return &r.field
}

// Milliseconds converts a valid duration. A positive one below a millisecond rounds up.
func Milliseconds(d *durationpb.Duration) int64 {
	if d.GetSeconds() == 0 && d.GetNanos() > 0 {
		return max(int64(d.GetNanos())/1e6, 1)
	}
	return d.GetSeconds()*1000 + int64(d.GetNanos())/1e6
}

// DeadlineMs returns the time, in milliseconds since 1970, that an expiry names. It is false for an
// expiry that names none.
func DeadlineMs(expiry *pb.Expiry, nowMs int64) (int64, bool) {
	switch kind := expiry.GetKind().(type) {
	case *pb.Expiry_Ttl:
		return nowMs + Milliseconds(kind.Ttl), true
	case *pb.Expiry_At:
		return kind.At.GetSeconds()*1000 + int64(kind.At.GetNanos())/1e6, true
	}
	return 0, false
}

// NewLifetime describes a key or field whose deadline is 0 for none.
func NewLifetime(arena *fastpb.Arena, exists bool, deadlineMs, nowMs int64) *pb.Lifetime {
	lifetime := lifetimeKind.New(arena)
	switch {
	case !exists:
		lifetime.State = pb.LifetimeState_LIFETIME_STATE_MISSING
	case deadlineMs == 0:
		lifetime.State = pb.LifetimeState_LIFETIME_STATE_PERSISTENT
	default:
		left := max(deadlineMs-nowMs, 0)
		lifetime.State = pb.LifetimeState_LIFETIME_STATE_EXPIRING
		lifetime.Ttl, lifetime.At = durationKind.New(arena), timestampKind.New(arena)
		lifetime.Ttl.Seconds, lifetime.Ttl.Nanos = left/1000, int32(left%1000*1e6)
		lifetime.At.Seconds, lifetime.At.Nanos = deadlineMs/1000, int32(deadlineMs%1000*1e6)
	}
	return lifetime
}
