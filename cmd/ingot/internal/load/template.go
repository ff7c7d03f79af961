package load

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

// maxKeyBytes is the server's limit.
const maxKeyBytes = 64 << 10

// keyTemplate makes keys from cells: literals[0], columns[0], literals[1] and so on.
type keyTemplate struct {
	literals [][]byte
	columns  []string
}

func parseKeyTemplate(text string) (keyTemplate, error) {
	newLiteral := func() []byte { return make([]byte, 0, 32) } // Room for table.AppendShort to read.
	t := keyTemplate{literals: [][]byte{newLiteral()}}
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
			t.columns, t.literals, rest = append(t.columns, name), append(t.literals, newLiteral()), after
		}
	}
	return t, nil
}

// fill makes each row's key from the columns at the indexes, where -1 is a column that the batch
// lacks, and marks the rows that have none.
func (t *keyTemplate) fill(keys *table.Column, b *table.Batch, indexes []int, bad *badRows) {
	keys.Reset()
	if missing := slices.Index(indexes, -1); missing >= 0 {
		cause := fmt.Sprintf("has no %q for its key", t.columns[missing])
		for row := range b.Rows {
			keys.EndCell()
			bad.add(row, cause)
		}
		return
	}
	for row := range b.Rows {
		data := table.AppendShort(keys.Data, t.literals[0])
		for i, index := range indexes {
			cell := cellOf(&b.Columns[index], row)
			if len(cell) == 0 {
				bad.add(row, fmt.Sprintf("has no %q for its key", t.columns[i]))
			}
			if data = table.AppendShort(data, cell); len(t.literals[i+1]) > 0 {
				data = table.AppendShort(data, t.literals[i+1])
			}
		}
		if len(data)-len(keys.Data) > maxKeyBytes {
			data = data[:len(keys.Data)]
			bad.add(row, "has a key longer than the limit of 64 KiB")
		}
		keys.Data = data
		keys.EndCell()
	}
	if !utf8.Valid(keys.Data) {
		for row := range b.Rows {
			if !utf8.Valid(keys.Cell(row)) {
				bad.add(row, "has a key that is not UTF-8")
			}
		}
	}
}

// cellOf is Column.Cell with the capacity left on, for table.AppendShort.
func cellOf(column *table.Column, row int) []byte {
	bounds := binary.LittleEndian.Uint64(column.Offsets[4*row:])
	return column.Data[uint32(bounds) : bounds>>32]
}
