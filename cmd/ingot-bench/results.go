package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

// results is the file that --json keeps.
type results struct {
	// Settings names each machine and set of peers that a line came from.
	Settings []string `json:"settings"`
	Lines    []*line  `json:"lines"`
}

func readResults(path string) (results, error) {
	var r results
	data, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	for _, l := range r.Lines {
		if l == nil || slices.ContainsFunc(l.Sides, func(s *series) bool { return s == nil || len(s.Samples) == 0 }) {
			return r, fmt.Errorf("%s: a line lacks its samples", path)
		}
	}
	return r, nil
}

// mergeResults puts lines in the place of those with the same names.
func mergeResults(path string, setting []string, lines []*line) error {
	r, err := readResults(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, part := range setting {
		if !slices.Contains(r.Settings, part) {
			r.Settings = append(r.Settings, part)
		}
	}
	for _, l := range lines {
		if i := slices.IndexFunc(r.Lines, func(old *line) bool { return old.Name == l.Name }); i >= 0 {
			l.inheritRivals(r.Lines[i])
			r.Lines[i] = l
		} else {
			r.Lines = append(r.Lines, l)
		}
	}
	data, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".tmp", data, 0o644); err != nil {
		return err
	}
	return os.Rename(path+".tmp", path)
}

// inheritRivals lets a run of Ingot alone keep the peers' figures for the same job, and says so.
func (l *line) inheritRivals(old *line) {
	if l.rival() != nil || old.rival() == nil || l.Scale != old.Scale || l.Unit != old.Unit {
		return
	}
	for _, s := range old.Sides {
		if l.side(s.Name) == nil {
			l.Sides = append(l.Sides, s)
		}
	}
	l.Departures = append(l.Departures, "peers from an earlier run")
}

// describeSetting names the machine and the peers' versions.
func describeSetting(ctx context.Context, o options) []string {
	cpuInfo, _ := os.ReadFile("/proc/cpuinfo")
	setting := []string{
		fmt.Sprintf("%d cores of %s", runtime.NumCPU(), submatch(`model name\s*: (.*)`, cpuInfo)),
		runtime.Version(),
	}
	for _, side := range o.only {
		if side != ingotSide {
			version, _ := exec.CommandContext(ctx, o.peerBinary(side), "--version").Output()
			setting = append(setting, side+" "+submatch(`v=(\S+)`, version))
		}
	}
	return setting
}

func submatch(pattern string, text []byte) string {
	if m := regexp.MustCompile(pattern).FindSubmatch(text); m != nil {
		return string(m[1])
	}
	return "unknown"
}

func printLines(out io.Writer, lines []*line) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, l := range lines {
		fmt.Fprintf(w, "  %s\t%s %s\t%s\t%s\t%s %s\t%s\n", l.Name, l.side(ingotSide), l.Unit, l.rival(),
			l.ratio(), l.targetText(), l.verdict(), strings.Join(l.remarks(), "; "))
	}
	_ = w.Flush()
}
