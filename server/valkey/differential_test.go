package valkey_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

var (
	steps = flag.Int("steps", 1000, "how many random calls to compare on each backend")
	seed  = flag.Uint64("seed", 1, "the seed of those calls")
)

func TestRandomCallsGetTheEnginesAnswers(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) string{
		"redis":          func(t *testing.T) string { return valkeytest.Start(t, valkeytest.Redis).URL() },
		"valkey cluster": func(t *testing.T) string { return valkeytest.StartCluster(t, valkeytest.Valkey).URL() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compareWithEngine(t, serve(t, "--backend", start(t)), serve(t, "--memory-only"))
		})
	}
}

func compareWithEngine(t *testing.T, subject, engine *front) {
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 0)), start: time.Now(), engine: engine, t: t}
	succeeded := map[protoreflect.Name]bool{}
	var state *pb.BatchResponse
	for range *steps {
		var err error
		operations := g.operations(1 + g.IntN(3))
		request := &pb.TransactionRequest{Guards: g.guards(), OnSuccess: operations, OnFailure: g.operations(g.IntN(2))}
		asTransaction := g.IntN(3) == 0
		call := func(f *front) (answer proto.Message, code string, after *pb.BatchResponse) {
			if asTransaction {
				answer, err = f.batch.Transaction(t.Context(), request)
			} else {
				answer, err = f.batch.Batch(t.Context(), &pb.BatchRequest{Operations: operations})
			}
			code = status.Code(err).String()
			after, err = f.batch.Batch(t.Context(), readEverything)
			check(t, err)
			return answer, code, after
		}
		want, wantCode, wantState := call(engine)
		got, gotCode, gotState := call(subject)
		for _, answers := range [][2]proto.Message{{want, got}, {wantState, gotState}} {
			g.normalize(answers[0].ProtoReflect())
			g.normalize(answers[1].ProtoReflect())
			if gotCode != wantCode || !proto.Equal(answers[0], answers[1]) {
				t.Fatalf("from %v\nas a transaction (%v): %v\n-engine (%s) +backend (%s):\n%s",
					state, asTransaction, request, wantCode, gotCode, cmp.Diff(answers[0], answers[1], protocmp.Transform()))
			}
		}
		state = wantState
		if batch, ok := got.(*pb.BatchResponse); ok {
			for _, result := range batch.GetResults() {
				succeeded[result.ProtoReflect().WhichOneof(result.ProtoReflect().Descriptor().Oneofs().Get(0)).Name()] = true
			}
		}
	}
	for _, kind := range comparableKinds() {
		if !succeeded[kind.Name()] {
			t.Errorf("no %s succeeded, so it was not compared", kind.Name())
		}
	}
}

var (
	keys   = []string{"{t}a", "{t}b", "{t}c", "{t}d"}
	fields = []string{"f", "g", "h", ""}
	texts  = []string{"", "0", "1", "-7", "0043", "1.5", "1e3", "hello", "yellow", "9223372036854775807", "-9223372036854775808"}

	readEverything = func() *pb.BatchRequest {
		request := &pb.BatchRequest{}
		for _, key := range keys {
			request.Operations = append(request.Operations,
				&pb.Operation{Kind: &pb.Operation_Get{Get: &pb.GetRequest{Key: &key}}},
				&pb.Operation{Kind: &pb.Operation_HGetAll{HGetAll: &pb.HGetAllRequest{Key: &key}}},
				&pb.Operation{Kind: &pb.Operation_Ttl{Ttl: &pb.TtlRequest{Key: &key}}},
				&pb.Operation{Kind: &pb.Operation_HTtl{HTtl: &pb.HTtlRequest{Key: &key, Fields: fields}}})
		}
		return request
	}()
)

// comparableKinds is every operation but those whose answers are the backend's own choice, and those
// that span the store.
func comparableKinds() (kinds []protoreflect.FieldDescriptor) {
	others := []protoreflect.Name{"h_rand_field", "h_scan", "inspect", "scan", "random_key", "db_size", "flush_all", "delete_matching"}
	all := (&pb.Operation{}).ProtoReflect().Descriptor().Fields()
	for i := range all.Len() {
		if !slices.Contains(others, all.Get(i).Name()) {
			kinds = append(kinds, all.Get(i))
		}
	}
	return kinds
}

// generator fills any request from a few values for each field, so that a new option is tried unasked.
type generator struct {
	*rand.Rand
	t      *testing.T
	engine *front
	start  time.Time
	// hours makes each deadline distinct, since two clocks would not agree on which is the later.
	hours []int
}

// normalize takes out of an answer what may differ: wording, the order of fields, and the clocks' lag.
func (g *generator) normalize(answer protoreflect.Message) {
	_ = protorange.Range(answer, func(path protopath.Values) error {
		message, ok := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !ok || !message.IsValid() {
			return nil
		}
		switch part := message.Interface().(type) {
		case *pb.OperationError:
			part.Message = ""
		case *pb.Lifetime:
			if part.At != nil {
				part.At = timestamppb.New(g.start.Add(part.At.AsTime().Sub(g.start).Round(time.Hour)))
				part.Ttl = durationpb.New(part.Ttl.AsDuration().Round(time.Hour))
			}
		case *pb.HKeysResponse:
			slices.Sort(part.Fields)
		case *pb.HValsResponse:
			slices.SortFunc(part.Values, func(a, b *pb.Value) int { return strings.Compare(a.String(), b.String()) })
		case *pb.HGetAllResponse:
			slices.SortFunc(part.Fields, func(a, b *pb.Field) int { return strings.Compare(a.GetName(), b.GetName()) })
		}
		return nil
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// operations returns only those that pass the server's checks, which a transaction with a failing
// guard applies without running anything.
func (g *generator) operations(count int) (operations []*pb.Operation) {
	for len(operations) < count {
		kind := pick(g, comparableKinds()...)
		for range 20 {
			operation := &pb.Operation{}
			g.fill(operation.ProtoReflect().Mutable(kind).Message(), 0)
			never := &pb.Guard{Key: new("{t}never"), Test: &pb.Guard_Exists{Exists: true}}
			probe := &pb.TransactionRequest{Guards: []*pb.Guard{never}, OnSuccess: []*pb.Operation{operation}}
			if _, err := g.engine.batch.Transaction(g.t.Context(), probe); err == nil {
				operations = append(operations, operation)
				break
			}
		}
	}
	return operations
}

func (g *generator) guards() (guards []*pb.Guard) {
	for range g.IntN(3) {
		guard := &pb.Guard{}
		if g.fill(guard.ProtoReflect(), 0); g.IntN(2) == 0 {
			guard.Field = nil
		}
		guards = append(guards, guard)
	}
	return guards
}

func (g *generator) fill(message protoreflect.Message, depth int) {
	switch special := message.Interface().(type) {
	case *pb.Expiry:
		special.Kind = g.expiry().Kind
		return
	case *pb.BitExpression:
		if depth > 3 || g.IntN(3) == 0 {
			special.Key = new(pick(g, keys...))
			return
		}
		defer func() { special.Key, special.Op = nil, pb.BitOperator(1+g.IntN(8)) }()
	}
	descriptors := message.Descriptor().Fields()
	for _, i := range g.Perm(descriptors.Len()) {
		field := descriptors.Get(i)
		optional := field.Kind() == protoreflect.BoolKind && !field.HasPresence() || field.Name() == "end" ||
			field.Message() != nil && field.Message().Name() != "Value" && field.Name() != "expression" || field.Name() == "condition"
		if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			optional = !slices.Contains([]protoreflect.Name{"kind", "value", "test"}, oneof.Name())
		}
		switch {
		case field.IsList():
			list := message.Mutable(field).List()
			for range 1 + g.IntN(2) {
				list.Append(g.value(field, list.NewElement(), depth))
			}
		case !optional || g.IntN(3) == 0:
			message.Set(field, g.value(field, message.NewField(field), depth))
		}
	}
}

func (g *generator) value(field protoreflect.FieldDescriptor, empty protoreflect.Value, depth int) protoreflect.Value {
	name := string(field.Name())
	switch field.Kind() {
	case protoreflect.MessageKind:
		g.fill(empty.Message(), depth+1)
		return empty
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(g.IntN(4) != 0)
	case protoreflect.EnumKind:
		return protoreflect.ValueOf(protoreflect.EnumNumber(g.IntN(field.Enum().Values().Len())))
	case protoreflect.Int64Kind:
		if name == "set" { // Redis saturates the wrong way near -2^63
			return protoreflect.ValueOf(pick[int64](g, 0, 1, -1, 300, math.MaxInt64))
		}
		return protoreflect.ValueOf(pick[int64](g, 0, 1, -1, 2, -3, 9, 100, -100, 1<<53+1))
	case protoreflect.Uint64Kind:
		return protoreflect.ValueOf(pick[uint64](g, 0, 1, 2, 7, 8, 21, 70, pick[uint64](g, 9, 40_000, 600_000)))
	case protoreflect.Uint32Kind:
		return protoreflect.ValueOf(pick[uint32](g, 1, 2, 8, 13, 63))
	case protoreflect.BytesKind:
		if name == "roaring" {
			return protoreflect.ValueOf(must(roaring.BitmapOf(1, 9, pick[uint32](g, 20, 70_000)).ToBytes()))
		}
		return protoreflect.ValueOf([]byte(pick(g, "\xff\xff", "\x00", "5", "12")))
	}
	switch {
	case strings.HasPrefix(name, "key") || name == "destination" || name == "store":
		return protoreflect.ValueOf(pick(g, keys...))
	case strings.HasPrefix(name, "field") || name == "name":
		return protoreflect.ValueOf(pick(g, fields...))
	case strings.Contains(name, "digest"):
		return protoreflect.ValueOf("9555e8555c62dcfd") // of "hello"
	}
	return protoreflect.ValueOf(pick(g, texts...))
}

func (g *generator) expiry() *pb.Expiry {
	if len(g.hours) == 0 {
		g.hours = g.Perm(100_000)
	}
	later := time.Duration(1+g.hours[0]) * time.Hour
	g.hours = g.hours[1:]
	ttl := &pb.Expiry{Kind: &pb.Expiry_Ttl{Ttl: durationpb.New(later)}}
	at := &pb.Expiry{Kind: &pb.Expiry_At{At: timestamppb.New(g.start.Add(later))}}
	return pick(g, ttl, ttl, at, at,
		&pb.Expiry{Kind: &pb.Expiry_Ttl{Ttl: durationpb.New(0)}},
		&pb.Expiry{Kind: &pb.Expiry_At{At: timestamppb.New(g.start.Add(-later))}},
		&pb.Expiry{Kind: &pb.Expiry_Keep{Keep: true}},
		&pb.Expiry{Kind: &pb.Expiry_Persist{Persist: true}})
}
