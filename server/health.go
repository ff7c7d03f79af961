package server

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
)

// healthService gives one answer for the server as a whole and for each of its services.
type healthService struct {
	*health.Server
	services []string
	draining context.Context
}

func registerHealth(draining context.Context, server *grpc.Server) *healthService {
	h := &healthService{Server: health.NewServer(), services: []string{""}, draining: draining}
	for name := range server.GetServiceInfo() {
		h.services = append(h.services, name)
	}
	h.set(false)
	healthpb.RegisterHealthServer(server, h)
	return h
}

func (h *healthService) set(serving bool) {
	status := healthpb.HealthCheckResponse_NOT_SERVING
	if serving {
		status = healthpb.HealthCheckResponse_SERVING
	}
	for _, service := range h.services {
		h.SetServingStatus(service, status)
	}
}

// Watch ends at shutdown with a last NOT_SERVING. The stock one would hold the drain up for good.
func (h *healthService) Watch(request *healthpb.HealthCheckRequest, stream healthpb.Health_WatchServer) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(h.draining, cancel)()
	err := h.Server.Watch(request, &watchStream{stream, ctx})
	if h.draining.Err() == nil {
		return err
	}
	if err := stream.Send(&healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_NOT_SERVING}); err != nil {
		return err
	}
	return toStatus(errStopping)
}

type watchStream struct {
	healthpb.Health_WatchServer
	ctx context.Context
}

func (w *watchStream) Context() context.Context { return w.ctx }
