package rest

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/service"
)

const problemType = "application/problem+json"

// maxInputFaults bounds the faults that one reply lists.
const maxInputFaults = 10

// problem is an [api.Problem] as huma sends it.
type problem struct{ api.Problem }

func (p *problem) GetStatus() int            { return p.Status }
func (p *problem) ContentType(string) string { return problemType }

// Huma has no other way to choose the form of its own errors.
func init() { huma.NewError = inputProblem }

// inputProblem words huma's refusal of a request. It leaves out the values that huma would echo,
// since they can hold passwords.
func inputProblem(status int, message string, errs ...error) huma.StatusError {
	var faults []string
	var field string
	for _, err := range errs[:min(len(errs), maxInputFaults)] {
		detail, ok := errors.AsType[*huma.ErrorDetail](err)
		if !ok {
			faults = append(faults, err.Error())
			continue
		}
		faults = append(faults, detail.Location+": "+detail.Message)
		if len(errs) == 1 {
			_, field, _ = strings.Cut(detail.Location, ".")
		}
	}
	if len(faults) > 0 {
		message = strings.Join(faults, "; ")
	}
	refusal := service.NewProblem(status, message, "See "+ReferencePath+".")
	refusal.Field = field
	return &problem{*refusal}
}

// report returns what a caller is told of an error, and logs those that are Spile's own fault.
func report(ctx context.Context, log *slog.Logger, operation string, err error) *api.Problem {
	told := service.Problem(err)
	service.RecordDenial(ctx, told)
	if told.Status == http.StatusInternalServerError {
		log.ErrorContext(ctx, "An API call failed", "operation", operation, "error", err)
	}
	return told
}

func writeProblem(w http.ResponseWriter, p *api.Problem) {
	w.Header().Set("Content-Type", problemType)
	if p.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", auth.RetryAfter)
	}
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // The caller has gone if this fails.
}
