// Package st runs SAP's Simple Transformations: templates that turn ABAP values into XML and back.
//
// [Parse] checks a template, [Template.Bind] compiles it for the types of its roots, and the
// [Program] then writes and reads any number of documents. [Template.BindRows] compiles it for header
// and item rows in batch columns. docs/messages.md lists the supported subset.
package st

import (
	"errors"
	"fmt"
)

// The limits on templates and documents.
const (
	// MaxTemplate is the most bytes of a template.
	MaxTemplate = 1 << 20
	// MaxDocument is the most bytes of a document that is read.
	MaxDocument = 256 << 20
	// MaxDepth is how deep elements, calls of subtemplates and brackets in a condition may be nested.
	MaxDepth      = 64
	maxAttributes = 256
	// maxSteps bounds a template with all its subtemplates written out.
	maxSteps = 100_000
)

// The errors that ABAP raises as CX_ST_SWITCH_NO_CASE and CX_ST_COND_CHECK_FAIL.
var (
	ErrNoCase = errors.New("no case of tt:switch applies")
	ErrCheck  = errors.New("the check of a tt:cond fails")
)

// Position is a place in a template or document. Both numbers count from 1.
type Position struct{ Line, Column int }

func (p Position) String() string { return fmt.Sprintf("line %d, column %d", p.Line, p.Column) }

func (p Position) errorf(format string, args ...any) error {
	return &Error{Template: p, Err: fmt.Errorf(format, args...)}
}

// Error is a fault with its place in the template, in the document that is read, or in both.
type Error struct {
	Template, Document Position
	Err                error
}

func (e *Error) Error() string {
	switch {
	case e.Document == Position{}:
		return fmt.Sprintf("template %s: %v", e.Template, e.Err)
	case e.Template == Position{}:
		return fmt.Sprintf("document %s: %v", e.Document, e.Err)
	}
	return fmt.Sprintf("document %s: %v (template %s)", e.Document, e.Err, e.Template)
}

func (e *Error) Unwrap() error { return e.Err }

// ValueError is a value that XML cannot hold.
type ValueError struct {
	// Node is the value's address, such as ITEMS.TEXT.
	Node string
	Err  error
}

func (e *ValueError) Error() string { return fmt.Sprintf("%s: %v", e.Node, e.Err) }

func (e *ValueError) Unwrap() error { return e.Err }
