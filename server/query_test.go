package server_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/source/database/postgresdb"
)

func TestOnlyAnEditorRunsSQL(t *testing.T) {
	t.Parallel()
	ctx, db, registry := t.Context(), postgrestest.New(t), servertest.Registry()
	registry.Systems, registry.Sources = append(registry.Systems, postgres.System), append(registry.Sources, postgresdb.Tables, postgresdb.Queries)
	s := servertest.Start(t, servertest.Options{Config: server.Config{Registry: registry}, NoSAP: true})
	must(s.Client.SaveConnection(ctx, "db", api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{URL: db.URL, Password: postgrestest.Password}}))
	query := api.Subject{From: api.From{Connection: "db", Object: "query:q", Options: api.Options{"sql": "SELECT 7 AS n"}}}
	as := func(name string, access api.Access) *api.Client {
		return s.ClientWith(must(s.Client.CreateToken(ctx, api.TokenInput{Name: name, Access: access})).Secret)
	}

	operator := as("operator", api.Access{Role: api.Operator})
	requireProblem(t, errorOf(operator.Preview(ctx, api.PreviewRequest{Subject: query})), http.StatusForbidden, "queries in SQL")
	requireProblem(t, errorOf(operator.Rows(ctx, api.RowsRequest{Subject: query})), http.StatusForbidden, "queries in SQL")
	requireProblem(t, errorOf(operator.Extract(ctx, api.ExtractRequest{Subject: query}, "")), http.StatusForbidden, "")

	rows := must(as("editor", api.Access{Role: api.Viewer, Connections: map[string]api.Role{"db": api.Editor}}).Rows(ctx, api.RowsRequest{Subject: query}))
	defer rows.Close()
	require.JSONEq(t, `{"n": 7}`, string(must(io.ReadAll(rows))))
}
