package grid

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/typing"
)

// Table is what a survey has decided. It is not changed afterwards.
type Table struct {
	Schema *batch.Schema
	Rows   int64
	// Notes say what was passed over, and Warnings what a person should check. Neither quotes a value.
	Notes, Warnings []string

	layout    layout
	columns   []column
	firstYear int
	// keepsAll means that no row is taken for a total. Otherwise leftOut has those at the end.
	keepsAll bool
	leftOut  []int
}

// column says how a field is read.
type column struct {
	position int
	mark     mark
	order    order
	declared bool
}

type survey struct {
	sheet    Sheet
	options  connector.Options
	layout   layout
	declared []batch.Field
	keepsAll bool

	columns []evidence
	rows    int64
	// sparse means that a row of data has had a single value.
	sparse bool
	doubts doubts
}

// Survey reads all the rows, and decides how to read them or asks for one of [Options].
func Survey(sheet Sheet, name string, options connector.Options) (*Table, error) {
	s := &survey{sheet: sheet, options: options, keepsAll: options[totalsOption] == keepTotals}
	var err error
	if s.declared, err = typing.Parse(options[typing.Option.Name]); err != nil {
		return nil, err
	}
	if s.layout, err = findLayout(sheet, options); err != nil {
		return nil, err
	}
	s.widen(max(len(s.layout.header.Cells), s.layout.width))
	var tail []*Row
	repeated, err := s.layout.dataRows(sheet, func(row *Row) error {
		switch {
		case s.keepsAll:
			s.take(row)
		case len(tail) < tailRows:
			tail = append(tail, row.copyTo(new(Row)))
		default:
			oldest := tail[0]
			s.take(oldest)
			copy(tail, tail[1:])
			tail[tailRows-1] = row.copyTo(oldest)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.settleTail(tail)
	t := &Table{
		Schema: &batch.Schema{Name: name}, Rows: s.rows, layout: s.layout, firstYear: options.Int(yearOption),
		keepsAll: s.keepsAll, leftOut: slices.Concat(s.doubts.proven, s.doubts.tail),
	}
	if s.layout.titled {
		t.Notes = append(t.Notes, fmt.Sprintf("The names of the columns are on line %d. What stands above them is not read.", s.layout.header.Line))
	}
	if repeated > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Lines that repeat the header are not read: %d.", repeated))
	}
	if t.Warnings, err = s.doubts.settle(options[totalsOption] == skipTotals); err != nil {
		return nil, err
	}
	return t, s.decide(t)
}

func (s *survey) widen(columns int) {
	for len(s.columns) < columns {
		s.columns = append(s.columns, evidence{declared: len(s.declared) > 0})
	}
}

func (s *survey) take(row *Row) {
	if !s.keepsAll && s.layout.isSubtotal(row) {
		s.doubts.subtotals, s.doubts.firstSubtotal = s.doubts.subtotals+1, cmp.Or(s.doubts.firstSubtotal, row.Line)
		return
	}
	if s.rows++; s.layout.ragged(row) {
		return
	}
	s.widen(len(row.Cells))
	s.sparse = s.sparse || row.Filled() == 1
	for i := range row.Cells {
		s.columns[i].observe(&row.Cells[i], row.Line)
	}
}

// decide names and types the columns that have a name or a value.
func (s *survey) decide(t *Table) error {
	marks, taken := []mark{point, comma}, map[string]bool{}
	if given := slices.Index(markNames[:], s.options[decimalOption]); given >= 0 {
		marks = marks[given : given+1]
	}
	for position := range s.columns {
		if name := s.layout.name(position); name != "" || s.columns[position].filled > 0 {
			name = distinct(cmp.Or(name, "column_"+strconv.Itoa(position+1)), taken)
			t.Schema.Fields = append(t.Schema.Fields, batch.Field{Name: name, Type: batch.Type{Kind: s.columns[position].kind(marks)}})
			t.columns = append(t.columns, column{position: position})
		}
	}
	if len(t.columns) == 0 {
		return Refuse("", "it has no columns")
	}
	declared, err := typing.Apply(t.Schema, s.declared)
	if err != nil {
		return err
	}
	for i := range t.columns {
		c, field := &t.columns[i], &t.Schema.Fields[i]
		e := &s.columns[c.position]
		field.Grouped = field.Kind == batch.Text && e.mayGroupByPoints(marks)
		switch c.declared = declared[i]; {
		case field.Kind.IsNumber():
			if c.mark, err = s.markOf(t, e, field.Name, marks); !c.declared {
				field.Type = e.numbers[c.mark].digits.Type()
			}
			if e.currency != 0 && !e.mixed {
				field.Description = "In " + string(e.currency)
			}
		case field.Kind == batch.Date || field.Kind == batch.Timestamp:
			c.order, err = s.orderOf(e, field.Name)
			field.Zoneless = field.Kind == batch.Timestamp && e.zoned < e.values
		case !c.declared:
			if line, of := e.spoiler(); line > 0 {
				t.Warnings = append(t.Warnings, fmt.Sprintf("Column %s is read as text, because line %d has no %s like the others. "+
					"With the option types, such a cell is a bad value.", field.Name, line, of))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// shown returns the mark that more of a column's values go with.
func (e *evidence) shown() (m mark, ok bool) {
	if e.numbers[comma].hits > e.numbers[point].hits {
		return comma, true
	}
	return point, e.numbers[point].hits > e.numbers[comma].hits
}

// mayGroupByPoints reports whether a value reads two ways, and nothing speaks for the decimal point.
func (e *evidence) mayGroupByPoints(marks []mark) bool {
	m, ok := e.shown()
	return e.twoWays.line > 0 && slices.Contains(marks, comma) && (len(marks) == 1 || !ok || m == comma)
}

// markOf goes by the option, by the column itself, and then by the other columns if they agree.
func (s *survey) markOf(t *Table, e *evidence, name string, marks []mark) (mark, error) {
	if len(marks) == 1 {
		return marks[0], nil
	}
	if m, ok := e.shown(); ok || e.twoWays.line == 0 {
		return m, nil
	}
	var seen [2]bool
	for i, other := range t.columns {
		if m, ok := s.columns[other.position].shown(); ok && t.Schema.Fields[i].Kind.IsNumber() {
			seen[m] = true
		}
	}
	switch {
	case seen[comma] && !seen[point]:
		return comma, nil
	case seen[point] && !seen[comma] && !s.sheet.Semicolons:
		return point, nil
	}
	return 0, Ask(e.twoWays.in(name)+", and nothing shows whether that mark is for decimals or for thousands",
		decimalOption, "decimal point, as in 1,234.50", markNames[point], "decimal comma, as in 1.234,50", markNames[comma])
}

// orderOf goes the same way.
func (s *survey) orderOf(e *evidence, name string) (order, error) {
	if e.century.line > 0 && s.options[yearOption] == "" {
		err := Ask(e.century.in(name)+", a date without its century", yearOption, "years are 2000 to 2099", "2000", "years are 1950 to 2049", "1950")
		err.Advice += " If these are no dates, declare the column as text with the option types."
		return 0, err
	}
	if given := slices.Index(orderNames[:], s.options[orderOption]); given >= 0 {
		return order(given), nil
	}
	only, problem := e.only, "column "+name+" has dates with the day first and dates with the month first"
	if only == [2]int{} {
		if e.swappable.line == 0 {
			return dayFirst, nil
		}
		problem = e.swappable.in(name) + ", and nothing shows whether the day or the month comes first"
		for i := range s.columns {
			if other := &s.columns[i]; other.dates.all() {
				only[dayFirst], only[monthFirst] = only[dayFirst]+other.only[dayFirst], only[monthFirst]+other.only[monthFirst]
			}
		}
	}
	switch {
	case only[dayFirst] > 0 && only[monthFirst] == 0:
		return dayFirst, nil
	case only[monthFirst] > 0 && only[dayFirst] == 0:
		return monthFirst, nil
	}
	return 0, Ask(problem, orderOption, "day first, as in 31/12/2026", orderNames[dayFirst], "month first, as in 12/31/2026", orderNames[monthFirst])
}
