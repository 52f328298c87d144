package api

import (
	"context"
	"time"
)

// Process is a running Spile, or one that fell silent within the last day.
type Process struct {
	Name      string       `json:"name" doc:"Its host and process id, as in a run's worker."`
	Role      string       `json:"role" enum:"all,web,worker"`
	Version   string       `json:"version"`
	StartedAt time.Time    `json:"started_at"`
	SeenAt    time.Time    `json:"seen_at" doc:"Its last heartbeat."`
	Lost      bool         `json:"lost,omitempty" doc:"It fell silent without shutting down."`
	Slots     int          `json:"slots" doc:"How many runs it executes at a time."`
	Runs      []ProcessRun `json:"runs"`
}

// ProcessRun is a run that a process is executing.
type ProcessRun struct {
	ID       int64  `json:"id"`
	Pipeline string `json:"pipeline"`
}

// Workers is the processes of an installation, with the work that waits for them.
type Workers struct {
	Processes []Process  `json:"processes"`
	Queue     QueueState `json:"queue"`
}

// QueueState counts the runs that have not ended.
type QueueState struct {
	Running    int64      `json:"running"`
	Ready      int64      `json:"ready" doc:"Runs that wait only for a free slot."`
	Held       int64      `json:"held" doc:"Runs that wait for an earlier run, a retry, a process chain or the end of a blackout."`
	ReadySince *time.Time `json:"ready_since,omitempty" doc:"Since when the oldest ready run has been so."`
}

// Workers returns the processes and the state of the queue.
func (c *Client) Workers(ctx context.Context) (Workers, error) {
	return get[Workers](ctx, c, "/workers", nil)
}
