// Package ingot is the Go client of Ingot, a durable in-memory store of hashes, strings and bitmaps.
//
// Make one [Client] with [Dial] and share it. Each command is a method of the client, and of a
// [Batch] that runs many in one round trip or as a [Transaction]. Load rows in bulk with an [Importer].
//
// Keys and field names must be UTF-8. Values are any bytes: they go in as strings, and come back as a
// [Value] that is nil when missing. Deadlines come from each call's context.
package ingot

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

// DefaultAddr is where `ingot serve` listens unless told otherwise.
const DefaultAddr = "127.0.0.1:7379"

const (
	maxMessageBytes = 64 << 20
	// Fixed windows spare the pings with which gRPC would size them.
	streamWindowBytes = 8 << 20
	connWindowBytes   = 64 << 20
	socketBufferBytes = 256 << 10
)

// Client is a connection to one server. It reconnects by itself and is safe for concurrent use.
//
// Commands that run at the same time share messages on two Pipeline streams, one for reads and one
// for writes. When the server cannot be reached, a read is retried and so is a write that is known
// not to have been applied. Any other write fails with [ErrOutcomeUnknown].
type Client struct {
	conn          *grpc.ClientConn
	retryFor      time.Duration
	reads, writes *pipeline // Nil without pipelining.
}

type config struct {
	tls   *tls.Config
	token string
	grpc  []grpc.DialOption

	retryFor time.Duration
	unary    bool
}

// Option configures [Dial].
type Option func(*config)

// WithTLS encrypts the connection. An empty configuration trusts the system's roots; one with
// Certificates makes the TLS mutual.
func WithTLS(configuration *tls.Config) Option {
	return func(c *config) {
		if c.tls = configuration; c.tls == nil {
			c.tls = &tls.Config{}
		}
	}
}

// WithToken sends a bearer token with every call. It needs [WithTLS] unless the server is on this machine.
func WithToken(token string) Option {
	return func(c *config) { c.token = token }
}

// WithRetryFor sets how long a command that is safe to repeat waits for the server to come back.
// The default is a second, and 0 turns retries off.
func WithRetryFor(d time.Duration) Option {
	return func(c *config) { c.retryFor = d }
}

// WithoutPipelining makes each command an RPC of its own. That is slower, but the metadata and
// trace of the command's context reach the server.
func WithoutPipelining() Option {
	return func(c *config) { c.unary = true }
}

// WithGRPC adds options of gRPC's own, which override the client's.
func WithGRPC(options ...grpc.DialOption) Option {
	return func(c *config) { c.grpc = append(c.grpc, options...) }
}

// Dial returns a client of the server at host:port. It connects at the first call.
func Dial(addr string, options ...Option) (*Client, error) {
	cfg := config{retryFor: time.Second}
	for _, option := range options {
		option(&cfg)
	}
	transport := insecure.NewCredentials()
	if cfg.tls != nil {
		transport = credentials.NewTLS(cfg.tls)
	}
	dialOptions := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithDisableServiceConfig(),
		grpc.WithStaticStreamWindowSize(streamWindowBytes),
		grpc.WithStaticConnWindowSize(connWindowBytes),
		grpc.WithReadBufferSize(socketBufferBytes),
		grpc.WithWriteBufferSize(socketBufferBytes),
		// A server that vanished without a word would otherwise hold up an import for hours.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second, Timeout: 20 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.4, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 10 * time.Second,
		}),
		// The server bounds a reply's contents, to which the framing adds.
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(codec{}), grpc.MaxCallRecvMsgSize(2*maxMessageBytes)),
	}
	if cfg.token != "" {
		if cfg.tls == nil && !isLocal(addr) {
			return nil, fmt.Errorf("ingot: a token would travel to %s in the clear: use TLS", addr)
		}
		dialOptions = append(dialOptions, grpc.WithPerRPCCredentials(bearer{"authorization": "Bearer " + cfg.token}))
	}
	conn, err := grpc.NewClient(addr, append(dialOptions, cfg.grpc...)...)
	if err != nil {
		return nil, fmt.Errorf("ingot: dial %s: %w", addr, err)
	}
	client := &Client{conn: conn, retryFor: cfg.retryFor}
	if !cfg.unary {
		client.reads, client.writes = &pipeline{conn: conn}, &pipeline{conn: conn}
	}
	return client, nil
}

// Conn returns the connection, for use with the generated stubs. [AsError] types their errors.
func (c *Client) Conn() *grpc.ClientConn { return c.conn }

// Close ends the connection, and with it every call and import in progress.
func (c *Client) Close() error { return c.conn.Close() }

func isLocal(addr string) bool {
	host, _, _ := net.SplitHostPort(addr)
	return host == "localhost" || net.ParseIP(host).IsLoopback() || strings.HasPrefix(addr, "unix:")
}

type bearer map[string]string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return b, nil
}

func (bearer) RequireTransportSecurity() bool { return false }
