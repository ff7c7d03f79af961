package cores

import (
	"slices"
	"sync"
	"testing"
)

func TestEveryWorkerRunsOnceAndBesideTheOthers(t *testing.T) {
	for _, share := range []func(int, func(int)){Share, Rush} {
		for count := 1; count <= 5; count++ {
			var begun sync.WaitGroup
			begun.Add(count)
			runs := make([]int, count)
			share(count, func(worker int) {
				begun.Done()
				begun.Wait()
				runs[worker]++
			})
			if !slices.Equal(runs, slices.Repeat([]int{1}, count)) {
				t.Errorf("%d workers ran %v times", count, runs)
			}
		}
	}
}
