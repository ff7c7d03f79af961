package pacer

import (
	"os"
	"runtime"
	"sync"
	"time"
)

// SpareThread lets Go run one more thread than there are cores, during bulk work. Go polls the network
// only from an idle thread, or every 10 ms, so an import that is busy on every core would keep small
// calls waiting that long. With a spare, the system's scheduler lets them in at once. At other times it
// would only cost each call some switching.
//
// A GOMAXPROCS in the environment, or a container's CPU limit, is left as it is. The zero value is ready.
type SpareThread struct {
	mu      sync.Mutex
	holders int
	// ending is set while there is a spare.
	ending *time.Timer
}

// spareLinger spaces out the changes, each of which stops the world for a moment.
const spareLinger = time.Second

// Hold keeps the spare until release is called.
func (s *SpareThread) Hold() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holders++
	if cores := runtime.NumCPU(); s.ending == nil && os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) == cores {
		runtime.GOMAXPROCS(cores + 1)
		s.ending = time.AfterFunc(spareLinger, s.endIfIdle)
	}
	return s.release
}

func (s *SpareThread) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holders--; s.ending != nil {
		s.ending.Reset(spareLinger)
	}
}

func (s *SpareThread) endIfIdle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holders == 0 && s.ending != nil {
		runtime.SetDefaultGOMAXPROCS()
		s.ending = nil
	}
}
