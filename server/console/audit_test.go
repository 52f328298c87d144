package console_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheAuditLogIsSearchedExportedAndVerified(t *testing.T) {
	t.Parallel()
	_, admin := signedIn(t)
	log := admin.open("/").follow("Audit log").shows(200, "session.open", "(new secret)")
	log.press("Search", "to", "2001-01-01").shows(200, "No entry matches")
	log.press("Search", "from", "yesterday").shows(422, "no date")
	file := log.follow("session.open").follow("CSV")
	require.Contains(t, file.body, "session.open")
	require.NotContains(t, file.body, "connection.save")

	verdict := log.press("Verify").shows(200, "The audit log is intact")
	head := "1-0000000000000000000000000000000000000000000000000000000000000000"
	verdict.press("Verify against it", "head", head).shows(200, "The audit log is not intact", "cut off")
}

func TestASecondEditorSeesTheFirstsChangeAndKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	server, admin := signedIn(t)
	saved := admin.open("/pipelines").follow("New pipeline").press("Save", "name", "flights", "from.object", "table:SFLIGHT", "to.object", "file:f.csv")
	second := saved.follow("Edit")
	saved.follow("Edit").press("Save", "where", `CARRID == "LH"`).shows(200)
	second = second.press("Save", "columns", "CARRID").shows(409, "changed while you were editing", `CARRID == "LH"`)
	second.press("Save over these changes").shows(200)
	pipeline, err := server.Client.Pipeline(t.Context(), "flights")
	require.NoError(t, err)
	require.Equal(t, []string{"CARRID"}, pipeline.Spec.Columns)

	admin.open(saved.address).follow("All versions").press("Restore version 2").shows(200, "Version 4")
	admin.open(saved.address).shows(200, `CARRID == "LH"`)

	second = admin.open("/connections/files/edit")
	admin.open("/connections/files/edit").press("Save", "description", "Theirs").shows(200)
	second.press("Save", "description", "Mine").shows(409, "Theirs").press("Save over these changes").shows(200, "Mine")
}
