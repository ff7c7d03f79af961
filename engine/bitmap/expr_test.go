package bitmap

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

// combine is BITOP by its definition, in terms of the bits set in the first
// operand, in any other, and in more than one.
func combine(op Operator, operands []model) (result model) {
	for _, operand := range operands {
		result.grow(len(operand))
	}
	for at := range result {
		var first, others, parity, repeated byte
		all := byte(0xff)
		for i, operand := range operands {
			var b byte
			if at < len(operand) {
				b = operand[at]
			}
			all, parity, repeated = all&b, parity^b, repeated|(first|others)&b
			if i == 0 {
				first = b
			} else {
				others |= b
			}
		}
		result[at] = [...]byte{
			And: all, Or: first | others, Xor: parity, Not: ^first, Diff: first &^ others,
			Diff1: others &^ first, AndOr: first & others, One: (first | others) &^ repeated,
		}[op]
	}
	return result
}

func randomExpr(rng *rand.Rand, leaves []*Bitmap, models []model, depth int) (*Expr, model) {
	if depth == 0 {
		i := rng.IntN(len(leaves))
		return &Expr{Leaf: leaves[i]}, models[i]
	}
	e, n := &Expr{Op: Operator(rng.IntN(8))}, 1+rng.IntN(4)
	if depth == 1 && rng.IntN(8) == 0 {
		n = maxFanIn + rng.IntN(2*maxFanIn)
	}
	if e.Op == Not {
		n = 1
	} else if e.Op.CheckOperands(n) != nil {
		n = 2
	}
	var operands []model
	for range n {
		operand, value := randomExpr(rng, leaves, models, rng.IntN(depth))
		e.Operands, operands = append(e.Operands, operand), append(operands, value)
	}
	return e, combine(e.Op, operands)
}

// checkExprs tries random expressions over leaves that are each made of some random parts.
func checkExprs(t *testing.T, seed uint64, parts int) {
	rng := rand.New(rand.NewPCG(seed, 1))
	leaves, models := make([]*Bitmap, 5), make([]model, 5)
	for i := range leaves {
		for range parts {
			models[i].grow((len(models[i]) + chunkBytes - 1) / chunkBytes * chunkBytes)
			models[i] = append(models[i], randomModel(rng)...)
		}
		leaves[i] = FromBytes(models[i])
		randomChange(t, rng, leaves[i], &models[i])
	}
	var exprs []*Expr
	var results []*Bitmap
	var wants []model
	for range 6 {
		e, want := randomExpr(rng, leaves, models, rng.IntN(5))
		exprs, wants, results = append(exprs, e), append(wants, want), append(results, must(Evaluate(t.Context(), e)))
		from, limit := nearBorder(rng, chunkBits), rng.IntN(1<<rng.IntN(18))
		if !slices.Equal(must(List(t.Context(), e, uint64(from), limit)), want.setBits(from, limit)) {
			t.Fatalf("seed %d: List(%d, %d) differs", seed, from, limit)
		}
	}
	for i, count := range must(CountAll(t.Context(), exprs)) {
		if count != int64(wants[i].count()) {
			t.Fatalf("seed %d: expression %d counts %d, want %d", seed, i, count, wants[i].count())
		}
	}
	// Results borrow chunks from leaves, so changing either must spare the other.
	values, models := slices.Concat(leaves, results), slices.Concat(models, wants)
	for i := range values {
		models[i] = slices.Clone(models[i])
		checkEqual(t, values[i], models[i])
		randomChange(t, rng, values[i], &models[i])
	}
	for i := range values {
		checkEqual(t, values[i], models[i])
	}
}

func TestExpressionsMatchTheModel(t *testing.T) {
	for seed := range uint64(*rounds) {
		checkExprs(t, seed, 1)
	}
}

func TestExpressionsLargeEnoughForAllCores(t *testing.T) {
	for seed := range uint64(*rounds/60 + 1) {
		checkExprs(t, seed, 120)
	}
}

func TestCountsOfMostlyDenseLeaves(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{2, 1}, {2, 4}, {2, 7}, {2, 150}, {3, 40}, {7, 12}, {maxFanIn, 3}, {maxFanIn + 1, 3}} {
		models, leaves, chunks := make([]model, size[0]), make([]*Bitmap, size[0]), size[1]
		for i := range models {
			for range chunks {
				models[i] = append(models[i], randomBytes(rng, chunkBytes, 2<<rng.IntN(3))...)
				if rng.IntN(2*len(models)) == 0 {
					models[i] = append(models[i], randomFill(rng, 3*chunkBytes)...)
				}
			}
			leaves[i] = FromBytes(models[i])
		}
		for op := range One + 1 {
			if op == Not {
				continue
			}
			got := must(CountAll(t.Context(), []*Expr{over(op, leaves...)}))[0]
			if want := combine(op, models).count(); got != int64(want) {
				t.Errorf("%v of %d leaves of %d chunks counts %d, want %d", op, len(leaves), chunks, got, want)
			}
		}
	}
}

func FuzzExpressions(f *testing.F) {
	f.Add(uint64(1<<40), uint8(1))
	f.Fuzz(func(t *testing.T, seed uint64, parts uint8) { checkExprs(t, seed, int(parts%4)) })
}

func TestTenThousandOperands(t *testing.T) {
	const n = 10_000
	leaves := make([]*Bitmap, n)
	for i := range leaves {
		leaves[i] = fromOffsets([]uint32{7, uint32(i+1) * 4000})
	}
	for op, want := range map[Operator]int64{And: 1, Or: n + 1, Xor: n, Diff: 1, Diff1: n - 1, AndOr: 1, One: n} {
		if got := must(CountAll(t.Context(), []*Expr{over(op, leaves...)}))[0]; got != want {
			t.Errorf("%v counts %d, want %d", op, got, want)
		}
	}
}

func TestBadAndCancelledExpressionsFail(t *testing.T) {
	b := FromBytes([]byte("abc"))
	check := func(ctx context.Context, e *Expr, want error) {
		t.Helper()
		_, evaluateErr := Evaluate(ctx, e)
		_, countErr := CountAll(ctx, []*Expr{e})
		_, listErr := List(ctx, e, 0, 1)
		for _, err := range []error{evaluateErr, countErr, listErr} {
			if !errors.Is(err, want) {
				t.Errorf("%+v gave %v, want %v", e, err, want)
			}
		}
	}
	for _, e := range []*Expr{nil, over(And), over(Not, b, b), over(Diff, b), over(Diff1, b), over(AndOr, b), over(One+1, b)} {
		check(t.Context(), &Expr{Op: Or, Operands: []*Expr{e}}, ErrOperands)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	check(cancelled, over(Or, b), context.Canceled)
}
