package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"unicode/utf16"

	"github.com/spile-hq/spile/server/source/file/grid"
)

const (
	maxDepth = 32
	// maxTokenBytes keeps the decoder from gathering a whole part as one text.
	maxTokenBytes = 2 * grid.MaxRowBytes
)

// rationed fails once it has given its ration.
type rationed struct {
	io.Reader
	left int
}

func (r *rationed) Read(data []byte) (int, error) {
	if r.left <= 0 {
		return 0, fmt.Errorf("a text or tag is longer than %d MiB", maxTokenBytes>>20)
	}
	n, err := r.Reader.Read(data)
	r.left -= n
	return n, err
}

// visitor takes the elements of a part.
type visitor interface {
	start(name string, attributes []xml.Attr) error
	// text is that of a t or v element, and not of a hint at pronunciation.
	text(text []byte) error
	end(name string) error
}

// walk reads a part to its end, where its checksum is tested.
func (w *Workbook) walk(name string, limit uint64, v visitor) error {
	content, err := w.open(name, limit)
	if err != nil {
		return err
	}
	defer content.Close()
	source := &rationed{Reader: content}
	decoder := xml.NewDecoder(source)
	for depth, inText, inHint := 0, false, false; err == nil; {
		source.left = maxTokenBytes
		token, failed := decoder.RawToken()
		switch {
		case errors.Is(failed, io.EOF) && depth == 0:
			return nil
		case errors.Is(failed, io.EOF):
			return damaged(fmt.Errorf("%s is cut off", name))
		case failed != nil:
			return damaged(failed)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > maxDepth {
				return damaged(fmt.Errorf("%s is nested more than %d levels deep", name, maxDepth))
			}
			inHint = inHint || token.Name.Local == "rPh"
			inText = !inHint && (token.Name.Local == "t" || token.Name.Local == "v")
			err = v.start(token.Name.Local, token.Attr)
		case xml.EndElement:
			depth, inText, inHint = depth-1, false, inHint && token.Name.Local != "rPh"
			err = v.end(token.Name.Local)
		case xml.CharData:
			if inText {
				err = v.text(unescape(token))
			}
		}
	}
	return err
}

func attribute(attributes []xml.Attr, name string) string {
	for _, a := range attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// Excel writes what XML cannot hold, and a carriage return, as _x000D_.
var escapes = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)

func unescape(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	return escapes.ReplaceAllFunc(text, func(run []byte) []byte {
		var units []uint16
		for ; len(run) > 0; run = run[len("_x000D_"):] {
			unit, _ := strconv.ParseUint(string(run[2:6]), 16, 16) // The expression has checked it.
			units = append(units, uint16(unit))
		}
		return []byte(string(utf16.Decode(units)))
	})
}

// sharedStrings holds the texts that cells refer to by number.
type sharedStrings struct {
	data []byte
	ends []uint32
}

func (w *Workbook) readStrings(part string) error {
	w.strings = sharedStrings{}
	return w.walk(part, maxStringsBytes, &w.strings)
}

func (*sharedStrings) start(string, []xml.Attr) error { return nil }

func (s *sharedStrings) text(text []byte) error {
	s.data = append(s.data, text...)
	return nil
}

func (s *sharedStrings) end(name string) error {
	if name == "si" {
		s.ends = append(s.ends, uint32(len(s.data)))
	}
	return nil
}

func (s *sharedStrings) at(index []byte) ([]byte, bool) {
	i, err := strconv.Atoi(string(index))
	switch {
	case err != nil || i < 0 || i >= len(s.ends):
		return nil, false
	case i == 0:
		return s.data[:s.ends[0]], true
	}
	return s.data[s.ends[i-1]:s.ends[i]], true
}
