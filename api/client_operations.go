package api

import (
	"context"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

func connectionPath(name string) string { return "/connections/" + url.PathEscape(name) }
func pipelinePath(name string) string   { return "/pipelines/" + url.PathEscape(name) }
func runPath(id int64) string           { return "/runs/" + strconv.FormatInt(id, 10) }

// Overview returns the state of the whole installation.
func (c *Client) Overview(ctx context.Context) (Overview, error) {
	return get[Overview](ctx, c, "/overview", nil)
}

// Kinds returns what the server can reach, read and write, with the options of each.
func (c *Client) Kinds(ctx context.Context) (Kinds, error) {
	return get[Kinds](ctx, c, "/kinds", nil)
}

// Connections lists connections by name.
func (c *Client) Connections(ctx context.Context, paging Paging) (Page[Connection], error) {
	return get[Page[Connection]](ctx, c, "/connections", paging.values())
}

// Connection returns one connection.
func (c *Client) Connection(ctx context.Context, name string) (Connection, error) {
	return get[Connection](ctx, c, connectionPath(name), nil)
}

// SaveConnection adds a connection, or changes the revision that the input names.
func (c *Client) SaveConnection(ctx context.Context, name string, input ConnectionInput) (Connection, error) {
	return call[Connection](ctx, c, request{method: http.MethodPut, path: connectionPath(name), body: input})
}

// DeleteConnection removes a connection that no pipeline uses.
func (c *Client) DeleteConnection(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, connectionPath(name))
}

// TestConnection tries a saved connection step by step.
func (c *Client) TestConnection(ctx context.Context, name string) (ConnectionTest, error) {
	return post[ConnectionTest](ctx, c, connectionPath(name)+"/test", nil)
}

// TrySettings tries a connection's settings without saving them.
func (c *Client) TrySettings(ctx context.Context, name string, input ConnectionInput) (ConnectionTest, error) {
	return post[ConnectionTest](ctx, c, connectionPath(name)+"/try", input)
}

// ResumeConnection allows the use of a connection that a refused logon has paused.
func (c *Client) ResumeConnection(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, connectionPath(name)+"/resume")
}

// Catalog returns the state of a connection's catalogue.
func (c *Client) Catalog(ctx context.Context, connection string) (Catalog, error) {
	return get[Catalog](ctx, c, connectionPath(connection)+"/catalog", nil)
}

// Folders returns the tree of a connection's catalogue, for one kind of object or, if empty, all.
func (c *Client) Folders(ctx context.Context, connection, kind string) ([]Folder, error) {
	return get[[]Folder](ctx, c, connectionPath(connection)+"/catalog/folders", values("kind", kind))
}

// RefreshCatalog has a connection's catalogue read again in the background.
func (c *Client) RefreshCatalog(ctx context.Context, connection string) error {
	return c.do(ctx, http.MethodPost, connectionPath(connection)+"/catalog/refresh")
}

// Search finds objects in the catalogue.
func (c *Client) Search(ctx context.Context, q CatalogQuery) (Page[Entry], error) {
	return get[Page[Entry]](ctx, c, "/catalog", q.values("connection", q.Connection, "kind", q.Kind, "folder", q.Folder, "q", q.Text))
}

// Object describes an object.
func (c *Client) Object(ctx context.Context, subject Subject) (Object, error) {
	return get[Object](ctx, c, "/object", subject.values())
}

// Preview returns the first rows of an object.
func (c *Client) Preview(ctx context.Context, r PreviewRequest) (Preview, error) {
	return post[Preview](ctx, c, "/object/preview", r)
}

// Schema downloads an object's schema.
func (c *Client) Schema(ctx context.Context, r SchemaRequest) (SchemaFile, error) {
	return c.schemaFile(ctx, request{method: http.MethodGet, path: "/object/schema", query: r.values("format", r.Format)})
}

// PreviewPipeline returns the first rows that a pipeline would write.
func (c *Client) PreviewPipeline(ctx context.Context, r PipelinePreviewRequest) (Preview, error) {
	return post[Preview](ctx, c, "/pipeline/preview", r)
}

// PipelineSchema downloads the schema that a pipeline writes.
func (c *Client) PipelineSchema(ctx context.Context, name, format string) (SchemaFile, error) {
	return c.schemaFile(ctx, request{method: http.MethodGet, path: "/pipelines/" + url.PathEscape(name) + "/schema", query: url.Values{"format": {format}}})
}

func (c *Client) schemaFile(ctx context.Context, r request) (SchemaFile, error) {
	reply, err := c.send(ctx, r)
	if err != nil {
		return SchemaFile{}, err
	}
	defer reply.Body.Close()
	_, disposition, err := mime.ParseMediaType(reply.Header.Get("Content-Disposition"))
	if err != nil {
		return SchemaFile{}, err
	}
	content, err := io.ReadAll(reply.Body)
	return SchemaFile{Name: disposition["filename"], ContentType: reply.Header.Get("Content-Type"), Content: content}, err
}

// Propose returns the pipeline that [Client.Extract] would run.
func (c *Client) Propose(ctx context.Context, r ExtractRequest) (Proposal, error) {
	return post[Proposal](ctx, c, "/object/propose", r)
}

// Extract starts a run that copies an object to a file. The key is as in [Client.StartRun].
func (c *Client) Extract(ctx context.Context, r ExtractRequest, idempotencyKey string) (Run, error) {
	return call[Run](ctx, c, request{method: http.MethodPost, path: "/object/extract", body: r, idempotencyKey: idempotencyKey})
}

// Pipelines lists pipelines by name.
func (c *Client) Pipelines(ctx context.Context, q PipelineQuery) (Page[Pipeline], error) {
	return get[Page[Pipeline]](ctx, c, "/pipelines", q.values("connection", q.Connection, "object", q.Object))
}

// Pipeline returns one pipeline.
func (c *Client) Pipeline(ctx context.Context, name string) (Pipeline, error) {
	return get[Pipeline](ctx, c, pipelinePath(name), nil)
}

// SavePipeline adds a pipeline, or changes the revision that the input names.
func (c *Client) SavePipeline(ctx context.Context, name string, input PipelineInput) (Pipeline, error) {
	return call[Pipeline](ctx, c, request{method: http.MethodPut, path: pipelinePath(name), body: input})
}

// ProposeMany proposes a pipeline for each of several objects, and saves none.
func (c *Client) ProposeMany(ctx context.Context, r ProposalRequest) (Proposals, error) {
	return call[Proposals](ctx, c, request{method: http.MethodPost, path: "/proposals", body: r})
}

// AddPipelines adds new pipelines, all or none.
func (c *Client) AddPipelines(ctx context.Context, pipelines NewPipelines) error {
	reply, err := c.send(ctx, request{method: http.MethodPost, path: "/pipelines", body: pipelines})
	if err != nil {
		return err
	}
	return reply.Body.Close()
}

// DeletePipeline removes a pipeline and its runs. What it wrote stays.
func (c *Client) DeletePipeline(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, pipelinePath(name))
}

// ResumePipeline allows a paused pipeline to run again.
func (c *Client) ResumePipeline(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, pipelinePath(name)+"/resume")
}

// StartRun queues a run. A repeat with the same key, if there is one, returns the first run.
func (c *Client) StartRun(ctx context.Context, pipeline, idempotencyKey string) (Run, error) {
	return c.StartRunWith(ctx, pipeline, idempotencyKey, RunOptions{})
}

// StartRunWith is [Client.StartRun] with options. Those that answer a pipeline's pause lift it.
func (c *Client) StartRunWith(ctx context.Context, pipeline, idempotencyKey string, options RunOptions) (Run, error) {
	return call[Run](ctx, c, request{method: http.MethodPost, path: pipelinePath(pipeline) + "/runs", body: options, idempotencyKey: idempotencyKey})
}

// Subscription asks a pipeline's source about its subscription.
func (c *Client) Subscription(ctx context.Context, pipeline string) (Subscription, error) {
	return get[Subscription](ctx, c, pipelinePath(pipeline)+"/subscription", nil)
}

// TerminateSubscription ends a pipeline's subscription, and pauses it until it is re-initialised.
func (c *Client) TerminateSubscription(ctx context.Context, pipeline string) error {
	return c.do(ctx, http.MethodDelete, pipelinePath(pipeline)+"/subscription")
}

// Runs lists runs, the newest first.
func (c *Client) Runs(ctx context.Context, q RunQuery) (Page[Run], error) {
	return get[Page[Run]](ctx, c, "/runs", q.values("pipeline", q.Pipeline, "status", string(q.Status)))
}

// Run returns one run.
func (c *Client) Run(ctx context.Context, id int64) (Run, error) {
	return get[Run](ctx, c, runPath(id), nil)
}

// The pauses between two looks at a run grow from the first to the last.
const (
	firstPoll = 25 * time.Millisecond
	lastPoll  = time.Second
)

// Wait returns a run once it has ended, in whatever way. It shows each state that it sees on the
// way to watch, unless that is nil.
func (c *Client) Wait(ctx context.Context, id int64, watch func(Run)) (Run, error) {
	for pause := firstPoll; ; pause = min(pause*3/2, lastPoll) {
		run, err := c.Run(ctx, id)
		if err != nil || run.Status.Ended() {
			return run, err
		}
		if watch != nil {
			watch(run)
		}
		select {
		case <-ctx.Done():
			return run, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// CancelRun asks for the end of a run.
func (c *Client) CancelRun(ctx context.Context, id int64) (Run, error) {
	return post[Run](ctx, c, runPath(id)+"/cancel", nil)
}

// RunLog returns a run's log, the oldest line first. Any line's ID serves as a cursor.
func (c *Client) RunLog(ctx context.Context, id int64, paging Paging) (Page[LogLine], error) {
	return get[Page[LogLine]](ctx, c, runPath(id)+"/log", paging.values())
}

// Download opens a file named on a run's receipt. The caller closes it.
func (c *Client) Download(ctx context.Context, id int64, path string) (io.ReadCloser, error) {
	reply, err := c.send(ctx, request{method: http.MethodGet, path: runPath(id) + "/file", query: values("path", path)})
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}

// Tokens lists the API tokens that have not been revoked.
func (c *Client) Tokens(ctx context.Context, paging Paging) (Page[Token], error) {
	return get[Page[Token]](ctx, c, "/tokens", paging.values())
}

// CreateToken makes an API token.
func (c *Client) CreateToken(ctx context.Context, input TokenInput) (NewToken, error) {
	return post[NewToken](ctx, c, "/tokens", input)
}

// RevokeToken ends a token and the sessions that were opened with it.
func (c *Client) RevokeToken(ctx context.Context, id int64) error {
	return c.do(ctx, http.MethodDelete, "/tokens/"+strconv.FormatInt(id, 10))
}

// Apply adds and changes connections and pipelines, all or none. A dry run only shows the changes.
func (c *Client) Apply(ctx context.Context, config Config, dryRun bool) (Applied, error) {
	query := values("dry_run", strconv.FormatBool(dryRun))
	return call[Applied](ctx, c, request{method: http.MethodPost, path: "/config", query: query, body: config})
}

// ForceApply is [Client.Apply] that also replaces what others have saved since the file was exported.
func (c *Client) ForceApply(ctx context.Context, config Config, dryRun bool) (Applied, error) {
	query := values("dry_run", strconv.FormatBool(dryRun), "force", "true")
	return call[Applied](ctx, c, request{method: http.MethodPost, path: "/config", query: query, body: config})
}

// Export returns all connections and pipelines, without secrets.
func (c *Client) Export(ctx context.Context) (Config, error) {
	return get[Config](ctx, c, "/config", nil)
}
