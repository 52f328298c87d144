// Package xlsx streams the sheets of an Excel workbook as rows of cells. The row reader of excelize
// would not do: it tells neither a cell's type nor its format, and ends quietly where a sheet is damaged.
package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/file/grid"
)

// SheetOption names the sheet to read.
var SheetOption = connector.Option{
	Name: "sheet", Label: "Sheet", Type: connector.TextOption, Defining: true, Help: "Needed if a workbook has several that are filled.",
}

// The most that a part of a workbook may hold once it is unpacked.
const (
	maxSheetBytes   = 2 << 30
	maxStringsBytes = 128 << 20
	maxOtherBytes   = 16 << 20
	// maxInflation bounds how much larger than packed a part past maxOtherBytes may be.
	maxInflation = 200
)

// Workbook is an open file.
type Workbook struct {
	parts   map[string]*zip.File
	sheets  []sheet
	styles  []style
	strings sharedStrings
	// from1904 is the epoch of old Macs.
	from1904 bool
}

type sheet struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	part  string
}

type relations struct {
	List []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

// Open reads all of a workbook but its sheets.
func Open(file *io.SectionReader) (*Workbook, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged(err)
	}
	w := &Workbook{parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		w.parts[partName(part.Name)] = part
	}
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheet `xml:"sheets>sheet"`
	}
	var related relations
	if err := cmp.Or(w.decode("xl/workbook.xml", &book), w.decode("xl/_rels/workbook.xml.rels", &related)); err != nil {
		return nil, err
	}
	w.from1904 = book.Properties.From1904
	sheetParts := map[string]string{}
	for _, relation := range related.List {
		part := relation.Target
		if !path.IsAbs(part) {
			part = path.Join("xl", part)
		}
		switch path.Base(relation.Type) {
		case "worksheet":
			sheetParts[relation.ID] = part
		case "styles":
			err = w.readStyles(part)
		case "sharedStrings":
			err = w.readStrings(part)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, s := range book.Sheets {
		// A chart can be a sheet too.
		if s.part = sheetParts[s.ID]; s.part != "" {
			w.sheets = append(w.sheets, s)
		}
	}
	return w, nil
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func damaged(err error) error {
	if _, explained := errors.AsType[*connector.Error](err); explained {
		return err
	}
	return grid.Refuse("Open it in Excel and save it again as .xlsx.", "it is damaged, or no Excel workbook: %w", err)
}

// open relies on package zip to fail a part that is longer than it claims.
func (w *Workbook) open(name string, limit uint64) (io.ReadCloser, error) {
	part := w.parts[partName(name)]
	if part == nil {
		return nil, damaged(fmt.Errorf("it lacks %s", name))
	}
	if limit = min(limit, max(maxOtherBytes, part.CompressedSize64*maxInflation)); part.UncompressedSize64 > limit {
		return nil, grid.Refuse("Save the sheet as CSV.", "%s unpacks to more than %d MiB", name, limit>>20)
	}
	content, err := part.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return content, nil
}

func (w *Workbook) decode(name string, into any) error {
	content, err := w.open(name, maxOtherBytes)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := xml.NewDecoder(content).Decode(into); err != nil {
		return damaged(err)
	}
	return nil
}

// Names returns those of all sheets.
func (w *Workbook) Names() (names []string) {
	for _, s := range w.sheets {
		names = append(names, s.Name)
	}
	return names
}

// maxChoices keeps a question about sheets readable.
const maxChoices = 20

// Sheet returns the sheet with a name or, without one, the only one that is visible and filled.
func (w *Workbook) Sheet(name string) (grid.Sheet, string, error) {
	var found []sheet
	for _, s := range w.sheets {
		if name != "" {
			if strings.EqualFold(strings.TrimSpace(s.Name), strings.TrimSpace(name)) {
				return w.rowsOf(s), s.Name, nil
			}
		} else if cmp.Or(s.State, "visible") == "visible" && len(found) < maxChoices {
			// A sheet that cannot be read may still be the one that is meant.
			if rows, err := w.rowsOf(s).Sample(0); err != nil || len(rows) > 0 {
				found = append(found, s)
			}
		}
	}
	problem := "it has several sheets"
	switch {
	case name != "":
		found, problem = w.sheets[:min(len(w.sheets), maxChoices)], fmt.Sprintf("it has no sheet %q", name)
	case len(found) == 0:
		return grid.Sheet{}, "", grid.Refuse("", "it is empty")
	case len(found) == 1:
		return w.rowsOf(found[0]), found[0].Name, nil
	}
	var choices []string
	for _, s := range found {
		choices = append(choices, "read "+s.Name, s.Name)
	}
	return grid.Sheet{}, "", grid.Ask(problem, SheetOption.Name, choices...)
}
