package load

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

func TestRepeatsAreCountedExactlyAfterSpilling(t *testing.T) {
	counter := newRepeatCounter()
	defer counter.close()
	counter.example = "none wanted"
	random, seen := rand.New(rand.NewPCG(1, 2)), make([]bool, 4_000_000)
	var want uint64
	add := func(rows int, next func() int) {
		var keys table.Column
		for range rows {
			id := next()
			if keys.AppendString(strconv.Itoa(id)); seen[id] {
				want++
			}
			seen[id] = true
		}
		keys.AppendNull()
		counter.add(&keys, &table.Batch{Rows: keys.Len()})
	}
	add(1_000_000, func() int { return random.IntN(len(seen)) })
	add(maxSetHashes+1, func() int { return 7 }) // One partition now takes several passes.
	if got, err := counter.count(); got != want || err != nil {
		t.Errorf("got %d, %v; want %d", got, err, want)
	}
}
