package conformance

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

// startRedis runs the Redis whose answers count as the truth.
func startRedis(t *testing.T) *valkeytest.Node {
	if runtime.GOARCH != "amd64" {
		t.Skip("Redis's floats differ by processor, and Ingot follows x86-64")
	}
	return valkeytest.Start(t, valkeytest.Redis)
}

// redisConn reads RESP2 straight into the shell's replies. Client libraries lose the difference
// between a status and a string, and drop the ERR of an error.
type redisConn struct {
	t    *testing.T
	conn net.Conn
	in   *bufio.Reader
}

func dialRedis(t *testing.T) *redisConn {
	conn, err := net.Dial("tcp", startRedis(t).Addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return &redisConn{t, conn, bufio.NewReaderSize(conn, 1<<16)}
}

// send pipelines commands. Redis holds their replies until receive takes them.
func (r *redisConn) send(commands ...[]string) {
	var out []byte
	for _, words := range commands {
		out = fmt.Appendf(out, "*%d\r\n", len(words))
		for _, word := range words {
			out = fmt.Appendf(out, "$%d\r\n%s\r\n", len(word), word)
		}
	}
	if _, err := r.conn.Write(out); err != nil {
		r.t.Fatal(err)
	}
}

func (r *redisConn) receive() shell.Reply {
	line, err := r.in.ReadString('\n')
	if err != nil {
		r.t.Fatal(err)
	}
	text := strings.TrimSuffix(line[1:], "\r\n")
	number, _ := strconv.ParseInt(text, 10, 64) // used only where the kind has one
	switch kind := line[0]; {
	case kind == '+':
		return shell.Status(text)
	case kind == '-':
		return shell.Refusal(text)
	case kind == ':':
		return shell.Integer(number)
	case number < 0:
		return shell.Nil{}
	case kind == '$':
		data := make([]byte, number+2)
		if _, err := io.ReadFull(r.in, data); err != nil {
			r.t.Fatal(err)
		}
		return shell.Bulk(data[:number])
	}
	array := make(shell.Array, number)
	for i := range array {
		array[i] = r.receive()
	}
	return array
}

func (r *redisConn) do(words ...string) shell.Reply {
	r.send(words)
	return r.receive()
}
