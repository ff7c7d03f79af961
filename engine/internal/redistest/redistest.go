// Package redistest runs a real Redis, whose answers tests take as the truth.
package redistest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/valkey-io/valkey-go"
)

// Server is a private, empty Redis that lasts as long as its test.
type Server struct {
	t      *testing.T
	client valkey.Client
}

// Start runs the binary that INGOT_REDIS_SERVER names. Without one it skips the
// test, or fails it if INGOT_REQUIRE_TOOLS is 1.
func Start(t *testing.T) *Server {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("Redis's floats and byte ranges differ by processor, and Ingot follows x86-64")
	}
	binary := os.Getenv("INGOT_REDIS_SERVER")
	if binary == "" {
		if os.Getenv("INGOT_REQUIRE_TOOLS") == "1" {
			t.Fatal("INGOT_REDIS_SERVER is not set")
		}
		t.Skip("INGOT_REDIS_SERVER is not set")
	}
	dir := t.TempDir()
	process := exec.CommandContext(t.Context(), binary, "--port", "0", "--unixsocket", "s", "--save", "", "--dir", dir)
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Wait() }) // the test's context has killed it

	options := valkey.MustParseURL("unix://" + filepath.Join(dir, "s"))
	options.AlwaysRESP2, options.DisableCache = true, true
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		client, err := valkey.NewClient(options)
		if err == nil {
			t.Cleanup(client.Close)
			return &Server{t, client}
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// Do runs a command and returns its reply as a string, an int64, nil or a
// slice of those. An error reply is the string "error".
func (s *Server) Do(args ...any) any {
	s.t.Helper()
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = fmt.Sprint(arg)
	}
	reply, err := s.client.Do(s.t.Context(), s.client.B().Arbitrary(words...).Build()).ToAny()
	if _, refused := valkey.IsValkeyErr(err); refused {
		return "error"
	}
	if err != nil && !valkey.IsValkeyNil(err) {
		s.t.Fatal(err)
	}
	return reply
}
