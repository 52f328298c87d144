package odp_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/odq"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/source/odp"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func TestSuite(t *testing.T) {
	t.Parallel()
	s := sandboxtest.Start(t, sandbox.Options{Rows: map[string]int{"ZORDERS": 60}})
	sourcetest.Run(t, sourcetest.Fixture{
		Open:   func(t testing.TB) *connector.Link { return sourcetest.OpenSAP(t, s, s.URL, odp.Kind) },
		Object: "odp:" + s.OData().ODP("ZSALES").Path, Options: api.Options{"page_rows": "25"},
		Missing: "odp:/sap/opu/odata/sap/ZNONE_SRV/EntityOfZNONE",
		Rows: func(t testing.TB, schema *batch.Schema) [][]string {
			return sourcetest.SandboxRows(t, s, "ZORDERS", schema)
		},
	})
}

func TestAmountsNeedTCURXOrAChoice(t *testing.T) {
	t.Parallel()
	f := start(t, 0, hub.ODPOptions{})
	require.NoError(t, f.odp.Table.Put([]string{"A", "250", "EUR", "0"}, []string{"B", "250", "JPY", "0"}, []string{"C", "250", "KWD", "0"}))
	require.Regexp(t, `^\[250\.0+ 25000\.0+ 25\.0+\]$`, f.read(nil).Column("AMOUNT"))

	f.DenyGroup("SDTX")
	_, err := sourcetest.Read(t.Context(), f.link, sourcetest.Query{Object: "odp:" + f.odp.Path})
	require.ErrorContains(t, err, "TCURX")
	choices := connector.Explain(err, "").Choices
	require.Len(t, choices, 2)
	require.Equal(t, "stored", choices[1].Amounts)
	require.Equal(t, []string{"250.00", "250.00", "250.00"}, f.read(api.Options(choices[0].Options)).Column("AMOUNT"))
	require.Equal(t, []string{"250.000", "25000.000", "25.000"}, f.read(api.Options{"currency_decimals": "jpy=0, KWD = 3"}).Column("AMOUNT"))

	preview, err := engine.Preview(t.Context(), f.link, api.PipelineSpec{From: api.From{Object: "odp:" + f.odp.Path}}, 5, nil)
	require.NoError(t, err)
	require.Len(t, preview.Faults, 3)
}

func TestAnAllFieldKeyIsNoneAndFewerColumnsDoNotAggregate(t *testing.T) {
	t.Parallel()
	f := start(t, 12, hub.ODPOptions{AllKey: true, Prefix: "FactsOf"})
	require.Empty(t, f.read(nil).Schema.Keys())
	result, err := sourcetest.Read(t.Context(), f.link, sourcetest.Query{Object: "odp:" + f.odp.Path, Columns: []string{"WAERS", "AMOUNT"}})
	require.NoError(t, err)
	require.Len(t, result.Rows, 12)
}

func TestAFilterOnTheKeyBindsTheSubscription(t *testing.T) {
	t.Parallel()
	f := start(t, 12, hub.ODPOptions{})
	p := f.pipeline(nil)
	p.Spec.Where = `ID in ["K0001", "K0002", "it's"] and AMOUNT < 50`
	require.Len(t, p.MustRun(t), 2)
	require.Equal(t, 2, f.Counters().RowsReturned["ZITEMS"])
	f.put(1, 60)
	f.put(5, 2)
	require.Equal(t, []string{"K0001|60.00|EUR|1.000|delete"}, p.MustRun(t))
}

func TestUnmarkedNumbersInAnAdditiveDeltaNeedAChoice(t *testing.T) {
	t.Parallel()
	f := start(t, 0, hub.ODPOptions{})
	f.odp = f.AddODP(f.AddTable("ZSTAMPED", "*ID CHAR(5); STAMP DEC(15,0)"), hub.ODPOptions{Images: odq.Additive})
	unmarked := regexp.MustCompile(` sap:aggregation-role="\w+"`)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Accept-Encoding")
		reply := httptest.NewRecorder()
		f.OData().ServeHTTP(reply, r)
		maps.Copy(w.Header(), reply.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(reply.Code)
		_, _ = w.Write(unmarked.ReplaceAll(reply.Body.Bytes(), nil))
	}))
	t.Cleanup(front.Close)
	f.link = sourcetest.OpenSAP(t, f.Sandbox, "sap+"+strings.Replace(front.URL, "//", "//"+f.User+"@", 1)+"?client=100", odp.Kind)
	p := f.pipeline(nil)
	p.Spec.Images = "additive"
	_, err := p.Run(t.Context())
	require.ErrorContains(t, err, "difference in STAMP")
	p.Spec.From.Options = api.Options(connector.Explain(err, "").Choices[0].Options)
	p.MustRun(t)
	require.True(t, p.Feed.Schema.Fields[1].IsMeasure())
}

func TestDeltasThatCannotBeCheckedAreRefused(t *testing.T) {
	t.Parallel()
	for says, options := range map[string]hub.ODPOptions{"does not track": {FullOnly: true}, "DeltaLinksOf": {NoHistory: true}} {
		f := start(t, 1, options)
		_, err := f.pipeline(nil).Run(t.Context())
		require.ErrorContains(t, err, says)
		require.Zero(t, f.Counters().Calls[hub.CallInitial])
	}
}

func TestExtractorsWithoutAServiceAreListedWithTheSteps(t *testing.T) {
	t.Parallel()
	s := sandboxtest.Start(t, sandbox.Options{Profile: "bw4"})
	link := sourcetest.OpenSAP(t, s, s.URL, odp.Kind)
	classes := map[string]string{}
	require.NoError(t, link.Sources[0].Source().List(t.Context(), "", func(entry connector.Entry) error {
		classes[entry.Object.Name] = entry.Class
		return nil
	}))
	require.Equal(t, "ODP with deltas", classes[s.OData().ODP("ZSALES").Path])
	require.Equal(t, "CDS extractor, no service", classes["ZI_JournalEntry"])
	require.Equal(t, "DataSource with deltas, no service", classes["2LIS_11_VAITM"], classes)
	for _, hidden := range []string{"ZI_SalesOrder", "ZSALES", "0HR_PA_0"} {
		require.NotContains(t, classes, hidden)
	}
	_, err := engine.Describe(t.Context(), link, api.PipelineSpec{From: api.From{Object: "odp:zi_journalentry"}})
	require.Contains(t, connector.Explain(err, "").Advice, "ZIJOURNALENTRY in context ABAP_CDS")
	_, err = engine.Describe(t.Context(), link, api.PipelineSpec{From: api.From{Object: "odp:ZSALES"}})
	require.ErrorContains(t, err, "odp:"+s.OData().ODP("ZSALES").Path)
}
