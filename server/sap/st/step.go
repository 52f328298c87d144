package st

type stepKind int

const (
	elementStep stepKind = iota
	attributeStep
	textStep
	valueStep
	// writeStep writes a parameter, which a document cannot set.
	writeStep
	loopStep
	condStep
	switchStep
	groupStep
	skipStep
	emptyStep
)

// step is an instruction that is bound to data. Subtemplates are written out in place, so every
// address is known before the first document.
type step struct {
	kind stepKind
	at   Position
	body []*step

	// name is that of an element or attribute, or of the elements to skip.
	name     name
	fixed    []attribute
	declared []namespace
	lax      bool
	// extensible elements pass over children that the template does not name.
	extensible bool
	known      []name

	// text is a literal text. For a value it is the literal that follows, at which reading stops.
	text string
	// node is a value, or the table of a loop.
	node    *node
	mapping *mapping
	// row is a loop's current row.
	row *node

	*guard
	// count is how many elements to skip, or one of the constants below.
	count int
}

const (
	skipAny  = -1
	skipRest = -2
)

// guard holds the conditions of a tt:cond.
type guard struct {
	// write is never if the case is not written.
	write *test
	// unconditional cases are the default of a switch that is written.
	unconditional bool
	readable      bool
	assigned      []assignment
	check         *test
	// frequency is 1, ? or *.
	frequency string
}

// mapping is a bound map attribute.
type mapping struct {
	numeric         bool
	outward, inward []replacement
}

type replacement struct{ value, text []byte }

// each visits the steps that belong to the same element: it does not enter elements or attributes.
func each(steps []*step, visit func(*step)) {
	for _, s := range steps {
		if visit(s); s.kind != elementStep && s.kind != attributeStep {
			each(s.body, visit)
		}
	}
}
