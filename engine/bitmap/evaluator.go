package bitmap

import (
	"context"

	"github.com/ingotdb/ingot/engine/bitmap/internal/kernel"
	"github.com/ingotdb/ingot/engine/raw"
)

// A piece is the value of a node under one key. Its count decides whether it is
// empty or full; otherwise data is as in a chunk.
type piece struct {
	data   []byte
	count  int
	isList bool
	// Exactly one of these holds the data, if there is any.
	scratch *kernel.Block
	leaf    *Bitmap
}

func (p *piece) offsets() []uint16 { return raw.Uint16s(p.data) }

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

// keep returns the piece as a lasting chunk of a value with the given length.
func (p *piece) keep(key, last int, length int64) chunk {
	switch {
	case p.count == chunkBits:
		return p.view(key, last)
	case p.leaf != nil:
		p.leaf.share()
		return p.view(key, last)
	case p.isList:
		return chunkOfOffsets(key, p.offsets(), borderFor(length))
	default:
		data := p.data[:min(int64(len(p.data)), length-int64(key)*chunkBytes)]
		return chunkOfBytes(key, data, p.count, borderFor(length))
	}
}

// An evaluator works through an expression one key at a time, so that
// intermediate results stay in the first-level cache. It serves one goroutine.
type evaluator struct {
	planner
	free    []*kernel.Block
	stack   []piece // operands that wait to be combined
	sources [maxFanIn]*kernel.Block
}

// walk calls visit, until it returns false, with each piece of e that has set
// bits under the keys in [from, to). A piece is valid only during its visit,
// and a full one can stand for all the keys through last.
func (v *evaluator) walk(ctx context.Context, e *Expr, from, to int, visit func(key, last int, p piece) bool) error {
	defer v.forget()
	root, _ := v.plan(e)
	for key, more := from, true; more && key < to; {
		if upcoming := root.advance(key); upcoming > key {
			key = upcoming
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		p, last := v.evaluate(&root, key), key
		if p.count == 0 || p.count == chunkBits {
			last = min(root.steadyThrough(key), to-1)
		}
		more = p.count == 0 || visit(key, last, p)
		v.release(p)
		key = last + 1
	}
	return nil
}

// forget drops every reference to the leaves, which a pooled evaluator would keep alive.
func (v *evaluator) forget() {
	v.reset()
	clear(v.sources[:])
}

// evaluate returns the piece under key of a node that has been advanced to it.
// The caller releases the piece.
func (v *evaluator) evaluate(n *node, key int) piece {
	if n.upcoming > key {
		return piece{}
	}
	switch n.step {
	case stepLeaf:
		c := &n.rest[0]
		return piece{data: c.data, count: c.ones(), isList: c.form == list, leaf: n.leaf}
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
		p := v.evaluate(&n.operands[i], key)
		if p.count != neutral && p.count != decisive {
			v.stack = append(v.stack, p)
			continue
		}
		v.release(p)
		if p.count == decisive {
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
		result = v.intersect(operands)
	case n.step == stepOr:
		result = v.merge(kernel.Or, operands)
	default:
		result = v.merge(kernel.Xor, operands)
	}
	for i := range operands {
		v.release(operands[i])
		operands[i] = piece{}
	}
	v.stack = v.stack[:base]
	return result
}

// intersect starts from the shortest list, if there is one, since the result
// can only shrink from there.
func (v *evaluator) intersect(operands []piece) piece {
	shortest := -1
	for i := range operands {
		if operands[i].isList && (shortest < 0 || operands[i].count < operands[shortest].count) {
			shortest = i
		}
	}
	if shortest < 0 {
		return v.intersectDense(operands)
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

// intersectDense is bound by memory, so it stops to look at the result when, by
// the counts, it is probably empty already. The other operands then go unread.
func (v *evaluator) intersectDense(operands []piece) piece {
	dst, sources, expected := v.take(), v.sources[:0], float64(chunkBits)
	for i := range operands {
		if expected < 0.5 {
			count := kernel.Fold(kernel.And, dst, sources)
			if count == 0 {
				return blockPiece(dst, 0)
			}
			sources, expected = append(sources[:0], dst), float64(count)
		}
		sources = append(sources, v.block(&operands[i]))
		expected *= float64(operands[i].count) / chunkBits
	}
	return blockPiece(dst, kernel.Fold(kernel.And, dst, sources))
}

// merge is OR or XOR. All the lists are spread over one block first.
func (v *evaluator) merge(op kernel.Op, operands []piece) piece {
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
	v.release(left)
	v.release(right)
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
		v.release(p)
	}
	return v.subtract(seen, repeated)
}

// accumulate adds a block's bits to a piece.
func (v *evaluator) accumulate(p *piece, block *kernel.Block) {
	dst := v.take()
	count := v.fold(kernel.Or, dst, v.block(p), block)
	v.release(*p)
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
	v.release(*p)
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

func (v *evaluator) release(p piece) {
	if p.scratch != nil {
		v.free = append(v.free, p.scratch)
	}
}
