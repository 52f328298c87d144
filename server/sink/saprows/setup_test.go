package saprows_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/sink/adso"
	"github.com/spile-hq/spile/server/sink/bapi"
	"github.com/spile-hq/spile/server/sink/datasource"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
	"github.com/spile-hq/spile/server/source/topic"
)

// site is a server whose connection "target" may write to the sandbox, and whose pipeline "p" reads the table ZIN.
type site struct {
	*servertest.Server
	t    *testing.T
	in   *database.Table
	spec api.PipelineSpec
}

func start(t *testing.T, profile sandbox.Profile, fields string, to api.To, rows ...[]string) *site {
	t.Helper()
	t.Parallel()
	config := server.Config{Registry: servertest.Registry()}
	config.RetryAfter = 20 * time.Millisecond
	config.Registry.Sinks = append(config.Registry.Sinks, adso.Kind, bapi.Kind, datasource.Kind)
	config.Registry.Systems, config.Registry.Sources = append(config.Registry.Systems, cluster.Kind), append(config.Registry.Sources, topic.Kind)
	s := &site{t: t, Server: servertest.Start(t, servertest.Options{Config: config, Sandbox: sandbox.Options{Profile: profile, Catalogue: 1}})}
	s.in = s.SAP.AddTable("ZIN", fields, rows...)
	_, err := s.Client.SaveConnection(t.Context(), "target", api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{
		URL: s.SAP.NativeURL, Password: s.SAP.Password, Options: api.Options{"allow_write": "true", "allowed_functions": "Z*", "http_url": s.SAP.BaseURL},
	}})
	require.NoError(t, err)
	to.Connection = "target"
	s.spec = api.PipelineSpec{From: api.From{Connection: "sap", Object: "table:ZIN"}, To: to}
	return s
}

// run saves the pipeline as it is now, and runs it with an answer to its pause, if one is given.
func (s *site) run(answer string) api.Run {
	s.t.Helper()
	_, err := s.Client.Apply(s.t.Context(), api.Config{Pipelines: map[string]api.PipelineSpec{"p": s.spec}}, false)
	require.NoError(s.t, err)
	return s.Finish(s.Client.StartRunWith(s.t.Context(), "p", "", api.RunOptions{Answer: answer}))
}

func (s *site) succeeds(answer string) api.Run {
	s.t.Helper()
	run := s.run(answer)
	require.Equal(s.t, api.RunSucceeded, run.Status, "%+v", run.Failure)
	return run
}

func (s *site) fails(answer string, says ...string) *api.Failure {
	s.t.Helper()
	run := s.run(answer)
	require.Equal(s.t, api.RunFailed, run.Status)
	for _, text := range says {
		require.Contains(s.t, run.Failure.Detail+" "+run.Failure.Advice, text)
	}
	return run.Failure
}

func (s *site) answer(failure *api.Failure, label string) string {
	s.t.Helper()
	for _, offered := range failure.Answers {
		if strings.HasPrefix(offered.Label, label) {
			return offered.Answer
		}
	}
	require.FailNow(s.t, "no such answer", "%s in %+v", label, failure)
	return ""
}

func (s *site) log(run api.Run) string {
	s.t.Helper()
	page, err := s.Client.RunLog(s.t.Context(), run.ID, api.Paging{Limit: 200})
	require.NoError(s.t, err)
	return fmt.Sprint(page.Items)
}

func check(run api.Run, name string) api.Check {
	for _, check := range run.Receipt.Checks {
		if check.Name == name {
			return check
		}
	}
	return api.Check{}
}

// held returns some fields of a table's rows, joined by "|".
func held(table *database.Table, fields ...string) (rows []string) {
	for row := range table.All() {
		var values []string
		for _, field := range fields {
			values = append(values, row[table.Type.FieldIndex(field)])
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return rows
}
