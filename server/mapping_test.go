package server_test

import (
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/api/configfile"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/sink/adso"
	"github.com/spile-hq/spile/server/sink/bapi"
)

// writingServer has the connection "erp", which may write to the sandbox over native RFC and HTTP.
type writingServer struct {
	*servertest.Server
	t *testing.T
}

func startWriting(t *testing.T) writingServer {
	registry := servertest.Registry()
	registry.Sinks = append(registry.Sinks, bapi.Kind, adso.Kind)
	s := servertest.Start(t, servertest.Options{Config: server.Config{Registry: registry}, Sandbox: sandbox.Options{Profile: sandbox.BW4}})
	_, err := s.Client.SaveConnection(t.Context(), "erp", api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{
		URL: s.SAP.NativeURL, Password: s.SAP.Password, Options: api.Options{"http_url": s.SAP.BaseURL, "allow_write": "true", "allowed_functions": "*"},
	}})
	require.NoError(t, err)
	return writingServer{s, t}
}

func (s writingServer) apply(text string) api.Config {
	config, err := configfile.Read(strings.NewReader(text), os.Getenv)
	require.NoError(s.t, err)
	_, err = s.Client.Apply(s.t.Context(), config, false)
	require.NoError(s.t, err)
	return config
}

func (s writingServer) run(pipeline string, options api.RunOptions) api.Run {
	return s.Finish(s.Client.StartRunWith(s.t.Context(), pipeline, "", options))
}

// paid returns the payee, amount and currency of each payment in SAP.
func (s writingServer) paid() (payments []string) {
	for row := range s.SAP.Table("ZPAYMENT").All() {
		payments = append(payments, strings.Join(row[3:6], "|"))
	}
	return payments
}

const paymentsPipeline = `
pipelines:
  pay:
    from: {connection: sap, object: "table:ZDUE"}
    to:
      connection: erp
      object: "function:ZBAPI_PAYMENT_CREATE"
      options: {amounts: stored, batch_rows: 2}
      mapping:
        PAYEE: {column: NAME}
        DUE_DATE: {column: DUE}
        NOTE: {constant: 010}
      ignore: [ID, MANDT, BOOKED]
    bad_values: reject
  follower:
    from: {connection: sap, object: "table:ZDUE"}
    to: {connection: files, object: "file:due.csv"}
    schedule: after pay
`

func TestRejectedRowsAreSentAgainOnce(t *testing.T) {
	t.Parallel()
	s, ctx := startWriting(t), t.Context()
	s.SAP.AddTable("ZDUE", "*MANDT CLNT; *ID NUMC(2); NAME CHAR(50); AMOUNT CURR(13,2) @WAERS; WAERS CUKY; DUE CHAR(12); BOOKED DATS",
		[]string{"100", "1", "Ada", "250.00", "JPY", "31.12.2026"},
		[]string{"100", "2", "", "7.00", "EUR", "20261231"},
		[]string{"100", "3", "=Bob", "250.00", "KWD", "12/31/2026"},
		[]string{"100", "4", "Cy", "250.00", "EUR", ""},
		[]string{"100", "5", "Di", "1.00", "EUR", "", "20260231"})
	config := s.apply(paymentsPipeline)
	exported, err := s.Client.Export(ctx)
	require.NoError(t, err)
	var file bytes.Buffer
	require.NoError(t, configfile.Write(&file, exported))
	_, pipelines, _ := strings.Cut(file.String(), "pipelines:")
	require.Equal(t, config.Pipelines, s.apply("pipelines:"+pipelines).Pipelines)

	dry := s.run("pay", api.RunOptions{DryRun: true})
	require.Equal(t, api.RunSucceeded, dry.Status, dry.Failure)
	require.Equal(t, [2]int64{3, 2}, [2]int64{dry.Receipt.Written, dry.Receipt.Rejected})
	require.Empty(t, s.paid())
	follower, err := s.Client.Pipeline(ctx, "follower")
	require.NoError(t, err)
	require.Nil(t, follower.LastRun)
	require.Nil(t, follower.NextRunAt)
	_, err = s.Client.StartRunWith(ctx, "pay", "", api.RunOptions{Resend: dry.ID})
	require.ErrorContains(t, err, "was a dry run")

	first := s.run("pay", api.RunOptions{})
	require.Equal(t, api.RunSucceeded, first.Status, first.Failure)
	require.ElementsMatch(t, []string{"Ada|250.00|JPY", "Cy|250.00|EUR"}, s.paid())
	require.Equal(t, [3]int64{5, 2, 3}, [3]int64{first.Receipt.Read, first.Receipt.Written, first.Receipt.Rejected})
	require.Equal(t, []api.Total{{Field: "AMOUNT", Currency: "EUR", Sum: "250.00000"}, {Field: "AMOUNT", Currency: "JPY", Sum: "25000.00000"}}, first.Receipt.Totals)

	other := servertest.Start(t, servertest.Options{Config: s.Config, NoSAP: true})
	download, err := other.Client.DownloadRejected(ctx, first.ID, "csv")
	require.NoError(t, err)
	csv, err := io.ReadAll(download)
	require.NoError(t, err)
	other.Stop()
	for _, want := range []string{`"'=Bob",25.00000,KWD`, `DUE_DATE ""12/31/2026"": not a date`, `BOOKED ""20260231""`, "has no PAYEE"} {
		require.Contains(t, string(csv), want)
	}

	s.apply(strings.NewReplacer("{column: NAME}", `{expression: 'concat("To ", NAME)'}`, "{column: DUE}", "{constant: 2027-01-31}", "[ID,", "[DUE, ID,").Replace(paymentsPipeline))
	second := s.run("pay", api.RunOptions{Resend: first.ID})
	require.Equal(t, api.RunSucceeded, second.Status, second.Failure)
	require.ElementsMatch(t, []string{"Ada|250.00|JPY", "Cy|250.00|EUR", "To|7.00|EUR", "To =Bob|250.00|KWD"}, s.paid())
	_, err = s.Client.StartRunWith(ctx, "pay", "", api.RunOptions{Resend: first.ID, AcceptStale: true})
	require.ErrorContains(t, err, "already")

	left, err := s.Client.Rejection(ctx, second.ID)
	require.NoError(t, err)
	require.Len(t, left.First, 1, "a value that could not be read is never sent as null")
	require.Equal(t, "20260231", left.First[0].Faults[0].Raw)
	require.Empty(t, left.Risk)
	s.run("pay", api.RunOptions{})
	_, err = s.Client.StartRunWith(ctx, "pay", "", api.RunOptions{Resend: second.ID})
	require.ErrorContains(t, err, "could arrive twice")
	require.NoError(t, s.Client.DiscardRejected(ctx, second.ID))
	_, err = s.Client.Rejection(ctx, second.ID)
	require.ErrorContains(t, err, "rejected rows of run")
}

func TestF30ADryRunListsWhatBWWouldNotActivate(t *testing.T) {
	t.Parallel()
	s, ctx := startWriting(t), t.Context()
	s.SAP.AddTable("ZORDERS", "*ORDER_NO CHAR(10); STATE CHAR(10); AMOUNT DEC(13,2)",
		[]string{"1", "O", "25000"}, []string{"2", "\t", "1"}, []string{"3", "!", "1"}, []string{"4", "#", "1"})
	spec := api.PipelineSpec{
		From: api.From{Connection: "sap", Object: "table:ZORDERS"},
		To: api.To{Connection: "erp", Object: "dso:" + sandbox.WritableDSO, Options: api.Options{"chain": sandbox.ActivationChain},
			Mapping: api.Mapping{"CURRENCY": {Constant: "JPY"}, "ZSTATUS": {Column: "STATE"}}},
	}
	review, err := s.Client.ReviewMapping(ctx, api.PipelinePreviewRequest{Spec: spec})
	require.NoError(t, err)
	require.Contains(t, review.Failure.Detail, "takes ORDER_NO")
	require.Len(t, review.Preview.Faults, 3)
	maps.Copy(spec.To.Mapping, api.Mapping{review.Fields[0].Name: {Column: "ORDER_NO"}, review.Fields[1].Name: {Constant: "10"}})
	_, err = s.Client.SavePipeline(ctx, "orders", api.PipelineInput{Spec: spec})
	require.NoError(t, err)

	dry := s.run("orders", api.RunOptions{DryRun: true})
	require.Equal(t, "a run would stop at a bad value: 3 of 4 rows have one", dry.Failure.Detail)
	require.Equal(t, []api.Total{{Field: "AMOUNT", Currency: "JPY", Sum: "25000.00000"}}, dry.Receipt.Totals)
	rejection, err := s.Client.Rejection(ctx, dry.ID)
	require.NoError(t, err)
	require.Len(t, rejection.First, 3)
	pipeline, err := s.Client.Pipeline(ctx, "orders")
	require.NoError(t, err)
	require.Empty(t, pipeline.Health)
	require.Contains(t, s.run("orders", api.RunOptions{}).Failure.Detail, "ZSTATUS, key ORDER_NO=")
}

func TestADryRunLeavesADeltaAndItsFilesAlone(t *testing.T) {
	t.Parallel()
	s := startWriting(t)
	s.SAP.AddTable("ZNOTES", "*ID NUMC(2); NOTE CHAR(5)", []string{"1", "a"}, []string{"2", "b"})
	s.apply(`
pipelines:
  notes: {from: {connection: sap, object: "table:ZNOTES"}, to: {connection: files, object: "file:notes/{run}.csv", write: append}, mode: delta, delta: {method: compare}}`)
	require.EqualValues(t, 2, s.run("notes", api.RunOptions{DryRun: true}).Receipt.Written)
	require.NoDirExists(t, filepath.Join(s.FilesRoot(), "notes"))
	require.EqualValues(t, 2, s.run("notes", api.RunOptions{}).Receipt.Written)
	require.NoError(t, s.SAP.Table("ZNOTES").Put([]string{"3", "c"}))
	require.EqualValues(t, 3, s.run("notes", api.RunOptions{DryRun: true}).Receipt.Written)
	require.EqualValues(t, 1, s.run("notes", api.RunOptions{}).Receipt.Written)
}
