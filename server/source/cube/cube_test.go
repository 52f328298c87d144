package cube_test

import (
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/providers"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/source/cube"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

var small = map[string]int{"ZSD_C01": 300, "ZSD_C02": 200, "ZCO_C01": 130, "ZSALESCUB": 200}

// totals adds the facts up over a schema's key.
func totals(t testing.TB, s *sandboxtest.Sandbox, schema *batch.Schema, facts ...*database.Table) (rows [][]string) {
	byKey := map[string][]string{}
	for _, table := range facts {
		table.FixedCurrency = map[string]string{"/BIC/ZAMT_EUR": "EUR"}
		require.NoError(t, s.Company().Add(table))
		for _, fact := range sourcetest.SandboxRows(t, s, table.Name, schema) {
			key := strings.Join(fact[:len(schema.Keys())], "|")
			sum := byKey[key]
			if sum == nil {
				byKey[key], rows = fact, append(rows, fact)
				continue
			}
			for i, field := range schema.Fields {
				if !field.Key && field.Kind != batch.Text {
					a, _ := new(big.Rat).SetString(sum[i])
					b, _ := new(big.Rat).SetString(fact[i])
					sum[i] = a.Add(a, b).FloatString(field.Scale)
				}
			}
		}
	}
	return rows
}

func TestSuite(t *testing.T) {
	t.Parallel()
	for transport, name := range map[string]string{"soap": "ZCO_C01", "native": "ZSD_M01"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			s := sandboxtest.Start(t, sandbox.Options{Rows: map[string]int{"ZSD_C01": 90, "ZSD_C02": 70, "ZCO_C01": 130}})
			sourcetest.Run(t, sourcetest.Fixture{
				Open: func(t testing.TB) *connector.Link {
					return sourcetest.OpenSAP(t, s, sourcetest.Transports[transport](s), cube.Kind)
				},
				Object: "cube:" + name, Options: api.Options{"page_rows": "40", "sends_stored_amounts": "true"}, Missing: "cube:ZNOWHERE",
				Rows: func(t testing.TB, schema *batch.Schema) [][]string {
					return totals(t, s, schema, s.Company().Cube(name).Facts...)
				},
			})
		})
	}
}

func TestEveryRequestIsReadAndAddedUpWithoutTables(t *testing.T) {
	t.Parallel()
	for name, quirks := range map[string]providers.Quirks{"shuffled": {}, "in key order": {KeyOrder: true}, "cut before aggregating": {CutsBeforeAggregating: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sandboxtest.Start(t, sandbox.Options{Rows: small, Providers: quirks})
			s.DenyGroup("SDTX")
			s.DenyTable("*")
			link := sourcetest.OpenSAP(t, s, s.NativeURL, cube.Kind)
			for name, facts := range map[string][]*database.Table{
				"ZSD_C01": s.Company().Cube("ZSD_C01").Facts, "ZSD_M01": s.Company().Cube("ZSD_M01").Facts, "ZSALESCUB": {s.Table("/BIC/AZSALESCUB7")},
			} {
				query := sourcetest.Query{Object: "cube:" + name, Options: api.Options{"page_rows": "25", "sends_stored_amounts": "true"}}
				result, err := sourcetest.Read(t.Context(), link, query)
				require.NoError(t, err)
				want := totals(t, s, result.Schema, facts...)
				require.Less(t, len(want), 300)
				sourcetest.RequireRows(t, want, result.Rows, name)
				require.Contains(t, result.Column("DOC_CURRCY"), "JPY")

				query.Limit, query.Preview = 5, true
				result, err = sourcetest.Read(t.Context(), link, query)
				require.NoError(t, err)
				require.GreaterOrEqual(t, len(result.Rows), 5)
				require.Subset(t, want, result.Rows, "a preview shows whole sums")
			}
		})
	}
}

func TestYenStopTheReadUntilTheirFormIsConfirmed(t *testing.T) {
	t.Parallel()
	s := sandboxtest.Start(t, sandbox.Options{Rows: small})
	_, err := sourcetest.Read(t.Context(), sourcetest.OpenSAP(t, s, s.NativeURL, cube.Kind), sourcetest.Query{Object: "cube:ZSD_C01"})
	require.ErrorContains(t, err, "does not say whether it has moved the decimal point")
}

func TestAConditionNarrowsTheRead(t *testing.T) {
	t.Parallel()
	s := sandboxtest.Start(t, sandbox.Options{})
	result, err := sourcetest.Read(t.Context(), sourcetest.OpenSAP(t, s, s.NativeURL, cube.Kind), sourcetest.Query{
		Object: "cube:ZCO_C01", Amounts: "stored", Where: `0CALDAY >= "2023-01-03" and 0CALDAY < "2023-01-05" and 0COSTCENTER in ["4100", "4200"]`,
	})
	require.NoError(t, err)
	require.Len(t, result.Rows, 2*8*2)
	require.EqualValues(t, len(result.Rows), result.Emitted)
}

func TestWhatCannotBeReadRightIsRefused(t *testing.T) {
	t.Parallel()
	s := sandboxtest.Start(t, sandbox.Options{Rows: small, Providers: providers.Quirks{NoPoint: true}})
	s.Company().InfoObject("0QUANTITY").NonCumulative = true
	s.AddTable("/BIC/AZFIELDS2", "*PLAIN CHAR(4); AMOUNT CURR(17,2) =/BI0/OIAMOUNT")
	link := sourcetest.OpenSAP(t, s, s.NativeURL, cube.Kind)
	for name, complaint := range map[string]string{"ZCO_C01": "not written as a number with 2 decimals", "ZSD_C01": "non-cumulative", "ZFIELDS": "PLAIN of aDSO ZFIELDS is no InfoObject"} {
		_, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "cube:" + name})
		require.ErrorContains(t, err, complaint)
	}
}

func TestCatalogueAndPage(t *testing.T) {
	t.Parallel()
	list := func(link *connector.Link) (entries []string) {
		require.NoError(t, link.Listings()[0].List(t.Context(), "", func(entry connector.Entry) error {
			entries = append(entries, entry.Class+" "+entry.Object.Name+" in "+entry.Path[len(entry.Path)-1].Name)
			return nil
		}))
		return entries
	}
	s := sandboxtest.Start(t, sandbox.Options{})
	link := sourcetest.OpenSAP(t, s, s.URL, cube.Kind)
	require.Equal(t, []string{"InfoCube ZSD_C01 in ZSD", "InfoCube ZSD_C02 in ZSD", "MultiProvider ZSD_M01 in ZSD", "InfoCube ZCO_C01 in ZCO"}, list(link))
	sections, err := engine.Sections(t.Context(), link, api.From{Object: "cube:zsd_c01"})
	require.NoError(t, err)
	require.Contains(t, sections[0].Rows, []api.Fact{{Text: "Time"}, {Text: "0CALDAY", Object: "infoobject:0CALDAY"}})
	require.Equal(t, "infoobject:0MATL_GROUP", sections[1].Rows[0][2].Object)

	s = sandboxtest.Start(t, sandbox.Options{Profile: sandbox.BW4})
	link = sourcetest.OpenSAP(t, s, s.URL, cube.Kind)
	require.Empty(t, list(link))
	description, err := engine.Describe(t.Context(), link, api.PipelineSpec{From: api.From{Object: "cube:ZSALES"}})
	require.NoError(t, err)
	require.Equal(t, []string{"aDSO", "Sales order items"}, []string{description.Class, description.Description})
	require.False(t, slices.Contains(description.Schema.Names(), "RECORDMODE"))
}
