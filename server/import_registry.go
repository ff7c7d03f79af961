package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// runningImport is what other calls may see of an import stream.
type runningImport struct {
	streamID  uint64
	id, peer  string
	startedAt time.Time
	stop      context.CancelCauseFunc
	// ended is closed once the stream writes no more.
	ended chan struct{}

	// progress is the durable account. It is nil until the stream has begun, and firstRow is set before it.
	progress atomic.Pointer[account]
	firstRow uint64
}

// importRegistry holds the running imports, at most one for each import id.
type importRegistry struct {
	mu           sync.Mutex
	lastStreamID uint64
	byStreamID   map[uint64]*runningImport
	byImportID   map[string]*runningImport
}

// add registers a stream, unless it returns another that has the same import id.
func (r *importRegistry) add(running *runningImport) (older *runningImport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byStreamID == nil {
		r.byStreamID, r.byImportID = map[uint64]*runningImport{}, map[string]*runningImport{}
	}
	if running.id != "" {
		if older := r.byImportID[running.id]; older != nil {
			return older
		}
		r.byImportID[running.id] = running
	}
	r.lastStreamID++
	running.streamID = r.lastStreamID
	r.byStreamID[running.streamID] = running
	return nil
}

// remove does nothing for a stream that is nil or not registered.
func (r *importRegistry) remove(running *runningImport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if running != nil && r.byStreamID[running.streamID] == running {
		delete(r.byStreamID, running.streamID)
		delete(r.byImportID, running.id)
		close(running.ended)
	}
}

func (r *importRegistry) find(streamID uint64) *runningImport {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byStreamID[streamID]
}

// list returns the streams, oldest first.
func (r *importRegistry) list() []*runningImport {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.byStreamID), func(a, b *runningImport) int { return cmp.Compare(a.streamID, b.streamID) })
}
