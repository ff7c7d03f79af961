package main

import "fmt"

// countOf gives "1 row" or "2 rows".
func countOf[Count int | int64 | uint64](count Count, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
