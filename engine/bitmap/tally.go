package bitmap

import "github.com/ingotdb/ingot/engine/bitmap/internal/kernel"

// A tally counts the set bits of one expression. Where that is one step on leaves that all have whole
// dense chunks, it reads them straight from the directories: the evaluator's work between one chunk and
// the next would leave the memory idle for a fifth of the time.
type tally struct {
	count   int64
	pairs   []kernel.Pair // scratch
	sources [maxFanIn]*kernel.Block
}

// maxRunKeys bounds the work between two looks at the context.
const maxRunKeys = 256

// take counts a run of keys from key on, to which n has been advanced, and returns how many.
func (t *tally) take(n *node, key, to int) (taken int) {
	switch to = min(to, key+maxRunKeys); {
	case t == nil || n.step == stepLeaf:
		return 0
	case len(n.operands) == 2:
		return t.takePairs(n, key, to)
	case n.step == stepAnd:
		return t.takeFolds(n, kernel.And, key, to)
	case n.step == stepOr:
		return t.takeFolds(n, kernel.Or, key, to)
	case n.step == stepXor:
		return t.takeFolds(n, kernel.Xor, key, to)
	}
	return 0
}

// pairWeights gives the count of a step on two operands from the counts of each and of their overlap.
var pairWeights = [...]struct{ left, right, overlap int }{
	stepAnd:    {0, 0, 1},
	stepOr:     {1, 1, -1},
	stepXor:    {1, 1, -2},
	stepAndNot: {1, 0, -1},
	stepOne:    {1, 1, -2},
}

func (t *tally) takePairs(n *node, key, to int) (taken int) {
	weights := pairWeights[n.step]
	for ; key+taken < to; taken++ {
		a, b := n.operands[0].blockAt(key, taken), n.operands[1].blockAt(key, taken)
		if a == nil || b == nil {
			break
		}
		t.pairs = append(t.pairs, kernel.Pair{(*kernel.Block)(a.data), (*kernel.Block)(b.data)})
		t.count += int64(weights.left*a.ones() + weights.right*b.ones())
	}
	if taken > 0 {
		t.count += int64(weights.overlap) * int64(kernel.Overlap(t.pairs))
		clear(t.pairs)
		t.pairs = t.pairs[:0]
	}
	return taken
}

// takeFolds leaves to the evaluator an intersection that will probably be empty before its last operand.
func (t *tally) takeFolds(n *node, op kernel.Op, key, to int) (taken int) {
	sources := t.sources[:len(n.operands)]
	defer clear(sources)
	for ; key+taken < to; taken++ {
		expected := fullExpectation
		for i := range sources {
			c := n.operands[i].blockAt(key, taken)
			if c == nil || op == kernel.And && expected.isNothing() {
				return taken
			}
			sources[i], expected = (*kernel.Block)(c.data), expected.and(c.ones())
		}
		t.count += int64(kernel.Fold(op, nil, sources))
	}
	return taken
}

// blockAt returns the chunk that lies ahead keys past key, if n is a leaf that has been advanced to key,
// has every chunk between, and has a whole dense one there.
func (n *node) blockAt(key, ahead int) *chunk {
	if ahead < len(n.rest) && n.rest[ahead].isBlockAt(key+ahead) {
		return &n.rest[ahead]
	}
	return nil
}
