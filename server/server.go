// Package server serves Ingot's gRPC API over a [backend.Backend].
//
// A request passes the interceptors (interceptors.go), is read and scanned by internal/wire, goes to
// the handler that routes.go gives its RPC, is checked by internal/check, and only then reaches the
// backend. Every data command takes one path, in run.go; imports take the one in import.go.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/wire"
)

// streamWorkers is how many goroutines are kept for calls. Their stacks have already grown, which
// saves a short call a good part of its cost. Further calls get goroutines of their own.
//
// gRPC uses them in rotation, so each one more is one more stack to keep in the cache. Twice as many
// would serve hundreds of callers a few percent faster, and dozens as much slower.
const streamWorkers = 64

var (
	errStarting = backend.Errorf(pb.ErrorReason_ERROR_REASON_NOT_APPLIED, "the server is starting")
	errStopping = backend.Errorf(pb.ErrorReason_ERROR_REASON_NOT_APPLIED, "the server is shutting down")
)

// Options configures a Server. The zero value serves plain text, and lets every caller do everything.
type Options struct {
	// Version is what Info reports.
	Version string
	// Logger defaults to [slog.Default]. At the debug level it gets a line for every call.
	Logger *slog.Logger
	// TLS names the certificate files, or is zero for plain text.
	TLS TLSFiles
	// TokenFile has a role and a token on each line. When it is set, callers need a token.
	TokenFile string
	// Metrics and Tracing are off when nil.
	Metrics *Metrics
	Tracing trace.TracerProvider
	// Now is the clock that expiries are checked against. It defaults to [time.Now].
	Now func() time.Time
}

// Server is a gRPC server for one backend. It can listen before it has that backend, so that health
// checks get an answer during a long recovery.
type Server struct {
	options   Options
	logger    *slog.Logger
	startedAt time.Time
	grpc      *grpc.Server
	transport *wire.Transport
	health    *healthService
	imports   importRegistry
	// assembledBytes is the memory that Restore streams hold for values that arrive in pieces.
	assembledBytes atomic.Int64

	// backend is set once, before ready. No handler runs until then.
	backend backend.Backend
	ready   atomic.Bool
	// draining ends when shutdown begins.
	draining context.Context
	drain    context.CancelFunc
}

// New makes a server, which refuses data calls until [Server.Ready].
func New(options Options) (*Server, error) {
	if options.Logger == nil {
		options.Logger = slog.Default()
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Server{options: options, logger: options.Logger, startedAt: time.Now(), transport: wire.New(options.Logger)}
	s.draining, s.drain = context.WithCancel(context.Background())
	security, err := options.TLS.credentials(s.logger)
	if err != nil {
		return nil, err
	}
	interceptors, err := s.interceptors()
	if err != nil {
		return nil, err
	}
	settings := append(wire.ServerOptions(security), interceptors...)
	settings = append(settings,
		grpc.NumStreamWorkers(streamWorkers),
		grpc.WaitForHandlers(true),
		grpc.ConnectionTimeout(20*time.Second),
		// Our pings find dead peers. Theirs are welcome at any rate that a stock client can be set to.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: 30 * time.Second}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 500 * time.Millisecond, PermitWithoutStream: true}))
	if options.Tracing != nil {
		settings = append(settings, grpc.StatsHandler(otelgrpc.NewServerHandler(
			otelgrpc.WithTracerProvider(options.Tracing), otelgrpc.WithPropagators(propagation.TraceContext{}))))
	}
	s.grpc = grpc.NewServer(settings...)
	if err := s.registerServices(); err != nil {
		s.grpc.Stop()
		return nil, err
	}
	s.health = registerHealth(s.draining, s.grpc)
	reflection.Register(s.grpc)
	return s, nil
}

// Serve takes connections until [Server.Shutdown], and then returns nil.
func (s *Server) Serve(listener net.Listener) error {
	if err := s.grpc.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// Ready starts serving data from a backend. Call it once. The caller closes the backend, after Shutdown.
func (s *Server) Ready(data backend.Backend) {
	s.backend = data
	s.options.Metrics.watch(s)
	s.ready.Store(true)
	s.health.set(true)
	go func() {
		select {
		case <-data.Failed():
			s.logger.Error("storage has failed: reads go on, and writes are refused until a restart")
			s.health.set(false)
		case <-s.draining.Done():
		}
	}()
}

// Shutdown refuses new calls, ends imports and pipelines with an account of how far they got, and
// lets other calls finish. Those still running when ctx ends are cut off. It returns once no handler
// uses the backend.
func (s *Server) Shutdown(ctx context.Context) {
	s.health.Shutdown()
	s.ready.Store(false)
	s.drain()
	cutOff := context.AfterFunc(ctx, s.grpc.Stop)
	defer cutOff()
	s.grpc.GracefulStop()
}

func (s *Server) checkReady() error {
	switch {
	case s.ready.Load():
		return nil
	case s.draining.Err() != nil:
		return errStopping
	}
	return errStarting
}

// stopContext returns a context that tells a stream to take no more messages, and why. It ends with
// the call, at shutdown, or by the returned function, which the handler must call.
func (s *Server) stopContext(call *wire.Call) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(call.Context())
	unlink := context.AfterFunc(s.draining, func() { cancel(errStopping) })
	return ctx, func(cause error) {
		unlink()
		cancel(cause)
	}
}
