package dso_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/providers"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/source/dso"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func TestSuiteThroughTheBAPI(t *testing.T) {
	t.Parallel()
	s := sandboxtest.Start(t, sandbox.Options{Rows: map[string]int{"ZSALES": 60}})
	sourcetest.Run(t, sourcetest.Fixture{
		Open:   func(t testing.TB) *connector.Link { return sourcetest.OpenSAP(t, s, s.NativeURL, dso.Kind) },
		Object: "dso:ZSALES", Options: api.Options{"page_rows": "25", "route": "function", "sends_stored_amounts": "true"}, Missing: "dso:ZNOWHERE",
		Rows: func(t testing.TB, schema *batch.Schema) [][]string {
			return sourcetest.SandboxRows(t, s, "/BIC/AZSALES00", schema)
		},
	})
	require.Zero(t, s.Counters().RowsReturned["/BIC/AZSALES00"])
}

func TestAUserWithoutTablesGetsTheSameRows(t *testing.T) {
	t.Parallel()
	for name, deny := range map[string]func(*sandboxtest.Sandbox){
		"soap":   func(s *sandboxtest.Sandbox) { s.DenyTable("*") },
		"native": func(s *sandboxtest.Sandbox) { s.DenyGroup("SDTX") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sandboxtest.Start(t, sandbox.Options{Providers: providers.Quirks{ByteOffsets: name == "soap", KeyOrder: name == "soap"}})
			open := func() *connector.Link { return sourcetest.OpenSAP(t, s, sourcetest.Transports[name](s), dso.Kind) }
			require.NoError(t, s.Table("/BI0/AFIGL_O1000").Put([]string{"", "", "000", "", "0000", "00000000", "", " blank keys 😀", "-0.01", "KWD"}))
			query := sourcetest.Query{Object: "dso:0FIGL_O10", Options: api.Options{"page_rows": "150"}}
			byTable, err := sourcetest.Read(t.Context(), open(), query)
			require.NoError(t, err)

			deny(s)
			link := open()
			_, err = sourcetest.Read(t.Context(), link, query)
			require.ErrorContains(t, err, "does not say whether it has moved the decimal point")
			query.Options["sends_stored_amounts"] = "true"
			byBAPI, err := sourcetest.Read(t.Context(), link, query)
			require.NoError(t, err)
			require.Equal(t, byTable.Schema, byBAPI.Schema)
			sourcetest.RequireRows(t, byTable.Rows, byBAPI.Rows)
			require.Contains(t, byBAPI.Plan.Notes[0], "BAPI_ODSO_READ_DATA_UC")

			classes := map[string]bool{}
			require.NoError(t, link.Listings()[0].List(t.Context(), "", func(entry connector.Entry) error {
				classes[entry.Class] = true
				return nil
			}))
			require.Equal(t, map[string]bool{"DSO": true}, classes)
			query.Options["route"] = "table"
			_, err = sourcetest.Read(t.Context(), link, query)
			require.ErrorContains(t, err, "AUTHORI")
			_, err = sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "dso:ZBILLING"})
			require.Contains(t, connector.Explain(err, "").Advice, "cube:ZBILLING")
		})
	}
}

// The object is in a partner's namespace and has no key, so all that is known of it comes from BAPIs.
func TestRecordsThatSpillIntoFurtherLines(t *testing.T) {
	t.Parallel()
	s := sandboxtest.Start(t, sandbox.Options{})
	long := &content.InfoObject{Name: "ZLONG", Type: "CHA", Column: ddic.Field("/BIC/ZLONG CHAR(300)")}
	object := &content.DSO{Name: "/ACME/WIDE", Content: "ZWIDE"}
	var fields []abap.Field
	for _, field := range []*content.InfoObject{long, s.Company().InfoObject("0PLANT"), s.Company().InfoObject("ZHOURS")} {
		object.Fields, fields = append(object.Fields, content.DSOField{InfoObject: field}), append(fields, field.Column)
	}
	rows := [][]string{
		{"", "1000", "-99999999999999.999"}, {"", "1000", "0.000"}, {"", "1000", "0.000"}, {"short", "", "1.000"},
		{strings.Repeat("x", 249) + "😀 end", "1000", "2.000"}, {strings.Repeat("x", 240) + strings.Repeat(" ", 20) + "語", "2000", "3.000"},
	}
	require.NoError(t, s.Company().Add(database.New(ddic.StructureOf("ZWIDE", fields), "", database.Literal(rows))))
	s.Company().DSOs, s.Company().InfoObjects = append(s.Company().DSOs, object), append(s.Company().InfoObjects, long)
	for name, url := range sourcetest.Transports {
		result, err := sourcetest.Read(t.Context(), sourcetest.OpenSAP(t, s, url(s), dso.Kind), sourcetest.Query{Object: "dso:/ACME/WIDE", Options: api.Options{"page_rows": "2"}})
		require.NoError(t, err, name)
		sourcetest.RequireRows(t, rows, result.Rows, name)
	}
}

func TestNumbersInAnotherFormAreRefused(t *testing.T) {
	t.Parallel()
	for complaint, quirks := range map[string]providers.Quirks{"binary form": {BinaryNumbers: true}, "with 3 decimals": {NoPoint: true}} {
		s := sandboxtest.Start(t, sandbox.Options{Providers: quirks})
		link, query := sourcetest.OpenSAP(t, s, s.NativeURL, dso.Kind), sourcetest.Query{Object: "dso:ZRETURNS", Options: api.Options{"route": "function", "sends_stored_amounts": "true"}}
		_, err := sourcetest.Read(t.Context(), link, query)
		require.ErrorContains(t, err, complaint)
		query.Columns = []string{"CUSTOMER"}
		result, err := sourcetest.Read(t.Context(), link, query)
		require.NoError(t, err)
		require.Len(t, result.Rows, 300)
	}
}
