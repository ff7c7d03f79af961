// Package valkeytest runs real Valkey and Redis servers on loopback, for tests and benchmarks.
package valkeytest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/valkey-io/valkey-go"
)

// The environment variables that hold the paths of the server binaries.
const (
	Redis  = "INGOT_REDIS_SERVER"
	Valkey = "INGOT_VALKEY_SERVER"
)

// Node is one server process.
type Node struct {
	// Addr is its host and port.
	Addr string

	process *exec.Cmd
	client  valkey.Client
}

// Binary returns the path in an environment variable. Without one it skips the test, or fails it
// if INGOT_REQUIRE_TOOLS is 1.
func Binary(t testing.TB, variable string) string {
	t.Helper()
	binary := os.Getenv(variable)
	if binary == "" {
		if os.Getenv("INGOT_REQUIRE_TOOLS") == "1" {
			t.Fatal(variable, "is not set")
		}
		t.Skip(variable, "is not set")
	}
	return binary
}

// Start runs an empty server, [Redis] or [Valkey], that lasts as long as the test.
func Start(t testing.TB, variable string, flags ...string) *Node {
	t.Helper()
	node, err := startNode(Binary(t, variable), t.TempDir(), flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(node.Kill)
	return node
}

// startNode runs a server with its files in dir. It saves nothing unless flags say so.
func startNode(binary, dir string, flags ...string) (*Node, error) {
	var err error
	for range 3 { // another process may take a port between its choice and its use
		var node *Node
		if node, err = tryNode(binary, dir, flags); err == nil {
			return node, nil
		}
	}
	return nil, err
}

func tryNode(binary, dir string, flags []string) (*Node, error) {
	port, portErr := FreePort()
	busPort, busErr := FreePort()
	if err := errors.Join(portErr, busErr, os.MkdirAll(dir, 0o700)); err != nil {
		return nil, err
	}
	logFile := filepath.Join(dir, port+".log")
	node := &Node{Addr: net.JoinHostPort("127.0.0.1", port)}
	node.process = exec.Command(binary, append([]string{
		"--bind", "127.0.0.1", "--port", port, "--cluster-port", busPort, "--dir", dir, "--logfile", logFile,
		"--save", "", "--repl-diskless-sync-delay", "0", "--repl-ping-replica-period", "1",
	}, flags...)...)
	endWithParent(node.process)
	if err := node.process.Start(); err != nil {
		return nil, err
	}
	err := Eventually(func() error {
		if log, _ := os.ReadFile(logFile); !strings.Contains(string(log), "Ready to accept connections") {
			return fmt.Errorf("%s did not start:\n%s", binary, log)
		}
		return nil
	})
	if err == nil {
		node.client, err = valkey.NewClient(valkey.ClientOption{
			InitAddress: []string{node.Addr}, ForceSingleClient: true, DisableCache: true, DisableRetry: true,
		})
	}
	if err != nil {
		node.Kill()
		return nil, err
	}
	return node, nil
}

// URL is the server's address as `ingot serve --backend` takes it.
func (n *Node) URL() string { return "valkey://" + n.Addr }

// Do runs a command on this server, following no redirects.
func (n *Node) Do(words ...string) valkey.ValkeyResult {
	return n.client.Do(context.Background(), n.client.B().Arbitrary(words...).Build())
}

// Pid is the id of the server's process.
func (n *Node) Pid() int { return n.process.Process.Pid }

// Kill ends the process at once. Calling it again does nothing.
func (n *Node) Kill() {
	_ = n.process.Process.Kill()
	_ = n.process.Wait()
	if n.client != nil {
		n.client.Close()
	}
}

// await waits until the reply to a command holds some text a number of times.
func (n *Node) await(text string, times int, words ...string) error {
	return Eventually(func() error {
		reply, err := n.Do(words...).ToString()
		if err == nil && strings.Count(reply, text) != times {
			return fmt.Errorf("%s: %v does not have %q %d times:\n%s", n.Addr, words, text, times, reply)
		}
		return err
	})
}

// FreePort returns a loopback port that nothing listens on.
func FreePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), nil
}

// Eventually calls check until it succeeds, for up to 30 seconds, and returns its last error.
func Eventually(check func() error) error {
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
