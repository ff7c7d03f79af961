//go:build !race

package wire

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"google.golang.org/grpc/mem"

	"github.com/ingotdb/ingot/engine/raw"
)

// directSocket reads and writes without telling Go's scheduler, which takes a system call of over 20 µs
// for one that blocks and wakes another thread in its place. A write often lasts that long, and these
// never block: they wait in Go's poller like any other connection's.
type directSocket struct {
	net.Conn
	poller syscall.RawConn
}

func direct(conn net.Conn) net.Conn {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if poller, err := tcp.SyscallConn(); err == nil {
			return &directSocket{conn, poller}
		}
	}
	return conn
}

func (s *directSocket) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	return s.read(func(socket uintptr) (int, error) { return raw.Receive(socket, p) })
}

// ReadOnReady is what gRPC looks for, so that an idle connection need hold no buffer.
func (s *directSocket) ReadOnReady(size int, pool mem.BufferPool) (buffer *[]byte, n int, err error) {
	n, err = s.read(func(socket uintptr) (int, error) {
		buffer = pool.Get(size)
		n, err := raw.Receive(socket, *buffer)
		if n == 0 {
			pool.Put(buffer)
			buffer = nil
		}
		return n, err
	})
	return buffer, n, err
}

func (s *directSocket) read(receive func(socket uintptr) (int, error)) (int, error) {
	n, err := whenReady(s.poller.Read, "read", receive)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (s *directSocket) Write(p []byte) (sent int, err error) {
	for n := 0; sent < len(p) && err == nil; sent += n {
		rest := p[sent:]
		n, err = whenReady(s.poller.Write, "write", func(socket uintptr) (int, error) { return raw.Send(socket, rest) })
	}
	return sent, err
}

// whenReady makes a call, and again each time that the socket becomes ready, until it does something.
func whenReady(poll func(func(socket uintptr) (done bool)) error, name string, call func(socket uintptr) (int, error)) (int, error) {
	var outcome struct {
		n   int
		err error
	}
	if err := poll(func(socket uintptr) bool {
		outcome.n, outcome.err = call(socket)
		return !errors.Is(outcome.err, syscall.EAGAIN)
	}); err != nil {
		return 0, err
	}
	return outcome.n, os.NewSyscallError(name, outcome.err)
}
