package connector

import (
	"errors"
	"fmt"

	"github.com/spile-hq/spile/api"
)

// Origin says whose fault an error is.
type Origin string

// The origins of errors. One that quotes a value of a row must be InData, so that it is withheld
// where a step masks or hashes.
const (
	InSource      Origin = "source"
	InNetwork     Origin = "network"
	InDestination Origin = "destination"
	InSettings    Origin = "settings"
	InData        Origin = "data"
	InSpile       Origin = "spile"
)

// Error is a failure with what a person, or the queue, needs to act on it.
type Error struct {
	Origin Origin
	Err    error
	// Advice says what to do next.
	Advice string
	// Passing means that trying again later may help.
	Passing bool
	// NotFound means that the object does not exist.
	NotFound bool
	// RefusedLogon names the connection whose credentials were refused. All its use must pause.
	RefusedLogon string
	// Pause means that the pipeline must not run again until a person has looked.
	Pause bool
	// SchemaChanged means that a run with api.RunOptions.AcceptSchema would go on.
	SchemaChanged bool
	// MassDeletion means that a run with api.RunOptions.AcceptDeletes would go on.
	MassDeletion bool
	// Choices are the ways out that a person can pick in one step.
	Choices []Choice
	// Answers are what a person can say, in api.RunOptions.Answer, about a commit that only they can settle.
	Answers []api.Answer
}

// Choice is a change of settings that resolves an error.
type Choice struct {
	Label string
	// Amounts, if set, is the value for the pipeline's amounts setting.
	Amounts string
	// BadValues, if set, is the value for the pipeline's bad_values setting.
	BadValues string
	// Options are source options to set.
	Options Options
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Invalid returns an error in the user's settings.
func Invalid(format string, args ...any) *Error {
	return &Error{Origin: InSettings, Err: fmt.Errorf(format, args...)}
}

// NoData refuses to read an object that has no rows; see [Description.NoData].
func NoData(object Object, why string) *Error {
	return &Error{Origin: InSettings, Err: fmt.Errorf("%s has no rows to read", object), Advice: why}
}

// Explain returns err's whole text with the classification found in its chain. An error that has
// none is given the fallback origin.
func Explain(err error, fallback Origin) *Error {
	explained := Error{Origin: fallback}
	if inner, ok := errors.AsType[*Error](err); ok {
		explained = *inner
	}
	explained.Err = err
	return &explained
}

// BlameSource is for a source that reads through a destination's connection, whose errors blame the
// destination. It returns nil for nil.
func BlameSource(err error) error {
	if err == nil {
		return nil
	}
	explained := Explain(err, InSource)
	if explained.Origin == InDestination {
		explained.Origin = InSource
	}
	return explained
}
