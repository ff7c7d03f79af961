package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

const byteOrderMark = "\ufeff"

// csvLines writes RFC 4180 with LF line ends. encoding/csv cannot quote an empty cell to tell it
// from an absent one.
type csvLines struct {
	null        string
	spreadsheet bool
	position    map[string]int // Of each field among the columns.
	columns     []csvColumn    // The keys, then the header's fields.
}

type csvColumn struct {
	// cells is nil when these rows lack the field.
	cells *ingot.Column
	// plain means that no cell holds a byte that needs quotes.
	plain bool
}

// newCSV returns the format with its header line.
func newCSV(ctx context.Context, client *ingot.Client, options Options) (*csvLines, []byte, error) {
	if needsQuotes([]byte(options.Null)) {
		return nil, nil, errors.New("--null cannot hold a comma, a quote or a line break")
	}
	fields := options.Fields
	if len(fields) == 0 {
		var err error
		if fields, err = allFields(ctx, client, options.Match); err != nil {
			return nil, nil, err
		}
	}
	if err := checkKeyColumn(options.KeyColumn, fields); err != nil {
		return nil, nil, err
	}
	c := &csvLines{null: options.Null, spreadsheet: options.Spreadsheet, position: map[string]int{}}
	var header []byte
	if c.spreadsheet {
		header = []byte(byteOrderMark) // Without it Excel does not read UTF-8.
		c.null = string(disarm([]byte(c.null)))
	}
	for i, name := range append([]string{options.KeyColumn}, fields...) {
		if _, repeated := c.position[name]; repeated {
			return nil, nil, fmt.Errorf("--fields names %q twice", name)
		}
		c.position[name], c.columns = i, append(c.columns, csvColumn{})
		// An importer trims a bare name, and looks among the names for the delimiter.
		bare := name != "" && name == strings.TrimSpace(name) && !strings.ContainsAny(name, ";\t|"+byteOrderMark)
		header = append(c.appendCell(header, []byte(name), !bare || needsQuotes([]byte(name))), ',')
	}
	header[len(header)-1] = '\n'
	return c, header, nil
}

// allFields lists the fields of the matching hashes, in the order met.
func allFields(ctx context.Context, client *ingot.Client, match string) ([]string, error) {
	var fields []string
	seen := map[string]bool{}
	for rows, err := range client.ExportRows(ctx, ingot.ExportOptions{Match: match, NamesOnly: true}) {
		if err != nil {
			return nil, err
		}
		for _, field := range rows.Fields {
			if !seen[field] {
				seen[field], fields = true, append(fields, field)
			}
		}
		// No import would take a wider table, which would also be nearly all commas.
		if len(fields) > table.MaxColumns {
			return nil, fmt.Errorf("the hashes have more than %d field names between them: use --fields, --match or --format jsonl", table.MaxColumns)
		}
	}
	return fields, nil
}

func (c *csvLines) begin(rows *ingot.ExportedRows) error {
	clear(c.columns)
	c.columns[0] = csvColumn{&rows.Keys, !needsQuotes(rows.Keys.Data)}
	for i, field := range rows.Fields {
		position, ok := c.position[field]
		if !ok {
			return fmt.Errorf("the field %.128q appeared after the header was written: export again, or use --fields or --format jsonl", field)
		}
		c.columns[position] = csvColumn{&rows.Values[i], !needsQuotes(rows.Values[i].Data)}
	}
	return nil
}

func (c *csvLines) appendRow(text []byte, row int) ([]byte, error) {
	for _, column := range c.columns {
		if column.cells == nil || column.cells.IsNull(row) {
			text = append(append(text, c.null...), ',')
			continue
		}
		cell := column.cells.Cell(row)
		quote := len(cell) == 0 || string(cell) == c.null || !column.plain && needsQuotes(cell)
		if quote || c.spreadsheet {
			text = append(c.appendCell(text, cell, quote), ',')
		} else {
			text = append(append(text, cell...), ',')
		}
	}
	text[len(text)-1] = '\n'
	return text, nil
}

func needsQuotes(data []byte) bool {
	return bytes.IndexByte(data, ',') >= 0 || bytes.IndexByte(data, '"') >= 0 ||
		bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0
}

func (c *csvLines) appendCell(text, cell []byte, quote bool) []byte {
	if c.spreadsheet {
		cell = disarm(cell)
	} else if !quote {
		return append(text, cell...)
	}
	text = append(text, '"')
	for {
		before, after, found := bytes.Cut(cell, []byte{'"'})
		if text = append(append(text, before...), '"'); !found {
			return text
		}
		text, cell = append(text, '"'), after
	}
}
