// Package export writes hashes as CSV or JSON Lines.
package export

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	ingot "github.com/ingotdb/ingot/clients/go"
)

// Options are the flags of `ingot export`.
type Options struct {
	Match, Format, KeyColumn, Null string
	Fields                         []string
	Spreadsheet                    bool
	// Terminal shows control characters as escapes, so that no value can steer the terminal.
	Terminal bool
}

// writeBytes is how much text gathers before it is written.
const writeBytes = 256 << 10

// format turns rows into text.
type format interface {
	// begin readies the format for the rows of one message.
	begin(rows *ingot.ExportedRows) error
	appendRow(text []byte, row int) ([]byte, error)
}

// Write exports hashes and counts them.
func Write(ctx context.Context, client *ingot.Client, w io.Writer, options Options) (count int64, err error) {
	var text []byte
	var lines format
	switch options.Format {
	case "csv":
		if lines, text, err = newCSV(ctx, client, options); err != nil {
			return 0, err
		}
	case "jsonl":
		lines = &jsonLines{keyColumn: options.KeyColumn}
	default:
		return 0, fmt.Errorf("--format is csv or jsonl, not %q", options.Format)
	}
	flush := func() error {
		if options.Terminal {
			text = escapeControls(text)
		}
		_, err := w.Write(text)
		text = text[:0]
		return err
	}
	for rows, err := range whole(client.ExportRows(ctx, ingot.ExportOptions{Match: options.Match, Fields: options.Fields})) {
		if err == nil {
			err = checkKeyColumn(options.KeyColumn, rows.Fields)
		}
		if err == nil {
			err = lines.begin(rows)
		}
		if err != nil {
			return count, err
		}
		for row := range rows.Len() {
			if text, err = lines.appendRow(text, row); err == nil && len(text) >= writeBytes {
				err = flush()
			}
			if err != nil {
				return count, err
			}
			count++
		}
	}
	return count, flush()
}

func checkKeyColumn(name string, fields []string) error {
	if slices.Contains(fields, name) {
		return fmt.Errorf("a field is named %q, like the column of keys: choose another name with --key-column", name)
	}
	return nil
}

// whole joins the parts of each large hash into one row.
func whole(parts iter.Seq2[*ingot.ExportedRows, error]) iter.Seq2[*ingot.ExportedRows, error] {
	return func(yield func(*ingot.ExportedRows, error) bool) {
		var joined *ingot.ExportedRows
		var seen map[string]bool
		for part, err := range parts {
			if err == nil && (part.Continues || joined != nil) {
				if joined == nil {
					joined, seen = &ingot.ExportedRows{Columns: ingot.Columns{Keys: part.Keys}}, map[string]bool{}
				}
				for i, field := range part.Fields {
					if !part.Values[i].IsNull(0) && !seen[field] {
						seen[field] = true
						joined.Fields, joined.Values = append(joined.Fields, field), append(joined.Values, part.Values[i])
					}
				}
				if part.Continues {
					continue
				}
				part, joined = joined, nil
			}
			if !yield(part, err) {
				return
			}
		}
	}
}

func escapeControls(text []byte) []byte {
	escaped := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r == utf8.RuneError {
			quoted := strconv.Quote(string(text[:size]))
			escaped = append(escaped, quoted[1:len(quoted)-1]...)
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return escaped
}
