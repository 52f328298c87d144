// Package delimited reads text files by line, and CSV and SAP's lists as rows of cells.
package delimited

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/file/grid"
)

// EncodingOption names the encoding of a text file.
var EncodingOption = connector.Option{
	Name: "encoding", Label: "Encoding", Type: connector.TextOption, Default: "utf-8", Defining: true, Naming: true, Advanced: true,
	Help: "Such as windows-1252, utf-16le or shift_jis. A byte order mark overrides it.",
}

// Text is a text file.
type Text struct {
	// Open starts a pass over its bytes.
	Open     func() io.Reader
	Encoding string
}

// Lines yields each line with its number and its line break, which is LF, CRLF, CR or, at the end, none.
func (t Text) Lines(yield func(number int, line []byte) error) error {
	charset, err := htmlindex.Get(t.Encoding)
	if err != nil {
		return connector.Invalid("option encoding must be a name such as utf-8, windows-1252 or utf-16le, not %q", t.Encoding)
	}
	// A decoder puts U+FFFD for what is invalid. UTF-8 passes as it is, so that it may hold a real one.
	replaces := charset != unicode.UTF8
	if !replaces {
		charset = encoding.Nop
	}
	lines := bufio.NewScanner(transform.NewReader(t.Open(), unicode.BOMOverride(charset.NewDecoder())))
	lines.Buffer(make([]byte, 64<<10), grid.MaxRowBytes)
	lines.Split(splitLines)
	number := 1
	for ; lines.Scan(); number++ {
		line := lines.Bytes()
		// The scanner hands over what it holds when a read fails, though the line may go on.
		if lines.Err() != nil {
			break
		}
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 || replaces && bytes.ContainsRune(line, utf8.RuneError) {
			return grid.Ask(fmt.Sprintf("line %d is not valid text in the encoding %s", number, t.Encoding), EncodingOption.Name,
				"Western European, as Excel saves it", "windows-1252", "Central European", "windows-1250", "UTF-16", "utf-16le")
		}
		if err := yield(number, line); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return grid.TooLong(number, "Each record must have a line of its own.")
	}
	return lines.Err()
}

func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	for i, c := range data {
		switch {
		case c > '\r':
		case c == '\n', c == '\r' && i+1 < len(data) && data[i+1] != '\n':
			return i + 1, data[:i+1], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
