package table

import (
	"fmt"
	"strings"
)

// Find returns the indexes of the names that a user means by want: those equal to it or, when there
// are none, those that differ only in letter case and surrounding spaces.
func Find(names []string, want string) []int {
	var exact, loose []int
	for i, name := range names {
		if name == want {
			exact = append(exact, i)
		} else if strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(want)) {
			loose = append(loose, i)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

// Describe lists names for a message, in a bounded length.
func Describe(names []string) string {
	const shown = 20
	quoted := make([]string, 0, shown+1)
	for _, name := range names[:min(shown, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(names) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(quoted, ", ")
}
