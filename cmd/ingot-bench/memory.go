package main

import (
	"os/exec"
	"strconv"
	"strings"
	"time"
)

func init() {
	register("memory/strings", benchStringMemory)
	register("memory/hset", benchHSetMemory)
	register("memory/reloads/narrow", func(b *bench) { benchReloads(b, b.sized(narrow)) })
	register("memory/reloads/wide", func(b *bench) { benchReloads(b, b.sized(wide)) })
	register("memory/reloads/features", func(b *bench) { benchReloads(b, b.sized(features)) })
	register("scale/narrow", benchTenfold)
}

// tokenRow gives the key of small string i, and its value of 8 to 24 letters and digits.
func tokenRow(i int) (key, value string) {
	r := row{rng: seeded(i), data: make([]byte, 0, 24)}
	r.random(alphanumerics, 8+r.below(17))
	return "token:" + strconv.Itoa(i), string(r.data)
}

func benchStringMemory(b *bench) {
	count := b.scaled(5_000_000)
	l := b.line("", bytesPerRow, atMost(0.7))
	b.alternate(func(side string) {
		s := b.start(side, forReads)
		s.feed(count, pipelineDepth, func(i int) call { return setCall(tokenRow(i)) })
		l.add(side, s.settledBytes()/float64(count))
		expect("keys in "+side, s.keyCount(), count)
		key, value := tokenRow(count / 2)
		expect(key+" in "+side, s.replies([]call{getCall(key)}, identical)[0], value)
	})
}

// benchHSetMemory builds narrow's hashes by HSet, so that Ingot has to notice that their shape repeats.
func benchHSetMemory(b *bench) {
	t := b.sized(narrow)
	l := b.line("", bytesPerRow, atMost(0.7))
	b.alternate(func(side string) {
		s := b.start(side, forReads)
		if s.isPeer() {
			s.load(t)
		} else {
			s.feed(t.rows, pipelineDepth, func(i int) call {
				r := row{data: make([]byte, 0, 64), ends: make([]int, 0, 4)}
				t.read(&r, i)
				return hSetCall(t.key(&r), t.fields, func(field int) string { return string(r.cell(field)) })
			})
		}
		l.add(side, s.settledBytes()/float64(t.rows))
		s.verify(t)
	})
}

// benchReloads compares five loads of the same keys with one.
func benchReloads(b *bench, t table) {
	memory, disk := b.line("memory", bytesPerRow, atMost(1.3)), b.line("disk", bytesPerRow, atMost(3))
	b.repeat(func() {
		s := b.start(ingotSide, forBulk)
		measure := func(side string, loads int) {
			for range loads {
				s.load(t)
			}
			memory.add(side, s.settledBytes()/float64(t.rows))
			disk.add(side, s.diskBytes()/float64(t.rows))
		}
		measure("one load", 1)
		measure(ingotSide, 4)
		s.verify(t)
	})
}

// benchTenfold compares 50M narrow rows with 5M, and watches the importer's own memory.
func benchTenfold(b *bench) {
	usual := b.sized(narrow)
	cost, memory := b.line("time", "ns/row", atMost(1.3)), b.line("memory", bytesPerRow, atMost(1.3))
	importer := b.line("importer-memory", "MB", below(200))
	measure := func(side string, t table) {
		path := b.csvFile(t)
		s := b.start(ingotSide, forBulk)
		var peak float64
		cost.add(side, 1e9*seconds(func() { peak = runWatched(s.importCommand(t, path)) })/float64(t.rows))
		importer.add(side, peak/1e6)
		memory.add(side, s.settledBytes()/float64(t.rows))
		s.verify(t)
	}
	b.repeat(
		func() { measure(ingotSide, usual.slice(0, 10*usual.rows)) },
		func() { measure("a tenth of the rows", usual) },
	)
}

// runWatched runs a process and gives the last peak resident set that /proc showed for it. The
// figure in its exit status would not do, since that starts from this process's own peak.
func runWatched(cmd *exec.Cmd) (peakBytes float64) {
	var log strings.Builder
	cmd.Stderr = &log
	check(cmd.Start())
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	for {
		if peak, err := statusBytes(cmd.Process.Pid, "VmHWM"); err == nil {
			peakBytes = peak
		}
		select {
		case err := <-exited:
			if err != nil {
				failf("%s: %w\n%s", cmd, err, tail(log.String()))
			}
			return peakBytes
		case <-time.After(10 * time.Millisecond):
		}
	}
}
