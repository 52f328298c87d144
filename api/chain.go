package api

import "time"

// ChainState is how a run of a process chain, or one of its processes, stands.
type ChainState string

// The states. Only green and red are final for a run.
const (
	ChainWaiting ChainState = "waiting"
	ChainActive  ChainState = "active"
	ChainGreen   ChainState = "green"
	ChainRed     ChainState = "red"
	ChainSkipped ChainState = "skipped"
)

// Ended reports whether a run in this state is over.
func (s ChainState) Ended() bool { return s == ChainGreen || s == ChainRed }

// ChainRun is one execution of a process chain.
type ChainRun struct {
	Chain string     `json:"chain"`
	LogID string     `json:"log_id" doc:"BW's id of the run."`
	State ChainState `json:"state" enum:"waiting,active,green,red,skipped"`
	Began string     `json:"began,omitempty" doc:"Date and time on the SAP system's clock, which names no zone." example:"2026-03-01 02:00:00"`
}

// ChainReport is a run with its processes and log.
type ChainReport struct {
	ChainRun
	Processes []ChainProcess `json:"processes"`
	Log       []ChainMessage `json:"log"`
}

// ChainProcess is one step of a process chain.
type ChainProcess struct {
	Type      string     `json:"type" example:"DTP_LOAD"`
	Variant   string     `json:"variant"`
	Instance  string     `json:"instance,omitempty" doc:"What the process made, such as a request."`
	State     ChainState `json:"state" enum:"waiting,active,green,red,skipped"`
	StartedAt *time.Time `json:"started_at,omitempty"`
	EndedAt   *time.Time `json:"ended_at,omitempty"`
}

// ChainMessage is a line of a chain's log.
type ChainMessage struct {
	Level string `json:"level" enum:"info,warn,error"`
	Key   string `json:"key" doc:"SAP's message class and number." example:"RSPC 065"`
	Text  string `json:"text"`
}

// Event is a background event of an SAP system.
type Event struct {
	Name      string `json:"name" doc:"As defined in transaction SM62."`
	Parameter string `json:"parameter,omitempty"`
}

// ChainRef names a process chain.
type ChainRef struct {
	Connection string `json:"connection" query:"connection" required:"true"`
	Chain      string `json:"chain" query:"chain" required:"true" example:"ZSALES_DAILY"`
}

// ChainRunRef names a run of a process chain.
type ChainRunRef struct {
	ChainRef
	LogID string `json:"log_id" query:"log_id" required:"true" doc:"BW's id of the run."`
}

// ChainRunsShown is how many runs a [Chain] lists.
const ChainRunsShown = 20

// Chain describes a process chain.
type Chain struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Processes   []ChainProcess `json:"processes"`
	Runs        []ChainRun     `json:"runs" doc:"The latest 20, newest first."`
	NoRuns      string         `json:"no_runs,omitempty" doc:"Why the runs cannot be listed, if they cannot."`
	NoStart     *Failure       `json:"no_start,omitempty" doc:"Why this connection cannot start it, if it cannot."`
}

// EventRequest raises an event in a connection's system.
type EventRequest struct {
	Connection string `json:"connection"`
	Event
}
