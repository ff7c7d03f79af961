package main

import (
	"os"
	"path/filepath"
)

// Loads that nothing was tuned for.
func init() {
	register("untuned/uuid", func(b *bench) { benchShape(b, b.sized(uuids)) })
	register("untuned/nulls", func(b *bench) { benchShape(b, b.sized(sparse)) })
	register("untuned/4k", benchLargeValues)
	register("untuned/second-load", benchSecondLoad)
	register("untuned/row-per-message", func(b *bench) { benchRowForm(b, 1, atLeast(1.5)) })
	register("untuned/1000-rows-per-message", func(b *bench) { benchRowForm(b, 1000, atLeast(5)) })
	register("untuned/16-streams", benchStreams)
	register("untuned/runways", func(b *bench) { benchFile(b, readTable(b.dataFile("runways.csv"), "runway:", "id")) })
	register("untuned/cities", func(b *bench) { benchFile(b, readTable(b.dataFile("world-cities.csv"), "city:", "geonameid")) })
}

// untunedRows is how many narrow rows the loads take that have no shape of their own.
const untunedRows = 2_000_000

// compareLoads adds to a line the rate that load gives on a fresh server of each side.
func (b *bench) compareLoads(l *line, t table, load func(*server) float64) {
	b.alternate(func(side string) {
		s := b.start(side, forBulk)
		l.add(side, load(s))
		s.verify(t)
	})
}

func benchShape(b *bench, t table) {
	rate, memory := b.line("rate", rowsPerSecond, atLeast(5)), b.line("memory", bytesPerRow, noTarget)
	b.compareLoads(rate, t, func(s *server) float64 {
		loaded := s.load(t)
		memory.add(s.side, s.settledBytes()/float64(t.rows))
		return loaded
	})
}

func benchFile(b *bench, t table) {
	b.compareLoads(b.line("", rowsPerSecond, atLeast(5)), t, func(s *server) float64 { return s.load(t) })
}

// benchLargeValues is bound by the disk, so the target is a share of what the disk takes.
func benchLargeValues(b *bench) {
	t := b.sized(documents)
	rate, bandwidth := b.line("rate", rowsPerSecond, noTarget), b.line("bandwidth", "MB/s", atLeast(0.7))
	size := must(os.Stat(b.csvFile(t))).Size()
	b.compareLoads(rate, t, func(s *server) float64 {
		if s.isPeer() {
			return s.load(t)
		}
		b.scope(func() { bandwidth.add("a plain file", b.diskBandwidth(size)/1e6) })
		loaded := s.load(t)
		bandwidth.add(ingotSide, loaded*float64(size)/float64(t.rows)/1e6)
		return loaded
	})
}

// diskBandwidth gives the bytes a second at which a file of this size is written and synced.
func (b *bench) diskBandwidth(size int64) float64 {
	block := (&row{}).random(alphanumerics, 1<<20).data
	file := must(os.Create(filepath.Join(b.tempDir(), "plain")))
	defer file.Close()
	return float64(size) / seconds(func() {
		for left := size; left > 0; left -= int64(len(block)) {
			must(file.Write(block[:min(left, int64(len(block)))]))
		}
		check(file.Sync())
	})
}

// withOtherValues gives a table with the same numbered keys, in which the cells have changed.
func (t table) withOtherValues() table {
	fill := t.fill
	t.fill = func(r *row, i int) {
		r.rng = seeded(^i)
		fill(r, i)
	}
	return t
}

func benchSecondLoad(b *bench) {
	first := narrow.slice(0, b.scaled(untunedRows))
	second := first.withOtherValues()
	b.compareLoads(b.line("", rowsPerSecond, atLeast(5)), second, func(s *server) float64 {
		s.load(first)
		return s.load(second)
	})
}

func benchRowForm(b *bench, rowsEach int, goal target) {
	t := narrow.slice(0, b.scaled(untunedRows/2))
	messages := t.rowMessages(rowsEach)
	b.compareLoads(b.line("", rowsPerSecond, goal), t, func(s *server) float64 {
		if s.isPeer() {
			return s.load(t)
		}
		return s.importRows(t, nil, messages)
	})
}

// benchStreams runs 16 importers, or 16 pipes, each with its own part of the rows.
func benchStreams(b *bench) {
	const streams = 16
	each := b.scaled(untunedRows / streams)
	t := narrow.slice(0, streams*each)
	b.compareLoads(b.line("", rowsPerSecond, atLeast(5)), t, func(s *server) float64 {
		var loads [streams]func()
		for i := range loads {
			loads[i] = s.loader(t.slice(i*each, each))
		}
		return float64(t.rows) / seconds(func() { parallel(streams, func(i int) { loads[i]() }) })
	})
}
