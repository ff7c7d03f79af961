package table

import (
	"encoding/binary"
	"slices"

	ingot "github.com/ingotdb/ingot/clients/go"
)

// Column is the client library's, so that cells go to the server as they were cut.
type Column = ingot.Column

// SetNull marks a row's cell as absent, before or after it is appended.
func SetNull(c *Column, row int) {
	for len(c.Validity) <= row>>3 {
		c.Validity = append(c.Validity, 0xff)
	}
	c.Validity[row>>3] &^= 1 << (row & 7)
}

// span is a range of some text.
type span struct{ start, end uint32 }

// nullSpan stands for an absent cell.
var nullSpan = span{start: 1}

// shortCell is the size up to which a cell is copied by one fixed move, with no branch on its
// length. The excess is overwritten by the next cell.
const shortCell = 32

// AppendShort is append for short slices in hot loops. It may read src, and write dst, past their
// lengths, though never past their capacities.
func AppendShort(dst, src []byte) []byte {
	at := len(dst)
	if len(src) > shortCell || cap(src) < shortCell || cap(dst)-at < shortCell {
		return append(dst, src...)
	}
	moveShort((*[shortCell]byte)(dst[at:at+shortCell]), (*[shortCell]byte)(src[:shortCell]))
	return dst[:at+len(src)]
}

// moveShort copies in halves, which the compiler turns into vector moves and not into a call.
func moveShort(dst, src *[shortCell]byte) {
	*(*[16]byte)(dst[:16]) = [16]byte(src[:16])
	*(*[16]byte)(dst[16:]) = [16]byte(src[16:])
}

// markNulls sets the validity of the cells that gather is about to append, and empties their spans.
func markNulls(c *Column, cells []span, stride int) {
	for i, row := 0, c.Len(); i < len(cells); i, row = i+stride, row+1 {
		if cells[i] == nullSpan {
			SetNull(c, row)
			cells[i] = span{}
		}
	}
}

// gather appends every stride'th cell. None may be nullSpan.
func gather(c *Column, text []byte, cells []span, stride int) {
	if len(c.Offsets) == 0 {
		c.Offsets = append(c.Offsets, 0, 0, 0, 0)
	}
	at := len(c.Offsets)
	size := 4 * ((len(cells) + stride - 1) / stride)
	c.Offsets = slices.Grow(c.Offsets, size)[:at+size]
	offsets := c.Offsets[at:]
	text = text[:cap(text):cap(text)]
	data, used := c.Data[:cap(c.Data):cap(c.Data)], len(c.Data)
	for i, o := 0, 0; i < len(cells); i, o = i+stride, o+4 {
		start, end := int(cells[i].start), int(cells[i].end)
		if end-start <= shortCell && start+shortCell <= len(text) && used+shortCell <= len(data) {
			moveShort((*[shortCell]byte)(data[used:used+shortCell]), (*[shortCell]byte)(text[start:start+shortCell]))
		} else {
			data = append(data[:used], text[start:end]...)
			data = data[:cap(data)]
		}
		used += end - start
		binary.LittleEndian.PutUint32(offsets[o:o+4], uint32(used))
	}
	c.Data = data[:used]
}

// gridCells is how many spans wait in a grid: few enough that they and their text stay in cache.
const gridCells = 2048

// grid turns rows into columns. A text reader notes where each row's cells are, and the grid copies
// many rows a column at a time, so that a bad row needs no undoing and the copy loop stays tight.
type grid struct {
	cells    []span // row after row
	rows     int
	hasNulls bool
	skipped  []bool // columns that are left empty; may be nil
}

// next returns room for one row, which counts once it is added.
func (g *grid) next(b *Batch, room int) []span {
	if len(g.cells) >= gridCells && g.rows >= 16 {
		g.flush(b)
	}
	at := len(g.cells)
	g.cells = slices.Grow(g.cells, room)
	return g.cells[at : at+room]
}

// add keeps the row that next returned, which came from record.
func (g *grid) add(b *Batch, record span) {
	g.cells = g.cells[:len(g.cells)+len(b.Columns)]
	g.rows++
	b.records = append(b.records, record)
	b.Rows++
}

// nextOfNulls is next for a row whose cells begin absent.
func (g *grid) nextOfNulls(b *Batch) []span {
	cells := g.next(b, len(b.Columns))
	for i := range cells {
		cells[i] = nullSpan
	}
	return cells
}

func (g *grid) addFault(b *Batch, record span, cause string) {
	g.nextOfNulls(b)
	g.hasNulls = true
	b.Faults = append(b.Faults, Fault{Row: b.Rows, Cause: cause})
	g.add(b, record)
}

func (g *grid) flush(b *Batch) {
	for i := range b.Columns {
		if g.rows == 0 || g.skipped != nil && g.skipped[i] {
			continue
		}
		if g.hasNulls {
			markNulls(&b.Columns[i], g.cells[i:], len(b.Columns))
		}
		gather(&b.Columns[i], b.text, g.cells[i:], len(b.Columns))
	}
	g.cells, g.rows, g.hasNulls = g.cells[:0], 0, false
}

func (b *Batch) isFull() bool {
	return b.Rows >= b.maxRows || b.Rows*max(4, len(b.Columns)) >= batchCells
}
