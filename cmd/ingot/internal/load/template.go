package load

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

// keyTemplate makes keys from cells: literals[0], columns[0], literals[1] and so on.
type keyTemplate struct {
	literals [][]byte
	columns  []string
}

func parseKeyTemplate(text string) (keyTemplate, error) {
	t := keyTemplate{literals: [][]byte{nil}}
	if !utf8.ValidString(text) {
		return t, fmt.Errorf("--key %q is not UTF-8", text)
	}
	for rest := text; rest != ""; {
		literal := &t.literals[len(t.literals)-1]
		switch {
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			*literal, rest = append(*literal, rest[0]), rest[2:]
		case rest[0] != '{' && rest[0] != '}':
			*literal, rest = append(*literal, rest[0]), rest[1:]
		default:
			name, after, isClosed := strings.Cut(rest[1:], "}")
			if rest[0] == '}' || !isClosed || strings.Contains(name, "{") {
				return t, fmt.Errorf("--key %q has an unmatched brace; write {name} for a column, and {{ or }} for a brace", text)
			}
			t.columns, t.literals, rest = append(t.columns, name), append(t.literals, nil), after
		}
	}
	return t, nil
}

// fill makes each row's key from the columns at the indexes, where -1 is a column that the batch
// lacks, and marks the rows that have none.
func (t *keyTemplate) fill(keys *table.Column, b *table.Batch, indexes []int, bad *badRows) {
	keys.Reset()
	if missing := slices.Index(indexes, -1); missing >= 0 {
		cause := t.emptyCause(missing)
		for row := range b.Rows {
			keys.EndCell()
			bad.add(row, cause)
		}
		return
	}
	// Most keys are a prefix and an id, which need no work that depends on the row.
	if len(indexes) != 1 || len(t.literals[1]) > 0 || !table.Prefix(keys, t.literals[0], &b.Columns[indexes[0]]) {
		t.join(keys, b, indexes, bad)
	}
	if !utf8.Valid(keys.Data) {
		for row := range b.Rows {
			if !utf8.Valid(keys.Cell(row)) {
				bad.add(row, "has a key that is not UTF-8")
			}
		}
	}
}

func (t *keyTemplate) join(keys *table.Column, b *table.Batch, indexes []int, bad *badRows) {
	for row := range b.Rows {
		start := len(keys.Data)
		keys.Data = append(keys.Data, t.literals[0]...)
		for i, index := range indexes {
			cell := b.Columns[index].Cell(row)
			if len(cell) == 0 {
				bad.add(row, t.emptyCause(i))
			}
			keys.Data = append(append(keys.Data, cell...), t.literals[i+1]...)
		}
		if len(keys.Data)-start > table.MaxNameBytes {
			keys.Data = keys.Data[:start]
			bad.add(row, "has a key longer than the limit of 64 KiB")
		}
		keys.EndCell()
	}
}

func (t *keyTemplate) emptyCause(column int) string {
	return fmt.Sprintf("the key column %q is empty or missing", t.columns[column])
}
