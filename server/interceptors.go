package server

import (
	"context"
	"log/slog"
	"runtime/debug"
	"strings"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"google.golang.org/grpc"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// interceptors returns the chain around every call. Metrics and logging come first, so that they see
// the calls that are refused and those that panic. A link that is off is left out, and costs nothing.
func (s *Server) interceptors() ([]grpc.ServerOption, error) {
	var unary []grpc.UnaryServerInterceptor
	var streams []grpc.StreamServerInterceptor
	add := func(u grpc.UnaryServerInterceptor, st grpc.StreamServerInterceptor) {
		unary, streams = append(unary, u), append(streams, st)
	}
	if metrics := s.options.Metrics; metrics != nil {
		add(metrics.calls.UnaryServerInterceptor(), metrics.calls.StreamServerInterceptor())
	}
	if s.logger.Enabled(context.Background(), slog.LevelDebug) {
		logger, when := logging.LoggerFunc(s.logCall), logging.WithLogOnEvents(logging.FinishCall)
		add(logging.UnaryServerInterceptor(logger, when), logging.StreamServerInterceptor(logger, when))
	}
	onPanic := recovery.WithRecoveryHandlerContext(s.recovered)
	add(recovery.UnaryServerInterceptor(onPanic), recovery.StreamServerInterceptor(onPanic))
	if s.options.TokenFile != "" {
		tokens, err := loadTokens(s.options.TokenFile, s.logger)
		if err != nil {
			return nil, err
		}
		add(auth.UnaryServerInterceptor(tokens.authenticate), auth.StreamServerInterceptor(tokens.authenticate))
	}
	return []grpc.ServerOption{grpc.ChainUnaryInterceptor(unary...), grpc.ChainStreamInterceptor(streams...)}, nil
}

func (s *Server) logCall(ctx context.Context, _ logging.Level, message string, fields ...any) {
	s.logger.DebugContext(ctx, message, fields...)
}

func (s *Server) recovered(ctx context.Context, cause any) error {
	method, _ := grpc.Method(ctx)
	s.logger.Error("a call panicked", "method", method, "panic", cause, "stack", string(debug.Stack()))
	return toStatus(backend.Errorf(pb.ErrorReason_ERROR_REASON_INTERNAL, "the server hit a fault, and has logged it"))
}

// isOpen reports whether a call needs no token.
func isOpen(ctx context.Context) bool {
	method, _ := grpc.Method(ctx)
	return strings.HasPrefix(method, "/grpc.health.v1.Health/") || strings.HasPrefix(method, "/grpc.reflection.")
}
