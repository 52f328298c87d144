package secrecy_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/source/file"
)

// startWithFiles returns a server that has the same person in several files.
func startWithFiles(t *testing.T) *servertest.Server {
	t.Parallel()
	registry := servertest.Registry()
	registry.Sources = append(registry.Sources, file.Kind)
	s := servertest.Start(t, servertest.Options{NoSAP: true, Config: server.Config{Registry: registry}})
	for name, content := range map[string]string{
		"people.csv":   "CITY,NÄME\nBasel," + maskedName + "\nBern,Other\n",
		"titled.csv":   "Staff,list\nCITY,NÄME\nBasel," + maskedName + "\nBern,Other\n",
		"people.jsonl": "{}\n" + `{"NÄME": "` + maskedName + `"}` + "\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(s.FilesRoot(), name), []byte(content), 0o600))
	}
	return s
}

func fileWith(name string, options api.Options) api.Subject {
	return api.Subject{From: api.From{Connection: "files", Object: "file:" + name, Options: options}}
}

func clientOnFiles(t *testing.T, s *servertest.Server, role api.Role) *api.Client {
	token, err := s.Client.CreateToken(t.Context(), api.TokenInput{Name: "team", Access: api.Access{Connections: map[string]api.Role{"files": role}}})
	require.NoError(t, err)
	return s.ClientWith(token.Secret)
}

func setRules(t *testing.T, client *api.Client, rules ...string) error {
	_, err := client.Apply(t.Context(), api.Config{Connections: map[string]api.ConnectionSpec{"files": {URL: "file:///", Masking: rules}}}, false)
	return err
}

func TestAViewerCannotHaveARowShownAsTheHeader(t *testing.T) {
	s := startWithFiles(t)
	viewer, asHeader := clientOnFiles(t, s, api.Viewer), fileWith("people.csv", api.Options{"header_row": "2"})
	object, err := clientOnFiles(t, s, api.Operator).Object(t.Context(), asHeader)
	require.NoError(t, err)
	require.Contains(t, fmt.Sprint(object.Fields), maskedName)

	_, err = viewer.Object(t.Context(), asHeader)
	require.ErrorContains(t, err, "needs the role operator to set the option header_row")
	_, err = viewer.Schema(t.Context(), api.SchemaRequest{Subject: asHeader, Format: "avro"})
	require.ErrorContains(t, err, "needs the role operator to set the option header_row")
	_, err = viewer.Object(t.Context(), fileWith("people.csv", api.Options{"encoding": "utf-8"}))
	require.NoError(t, err)
}

func TestNoOptionRenamesAMaskedColumnOfAFile(t *testing.T) {
	s := startWithFiles(t)
	preview := func(subject api.Subject) (api.Preview, error) {
		return s.Client.Preview(t.Context(), api.PreviewRequest{Subject: subject})
	}
	require.NoError(t, setRules(t, s.Client, "allow file:*", "mask file:* NÄME"))
	for _, subject := range []api.Subject{
		fileWith("people.csv", api.Options{"header_row": "0"}),
		fileWith("people.csv", api.Options{"header_row": "2"}),
		fileWith("people.csv", api.Options{"header_row": "2", "types": "NÄME: text"}),
		fileWith("people.csv", api.Options{"separator": "tab"}),
		fileWith("people.csv", api.Options{"encoding": "windows-1252"}),
		fileWith("people.jsonl", api.Options{"format": "csv"}),
	} {
		_, err := preview(subject)
		assert.Regexp(t, "under other names|withheld", fmt.Sprint(err), subject.Options)
		assert.NotContains(t, fmt.Sprint(err), "Zebulon")
	}
	shown, err := preview(fileWith("titled.csv", api.Options{"header_row": "2"}))
	require.NoError(t, err)
	require.Equal(t, []string{"Basel", "****"}, []string{*shown.Rows[0][0], *shown.Rows[0][1]})

	require.NoError(t, setRules(t, s.Client, "mask file:people.csv *"))
	_, err = preview(fileWith("people.csv", api.Options{"header_row": "2"}))
	require.ErrorContains(t, err, "under other names")
}

func TestAnAdminOfOneConnectionCannotHashGuesses(t *testing.T) {
	s := startWithFiles(t)
	const granted = "hash file:people.csv CITY key_name=team"
	team := clientOnFiles(t, s, api.Admin)
	require.NoError(t, setRules(t, s.Client, granted))
	require.NoError(t, setRules(t, team, granted, "mask file:people.csv NÄME"))
	for _, rule := range []string{"hash file:people.csv CITY", "HASH,file:guesses.csv,IBAN"} {
		require.ErrorContains(t, setRules(t, team, granted, rule), "on all connections to add or change a hash rule")
	}
}

func TestADryRunDoesNotAnswerForTheLoadWithItsKey(t *testing.T) {
	s, ctx := startWithFiles(t), t.Context()
	spec := api.PipelineSpec{From: fileWith("people.csv", nil).From, To: api.To{Connection: "files", Object: "file:copy.csv"}}
	_, err := s.Client.SavePipeline(ctx, "copy", api.PipelineInput{Spec: spec})
	require.NoError(t, err)
	dry := s.Finish(s.Client.StartRunWith(ctx, "copy", "monday", api.RunOptions{DryRun: true}))
	require.Equal(t, dry.ID, s.Finish(s.Client.StartRunWith(ctx, "copy", "monday", api.RunOptions{DryRun: true})).ID)
	_, err = s.Client.StartRun(ctx, "copy", "monday")
	require.ErrorContains(t, err, "other options")
}

func TestSessionsChannelsAndTheAuditLogOutlastTheOldKey(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer hook.Close()
	before := servertest.Start(t, servertest.Options{NoSAP: true})
	browser := before.Browser()
	_, err := before.Client.SaveChannel(ctx, "hook", api.ChannelInput{URL: hook.URL, Secret: signingKey})
	require.NoError(t, err)
	before.Stop()

	path, next := filepath.Join(before.Config.DataDir, "master.key"), base64.StdEncoding.EncodeToString([]byte(masterKey))
	old, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte(next+"\n"+string(old)), 0o600))
	// The stopped server's sessions take a moment to end.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := server.RotateKey(ctx, before.Config)
		require.NoError(c, err)
	}, servertest.Patience, 50*time.Millisecond)
	require.NoError(t, os.WriteFile(path, []byte(next), 0o600))

	after := &plant{T: t, Server: servertest.Start(t, servertest.Options{NoSAP: true, Config: before.Config})}
	require.NoError(t, after.Client.TestChannel(ctx, "hook"))
	require.Contains(t, after.get(browser, "/audit", ""), "key.rotate")
	verdict, err := after.Client.VerifyAudit(ctx, api.AuditCheck{})
	require.NoError(t, err)
	require.True(t, verdict.Intact, verdict)
}

func TestAnotherSpellingOfAPathLeadsAroundNoRule(t *testing.T) {
	s := startWithFiles(t)
	require.NoError(t, setRules(t, s.Client, "allow file:*", "mask file:people.csv NÄME"))
	for _, name := range []string{"./people.csv", "people.csv/", "people.csv/.", "x/../people.csv"} {
		_, err := s.Client.Preview(t.Context(), api.PreviewRequest{Subject: fileWith(name, nil)})
		require.ErrorContains(t, err, "has masking rules", name)
	}
}
