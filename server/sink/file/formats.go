package file

import (
	"path"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format"
	"github.com/spile-hq/spile/server/format/arrow"
	"github.com/spile-hq/spile/server/format/avro"
	"github.com/spile-hq/spile/server/format/csv"
	"github.com/spile-hq/spile/server/format/jsonl"
	"github.com/spile-hq/spile/server/format/parquet"
	"github.com/spile-hq/spile/server/sap/asxml/xmlfile"
)

// Formats lists the formats that files can have. An ending stands for the first that has it.
var Formats = []format.Format{parquet.Format, csv.Format, jsonl.Format, avro.Format, arrow.Format, csv.Spreadsheet, xmlfile.Format}

func formatNames() []string {
	names := make([]string, len(Formats))
	for i, f := range Formats {
		names[i] = f.Name
	}
	return names
}

// FindFormat returns the format with this name or, if the name is empty, the one that a file's ending stands for.
func FindFormat(name, file string) (format.Format, error) {
	for _, f := range Formats {
		if strings.EqualFold(f.Name, name) || name == "" && strings.EqualFold(f.Ending, path.Ext(file)) {
			return f, nil
		}
	}
	known := strings.Join(formatNames(), ", ")
	if name != "" {
		return format.Format{}, connector.Invalid("there is no format %q (known: %s)", name, known)
	}
	return format.Format{}, connector.Invalid("the ending of %q does not tell its format; end it in .parquet, .csv, .jsonl, .avro, .arrow or .xml, or name a format (%s)", file, known)
}
