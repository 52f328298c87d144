package connector

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
)

// SourceKind declares a kind of object that can be read.
type SourceKind struct {
	System  string // the SystemKind's name
	Kind    string // the part of an object's name before the colon
	Title   string // plural, such as "DataStore objects"
	Options []Option
	// New is called once per open system, so the source can keep caches.
	New func(System) Source
	// Upload, if set, stores a file as an object of this kind; see [Link.Upload].
	Upload func(context.Context, System, Upload) (Object, int64, error)
}

// Source lists, describes and reads one kind of object. It is safe for concurrent use.
type Source interface {
	// List yields the objects whose name matches pattern, in which * is any run. Empty matches all.
	List(ctx context.Context, pattern string, yield func(Entry) error) error
	// Describe returns the object with all its fields, as a read with these settings gives them.
	// It does not refuse amounts without a currency; Plan does.
	Describe(ctx context.Context, subject Subject) (*Description, error)
	// Plan prepares one read. It refuses what it cannot do right before any row is read.
	Plan(ctx context.Context, request ReadRequest) (*Plan, error)
}

// Detailer is a Source that knows more about an object than a read needs. Only its page asks.
type Detailer interface {
	Sections(ctx context.Context, object Object) ([]api.Section, error)
}

// Entry is one line of a catalogue.
type Entry struct {
	Object      Object
	Description string
	// Class refines the kind, such as "aDSO" or "CDS view".
	Class string
	// Path leads from the root of the system's tree to the object's folder, such as its InfoArea.
	Path []Folder
}

// Folder is a node of a catalogue's tree.
type Folder struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Subject is an object with the settings that shape its schema.
type Subject struct {
	Object  Object
	Amounts batch.Amount
	Options Options // resolved
	// NamedBy is an [Option.Naming] that does not have its default, if there is one.
	NamedBy string
}

// Description is what is known about an object.
type Description struct {
	Entry
	Properties []api.Property
	Schema     *batch.Schema
	// OwnDeltas means that the object reports its changes, so that a delta needs no method.
	OwnDeltas bool
	// Feed means that those changes are deliveries to keep one after the other, so a proposal appends them.
	Feed bool
	// Stream means that they arrive at any time, so a proposal is continuous.
	Stream bool
	// NoData, if set, says in a sentence why the object has no rows. Its page then offers no preview,
	// schema or extraction, and Schema has no fields.
	NoData string
}

// Position is a source's own record of how far it has been read. Empty means the start.
type Position = json.RawMessage

// ReadRequest says what to read.
type ReadRequest struct {
	Subject
	// Columns are the exact names that the plan's schema must hold. It may hold more.
	Columns []string
	// Where is nil, or a condition whose fields are all in Columns.
	Where filter.Expr
	// Order asks for the rows ascending by these exact names, as batch.Column.Compare has it: nulls
	// first, text by its bytes. A source may decline; see Plan.Ordered.
	Order []string
	// Limit, if not 0, is the most rows wanted. With no Residual the source asks for no more than that.
	Limit int64
	// Preview reads leave no trace in the source, and mark what a run would refuse.
	Preview bool
	// DryRun marks a full read whose rows go nowhere. It must confirm, start and use up nothing in the source.
	DryRun bool
	// Delta asks for the changes since Position, or for a first load if that is empty. The plan's
	// schema must then hold batch.OpColumn, and Where names only fields of Key.
	Delta    bool
	Position Position
	// Resumable lets a full read commit in parts, if its plan has UniqueKey. Position is then that of
	// the last part that was committed, or empty.
	Resumable bool
	// InOnePiece forbids a first load in parts, whose positions would show the destination a key.
	InOnePiece bool
	// Additive means that the destination sums the changes, so none may be in the first load as well.
	Additive bool
	// Merged means that the destination applies the changes by Key, and keeps none as it is.
	Merged bool
	// Key names the fields that identify a row: the pipeline's choice, or else the object's own.
	Key []string
	// Restart means that a person asked for a new first load, so what the last one set up may be torn down.
	Restart bool
	// Writer and Journal are set in a run. The journal is the source's own, apart from the destination's.
	Writer  Writer
	Journal Journal
	Log     *slog.Logger
}

// Plan is a prepared read.
type Plan struct {
	// Schema describes the emitted batches.
	Schema *batch.Schema
	// Residual is the part of Where that the engine must apply.
	Residual filter.Expr
	// Ordered means that the rows come in the request's Order, one batch at a time.
	Ordered bool
	// Resumed means that this read of changes goes on with a first load that was cut short.
	Resumed bool
	// UniqueKey means that the source guarantees that no two rows of a full read or first load share the request's Key.
	UniqueKey bool
	// OnlyNewKeys means that no change concerns a row that the destination holds, so a filter has none to take back.
	OnlyNewKeys bool
	// Notes tell a person what is worth knowing about this read.
	Notes []string
	// Warnings say what a read leaves out, or what to check in it. They go on the receipt.
	Warnings []string
	// Read emits every row. It ends with the error of a failed Emit, or when ctx ends.
	Read func(ctx context.Context, out Output) (ReadResult, error)
}

// Output takes what a source reads. It is safe for concurrent use.
type Output interface {
	// Emit takes the batch over. It blocks while the destination is behind.
	Emit(ctx context.Context, b *batch.Batch) error
	// Expect gives an estimate of the rows to come, for the progress bar.
	Expect(rows int64)
}

// Committer is the Output of a read of changes, which may commit in several parts.
type Committer interface {
	// Commit makes the rows emitted so far durable together with the result's position, and returns
	// once the job database knows it too. No Emit may run meanwhile.
	Commit(ctx context.Context, result ReadResult) error
}

// ReadResult is how a read, or a part of it, ended. Its count is of the rows since the last commit.
type ReadResult struct {
	Position Position
	// Count is the source's own count of these rows, if it has one.
	Count *int64
	// CountBinds means the rows were a fixed set, so that any other count is an error.
	CountBinds bool
	// EndsFirstLoad means that the rows after this part are changes, even in the same run.
	EndsFirstLoad bool
}
