package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type benchmark struct {
	name string
	run  func(*bench)
}

var benchmarks []benchmark

// register adds a benchmark under a name such as "family/case".
func register(name string, run func(*bench)) {
	benchmarks = append(benchmarks, benchmark{name, run})
}

// selectBenchmarks gives the benchmarks that the patterns name, in the patterns' order.
func selectBenchmarks(patterns []string) ([]benchmark, error) {
	if len(patterns) == 0 {
		return benchmarks, nil
	}
	var selected []benchmark
	seen := map[string]bool{}
	for _, pattern := range patterns {
		found := false
		for _, bm := range benchmarks {
			if !selects(strings.TrimSuffix(pattern, "/"), bm.name) {
				continue
			}
			found = true
			if !seen[bm.name] {
				seen[bm.name] = true
				selected = append(selected, bm)
			}
		}
		if !found {
			return nil, fmt.Errorf("no benchmark is named %q; `ingot-bench list` shows them all", pattern)
		}
	}
	return selected, nil
}

// selects tells whether pattern matches name or one of the families that it belongs to.
func selects(pattern, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}

// runBenchmarks prints and saves each benchmark's lines as it ends, and goes on after one that fails.
func runBenchmarks(ctx context.Context, o options, patterns []string, out, log io.Writer) error {
	selected, err := selectBenchmarks(patterns)
	if err != nil {
		return err
	}
	if err := o.complete(); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(o.work, "run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if o.ingot == "" {
		o.ingot = filepath.Join(scratch, "ingot")
		build := exec.CommandContext(ctx, "go", "build", "-o", o.ingot, "github.com/ingotdb/ingot/cmd/ingot")
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("building ingot (outside a checkout, give --ingot): %w\n%s", err, output)
		}
	}
	setting := describeSetting(ctx, o)
	fmt.Fprintln(out, strings.Join(setting, ", "))

	var failed []string
	for _, bm := range selected {
		b := &bench{options: o, ctx: ctx, name: bm.name, scratch: scratch}
		began := time.Now()
		err := catch(func() { b.scope(func() { bm.run(b) }) })
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if reason, ok := errors.AsType[skipped](err); ok {
			fmt.Fprintf(log, "%s skipped: %s\n", bm.name, reason)
			continue
		}
		if err != nil {
			fmt.Fprintf(log, "%s FAILED: %v\n", bm.name, err)
			failed = append(failed, bm.name)
			continue
		}
		if o.json != "" {
			if err := mergeResults(o.json, setting, b.lines); err != nil {
				return err
			}
		}
		fmt.Fprintf(out, "\n%s (%.1f s)\n", bm.name, time.Since(began).Seconds())
		printLines(out, b.lines)
	}
	if len(failed) > 0 {
		return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
	}
	return nil
}

// complete checks the options, finds the peers and makes the work directory.
func (o *options) complete() (err error) {
	if o.runs < 1 || o.peerRuns < 0 || !(o.scale > 0) {
		return errors.New("--runs, --peer-runs and --scale must be positive")
	}
	if o.peerRuns == 0 {
		o.peerRuns = o.runs
	}
	for _, side := range o.only {
		switch side {
		case ingotSide:
		case redisSide:
			o.redis, err = exec.LookPath(o.redis)
		case valkeySide:
			o.valkey, err = exec.LookPath(o.valkey)
		default:
			return fmt.Errorf("--only takes ingot, redis and valkey, not %q", side)
		}
		if err != nil {
			return fmt.Errorf("%w; name the server with --%s, or leave it out with --only", err, side)
		}
	}
	if !slices.Contains(o.only, ingotSide) {
		return errors.New("--only must include ingot")
	}
	if o.work, err = filepath.Abs(o.work); err != nil {
		return err
	}
	return os.MkdirAll(o.work, 0o700)
}

// peerBinary gives the path of a peer's server.
func (o *options) peerBinary(side string) string {
	if side == redisSide {
		return o.redis
	}
	return o.valkey
}
