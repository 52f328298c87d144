package api

import "time"

// RunStatus is where a run stands.
type RunStatus string

// The states of a run. One that waits to be tried again is queued.
const (
	RunQueued    RunStatus = "queued"
	RunRunning   RunStatus = "running"
	RunSucceeded RunStatus = "succeeded"
	RunFailed    RunStatus = "failed"
	RunCancelled RunStatus = "cancelled"
)

// Ended reports whether the run will change no more.
func (s RunStatus) Ended() bool { return s != RunQueued && s != RunRunning }

// Run is one execution of a pipeline.
type Run struct {
	ID       int64        `json:"id"`
	Pipeline string       `json:"pipeline"`
	Spec     PipelineSpec `json:"spec" doc:"The pipeline as it was when the run was started."`
	Options  RunOptions   `json:"options,omitzero"`
	Status   RunStatus    `json:"status" enum:"queued,running,succeeded,failed,cancelled"`
	// Cancelling means that a person has asked for the end of a run that is still going.
	Cancelling bool   `json:"cancelling,omitempty"`
	StartedBy  string `json:"started_by"`
	Attempt    int    `json:"attempt" doc:"0 until a worker takes it."`
	Worker     string `json:"worker,omitempty"`

	QueuedAt  time.Time  `json:"queued_at"`
	StartedAt *time.Time `json:"started_at,omitempty"`
	EndedAt   *time.Time `json:"ended_at,omitempty"`
	RetryAt   *time.Time `json:"retry_at,omitempty" doc:"When it will be tried again."`

	Waiting   string        `json:"waiting,omitempty" example:"process chain ZSALES_DAILY" doc:"What it waits for. Meanwhile it holds no worker, and is queued."`
	Committed bool          `json:"committed,omitempty" doc:"Set in a run with steps after the load once the load is whole. It stands however they end."`
	Chains    []ChainRunRef `json:"chains,omitempty" doc:"The process chains that its steps started."`

	Progress Progress `json:"progress"`
	Failure  *Failure `json:"failure,omitempty" doc:"Why the run, or its last attempt, failed."`
	Receipt  *Receipt `json:"receipt,omitempty" doc:"Of what it committed. A delta that did not succeed may have committed some parts."`
}

// RunQuery lists runs, the newest first. An empty field does not narrow the list.
type RunQuery struct {
	Pipeline string    `query:"pipeline"`
	Status   RunStatus `query:"status" enum:"queued,running,succeeded,failed,cancelled"`
	Paging
}

// LogLine is one line of a run's log.
type LogLine struct {
	ID      int64     `json:"id" doc:"Rises along the log."`
	Time    time.Time `json:"time"`
	Level   string    `json:"level" enum:"debug,info,warn,error"`
	Message string    `json:"message"`
}
