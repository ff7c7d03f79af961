package load

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
	"github.com/ingotdb/ingot/engine/number"
)

// mapping turns batches into the rows that the options ask for.
type mapping struct {
	options *RowOptions
	key     keyTemplate
	// unseen holds the names in flags that no column has matched so far.
	unseen map[string]bool

	// What the columns in names become. An index of -1 is a constant, or else all null.
	names      []string
	keyColumns []int
	fields     []string
	sources    []int

	rows     ingot.Columns
	supplied map[string]*table.Column // the memory of the columns that have no source
}

func newMapping(options *RowOptions) (*mapping, error) {
	key, err := parseKeyTemplate(options.Key)
	if err != nil {
		return nil, err
	}
	if len(key.columns) == 0 {
		return nil, fmt.Errorf("--key %q names no column, so every row would have the same key; write it like 'user:{id}'", options.Key)
	}
	m := &mapping{options: options, key: key, unseen: map[string]bool{}, supplied: map[string]*table.Column{}}
	for i, name := range options.Fields {
		if slices.Contains(options.Fields[:i], name) {
			return nil, fmt.Errorf("--fields names %q twice", name)
		}
	}
	for _, name := range slices.Concat(options.Fields, options.Exclude, options.governedFields()) {
		if _, isConstant := options.Set[name]; !isConstant {
			m.unseen[name] = true
		}
	}
	return m, nil
}

// check is for inputs.
func (m *mapping) check(names []string) ([]bool, error) {
	if err := m.bind(names, true); err != nil {
		return nil, err
	}
	return unusedColumns(len(names), m.keyColumns, m.sources), nil
}

func (m *mapping) bind(names []string, isComplete bool) (err error) {
	m.names = nil
	if m.keyColumns, err = findColumns(names, isComplete, "--key", m.key.columns); err != nil {
		return err
	}
	if err := m.pickColumns(names, isComplete); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(m.options.Set)) {
		if slices.Contains(m.fields, name) {
			return fmt.Errorf("--set names %q, which is a column too; leave that out with --exclude", name)
		}
		m.fields, m.sources = append(m.fields, name), append(m.sources, -1)
	}
	for _, name := range m.options.governedFields() {
		if slices.Contains(m.fields, name) {
			continue
		}
		if isComplete {
			return fmt.Errorf("--version-field or --field-ttl names %q, but the fields are %s", name, table.Describe(m.fields))
		}
		m.fields, m.sources = append(m.fields, name), append(m.sources, -1)
	}
	if len(m.fields) == 0 {
		if isComplete && !m.options.Delete {
			return errors.New("no column is left to store as a field")
		}
		m.fields, m.sources = []string{table.NoteColumn}, []int{-1} // A stream needs a field, if only of nulls.
	}
	for i, name := range m.fields {
		if m.sources[i] >= 0 {
			delete(m.unseen, name)
		}
	}
	m.names = names
	return nil
}

func (m *mapping) pickColumns(names []string, isComplete bool) (err error) {
	wanted := m.options.Fields
	if m.options.Delete {
		wanted = m.options.governedFields()
	}
	if len(wanted) > 0 || m.options.Delete {
		m.fields = slices.Clone(wanted)
		m.sources, err = findColumns(names, isComplete, "--fields or --version-field", wanted)
		return err
	}
	excluded := map[int]bool{}
	for _, name := range m.options.Exclude {
		found := table.Find(names, name)
		if found == nil && isComplete {
			return fmt.Errorf("there is no column %q for --exclude; the columns are %s", name, table.Describe(names))
		}
		for _, index := range found {
			excluded[index] = true
			delete(m.unseen, name)
		}
	}
	m.fields, m.sources = nil, nil
	taken := make(map[string]int, len(names))
	for i, name := range names {
		if excluded[i] || name == table.NoteColumn {
			continue
		}
		// A header that differs from --key in letter case gives the same hash as one that does not.
		if part := slices.Index(m.keyColumns, i); part >= 0 && name != m.key.columns[part] {
			name = strings.TrimSpace(m.key.columns[part])
		}
		if first, isTaken := taken[name]; isTaken {
			return repeatedColumn(name, first, i)
		}
		taken[name], m.fields, m.sources = i, append(m.fields, name), append(m.sources, i)
	}
	return nil
}

// apply sets m.fields and m.rows, and returns the bad rows. Those keep their places, with a null key,
// so that the server's row numbers are the file's and its one count of rejects is the whole truth.
func (m *mapping) apply(b *table.Batch) (badRows, error) {
	if m.names == nil || !slices.Equal(m.names, b.Names) {
		if err := m.bind(b.Names, false); err != nil {
			return nil, fmt.Errorf("from %s: %w", b.Place(0), err)
		}
	}
	m.rows.Values = m.rows.Values[:0]
	m.rows.Reset()
	for i, source := range m.sources {
		if source >= 0 {
			m.rows.Values = append(m.rows.Values, b.Columns[source])
		} else {
			m.rows.Values = append(m.rows.Values, m.supply(m.fields[i], b.Rows))
		}
	}
	bad := badRows(slices.Clone(b.Faults))
	m.key.fill(&m.rows.Keys, b, m.keyColumns, &bad)
	if m.options.VersionField != "" {
		m.checkVersions(&bad)
	}
	if m.options.Delete {
		for row := range b.Rows {
			m.rows.SetDelete(row)
		}
	} else {
		m.checkAllNull(&bad)
	}
	bad.settle()
	for _, fault := range bad {
		m.rows.Keys.SetNull(fault.Row)
	}
	return bad, nil
}

func (m *mapping) supply(field string, rows int) table.Column {
	column := m.supplied[field]
	if column == nil {
		column = new(table.Column)
		m.supplied[field] = column
	}
	column.Reset()
	constant, isConstant := m.options.Set[field]
	for range rows {
		if isConstant {
			column.AppendString(constant)
		} else {
			column.AppendNull()
		}
	}
	return *column
}

// The server would find these bad rows too. Finding them here lets --dry-run and --resume list them.

func (m *mapping) checkVersions(bad *badRows) {
	versions := &m.rows.Values[slices.Index(m.fields, m.options.VersionField)]
	for row := range m.rows.Len() {
		if _, err := number.ParseInt(versions.Cell(row)); err != nil {
			bad.add(row, fmt.Sprintf("has %.40q, not an integer, as its version", versions.Cell(row)))
		}
	}
}

func (m *mapping) checkAllNull(bad *badRows) {
	known := m.rows.Len()
	for i := range m.rows.Values {
		known = min(known, 8*len(m.rows.Values[i].Validity))
	}
	for first := 0; first < known; first += 8 {
		var present byte
		for i := 0; i < len(m.rows.Values) && present != 0xff; i++ {
			present |= m.rows.Values[i].Validity[first/8]
		}
		for row := first; present != 0xff && row < min(known, first+8); row++ {
			if present>>(row-first)&1 == 0 {
				bad.add(row, "has nothing but nulls to store")
			}
		}
	}
}

// describe shows a row as it would be stored.
func (m *mapping) describe(row int) string {
	var fields []string
	for i, name := range m.fields {
		if column := &m.rows.Values[i]; !column.IsNull(row) {
			fields = append(fields, fmt.Sprintf(" %.60q=%.60q", name, column.Cell(row)))
		}
	}
	return fmt.Sprintf("%.128q%s", m.rows.Keys.Cell(row), strings.Join(fields[:min(len(fields), 50)], ""))
}
