package ingottest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

const patience = 2 * time.Minute

var readyLine = regexp.MustCompile(`msg=serving address=(\S+)\s`)

// Process is one `ingot serve`. It is killed when the test ends.
type Process struct {
	// Addr is the host and port that it listens on.
	Addr string
	// Dir is its data directory, or empty when it has none.
	Dir string

	t       testing.TB
	flags   []string
	process *os.Process
	log     *logWatcher
	exited  chan struct{}
	exitErr error // valid once exited is closed
}

// Start runs `ingot serve` with the flags on a free loopback port, and returns once it serves. It
// gets a fresh data directory unless the flags hold --data, --memory-only or --backend.
func Start(t testing.TB, serveFlags ...string) *Process {
	t.Helper()
	p := &Process{Addr: "127.0.0.1:0", t: t, flags: slices.Clone(serveFlags)}
	if i := slices.Index(serveFlags, "--data"); i >= 0 {
		p.Dir = serveFlags[i+1]
	} else if !slices.Contains(serveFlags, "--memory-only") && !slices.Contains(serveFlags, "--backend") {
		p.Dir = filepath.Join(t.TempDir(), "data")
		p.flags = append(p.flags, "--data", p.Dir)
	}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() && p.log != nil {
			t.Logf("server log:\n%s", p.Log())
		}
	})
	p.start()
	return p
}

func (p *Process) start() {
	p.t.Helper()
	cmd := exec.Command(Binary(p.t), append([]string{"serve", "--listen", p.Addr}, p.flags...)...)
	p.log = &logWatcher{ready: make(chan string, 1)}
	cmd.Stderr = p.log
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	exited := make(chan struct{})
	p.process, p.exited = cmd.Process, exited
	go func() {
		p.exitErr = cmd.Wait()
		close(exited)
	}()
	select {
	case p.Addr = <-p.log.ready:
	case <-exited:
		p.t.Fatalf("ingot serve ended at start: %v", p.exitErr)
	case <-time.After(patience):
		p.t.Fatalf("ingot serve is not serving after %v", patience)
	}
}

// Pid returns the id of the current process.
func (p *Process) Pid() int { return p.process.Pid }

// Log returns what the current process has written to stderr.
func (p *Process) Log() string { return p.log.String() }

// Kill ends the process as kill -9 does, and waits until it is gone.
func (p *Process) Kill() {
	if p.process != nil {
		_ = p.process.Kill() // it may have ended already
		<-p.exited
	}
}

// Stop sends SIGTERM and fails the test unless the process exits with status 0.
func (p *Process) Stop() {
	p.t.Helper()
	_ = p.process.Signal(syscall.SIGTERM) // if it has ended already, its status tells how
	select {
	case <-p.exited:
		if p.exitErr != nil {
			p.t.Fatalf("ingot serve did not stop cleanly: %v", p.exitErr)
		}
	case <-time.After(patience):
		p.t.Fatalf("ingot serve still runs %v after SIGTERM", patience)
	}
}

// Restart starts the server again on the same address and directory. One that still runs is
// stopped cleanly first.
func (p *Process) Restart() {
	p.t.Helper()
	select {
	case <-p.exited:
	default:
		p.Stop()
	}
	p.start()
}

// logWatcher keeps a server's log and picks its address out of it.
type logWatcher struct {
	ready chan string

	mu    sync.Mutex
	text  bytes.Buffer
	found bool
}

func (w *logWatcher) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text.Write(data)
	if !w.found {
		if match := readyLine.FindSubmatch(w.text.Bytes()); match != nil {
			w.found = true
			w.ready <- string(match[1])
		}
	}
	return len(data), nil
}

func (w *logWatcher) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.String()
}
