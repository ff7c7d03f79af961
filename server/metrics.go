package server

import (
	"context"
	"net/http"
	"time"

	grpcprom "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Metrics is one server's Prometheus metrics.
type Metrics struct {
	registry *prometheus.Registry
	calls    *grpcprom.ServerMetrics
	syncs    prometheus.Histogram
	rows     struct{ written, skipped, deleted, passedOver, rejected prometheus.Counter }
}

// NewMetrics makes the metrics for [Options.Metrics].
func NewMetrics() *Metrics {
	seconds := prometheus.ExponentialBuckets(50e-6, 3, 12)
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		calls:    grpcprom.NewServerMetrics(grpcprom.WithServerHandlingTimeHistogram(grpcprom.WithHistogramBuckets(seconds))),
		syncs: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "ingot_fsync_seconds", Help: "The time that each sync of the log takes.", Buckets: seconds,
		}),
	}
	rows := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "ingot_import_rows_total", Help: "Imported rows, by what became of them.",
	}, []string{"outcome"})
	m.rows.written, m.rows.skipped = rows.WithLabelValues("written"), rows.WithLabelValues("skipped")
	m.rows.deleted, m.rows.rejected = rows.WithLabelValues("deleted"), rows.WithLabelValues("rejected")
	m.rows.passedOver = rows.WithLabelValues("passed_over")
	m.registry.MustRegister(m.calls, m.syncs, rows,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Handler serves the metrics to Prometheus.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
}

// ObserveSync records one sync of the log.
func (m *Metrics) ObserveSync(took time.Duration) { m.syncs.Observe(took.Seconds()) }

func (m *Metrics) countRows(before, after counts) {
	if m == nil {
		return
	}
	m.rows.written.Add(float64(after.written - before.written))
	m.rows.skipped.Add(float64(after.skipped - before.skipped))
	m.rows.deleted.Add(float64(after.deleted - before.deleted))
	m.rows.passedOver.Add(float64(after.passedOver - before.passedOver))
	m.rows.rejected.Add(float64(after.rejected - before.rejected))
}

// watch adds the metrics that are read from a ready server at each scrape.
func (m *Metrics) watch(s *Server) {
	if m != nil {
		m.registry.MustRegister(serverCollector{s})
	}
}

type serverCollector struct{ server *Server }

// Describe names nothing, because which figures exist depends on the backend.
func (serverCollector) Describe(chan<- *prometheus.Desc) {}

func (c serverCollector) Collect(metrics chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value *int64) {
		if value != nil {
			metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), kind, float64(*value))
		}
	}
	gauge := func(name, help string, value *int64) { emit(prometheus.GaugeValue, name, help, value) }
	gauge("ingot_imports_running", "Import streams that are running.", new(int64(len(c.server.imports.list()))))
	gauge("ingot_in_flight_bytes", "Memory held by large requests and replies.", new(c.server.transport.InFlightBytes()))

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var info *pb.InfoResponse
	if c.server.ready.Load() {
		info, _ = c.server.backend.Info(ctx) // a failure shows as ingot_writable 0
	}
	var writable int64
	if info != nil && info.Failure == "" {
		writable = 1
	}
	gauge("ingot_writable", "1 while the backend is reachable and its storage has not failed.", &writable)
	if info == nil {
		return
	}
	gauge("ingot_keys", "Keys stored.", info.Keys)
	gauge("ingot_memory_bytes", "Stored data with its indexes and fragmentation.", info.MemoryBytes)
	gauge("ingot_max_memory_bytes", "The limit on ingot_memory_bytes, or 0 for none.", info.MaxMemoryBytes)
	gauge("ingot_disk_bytes", "The size of the data directory.", info.DiskBytes)
	gauge("ingot_field_sets", "Field-sets that hashes share.", info.FieldSets)
	emit(prometheus.CounterValue, "ingot_snapshots_total", "Snapshots taken since the start.", info.Snapshots)
	if info.LastSnapshotAt != nil {
		gauge("ingot_last_snapshot_timestamp_seconds", "When the last snapshot was taken.", &info.LastSnapshotAt.Seconds)
	}
}
