package bitmap

import (
	"context"
	"errors"
	"fmt"
)

// ErrOperands reports an unknown operator, or one with the wrong number of operands.
var ErrOperands = errors.New("wrong operands for bit operator")

// Operator is one of BITOP's operators.
type Operator uint8

// Each operator keeps the bits that are set in:
const (
	And   Operator = iota // every operand
	Or                    // any operand
	Xor                   // an odd number of operands
	Not                   // not its one operand, within that operand's length
	Diff                  // the first operand and no other
	Diff1                 // another operand but not the first
	AndOr                 // the first operand and another
	One                   // exactly one operand
)

var operatorNames = [...]string{"AND", "OR", "XOR", "NOT", "DIFF", "DIFF1", "ANDOR", "ONE"}

// String returns the operator's name in BITOP.
func (op Operator) String() string {
	if op > One {
		return fmt.Sprintf("Operator(%d)", uint8(op))
	}
	return operatorNames[op]
}

// CheckOperands returns ErrOperands unless op can take n operands.
func (op Operator) CheckOperands(n int) error {
	switch {
	case op > One:
		return fmt.Errorf("%w: %v is unknown", ErrOperands, op)
	case op == Not && n != 1:
		return fmt.Errorf("%w: NOT takes exactly one, not %d", ErrOperands, n)
	case (op == Diff || op == Diff1 || op == AndOr) && n < 2:
		return fmt.Errorf("%w: %v takes at least two", ErrOperands, op)
	case n < 1:
		return fmt.Errorf("%w: %v takes at least one", ErrOperands, op)
	}
	return nil
}

// Expr is a tree of bit operations. A node is as long as its longest operand,
// so a tree gives what the same BITOPs through temporary keys would. Leaves
// must not change while it is evaluated. The caller bounds its depth and size.
type Expr struct {
	Op       Operator
	Operands []*Expr
	// Leaf, if set, is the node's value, and Op and Operands are ignored.
	Leaf *Bitmap
}

// Evaluate builds the value of e, on all cores if it is large. The result is
// independent of the leaves, though it may share chunks with them.
func Evaluate(ctx context.Context, e *Expr) (*Bitmap, error) {
	work, err := measure(e)
	if err != nil {
		return nil, err
	}
	tasks := work.split(nil, 0)
	parts := make([][]chunk, len(tasks))
	err = runTasks(ctx, len(tasks), work.cost, func(v *evaluator, i int) error {
		var part builder
		err := v.walk(ctx, e, tasks[i].from, tasks[i].to, nil, func(key, last int, p *piece) bool {
			v.keep(&part, p, key, last, work.length)
			return true
		})
		parts[i] = part.settle()
		return err
	})
	if err != nil {
		return nil, err
	}
	return assemble(work.length, parts...), nil
}

// List returns the offsets of up to limit set bits of e's value at or after
// from, in ascending order. It evaluates no further than it must.
func List(ctx context.Context, e *Expr, from uint64, limit int) ([]uint32, error) {
	work, err := measure(e)
	if err != nil || limit <= 0 || from >= MaxBits {
		return nil, err
	}
	var offsets []uint32
	err = runTasks(ctx, 1, 0, func(v *evaluator, _ int) error {
		return v.walk(ctx, e, int(from/chunkBits), work.to, nil, func(key, last int, p *piece) bool {
			c := p.view(key, last)
			offsets = c.appendSetBits(offsets, int64(from), limit-len(offsets))
			return len(offsets) < limit
		})
	})
	if err != nil {
		return nil, err
	}
	return offsets, nil
}
