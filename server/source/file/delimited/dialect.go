package delimited

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/file/grid"
)

// In a tie the first wins, since commas are the likeliest to stand inside values. A text file holds no NUL.
const separators = "\t;|,\x00"

var separatorNames = []string{"tab", "semicolon", "pipe", "comma", "none"}

// SeparatorOption names the character between cells.
var SeparatorOption = connector.Option{
	Name: "separator", Label: "Separator", Type: connector.ChoiceOption, Choices: separatorNames, Defining: true, Naming: true, Advanced: true,
	Help: "Default: as a first line such as sep=; says, or else the one that splits the first rows evenly.",
}

// Dialect is how a file divides its cells.
type Dialect struct {
	separator byte
	// announced means that the first line only names the separator.
	announced bool
	// List means a list as SAP GUI saves it unconverted: rows framed by bars, between page titles and rules.
	List bool
}

// Separator names the character between cells.
func (d Dialect) Separator() string {
	if i := strings.IndexByte(separators, d.separator); i >= 0 {
		return separatorNames[i]
	}
	return string(d.separator)
}

var (
	announcement = regexp.MustCompile(`(?i)^"?sep=([\t -~])"?[,;\t]*\s*$`)
	rule         = regexp.MustCompile(`^\s*\|?-[-|+]{3,}\s*$`)
	errSeen      = errors.New("enough lines were seen")
)

// frameLines is how far down a list's frame must begin.
const frameLines = 50

// Detect finds a file's dialect. given is the value of [SeparatorOption].
func Detect(text Text, given string) (Dialect, error) {
	var d Dialect
	ruled := false
	err := text.Lines(func(number int, line []byte) error {
		if found := announcement.FindSubmatch(line); found != nil && number == 1 {
			d.separator, d.announced = found[1][0], true
		}
		d.List = ruled && framed(line) && (given == "" || given == "pipe")
		if ruled = rule.Match(line); d.announced || d.List || number == frameLines {
			return errSeen
		}
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, errSeen):
		return d, err
	case d.List:
		d.separator = '|'
	case given != "":
		d.separator = separators[slices.Index(separatorNames, given)]
	case !d.announced:
		d.separator = evenest(text)
	}
	return d, nil
}

func framed(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) > 1 && line[0] == '|' && line[len(line)-1] == '|'
}

// evenest returns the separator that gives all the first rows the same number of cells, or else the most.
func evenest(text Text) byte {
	best, most := byte(0), 0
	for _, separator := range []byte(separators[:len(separators)-1]) {
		// A wrong separator can make quotes look misplaced. With the right one, the survey meets the error again.
		rows, err := Dialect{separator: separator}.Sheet(text).Sample(0)
		split := slices.DeleteFunc(slices.Clone(rows), func(row *grid.Row) bool { return len(row.Cells) == 1 })
		_, count := grid.UsualWidth(split)
		if err != nil && len(rows) == 0 && !errors.Is(err, errQuotes) {
			return separator // The survey then says what is wrong with the first row.
		}
		if err == nil && count == len(rows) && count > 0 {
			return separator
		}
		if count > most && !isOneColumn(rows) {
			best, most = separator, count
		}
	}
	return best
}

// isOneColumn reports whether the rows are a name above values that only happen to hold the
// separator, such as 1,5. Below a title, the first row that is split would be a header.
func isOneColumn(rows []*grid.Row) bool {
	first := slices.IndexFunc(rows, func(row *grid.Row) bool { return len(row.Cells) > 1 })
	if first == 0 {
		return false
	}
	whole := slices.DeleteFunc(slices.Clone(rows[first:]), func(row *grid.Row) bool { return len(row.Cells) > 1 })
	return len(whole)*2 >= len(rows)-first || !slices.ContainsFunc(rows[first:], (*grid.Row).CouldBeHeader)
}
