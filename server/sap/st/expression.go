package st

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// term is an operand as it is written.
type term struct {
	// kind is ref, var, or the type letter of a literal.
	kind string
	text string
}

func (t term) isLiteral() bool { return t.kind != "ref" && t.kind != "var" }

// expression is a condition as it is written.
type expression struct {
	// operator is and, or, not, a comparison, or a test such as initial or type-c.
	operator string
	parts    []*expression
	terms    []term
}

// pair is one entry of a map attribute.
type pair struct {
	values          []term
	texts           []string
	outward, inward bool
}

var (
	tokenPattern  = regexp.MustCompile(`^(?:'(?:[^']|'')*'|[<>!]=|[<>=(),]|[^\s'<>!=(),]+)`)
	numberPattern = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d{1,4})?$`)
)

const literalTypes = "c n d t p i f x string xstring"

// parser reads the small language of conditions and mappings. It keeps its first error, and then yields no more tokens.
type parser struct {
	tokens []string
	depth  int
	err    error
}

func parse[T any](text string, read func(*parser) T) (T, error) {
	p := &parser{}
	for text = strings.TrimSpace(text); text != "" && p.err == nil; text = strings.TrimSpace(text) {
		token := tokenPattern.FindString(text)
		if token == "" {
			p.fail(fmt.Errorf("cannot read %.20q", text))
			break
		}
		p.tokens, text = append(p.tokens, token), text[len(token):]
	}
	result := read(p)
	if len(p.tokens) > 0 {
		p.fail(fmt.Errorf("%.40q is not expected", p.tokens[0]))
	}
	return result, p.err
}

func (p *parser) fail(err error) {
	if p.tokens = nil; p.err == nil {
		p.err = err
	}
}

func (p *parser) next() string {
	if len(p.tokens) == 0 {
		p.fail(errors.New("it ends too early"))
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) accept(token string) bool {
	found := len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], token)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail(fmt.Errorf("%s is missing", token))
	}
}

// call returns the name of the function that comes next, in lower case, or "".
func (p *parser) call() string {
	if len(p.tokens) < 2 || p.tokens[1] != "(" {
		return ""
	}
	return strings.ToLower(p.tokens[0])
}

func unquote(token string) string {
	if !strings.HasPrefix(token, "'") {
		return token
	}
	return strings.ReplaceAll(token[1:len(token)-1], "''", "'")
}

func (p *parser) term() term {
	if function := p.call(); function != "" {
		if !among(function, literalTypes+" ref var") {
			p.fail(fmt.Errorf("%.40s() is not supported", p.tokens[0]))
		}
		p.next()
		p.expect("(")
		t := term{function, unquote(p.next())}
		p.expect(")")
		return t
	}
	switch token := p.next(); {
	case strings.HasPrefix(token, "'"):
		return term{"c", unquote(token)}
	case numberPattern.MatchString(token):
		return term{"p", token}
	case strings.ContainsAny(token, "<>=(),"):
		p.fail(fmt.Errorf("a name or a value is missing before %s", token))
		return term{}
	default:
		return term{"ref", token}
	}
}

func (p *parser) literal() term {
	t := p.term()
	if !t.isLiteral() {
		p.fail(fmt.Errorf("%.40s is no value: write text in single quotes", t.text))
	}
	return t
}

func parseLiteral(text string) (term, error) { return parse(text, (*parser).literal) }

// parseCondition also reads the comma lists of using and data, which mean "and".
func parseCondition(text string) (*expression, error) {
	return parse(text, func(p *parser) *expression { return p.joined(",", "and", p.alternatives) })
}

func (p *parser) joined(separator, operator string, part func() *expression) *expression {
	e := &expression{operator: operator, parts: []*expression{part()}}
	for p.accept(separator) {
		e.parts = append(e.parts, part())
	}
	if len(e.parts) == 1 {
		return e.parts[0]
	}
	return e
}

func (p *parser) alternatives() *expression {
	defer func() { p.depth-- }()
	if p.depth++; p.depth > MaxDepth {
		p.fail(fmt.Errorf("brackets are nested more than %d deep", MaxDepth))
	}
	return p.joined("or", "or", func() *expression { return p.joined("and", "and", p.simple) })
}

func (p *parser) simple() *expression {
	if p.accept("(") {
		defer p.expect(")")
		return p.alternatives()
	}
	function := p.call()
	letter, isTypeTest := strings.CutPrefix(function, "type-")
	switch {
	case function == "not":
		p.next()
		return &expression{operator: "not", parts: []*expression{p.simple()}}
	case among(function, "initial not-initial exist"), isTypeTest && among(letter, literalTypes):
		p.next()
		p.expect("(")
		defer p.expect(")")
		return &expression{operator: function, terms: []term{p.term()}}
	}
	left, operator := p.term(), p.next()
	if !among(operator, "= != < <= > >=") {
		p.fail(fmt.Errorf("a comparison is expected, not %.40q", operator))
	}
	return &expression{operator: operator, terms: []term{left, p.term()}}
}

func parseMapping(text string) ([]pair, error) {
	return parse(text, func(p *parser) []pair {
		pairs := []pair{p.pair()}
		for p.accept(",") {
			pairs = append(pairs, p.pair())
		}
		return pairs
	})
}

func (p *parser) pair() (entry pair) {
	valuesFirst := p.call() == "val"
	p.side(&entry)
	operator := p.next()
	p.side(&entry)
	entry.outward, entry.inward = operator == "=" || valuesFirst, operator == "=" || !valuesFirst
	if operator != "=" && operator != ">" || entry.outward && len(entry.texts) != 1 || entry.inward && len(entry.values) != 1 {
		p.fail(errors.New("write val(a) = xml('x'), val(a, b) > xml('x') or xml('x', 'y') > val(a)"))
	}
	return entry
}

func (p *parser) side(entry *pair) {
	isValues := p.accept("val")
	if !isValues {
		p.expect("xml")
	}
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		if t := p.literal(); isValues {
			entry.values = append(entry.values, t)
		} else {
			entry.texts = append(entry.texts, t.text)
		}
	}
	p.expect(")")
}
