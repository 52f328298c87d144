package connector

import (
	"context"
	"errors"
)

// ErrFreeQuery refuses a query in a system's own language to someone who may not write one.
var ErrFreeQuery = errors.New("your role does not allow queries in SQL, which need the right to edit pipelines")

type freeQueryKey struct{}

// WithFreeQueries says whether the person for whom work is done may have queries of their own run.
// Work without a person is a saved pipeline's or the command line's, and may.
func WithFreeQueries(ctx context.Context, allowed bool) context.Context {
	return context.WithValue(ctx, freeQueryKey{}, allowed)
}

// CheckFreeQuery is called by a source before it sends such a query, if only to learn its columns.
func CheckFreeQuery(ctx context.Context) error {
	if allowed, said := ctx.Value(freeQueryKey{}).(bool); said && !allowed {
		return &Error{Origin: InSettings, Err: ErrFreeQuery, Advice: "Ask an admin."}
	}
	return nil
}
