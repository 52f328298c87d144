package console_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
)

func TestAnOngoingProposalFollowsTheKeyAndKeepsTheObjectsName(t *testing.T) {
	t.Parallel()
	server, admin := signedInWithODP(t)
	ctx, warehouse := t.Context(), api.ConnectionSpec{URL: postgrestest.New(t).URL, Password: postgrestest.Password}
	_, err := server.Client.SaveConnection(ctx, "dwh", api.ConnectionInput{ConnectionSpec: warehouse})
	require.NoError(t, err)
	request := api.ExtractRequest{Subject: api.Subject{From: api.From{Connection: "sap", Object: "table:T001"}}, DryRun: true}
	dry := server.Finish(server.Client.Extract(ctx, request, ""))
	require.Positive(t, dry.Receipt.Read)
	require.Empty(t, dry.Receipt.Files)

	address := "/new/pipeline?" + subject("table:T001", "to", "dwh").Encode()
	finished(server, admin.open(address).shows(200, "comparing finds every change").press("Save and run")).shows(200, "Succeeded", "table:t001")
	require.Equal(t, "/pipelines/t001-dwh/edit", admin.open(address).address)

	// Without its key, a change could not be matched to its row.
	request.To, request.Ongoing, request.Columns = "dwh", true, []string{"BUTXT"}
	proposal, err := server.Client.Propose(ctx, request)
	require.NoError(t, err)
	require.Empty(t, proposal.Spec.Mode)
	require.Equal(t, "table:t001_2", proposal.Spec.To.Object)
}
