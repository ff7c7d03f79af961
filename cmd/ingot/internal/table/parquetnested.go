package table

import (
	"errors"
	"io"

	"github.com/ingotdb/ingot/cmd/ingot/internal/jsonstring"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// nestedCursor reads a list, map or struct column as JSON. Parquet stores only the leaves, each value
// with a definition level (how deep its path is present) and a repetition level (which list it
// continues). Every leaf under a node agrees on those up to that node, so its first leaf is asked.
type nestedCursor struct {
	root *nestedNode
	err  error
	key  []byte
	// One row is read ahead, since nothing else tells its size.
	row     []byte
	isNull  bool
	isReady bool
}

type nestedNode struct {
	column        *parquet.Column
	children      []*nestedNode
	leaves        []*leafStream
	label         []byte // the name in JSON, with its colon
	isList, isMap bool
}

type leafStream struct {
	pageStream
	spelling spelling
	reader   parquet.ValueReader // nil between pages
	buffer   [64]parquet.Value
	values   []parquet.Value
}

func newNestedCursor(column *parquet.Column, group parquet.RowGroup) (*nestedCursor, error) {
	root, err := newNestedNode(column, group)
	return &nestedCursor{root: root}, err
}

func newNestedNode(column *parquet.Column, group parquet.RowGroup) (*nestedNode, error) {
	node := &nestedNode{column: column, label: append(jsonstring.Append(nil, []byte(column.Name())), ':')}
	if column.Leaf() {
		spelling, err := spellingOf(column.Type())
		node.leaves = []*leafStream{{pageStream: newPageStream(column, group), spelling: spelling}}
		return node, err
	}
	for _, childColumn := range column.Columns() {
		child, err := newNestedNode(childColumn, group)
		if err != nil {
			return nil, err
		}
		node.children, node.leaves = append(node.children, child), append(node.leaves, child.leaves...)
	}
	if len(node.leaves) == 0 {
		return nil, errors.New("a group without fields holds no values")
	}
	wrapsRepeated := len(node.children) == 1 && node.children[0].column.Repeated()
	switch logicalTypeOf(column.Type()).(type) {
	case *format.ListType:
		node.isList = wrapsRepeated
	case *format.MapType:
		node.isMap = wrapsRepeated && len(node.children[0].children) == 2
		node.isList = wrapsRepeated && !node.isMap
	case *format.VariantType:
		return nil, errors.New("the VARIANT type has no text form")
	}
	return node, nil
}

func (c *nestedCursor) ready() (rows, cellBytes int, err error) {
	if !c.isReady {
		c.isNull = c.root.column.Optional() && !c.isPresent(c.root)
		c.row, c.isReady = c.appendField(c.row[:0], c.root), true
	}
	return 1, len(c.row), c.err
}

func (c *nestedCursor) appendTo(column *Column, _ int) error {
	if c.isReady = false; c.isNull {
		column.AppendNull()
		return nil
	}
	column.Data = append(column.Data, c.row...)
	column.EndCell()
	return nil
}

func (c *nestedCursor) close() {
	for _, leaf := range c.root.leaves {
		leaf.close()
	}
}

// appendField appends a node as its parent sees it: maybe null, or repeated.
func (c *nestedCursor) appendField(dst []byte, node *nestedNode) []byte {
	if node.column.Repeated() {
		return append(c.appendEach(append(dst, '['), node, c.appendValue), ']')
	}
	if node.column.Optional() && !c.isPresent(node) {
		c.passOver(node)
		return append(dst, "null"...)
	}
	return c.appendValue(dst, node)
}

// appendValue appends one occurrence of a node that is present.
func (c *nestedCursor) appendValue(dst []byte, node *nestedNode) []byte {
	switch {
	case node.column.Leaf():
		if value, ok := c.take(node.leaves[0]); ok {
			dst = node.leaves[0].spelling.appendJSON(dst, value)
		}
		return dst
	case node.isMap:
		return append(c.appendEach(append(dst, '{'), node.children[0], c.appendEntry), '}')
	case node.isList && wrapsElement(node, node.children[0]):
		return append(c.appendEach(append(dst, '['), node.children[0], c.appendElement), ']')
	case node.isList:
		return c.appendField(dst, node.children[0])
	}
	separator := byte('{')
	for _, child := range node.children {
		dst = c.appendField(append(append(dst, separator), child.label...), child)
		separator = ','
	}
	return append(dst, '}')
}

// wrapsElement tells the standard three-level list from older ones, whose repeated node is itself
// the element, by the format's rules for backward compatibility.
func wrapsElement(list, repeated *nestedNode) bool {
	name := repeated.column.Name()
	return len(repeated.children) == 1 && !repeated.children[0].column.Repeated() &&
		name != "array" && name != list.column.Name()+"_tuple"
}

func (c *nestedCursor) appendElement(dst []byte, wrapper *nestedNode) []byte {
	return c.appendField(dst, wrapper.children[0])
}

func (c *nestedCursor) appendEntry(dst []byte, entry *nestedNode) []byte {
	key, start := entry.children[0], len(dst)
	if key.column.Leaf() && !key.column.Repeated() && c.isPresent(key) {
		value, _ := c.take(key.leaves[0])
		dst = key.leaves[0].spelling.appendText(dst, value)
	} else {
		dst = c.appendField(dst, key)
	}
	c.key = append(c.key[:0], dst[start:]...)
	return c.appendField(append(jsonstring.Append(dst[:start], c.key), ':'), entry.children[1])
}

// appendEach appends the occurrences of a repeated node, with commas between.
func (c *nestedCursor) appendEach(dst []byte, node *nestedNode, appendOne func([]byte, *nestedNode) []byte) []byte {
	if !c.isPresent(node) {
		c.passOver(node)
		return dst
	}
	for {
		dst = appendOne(dst, node)
		next, ok := c.peek(node.leaves[0])
		if !ok || next.RepetitionLevel() < node.column.MaxRepetitionLevel() {
			return dst
		}
		if len(dst) > maxRecordBytes {
			c.err = errors.New("a value is longer than the limit of 32 MiB")
			return dst
		}
		dst = append(dst, ',')
	}
}

func (c *nestedCursor) isPresent(node *nestedNode) bool {
	value, ok := c.peek(node.leaves[0])
	return ok && value.DefinitionLevel() >= node.column.MaxDefinitionLevel()
}

// passOver takes the one placeholder that each leaf has for an absent node.
func (c *nestedCursor) passOver(node *nestedNode) {
	for _, leaf := range node.leaves {
		c.take(leaf)
	}
}

// take returns a leaf's next value, which is valid until that leaf is read again.
func (c *nestedCursor) take(leaf *leafStream) (parquet.Value, bool) {
	value, ok := c.peek(leaf)
	if ok {
		leaf.values = leaf.values[1:]
	} else if c.err == nil {
		c.err = io.ErrUnexpectedEOF
	}
	return value, ok
}

func (c *nestedCursor) peek(leaf *leafStream) (parquet.Value, bool) {
	for len(leaf.values) == 0 && c.err == nil {
		if leaf.reader == nil {
			if err := leaf.nextPage(); err != nil {
				if !errors.Is(err, io.EOF) {
					c.err = err
				}
				return parquet.Value{}, false
			}
			leaf.reader = leaf.page.Values()
		}
		n, err := leaf.reader.ReadValues(leaf.buffer[:])
		if leaf.values = leaf.buffer[:n]; errors.Is(err, io.EOF) {
			leaf.reader = nil
		} else {
			c.err = err
		}
	}
	if c.err != nil {
		return parquet.Value{}, false
	}
	return leaf.values[0], true
}
