package odp_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/odq"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
)

func TestStepsOnChangesReachPostgres(t *testing.T) {
	t.Parallel()
	for images, sent := range map[string]odq.Images{"after": odq.BeforeAndAfter, "additive": odq.Additive} {
		t.Run(images, func(t *testing.T) {
			t.Parallel()
			f, db := start(t, 3, hub.ODPOptions{Images: sent}), postgrestest.New(t)
			registry := connector.Registry{Systems: []connector.SystemKind{postgres.System}, Sinks: []connector.SinkKind{postgres.Kind}}
			link, err := registry.Open(connector.Settings{URL: db.URL, Password: postgrestest.Password}, connector.Host{})
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, link.Close()) })

			p := f.pipeline(nil)
			p.Sink, p.Target, err = link.Target(api.To{Object: "table:items", Write: "merge"})
			require.NoError(t, err)
			p.Spec.Images, p.HashKeys = images, func(name string) []byte { return []byte(name) }
			p.Spec.Steps = []api.Step{
				{Filter: "ID <> 'K0000'"}, {Compute: "TWICE = AMOUNT * 2"}, {Rename: map[string]string{"AMOUNT": "NET"}},
				{Hash: &api.HashStep{Columns: []string{"ID"}}}, {Sort: []string{"ID"}},
			}
			p.MustRun(t)
			f.put(0, 9)
			f.put(1, 5)
			f.put(1, 7)
			f.put(3, 4)
			p.MustRun(t)
			require.Equal(t, []string{"64|7.00|14.00", "64|1.00|2.00", "64|4.00|8.00"},
				db.Rows(`SELECT length("ID"), "NET", "TWICE" FROM items ORDER BY "MENGE"`))
		})
	}
}

func TestOtherCurrencyDecimalsNeedANewFirstLoad(t *testing.T) {
	t.Parallel()
	f := start(t, 1, hub.ODPOptions{})
	p := f.pipeline(api.Options{"currency_decimals": "standard"})
	p.Spec.Amounts = ""
	p.MustRun(t)
	p.Spec.From.Options["page_rows"] = "5"
	p.MustRun(t)
	p.Spec.From.Options["currency_decimals"] = "JPY=0"
	p.MustPause(t, "changed after its first load")
}
