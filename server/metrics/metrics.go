// Package metrics answers Prometheus. Its labels hold the names of pipelines, connections and channels,
// and never anything that was read from a system.
package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/spile-hq/spile/server/store"
)

const (
	// reportingHolds is as long as Prometheus goes on using a sample.
	reportingHolds = 5 * time.Minute
	scrapePatience = 8 * time.Second
)

// Metrics holds the figures of one process, and reads those of the installation when it is scraped.
type Metrics struct {
	store    *store.Store
	instance string
	log      *slog.Logger
	process  *prometheus.Registry

	calls, requests *prometheus.HistogramVec
	inFlight        *prometheus.GaugeVec
	failed, waited  *prometheus.CounterVec
}

// New returns the metrics of a process.
func New(st *store.Store, self store.Presence, log *slog.Logger) *Metrics {
	m := &Metrics{store: st, instance: self.Instance, log: log, process: prometheus.NewRegistry()}
	m.process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add, connection := promauto.With(m.process), []string{"connection"}
	add.NewGauge(prometheus.GaugeOpts{
		Name: "spile_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": self.Version, "role": self.Role},
	}).Set(1)
	m.calls = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "spile_sap_call_duration_seconds", Help: "How long calls to SAP took, with the reading of their replies.",
		Buckets: []float64{.01, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900},
	}, connection)
	m.inFlight = add.NewGaugeVec(prometheus.GaugeOpts{Name: "spile_sap_calls_in_flight", Help: "Calls to SAP under way."}, connection)
	m.failed = add.NewCounterVec(prometheus.CounterOpts{Name: "spile_sap_call_errors_total", Help: "Calls to SAP that ended in an error or an ABAP exception."}, connection)
	m.waited = add.NewCounterVec(prometheus.CounterOpts{Name: "spile_sap_wait_seconds_total", Help: "Time that calls waited under the load limit."}, connection)
	m.requests = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "spile_http_request_duration_seconds", Help: "How long requests to this process took.", Buckets: []float64{.01, .1, .5, 2.5, 10, 60},
	}, []string{"code"})
	return m
}

// WatchCall is a [connector.CallWatch].
func (m *Metrics) WatchCall(connection string, waited time.Duration) (done func(error)) {
	began, inFlight, failed := time.Now(), m.inFlight.WithLabelValues(connection), m.failed.WithLabelValues(connection)
	m.waited.WithLabelValues(connection).Add(waited.Seconds())
	inFlight.Inc()
	return func(err error) {
		inFlight.Dec()
		m.calls.WithLabelValues(connection).Observe(time.Since(began).Seconds())
		if err != nil {
			failed.Inc()
		}
	}
}

// CountRequest notes a request that was answered.
func (m *Metrics) CountRequest(status int, took time.Duration) {
	m.requests.WithLabelValues(strconv.Itoa(status)).Observe(took.Seconds())
}

// ServeHTTP answers a scrape. The caller has authorised it.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), scrapePatience)
	defer cancel()
	var parts prometheus.Gatherers
	var shared bool
	var err error
	switch r.URL.Query().Get("scope") {
	case "":
		parts = append(parts, m.process)
		shared, err = m.store.ClaimReporting(ctx, m.instance, reportingHolds)
	case "process":
		parts = append(parts, m.process)
	case "installation":
		shared = true
	default:
		http.Error(w, "scope must be process or installation, or be left out", http.StatusBadRequest)
		return
	}
	var figures snapshot
	figures.gauge(reporting, truth(shared))
	if shared {
		err = figures.read(ctx, m.store)
	}
	if err != nil {
		// Figures that are missing would look like pipelines that are gone.
		m.log.Warn("A scrape could not read the database", "error", err)
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(figures)
	promhttp.HandlerFor(append(parts, registry), promhttp.HandlerOpts{}).ServeHTTP(w, r)
}
