package table

import (
	"slices"
)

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
	if len(g.cells) >= gridCells/2 && g.rows >= 16 {
		g.flush(b)
	}
	at := len(g.cells)
	g.cells = slices.Grow(g.cells, room)
	return g.cells[at : at+room]
}

// add keeps the row that next returned, which came from record.
func (g *grid) add(b *Batch, record span) {
	b.records = append(b.records, record)
	g.keep(b, 1)
}

// keep is add for rows whose records are in place already.
func (g *grid) keep(b *Batch, rows int) {
	g.cells = g.cells[:len(g.cells)+rows*len(b.Columns)]
	g.rows += rows
	b.Rows += rows
	b.records = b.records[:b.Rows]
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
