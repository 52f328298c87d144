package st

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
)

// operand is an elementary node, or else a literal.
type operand struct {
	node    *node
	literal term
}

func (o operand) isNumber() bool {
	if o.node == nil {
		return among(o.literal.kind, "p i f")
	}
	return isNumber(o.node.t)
}

func isNumber(t *abap.Type) bool {
	switch t.Kind {
	case abap.Packed, abap.Float, abap.Int1, abap.Int2, abap.Int4, abap.Int8, abap.DecFloat16, abap.DecFloat34:
		return true
	}
	return false
}

// test is a bound condition.
type test struct {
	operator string
	parts    []*test
	operands [2]operand
	numeric  bool
}

// The tests whose result the types decide.
var always, never = &test{operator: "and"}, &test{operator: "or"}

func constant(holds bool) *test {
	if holds {
		return always
	}
	return never
}

var kindsByLetter = map[string]abap.Kind{
	"c": abap.Char, "n": abap.Numc, "d": abap.Date, "t": abap.Time, "p": abap.Packed, "i": abap.Int4,
	"f": abap.Float, "x": abap.Raw, "string": abap.String, "xstring": abap.XString,
}

func (b *binder) operand(t term, e environment) (operand, error) {
	switch t.kind {
	case "ref":
		n, err := e.resolve(t.text)
		if err == nil {
			b.use(n)
		}
		return operand{node: n}, err
	case "var":
		if o, ok := e.parameters[strings.ToUpper(t.text)]; ok {
			return o, nil
		}
		return operand{}, fmt.Errorf("no tt:parameter here is named %s", t.text)
	}
	return operand{literal: t}, nil
}

// test stops at a part that the types decide, so that exist() can guard the rest.
func (b *binder) test(x *expression, e environment) (*test, error) {
	if x == nil {
		return always, nil
	}
	if err := b.spend(); err != nil {
		return nil, err
	}
	if len(x.terms) > 0 {
		return b.simpleTest(x, e)
	}
	t := &test{operator: x.operator}
	for _, part := range x.parts {
		bound, err := b.test(part, e)
		switch {
		case err != nil:
			return nil, err
		case x.operator == "not" && (bound == always || bound == never):
			return constant(bound == never), nil
		case x.operator == "and" && bound == never, x.operator == "or" && bound == always:
			return bound, nil
		case bound != always && bound != never:
			t.parts = append(t.parts, bound)
		}
	}
	if len(t.parts) == 0 {
		return constant(x.operator == "and"), nil
	}
	return t, nil
}

func (b *binder) simpleTest(x *expression, e environment) (_ *test, err error) {
	if letter, isTypeTest := strings.CutPrefix(x.operator, "type-"); isTypeTest || x.operator == "exist" {
		n, _ := e.resolve(x.terms[0].text)
		return constant(n != nil && (!isTypeTest || n.t.Kind == kindsByLetter[letter])), nil
	}
	t := &test{operator: x.operator}
	for i, written := range x.terms {
		if t.operands[i], err = b.operand(written, e); err != nil {
			return nil, err
		}
	}
	if len(x.terms) == 1 {
		return b.initialTest(t.operands[0], x.operator == "not-initial")
	}
	t.numeric = t.operands[0].isNumber() && t.operands[1].isNumber()
	for i, o := range t.operands {
		switch other := &t.operands[1-i]; {
		case o.node == nil:
		case !o.node.t.Kind.Elementary():
			return nil, fmt.Errorf("%s is no single value, so it cannot be compared", o.node.label)
		case other.node == nil:
			t.numeric = o.isNumber()
			if other.literal.text, err = comparand(o.node, other.literal); err != nil {
				return nil, err
			}
		case o.isNumber() != other.isNumber():
			return nil, fmt.Errorf("only one of %s and %s is a number", o.node.label, other.node.label)
		}
	}
	return t, nil
}

func (b *binder) initialTest(o operand, negated bool) (*test, error) {
	if o.node == nil {
		initial := isBlank(o.literal.text) || o.isNumber() && strings.Trim(o.literal.text, "-0.") == ""
		return constant(initial != negated), nil
	}
	t := &test{operator: "initial", operands: [2]operand{o}}
	if o.node.t.Kind == abap.Structure {
		t.operator = "and"
		for _, f := range o.node.t.Fields {
			child, err := o.node.child(f.Name)
			if err = cmp.Or(err, b.spend()); err != nil {
				return nil, err
			}
			b.use(child)
			part, err := b.initialTest(operand{node: child}, false)
			if err != nil {
				return nil, err
			}
			t.parts = append(t.parts, part)
		}
	}
	if negated {
		t = &test{operator: "not", parts: []*test{t}}
	}
	return t, nil
}

// comparand returns a literal in the form that a node's values have.
func comparand(n *node, literal term) (string, error) {
	switch text := strings.TrimSpace(literal.text); {
	case isNumber(n.t) && !numberPattern.MatchString(text):
		return "", fmt.Errorf("%s is a number, and %.40q is not", n.label, text)
	case isNumber(n.t):
		return text, nil
	case n.t.Kind == abap.Char, n.t.Kind == abap.String && literal.kind == "c":
		return strings.TrimRight(literal.text, " "), nil
	}
	value, err := n.t.Normalize(literal.text)
	return string(value), err
}

// assignments returns what a data attribute sets when a document is read.
func (t *test) assignments() ([]assignment, error) {
	switch left, right := t.operands[0], t.operands[1]; {
	case t.operator == "and":
		var all []assignment
		for _, part := range t.parts {
			more, err := part.assignments()
			if err != nil {
				return nil, err
			}
			all = append(all, more...)
		}
		return all, nil
	case t.operator == "initial":
		return []assignment{{left.node, nil}}, nil
	case t.operator == "=" && (left.node == nil) != (right.node == nil):
		n := cmp.Or(left.node, right.node)
		value, err := n.t.Normalize(left.literal.text + right.literal.text)
		return []assignment{{n, value}}, err
	}
	return nil, errors.New("only initial(node) and node = value are possible")
}

// assignment sets a node to a value, or to its initial one if that is nil.
type assignment struct {
	node  *node
	value abap.Value
}

// judge evaluates tests on data.
type judge struct {
	data    data
	scratch [2][]byte
}

func (j *judge) text(i int, o operand) []byte {
	if o.node == nil {
		j.scratch[i] = append(j.scratch[i][:0], o.literal.text...)
	} else {
		j.scratch[i] = j.data.appendScalar(j.scratch[i][:0], o.node)
	}
	return j.scratch[i]
}

func (j *judge) holds(t *test) bool {
	switch t.operator {
	case "and", "or":
		decisive := t.operator == "or"
		for _, part := range t.parts {
			if j.holds(part) == decisive {
				return decisive
			}
		}
		return !decisive
	case "not":
		return !j.holds(t.parts[0])
	case "initial":
		return j.isInitial(t.operands[0])
	}
	order := compare(j.text(0, t.operands[0]), j.text(1, t.operands[1]), t.numeric)
	if t.operator == "!=" {
		return order != 0
	}
	return strings.IndexByte(t.operator, "<=>"[order+1]) >= 0
}

func (j *judge) isInitial(o operand) bool {
	switch o.node.t.Kind {
	case abap.TableOf:
		return j.data.rows(o.node) == 0
	case abap.Char, abap.String, abap.XString, abap.UTCLong:
		return len(j.text(0, o)) == 0
	}
	return len(bytes.Trim(j.text(0, o), "-0.")) == 0
}

// compare orders two texts, as exact numbers if asked to.
func compare(a, b []byte, numeric bool) int {
	if !numeric {
		return bytes.Compare(a, b)
	}
	if bytes.ContainsAny(a, "eE") || bytes.ContainsAny(b, "eE") {
		x, _ := new(big.Rat).SetString(string(a))
		y, _ := new(big.Rat).SetString(string(b))
		if x != nil && y != nil {
			return x.Cmp(y)
		}
	}
	signA, wholeA, fractionA := splitNumber(a)
	signB, wholeB, fractionB := splitNumber(b)
	if signA != signB {
		return cmp.Compare(signA, signB)
	}
	return signA * cmp.Or(cmp.Compare(len(wholeA), len(wholeB)), bytes.Compare(wholeA, wholeB), bytes.Compare(fractionA, fractionB))
}

func splitNumber(text []byte) (sign int, whole, fraction []byte) {
	whole, fraction, _ = bytes.Cut(bytes.TrimLeft(text, "+-0"), []byte("."))
	switch fraction = bytes.TrimRight(fraction, "0"); {
	case len(whole)+len(fraction) == 0:
		return 0, nil, nil
	case text[0] == '-':
		return -1, whole, fraction
	}
	return 1, whole, fraction
}
