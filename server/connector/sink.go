package connector

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
)

// WriteMode says what becomes of the rows that a destination already holds.
type WriteMode string

// The write modes.
const (
	Replace WriteMode = "replace"
	Append  WriteMode = "append"
	Merge   WriteMode = "merge"
)

// SinkKind declares a kind of object that can be written.
type SinkKind struct {
	System string // the SystemKind's name
	Kind   string // the part of an object's name before the colon
	Title  string
	// Writes lists the modes it has. The first is the default.
	Writes  []WriteMode
	Options []Option
	// Groups means that several rows make one document, which must be whole.
	Groups bool
	// Check, if set, refuses a target that can never work. It does no I/O.
	Check func(Target) error
	// List, if set, yields the objects that are there already, for the catalogue.
	List func(ctx context.Context, system System, yield func(Entry) error) error
	// New is called once per open system.
	New func(System) Sink
}

// Target is an object with the settings for writing it.
type Target struct {
	Object  Object
	Write   WriteMode
	Options Options // resolved
	// Groups is the kind's.
	Groups bool
}

// Sink writes one kind of object. It is safe for concurrent use.
type Sink interface {
	// Open fences out workers with a lower epoch, finishes a commit that a crash cut short, and
	// clears away what was staged but never committed.
	Open(ctx context.Context, request WriteRequest) (Destination, error)
}

// WriteRequest says who writes where.
type WriteRequest struct {
	Target
	Writer  Writer
	Journal Journal
	// Refuse durably rejects rows of a [Refuser]'s load, and returns the checkpoint's receipt without
	// them. Called again with the same checkpoint, it replaces the rows of the earlier call.
	Refuse func(ctx context.Context, checkpoint Checkpoint, rows []Refusal) (api.Receipt, error)
	Log    *slog.Logger
	// RunOptions are what a person said when starting the run.
	RunOptions api.RunOptions
}

// Writer identifies the worker that holds a pipeline's lease.
type Writer struct {
	// Pipeline is the pipeline's name, and PipelineID its identity, which is never reused.
	// Both are empty for a single extraction from the command line.
	Pipeline   string `json:"pipeline,omitempty"`
	PipelineID string `json:"pipeline_id,omitempty"`
	// Run is unique, and the same in every attempt of one run.
	Run string `json:"run"`
	// Epoch rises each time the lease is taken.
	Epoch int64 `json:"epoch"`
}

// Journal is a pipeline's record in the job database, for destinations without transactions.
type Journal interface {
	// Record durably replaces the entry. It fails if the lease has passed to another worker.
	Record(ctx context.Context, entry json.RawMessage) error
	// Last returns the entry, or nil if none was ever recorded.
	Last(ctx context.Context) (json.RawMessage, error)
}

// Checkpoint is committed together with the rows, and is the truth about what a destination holds.
type Checkpoint struct {
	Writer
	Source   string   `json:"source"`
	Position Position `json:"position,omitempty"`
	// Partial means that the run had more to commit.
	Partial bool `json:"partial,omitempty"`
	// FirstLoad means that the rows are (part of) the first load of a delta pipeline.
	FirstLoad bool `json:"first_load,omitempty"`
	// Seq is the last value of batch.SeqColumn that was used.
	Seq int64 `json:"seq,omitempty"`
	// FirstSeq is the value of batch.SeqColumn with which the latest first load began. It supersedes all lower ones.
	FirstSeq int64 `json:"first_seq,omitempty"`
	// Merged means that the changes up to Position were applied by key, not appended.
	Merged bool `json:"merged,omitempty"`
	// Definition is a hash of the settings that Position is valid for.
	Definition string `json:"definition,omitempty"`
	// Formulas is a hash of the steps that made a delta's values, apart from those in Definition.
	Formulas string `json:"formulas,omitempty"`
	// Masking is a hash of how the source connection's rules hid a delta's columns.
	Masking string `json:"masking,omitempty"`
	// Identity is the system that Position is valid in.
	Identity Identity `json:"identity,omitzero"`
	// Shape is a hash of the settings that shape Schema, which tells an edit from a change in the source.
	Shape  string        `json:"shape,omitempty"`
	Schema *batch.Schema `json:"schema,omitempty"`
	// Unmapped describes the rows in the tickets of a [Refuser]. It is nil if they have none.
	Unmapped *batch.Schema `json:"unmapped,omitempty"`
	// RejectedBy is the run under which Spile keeps the load's rejected rows. Another may finish the load.
	RejectedBy string `json:"rejected_by,omitempty"`
	// Resent is the run whose rejected rows the load sends again.
	Resent int64 `json:"resent,omitempty"`
	// Receipt covers the whole run so far. It lets a run that was killed after its commit end without reading again.
	Receipt api.Receipt `json:"receipt"`
}

// Destination is an object opened for one run. One goroutine uses it at a time.
type Destination interface {
	// Checkpoint returns the last one that this pipeline committed here, or nil.
	Checkpoint() *Checkpoint
	// Begin starts a load, which becomes visible as a whole or not at all. After its commit another may begin.
	// A schema with batch.OpColumn holds changes: Merge applies them, and Append keeps them as rows.
	Begin(ctx context.Context, schema *batch.Schema) (Load, error)
	// Close drops whatever is not committed.
	Close() error
}

// Load is rows on their way to one commit.
type Load interface {
	// Write must not keep the batch after it returns.
	Write(ctx context.Context, b *batch.Batch) error
	// Stage ends the writing and reads back what is staged, for the engine to check.
	Stage(ctx context.Context) (Staged, error)
	// Commit makes the rows and the checkpoint visible. After an error the outcome is unknown
	// until the destination is opened again.
	Commit(ctx context.Context, checkpoint Checkpoint) error
}

// Staged is what a load holds just before its commit.
type Staged struct {
	// ReadBack is nil if the destination cannot be read.
	ReadBack *api.Count
	Files    []api.File
}

// RejectKeeper is a Load that stores rejected rows beside the data, in the same commit.
type RejectKeeper interface {
	// Reject takes rejected rows as JSON Lines.
	Reject(ctx context.Context, lines []byte, rows int) error
}

// Screener is a Load that cannot hold every value. Rows with such a one are treated as bad values.
type Screener interface {
	// Screen returns the cells that Write would refuse.
	Screen(b *batch.Batch) []batch.Fault
}

// Emptier is a Load that merges, and so must forget the old rows when a pipeline starts over.
// One that cannot is treated as a feed.
type Emptier interface {
	// Empty makes the commit remove every row that was there before. It is called before any Write.
	Empty()
}

// Verifier is a Load that can check the destination again after its commit.
type Verifier interface {
	// Verify fails if what was committed is not what was staged.
	Verify(ctx context.Context) error
}

// Reporter is a Load that learns more for the receipt while it commits.
type Reporter interface {
	// Checks covers all parts of the run so far.
	Checks() []api.Check
}

// Downloader is a Sink whose published files can be fetched.
type Downloader interface {
	// Download fails with a NotFound error if a later run has replaced the file.
	Download(ctx context.Context, file api.File) (io.ReadSeekCloser, error)
}
