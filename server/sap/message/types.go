package message

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/server/sap/asxml"
	"github.com/spile-hq/spile/server/sap/st"
)

// MaxTable is the most bytes of a table of message types.
const MaxTable = 256 << 10

// The columns of a table of message types.
const (
	rootColumn = iota
	namespaceColumn
	headerColumn
	itemColumn
	headerElementColumn
	itemElementColumn
	columnCount
)

// headings are matched against a cell's letters in lower case.
var headings = [columnCount]*regexp.Regexp{
	regexp.MustCompile(`^root(element)?$`), regexp.MustCompile(`^namespace$`),
	regexp.MustCompile(`^header(fields?|columns?)?$`), regexp.MustCompile(`^items?(fields?|columns?)?$`),
	regexp.MustCompile(`^headerelement$`), regexp.MustCompile(`^itemelement$`),
}

const separators = "\t|;,"

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// ruling is a line without content, such as Markdown's fence or its rule under a heading.
	ruling  = regexp.MustCompile("^([-:=+\\s]*|```\\w*)$")
	equals  = regexp.MustCompile(`\s*=\s*`)
	nonWord = regexp.MustCompile(`[^a-z]+`)
)

type record struct {
	line  int
	cells []string
}

// ParseTypes reads a table with a row for each type: root, namespace, header fields and item fields.
// Under a heading the columns may come in any order, and lines above the heading are passed over.
func ParseTypes(table string) ([]Type, error) {
	if len(table) > MaxTable {
		return nil, fmt.Errorf("the table may have at most %d KB", MaxTable>>10)
	}
	table = lineEnds.Replace(strings.TrimPrefix(table, "\ufeff"))
	for _, separator := range separators {
		records, err := split(table, separator)
		for i, r := range records {
			if places, ok := r.heading(); ok {
				return types(slices.DeleteFunc(records[i+1:], func(next record) bool { return slices.Equal(next.cells, r.cells) }), places, len(r.cells), err)
			}
		}
	}
	// Without a heading, a comma separates fields.
	at := slices.IndexFunc([]rune(separators[:3]), func(separator rune) bool { return strings.ContainsRune(table, separator) })
	if at < 0 {
		return nil, errors.New("write a row for each message type, as in: Root | Namespace | Header fields | Item fields")
	}
	records, err := split(table, rune(separators[at]))
	return types(records, [columnCount]int{0, 1, 2, 3, -1, -1}, itemColumn+1, err)
}

func split(table string, separator rune) (records []record, err error) {
	reader := csv.NewReader(strings.NewReader(table))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	reader.LazyQuotes = true
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return records, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if separator == '|' && cells[0] == "" {
			cells = cells[1:]
		}
		if line, _ := reader.FieldPos(0); !ruling.MatchString(strings.Join(cells, "")) {
			records = append(records, record{line, cells})
		}
	}
}

func (r record) heading() (places [columnCount]int, ok bool) {
	for column, pattern := range headings {
		places[column] = slices.IndexFunc(r.cells, func(cell string) bool {
			return pattern.MatchString(nonWord.ReplaceAllString(strings.ToLower(cell), ""))
		})
	}
	return places, places[rootColumn] >= 0 && max(places[headerColumn], places[itemColumn]) >= 0
}

func types(records []record, places [columnCount]int, width int, unreadable error) (all []Type, err error) {
	if unreadable != nil {
		return nil, unreadable
	}
	for _, r := range records {
		t, err := r.messageType(places, width)
		if err == nil && slices.ContainsFunc(all, func(other Type) bool { return other.Root == t.Root }) {
			err = fmt.Errorf("%s is there twice", t.Root)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		all = append(all, t)
	}
	if len(all) == 0 {
		return nil, errors.New("the table has no message type")
	}
	return all, nil
}

func (r record) messageType(places [columnCount]int, width int) (t Type, err error) {
	if len(r.cells) > width && strings.Join(r.cells[width:], "") != "" {
		return t, fmt.Errorf("it has more than %d cells; separate the fields within a cell by blanks", width)
	}
	cell := func(column int) string {
		if at := places[column]; at >= 0 && at < len(r.cells) {
			return r.cells[at]
		}
		return ""
	}
	t = Type{
		Root: cell(rootColumn), Namespace: cell(namespaceColumn),
		HeaderElement: cmp.Or(cell(headerElementColumn), "Header"), ItemElement: cmp.Or(cell(itemElementColumn), "Item"),
	}
	for _, name := range []string{t.Root, t.HeaderElement, t.ItemElement} {
		if !st.IsName(name) {
			return t, fmt.Errorf("%.60q cannot be the name of an element", name)
		}
	}
	if t.Namespace != "" && (!strings.Contains(t.Namespace, ":") || strings.ContainsFunc(t.Namespace, unicode.IsSpace)) {
		return t, fmt.Errorf("%.60q is no namespace, such as urn:example:orders", t.Namespace)
	}
	if t.Header, err = fields(cell(headerColumn)); err != nil {
		return t, err
	}
	if t.Items, err = fields(cell(itemColumn)); err != nil {
		return t, err
	}
	if len(t.Header)+len(t.Items) == 0 {
		return t, fmt.Errorf("%s has no fields", t.Root)
	}
	_, err = st.Parse(t.Template())
	return t, err
}

// fields reads a list of COLUMN, Element=COLUMN, @COLUMN and @attribute=COLUMN.
func fields(cell string) (all []Field, err error) {
	for entry := range strings.FieldsFuncSeq(equals.ReplaceAllString(cell, "="), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
		var f Field
		var renamed bool
		entry, f.Attribute = strings.CutPrefix(entry, "@")
		if f.Name, f.Column, renamed = strings.Cut(entry, "="); !renamed {
			if f.Column = entry; !st.IsName(entry) {
				f.Name = asxml.EscapeName(entry)
			}
		}
		switch {
		case !st.IsName(f.Name) || f.Column == "" || strings.ContainsAny(f.Column, `="'`):
			return nil, fmt.Errorf("%.60q is no field: write COLUMN, Element=COLUMN or @attribute=COLUMN", entry)
		case slices.ContainsFunc(all, func(other Field) bool { return other.Name == f.Name && other.Attribute == f.Attribute }):
			return nil, fmt.Errorf("the field %s is there twice", f.Name)
		}
		all = append(all, f)
	}
	return all, nil
}
