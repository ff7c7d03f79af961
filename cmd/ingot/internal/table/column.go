package table

import (
	"encoding/binary"
	"slices"

	ingot "github.com/ingotdb/ingot/clients/go"
)

// Column is the client library's, so that cells go to the server as they were cut.
type Column = ingot.Column

// span is a range of some text.
type span struct{ start, end uint32 }

// nullSpan stands for an absent cell.
var nullSpan = span{start: 1}

// shortCell is the size up to which a cell is copied by one fixed move, with no branch on its
// length. The excess is overwritten by the next cell.
const shortCell = 32

// moveShort copies in halves, which the compiler turns into vector moves and not into a call.
func moveShort(dst, src *[shortCell]byte) {
	*(*[16]byte)(dst[:16]) = [16]byte(src[:16])
	*(*[16]byte)(dst[16:]) = [16]byte(src[16:])
}

// markNulls sets the validity of the cells that gather is about to append, and empties their spans.
func markNulls(c *Column, cells []span, stride int) {
	for i, row := 0, c.Len(); i < len(cells); i, row = i+stride, row+1 {
		if cells[i] == nullSpan {
			c.SetNull(row)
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

// Prefix makes dst the cells of src, each after a prefix. It gives up, and reports false, unless the
// prefix and the cells are short and no cell is empty.
func Prefix(dst *Column, prefix []byte, src *Column) bool {
	var head [shortCell]byte
	if copy(head[:], prefix) < len(prefix) {
		return false
	}
	src.Data = slices.Grow(src.Data, shortCell)
	text, bounds := src.Data[:cap(src.Data)], src.Offsets
	size := src.Len()*len(prefix) + len(src.Data)
	data := slices.Grow(dst.Data[:0], size+shortCell)[:size+shortCell]
	offsets := slices.Grow(append(dst.Offsets[:0], 0, 0, 0, 0), len(bounds))[:len(bounds)]
	for i, start, used := 4, 0, 0; i+4 <= len(bounds); i += 4 {
		end := int(binary.LittleEndian.Uint32(bounds[i : i+4]))
		if end == start || end-start > 2*shortCell {
			return false
		}
		moveShort((*[shortCell]byte)(data[used:used+shortCell]), &head)
		used += len(prefix)
		moveShort((*[shortCell]byte)(data[used:used+shortCell]), (*[shortCell]byte)(text[start:start+shortCell]))
		if end-start > shortCell {
			copy(data[used:], text[start:end])
		}
		used, start = used+end-start, end
		binary.LittleEndian.PutUint32(offsets[i:i+4], uint32(used))
	}
	*dst = Column{Data: data[:size], Offsets: offsets, Validity: dst.Validity[:0]}
	return true
}
