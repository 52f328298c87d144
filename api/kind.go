package api

import "slices"

// SystemKind is a kind of system that connections can reach.
type SystemKind struct {
	Name        string       `json:"name" example:"sap"`
	Title       string       `json:"title"`
	Schemes     []string     `json:"schemes"`
	Example     string       `json:"example" doc:"An example of its URL."`
	HasPassword bool         `json:"has_password"`
	Options     []Option     `json:"options"`
	Sources     []SourceKind `json:"sources"`
	Sinks       []SinkKind   `json:"sinks"`
}

// HasCatalog reports whether the objects of such a system can be listed.
func (k SystemKind) HasCatalog() bool {
	return len(k.Sources) > 0 || slices.ContainsFunc(k.Sinks, func(sink SinkKind) bool { return sink.Listed })
}

// SourceKind is a kind of object that can be read.
type SourceKind struct {
	Kind    string   `json:"kind" example:"dso"`
	Title   string   `json:"title"`
	Options []Option `json:"options"`
	Uploads bool     `json:"uploads,omitempty" doc:"Files can be uploaded as objects of this kind."`
}

// SinkKind is a kind of object that can be written.
type SinkKind struct {
	Kind    string   `json:"kind" example:"file"`
	Title   string   `json:"title"`
	Writes  []string `json:"writes" doc:"Its write modes. The first is the default."`
	Listed  bool     `json:"listed,omitempty" doc:"The catalogue shows the objects that are there already."`
	Options []Option `json:"options"`
}

// Option declares one setting of a connection, a source or a destination.
type Option struct {
	Name     string   `json:"name"`
	Label    string   `json:"label"`
	Help     string   `json:"help,omitempty"`
	Type     string   `json:"type" enum:"text,long-text,int,bool,duration,choice"`
	Default  string   `json:"default,omitempty"`
	Choices  []string `json:"choices,omitempty"`
	Min      int64    `json:"min,omitempty"`
	Max      int64    `json:"max,omitempty"`
	Required bool     `json:"required,omitempty"`
	Secret   bool     `json:"secret,omitempty" doc:"Stored encrypted and never shown again."`
	Advanced bool     `json:"advanced,omitempty"`
}

// Kinds is everything that this server can reach, read, write and describe.
type Kinds struct {
	Systems       []SystemKind   `json:"systems"`
	SchemaFormats []SchemaFormat `json:"schema_formats"`
}

// SchemaFormat is a form in which an object's schema can be downloaded.
type SchemaFormat struct {
	Name  string `json:"name" example:"avro"`
	Title string `json:"title"`
}
