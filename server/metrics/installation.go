package metrics

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("spile_"+name, help, labels, nil)
}

var (
	reporting = describe("reports_installation", "1 in the one scrape that holds the figures from the database.")

	health      = describe("pipeline_health", "1 for the state that a pipeline is in: fresh, late or failing.", "pipeline", "health")
	paused      = describe("pipeline_paused", "1 while a pipeline waits for a person.", "pipeline")
	stalled     = describe("pipeline_stalled", "1 if the last run made no progress, or has lost its worker and found no other.", "pipeline")
	lastSuccess = describe("pipeline_last_success_timestamp_seconds", "When the last successful run ended.", "pipeline")
	lastTook    = describe("pipeline_last_success_duration_seconds", "How long it took.", "pipeline")
	nextRun     = describe("pipeline_next_run_timestamp_seconds", "When the schedule starts the next run.", "pipeline")
	deltaExpiry = describe("pipeline_delta_expiry_timestamp_seconds", "From when the source may delete changes that are still needed.", "pipeline")
	expiring    = describe("pipeline_delta_expiring", "1 in the last quarter of the time for which the source keeps changes.", "pipeline")
	runs        = describe("runs_total", "Runs that have ended, without dry runs.", "pipeline", "outcome")
	rows        = describe("rows_total", "Rows on the receipts of those runs.", "pipeline", "stage")

	queueRuns = describe("queue_runs", "Runs that are running, ready for a slot, or held back.", "state")
	queueAge  = describe("queue_oldest_ready_seconds", "How long the oldest ready run has waited for a slot.")
	processes = describe("processes", "Processes that are live, or were lost within the last day.", "process_role", "state")
	slots     = describe("worker_slots", "How many runs the live processes can execute at a time.")

	connectionPaused = describe("connection_paused", "1 while a connection waits for a person.", "connection")
	tokenExpiry      = describe("api_token_expiry_timestamp_seconds", "When an API token expires.", "token_id")
	channelWaiting   = describe("alert_channel_waiting", "Alerts that have yet to be sent.", "channel")
	channelFailing   = describe("alert_channel_failing", "1 if the last attempt to send failed.", "channel")
)

// snapshot is the figures of one scrape.
type snapshot []prometheus.Metric

// Describe names nothing, which makes this an unchecked collector.
func (snapshot) Describe(chan<- *prometheus.Desc) {}

func (s snapshot) Collect(to chan<- prometheus.Metric) {
	for _, metric := range s {
		to <- metric
	}
}

func (s *snapshot) gauge(of *prometheus.Desc, value float64, labels ...string) {
	*s = append(*s, prometheus.MustNewConstMetric(of, prometheus.GaugeValue, value, labels...))
}

func (s *snapshot) counter(of *prometheus.Desc, value int64, labels ...string) {
	*s = append(*s, prometheus.MustNewConstMetric(of, prometheus.CounterValue, float64(value), labels...))
}

func (s *snapshot) instant(of *prometheus.Desc, at *time.Time, labels ...string) {
	if at != nil {
		s.gauge(of, float64(at.Unix()), labels...)
	}
}

func truth(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

func (s *snapshot) read(ctx context.Context, db *store.Store) error {
	for _, part := range []func(context.Context, *store.Store) error{s.readPipelines, s.readWorkers, s.readSettings} {
		if err := part(ctx, db); err != nil {
			return err
		}
	}
	return nil
}

func (s *snapshot) readPipelines(ctx context.Context, db *store.Store) error {
	conditions, err := db.Conditions(ctx)
	for _, p := range conditions {
		for _, state := range []api.Health{api.Fresh, api.Late, api.Failing} {
			s.gauge(health, truth(p.Health == state), p.Name, string(state))
		}
		s.gauge(paused, truth(p.Paused), p.Name)
		s.gauge(stalled, truth(p.Stalled), p.Name)
		s.instant(nextRun, p.NextRunAt, p.Name)
		if p.SucceededAt != nil {
			s.instant(lastSuccess, p.SucceededAt, p.Name)
			s.gauge(lastTook, p.Took.Seconds(), p.Name)
		}
		if p.Checkpoint != nil {
			s.instant(deltaExpiry, p.Checkpoint.ExpiresAt, p.Name)
			s.gauge(expiring, truth(p.Expiring), p.Name)
		}
		s.counter(runs, p.Succeeded, p.Name, string(api.RunSucceeded))
		s.counter(runs, p.Failed, p.Name, string(api.RunFailed))
		s.counter(runs, p.Cancelled, p.Name, string(api.RunCancelled))
		s.counter(rows, p.Read, p.Name, "read")
		s.counter(rows, p.Written, p.Name, "written")
		s.counter(rows, p.Rejected, p.Name, "rejected")
	}
	return err
}

func (s *snapshot) readWorkers(ctx context.Context, db *store.Store) error {
	workers, err := db.Workers(ctx)
	queue := workers.Queue
	s.gauge(queueRuns, float64(queue.Running), "running")
	s.gauge(queueRuns, float64(queue.Ready), "ready")
	s.gauge(queueRuns, float64(queue.Held), "held")
	var age time.Duration
	if queue.ReadySince != nil {
		age = max(0, time.Since(*queue.ReadySince))
	}
	s.gauge(queueAge, age.Seconds())

	live, lost, capacity := map[string]float64{}, map[string]float64{}, 0
	for _, process := range workers.Processes {
		if process.Lost {
			lost[process.Role]++
		} else {
			live[process.Role]++
			capacity += process.Slots
		}
	}
	for _, role := range []string{"all", "web", "worker"} {
		s.gauge(processes, live[role], role, "live")
		s.gauge(processes, lost[role], role, "lost")
	}
	s.gauge(slots, float64(capacity))
	return err
}

func (s *snapshot) readSettings(ctx context.Context, db *store.Store) error {
	connections, err := db.ConnectionConditions(ctx)
	if err != nil {
		return err
	}
	for _, connection := range connections {
		s.gauge(connectionPaused, truth(connection.Paused), connection.Name)
	}
	tokens, err := db.AllTokens(ctx)
	if err != nil {
		return err
	}
	for _, token := range tokens {
		s.instant(tokenExpiry, token.ExpiresAt, strconv.FormatInt(token.ID, 10))
	}
	channels, err := db.Channels(ctx)
	for _, channel := range channels {
		s.gauge(channelWaiting, float64(channel.Waiting), channel.Name)
		s.gauge(channelFailing, truth(channel.Problem != ""), channel.Name)
	}
	return err
}
