package inbound

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/server/store"
)

const (
	messageLength = 220
	// notifyPatience is the longest that BW is kept waiting, since it holds the request's lock meanwhile.
	notifyPatience = 3 * time.Second
)

// The functions that Spile answers.
var (
	// Notify and ETLNotify declare only what is read. BW's other parameters are skipped, whatever their types.
	Notify    = notification("RSB_API_OHS_3RDPARTY_NOTIFY")
	ETLNotify = notification("RSB_API_OHS_ETL_NOTIFY")

	// StartPipeline queues a run, or finds the one that its caller key has started.
	StartPipeline = aboutRun("Z_SPILE_PIPELINE_START", "Start a pipeline",
		rfc.Parameter{Name: "CALLER_KEY", Direction: rfc.Import, Type: abap.NewChar(64)},
		rfc.Parameter{Name: "RUN_ID", Direction: rfc.Export, Type: counter})

	// PipelineResult says how a run stands.
	PipelineResult = aboutRun("Z_SPILE_PIPELINE_RESULT", "Report on a run",
		rfc.Parameter{Name: "RUN_ID", Direction: rfc.Import, Type: counter})
)

// Refused is the STATE of a call that will never succeed as it is. The others are those of a run, in upper case.
const Refused = "REFUSED"

// counter is text, which every release has and whose width need not match.
var counter = abap.NewNumc(19)

func notification(name string) *rfc.Function {
	return &rfc.Function{Name: name, Text: "Announce an Open Hub request", Parameters: []rfc.Parameter{
		{Name: "OHDEST", Direction: rfc.Import, Type: abap.NewChar(30)},
		{Name: "RETURN", Direction: rfc.Export, Type: rfc.BAPIRET2},
	}}
}

func aboutRun(name, text string, own ...rfc.Parameter) *rfc.Function {
	parameters := append([]rfc.Parameter{{Name: "PIPELINE", Direction: rfc.Import, Type: abap.NewChar(63)}}, own...)
	return &rfc.Function{Name: name, Text: text, Parameters: append(parameters,
		rfc.Parameter{Name: "STATE", Direction: rfc.Export, Type: abap.NewChar(10)},
		rfc.Parameter{Name: "ROWS_WRITTEN", Direction: rfc.Export, Type: counter},
		rfc.Parameter{Name: "ROWS_REJECTED", Direction: rfc.Export, Type: counter},
		rfc.Parameter{Name: "RUN_MESSAGE", Direction: rfc.Export, Type: abap.NewChar(messageLength)},
	)}
}

// caller is whoever calls on behalf of a connection's system.
type caller struct {
	service    *service.Service
	log        *slog.Logger
	connection string
	principal  auth.Principal
}

// notify does not fail for a fault of Spile's, which would turn a good request red. A schedule makes up for it.
func (c caller) notify(ctx context.Context, input abap.Struct) (rfc.Reply, error) {
	// A shutdown does not cut it short, since BW notifies only once.
	ctx, cancel := context.WithTimeout(auth.With(context.WithoutCancel(ctx), c.principal), notifyPatience)
	defer cancel()
	object := connector.Object{Kind: "openhub", Name: strings.TrimSpace(input.Text("OHDEST"))}
	if err := c.service.Notify(ctx, c.connection, object); isRefusal(err) && !errors.Is(err, store.ErrNotFound) {
		return rfc.Reply{}, fault(c.log, err)
	} else if err != nil {
		c.log.Error("A notification woke no pipeline; its request waits for the next run", "object", object.String(), "error", err)
	}
	return rfc.Reply{}, nil
}

func (c caller) start(ctx context.Context, input abap.Struct) (rfc.Reply, error) {
	return c.report(c.service.StartInbound(auth.With(ctx, c.principal), c.connection, pipelineOf(input), input.Text("CALLER_KEY")))
}

func (c caller) result(ctx context.Context, input abap.Struct) (rfc.Reply, error) {
	id, err := strconv.ParseInt(input.Text("RUN_ID"), 10, 64)
	if err != nil {
		return c.report(api.Run{}, connector.Invalid("RUN_ID must be the number that %s returned", StartPipeline.Name))
	}
	return c.report(c.service.InboundRun(auth.With(ctx, c.principal), c.connection, pipelineOf(input), id))
}

func pipelineOf(input abap.Struct) string { return strings.TrimSpace(input.Text("PIPELINE")) }

// isRefusal tells what the caller must put right from what may pass.
func isRefusal(err error) bool {
	if err == nil {
		return false
	}
	status := service.Problem(err).Status
	return status < http.StatusInternalServerError && status != http.StatusRequestTimeout
}

func (c caller) report(run api.Run, err error) (rfc.Reply, error) {
	switch {
	case errors.Is(err, store.ErrConflict):
		// The reason for a pause can quote a row.
		return refuse("the pipeline or one of its connections is paused, or too many of its runs are waiting; see its page in Spile"), nil
	case isRefusal(err):
		return refuse(service.Problem(err).Detail), nil
	case err != nil:
		return rfc.Reply{}, fault(c.log, err)
	}
	number := func(n int64) abap.Scalar { return abap.Scalar(fmt.Sprintf("%0*d", counter.Length, n)) }
	output := abap.Struct{
		"RUN_ID": number(run.ID), "STATE": abap.Scalar(strings.ToUpper(string(run.Status))), "RUN_MESSAGE": abap.Scalar(summary(run)),
	}
	if receipt := run.Receipt; receipt != nil {
		output["ROWS_WRITTEN"], output["ROWS_REJECTED"] = number(receipt.Written), number(receipt.Rejected)
	}
	return rfc.Reply{Output: output}, nil
}

func refuse(reason string) rfc.Reply {
	// A reason may quote the caller, and half of the field holds any characters.
	if abap.UTF16Len(reason) > messageLength {
		reason = fmt.Sprintf("%.*s", messageLength/2, reason)
	}
	return rfc.Reply{Output: abap.Struct{"STATE": abap.Scalar(Refused), "RUN_MESSAGE": abap.Scalar(reason)}}
}

// summary leaves out a failure's own text, which can quote keys and values.
func summary(run api.Run) string {
	subject := fmt.Sprintf("Run %d of pipeline %s", run.ID, run.Pipeline)
	switch {
	case run.Status == api.RunFailed && run.Failure != nil && run.Failure.Origin != "":
		return subject + " failed (origin: " + run.Failure.Origin + "); its page in Spile says why"
	case run.Status == api.RunFailed:
		return subject + " failed; its page in Spile says why"
	case run.Status == api.RunSucceeded && run.Receipt != nil:
		return fmt.Sprintf("%s succeeded; rows written: %d, rejected: %d", subject, run.Receipt.Written, run.Receipt.Rejected)
	}
	return subject + " is " + string(run.Status)
}
