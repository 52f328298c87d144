package database

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
)

// maxParameters is what every database takes in one statement, and Oracle in one list.
const maxParameters = 1000

var (
	// plainNumber fits every database's widest decimal.
	plainNumber = regexp.MustCompile(`^-?\d{1,20}(\.\d{1,18})?$`)
	// plainText exists in every character set, and is not the empty text that Oracle takes for null.
	plainText = regexp.MustCompile(`^[ -~]+$`)

	opposites = map[filter.Op]filter.Op{
		filter.Equal: filter.NotEqual, filter.NotEqual: filter.Equal, filter.Less: filter.GreaterOrEqual,
		filter.GreaterOrEqual: filter.Less, filter.Greater: filter.LessOrEqual, filter.LessOrEqual: filter.Greater,
	}
	notIf = map[bool]string{true: "NOT "}
)

// conditions is a WHERE clause: terms that must all hold, and their parameters.
type conditions struct {
	*Dialect
	relation *relation
	terms    []string
	args     []string
}

// push takes the parts of a filter that the database applies exactly, and returns the rest.
func (c *conditions) push(where filter.Expr) filter.Expr {
	var residual []filter.Expr
	for _, part := range filter.Conjuncts(where) {
		if !c.add(func() (string, bool) { return c.render(part, false) }) {
			residual = append(residual, part)
		}
		c.add(func() (string, bool) { return c.narrow(part) })
	}
	return filter.All(residual)
}

func (c *conditions) add(render func() (string, bool)) bool {
	before := len(c.args)
	term, ok := render()
	if !ok || len(c.args) > maxParameters {
		c.args = c.args[:before]
		return false
	}
	c.terms = append(c.terms, term)
	return true
}

// narrow lets an index find the candidates for an equality of text. A collation only adds to them.
func (c *conditions) narrow(expr filter.Expr) (string, bool) {
	in, ok := expr.(filter.In)
	if compare, is := expr.(filter.Compare); is && compare.Op == filter.Equal {
		in, ok = filter.In{Field: compare.Field, Values: []string{compare.Value}}, true
	}
	if !ok || len(in.Values) == 0 || slices.ContainsFunc(in.Values, func(value string) bool { return !plainText.MatchString(value) }) {
		return "", false
	}
	column := c.column(in.Field)
	list, ok := c.bind(&Column{Field: column.Field}, in.Values...)
	return c.Quote(column.Name) + " IN (" + list + ")", ok && column.Collated
}

func (c *conditions) column(name string) *Column {
	return &c.relation.columns[c.relation.Schema.Index(name)]
}

// render moves negations to the comparisons, where a value that is read as null can fail both ways.
func (c *conditions) render(expr filter.Expr, negated bool) (string, bool) {
	switch e := expr.(type) {
	case filter.Not:
		return c.render(e.Expr, !negated)
	case filter.And:
		return c.series(e, negated, !negated)
	case filter.Or:
		return c.series(e, negated, negated)
	}
	column := c.column(filter.Fields(expr)[0])
	term, ok := c.test(expr, column, negated)
	_, asksForNull := expr.(filter.IsNull)
	switch unset := c.spell(column.Unset, column); {
	case unset == "":
	case asksForNull && !negated:
		term = "(" + term + " OR " + unset + ")"
	default:
		term = "(" + term + " AND NOT (" + unset + "))"
	}
	return term, ok
}

func (c *conditions) series(parts []filter.Expr, negated, all bool) (string, bool) {
	terms, joint := make([]string, len(parts)), " OR "
	if all {
		joint = " AND "
	}
	for i, part := range parts {
		var ok bool
		if terms[i], ok = c.render(part, negated); !ok {
			return "", false
		}
	}
	return "(" + strings.Join(terms, joint) + ")", len(parts) > 0
}

func (c *conditions) test(expr filter.Expr, column *Column, negated bool) (string, bool) {
	operand := c.spell(column.Operand, column)
	var values string
	var ok bool
	switch e := expr.(type) {
	case filter.IsNull:
		return c.Quote(column.Name) + " IS " + notIf[negated] + "NULL", operand != "" || column.Collated
	case filter.Compare:
		if negated {
			e.Op = opposites[e.Op]
		}
		values, ok = c.bind(column, e.Value)
		values = string(e.Op) + " " + values
	case filter.In:
		values, ok = c.bind(column, e.Values...)
		values = notIf[negated] + "IN (" + values + ")"
	case filter.Like:
		values, ok = c.bind(column, e.Pattern)
		values, ok = notIf[negated]+"LIKE "+values, ok && c.ExactText && column.Kind == batch.Text
	}
	return operand + " " + values, ok && operand != ""
}

// bind adds parameters and returns their list. It fails for a value that a database might change.
func (c *conditions) bind(column *Column, values ...string) (string, bool) {
	list := make([]string, len(values))
	for i, value := range values {
		switch column.Kind {
		case batch.Timestamp:
			instant, err := time.Parse(time.RFC3339Nano, value)
			if err != nil || instant.Nanosecond()%1000 != 0 || instant.Year() < 1 {
				return "", false
			}
			value = instant.UTC().Format("2006-01-02 15:04:05.000000")
		case batch.DecimalText:
			if !plainNumber.MatchString(value) {
				return "", false
			}
		default:
			if strings.ContainsRune(value, 0) {
				return "", false
			}
		}
		c.args = append(c.args, value)
		list[i] = strings.Replace(cmp.Or(column.Parameter, "?"), "?", c.Placeholder(len(c.args)), 1)
	}
	return strings.Join(list, ", "), len(values) > 0
}
