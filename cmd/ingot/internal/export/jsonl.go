package export

import (
	"fmt"
	"unicode/utf8"

	ingot "github.com/ingotdb/ingot/clients/go"
)

// jsonLines writes one object a row, with every value as a string. encoding/json would turn bytes
// that are not UTF-8 into U+FFFD without a word.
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
	column := jsonColumn{name: name, cells: cells, plain: true}
	column.prefix = append(appendEscaped([]byte{separator, '"'}, []byte(name)), `":"`...)
	for _, b := range cells.Data {
		if b >= utf8.RuneSelf || escapes[b] != "" {
			column.plain = false
			break
		}
	}
	return column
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
			text = appendEscaped(text, cell)
		default:
			return nil, fmt.Errorf("field %.128q of key %.128q is not UTF-8, which JSON cannot hold: use --format csv or 'ingot dump'",
				column.name, j.columns[0].cells.Cell(row))
		}
		text = append(text, '"')
	}
	return append(text, "}\n"...), nil
}

var escapes = func() (table [256]string) {
	for b := range ' ' {
		table[b] = fmt.Sprintf(`\u%04x`, b)
	}
	table['"'], table['\\'], table['\n'], table['\r'], table['\t'] = `\"`, `\\`, `\n`, `\r`, `\t`
	return table
}()

func appendEscaped(text, cell []byte) []byte {
	start := 0
	for i, b := range cell {
		if escape := escapes[b]; escape != "" {
			text, start = append(append(text, cell[start:i]...), escape...), i+1
		}
	}
	return append(text, cell[start:]...)
}
