package bitmap

import (
	"context"

	"github.com/ingotdb/ingot/engine/bitmap/internal/kernel"
	"github.com/ingotdb/ingot/engine/raw"
)

// A piece is the value of a node under one key. Its count decides whether it is
// empty or full; otherwise data is as in a chunk.
type piece struct {
	data    []byte
	count   int
	isList  bool
	scratch *kernel.Block // holds the data, unless a leaf does
	lender  *Bitmap       // that leaf, if a result may share the data
}

func (p *piece) offsets() []uint16 { return raw.Uint16s(p.data) }

// borrow makes an empty p the current chunk of a leaf.
func (p *piece) borrow(leaf *node) {
	c := &leaf.rest[0]
	p.data, p.count, p.isList = c.data, c.ones(), c.form == list
	if !c.has(bundled) {
		p.lender = leaf.leaf
	}
}

// view returns a piece that is not empty as a chunk that borrows its data.
func (p *piece) view(key, last int) chunk {
	if p.count == chunkBits {
		return fullRun(key, last)
	}
	c := absentChunk(key)
	c.form, c.data, c.count = dense, p.data, uint16(p.count)
	if p.isList {
		c.form = list
	}
	return c
}

// An evaluator works through an expression one key at a time, so that
// intermediate results stay in the first-level cache. It serves one goroutine.
type evaluator struct {
	planner
	free    []*kernel.Block
	current piece   // the one being visited
	stack   []piece // operands that wait to be combined
	sources [maxFanIn]*kernel.Block
	tally   tally
	lent    [bundleKeys]*kernel.Block // scratch that a builder may still need
}

// walk calls visit, until it returns false, with each piece of e that has set
// bits under the keys in [from, to). A piece is valid only during its visit,
// and a full one can stand for all the keys through last. With a tally its data
// means nothing, and some keys go to the tally instead.
func (v *evaluator) walk(ctx context.Context, e *Expr, from, to int, t *tally, visit func(key, last int, p *piece) bool) error {
	defer v.forget()
	root, _ := v.plan(e)
	root.countOnly = t != nil
	for key, more := from, true; more && key < to; {
		if upcoming := root.advance(key); upcoming > key {
			key = upcoming
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if taken := t.take(&root, key, to); taken > 0 {
			key += taken
			continue
		}
		p, last := &v.current, key
		*p = v.evaluate(&root, key)
		if p.count == 0 || p.count == chunkBits {
			last = min(root.steadyThrough(key), to-1)
		}
		more = p.count == 0 || visit(key, last, p)
		v.release(p)
		key = last + 1
	}
	return nil
}

// keep adds a piece to a value of the given length.
func (v *evaluator) keep(b *builder, p *piece, key, last int, length int64) {
	switch {
	case p.count == chunkBits:
		b.add(p.view(key, last))
	case p.lender != nil:
		p.lender.share()
		b.add(p.view(key, last))
	case p.isList:
		b.add(chunkOfOffsets(key, p.offsets(), borderFor(length)))
	default:
		data := p.data[:min(int64(len(p.data)), length-int64(key)*chunkBytes)]
		if b.addBytes(key, data, p.count, borderFor(length)) {
			// The block that this one displaces was lent for an earlier group, and is released instead.
			v.lent[key%bundleKeys], p.scratch = p.scratch, v.lent[key%bundleKeys]
		}
	}
}

// forget drops every reference to the leaves, which a pooled evaluator would keep alive.
func (v *evaluator) forget() {
	v.reset()
	v.current = piece{}
	clear(v.sources[:])
	clear(v.stack[:cap(v.stack)])
}

// evaluate returns the piece under key of a node that has been advanced to it.
// The caller releases the piece.
func (v *evaluator) evaluate(n *node, key int) (p piece) {
	if n.upcoming > key {
		return piece{}
	}
	switch n.step {
	case stepLeaf:
		p.borrow(n)
		return p
	case stepAndNot:
		left := v.evaluate(&n.operands[0], key)
		if left.count == 0 {
			return left
		}
		return v.subtract(left, v.evaluate(&n.operands[1], key))
	case stepOne:
		return v.exactlyOne(n, key)
	default:
		return v.associative(n, key)
	}
}

// associative evaluates AND, OR or XOR. Counts alone settle empty and full operands.
func (v *evaluator) associative(n *node, key int) (result piece) {
	neutral, decisive := 0, -1
	switch n.step {
	case stepAnd:
		neutral, decisive = chunkBits, 0
	case stepOr:
		decisive = chunkBits
	}
	base := len(v.stack)
	result.count = neutral
	for i := range n.operands {
		count := v.push(&n.operands[i], key)
		if count != neutral && count != decisive {
			continue
		}
		v.popTo(len(v.stack) - 1)
		if count == decisive {
			result.count = decisive
			break
		}
	}
	operands := v.stack[base:]
	switch {
	case result.count == decisive || len(operands) == 0:
	case len(operands) == 1:
		result, operands[0] = operands[0], piece{}
	case n.step == stepAnd:
		result = v.intersect(n, operands)
	case n.step == stepOr:
		result = v.merge(n, kernel.Or, operands)
	default:
		result = v.merge(n, kernel.Xor, operands)
	}
	v.popTo(base)
	return result
}

// push evaluates a node onto the stack, and returns its count. A leaf's piece is made in place, since
// copying it would cost more than making it.
func (v *evaluator) push(n *node, key int) int {
	top := len(v.stack)
	v.stack = append(v.stack, piece{})
	if n.step == stepLeaf && n.upcoming <= key {
		v.stack[top].borrow(n)
	} else {
		p := v.evaluate(n, key) // this may move the stack
		v.stack[top] = p
	}
	return v.stack[top].count
}

// popTo releases the pieces above a height of the stack.
func (v *evaluator) popTo(height int) {
	for i := height; i < len(v.stack); i++ {
		v.release(&v.stack[i])
	}
	v.stack = v.stack[:height]
}

// intersect starts from the shortest list, if there is one, since the result
// can only shrink from there.
func (v *evaluator) intersect(n *node, operands []piece) piece {
	shortest := -1
	for i := range operands {
		if operands[i].isList && (shortest < 0 || operands[i].count < operands[shortest].count) {
			shortest = i
		}
	}
	if shortest < 0 {
		return v.intersectDense(n, operands)
	}
	dst, offsets := v.take(), operands[shortest].offsets()
	for i := 0; i < len(operands) && len(offsets) > 0; i++ {
		switch p := &operands[i]; {
		case i == shortest:
		case p.isList:
			offsets = kernel.Intersect(raw.Uint16s(dst[:]), offsets, p.offsets())
		default:
			offsets = kernel.Filter(raw.Uint16s(dst[:]), offsets, v.block(p), true)
		}
	}
	return listPiece(dst, offsets)
}

// An expectation is how many bits an intersection would have if its operands were independent.
type expectation float64

const fullExpectation expectation = chunkBits

func (e expectation) and(count int) expectation { return e * (expectation(count) / chunkBits) }
func (e expectation) isNothing() bool           { return e < 0.5 }

// intersectDense is bound by memory, so it stops to look at the result when, by
// the counts, it is probably empty already. The other operands then go unread.
func (v *evaluator) intersectDense(n *node, operands []piece) piece {
	dst, sources, expected := v.take(), v.sources[:0], fullExpectation
	for i := range operands {
		if expected.isNothing() {
			count := kernel.Fold(kernel.And, dst, sources)
			if count == 0 {
				return blockPiece(dst, 0)
			}
			sources, expected = append(sources[:0], dst), expectation(count)
		}
		sources = append(sources, v.block(&operands[i]))
		expected = expected.and(operands[i].count)
	}
	return n.conclude(kernel.And, dst, sources)
}

// merge is OR or XOR. All the lists are spread over one block first.
func (v *evaluator) merge(n *node, op kernel.Op, operands []piece) piece {
	dst, sources, scattered := v.take(), v.sources[:0], false
	for i := range operands {
		p := &operands[i]
		if !p.isList {
			sources = append(sources, v.block(p))
			continue
		}
		if !scattered {
			clear(dst[:])
			sources, scattered = append(sources, dst), true
		}
		if op == kernel.Or {
			kernel.Scatter(dst, p.offsets())
		} else {
			kernel.Flip(dst, p.offsets())
		}
	}
	return n.conclude(op, dst, sources)
}

// conclude makes the last fold of a node's piece.
func (n *node) conclude(op kernel.Op, dst *kernel.Block, sources []*kernel.Block) piece {
	if n.countOnly {
		return blockPiece(dst, kernel.Fold(op, nil, sources))
	}
	return blockPiece(dst, kernel.Fold(op, dst, sources))
}

// subtract consumes both pieces and returns left without the bits of right.
func (v *evaluator) subtract(left, right piece) (result piece) {
	switch {
	case right.count == 0:
		result, left = left, piece{}
	case right.count == chunkBits:
	case left.isList:
		dst := v.take()
		result = listPiece(dst, kernel.Filter(raw.Uint16s(dst[:]), left.offsets(), v.block(&right), false))
	default:
		dst := v.take()
		result = blockPiece(dst, v.fold(kernel.AndNot, dst, v.block(&left), v.block(&right)))
	}
	v.release(&left)
	v.release(&right)
	return result
}

// exactlyOne tracks the bits seen and the bits seen again, an operand at a time.
func (v *evaluator) exactlyOne(n *node, key int) piece {
	var seen, repeated piece
	for i := range n.operands {
		p := v.evaluate(&n.operands[i], key)
		if seen.count == 0 {
			seen, p = p, seen
		}
		if p.count > 0 {
			overlap, before, next := v.take(), v.block(&seen), v.block(&p)
			v.fold(kernel.And, overlap, before, next)
			v.accumulate(&repeated, overlap)
			v.accumulate(&seen, next)
			v.free = append(v.free, overlap)
		}
		v.release(&p)
	}
	return v.subtract(seen, repeated)
}

// accumulate adds a block's bits to a piece.
func (v *evaluator) accumulate(p *piece, block *kernel.Block) {
	dst := v.take()
	count := v.fold(kernel.Or, dst, v.block(p), block)
	v.release(p)
	*p = blockPiece(dst, count)
}

func (v *evaluator) fold(op kernel.Op, dst, left, right *kernel.Block) int {
	return kernel.Fold(op, dst, append(v.sources[:0], left, right))
}

// block returns p's bits as a whole block, for reading, converting p if need be.
func (v *evaluator) block(p *piece) *kernel.Block {
	switch {
	case p.count == 0:
		return &allZeros
	case p.count == chunkBits:
		return &allOnes
	case !p.isList && len(p.data) == chunkBytes:
		return (*kernel.Block)(p.data)
	}
	block := v.take()
	clear(block[:])
	if p.isList {
		kernel.Scatter(block, p.offsets())
	} else {
		copy(block[:], p.data)
	}
	v.release(p)
	*p = blockPiece(block, p.count)
	return block
}

func blockPiece(scratch *kernel.Block, count int) piece {
	return piece{data: scratch[:], count: count, scratch: scratch}
}

func listPiece(scratch *kernel.Block, offsets []uint16) piece {
	return piece{data: raw.Uint16Bytes(offsets), count: len(offsets), isList: true, scratch: scratch}
}

// take returns a scratch block with any contents.
func (v *evaluator) take() *kernel.Block {
	if len(v.free) == 0 {
		return new(kernel.Block)
	}
	block := v.free[len(v.free)-1]
	v.free = v.free[:len(v.free)-1]
	return block
}

func (v *evaluator) release(p *piece) {
	if p.scratch != nil {
		v.free = append(v.free, p.scratch)
	}
}
