package main

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"net/url"
	"time"

	"github.com/spf13/pflag"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"

	"github.com/ingotdb/ingot/server"
)

// observeFlags turns on the ways to watch `ingot serve`. All are off by default.
type observeFlags struct {
	metricsListen, pprofListen, otlpEndpoint string
}

func (f *observeFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.metricsListen, "metrics-listen", "", "serve Prometheus metrics at /metrics on this `host:port`")
	flags.StringVar(&f.pprofListen, "pprof-listen", "", "serve Go profiles at /debug/pprof/ on this loopback `host:port`")
	flags.StringVar(&f.otlpEndpoint, "otlp-endpoint", "", "send OpenTelemetry traces to the OTLP/gRPC collector at this `URL`")
}

// start starts what the flags ask for, and adds it to the server's options.
func (f *observeFlags) start(ctx context.Context, options *server.Options, insecure bool) (stop func(), err error) {
	var stops []func()
	stopAll := func() {
		for _, stop := range stops {
			stop()
		}
	}
	keep := func(stop func(), failure error) {
		if err = failure; err == nil {
			stops = append(stops, stop)
		}
	}
	if f.metricsListen != "" {
		options.Metrics = server.NewMetrics()
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", options.Metrics.Handler())
		keep(serveHTTP("metrics", f.metricsListen, true, mux, options.Logger)) // they hold no keys or values
	}
	if f.pprofListen != "" && err == nil {
		// Not the command line, which may hold a backend's password.
		mux := http.NewServeMux()
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
		keep(serveHTTP("pprof", f.pprofListen, insecure, mux, options.Logger))
	}
	if f.otlpEndpoint != "" && err == nil {
		keep(f.startTracing(ctx, options))
	}
	if err != nil {
		stopAll()
		return nil, err
	}
	return stopAll, nil
}

func serveHTTP(name, address string, exposed bool, handler http.Handler, logger *slog.Logger) (stop func(), err error) {
	listener, err := listen("--"+name+"-listen", address, exposed, "it has no authentication, so it needs --insecure")
	if err != nil {
		return nil, err
	}
	srv := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute}
	go func() { _ = srv.Serve(listener) }() // it ends only by Close
	logger.Info("serving "+name, "address", listener.Addr().String())
	return func() { _ = srv.Close() }, nil
}

func (f *observeFlags) startTracing(ctx context.Context, options *server.Options) (stop func(), err error) {
	// The exporter would take a URL that it cannot read as a wish for its default address.
	if endpoint, err := url.Parse(f.otlpEndpoint); err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fmt.Errorf("--otlp-endpoint is %q: give a URL such as http://127.0.0.1:4317", f.otlpEndpoint)
	}
	identity, err := resource.New(ctx, resource.WithAttributes(
		attribute.String("service.name", "ingot"), attribute.String("service.version", options.Version)), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	exporter, err := otlptracegrpc.New(ctx, otlptracegrpc.WithEndpointURL(f.otlpEndpoint))
	if err != nil {
		return nil, fmt.Errorf("--otlp-endpoint: %w", err)
	}
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter), trace.WithResource(identity))
	options.Tracing = provider
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			options.Logger.Warn("the last traces were not sent", "error", err)
		}
	}, nil
}
