package odp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/source/odp"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

type fixture struct {
	*sandboxtest.Sandbox
	t    *testing.T
	odp  *hub.ODP
	link *connector.Link
}

func start(t *testing.T, rows int, options hub.ODPOptions) *fixture {
	f := &fixture{Sandbox: sandboxtest.Start(t, sandbox.Options{}), t: t}
	values := make([][]string, rows)
	for id := range values {
		values[id] = item(id, 1)
	}
	f.odp = f.AddODP(f.AddTable("ZITEMS", "*ID CHAR(5); AMOUNT CURR(13,2) @WAERS; WAERS CUKY; MENGE QUAN(13,3)", values...), options)
	f.link = sourcetest.OpenSAP(t, f.Sandbox, f.URL, odp.Kind)
	return f
}

func key(id int) string { return fmt.Sprintf("K%04d", id) }

func item(id, amount int) []string {
	return []string{key(id), strconv.Itoa(amount), "EUR", strconv.Itoa(id)}
}

func (f *fixture) put(id, amount int) { require.NoError(f.t, f.odp.Table.Put(item(id, amount))) }

// held returns SAP's rows as a pipeline's merged ones are written.
func (f *fixture) held() (rows []string) {
	for _, values := range f.odp.Values() {
		rows = append(rows, strings.Join(values, "|"))
	}
	return rows
}

// crashingJournal can fail just before and just after each entry becomes durable.
type crashingJournal struct {
	engine.MemoryJournal
	step func() error
}

func (j *crashingJournal) Record(ctx context.Context, entry json.RawMessage) error {
	if err := j.step(); err != nil {
		return err
	}
	return errors.Join(j.MemoryJournal.Record(ctx, entry), j.step())
}

func (f *fixture) pipeline(options api.Options) *enginetest.Pipeline {
	p := enginetest.New(f.link, api.PipelineSpec{From: api.From{Object: "odp:" + f.odp.Path, Options: options}, Amounts: "stored"})
	p.SourceJournal = new(engine.MemoryJournal)
	return p
}

func (f *fixture) read(options api.Options) *sourcetest.Result {
	result, err := sourcetest.Read(f.t.Context(), f.link, sourcetest.Query{Object: "odp:" + f.odp.Path, Options: options})
	require.NoError(f.t, err)
	return result
}

func (f *fixture) subscriber(p *enginetest.Pipeline) (connector.Subscriber, connector.Subject) {
	source, subject, err := f.link.Subject(p.Spec.From, p.Spec.Amounts)
	require.NoError(f.t, err)
	return source.(connector.Subscriber), subject
}

func (f *fixture) subscription(p *enginetest.Pipeline) api.Subscription {
	var position connector.Position
	if p.Feed.Last != nil {
		position = p.Feed.Last.Position
	}
	entry, err := p.SourceJournal.Last(f.t.Context())
	require.NoError(f.t, err)
	subscriber, subject := f.subscriber(p)
	shown, err := subscriber.Subscription(f.t.Context(), subject, position, entry)
	require.NoError(f.t, err)
	return shown
}

// decoy returns the origin of a server that must get no request.
func decoy(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the host in a link was sent %s", r.URL) }))
	t.Cleanup(server.Close)
	return server.URL
}
