package api

// Subject is an object with the settings that shape its schema.
type Subject struct {
	From
	Amounts string `json:"amounts,omitempty" enum:"business,stored" doc:"Default: business."`
}

// Object describes a thing in a system.
type Object struct {
	Entry
	Properties []Property `json:"properties"`
	Fields     []Field    `json:"fields"`
	Sections   []Section  `json:"sections,omitempty"`
	NoData     string     `json:"no_data,omitempty" doc:"Why the object has no rows to read, if it has none."`
}

// Section is a table of further facts about an object, such as where it is used. It holds no business data.
type Section struct {
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Rows    [][]Fact `json:"rows"`
	// Empty is shown in place of no rows.
	Empty string `json:"empty,omitempty" doc:"What it means that there are no rows."`
}

// Fact is one cell of a [Section].
type Fact struct {
	Text   string `json:"text"`
	Object string `json:"object,omitempty" doc:"The object of the same connection that it names."`
	Tone   string `json:"tone,omitempty" enum:"good,bad,busy"`
}

// The sizes of a preview.
const (
	DefaultPreviewRows = 50
	MaxPreviewRows     = 1000
)

// PreviewRequest asks for the first rows of an object.
type PreviewRequest struct {
	Subject
	Columns []string `json:"columns,omitempty" doc:"Default: all."`
	Where   string   `json:"where,omitempty"`
	Limit   int      `json:"limit,omitempty" minimum:"1" maximum:"1000" doc:"Default: 50."`
}

// SchemaRequest asks for an object's schema.
type SchemaRequest struct {
	Subject
	Format string `json:"format" example:"avro"`
}

// SchemaFile is a schema in one format.
type SchemaFile struct {
	Name        string
	ContentType string
	Content     []byte
}

// ExtractRequest copies an object in one step. What it leaves out is proposed.
type ExtractRequest struct {
	Subject
	Columns   []string `json:"columns,omitempty" doc:"Default: all."`
	Where     string   `json:"where,omitempty"`
	BadValues string   `json:"bad_values,omitempty" enum:"fail,reject" doc:"Default: fail."`
	Format    string   `json:"format,omitempty" enum:"parquet,csv,jsonl,avro,arrow,spreadsheet" doc:"For files. Default: parquet."`
	To        string   `json:"to,omitempty" doc:"The connection to write to. Default: the file connection."`
	Target    string   `json:"target,omitempty" example:"dso:ZSTAGE" doc:"The object to write. Default: a new one, named after the source. A destination with fields of its own needs it."`
	Ongoing   bool     `json:"ongoing,omitempty" doc:"Propose the mode, key and schedule that keep the destination current. Default: a full load."`
	DryRun    bool     `json:"dry_run,omitempty" doc:"Make the run a dry run, which gives the count and totals and writes nothing."`
}
