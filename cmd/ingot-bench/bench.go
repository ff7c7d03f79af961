package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// The sides of a comparison. A line may add others, such as another client or another mode.
const (
	ingotSide  = "ingot"
	redisSide  = "redis"
	valkeySide = "valkey"
)

// standardSettle is how long after a load memory is read.
const standardSettle = 5 * time.Second

// A bench is one benchmark's run. As in a test, the first failure ends it: check, must and failf
// unwind to the runner, which stops the servers and drops the figures.
type bench struct {
	options
	ctx      context.Context
	name     string
	scratch  string
	lines    []*line
	cleanups []func()
}

// scaled applies --scale to a full-size count.
func (b *bench) scaled(count int) int {
	return max(1, int(float64(count)*b.scale))
}

// window gives the time that a rate is measured over, which only a very small scale shortens.
func (b *bench) window(full time.Duration) time.Duration {
	return time.Duration(float64(full) * min(1, 10*b.scale))
}

// alternate calls measure for Ingot and each peer in turn, --runs times over.
func (b *bench) alternate(measure func(side string)) {
	for run := range b.runs {
		for _, side := range b.only {
			if side == ingotSide || run < b.peerRuns {
				b.scope(func() { measure(side) })
			}
		}
	}
}

// repeat calls each of the measures in turn, --runs times over.
func (b *bench) repeat(measures ...func()) {
	for range b.runs {
		for _, measure := range measures {
			b.scope(measure)
		}
	}
}

// scope calls f, then stops the servers and removes the directories that f made.
func (b *bench) scope(f func()) {
	outer := len(b.cleanups)
	defer func() {
		for _, cleanup := range slices.Backward(b.cleanups[outer:]) {
			cleanup()
		}
		b.cleanups = b.cleanups[:outer]
	}()
	f()
}

// cleanup calls f when the current scope ends.
func (b *bench) cleanup(f func()) {
	b.cleanups = append(b.cleanups, f)
}

// tempDir makes a directory that lasts for the current scope.
func (b *bench) tempDir() string {
	dir := must(os.MkdirTemp(b.scratch, ""))
	b.cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// dataFile gives the path of a public data set, and skips the benchmark without it.
func (b *bench) dataFile(name string) string {
	if b.data == "" {
		skipf("it needs %s under --data", name)
	}
	return filepath.Join(b.data, name)
}

// command prepares a process that sees no INGOT_* variable, since those would change Ingot's defaults.
func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "INGOT_") })
	return cmd
}

// sleep waits, unless the run is interrupted.
func (b *bench) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
		check(b.ctx.Err())
	}
}

// output runs a process to its end and gives what it printed, unless its stdout leads elsewhere.
func output(cmd *exec.Cmd) string {
	var stdout, stderr strings.Builder
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		failf("%s: %w\n%s%s", cmd, err, tail(stdout.String()), tail(stderr.String()))
	}
	return stdout.String()
}

func tail(text string) string {
	return text[max(0, len(text)-2000):]
}

// seconds times f, which does not pay for garbage made before it.
func seconds(f func()) float64 {
	runtime.GC()
	began := time.Now()
	f()
	return time.Since(began).Seconds()
}

// parallel calls f on n goroutines and waits for them. A failure in one fails the benchmark.
func parallel(n int, f func(worker int)) {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for worker := range n {
		wg.Go(func() { errs[worker] = catch(func() { f(worker) }) })
	}
	wg.Wait()
	for _, err := range errs {
		check(err)
	}
}

// failure is the panic that ends a benchmark.
type failure struct{ error }

// skipped is the error of a benchmark that lacks a tool or a data set.
type skipped struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func failf(format string, args ...any) {
	check(fmt.Errorf(format, args...))
}

func skipf(format string, args ...any) {
	check(skipped{fmt.Errorf(format, args...)})
}

// expect fails the benchmark on a wrong answer.
func expect[T comparable](what string, got, want T) {
	if got != want {
		failf("%s: got %.300s, want %.300s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// catch gives the failure that ended f, if any.
func catch(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	f()
	return nil
}
