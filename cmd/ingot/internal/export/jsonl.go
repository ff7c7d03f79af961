package export

import (
	"fmt"
	"unicode/utf8"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/jsonstring"
)

// jsonLines writes one object a row, with every value as a string.
type jsonLines struct {
	keyColumn string
	columns   []jsonColumn // The keys, then the fields.
}

type jsonColumn struct {
	name  string
	cells *ingot.Column
	// prefix is what precedes a cell's text, from the comma or brace to the opening quote.
	prefix []byte
	// plain means that every cell is ASCII with nothing to escape.
	plain bool
}

func (j *jsonLines) begin(rows *ingot.ExportedRows) error {
	j.columns = append(j.columns[:0], newJSONColumn('{', j.keyColumn, &rows.Keys))
	for i, field := range rows.Fields {
		j.columns = append(j.columns, newJSONColumn(',', field, &rows.Values[i]))
	}
	return nil
}

func newJSONColumn(separator byte, name string, cells *ingot.Column) jsonColumn {
	prefix := append(jsonstring.Append([]byte{separator}, []byte(name)), `:"`...)
	return jsonColumn{name: name, cells: cells, prefix: prefix, plain: jsonstring.IsPlain(cells.Data)}
}

func (j *jsonLines) appendRow(text []byte, row int) ([]byte, error) {
	for i := range j.columns {
		column := &j.columns[i]
		if column.cells.IsNull(row) {
			continue
		}
		text = append(text, column.prefix...)
		switch cell := column.cells.Cell(row); {
		case column.plain:
			text = append(text, cell...)
		case utf8.Valid(cell):
			text = jsonstring.AppendEscaped(text, cell)
		default:
			return nil, fmt.Errorf("field %.128q of key %.128q is not UTF-8, which JSON cannot hold: use --format csv or 'ingot dump'",
				column.name, j.columns[0].cells.Cell(row))
		}
		text = append(text, '"')
	}
	return append(text, "}\n"...), nil
}
