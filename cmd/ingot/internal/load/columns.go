package load

import (
	"fmt"
	"slices"

	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

// findColumn returns the index of the column that a flag names. Unless the names are complete, as
// those of one batch of JSON are not, a missing one is -1.
func findColumn(names []string, isComplete bool, flag, want string) (int, error) {
	switch found := table.Find(names, want); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, repeatedColumn(want, found[0], found[1])
	case isComplete:
		return 0, fmt.Errorf("there is no column %q for %s; the columns are %s", want, flag, table.Describe(names))
	}
	return -1, nil
}

func findColumns(names []string, isComplete bool, flag string, wanted []string) (indexes []int, err error) {
	indexes = make([]int, len(wanted))
	for i, want := range wanted {
		if indexes[i], err = findColumn(names, isComplete, flag, want); err != nil {
			return nil, err
		}
	}
	return indexes, nil
}

func repeatedColumn(name string, first, second int) error {
	return fmt.Errorf("the header line names %.60q twice, in columns %d and %d; leave both out with --exclude, "+
		"or give your own names with --skip-lines 1 --columns", name, first+1, second+1)
}

// unusedColumns marks the columns that none of the lists of indexes holds.
func unusedColumns(count int, used ...[]int) []bool {
	unused := slices.Repeat([]bool{true}, count)
	for _, index := range slices.Concat(used...) {
		if index >= 0 {
			unused[index] = false
		}
	}
	return unused
}
