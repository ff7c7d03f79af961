package main

import (
	"os"
	"path/filepath"
	"syscall"
	"time"
)

func init() {
	register("import/narrow", func(b *bench) { benchImport(b, b.sized(narrow), 0.5) })
	register("import/wide", func(b *bench) { benchImport(b, b.sized(wide), 0.45) })
	register("import/features", func(b *bench) { benchImport(b, b.sized(features), 0.55) })
}

// benchImport takes the rate, the memory and the restart times from one load of each side.
func benchImport(b *bench, t table, memoryShare float64) {
	rate := b.line("rate", rowsPerSecond, atLeast(8))
	memory := b.line("memory", bytesPerRow, atMost(memoryShare))
	peak := b.line("peak-memory", bytesPerRow, noTarget)
	disk := b.line("disk", bytesPerRow, noTarget)
	restart := b.line("restart", "s", atLeast(3))
	recovery := b.line("restart-after-kill", "s", atLeast(3))
	rows := float64(t.rows)

	b.alternate(func(side string) {
		s := b.start(side, forBulk)
		rate.add(side, s.load(t))
		settled := time.Now().Add(b.settle)
		if s.isPeer() {
			// SAVE does not fork or take memory, so it can use the wait.
			s.do("SAVE")
		}
		b.sleep(time.Until(settled))
		memory.add(side, s.residentBytes()/rows)
		peak.add(side, s.peakBytes()/rows)
		s.verify(t)

		if s.isPeer() {
			// The peer is judged by its RDB file, which is smaller than its log and loads faster.
			s.stop(syscall.SIGKILL)
			check(os.RemoveAll(filepath.Join(s.dir, "appendonlydir")))
			disk.add(side, s.diskBytes()/rows)
			s.argv = append(s.argv, "--appendonly", "no")
			elapsed := s.launch()
			restart.add(side, elapsed)
			recovery.add(side, elapsed)
			s.verify(t)
			return
		}
		disk.add(side, s.diskBytes()/rows)
		s.stop(syscall.SIGKILL)
		recovery.add(side, s.launch())
		s.verify(t)
		s.stop(syscall.SIGTERM)
		if !s.cmd.ProcessState.Success() {
			failf("ingot did not stop cleanly:\n%s", s.logTail())
		}
		restart.add(side, s.launch())
		s.verify(t)
	})

	for _, side := range b.only {
		if side != ingotSide && !b.noContext {
			b.scope(func() {
				s := b.start(side, inMemory)
				rate.addContext(side+" without persistence", s.load(t))
				s.verify(t)
			})
		}
	}
}
