package local

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ingotdb/ingot/engine"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// All tables are sent when they are this many, or hold this much together.
const (
	maxOpenTables = 256
	maxOpenBytes  = 4 * backend.PageBytes
)

// exporter sorts hashes into tables by their field names.
type exporter struct {
	request *pb.ExportRowsRequest
	send    func(*pb.ExportRowsResponse) error
	wanted  map[string]bool // nil for all fields
	tables  map[string]*exportTable
	// shared finds the table of a field-set by the address of its first name.
	shared    map[*string]*exportTable
	openBytes int
	loose     looseRow
}

// exportTable is rows with the same names, waiting to be sent.
type exportTable struct {
	// fields are the names to send, and sources their indexes among the hash's names, or -1.
	fields     []string
	sources    []int
	keys       backend.ColumnBuilder
	values     []backend.ColumnBuilder
	rows, size int
}

// looseRow gathers the fields of a hash that has names of its own.
type looseRow struct {
	names    []string
	identity []byte
	data     []byte
	ends     []int
}

func (l *local) ExportRows(ctx context.Context, request *pb.ExportRowsRequest, send func(*pb.ExportRowsResponse) error) error {
	e := exporter{request: request, send: send, tables: map[string]*exportTable{}, shared: map[*string]*exportTable{}}
	if len(request.Fields) > 0 {
		e.wanted = map[string]bool{}
		for _, name := range request.Fields {
			e.wanted[name] = true
		}
	}
	if err := l.store.Walk(ctx, patternOf(request.Pattern), e.addItem); err != nil {
		return translate(err)
	}
	return e.flushAll()
}

func (e *exporter) addItem(item *engine.Item) error {
	if item.Type != engine.TypeHash || !utf8.Valid(item.Key) {
		return nil
	}
	if e.openBytes > maxOpenBytes || max(len(e.tables), len(e.shared)) > maxOpenTables {
		if err := e.flushAll(); err != nil {
			return err
		}
	}
	names := item.SharedNames()
	if names == nil {
		return e.addLoose(item)
	}
	table := e.shared[&names[0]]
	if table == nil {
		var err error
		if table, err = e.newTable(names); err != nil {
			return err
		}
		e.shared[&names[0]] = table
	}
	return e.addRow(table, item.Key, item.Cell)
}

func (e *exporter) addLoose(item *engine.Item) error {
	row := &e.loose
	reset := func() {
		*row = looseRow{row.names[:0], row.identity[:0], append(row.data[:0], 0), append(row.ends[:0], 1)}
	}
	cell := func(i int) []byte { return row.data[row.ends[i]:row.ends[i+1]] }
	sendAlone := func(continues bool) error {
		table, err := e.newTable(row.names)
		if err != nil {
			return err
		}
		e.append(table, item.Key, cell)
		reset()
		return e.flush(table, continues)
	}
	reset()
	parted := false
	err := item.EachField(func(name string, value []byte, _ int64) (err error) {
		if e.wanted != nil && !e.wanted[name] {
			return nil
		}
		if len(row.names) == backend.MaxFields || len(row.names) > 0 && len(row.data)+len(row.identity)+len(value) > backend.PageBytes {
			parted, err = true, sendAlone(true)
		}
		row.names, row.data = append(row.names, name), append(row.data, value...)
		row.identity = append(binary.AppendUvarint(row.identity, uint64(len(name))), name...)
		row.ends = append(row.ends, len(row.data))
		return err
	})
	if err != nil {
		return err
	}
	if parted {
		return sendAlone(false)
	}
	table := e.tables[string(row.identity)]
	if table == nil {
		if table, err = e.newTable(row.names); err != nil {
			return err
		}
		e.tables[string(row.identity)] = table
	}
	return e.addRow(table, item.Key, cell)
}

func (e *exporter) newTable(names []string) (*exportTable, error) {
	table := &exportTable{}
	if e.wanted == nil {
		for i, name := range names {
			if err := checkName(name); err != nil {
				return nil, err
			}
			table.fields, table.sources = append(table.fields, strings.Clone(name)), append(table.sources, i)
		}
	} else {
		positions := make(map[string]int, len(names))
		for i, name := range names {
			positions[name] = i + 1
		}
		table.fields = e.request.Fields
		for _, name := range table.fields {
			table.sources = append(table.sources, positions[name]-1)
		}
	}
	table.values = make([]backend.ColumnBuilder, len(table.fields))
	return table, nil
}

func (e *exporter) append(table *exportTable, key []byte, cell func(int) []byte) {
	if table.rows++; e.request.NamesOnly {
		return
	}
	size := len(key) + 4*(1+len(table.sources))
	table.keys.Append(key)
	for i, source := range table.sources {
		var value []byte
		if source >= 0 {
			value = cell(source)
		}
		table.values[i].Append(value)
		size += len(value)
	}
	table.size += size
	e.openBytes += size
}

func (e *exporter) addRow(table *exportTable, key []byte, cell func(int) []byte) error {
	if e.append(table, key, cell); table.size < backend.PageBytes {
		return nil
	}
	return e.flush(table, false)
}

func (e *exporter) flush(table *exportTable, continues bool) error {
	if table.rows == 0 {
		return nil
	}
	message := &pb.ExportRowsResponse{Fields: slices.Clone(table.fields), Continues: continues}
	if !e.request.NamesOnly {
		message.Columns = &pb.Columns{RowCount: uint32(table.rows), Keys: table.keys.Finish()}
		for i := range table.values {
			message.Columns.Values = append(message.Columns.Values, table.values[i].Finish())
		}
	}
	e.openBytes -= table.size
	table.rows, table.size = 0, 0
	return e.send(message)
}

func (e *exporter) flushAll() error {
	for _, table := range slices.AppendSeq(slices.Collect(maps.Values(e.tables)), maps.Values(e.shared)) {
		if err := e.flush(table, false); err != nil {
			return err
		}
	}
	clear(e.tables)
	clear(e.shared)
	return nil
}
