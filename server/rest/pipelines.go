package rest

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
)

type pipelineSettings struct {
	Named
	Body api.PipelineInput
}

type deletion struct {
	Named
	Terminate bool `query:"terminate" doc:"End its subscription in the source first."`
}

func pipelineOperations(r routes) {
	reply(r, operation("list-pipelines", http.MethodGet, "/pipelines", "List pipelines", ""),
		func(ctx context.Context, in *api.PipelineQuery) (api.Page[api.Pipeline], error) {
			return r.svc.Pipelines(ctx, *in)
		})
	reply(r, operation("get-pipeline", http.MethodGet, "/pipelines/{name}", "Get a pipeline", ""),
		func(ctx context.Context, in *Named) (api.Pipeline, error) {
			return r.svc.Pipeline(ctx, in.Name)
		})
	reply(r, operation("save-pipeline", http.MethodPut, "/pipelines/{name}", "Add or change a pipeline",
		"A change names the revision it is based on, and fails with 409 if there is a newer one."),
		func(ctx context.Context, in *pipelineSettings) (api.Pipeline, error) {
			return r.svc.SavePipeline(ctx, in.Name, in.Body)
		})
	outputOperations(r)
	messageOperations(r)
	mappingOperations(r)
	reply(r, operation("propose-pipelines", http.MethodPost, "/proposals", "Propose pipelines for several objects",
		"Describes each object and proposes its name, target, mode and key. Nothing is saved."),
		func(ctx context.Context, in *withBody[api.ProposalRequest]) (api.Proposals, error) {
			return r.svc.ProposeMany(ctx, in.Body)
		})
	act(r, operation("add-pipelines", http.MethodPost, "/pipelines", "Add several pipelines",
		"All are added or none. Fails with 409 if one of the names is taken."),
		func(ctx context.Context, in *withBody[api.NewPipelines]) error {
			return r.svc.AddPipelines(ctx, in.Body)
		})
	act(r, operation("delete-pipeline", http.MethodDelete, "/pipelines/{name}", "Delete a pipeline",
		"Its runs go with it, and what they wrote stays. Fails with 409 while a run is queued or running."),
		func(ctx context.Context, in *deletion) error {
			return r.svc.DeletePipeline(ctx, in.Name, in.Terminate)
		})
	reply(r, operation("get-subscription", http.MethodGet, "/pipelines/{name}/subscription", "Get a pipeline's subscription",
		"Asks the source, and changes nothing there. Fails with 404 for a pipeline that needs none."),
		func(ctx context.Context, in *Named) (api.Subscription, error) {
			return r.svc.Subscription(ctx, in.Name)
		})
	act(r, operation("terminate-subscription", http.MethodDelete, "/pipelines/{name}/subscription", "Terminate a pipeline's subscription",
		"The source drops the changes it has collected, and the pipeline pauses until it is re-initialised. Fails with 409 while a run is queued or running."),
		func(ctx context.Context, in *Named) error {
			return r.svc.TerminateSubscription(ctx, in.Name)
		})
	act(r, operation("resume-pipeline", http.MethodPost, "/pipelines/{name}/resume", "Resume a paused pipeline", ""),
		func(ctx context.Context, in *Named) error {
			return r.svc.ResumePipeline(ctx, in.Name)
		})
}

type startInput struct {
	Named
	Repeatable
	Body *api.RunOptions
}

type logQuery struct {
	Numbered
	api.Paging
}

type fileQuery struct {
	Numbered
	Path string `query:"path" required:"true" doc:"The path of a file on the run's receipt."`
}

func runOperations(r routes) {
	rejectedOperations(r)
	reply(r, accepted(operation("start-run", http.MethodPost, "/pipelines/{name}/runs", "Start a run",
		"Runs of one pipeline never overlap. Options that answer the pipeline's pause lift it.")),
		func(ctx context.Context, in *startInput) (api.Run, error) {
			return r.svc.StartRun(ctx, in.Name, in.Key, *cmp.Or(in.Body, &api.RunOptions{}))
		})
	reply(r, operation("list-runs", http.MethodGet, "/runs", "List runs", "The newest come first."),
		func(ctx context.Context, in *api.RunQuery) (api.Page[api.Run], error) {
			return r.svc.Runs(ctx, *in)
		})
	reply(r, operation("get-run", http.MethodGet, "/runs/{id}", "Get a run with its progress and receipt", ""),
		func(ctx context.Context, in *Numbered) (api.Run, error) {
			return r.svc.Run(ctx, in.ID)
		})
	reply(r, accepted(operation("cancel-run", http.MethodPost, "/runs/{id}/cancel", "Cancel a run", "")),
		func(ctx context.Context, in *Numbered) (api.Run, error) {
			return r.svc.CancelRun(ctx, in.ID)
		})
	reply(r, operation("get-run-log", http.MethodGet, "/runs/{id}/log", "Get a run's log",
		"The oldest line comes first. To follow a log, give the id of the last line seen as the cursor."),
		func(ctx context.Context, in *logQuery) (api.Page[api.LogLine], error) {
			return r.svc.RunLog(ctx, in.ID, in.Paging)
		})
	handle(r, givesFile(operation("download-file", http.MethodGet, "/runs/{id}/file", "Download a file of a run",
		"Takes Range requests. Fails with 404 once a later run has replaced the file.")),
		func(ctx context.Context, in *fileQuery) (*huma.StreamResponse, error) {
			content, file, err := r.svc.Download(ctx, in.ID, in.Path)
			if err != nil {
				return nil, err
			}
			return &huma.StreamResponse{Body: func(c huma.Context) {
				defer content.Close()
				request, w := humachi.Unwrap(c)
				w.Header().Set("Content-Type", "application/octet-stream")
				w.Header().Set("Content-Disposition", service.Attachment(file.Path))
				http.ServeContent(w, request, "", time.Time{}, content)
			}}, nil
		})
}
