package rows

import (
	"unicode/utf8"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// FromColumns turns exported columns into rows. A row's cells are text if they all can be, unless
// binary is set.
func FromColumns(columns *pb.Columns, binary bool) []*pb.Row {
	count, fields := int(columns.GetRowCount()), len(columns.GetValues())
	if count == 0 {
		return nil
	}
	keyText := string(columns.Keys.Data)
	values, texts := make([]backend.Column, fields), make([]string, fields)
	for i, column := range columns.Values {
		values[i] = backend.Column{Data: column.Data, Offsets: column.Offsets, Validity: column.Validity}
		if !binary {
			texts[i] = string(column.Data)
		}
	}
	// A few allocations serve the whole message.
	list, rows, keys := make([]*pb.Row, count), make([]pb.Row, count), make([]string, count)
	var textCells []string
	var binaryCells [][]byte
	for i := range rows {
		row := &rows[i]
		list[i], keys[i], row.Key = row, textCell(keyText, columns.Keys.Offsets, i), &keys[i]
		isText := !binary
		for field := range values {
			isText = isText && utf8.Valid(values[field].Cell(i))
			if values[field].IsNull(i) {
				row.Nulls = append(row.Nulls, uint32(field))
			}
		}
		if isText {
			row.Values = carve(&textCells, fields, count-i)
			for field := range values {
				row.Values[field] = textCell(texts[field], values[field].Offsets, i)
			}
		} else {
			row.BinaryValues = carve(&binaryCells, fields, count-i)
			for field := range values {
				row.BinaryValues[field] = values[field].Cell(i)
			}
		}
	}
	return list
}

func textCell(text string, offsets []byte, row int) string {
	return text[offsetAt(offsets, row):offsetAt(offsets, row+1)]
}

// carve takes one row's cells from a block that is made, when first needed, for all the rows left.
func carve[T any](block *[]T, fields, rowsLeft int) []T {
	if *block == nil {
		*block = make([]T, fields*rowsLeft)
	}
	cells := (*block)[:fields:fields]
	*block = (*block)[fields:]
	return cells
}
