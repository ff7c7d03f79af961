// Package wire moves messages between gRPC's transport and the server, within a bound on memory.
//
// Three budgets cover the three forms that a call takes: bytes received, the structures decoded from
// them, and the reply. A call draws on them in that order and never waits for one that it already
// holds a share of for the same message, so waiting cannot deadlock. Small messages pass for free,
// which keeps them quick whatever the large ones do.
package wire

import (
	"context"
	"log/slog"
	"net"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/peer"

	"github.com/ingotdb/ingot/proto/fastpb"
)

const (
	// FreeBytes is the largest message, or decoded form of one, that no budget counts.
	FreeBytes = 32 << 10

	receivedBudgetBytes = 128 << 20
	decodedBudgetBytes  = 256 << 20
	replyBudgetBytes    = 256 << 20

	// pieceBytes is the step in which a large message is seen to move.
	pieceBytes = 256 << 10

	// streamWindowBytes is what a caller may send ahead of our reads, which no budget sees.
	streamWindowBytes     = 1 << 20
	connectionWindowBytes = 16 << 20
	socketBufferBytes     = 256 << 10
	callsPerConnection    = 1024
)

// Transport holds the budgets that a server's calls share.
type Transport struct {
	received, decoded, replies *budget
}

// New makes a Transport.
func New(logger *slog.Logger) *Transport {
	return &Transport{
		received: newBudget("requests", receivedBudgetBytes, logger),
		decoded:  newBudget("decoded requests", decodedBudgetBytes, logger),
		replies:  newBudget("replies", replyBudgetBytes, logger),
	}
}

// InFlightBytes returns how much of the budgets is taken.
func (t *Transport) InFlightBytes() int64 {
	return t.received.usedBytes() + t.decoded.usedBytes() + t.replies.usedBytes()
}

// ServerOptions returns the options that a server needs in order to use this package.
func ServerOptions(security credentials.TransportCredentials) []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.Creds(trackingCredentials{security}),
		grpc.ForceServerCodecV2(newCodec()),
		experimental.BufferPool(&fastpb.Buffers),
		grpc.StaticStreamWindowSize(streamWindowBytes),
		grpc.StaticConnWindowSize(connectionWindowBytes),
		grpc.ReadBufferSize(socketBufferBytes),
		grpc.WriteBufferSize(socketBufferBytes),
		grpc.MaxConcurrentStreams(callsPerConnection),
		grpc.MaxHeaderListSize(FreeBytes),
		// This binds only health and reflection, whose messages gRPC reads by itself.
		grpc.MaxRecvMsgSize(FreeBytes),
	}
}

// Call is one RPC. One goroutine at a time may receive, and one may send.
type Call struct {
	*activity
	transport *Transport
	ctx       context.Context
	header    [5]byte
}

// activity shows a stalled caller with no clock reading on the path of a call. It is apart from Call
// because a share must not lead to the call's context: see deliver.
type activity struct {
	// waits counts the transfers that depend on the caller, and steps rises whenever one starts or moves.
	waits atomic.Int32
	steps atomic.Uint64
}

func (a *activity) beginWait() {
	a.steps.Add(1)
	a.waits.Add(1)
}

func (a *activity) endWait() { a.waits.Add(-1) }

// NewCall starts the RPC that ctx belongs to.
func (t *Transport) NewCall(ctx context.Context) *Call {
	return &Call{activity: &activity{}, transport: t, ctx: ctx}
}

// Context returns the RPC's context.
func (c *Call) Context() context.Context { return c.ctx }

// Peer returns the caller's address.
func (c *Call) Peer() string { return c.socket().RemoteAddr().String() }

func (c *Call) socket() net.Conn {
	caller, _ := peer.FromContext(c.ctx)
	return caller.AuthInfo.(connectionInfo).socket
}

// trackingCredentials lets a call find its socket. Wrapping the listener's connections instead would
// hide their type, and with it gRPC's TCP options.
type trackingCredentials struct {
	credentials.TransportCredentials
}

type connectionInfo struct {
	credentials.AuthInfo
	socket net.Conn
}

func (c trackingCredentials) ServerHandshake(socket net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := c.TransportCredentials.ServerHandshake(direct(socket))
	return conn, connectionInfo{info, socket}, err
}
