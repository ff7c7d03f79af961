package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// importDisplay prints an import's notes and, on a terminal, keeps a progress bar below them.
type importDisplay struct {
	out        *os.File
	isTerminal bool

	mu  sync.Mutex
	bar *progressbar.ProgressBar
}

func newImportDisplay(out *os.File) *importDisplay {
	return &importDisplay{out: out, isTerminal: term.IsTerminal(int(out.Fd()))}
}

func (d *importDisplay) Note(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bar != nil {
		_ = d.bar.Clear()
	}
	fmt.Fprintln(d.out, text)
}

func (d *importDisplay) Progress(rows uint64, bytes, totalBytes int64) {
	if !d.isTerminal {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bar == nil {
		d.bar = progressbar.NewOptions64(totalBytes,
			progressbar.OptionSetWriter(d.out), progressbar.OptionShowBytes(true), progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	if totalBytes >= 0 {
		bytes = min(bytes, totalBytes-1) // Reading is ahead of the disk, and a full bar would stop drawing.
	}
	d.bar.Describe(countOf(rows, "row"))
	_ = d.bar.Set64(bytes)
}

func (d *importDisplay) close() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}
