//go:build bench

package paths_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/interop/snowflake/fakesnow"
	"github.com/spile-hq/spile/server/interop/stores"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
)

// load measures a run of the typical table through the queue.
func load(t *testing.T, from origin, rows int, connection api.ConnectionSpec, spec api.PipelineSpec) contest.Line {
	s := serve(t, from)
	s.connect(destination, connection)
	spec.From.Object, spec.To.Connection = typicalObject, destination
	return s.run(spec, rows)
}

func reportSimulated(t *testing.T, work string, line contest.Line) {
	t.Helper()
	line.Simulator = contest.Included
	report(t, contest.Destination, work, line)
}

func TestDestinations(t *testing.T) {
	rows := contest.Scaled(200_000)
	from := overHTTP(t, sized(typical, rows)).origin
	t.Run("files", func(t *testing.T) {
		report(t, contest.Destination, "Folder", serve(t, from).run(api.PipelineSpec{From: api.From{Object: typicalObject}, To: toParquet}, rows))
	})
	t.Run("S3", func(t *testing.T) {
		reportSimulated(t, "S3 (MinIO)", load(t, from, rows, stores.Starters["s3"](t).NewSite(t).Connection, api.PipelineSpec{To: toParquet}))
	})
	t.Run("Azure", func(t *testing.T) {
		reportSimulated(t, "Azure (Azurite)", load(t, from, rows, stores.Starters["azblob"](t).NewSite(t).Connection, api.PipelineSpec{To: toParquet}))
	})
	toTable := api.PipelineSpec{To: api.To{Object: "table:ledger"}}
	t.Run("Postgres", func(t *testing.T) {
		connection := api.ConnectionSpec{URL: postgrestest.StartDurable(t).NewDatabase(t).URL, Password: postgrestest.Password}
		report(t, contest.Destination, "Postgres", load(t, from, rows, connection, toTable))
	})
	t.Run("Snowflake", func(t *testing.T) {
		reportSimulated(t, "Snowflake (fakesnow)", load(t, from, rows, api.ConnectionSpec{URL: fakesnow.New(t).URL, Password: fakesnow.Password}, toTable))
	})
}

func TestIntoSAP(t *testing.T) {
	rows := contest.Scaled(20_000)
	from := overHTTP(t, sized(typical, rows)).origin
	for _, c := range []struct {
		work    string
		profile sandbox.Profile
		to      api.To
		// fields has the field for each column.
		fields map[string]string
	}{
		{"aDSO", sandbox.BW4, api.To{Object: "dso:" + sandbox.WritableDSO, Options: api.Options{"chain": sandbox.ActivationChain}}, map[string]string{
			"VBELN": "DOC_NUMBER", "POSNR": "S_ORD_ITEM", "FKDAT": "CALDAY", "KUNNR": "CUSTOMER", "FKIMG": "QUANTITY", "VRKME": "UNIT", "NETWR": "AMOUNT", "WAERK": "CURRENCY",
		}},
		{"DataSource", sandbox.BW75, api.To{Object: "datasource:" + sandbox.EventDataSource}, map[string]string{
			"VBELN": "EVENT_ID", "KUNNR": "CUSTOMER", "FKDAT": "CALDAY", "FKART": "KIND", "NETWR": "AMOUNT", "WAERK": "CURRENCY",
		}},
		{"Function", sandbox.BW75, api.To{Object: "function:ZBAPI_PAYMENT_CREATE", Options: api.Options{"amounts": "stored", "batch_rows": "500"}}, map[string]string{
			"KUNNR": "PAYEE", "NETWR": "AMOUNT", "WAERK": "WAERS", "FKDAT": "DUE_DATE", "VBELN": "NOTE",
		}},
	} {
		t.Run(c.work, func(t *testing.T) {
			sap := sandboxtest.Start(t, sandbox.Options{Profile: c.profile})
			spec := api.PipelineSpec{To: c.to, Columns: slices.Sorted(maps.Keys(c.fields))}
			spec.To.Mapping = api.Mapping{}
			for column, field := range c.fields {
				spec.To.Mapping[field] = api.FieldSource{Column: column}
			}
			options := api.Options{"allow_write": "true", "allowed_functions": "Z*", "http_url": sap.BaseURL}
			reportSimulated(t, c.work, load(t, from, rows, api.ConnectionSpec{URL: sap.NativeURL, Password: sap.Password, Options: options}, spec))
		})
	}
}
