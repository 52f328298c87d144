package spool

import (
	"fmt"

	"github.com/spile-hq/spile/server/connector"
)

// Fault explains a failure of the disk during some work with a spool. It returns nil for nil.
func Fault(work string, err error) error {
	if err == nil {
		return nil
	}
	return &connector.Error{
		Origin: connector.InSpile, Err: fmt.Errorf("%s: %w", work, err),
		Advice: "The folder work in Spile's data folder needs room for a whole load.",
	}
}
