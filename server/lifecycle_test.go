package server_test

import (
	"context"
	"testing"

	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"github.com/ingotdb/ingot/server"
)

const (
	serving    = healthpb.HealthCheckResponse_SERVING
	notServing = healthpb.HealthCheckResponse_NOT_SERVING
)

func (c client) health(service string) healthpb.HealthCheckResponse_ServingStatus {
	return must(healthpb.NewHealthClient(c.conn).Check(c.ctx, &healthpb.HealthCheckRequest{Service: service})).Status
}

func TestNotServingDuringRecovery(t *testing.T) {
	f := setup{notReady: true}.serve(t)
	if f.health("") != notServing || f.health("ingot.v1.HashService") != notServing {
		t.Error("a server with no backend says that it serves")
	}
	for _, method := range methods() {
		expectFailure(t, f.try(string(method.Name()), `{}`), "NOT_APPLIED", "starting")
	}
}

func TestNotServingAfterAStorageFailure(t *testing.T) {
	f, disk := serveOnSlowDisk(t)
	if f.health("") != serving || f.health("ingot.v1.HashService") != serving {
		t.Error("a ready server does not say that it serves")
	}
	close(disk.failed)
	eventually(t, "health changes", func() bool { return f.health("") == notServing })
	f.expect("DbSize", `{}`, `{"count":0}`)
}

func TestShutdownAnswersWhatItApplied(t *testing.T) {
	f, disk := serveOnSlowDisk(t)
	watch := must(healthpb.NewHealthClient(f.conn).Watch(f.ctx, &healthpb.HealthCheckRequest{}))
	must(watch.Recv())
	p := f.open("Pipeline", `{"id":1,"operations":[{"incrBy":{"key":"n"}}]}`, `{"id":2}`)
	p.expect(`{"id":2}`)

	stopped := make(chan struct{})
	go func() {
		f.server.Shutdown(context.WithoutCancel(f.ctx)) // no deadline: no open stream may hold it up
		close(stopped)
	}()
	if got := must(watch.Recv()).Status; got != notServing {
		t.Errorf("health is %v", got)
	}
	disk.outcomes <- nil
	p.expect(`{"id":1,"results":[{"incrBy":{"value":1}}]}`)
	_, err := p.drain()
	expectFailure(t, err, "NOT_APPLIED", "shutting down")
	<-stopped
}

func TestTracing(t *testing.T) {
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	spans := tracetest.NewSpanRecorder()
	f := setup{options: server.Options{Tracing: trace.NewTracerProvider(trace.WithSpanProcessor(spans))}}.serve(t)
	f.ctx = metadata.AppendToOutgoingContext(f.ctx, "traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
	f.do("DbSize", `{}`)
	eventually(t, "the span ends", func() bool { return len(spans.Ended()) == 1 })
	if span := spans.Ended()[0]; span.Name() != "ingot.v1.KeysService/DbSize" || span.SpanContext().TraceID().String() != traceID {
		t.Errorf("span %s of trace %s", span.Name(), span.SpanContext().TraceID())
	}
}
