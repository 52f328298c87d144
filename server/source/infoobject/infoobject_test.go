package infoobject_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/source/dso"
	"github.com/spile-hq/spile/server/source/infoobject"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func start(t *testing.T, options sandbox.Options) (*sandboxtest.Sandbox, *connector.Link) {
	s := sandboxtest.Start(t, options)
	return s, sourcetest.OpenSAP(t, s, s.NativeURL, infoobject.Kind, dso.Kind)
}

// pageOf writes a section's rows as text, with each link as the object that it leads to.
func pageOf(t *testing.T, link *connector.Link, object string) (*connector.Description, map[string][]string) {
	ctx, from := connector.Interactive(t.Context()), api.From{Object: object}
	description, err := engine.Describe(ctx, link, api.PipelineSpec{From: from})
	require.NoError(t, err)
	sections, err := engine.Sections(ctx, link, from)
	require.NoError(t, err)
	written := map[string][]string{}
	for _, section := range sections {
		written[section.Title] = nil
		for _, row := range section.Rows {
			require.Len(t, row, len(section.Columns))
			var cells []string
			for _, fact := range row {
				cells = append(cells, cmp.Or(fact.Object, fact.Text))
			}
			written[section.Title] = append(written[section.Title], strings.Join(cells, " | "))
		}
	}
	return description, written
}

func TestSuite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		object, table string
		options       api.Options
		denied        bool
	}{
		"attributes":                {"0CUSTOMER", "/BI0/PCUSTOMER", api.Options{"page_rows": "100"}, false},
		"attributes without tables": {"0CUSTOMER", "/BI0/PCUSTOMER", api.Options{"page_rows": "100", "sends_stored_amounts": "true"}, true},
		"periods":                   {"0COSTCENTER", "/BI0/MCOSTCENTER", api.Options{"page_rows": "100"}, false},
		"texts":                     {"0MATERIAL", "/BI0/TMATERIAL", api.Options{"page_rows": "15", "data": "texts"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sandboxtest.Start(t, sandbox.Options{Profile: sandbox.BW4})
			if c.denied {
				s.DenyTable("*")
			}
			sourcetest.Run(t, sourcetest.Fixture{
				Open:   func(t testing.TB) *connector.Link { return sourcetest.OpenSAP(t, s, s.NativeURL, infoobject.Kind) },
				Object: "infoobject:" + c.object, Options: c.options, Missing: "infoobject:ZNOWHERE",
				Rows: func(t testing.TB, schema *batch.Schema) [][]string {
					return slices.DeleteFunc(sourcetest.SandboxRows(t, s, c.table, schema), func(row []string) bool { return slices.Contains(row, "Not active yet") })
				},
			})
		})
	}
}

func TestLanguageAndKeyDate(t *testing.T) {
	t.Parallel()
	// It is already 2025 where the system stands.
	s, link := start(t, sandbox.Options{Zone: time.FixedZone("", 9*3600), Now: func() time.Time { return time.Date(2024, 12, 31, 20, 0, 0, 0, time.UTC) }})
	read := func(object, where string, options api.Options) ([][]string, error) {
		result, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "infoobject:" + object, Where: where, Options: options})
		if err != nil {
			return nil, err
		}
		return result.Rows, nil
	}
	const centre = `COMP_CODE == "3000" and COSTCENTER == "4100"`
	for day, profitCentre := range map[string]string{"2024-12-31": "0000001400", "20250101": "0000001401", "Today": "0000001401"} {
		for _, route := range []string{"table", "function"} {
			rows, err := read("0COSTCENTER", centre, api.Options{"key_date": day, "route": route})
			require.NoError(t, err)
			require.Equal(t, [][]string{{"3000", "0000004100", "JP", profitCentre}}, rows, "%s by %s", day, route)
		}
	}
	rows, err := read("0COSTCENTER", centre, api.Options{"key_date": "2020-01-01", "data": "texts"})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"3000", "0000004100", "E", "Department 1"}}, rows)
	rows, err = read("0MATERIAL", `MATERIAL == "000000000000100100"`, api.Options{"data": "texts", "language": "de"})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"000000000000100100", "D", "Erzeugnis 1"}}, rows)
	rows, err = read("0SOLD_TO", `0SOLD_TO == "100012"`, nil)
	require.NoError(t, err)
	require.Equal(t, [][]string{{"0000100012", "JP", "山田精機株式会社", "130050.00000", "JPY"}}, rows)

	s.DenyTable("*")
	link = sourcetest.OpenSAP(t, s, s.URL, infoobject.Kind)
	for complaint, c := range map[string]struct {
		object  string
		options api.Options
	}{
		"such as 2026-12-31": {"0COSTCENTER", api.Options{"key_date": "31.12.2026"}}, "two-letter": {"0MATERIAL", api.Options{"language": "German"}},
		"has no texts": {"0PLANT", api.Options{"data": "texts"}}, "no rows to read": {"0AMOUNT", nil},
		"depend on time": {"0COSTCENTER", nil}, "ILLEGAL_INPUT": {"0MATERIAL", nil}, "NOT_AUTHORIZED": {"0COMP_CODE", nil},
	} {
		_, err := read(c.object, "", c.options)
		require.ErrorContains(t, err, complaint)
	}
}

func TestPagesSayWhereAnInfoObjectIsUsed(t *testing.T) {
	t.Parallel()
	s, link := start(t, sandbox.Options{})
	_, sections := pageOf(t, link, "infoobject:0costcenter")
	require.Equal(t, []string{"infoobject:0COMP_CODE | Company code | Compounding"}, sections["Depends on"])
	require.Equal(t, []string{"infoobject:0COUNTRY | Country | No | No", "infoobject:0PROFIT_CTR | Profit centre | Yes | Yes"}, sections["Attributes"])
	require.Equal(t, []string{"table:/BI0/TCOSTCENTER | Medium | Yes | Yes"}, sections["Texts"])
	withoutTables := []string{
		"dso:ZASSETS | Fixed assets | DSO | Field", "dso:ZCCA_ACT | Cost centres: actual costs | DSO | Field", "cube:ZCO_C01 | Costs by cost centre | InfoProvider | Field",
	}
	require.ElementsMatch(t, append([]string{
		"dso:ZCCA_PLAN | Cost centres: budget | aDSO | Field", "dso:ZGLITEMS | General ledger line items | aDSO | Field", "dso:ZTIMES | Recorded working time | aDSO | Field",
	}, withoutTables...), sections["Where it is used"])

	for object, use := range map[string]string{
		"0COMP_CODE": "infoobject:0COSTCENTER | Cost centre | InfoObject | Compounding", "0CUSTOMER": "infoobject:0SOLD_TO | Sold-to party | InfoObject | Reference",
		"0UNIT": "infoobject:0QUANTITY | Quantity | InfoObject | Currency or unit", "0AMOUNT": "infoobject:0CUSTOMER | Customer | InfoObject | Attribute",
	} {
		_, sections = pageOf(t, link, "infoobject:"+object)
		require.Contains(t, sections["Where it is used"], use)
	}
	description, sections := pageOf(t, link, "infoobject:0AMOUNT")
	require.Contains(t, description.NoData, "A key figure has no data")
	require.Contains(t, description.Properties, api.Property{Name: "Type", Value: "CURR(17,2)"})
	require.NotContains(t, sections, "Attributes")

	s.DenyTable("*")
	_, sections = pageOf(t, sourcetest.OpenSAP(t, s, s.NativeURL, infoobject.Kind), "infoobject:0COSTCENTER")
	require.ElementsMatch(t, append(withoutTables, "Not known | The SAP user may not read BW's directory of these. | aDSO | "), sections["Where it is used"])

	_, link = start(t, sandbox.Options{Profile: sandbox.BW4})
	_, sections = pageOf(t, link, "infoobject:0COSTCENTER")
	require.Len(t, sections["Where it is used"], 5)
	for _, use := range sections["Where it is used"] {
		require.Contains(t, use, "| aDSO |")
	}
}
