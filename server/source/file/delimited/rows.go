package delimited

import (
	"bytes"
	"errors"

	"github.com/spile-hq/spile/server/format/typing"
	"github.com/spile-hq/spile/server/source/file/grid"
)

var errQuotes = errors.New("a quotation mark is misplaced")

const quotesAdvice = `A cell that starts with " must end with one, and any " inside it must be doubled. If the file is right, set the option separator.`

// Sheet returns a file's rows. Unlike encoding/csv, it bounds a row, takes a quotation mark inside a
// bare cell as it is, and yet refuses a quoted cell that is left open, which would swallow rows.
func (d Dialect) Sheet(text Text) grid.Sheet {
	return grid.Sheet{Counted: true, Semicolons: d.separator == ';', Rows: func(yield func(*grid.Row) error) error {
		s := splitter{Dialect: d}
		err := text.Lines(func(number int, line []byte) error {
			if number == 1 && d.announced {
				return nil
			}
			if err := s.add(number, line); err != nil || s.quoted {
				return err
			}
			return yield(&s.row)
		})
		if err == nil && s.quoted {
			return grid.Refuse(quotesAdvice, "%w: the cell that it opens in the row on line %d never ends", errQuotes, s.row.Line)
		}
		return err
	}}
}

// splitter builds a row from one line or, within quotes, from several.
type splitter struct {
	Dialect
	row grid.Row
	// data holds the row's cells. The one being read begins at start.
	data   []byte
	start  int
	quoted bool
}

func (s *splitter) add(number int, line []byte) error {
	if !s.quoted {
		s.row.Line, s.row.Cells, s.data, s.start = number, s.row.Cells[:0], s.data[:0], 0
		// Rules and page titles count as empty lines.
		if s.List && (rule.Match(line) || bytes.IndexByte(line, '|') < 0) {
			return nil
		}
	}
	if len(s.data)+len(line) > grid.MaxRowBytes {
		return grid.TooLong(s.row.Line, quotesAdvice)
	}
	for more := true; more; {
		if len(s.row.Cells) == typing.MaxColumns {
			return grid.TooWide(s.row.Line)
		}
		if !s.quoted && !s.List {
			line = s.open(line)
		}
		wasQuoted := s.quoted
		if wasQuoted {
			if line = s.readQuoted(line); s.quoted {
				return nil
			}
		}
		bare := line
		if end := bytes.IndexByte(line, s.separator); end >= 0 {
			bare, line = line[:end], line[end+1:]
		} else {
			more = false
		}
		if bare = bytes.TrimSpace(bare); wasQuoted && len(bare) > 0 {
			return grid.Refuse(quotesAdvice, "%w: on line %d, text follows the one that ends a cell", errQuotes, number)
		}
		s.data = append(s.data, bare...)
		s.row.Cells = append(s.row.Cells, grid.Cell{Text: unguard(s.data[s.start:])})
		s.start = len(s.data)
	}
	return nil
}

// open passes the quotation mark that starts a cell, if there is one.
func (s *splitter) open(line []byte) []byte {
	rest := line
	for len(rest) > 0 && rest[0] == ' ' && s.separator != ' ' {
		rest = rest[1:]
	}
	if s.quoted = len(rest) > 0 && rest[0] == '"'; s.quoted {
		return rest[1:]
	}
	return line
}

// readQuoted returns what follows the closing quotation mark, if that is on this line.
func (s *splitter) readQuoted(line []byte) []byte {
	for {
		inside, rest, closed := bytes.Cut(line, []byte(`"`))
		if s.data = append(s.data, inside...); !closed {
			return nil
		}
		if len(rest) == 0 || rest[0] != '"' {
			s.quoted = false
			return rest
		}
		s.data, line = append(s.data, '"'), rest[1:]
	}
}

// unguard takes off the formula ="007", by which exports keep a spreadsheet from dropping zeros.
func unguard(cell []byte) []byte {
	if len(cell) > 2 && cell[0] == '=' && cell[1] == '"' && bytes.IndexByte(cell[2:], '"') == len(cell)-3 {
		return cell[2 : len(cell)-1]
	}
	return cell
}
