package valkey

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	valkeygo "github.com/valkey-io/valkey-go"
)

const (
	dialTimeout     = 3 * time.Second
	askTimeout      = 3 * time.Second
	exchangeTimeout = time.Minute
	// maxExchangeBytes is the most that a node may answer to one pipeline.
	maxExchangeBytes = maxLoadBytes + 256<<20
)

var (
	errUnreachable = errors.New("cannot connect")
	errFlood       = errors.New("the replies are too large")
)

// command is a command's name and arguments.
type command = []string

type reply = valkeygo.ValkeyMessage

// node is one server. Its client neither retries nor follows redirects: only a [session] knows when
// that is safe.
type node struct {
	addr   string
	client valkeygo.Client
	// runID is the string that named its process when it last answered INFO.
	runID atomic.Value
	// namedAt is when it was last looked up. The cluster's lock guards it.
	namedAt time.Time
}

// newNode returns a node that is usable even if it cannot be reached just now.
func newNode(addr string, c config) *node {
	client, _ := valkeygo.NewClient(valkeygo.ClientOption{
		InitAddress: []string{addr}, Username: c.username, Password: c.password, SelectDB: c.database, TLSConfig: c.tls,
		ForceSingleClient: true, DisableRetry: true, DisableCache: true, PipelineMultiplex: -1,
		AlwaysRESP2: true, // RESP3 gives a hash as a map, whose order the library does not keep
		DialCtxFn:   dial, Dialer: net.Dialer{Timeout: dialTimeout}, ConnWriteTimeout: exchangeTimeout,
		BlockingPoolSize: maxSessions, BlockingPoolCleanup: time.Minute, BlockingPoolMinSize: 8,
		RingScaleEachConn: 4, ReadBufferEachConn: 64 << 10, WriteBufferEachConn: 64 << 10,
	})
	return &node{addr: addr, client: client, namedAt: time.Now()}
}

func dial(ctx context.Context, addr string, dialer *net.Dialer, tlsConfig *tls.Config) (net.Conn, error) {
	connect := dialer.DialContext
	if tlsConfig != nil {
		connect = (&tls.Dialer{NetDialer: dialer, Config: tlsConfig}).DialContext
	}
	conn, err := connect(ctx, "tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	return &boundedConn{Conn: conn}, nil
}

// boundedConn fails when one request draws more than maxExchangeBytes, because the size of a reply
// is not known until it has been read.
type boundedConn struct {
	net.Conn
	readBytes atomic.Int64
}

func (c *boundedConn) Write(p []byte) (int, error) {
	c.readBytes.Store(0)
	return c.Conn.Write(p)
}

func (c *boundedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.readBytes.Add(int64(n)) > maxExchangeBytes {
		return 0, errFlood
	}
	return n, err
}

// ask runs a quick command about the node itself.
func (n *node) ask(ctx context.Context, words ...string) valkeygo.ValkeyResult {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), askTimeout)
	defer cancel()
	return n.client.Do(ctx, n.client.B().Arbitrary(words...).Build())
}

// addrOf completes an address that this node gave, in which no host means its own.
func (n *node) addrOf(host, port string) string {
	if host == "" {
		host, _, _ = net.SplitHostPort(n.addr)
	}
	return net.JoinHostPort(host, port)
}

// migrating reports whether a cluster node is giving or taking the keys of some slot.
func (n *node) migrating(ctx context.Context) bool {
	nodes, _ := n.ask(ctx, "CLUSTER", "NODES").ToString()
	return strings.Contains(nodes, "->-") || strings.Contains(nodes, "-<-")
}

// info is the fields of INFO.
type info map[string]string

func (n *node) info(ctx context.Context) (info, error) {
	text, err := n.ask(ctx, "INFO", "server", "memory", "persistence", "replication", "cluster").ToString()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", n.addr, err)
	}
	fields := info{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	n.runID.Store(fields["run_id"])
	// Hosted servers may hide CONFIG. They are taken to sync the files that they keep.
	settings, _ := n.ask(ctx, "CONFIG", "GET", "appendfsync").AsStrMap()
	fields["appendfsync"] = settings["appendfsync"]
	return fields, nil
}

func (i info) number(name string) int64 {
	n, _ := strconv.ParseInt(i[name], 10, 64)
	return n
}

// syncs reports whether the node syncs a log of its writes to disk.
func (i info) syncs() bool { return i["aof_enabled"] == "1" && i["appendfsync"] != "no" }

func (i info) onlineReplicas() (count int) {
	for name, value := range i {
		if strings.HasPrefix(name, "slave") && strings.Contains(value, "state=online") {
			count++
		}
	}
	return count
}
