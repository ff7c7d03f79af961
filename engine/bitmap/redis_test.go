package bitmap

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/redistest"
)

func TestSpansMatchRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(1, 3))
	for round := range *rounds {
		data := randomFill(rng, rng.IntN(4))
		if round%2 == 0 {
			data = randomModel(rng)
		}
		redis.Do("SET", "k", string(data))
		b := FromBytes(data)
		for range 20 {
			given := rng.IntN(4)
			s := Span{HasStart: given >= 1, HasEnd: given >= 2, InBits: given == 3}
			reach := int64(len(data)+2) << (rng.IntN(2) * 3)
			s.Start, s.End = rng.Int64N(2*reach)-reach, rng.Int64N(2*reach)-reach
			args := []any{s.Start, s.End, "BIT"}[:given]
			for bit := range 2 {
				if got, want := b.Pos(bit == 1, s), redis.Do(append([]any{"BITPOS", "k", bit}, args...)...); got != want {
					t.Fatalf("round %d: BITPOS %d %v is %d, want %v", round, bit, args, got, want)
				}
			}
			if given == 1 {
				args = append(args, -1)
			}
			if got, want := b.Count(s), redis.Do(append([]any{"BITCOUNT", "k"}, args...)...); got != want {
				t.Fatalf("round %d: BITCOUNT %v is %d, want %v", round, args, got, want)
			}
		}
	}
}

func TestOperatorsMatchRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(1, 4))
	for round := range *rounds {
		op := Operator(round % 8)
		command, e := []any{"BITOP", op, "result"}, over(op)
		for key := range 1 + rng.IntN(3) {
			data := randomModel(rng)
			redis.Do("SET", key, string(data))
			command, e.Operands = append(command, key), append(e.Operands, &Expr{Leaf: FromBytes(data)})
		}
		got, err := Evaluate(t.Context(), e)
		if refused := redis.Do(command...) == "error"; refused != (err != nil) {
			t.Fatalf("%v gave %v", command, err)
		}
		if err == nil {
			want, _ := redis.Do("GET", "result").(string)
			checkEqual(t, got, model(want))
		}
	}
}

func randomFieldOp(rng *rand.Rand) (op FieldOp, args []any) {
	op = FieldOp{
		Kind: FieldKind(rng.IntN(3)), Overflow: Overflow(rng.IntN(3)), Signed: rng.IntN(2) == 0,
		Bits: []uint8{1, 8, 63, 64, uint8(1 + rng.IntN(64))}[rng.IntN(5)], Offset: uint64(chunkBits - 100 + rng.IntN(150)),
	}
	op.Value = []int64{0, 1 << (op.Bits - 1), -1 << (op.Bits - 1), math.MaxInt64, rng.Int64() >> rng.IntN(64)}[rng.IntN(5)] + rng.Int64N(5) - 2
	sign := "i"
	if !op.Signed {
		sign, op.Bits = "u", min(op.Bits, 63)
	} else if op.Kind == FieldSet && op.Bits < 64 {
		op.Value = max(op.Value, -1<<62) // further down, Redis's own check overflows
	}
	args = []any{
		"OVERFLOW", []string{"WRAP", "SAT", "FAIL"}[op.Overflow],
		[]string{"GET", "SET", "INCRBY"}[op.Kind], fmt.Sprint(sign, op.Bits), op.Offset,
	}
	if op.Kind != FieldGet {
		args = append(args, op.Value)
	}
	return op, args
}

func TestFieldsMatchRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(1, 5))
	for range *rounds {
		b := New()
		redis.Do("SET", "k", "")
		for range 20 {
			command := []any{"BITFIELD", "k"}
			var ops []FieldOp
			for range 1 + rng.IntN(4) {
				op, args := randomFieldOp(rng)
				ops, command = append(ops, op), append(command, args...)
			}
			results, patches, length, err := b.PlanFields(ops)
			got := make([]any, len(results))
			for i, result := range results {
				if !result.Failed {
					got[i] = result.Value
				}
			}
			if want := redis.Do(command...); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%v gave %v, %v, want %v", command, got, err, want)
			}
			b.Grow(length)
			for _, patch := range patches {
				b.WriteAt(patch.Offset, patch.Data)
			}
			checkEqual(t, b, model(redis.Do("GET", "k").(string)))
		}
	}
}

func TestFieldLimits(t *testing.T) {
	for op, want := range map[FieldOp]error{
		{Bits: 0}:                      ErrFieldType,
		{Bits: 64}:                     ErrFieldType,
		{Bits: 65, Signed: true}:       ErrFieldType,
		{Bits: 8, Kind: 3}:             ErrFieldType,
		{Bits: 8, Offset: MaxBits}:     ErrOffset,
		{Bits: 8, Offset: MaxBits - 1}: nil,
		{Bits: 8, Offset: MaxBits - 7, Kind: FieldSet}:    ErrOffset,
		{Bits: 8, Offset: MaxBits - 8, Kind: FieldSet}:    nil,
		{Bits: 8, Offset: math.MaxUint64, Kind: FieldSet}: ErrOffset,
	} {
		if _, _, _, err := New().PlanFields([]FieldOp{{Bits: 1}, op}); !errors.Is(err, want) {
			t.Errorf("%+v gave %v, want %v", op, err, want)
		}
	}
}
