package grid

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format/typing"
)

// fit counts how a column's values go with one way of reading them.
type fit struct{ hits, misses, firstMiss int }

func (f *fit) count(hit bool, line int) bool {
	if hit {
		f.hits++
	} else if f.misses++; f.misses == 1 {
		f.firstMiss = line
	}
	return hit
}

func (f *fit) all() bool { return f.hits > 0 && f.misses == 0 }

// hopeless spares a column of text the work of trying its every value.
func (f *fit) hopeless() bool { return f.misses > 100 }

// example is the first value that raises a question.
type example struct {
	line int
	text string
}

func (e *example) keep(line int, text []byte) {
	if e.line == 0 {
		*e = example{line, string(text)}
	}
}

func (e example) in(column string) string {
	return fmt.Sprintf("line %d has %q in column %s", e.line, e.text, column)
}

// asNumbers is a column read with one mark.
type asNumbers struct {
	fit
	digits typing.Digits
	// sum serves only to recognise a total.
	sum float64
}

// evidence is what all the values of a column have shown.
type evidence struct {
	// declared keeps every reading in play.
	declared bool
	// filled counts all cells, and values those that are neither broken nor a word for null.
	filled, values int

	numbers  [2]asNumbers
	twoWays  example // a number under both marks, but not the same one
	codes    bool
	currency rune
	mixed    bool // currencies

	dates, times, bools fit
	possible            int    // dates that exist
	only                [2]int // those that do in one order alone
	swappable, century  example
	timed, zoned        int

	read [2]number
}

func (e *evidence) observe(cell *Cell, line int) {
	if cell.empty() {
		return
	}
	text := cell.value()
	if e.filled++; cell.Broken != "" || isNullWord(text) {
		return
	}
	e.values++
	if e.declared || !e.numbers[point].hopeless() || !e.numbers[comma].hopeless() {
		e.observeNumber(cell, line)
	}
	if e.declared || !e.dates.hopeless() {
		if m, ok := readMoment(text); e.dates.count(ok, line) {
			e.observeMoment(m, text, line)
		}
	}
	if e.times.misses == 0 {
		_, ok := readTime(text)
		// 1:20 may be a scale or a duration.
		e.times.count(ok && len(text) > len("1:20"), line)
	}
	if e.bools.misses == 0 {
		_, ok := readBool(text)
		e.bools.count(ok, line)
	}
}

func (e *evidence) observeNumber(cell *Cell, line int) {
	readings := 0
	for m := range e.numbers {
		as, n := &e.numbers[m], &e.read[m]
		if !as.count(n.read(cell, mark(m)), line) {
			continue
		}
		readings++
		as.digits.Add(n.plain)
		as.sum += n.approximate()
		if e.codes = e.codes || n.code; n.currency != 0 {
			e.mixed, e.currency = e.mixed || e.currency != 0 && e.currency != n.currency, n.currency
		}
	}
	if readings == 2 && !bytes.Equal(e.read[point].plain, e.read[comma].plain) {
		e.twoWays.keep(line, cell.value())
	}
}

func (n *number) approximate() float64 {
	value, _ := strconv.ParseFloat(string(n.plain), 64) // An infinite one matches no total.
	return value
}

// leapCentury starts two-digit years where it does not matter yet: each 29 February exists in it.
const leapCentury = 2000

func (e *evidence) observeMoment(m moment, text []byte, line int) {
	if m.initial() {
		e.possible++
		return
	}
	_, asDMY := m.days(dayFirst, leapCentury)
	_, asMDY := m.days(monthFirst, leapCentury)
	if asDMY || asMDY {
		e.possible++
	}
	switch {
	case !m.open || m.dotted:
	case asDMY && !asMDY:
		e.only[dayFirst]++
	case asMDY && !asDMY:
		e.only[monthFirst]++
	case asDMY && m.day != m.month:
		e.swappable.keep(line, text)
	}
	if m.shortYear {
		e.century.keep(line, text)
	}
	if m.timed {
		e.timed++
	}
	if m.zoned {
		e.zoned++
	}
}

// kind returns what all the values are. Any number is a Decimal here.
func (e *evidence) kind(marks []mark) batch.Kind {
	for _, m := range marks {
		if e.numbers[m].all() && !e.codes && !e.mixed {
			return batch.Decimal
		}
	}
	switch dates := e.dates.all() && e.possible*2 >= e.values; {
	case dates && e.timed == 0:
		return batch.Date
	case dates && (e.zoned == 0 || e.zoned == e.values):
		return batch.Timestamp
	case e.times.all():
		return batch.Time
	case e.bools.all():
		return batch.Bool
	}
	return batch.Text
}

// spoiler returns the line that keeps a column of mostly amounts or dates from being one, or 0.
func (e *evidence) spoiler() (line int, of string) {
	best := e.numbers[point]
	if e.numbers[comma].hits > best.hits {
		best = e.numbers[comma]
	}
	switch {
	case best.misses > 0 && best.hits >= best.misses && best.digits.Scale > 0 && !e.codes:
		return best.firstMiss, "number"
	case e.dates.misses > 0 && e.possible >= e.dates.misses:
		return e.dates.firstMiss, "date"
	}
	return 0, ""
}

// compareSum reports whether the cell is a number below numbers, and whether it is their sum.
func (e *evidence) compareSum(cell *Cell) (numeric, equal bool) {
	for m := range e.numbers {
		if as, n := &e.numbers[m], &e.read[m]; as.all() && !e.codes && n.read(cell, mark(m)) {
			numeric = true
			equal = equal || as.sum != 0 && math.Abs(as.sum-n.approximate()) <= 1e-7+1e-11*math.Abs(as.sum)
		}
	}
	return numeric, equal
}
