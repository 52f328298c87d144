package odata

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/batch"
)

const (
	// maxHeld is the size at which part of a page is handed on before the page is known to be whole.
	maxHeld        = 2 * batch.TargetSize
	sizeCheckEvery = 32
)

// Page is one reply to a request for rows.
type Page struct {
	// Rows holds those that were not handed on early. The caller takes it over.
	Rows *batch.Batch
	// Next and Delta are links as the service wrote them, relative to Base where that is set.
	Next, Delta, Base string
	Count             *int64
}

// Decoder reads pages of JSON or Atom straight into columns. One goroutine uses it at a time.
type Decoder struct {
	schema *batch.Schema
	root   *member
	scanner

	page     Page
	overflow func(*batch.Batch) error
	// row counts the attempts at reading a row, and filled the columns that this one has a value for.
	row, filled int
}

// member is a property, a complex value or something to pass over.
type member struct {
	name string
	// column is -1 unless the member has one.
	column int
	decode decodeFunc
	// isText and isJSON say that the column takes any string, or any value, as it is.
	isText, isJSON bool
	isDate         bool
	// members is set for a complex value. It also comes to hold the names that are passed over.
	members map[string]*member
	// lead is the JSON before the value. first and next are the members that came in the last row,
	// which are nearly always those that come in this one.
	lead string
	// leadWords and leadMasks hold the first 16 bytes of lead.
	leadWords, leadMasks [2]uint64
	first, next          *member
	lastRow              int
}

// NewDecoder returns a decoder of the given properties. It passes over all others.
func NewDecoder(properties []Property) *Decoder {
	d := &Decoder{schema: &batch.Schema{}, root: &member{column: -1, members: map[string]*member{}}}
	for column, p := range properties {
		d.schema.Fields = append(d.schema.Fields, p.Field)
		m := d.root
		for name := range strings.SplitSeq(p.Name, "/") {
			if m.members == nil {
				m.members = map[string]*member{}
			}
			m = m.child(name)
		}
		m.column, m.decode = column, decoderFor(&p)
		m.isText, m.isJSON, m.isDate = p.SourceType == edmString, p.holdsJSON(), p.Kind == batch.Date
	}
	return d
}

func (m *member) child(name string) *member {
	child := m.members[name]
	if child == nil {
		child = &member{name: name, column: -1, lead: leadOf(name)}
		for i := range min(len(child.lead), 16) {
			child.leadWords[i/8] |= uint64(child.lead[i]) << (i % 8 * 8)
			child.leadMasks[i/8] |= 0xff << (i % 8 * 8)
		}
		// A row with ever new names must not grow the decoder without end.
		if len(m.members) < 2*maxProperties {
			m.members[name] = child
		}
	}
	return child
}

// Read decodes a page as it arrives. A large one goes to overflow in parts, so memory stays flat.
func (d *Decoder) Read(body io.Reader, overflow func(*batch.Batch) error) (Page, error) {
	d.page, d.overflow = Page{Rows: batch.New(d.schema)}, overflow
	d.reset(body)
	var start byte
	err := d.fill()
	if d.pos = len(d.window) - len(bytes.TrimPrefix(d.window, []byte("\ufeff"))); err == nil {
		err = d.whole(func() (err error) {
			start, err = d.peek()
			return err
		})
	}
	switch {
	case err != nil:
	case start == '<':
		err = d.readAtom(io.MultiReader(bytes.NewReader(d.window[d.pos:]), body))
	default:
		err = d.readJSON()
	}
	if err != nil {
		d.page.Rows.Release()
		return Page{}, err
	}
	return d.page, nil
}

func (d *Decoder) beginRow() { d.row, d.filled = d.row+1, 0 }

// claim refuses a second value for a member, which would shift its column against the others.
func (d *Decoder) claim(m *member) error {
	if m.lastRow == d.row {
		return repeated(m)
	}
	m.lastRow = d.row
	d.filled++
	return nil
}

func repeated(m *member) error { return malformed("a row holds %s twice", m.name) }

// store adds a value to a member's column. One that does not fit its type becomes a fault.
func (d *Decoder) store(m *member, text []byte) {
	column := &d.page.Rows.Columns[m.column]
	if bare := len(text) > 0 && text[0]-'!' < 0x5f && text[len(text)-1]-'!' < 0x5f; !bare && column.Type.Kind != batch.Text {
		if text = bytes.TrimSpace(text); len(text) == 0 {
			column.AppendNull()
			return
		}
	}
	if err := m.decode(column, text); err != nil {
		d.page.Rows.AppendFault(m.column, text, err.Error())
	}
}

// storeNull takes a property or a whole complex value.
func (d *Decoder) storeNull(m *member) error {
	for _, child := range m.members {
		if err := d.storeNull(child); err != nil {
			return err
		}
	}
	if m.column < 0 {
		return nil
	}
	d.page.Rows.Columns[m.column].AppendNull()
	return d.claim(m)
}

// endRow completes the row with the given index.
func (d *Decoder) endRow(index int) error {
	b := d.page.Rows
	if d.filled < len(b.Columns) {
		for i := range b.Columns {
			if b.Columns[i].Len() == index {
				b.AppendFault(i, nil, "$metadata declares this property, but the row lacks it")
			}
		}
	}
	if index%sizeCheckEvery != 0 || b.Size() < maxHeld {
		return nil
	}
	d.page.Rows = batch.New(d.schema)
	return d.overflow(b)
}

func (d *Decoder) setCount(text string) {
	if count, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil && count >= 0 {
		d.page.Count = &count
	}
}
