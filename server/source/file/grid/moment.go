package grid

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/server/batch"
)

// order says which of a date's first two numbers is the day.
type order int

const (
	dayFirst order = iota
	monthFirst
)

var orderNames = [2]string{"dmy", "mdy"}

// moment is text in the shape of a date, perhaps with a time. There may be no such day.
type moment struct {
	year, month, day int // as with dayFirst
	// open means that day and month may be meant the other way round, and dotted that they hardly are.
	open, dotted, shortYear bool
	// ticks count from midnight UTC.
	ticks        int64
	timed, zoned bool
}

// initial is SAP's 00.00.0000, which means no date.
func (m moment) initial() bool { return m.year == 0 && m.month == 0 && m.day == 0 && m.ticks == 0 }

func (m moment) days(o order, firstYear int) (int32, bool) {
	if m.shortYear {
		m.year = firstYear + (m.year+100-firstYear%100)%100
	}
	if m.open && o == monthFirst {
		m.month, m.day = m.day, m.month
	}
	return batch.DaysOf(m.year, m.month, m.day)
}

// cursor is text that is used up from the front.
type cursor []byte

func (c *cursor) number() (value, digits int) {
	digits = min(countDigits(*c), 9)
	for _, digit := range (*c)[:digits] {
		value = value*10 + int(digit-'0')
	}
	*c = (*c)[digits:]
	return value, digits
}

func (c *cursor) take(text string) (found bool) {
	if found = len(*c) >= len(text) && strings.EqualFold(string((*c)[:len(text)]), text); found {
		*c = (*c)[len(text):]
	}
	return found
}

// skip returns the run of these characters that it passes.
func (c *cursor) skip(set string) (skipped []byte) {
	n := 0
	for n < len(*c) && strings.IndexByte(set, (*c)[n]) >= 0 {
		n++
	}
	skipped, *c = (*c)[:n], (*c)[n:]
	return skipped
}

var months = func() map[string]int {
	byName := map[string]int{}
	for i, names := range []string{
		"jan january januar jän jänner", "feb february februar", "mar march mär märz mrz", "apr april", "may mai", "jun june juni",
		"jul july juli", "aug august", "sep sept september", "oct october okt oktober", "nov november", "dec december dez dezember",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = i + 1
		}
	}
	return byName
}()

// named stands for the digits of a month that is given by its name.
const named = -1

func (c *cursor) datePart() (value, digits int) {
	if value, digits = c.number(); digits > 0 {
		return value, digits
	}
	rest := bytes.TrimLeftFunc(*c, unicode.IsLetter)
	if month := months[strings.ToLower(string((*c)[:len(*c)-len(rest)]))]; month > 0 {
		*c = rest
		return month, named
	}
	return 0, 0
}

const longestMoment = 48

// readMoment takes 2026-12-31, 31.12.2026, 12/31/26, 31-Dec-2026 and December 31, 2026, each with or without a time.
func readMoment(text []byte) (m moment, ok bool) {
	if len(text) > longestMoment || len(text) == 0 || !isDigit(text[0]) && !bytes.ContainsAny(text, "0123456789") {
		return m, false
	}
	const separators = "./-, "
	c := cursor(text)
	a, aDigits := c.datePart()
	before := c.skip(separators)
	b, bDigits := c.datePart()
	after := c.skip(separators)
	last, lastDigits := c.number()
	short := func(digits int) bool { return digits == 1 || digits == 2 }
	regular := len(before) > 0 && len(before) <= 2 && bytes.Equal(before, after) && before[0] != ' ' && before[0] != ','
	switch year := lastDigits == 4 || lastDigits == 2; {
	case aDigits == 4 && short(lastDigits) && (bDigits == named || short(bDigits) && regular):
		m = moment{year: a, month: b, day: last}
	case year && short(aDigits) && bDigits == named:
		m = moment{year: last, month: b, day: a, shortYear: lastDigits == 2}
	case year && aDigits == named && short(bDigits):
		m = moment{year: last, month: a, day: b, shortYear: lastDigits == 2}
	case year && short(aDigits) && short(bDigits) && regular:
		m = moment{year: last, month: b, day: a, shortYear: lastDigits == 2, open: true, dotted: before[0] == '.'}
	default:
		return m, false
	}
	if len(c) == 0 {
		return m, true
	}
	if len(c.skip("T, ")) == 0 {
		return m, false
	}
	if m.ticks, m.timed = c.clock(); !m.timed || len(c) == 0 {
		return m, m.timed
	}
	offset, ok := c.zone()
	m.ticks, m.zoned = m.ticks-offset, true
	return m, ok && len(c) == 0
}

const (
	ticksPerMinute = 60 * batch.TicksPerSecond
	ticksPerDay    = 24 * 60 * ticksPerMinute
)

// clock takes 9:30, 09:30:00.125 and 9:30 PM, and the blanks after them.
func (c *cursor) clock() (ticks int64, ok bool) {
	hour, hourDigits := c.number()
	if hourDigits == 0 || hourDigits > 2 || !c.take(":") {
		return 0, false
	}
	minute, minuteDigits := c.number()
	second, secondDigits := 0, 2
	if c.take(":") {
		second, secondDigits = c.number()
		if c.take(".") || c.take(",") {
			fraction, digits := c.number()
			for ; digits < 9; digits++ {
				fraction *= 10
			}
			if ticks = int64(fraction / 100); fraction%100 != 0 {
				return 0, false
			}
		}
	}
	c.skip(" ")
	if am := c.take("AM"); am || c.take("PM") {
		if hour < 1 || hour > 12 {
			return 0, false
		}
		if hour %= 12; !am {
			hour += 12
		}
		c.skip(" ")
	}
	ticks += int64(hour*60+minute)*ticksPerMinute + int64(second)*batch.TicksPerSecond
	return ticks, minuteDigits == 2 && secondDigits == 2 && minute < 60 && second < 60 && ticks <= ticksPerDay
}

func (c *cursor) zone() (offset int64, ok bool) {
	if c.take("Z") || c.take("UTC") {
		return 0, true
	}
	sign := c.skip("+-")
	hours, digits := c.number()
	minutes, minuteDigits := 0, 2
	if digits == 4 {
		hours, minutes, digits = hours/100, hours%100, 2
	} else if c.take(":") {
		minutes, minuteDigits = c.number()
	}
	if offset = int64(hours*60+minutes) * ticksPerMinute; string(sign) == "-" {
		offset = -offset
	}
	return offset, len(sign) == 1 && digits == 2 && minuteDigits == 2 && hours <= 18 && minutes < 60
}

// readTime takes a time of day in whole seconds.
func readTime(text []byte) (seconds int64, ok bool) {
	c := cursor(text)
	ticks, ok := c.clock()
	return ticks / batch.TicksPerSecond, ok && len(c) == 0 && ticks%batch.TicksPerSecond == 0
}

// isValue reports whether a cell holds a number or a date, as a name seldom does.
func (c *Cell) isValue() bool {
	var n number
	_, dated := readMoment(c.value())
	return dated || n.read(c, point) || n.read(c, comma)
}
