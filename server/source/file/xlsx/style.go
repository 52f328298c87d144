package xlsx

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spile-hq/spile/server/format/typing"
	"github.com/spile-hq/spile/server/source/file/grid"
)

// style is what a cell's format says about the meaning of its number.
type style struct {
	date, clock bool
	// zeros is the width of a format such as 000000, by which a number stands for a code.
	zeros int
}

func (w *Workbook) readStyles(part string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Cells   []format `xml:"cellXfs>xf"`
	}
	if err := w.decode(part, &styles); err != nil {
		return err
	}
	own := map[int]style{}
	for _, f := range styles.Formats {
		own[f.ID] = styleOf(f.Code)
	}
	for _, cell := range styles.Cells {
		s, isOwn := own[cell.ID]
		if !isOwn {
			s = builtIn(cell.ID)
		}
		w.styles = append(w.styles, s)
	}
	return nil
}

// builtIn knows the formats that a workbook does not spell out, the East Asian ones too.
func builtIn(id int) style {
	clock := id >= 18 && id <= 21 || id == 32 || id == 33 || id >= 45 && id <= 47
	return style{clock: clock, date: !clock && (id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58)}
}

var (
	elapsed = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	// literals are the parts of a format that say nothing about its value.
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|standard`)
)

func styleOf(code string) style {
	code = strings.ToLower(code)
	if len(code) > 1 && strings.Trim(code, "0") == "" {
		return style{zeros: min(len(code), 60)}
	}
	bare := literals.ReplaceAllString(code, "")
	timed := strings.ContainsAny(bare, "hs") || elapsed.MatchString(code)
	if strings.ContainsAny(bare, "#?") {
		return style{}
	}
	date := strings.ContainsAny(bare, "dy") || !timed && strings.Contains(bare, "m")
	return style{date: date, clock: timed && !date}
}

func written(text []byte) grid.Cell { return grid.Cell{Text: bytes.TrimSpace(text)} }

// cell returns a stored number as its format means it. It may overwrite stored.
func (s style) cell(stored []byte, formula, from1904 bool) grid.Cell {
	value, err := strconv.ParseFloat(string(stored), 64)
	switch {
	case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
		return grid.Cell{Text: stored, Broken: "not a number"}
	case s.date || s.clock:
		return s.moment(stored, value, from1904)
	case len(bytes.Trim(stored, "0123456789")) > 0:
		stored = appendShown(stored[:0], value, formula)
	}
	if s.zeros > len(stored) && !bytes.ContainsAny(stored, "-.") {
		return written(append(bytes.Repeat([]byte("0"), s.zeros-len(stored)), stored...))
	}
	return grid.Cell{Text: stored, Number: true}
}

// Excel keeps 15 digits. A difference of large amounts is off earlier: 1234.56-1234.5 gives 0.0599999999999454.
const (
	shownDigits = 15
	millionths  = 1e6
	noise       = 1e-9
)

// appendShown writes a float without the noise of binary arithmetic.
func appendShown(dst []byte, value float64, formula bool) []byte {
	var buffer [32]byte
	isLong := len(strconv.AppendFloat(buffer[:0], math.Abs(value), 'e', -1, 64)) > len("1.2345678901e-01")
	if near := math.Round(value*millionths) / millionths; formula && isLong && math.Abs(near-value) < noise {
		value = near
	}
	if value == 0 {
		return append(dst, '0')
	}
	dst, _ = typing.AppendPlain(dst, strconv.AppendFloat(buffer[:0], value, 'e', shownDigits-1, 64)) // A float's exponent is in range.
	if bytes.IndexByte(dst, '.') >= 0 {
		dst = bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
	}
	return dst
}

const (
	millisPerDay = 24 * 60 * 60 * 1000
	// Excel counts a 29 February 1900, which never was.
	falseLeapDay = 60
	lastDay      = 2958465 // 9999-12-31
)

func (s style) moment(stored []byte, days float64, from1904 bool) grid.Cell {
	noDay := grid.Cell{Text: stored, Broken: "the cell is formatted as a date, and there is no such day"}
	if days < 0 || days >= lastDay+1 {
		return noDay
	}
	millis := int64(math.Round(days * millisPerDay))
	epoch, day := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC), millis/millisPerDay
	switch {
	// A time that is as large as a recent date has that date, though its format hides it.
	case s.clock && day < 10_000:
		seconds := (millis + 500) / 1000
		return written(fmt.Appendf(stored[:0], "%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60))
	case from1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case day == 0 || day == falseLeapDay:
		return noDay
	case day < falseLeapDay:
		day++
	}
	layout := "2006-01-02T15:04:05.999"
	if millis%millisPerDay == 0 {
		layout = time.DateOnly
	}
	return written(epoch.AddDate(0, 0, int(day)).Add(time.Duration(millis%millisPerDay)*time.Millisecond).AppendFormat(stored[:0], layout))
}
