package fastpb_test

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
)

type message interface {
	proto.Message
	fastpb.Message
}

func messageTypes() (all []protoreflect.MessageType) {
	protoregistry.GlobalTypes.RangeMessages(func(t protoreflect.MessageType) bool {
		if t.Descriptor().ParentFile().Package() == "ingot.v1" {
			all = append(all, t)
		}
		return true
	})
	return all
}

func fill(random *rand.Rand, m protoreflect.Message, depth int) {
	fields := m.Descriptor().Fields()
	for _, i := range random.Perm(fields.Len()) {
		switch field := fields.Get(i); {
		case random.IntN(3) == 0 || depth == 0 && field.Message() != nil:
		case field.IsList():
			list := m.Mutable(field).List()
			for range random.IntN(1 + 2*depth*depth) {
				list.Append(randomValue(random, field, list.NewElement(), depth))
			}
		case field.ContainingOneof() == nil || m.WhichOneof(field.ContainingOneof()) == nil:
			m.Set(field, randomValue(random, field, m.NewField(field), depth))
		}
	}
}

func randomValue(random *rand.Rand, field protoreflect.FieldDescriptor, zero protoreflect.Value, depth int) protoreflect.Value {
	number, text := random.Uint64()>>random.IntN(65), strings.Repeat("é", random.IntN(3)*random.IntN(50))
	switch zero.Interface().(type) {
	case bool:
		return protoreflect.ValueOf(number%2 == 0)
	case int32:
		return protoreflect.ValueOf(int32(number))
	case int64:
		return protoreflect.ValueOf(int64(number))
	case uint32:
		return protoreflect.ValueOf(uint32(number))
	case uint64:
		return protoreflect.ValueOf(number)
	case float64:
		return protoreflect.ValueOf(random.NormFloat64())
	case protoreflect.EnumNumber:
		return protoreflect.ValueOf(protoreflect.EnumNumber(number))
	case string:
		return protoreflect.ValueOf(text)
	case []byte:
		return protoreflect.ValueOf([]byte(text))
	}
	if field.Message() != nil {
		fill(random, zero.Message(), depth-1)
	}
	return zero
}

func encodeRandom(t testing.TB, random *rand.Rand, of protoreflect.MessageType) []byte {
	m := of.New()
	fill(random, m, 3)
	data, err := proto.Marshal(m.Interface())
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Two encodings end to end must merge, and a field that is unknown or of the wrong type must be kept.
func TestEveryMessageDecodesAsTheReferenceDoes(t *testing.T) {
	types := messageTypes()
	if len(types) < 100 {
		t.Fatalf("only %d types were found", len(types))
	}
	for _, of := range types {
		random := rand.New(rand.NewPCG(1, uint64(len(of.Descriptor().Name()))))
		for round := range 40 {
			data := encodeRandom(t, random, of)
			if round%2 == 0 {
				data = protowire.AppendVarint(protowire.AppendTag(data, 5000, protowire.VarintType), 1<<40)
				data = protowire.AppendFixed32(protowire.AppendTag(data, 1, protowire.Fixed32Type), 7)
				data = append(data, encodeRandom(t, random, of)...)
			}
			want := of.New().Interface()
			if err := proto.Unmarshal(data, want); err != nil {
				t.Fatal(err)
			}
			arena := fastpb.NewArena()
			for name, decode := range map[string]func(message) error{
				"an arena":      func(m message) error { return m.Decode(data, arena) },
				"no arena":      func(m message) error { return m.Decode(data, nil) },
				"Unmarshal":     func(m message) error { return fastpb.Unmarshal(data, m) },
				"UnmarshalCopy": func(m message) error { return fastpb.UnmarshalCopy(data, m) },
			} {
				got := of.New().Interface().(message)
				if err := decode(got); err != nil || !proto.Equal(got, want) {
					t.Fatalf("%s with %s: got %v, %v; want %v", of.Descriptor().Name(), name, got, err, want)
				}
			}
			arena.Recycle()
		}
	}
}

func TestUnmarshalledMessagesOutliveLaterOnes(t *testing.T) {
	random, of := rand.New(rand.NewPCG(2, 3)), (&pb.BatchResponse{}).ProtoReflect().Type()
	var got, want [200]pb.BatchResponse
	for i := range got {
		data := encodeRandom(t, random, of)
		arena := fastpb.NewArena()
		if proto.Unmarshal(data, &want[i]) != nil || fastpb.UnmarshalCopy(data, &got[i]) != nil || new(pb.BatchResponse).Decode(data, arena) != nil {
			t.Fatal("a valid message was refused")
		}
		arena.Recycle()
		clear(data)
	}
	for i := range got {
		if !proto.Equal(&got[i], &want[i]) {
			t.Fatalf("message %d has become %v, from %v", i, &got[i], &want[i])
		}
	}
}

func TestASmallMessageGetsNoArenaThatALargeOneGrew(t *testing.T) {
	var before, after runtime.MemStats
	var held []*fastpb.Arena
	runtime.GC()
	runtime.ReadMemStats(&before)
	for range 200 {
		large := fastpb.NewArena()
		fastpb.Strings.Make(large, 16<<10)
		large.Recycle()
		held = append(held, fastpb.NewArena())
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	if each := (int64(after.HeapAlloc) - int64(before.HeapAlloc)) / int64(len(held)); each > 64<<10 {
		t.Errorf("each holds %d bytes", each)
	}
	runtime.KeepAlive(held)
}

func TestArenasHandOutZeroedObjectsThatDoNotOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		arena := fastpb.NewArena()
		var lists [][]int64
		var rooms [][]byte
		for i := range 1 + random.IntN(30) {
			count := random.IntN(1 << random.IntN(17))
			list, room := fastpb.Int64s.Make(arena, count), arena.Room(count)
			if len(list) != count || cap(list) != count || slices.ContainsFunc(list, func(n int64) bool { return n != 0 }) {
				t.Fatalf("a list of %d has length %d and capacity %d, or is not zeroed", count, len(list), cap(list))
			}
			if room == nil || len(room) != 0 || cap(room) != count {
				t.Fatalf("room for %d has length %d and capacity %d", count, len(room), cap(room))
			}
			for range count {
				list[len(room)], room = int64(i+1), append(room, byte(i))
			}
			lists, rooms = append(lists, list), append(rooms, room)
		}
		for i := range lists {
			if slices.ContainsFunc(lists[i], func(n int64) bool { return n != int64(i+1) }) || bytes.Count(rooms[i], []byte{byte(i)}) != len(rooms[i]) {
				t.Fatalf("part %d of %d was overwritten", i, len(lists))
			}
		}
		arena.Recycle()
	}
}

func TestIsTextAgreesWithTheStandardLibrary(t *testing.T) {
	for length := range 80 {
		for at := range length + 1 {
			for _, odd := range []string{"", "\x80", "\xff", "\xc3", "é"} {
				data := slices.Insert(bytes.Repeat([]byte("a"), length), at, []byte(odd)...)
				if got := fastpb.IsText(data); got != utf8.Valid(data) {
					t.Fatalf("IsText(%q) = %v", data, got)
				}
			}
		}
	}
}

func TestAppendingToAValueLeavesItsNeighbourAlone(t *testing.T) {
	for _, size := range []int{1, 300} {
		value := bytes.Repeat([]byte("v"), size)
		data, _ := proto.Marshal(&pb.FoundRow{BinaryValues: [][]byte{value, value}})
		var row pb.FoundRow
		if err := fastpb.Unmarshal(data, &row); err != nil {
			t.Fatal(err)
		}
		if row.BinaryValues[0] = append(row.BinaryValues[0], "more"...); !bytes.Equal(row.BinaryValues[1], value) {
			t.Errorf("the second value has become %q", row.BinaryValues[1])
		}
	}
}

// The reference is stricter about UTF-8, laxer about groups, and rewrites the tags of unknown fields.
func FuzzDecode(f *testing.F) {
	random := rand.New(rand.NewPCG(4, 5))
	for range 20 {
		data := encodeRandom(f, random, (&pb.PipelineResponse{}).ProtoReflect().Type())
		f.Add(data)
		f.Add(data[:len(data)/2])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, want, again pb.PipelineResponse
		if fastpb.Unmarshal(data, &got) != nil {
			return
		}
		lenient := proto.UnmarshalOptions{DiscardUnknown: true}
		encoded, err := got.MarshalVT()
		if err != nil {
			t.Fatal(err)
		}
		if lenient.Unmarshal(data, &want) == nil && (lenient.Unmarshal(encoded, &again) != nil || !proto.Equal(&again, &want)) {
			t.Fatalf("got %v, want %v", &again, &want)
		}
	})
}
