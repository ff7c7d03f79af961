package valkey

import (
	"encoding/binary"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

var (
	scriptOutcomes = [...]backend.RowOutcome{backend.RowWritten, backend.RowSkipped, backend.RowWrongType, backend.RowBadStoredVersion}
	scriptActions  = map[pb.ImportMode]string{
		pb.ImportMode_IMPORT_MODE_REPLACE: "r", pb.ImportMode_IMPORT_MODE_MERGE: "m", pb.ImportMode_IMPORT_MODE_INSERT: "i",
	}
)

// textColumn is a column whose cells are strings that share one copy of its data.
type textColumn struct {
	*backend.Column
	text string
}

func (c textColumn) cell(row int) string {
	return c.text[binary.LittleEndian.Uint32(c.Offsets[4*row:]):binary.LittleEndian.Uint32(c.Offsets[4*row+4:])]
}

// rowUnits makes a call of row.lua for each pending row.
func (w *rowWriter) rowUnits(batch *backend.RowBatch, outcomes []backend.RowOutcome) []*unit {
	keys := textColumn{&batch.Keys, string(batch.Keys.Data)}
	columns := make([]textColumn, len(batch.Values))
	for i := range columns {
		columns[i] = textColumn{&batch.Values[i], string(batch.Values[i].Data)}
	}
	fieldDeadlines := make([]string, len(w.plan.FieldTTLs))
	for i, ttl := range w.plan.FieldTTLs {
		if ttl != 0 {
			fieldDeadlines[i] = decimal(batch.BaseMs + ttl.Milliseconds())
		}
	}

	// Rows share three allocations.
	const headWords = 6
	words := make([]string, 0, batch.Count*(headWords+2*min(len(columns), 64)))
	commands, storage := make([]command, batch.Count), make([]unit, batch.Count)
	units := make([]*unit, 0, batch.Count)
	for row := range batch.Count {
		if outcomes[row] != backend.RowPending {
			continue
		}
		first, writes := len(words), !batch.IsDelete(row)
		if writes {
			words = append(words, "EVALSHA", writeRowScript, "1", keys.cell(row), scriptActions[w.plan.Mode], "")
		} else {
			words = append(words, "EVALSHA", deleteRowScript, "1", keys.cell(row), "d", "")
		}
		for i, column := range columns {
			if writes && !column.IsNull(row) {
				words = append(words, w.plan.Fields[i], column.cell(row))
			}
		}
		words[first+headWords-1] = decimal(len(words) - first - headWords + 2)
		if i := w.plan.VersionField; i >= 0 {
			words = append(words, "v", w.plan.Fields[i], columns[i].cell(row))
		}
		for i, deadline := range fieldDeadlines {
			if writes && deadline != "" && !columns[i].IsNull(row) {
				words = append(words, "f", w.plan.Fields[i], deadline)
			}
		}
		if writes && batch.DeadlinesMs != nil && batch.DeadlinesMs[row] != 0 {
			words = append(words, "k", "", decimal(batch.DeadlinesMs[row]))
		}
		commands[row] = words[first:]
		storage[row] = unit{keys: commands[row][3:4], commands: commands[row : row+1], writes: true}
		units = append(units, &storage[row])
	}
	return units
}
