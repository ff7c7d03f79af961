package bitmap

import "github.com/ingotdb/ingot/engine/raw"

// entriesAhead is how far ahead a leaf's directory is fetched. The chunks' data
// sweeps it out of the cache, and the processor sees no pattern in so few reads.
const entriesAhead = 4

// maxFanIn bounds the operands that one step combines, and so the scratch
// blocks in use at once. Wider operations become trees.
const maxFanIn = 16

// A step is what a node of a plan does. BITOP's other operators reduce to these.
type step uint8

const (
	stepLeaf step = iota
	stepAnd
	stepOr
	stepXor
	stepAndNot // the first operand without the others
	stepOne
)

// A node is part of a plan: an expression made ready for one pass over
// ascending keys, on one goroutine.
type node struct {
	step step
	// countOnly means that nobody reads the data of its pieces.
	countOnly bool
	operands  []node
	// upcoming is a key below which the node has nothing more to give.
	upcoming int
	leaf     *Bitmap
	rest     []chunk // the leaf's chunks from the current key on
}

// A planner hands out nodes from one array, so that planning thousands of small
// expressions in a row does not allocate.
type planner struct {
	nodes []node
}

func (p *planner) allocate(n int) []node {
	if len(p.nodes)+n > cap(p.nodes) {
		p.nodes = make([]node, 0, max(2*cap(p.nodes), n, 16))
	}
	p.nodes = p.nodes[:len(p.nodes)+n]
	return p.nodes[len(p.nodes)-n:]
}

// reset ends a plan and lets go of its leaves.
func (p *planner) reset() {
	clear(p.nodes)
	p.nodes = p.nodes[:0]
}

// plan translates a checked expression, and returns the length of its value.
func (p *planner) plan(e *Expr) (n node, length int64) {
	if e.Leaf != nil {
		return leafNode(e.Leaf), e.Leaf.length
	}
	operands := p.allocate(len(e.Operands))
	for i, operand := range e.Operands {
		var operandLength int64
		operands[i], operandLength = p.plan(operand)
		length = max(length, operandLength)
	}
	first, others := operands[0], operands[1:]
	switch e.Op {
	case And:
		n = p.tree(stepAnd, operands)
	case Or:
		n = p.tree(stepOr, operands)
	case Xor:
		n = p.tree(stepXor, operands)
	case Not:
		n = p.pair(stepAndNot, leafNode(ones(length)), first)
	case Diff:
		n = p.pair(stepAndNot, first, p.tree(stepOr, others))
	case Diff1:
		n = p.pair(stepAndNot, p.tree(stepOr, others), first)
	case AndOr:
		n = p.pair(stepAnd, first, p.tree(stepOr, others))
	case One:
		n = node{step: stepOne, operands: operands}
	}
	return n, length
}

func leafNode(b *Bitmap) node { return node{leaf: b, rest: b.chunks} }

func (p *planner) pair(s step, left, right node) node {
	return node{step: s, operands: append(p.allocate(2)[:0], left, right)}
}

// tree applies an associative step to any number of operands.
func (p *planner) tree(s step, operands []node) node {
	if len(operands) == 1 {
		return operands[0]
	}
	if len(operands) <= maxFanIn {
		return node{step: s, operands: operands}
	}
	groups := p.allocate((len(operands) + maxFanIn - 1) / maxFanIn)
	for i := range groups {
		groups[i] = p.tree(s, operands[i*maxFanIn:min((i+1)*maxFanIn, len(operands))])
	}
	return p.tree(s, groups)
}

// ones returns a value of the given length with every bit set.
func ones(length int64) *Bitmap {
	b := &Bitmap{length: length}
	whole, tail := int(length/chunkBytes), int(length%chunkBytes)
	if whole > 0 {
		b.push(fullRun(0, whole-1))
	}
	if tail > 0 {
		c := absentChunk(whole)
		c.form, c.data, c.count = dense, allOnes[:tail:tail], uint16(tail*8)
		b.push(c)
	}
	return b
}

// advance moves n on to key, which never goes down, and returns the first key
// from there under which n may have set bits, or maxChunks.
func (n *node) advance(key int) int {
	if key < n.upcoming {
		return n.upcoming
	}
	switch n.step {
	case stepLeaf:
		n.upcoming = maxChunks
		if n.rest = seek(n.rest, key); len(n.rest) > 0 {
			n.upcoming = max(key, int(n.rest[0].key))
		}
		if len(n.rest) > entriesAhead {
			raw.Prefetch((*byte)(&n.rest[entriesAhead].form))
		}
	case stepAnd:
		n.upcoming = key
		for i := range n.operands {
			n.upcoming = max(n.upcoming, n.operands[i].advance(key))
		}
	case stepAndNot:
		n.upcoming = n.operands[0].advance(key)
		n.operands[1].advance(key)
	default:
		n.upcoming = maxChunks
		for i := range n.operands {
			n.upcoming = min(n.upcoming, n.operands[i].advance(key))
		}
	}
	return n.upcoming
}

// steadyThrough returns the last key up to which every leaf under n stays as it
// is at key: absent, or in one full run. Until then, n's piece cannot change.
func (n *node) steadyThrough(key int) int {
	last := maxChunks - 1
	if rest := seek(n.rest, key); len(rest) > 0 {
		if last = int(rest[0].last); int(rest[0].key) > key {
			last = int(rest[0].key) - 1
		}
	}
	for i := 0; i < len(n.operands) && last > key; i++ {
		last = min(last, n.operands[i].steadyThrough(key))
	}
	return last
}
