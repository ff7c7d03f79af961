package table

import (
	"errors"
	"io"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

// flatCursor reads a column of single values. It spells a page, or a dictionary, once, and copies
// cells from that text.
type flatCursor struct {
	pageStream
	spelling spelling

	values     spelledValues
	dictionary parquet.Dictionary // what values holds, if not the page's own
	indexes    []int32
	levels     []byte // 0 for each null row; nil when the page has none
	rowsLeft   int
	nextValue  int
	cells      []span
}

// spelledValues is the text of values that are not null.
type spelledValues struct {
	text    []byte
	offsets []uint32
	longest int

	ownText    []byte
	ownOffsets []uint32
}

func newFlatCursor(column *parquet.Column, group parquet.RowGroup) (*flatCursor, error) {
	spelling, err := spellingOf(column.Type())
	if err != nil {
		return nil, err
	}
	return &flatCursor{pageStream: newPageStream(column, group), spelling: spelling}, nil
}

func (c *flatCursor) ready() (rows, cellBytes int, err error) {
	for c.rowsLeft == 0 {
		if err := c.nextPage(); err != nil {
			return 0, 0, err
		}
		c.rowsLeft, c.nextValue, c.levels = int(c.page.NumValues()), 0, nil
		if c.page.NumNulls() > 0 {
			c.levels = c.page.DefinitionLevels()
		}
		dictionary := c.page.Dictionary()
		if dictionary == nil {
			err = c.values.spell(c.page, c.spelling)
		} else {
			data := c.page.Data()
			if c.indexes = data.Int32(); dictionary != c.dictionary {
				err = c.values.spell(dictionary.Page(), c.spelling)
			}
		}
		if c.dictionary = dictionary; err != nil {
			return 0, 0, err
		}
	}
	return c.rowsLeft, c.values.longest, nil
}

func (c *flatCursor) appendTo(column *Column, rows int) error {
	if cap(c.cells) < rows {
		c.cells = make([]span, max(rows, 2*cap(c.cells)))
	}
	cells, offsets, next := c.cells[:rows], c.values.offsets, c.nextValue
	for row := range cells {
		if c.levels != nil && c.levels[row] == 0 {
			cells[row] = nullSpan
			continue
		}
		value := next
		if c.dictionary != nil {
			value = int(c.indexes[next])
		}
		cells[row] = span{offsets[value], offsets[value+1]}
		next++
	}
	if c.levels != nil {
		c.levels = c.levels[rows:]
		markNulls(column, cells, 1)
	}
	gather(column, c.values.text, cells, 1)
	c.rowsLeft, c.nextValue = c.rowsLeft-rows, next
	return nil
}

func (v *spelledValues) spell(page parquet.Page, spelling spelling) error {
	data := page.Data()
	text, offsets := v.ownText[:0], v.ownOffsets[:0]
	offsets = append(offsets, 0)
	switch {
	case spelling.isVerbatim && data.Kind() == encoding.ByteArray:
		v.use(data.ByteArray())
		return nil
	case spelling.isSignedInteger && data.Kind() == encoding.Int64:
		// Ids are most often these, and too many for a dictionary.
		for _, value := range data.Int64() {
			text = strconv.AppendInt(text, value, 10)
			offsets = append(offsets, uint32(len(text)))
		}
	default:
		values := make([]parquet.Value, 256)
		for reader, err := page.Values(), error(nil); !errors.Is(err, io.EOF); {
			var n int
			if n, err = reader.ReadValues(values); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			for _, value := range values[:n] {
				if !value.IsNull() {
					text = spelling.appendText(text, value)
					offsets = append(offsets, uint32(len(text)))
				}
			}
		}
	}
	v.ownText, v.ownOffsets = text, offsets
	v.use(text, offsets)
	return nil
}

func (v *spelledValues) use(text []byte, offsets []uint32) {
	longest := uint32(0)
	for i := 1; i < len(offsets); i++ {
		longest = max(longest, offsets[i]-offsets[i-1])
	}
	v.text, v.offsets, v.longest = text, offsets, int(longest)
}
