package server

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const reloadInterval = time.Second

// reloading is a value made from files, which it reads again when it is used, at most once a second.
// Files that do not parse, as in the middle of a rotation, leave the last good value in place.
type reloading[T any] struct {
	what   string
	paths  []string
	parse  func(files [][]byte) (T, error)
	logger *slog.Logger
	latest atomic.Pointer[reading[T]]

	mu          sync.Mutex
	contents    [][]byte
	lastFailure string
}

type reading[T any] struct {
	value T
	at    time.Time
}

func newReloading[T any](what string, paths []string, parse func([][]byte) (T, error), logger *slog.Logger) (*reloading[T], error) {
	r := &reloading[T]{what: what, paths: paths, parse: parse, logger: logger}
	first := &reading[T]{at: time.Now()}
	if _, err := r.read(&first.value); err != nil {
		return nil, fmt.Errorf("%s %s: %w", what, strings.Join(paths, ", "), err)
	}
	r.latest.Store(first)
	return r, nil
}

func (r *reloading[T]) get() T {
	if time.Since(r.latest.Load().at) >= reloadInterval {
		r.refresh()
	}
	return r.latest.Load().value
}

func (r *reloading[T]) refresh() {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := *r.latest.Load()
	if time.Since(next.at) < reloadInterval {
		return
	}
	changed, err := r.read(&next.value)
	next.at = time.Now()
	r.latest.Store(&next)
	switch {
	case changed:
		r.lastFailure = ""
		r.logger.Info("reloaded " + r.what)
	case err != nil && err.Error() != r.lastFailure:
		r.lastFailure = err.Error()
		r.logger.Error("cannot reload "+r.what+": the last good contents stay in use", "error", err)
	}
}

func (r *reloading[T]) read(into *T) (changed bool, err error) {
	contents := make([][]byte, len(r.paths))
	for i, path := range r.paths {
		if contents[i], err = os.ReadFile(path); err != nil {
			return false, err
		}
	}
	if slices.EqualFunc(contents, r.contents, bytes.Equal) {
		return false, nil
	}
	value, err := r.parse(contents)
	if err != nil {
		return false, err
	}
	*into, r.contents = value, contents
	return true, nil
}
