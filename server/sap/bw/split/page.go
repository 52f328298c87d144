package split

// Page is one answer: rows of cells in SAP's internal text, without trailing blanks.
type Page struct {
	// Cut means that SAP has, or may have, more rows for the selection.
	Cut bool
	// Partial means that a row of a cut answer may lack part of its sums.
	Partial bool

	width int
	text  []byte
	cells [][2]int32
}

// NewPage returns an empty page of so many columns.
func NewPage(width int) *Page { return &Page{width: width} }

// Len returns the number of rows.
func (p *Page) Len() int { return len(p.cells) / p.width }

// AddRow adds a row whose cells are not set, and returns its position.
func (p *Page) AddRow() int {
	for range p.width {
		p.cells = append(p.cells, [2]int32{-1, -1})
	}
	return p.Len() - 1
}

// Set copies a value into a cell.
func (p *Page) Set(row, column int, value []byte) {
	p.cells[row*p.width+column] = [2]int32{int32(len(p.text)), int32(len(p.text) + len(value))}
	p.text = append(p.text, value...)
}

// IsSet reports whether a cell has been given a value.
func (p *Page) IsSet(row, column int) bool { return p.cells[row*p.width+column][0] >= 0 }

// Cell returns the value of a cell that is set.
func (p *Page) Cell(row, column int) []byte {
	cell := p.cells[row*p.width+column]
	return p.text[cell[0]:cell[1]:cell[1]]
}

// Keep drops all rows but those at the given positions, which must rise.
func (p *Page) Keep(rows []int) {
	for to, from := range rows {
		copy(p.cells[to*p.width:], p.cells[from*p.width:(from+1)*p.width])
	}
	p.cells = p.cells[:len(rows)*p.width]
}
