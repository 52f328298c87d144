// Package console serves the web console. Its handlers read a form, call the service, and render a
// view or redirect.
package console

import (
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/static"
	"github.com/spile-hq/spile/views"
)

type console struct {
	service *service.Service
	auth    *auth.Auth
	log     *slog.Logger
}

// New returns the console's routes. They belong behind [auth.Auth.Session] and a check against
// cross-origin requests, which is why the forms carry no token of their own.
func New(svc *service.Service, a *auth.Auth, log *slog.Logger) http.Handler {
	c := &console{service: svc, auth: a, log: log}
	router := chi.NewRouter()
	router.Get(static.Prefix+"*", static.Handler().ServeHTTP)
	router.Get(signInURL, c.handle(c.signInShow))
	router.Post(signInURL, c.handle(c.signInSubmit))
	router.Get(auth.StartPath, c.handle(c.signInStart))
	router.Get(auth.CallbackPath, c.handle(c.signInFinish))
	router.Post(auth.SignOutPath, c.handle(c.signOut))

	private := router.With(requireSignIn)
	get := func(path string, h handler) { private.Get(path, c.handle(h)) }
	post := func(path string, h handler) { private.Post(path, c.handle(h)) }
	private.NotFound(c.handle(notFound))
	private.MethodNotAllowed(c.handle(notFound))

	get("/", c.overview)
	get(views.FlowsURL, c.flowShow)
	post(views.SnippetsURL, c.snippetsShow)

	get("/connections", c.connectionList)
	get(views.NewConnectionURL, c.connectionNew)
	post(views.NewConnectionURL, c.connectionCreate)
	get(views.ImportURL, c.connectionImportShow)
	post(views.ImportURL, c.connectionImport)
	get("/connections/{name}", c.connectionShow)
	get("/connections/{name}/edit", c.connectionEdit)
	post("/connections/{name}/edit", c.connectionUpdate)
	post("/connections/{name}/test", c.connectionTest)
	post("/connections/{name}/resume", c.connectionResume)
	post("/connections/{name}/refresh", c.catalogRefresh)
	post("/connections/{name}/delete", c.connectionDelete)

	get("/catalogue", c.catalog)
	get(views.UploadURL, c.uploadShow)
	private.Post(views.UploadURL, c.handleUpTo(maxUploadForm, c.uploadSubmit))
	get("/object", objectShow)
	get("/object/details", c.objectDetails)
	get("/object/sections", c.objectSections)
	get("/object/preview", c.objectPreview)
	get("/object/schema", c.objectSchema)
	post("/object/extract", c.objectExtract)

	get("/chain", c.chainShow)
	post("/chain/start", c.chainStart)
	get("/event", c.eventShow)
	post("/event", c.eventRaise)

	get("/function", c.functionShow)
	get("/function/schema", c.functionSchema)
	get("/function/code", c.functionCode)
	post("/function/call", c.functionCall)
	post("/function/download", c.functionDownload)

	get(views.ExportURL, c.configExport)
	get("/pipelines", c.pipelineList)
	get(views.NewPipelineURL, c.pipelineNew)
	post(views.NewPipelineURL, c.pipelineSave)
	get(views.NewPipelinesURL, c.pipelinesPropose)
	post(views.NewPipelinesURL, c.pipelinesAdd)
	get("/pipelines/{name}", c.pipelineShow)
	get("/pipelines/{name}/schema", c.pipelineSchema)
	get("/pipelines/{name}/versions", c.versionList)
	post("/pipelines/{name}/restore", c.versionRestore)
	get("/pipelines/{name}/edit", c.pipelineEdit)
	post("/pipelines/{name}/edit", c.pipelineSave)
	post("/pipelines/{name}/run", c.pipelineRun)
	post("/pipelines/{name}/resolve", c.pipelineResolve)
	post("/pipelines/{name}/resume", c.pipelineResume)
	post("/pipelines/{name}/schedule", c.scheduleSwitch)
	get("/pipelines/{name}/subscription", c.subscriptionShow)
	post("/pipelines/{name}/terminate", c.subscriptionTerminate)
	post("/pipelines/{name}/delete", c.pipelineDelete)
	post(views.MappingURL, c.mappingDraw)
	post(views.TemplateGenerateURL, c.templateGenerate)
	post(views.MessagesPreviewURL, c.messagesPreview)
	post(views.StepsEditURL, stepsEdit)
	post(views.StepsPreviewURL, c.stepsPreview)

	get("/runs", c.runList)
	get("/runs/{id:[0-9]+}", c.runShow)
	get("/runs/{id:[0-9]+}/log", c.runLog)
	get("/runs/{id:[0-9]+}/file", c.runFile)
	get("/runs/{id:[0-9]+}/rejected", c.rejectedFile)
	post("/runs/{id:[0-9]+}/rejected/discard", c.rejectedDiscard)
	post("/runs/{id:[0-9]+}/cancel", c.runCancel)

	get("/audit", c.auditSearch)
	get("/audit/file", c.auditFile)
	post("/audit/verify", c.auditVerify)

	get("/workers", c.workerList)
	get("/alerts", c.alertList)
	get(views.NewChannelURL, c.channelEdit)
	post(views.NewChannelURL, c.channelSave)
	get("/alerts/channels/{name}", c.channelEdit)
	post("/alerts/channels/{name}", c.channelSave)
	post("/alerts/channels/{name}/test", c.channelTest)
	post("/alerts/channels/{name}/delete", c.channelDelete)

	get("/tokens", c.tokenList)
	post("/tokens", c.tokenCreate)
	post("/tokens/{id:[0-9]+}/revoke", c.tokenRevoke)
	return router
}
