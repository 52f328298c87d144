//go:build interop

package xmla_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/interop/xmla/mondrian"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/source/sourcetest"
	"github.com/spile-hq/spile/server/source/xmla"
)

func open(t testing.TB, url string) *connector.Link {
	registry := connector.Registry{Systems: []connector.SystemKind{xmla.System, sapsystem.Kind}, Sources: []connector.SourceKind{xmla.Kind, xmla.BWKind}}
	link, err := registry.Open(connector.Settings{URL: url, Password: "secret"}, connector.Host{})
	require.NoError(t, err)
	t.Cleanup(func() { link.Close() })
	return link
}

func TestMondrian(t *testing.T) {
	t.Parallel()
	server := mondrian.Start(t, 0)
	link := open(t, server.URL)
	read := func(object string, options api.Options) (*sourcetest.Result, error) {
		return sourcetest.Read(t.Context(), link, sourcetest.Query{Object: object, Options: options})
	}
	require.Equal(t, api.Passed, link.Test(t.Context())[0].Result)
	sourcetest.Run(t, sourcetest.Fixture{
		Open: func(t testing.TB) *connector.Link { return open(t, server.URL) }, Object: mondrian.Sales, Missing: "xmla:Demo/Nope",
		Options: api.Options{"page_rows": "100"}, Rows: func(testing.TB, *batch.Schema) [][]string { return server.Rows },
	})

	t.Run("fewer dimensions aggregate", func(t *testing.T) {
		result, err := read("xmla:demo/sales", api.Options{"dimensions": "store", "measures": " [Measures].[Units] ", "members": "caption"})
		require.NoError(t, err)
		units := map[string]int{}
		for _, row := range server.Rows {
			n, _ := strconv.Atoi(row[4])
			units[row[1]] += n
		}
		var want [][]string
		for store, n := range units {
			want = append(want, []string{store[3:], strconv.Itoa(n)})
		}
		sourcetest.RequireRows(t, want, result.Rows)
		_, err = read(mondrian.Sales, api.Options{"dimensions": "Region"})
		require.ErrorContains(t, err, "known: Time, Store, Maker's Product")
	})

	t.Run("facts that no member holds fail the read", func(t *testing.T) {
		_, err := read(mondrian.Orphans, nil)
		require.ErrorContains(t, err, "add up to 5, but the cube's own total is 7")
		result, err := read(mondrian.Orphans, api.Options{"check_totals": "false"})
		require.NoError(t, err)
		require.Equal(t, [][]string{{"DE/Central", "5"}}, result.Rows)
	})

	t.Run("through an SAP connection", func(t *testing.T) {
		bw := open(t, "sap+http://EXTRACT@"+server.Address+"?client=100")
		result, err := sourcetest.Read(t.Context(), bw, sourcetest.Query{Object: mondrian.Sales, Columns: []string{"Time", "Store", "Maker's Product", "Revenue", "Units"}})
		require.NoError(t, err)
		sourcetest.RequireRows(t, server.Rows, result.Rows)
	})
}

func TestAServerWithASmallResultLimitGivesEveryRow(t *testing.T) {
	t.Parallel()
	server := mondrian.Start(t, 60)
	result, err := sourcetest.Read(t.Context(), open(t, server.URL), sourcetest.Query{Object: mondrian.Sales})
	require.NoError(t, err)
	sourcetest.RequireRows(t, server.Rows, result.Rows)
}

func TestARefusedLogonIsNotRepeated(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		attempts.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	link := open(t, strings.Replace(server.URL, "http://", "xmla+http://ann@", 1))
	for range 2 {
		_, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: mondrian.Sales})
		require.NotEmpty(t, connector.Explain(err, "").RefusedLogon)
	}
	require.EqualValues(t, 1, attempts.Load())
}
