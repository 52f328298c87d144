package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/jobs"
	"github.com/spile-hq/spile/server/store"
)

// NewProblem returns a problem with an HTTP status.
func NewProblem(status int, detail, advice string) *api.Problem {
	return &api.Problem{Status: status, Title: http.StatusText(status), Failure: api.Failure{Detail: detail, Advice: advice}}
}

// Problem returns what a caller is told of an error. A status of 500 hides the error's text, so
// the caller of this function logs it.
func Problem(err error) *api.Problem {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		told := *problem
		told.Detail = err.Error()
		return &told
	}
	explained, classified := errors.AsType[*connector.Error](err)
	switch {
	case errors.Is(err, auth.ErrRefused):
		return NewProblem(http.StatusUnauthorized, err.Error(), "Send a valid API token as Authorization: Bearer.")
	case errors.Is(err, store.ErrNotFound):
		return NewProblem(http.StatusNotFound, err.Error(), "Check the name. It may have been deleted.")
	case errors.Is(err, store.ErrConflict):
		return NewProblem(http.StatusConflict, err.Error(), api.Failure{}.NextStep())
	case errors.Is(err, context.Canceled):
		return NewProblem(http.StatusRequestTimeout, "the request was given up", "")
	case classified:
		problem := NewProblem(statusOf(explained), "", "")
		problem.Failure = jobs.Failure(err)
		return problem
	case store.Unreachable(err):
		return blamed(connector.InSpile, NewProblem(http.StatusServiceUnavailable, "Spile cannot reach its database", "Try again in a moment."))
	}
	return blamed(connector.InSpile, NewProblem(http.StatusInternalServerError, "Spile has a fault", "The server's log has the details."))
}

func statusOf(err *connector.Error) int {
	switch {
	case err.NotFound:
		return http.StatusNotFound
	case errors.Is(err, connector.ErrFreeQuery):
		return http.StatusForbidden
	case err.Origin == connector.InSettings, err.Origin == connector.InData:
		return http.StatusUnprocessableEntity
	case err.Origin == connector.InSpile:
		return http.StatusInternalServerError
	}
	return http.StatusBadGateway
}

func blamed(origin connector.Origin, problem *api.Problem) *api.Problem {
	problem.Origin = string(origin)
	return problem
}

// invalid refuses one input.
func invalid(field, format string, args ...any) error {
	return at(field, connector.Invalid(format, args...))
}

// at names the input that an error in the settings is about. Other errors pass as they are.
func at(field string, err error) error {
	if explained, ok := errors.AsType[*connector.Error](err); !ok || explained.Origin != connector.InSettings {
		return err
	}
	problem := Problem(err)
	problem.Field = field
	return problem
}

func timedOut(connection string) error {
	return blamed(connector.InSource, NewProblem(http.StatusGatewayTimeout,
		fmt.Sprintf("connection %s gave no answer within %v", connection, patience),
		"Test the connection. A condition on fields without an index can also take this long."))
}
