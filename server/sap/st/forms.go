package st

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spile-hq/spile/server/sap/abap"
)

// booleanDomain makes a field of one character read true or false.
const booleanDomain = "XSDBOOLEAN"

// escapes holds the references of ASCII characters. White space has one where a parser would change it.
type escapes struct {
	plain      [256]bool
	references [utf8.RuneSelf]string
}

func newEscapes(references map[byte]string) *escapes {
	e := &escapes{}
	for c := range byte(utf8.RuneSelf) {
		e.references[c] = references[c]
		e.plain[c] = references[c] == "" && (c >= ' ' || c == '\t' || c == '\n')
	}
	return e
}

var (
	inText      = newEscapes(map[byte]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '\r': "&#13;"})
	inAttribute = newEscapes(map[byte]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '\r': "&#13;", '"': "&quot;", '\t': "&#9;", '\n': "&#10;"})
)

func (e *escapes) append(dst, text []byte) ([]byte, error) {
	done := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		if e.plain[c] {
			continue
		}
		if c < utf8.RuneSelf && e.references[c] != "" {
			dst, done = append(append(dst, text[done:i]...), e.references[c]...), i+1
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return dst, errors.New("it is not valid Unicode")
		}
		if r < ' ' || r == 0xFFFE || r == 0xFFFF {
			return dst, fmt.Errorf("it holds the character %U, which XML cannot hold", r)
		}
		i += size - 1
	}
	return append(dst, text[done:]...), nil
}

// IsName reports whether text can name an element or attribute, without a prefix.
func IsName(text string) bool {
	token, err := xml.NewDecoder(strings.NewReader("<" + text + ">")).RawToken()
	start, _ := token.(xml.StartElement)
	return err == nil && start.Name.Local == text && !strings.Contains(text, ":")
}

func xmlName(written string) xml.Name {
	if prefix, local, ok := strings.Cut(written, ":"); ok {
		return xml.Name{Space: prefix, Local: local}
	}
	return xml.Name{Local: written}
}

// appendForm writes a value in canonical text in its asXML form.
func appendForm(dst []byte, n *node, text []byte, e *escapes) ([]byte, error) {
	if n.boolean {
		if len(text) > 0 && string(text) != "X" {
			return dst, fmt.Errorf("%q is neither X nor blank", text)
		}
		return strconv.AppendBool(dst, len(text) > 0), nil
	}
	switch n.t.Kind {
	case abap.Date:
		return fmt.Appendf(dst, "%s-%s-%s", text[:4], text[4:6], text[6:]), nil
	case abap.Time:
		return fmt.Appendf(dst, "%s:%s:%s", text[:2], text[2:4], text[4:]), nil
	case abap.Float:
		f, err := strconv.ParseFloat(string(text), 64)
		if err != nil {
			return dst, err
		}
		return appendFloat(dst, f)
	case abap.UTCLong:
		if len(text) == 0 {
			return dst, nil
		}
		return append(append(dst, bytes.TrimSuffix(bytes.TrimRight(text, "0Z"), []byte("."))...), 'Z'), nil
	case abap.Raw, abap.XString:
		raw, err := hex.AppendDecode(nil, text)
		if n.t.Kind == abap.Raw {
			raw = bytes.TrimRight(raw, "\x00")
		}
		return base64.StdEncoding.AppendEncode(dst, raw), err
	}
	return e.append(dst, text)
}

// appendFloat writes XML Schema's canonical form, such as -3.14E2.
func appendFloat(dst []byte, f float64) ([]byte, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return dst, fmt.Errorf("ABAP has no number %v", f)
	}
	var buffer [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], f, 'E', -1, 64), []byte("E"))
	if dst = append(dst, mantissa...); bytes.IndexByte(mantissa, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	if dst = append(dst, 'E'); exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimPrefix(exponent[1:], []byte("0"))...), nil
}

// parseForm is the reverse of appendForm. It never rounds or cuts.
func parseForm(n *node, text string) (abap.Scalar, error) {
	switch {
	case n.boolean:
		value, known := map[string]abap.Scalar{"true": "X", "1": "X", "false": "", "0": "", "": ""}[strings.Trim(text, whiteSpace)]
		if !known {
			return "", fmt.Errorf("%.40q is neither true nor false", text)
		}
		return value, nil
	case n.t.Kind == abap.Raw || n.t.Kind == abap.XString:
		raw, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		if err != nil {
			return "", errors.New("the text is not Base64")
		}
		text = hex.EncodeToString(raw)
	}
	return n.t.Normalize(text)
}
