package file

import (
	"bufio"
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/parquet"
	"github.com/spile-hq/spile/server/format/typing"
	"github.com/spile-hq/spile/server/source/file/delimited"
	"github.com/spile-hq/spile/server/source/file/grid"
	"github.com/spile-hq/spile/server/source/file/xlsx"
)

// format is a kind of file that can be read.
type format struct {
	name, title string
	endings     []string
	// signature is how such a file starts, unless it is text.
	signature string
	survey    func(*input) (contents, error)
}

// contents is what a survey has found. It refers to no open file.
type contents struct {
	schema          *batch.Schema
	rows            int64
	properties      []api.Property
	notes, warnings []string
	plan            func(connector.ReadRequest) (*batch.Schema, readFunc, error)
}

type readFunc func(*input, grid.Output) error

// readsAll is the plan of a format that cannot skip a column.
func readsAll(schema *batch.Schema, read readFunc) func(connector.ReadRequest) (*batch.Schema, readFunc, error) {
	return func(connector.ReadRequest) (*batch.Schema, readFunc, error) { return schema, read, nil }
}

var formats = []format{
	{"csv", "CSV", []string{".csv", ".tsv", ".tab", ".txt"}, "", surveyCSV},
	{"xlsx", "Excel", []string{".xlsx", ".xlsm"}, "PK\x03\x04", surveyWorkbook},
	{"parquet", "Parquet", []string{".parquet"}, "PAR1", surveyParquet},
	{"jsonl", "JSON Lines", []string{".jsonl", ".ndjson", ".json"}, "", surveyJSON},
}

const (
	formatOptionName = "format"
	saveAgain        = "Open it in Excel and save it as .xlsx, without a password."
)

func formatOption() connector.Option {
	option := connector.Option{Name: formatOptionName, Label: "Format", Type: connector.ChoiceOption, Defining: true, Naming: true, Advanced: true, Help: "Default: by the name's ending."}
	for _, f := range formats {
		option.Choices = append(option.Choices, f.name)
	}
	return option
}

// findFormat returns the format with this name or, if the name is empty, the one that a file's ending stands for.
func findFormat(name, file string) (format, error) {
	ending := strings.ToLower(path.Ext(file))
	for _, f := range formats {
		if f.name == name || name == "" && slices.Contains(f.endings, ending) {
			return f, nil
		}
	}
	if ending == ".xls" || ending == ".xlsb" || ending == ".ods" {
		err := connector.Invalid("%s: spreadsheets in the %s format cannot be read", file, ending)
		err.Advice = saveAgain + " If it is text, as SAP GUI saves under that ending, end its name in .txt."
		return format{}, err
	}
	err := connector.Invalid("%s has none of the endings that can be read: .csv, .tsv, .txt, .xlsx, .parquet and .jsonl", file)
	err.Advice = "If it is one of these all the same, rename it or set the option format."
	return format{}, err
}

// checkSignature names a file that is not what its ending says.
func checkSignature(in *input, want format) error {
	head, err := io.ReadAll(io.LimitReader(in.whole(), 4))
	switch {
	case err != nil:
		return err
	case len(head) == 0:
		return grid.Refuse("", "it is empty")
	case string(head) == "\xd0\xcf\x11\xe0":
		return grid.Refuse(saveAgain, "it is an old .xls workbook, or one with a password")
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return grid.Refuse("Unpack it first.", "it is packed with gzip")
	case string(head) == want.signature:
		return nil
	}
	for _, f := range formats {
		if f.signature == string(head) {
			return grid.Ask("it looks like "+f.title+", not "+want.title, formatOptionName, "read it as "+f.title, f.name)
		}
	}
	if want.signature == "" {
		return nil
	}
	return grid.Ask("it does not start as "+want.title+" files do", formatOptionName, "read it as CSV", "csv")
}

func (in *input) text() delimited.Text {
	return delimited.Text{Encoding: in.options[delimited.EncodingOption.Name], Open: func() io.Reader { return bufio.NewReaderSize(in.stream(), 256<<10) }}
}

func surveyGrid(in *input, sheet grid.Sheet, reopen func(*input) (grid.Sheet, error)) (contents, error) {
	table, err := grid.Survey(sheet, stem(in.name), in.options)
	if err != nil {
		return contents{}, err
	}
	return contents{schema: table.Schema, rows: table.Rows, notes: table.Notes, warnings: table.Warnings,
		plan: readsAll(table.Schema, func(in *input, out grid.Output) error {
			sheet, err := reopen(in)
			if err != nil {
				return err
			}
			return table.Read(sheet, out)
		}),
	}, nil
}

func surveyCSV(in *input) (contents, error) {
	dialect, err := delimited.Detect(in.text(), in.options[delimited.SeparatorOption.Name])
	if err != nil {
		return contents{}, err
	}
	found, err := surveyGrid(in, dialect.Sheet(in.text()), func(in *input) (grid.Sheet, error) { return dialect.Sheet(in.text()), nil })
	found.properties = []api.Property{{Name: "separator", Value: dialect.Separator()}}
	if dialect.List {
		found.notes = append(found.notes, "This is a list from SAP GUI. Lines outside its frame are not read.")
	}
	return found, err
}

func surveyWorkbook(in *input) (contents, error) {
	book, err := xlsx.Open(in.whole())
	if err != nil {
		return contents{}, err
	}
	sheet, name, err := book.Sheet(in.options[xlsx.SheetOption.Name])
	if err != nil {
		return contents{}, err
	}
	found, err := surveyGrid(in, sheet, func(in *input) (sheet grid.Sheet, err error) {
		book, err := xlsx.Open(in.whole())
		if err == nil {
			sheet, _, err = book.Sheet(name)
		}
		return sheet, err
	})
	found.properties = []api.Property{{Name: "sheet", Value: name}}
	if names := book.Names(); len(names) > 1 {
		found.properties = append(found.properties, api.Property{Name: "all sheets", Value: strings.Join(names, ", ")})
	}
	return found, err
}

func surveyParquet(in *input) (contents, error) {
	if in.options[typing.Option.Name] != "" {
		return contents{}, connector.Invalid("option types is not for Parquet, which has types of its own")
	}
	file, err := parquet.Inspect(in.whole(), stem(in.name), typing.MaxColumns)
	if err != nil {
		return contents{}, grid.Refuse("", "%w", err)
	}
	return contents{schema: file.Schema, rows: file.Rows, plan: func(request connector.ReadRequest) (*batch.Schema, readFunc, error) {
		var columns []int
		for i, field := range file.Schema.Fields {
			if len(request.Columns) > 0 && !slices.Contains(request.Columns, field.Name) {
				continue
			}
			if reason := file.Unreadable(i); reason != "" && !request.Preview {
				return nil, nil, grid.Refuse("Leave the column out, or write it as text.", "column %s: %s", field.Name, reason)
			}
			columns = append(columns, i)
		}
		return file.Schema.Project(columns), func(in *input, out grid.Output) error {
			var stopped error
			err := file.Read(in.whole(), columns, out.Batch, func() error { stopped = out.Added(); return stopped })
			if err != nil && stopped == nil {
				return grid.Refuse("", "%w", err)
			}
			return err
		}, nil
	}}, nil
}
