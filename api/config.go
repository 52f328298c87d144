package api

// Config is connections and pipelines by name: the content of the YAML file.
type Config struct {
	Connections map[string]ConnectionSpec `json:"connections,omitempty" yaml:"connections,omitempty"`
	Pipelines   map[string]PipelineSpec   `json:"pipelines,omitempty" yaml:"pipelines,omitempty"`
	BasedOn     map[string]string         `json:"based_on,omitempty" yaml:"based_on,omitempty" doc:"Written by the export: the revision of each. With it, applying refuses to undo what others have saved since."`
}

// Applied is what applying a [Config] did, or would do.
type Applied struct {
	DryRun  bool     `json:"dry_run"`
	Changes []Change `json:"changes"`
}

// Effect is what applying a [Config] does to one connection or pipeline.
type Effect string

// The effects. Applying never deletes.
const (
	Created   Effect = "created"
	Updated   Effect = "updated"
	Unchanged Effect = "unchanged"
)

// Change is the effect on one connection or pipeline.
type Change struct {
	Kind        string       `json:"kind" enum:"connection,pipeline"`
	Name        string       `json:"name"`
	Effect      Effect       `json:"effect" enum:"created,updated,unchanged"`
	Differences []Difference `json:"differences,omitempty"`
	Replaces    *Edit        `json:"replaces,omitempty" doc:"The last saving, if it did not come from this caller's file and the file was not based on it."`
}

// Difference is one setting before and after a change. A secret's value is never shown.
type Difference struct {
	Field  string `json:"field" example:"to.write"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}
