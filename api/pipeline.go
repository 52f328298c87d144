// Package api is the contract of Spile's REST API: its request and reply types, and a client.
package api

import "time"

// Options holds the settings that a kind of connection, source or destination declares, by name.
type Options map[string]string

// PipelineSpec says what a pipeline copies, and where to.
type PipelineSpec struct {
	From      From     `json:"from" yaml:"from"`
	To        To       `json:"to" yaml:"to"`
	Mode      string   `json:"mode,omitempty" yaml:"mode,omitempty" enum:"full,delta" doc:"Default: full."`
	Delta     *Delta   `json:"delta,omitempty" yaml:"delta,omitempty" doc:"How mode delta finds changes. Default: the object reports its own."`
	Images    string   `json:"images,omitempty" yaml:"images,omitempty" enum:"after,additive" doc:"What a change holds: the new row (default), or differences to sum."`
	Columns   []string `json:"columns,omitempty" yaml:"columns,omitempty,flow" doc:"Default: all."`
	Key       []string `json:"key,omitempty" yaml:"key,omitempty,flow" doc:"Default: the object's own key."`
	Where     string   `json:"where,omitempty" yaml:"where,omitempty"`
	Amounts   string   `json:"amounts,omitempty" yaml:"amounts,omitempty" enum:"business,stored" doc:"Default: business."`
	BadValues string   `json:"bad_values,omitempty" yaml:"bad_values,omitempty" enum:"fail,reject" doc:"Default: fail."`
	Steps     []Step   `json:"steps,omitempty" yaml:"steps,omitempty" doc:"Applied in order, after columns and where."`

	Before []Action `json:"before,omitempty" yaml:"before,omitempty" doc:"Chains to start and events to raise before the load, in order."`
	After  []Action `json:"after,omitempty" yaml:"after,omitempty" doc:"The same, once the load has committed."`

	Schedule    string `json:"schedule,omitempty" yaml:"schedule,omitempty" example:"*/15 * * * *" doc:"A cron expression, an interval such as 'every 15m', 'after PIPELINE', or 'continuous' for a topic or an Open Hub destination."`
	TimeZone    string `json:"time_zone,omitempty" yaml:"time_zone,omitempty" example:"Europe/Berlin" doc:"Of a cron expression. Default: UTC."`
	ScheduleOff bool   `json:"schedule_off,omitempty" yaml:"schedule_off,omitempty" doc:"Keep the schedule, but start no runs."`
	StartableBy string `json:"startable_by,omitempty" yaml:"startable_by,omitempty" doc:"The SAP connection whose system may start the pipeline and ask for its result. Default: none."`
}

// The modes of a pipeline.
const (
	FullMode  = "full"
	DeltaMode = "delta"
)

// OwnDeltas reports whether the pipeline reads changes that the object itself reports.
func (s PipelineSpec) OwnDeltas() bool { return s.Mode == DeltaMode && s.Delta == nil }

// From is the object that a pipeline reads.
type From struct {
	Connection string  `json:"connection" yaml:"connection"`
	Object     string  `json:"object" yaml:"object" example:"dso:ZSALES"`
	Options    Options `json:"options,omitempty" yaml:"options,omitempty"`
	Items      *Items  `json:"items,omitempty" yaml:"items,omitempty" doc:"Joined to the object's rows, which are then headers."`
}

// To is the object that a pipeline writes.
type To struct {
	Connection string  `json:"connection" yaml:"connection"`
	Object     string  `json:"object" yaml:"object" example:"file:sales/sales.parquet"`
	Write      string  `json:"write,omitempty" yaml:"write,omitempty" enum:"replace,append,merge" doc:"Default: replace."`
	Options    Options `json:"options,omitempty" yaml:"options,omitempty"`

	Mapping Mapping  `json:"mapping,omitempty" yaml:"mapping,omitempty" doc:"For a destination with fields of its own. A field not named here takes the column of its name."`
	Ignore  []string `json:"ignore,omitempty" yaml:"ignore,omitempty,flow" doc:"Columns that are meant to reach none of those fields."`
}

// Pipeline copies one object to a destination.
type Pipeline struct {
	Name       string       `json:"name"`
	Spec       PipelineSpec `json:"spec"`
	Paused     string       `json:"paused,omitempty" doc:"Why it must not run until a person resumes it; absent otherwise."`
	PausedBy   *Failure     `json:"paused_by,omitempty" doc:"The failure behind the pause."`
	Revision   int64        `json:"revision" doc:"Rises with each change."`
	CreatedAt  time.Time    `json:"created_at"`
	UpdatedAt  time.Time    `json:"updated_at"`
	LastRun    *Run         `json:"last_run,omitempty"`
	Subscriber string       `json:"subscriber,omitempty" doc:"The name of its subscription in the source, if it needs one. Lists leave it out."`
	Standing
}

// PipelineInput adds or changes a pipeline.
type PipelineInput struct {
	Spec     PipelineSpec `json:"spec"`
	Revision int64        `json:"revision,omitempty" minimum:"0" doc:"The revision that this change is based on. Left out, the pipeline must be new."`
}

// PipelineQuery lists pipelines by name. An empty field does not narrow the list.
type PipelineQuery struct {
	Connection string `query:"connection" doc:"Only those that read from or write to this connection."`
	Object     string `query:"object" doc:"Only those that read this object."`
	Paging
}

// RunOptions are decisions that a person takes for one run.
type RunOptions struct {
	Reinitialize  bool `json:"reinitialize,omitempty" doc:"Forget the delta position and load everything again. A merged destination is emptied in the same commit."`
	AcceptSchema  bool `json:"accept_schema,omitempty" doc:"Go on although the source lost or narrowed a column, or a formula of a delta was edited."`
	AcceptDeletes bool `json:"accept_deletes,omitempty" doc:"Send the deletes that compare finds, however many they are."`

	DryRun      bool   `json:"dry_run,omitempty" doc:"Read, map and check all rows, and send none. It takes no other option."`
	Resend      int64  `json:"resend,omitempty" minimum:"0" doc:"Send the rows that this earlier run rejected, in place of reading the source."`
	AcceptStale bool   `json:"accept_stale,omitempty" doc:"Resend although the rows could overwrite newer ones or arrive twice."`
	Answer      string `json:"answer,omitempty" maxLength:"100" doc:"One of the answers that the failure which paused the pipeline offers."`
}
