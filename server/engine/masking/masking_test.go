package masking_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/engine/masking"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/source/cube"
	"github.com/spile-hq/spile/server/source/database/postgresdb"
	"github.com/spile-hq/spile/server/source/dso"
	"github.com/spile-hq/spile/server/source/function"
	"github.com/spile-hq/spile/server/source/infoobject"
	"github.com/spile-hq/spile/server/source/openhub"
	"github.com/spile-hq/spile/server/source/table"
)

var registry = connector.Registry{
	Systems: []connector.SystemKind{sapsystem.Kind, postgres.System},
	Sources: []connector.SourceKind{table.Kind, dso.Kind, cube.Kind, infoobject.Kind, openhub.Kind, function.Kind, postgresdb.Tables, postgresdb.Queries},
}

func keys(name string) []byte { return new(sha256.Sum256([]byte(name)))[:] }

type system struct {
	*testing.T
	sap      *sandboxtest.Sandbox
	settings connector.Settings
	workDir  string
}

func start(t *testing.T) system {
	t.Parallel()
	sap := sandboxtest.Start(t, sandbox.Options{})
	return system{t, sap, connector.Settings{Name: "sap", URL: sap.NativeURL, Password: sap.Password, Options: api.Options{"allowed_functions": "*"}}, t.TempDir()}
}

func (s system) with(rules ...string) *connector.Link {
	s.Helper()
	s.settings.Masking = rules
	link, err := registry.Open(s.settings, connector.Host{Masking: masking.With(keys), WorkDir: s.workDir})
	require.NoError(s, err)
	s.Cleanup(func() { require.NoError(s, link.Close()) })
	return link
}

func from(object string) api.PipelineSpec {
	return api.PipelineSpec{From: api.From{Object: object}}
}

func (s system) refusal(link *connector.Link, spec api.PipelineSpec) error {
	_, err := engine.Preview(s.Context(), link, spec, 5, keys)
	return err
}

// masked returns the marked fields of an object, having checked that their values are replaced.
func (s system) masked(link *connector.Link, spec api.PipelineSpec) (names []string) {
	s.Helper()
	preview, err := engine.Preview(s.Context(), link, spec, 5, keys)
	require.NoError(s, err, spec.From.Object)
	for i, field := range preview.Fields {
		if field.Masked != "" {
			names = append(names, field.Name)
			for _, row := range preview.Rows {
				if row[i] != nil {
					require.Regexp(s, `^(|\*{4}|[0-9a-f]{64})$`, *row[i], spec.From.Object)
				}
			}
		}
	}
	return names
}

func TestARuleHoldsUnderEveryNameOfItsField(t *testing.T) {
	s := start(t)
	const name = "/BIC/ZCUSTNAME"
	s.sap.AddTable("/BIC/B0000123000", "*RECORD INT4; /BIC/ZCUSTNAME CHAR(40)", []string{"1", "Smith"})
	billing := []string{"dso:zbilling", "cube:ZBILLING", "openhub:ZOH_SALES", "table:/BIC/OHZOH_SALES", "table:/BIC/B0000123000",
		"table:/BIC/AZBILLING1", "table:/bic/azbilling2", "table:/BIC/AZBILLING3", "table:/BIC/AZBILLING6", "table:/BIC/AZBILLING7"}
	for _, c := range []struct {
		rule, field      string
		holds, untouched []string
	}{
		{"mask dso:ZBILLING ZCUSTNAME", name, billing, []string{"dso:ZSALES", "table:KNA1"}},
		{"hash table:/BIC/AZBILLING1 /BIC/ZCUSTNAME", name, billing, []string{"dso:ZBACKLOG"}},
		{"mask dso:ZSAL* *CUSTNAME", name, []string{"dso:ZSALES", "table:/BIC/AZSALES00", "table:/BIC/AZSALES40"}, []string{"dso:ZBILLING"}},
		{"mask infoobject:ZCUSTNAME", name, append(billing, "infoobject:0CUSTOMER", "table:/BI0/PCUSTOMER", "table:/BI0/MCUSTOMER"), []string{"table:KNA1"}},
		{"mask infoobject:0CUSTOMER ZCUSTNAME", name, []string{"infoobject:0SOLD_TO", "table:/BI0/PCUSTOMER"}, []string{"dso:ZSALES"}},
		{"hash infoobject:0CUSTOMER", "CUSTOMER", []string{"dso:ZSALES", "infoobject:0SOLD_TO", "table:/BI0/TCUSTOMER"}, nil},
		{"mask infoobject:0NET_VALUE", "NET_VALUE", []string{"cube:ZSD_C01", "dso:ZSALES"}, nil},
		{"mask openhub:ZOH_SALES CUSTOMER", "CUSTOMER", []string{"table:/BIC/OHZOH_SALES"}, []string{"dso:ZBILLING"}},
		{"mask table:KNA1 NAME*", "NAME1", []string{"table:KNA1", "table:ZV_CUSTOMERS"}, []string{"table:ZV_ORDER_ITEMS"}},
	} {
		link := s.with(c.rule)
		for _, object := range c.holds {
			require.Equal(t, []string{c.field}, s.masked(link, from(object)), "%s in %s", c.rule, object)
		}
		for _, object := range c.untouched {
			require.Empty(t, s.masked(link, from(object)), "%s in %s", c.rule, object)
		}
	}
}

func TestAViewIsFollowedThroughRenamingAndOtherViews(t *testing.T) {
	s := start(t)
	s.sap.AddTable("ZV_ALIAS", "*ID CHAR(10); LABEL CHAR(35)", []string{"1", "Smith"}).IsView = true
	const rule = "mask table:KNA1 NAME1"
	require.ErrorContains(t, s.refusal(s.with(rule), from("table:ZV_ALIAS")), "names no table for the field ID")
	require.NoError(t, s.sap.Table("DD27S").Put(
		[]string{"ZV_ALIAS", "A", "0000", "0001", "ID", "ZV_CUSTOMERS", "KUNNR"}, []string{"ZV_ALIAS", "A", "0000", "0002", "LABEL", "ZV_CUSTOMERS", "NAME1"}))
	require.Equal(t, []string{"LABEL"}, s.masked(s.with(rule), from("table:ZV_ALIAS")))
	s.sap.DenyTable("DD27S")
	require.ErrorContains(t, s.refusal(s.with(rule), from("table:ZV_ALIAS")), "cannot read DD27S")
}

func TestWhatCannotBeTracedIsRefusedUntilARuleNamesIt(t *testing.T) {
	s := start(t)
	s.sap.AddTable("/BI0/HCUSTOMER", "*NODEID NUMC(8); NODENAME CHAR(32)", []string{"1", "Smith"})
	list := from("function:BAPI_CURRENCY_GETLIST")
	list.From.Options = api.Options{"table": "CURRENCY_LIST"}
	strict := s.with("mask *:* KUNNR")
	for _, spec := range []api.PipelineSpec{list, from("table:ZI_SALESORDER"), from("table:ZISALESORDER"), from("cube:ZSD_M01"), from("table:/BI0/HCUSTOMER")} {
		require.ErrorContains(t, s.refusal(strict, spec), "it is not known where the fields of "+spec.From.Object+" come from")
	}
	require.Equal(t, []string{"KUNNR"}, s.masked(s.with("mask table:VBAK KUNNR", "allow table:ZI_*"), from("table:ZI_SALESORDER")))
	own := s.with("mask function:BAPI_CURRENCY_GETLIST CURRENCY", "allow function:*")
	require.Equal(t, []string{"CURRENCY"}, s.masked(own, list))

	require.ErrorContains(t, s.refusal(own, from("function:A/%2E./B")), "it is not known where")

	sap := own.System.(*sapsystem.System)
	require.NoError(t, sap.CheckCall("STFC_CONNECTION"))
	require.ErrorContains(t, sap.CheckCall(" bapi_currency_getlist"), "cannot be applied")
	require.ErrorContains(t, strict.System.(*sapsystem.System).CheckCall("STFC_CONNECTION"), "cannot be applied")
	for _, name := range []string{"rfc_read_table", "/BODS/RFC_READ_TABLE2", "BBP_RFC_READ_TABLE", "RFC_GET_TABLE_ENTRIES", "RSDRI_INFOPROV_READ_RFC",
		"BAPI_ODSO_READ_DATA_UC", "RSB_API_OHS_DEST_READ_DATA_RAW", "RSAQ_REMOTE_QUERY_CALL", "RFC_ABAP_INSTALL_AND_RUN"} {
		require.ErrorContains(t, sap.CheckFunction(name), "reads whatever its caller names")
		require.NoError(t, s.with().System.(*sapsystem.System).CheckCall(name))
	}
}

func TestAMisspeltRuleIsNoticed(t *testing.T) {
	s := start(t)
	link := s.with("mask table:KNA1 NAME", "mask table:KNAl NAME1", "mask table:VBAK KUNNR")
	require.ErrorContains(t, s.refusal(link, from("table:KNA1")), "names NAME, which is no field of table:KNA1")
	check := link.Masking.Test(t.Context(), link)[0]
	require.Equal(t, api.Failed, check.Result)
	require.Regexp(t, `^table:KNA1: .*; table:KNAl: KNAL is not an active table[^;]*$`, check.Detail)
}

func people(s system) {
	s.sap.AddTable("ZPEOPLE", "*ID CHAR(10); NAME CHAR(20); BORN DATS", []string{"ID-4711", "Smith", "19700101"}, []string{"ID-4712", "Jones", "19800101"})
}

func TestAMaskedFieldCannotChooseOrMergeRows(t *testing.T) {
	s := start(t)
	people(s)
	link := s.with("mask table:ZPEOPLE ID BORN", "hash table:ZPEOPLE NAME", "mask table:VBA* VBELN")
	spec := from("table:ZPEOPLE")
	spec.Where = `ID = "1" or name = "Smith"`
	require.ErrorContains(t, s.refusal(link, spec), "where: ID is masked")
	spec.Where, spec.Key = "", []string{"ID"}
	require.ErrorContains(t, s.refusal(link, spec), "cannot be part of a key")
	spec.Key, spec.Delta = []string{"NAME"}, &api.Delta{Method: "date", Columns: []string{"born"}}
	_, err := enginetest.New(link, spec).Run(t.Context())
	require.ErrorContains(t, err, "delta: born is masked")
	spec.Key, spec.Delta = nil, &api.Delta{Method: "compare"}
	_, err = enginetest.New(link, spec).Run(t.Context())
	require.ErrorContains(t, err, "key")

	spec = from("table:ZPEOPLE")
	spec.Steps = []api.Step{{Constant: map[string]string{"GUESS": "Smith"}}, {Hash: &api.HashStep{Columns: []string{"GUESS"}}}}
	preview, err := engine.Preview(t.Context(), link, spec, 5, keys)
	require.NoError(t, err)
	for _, row := range preview.Rows {
		require.Len(t, *row[3], 64)
		require.NotEqual(t, *row[1], *row[3], "a step must not be able to make a rule's hashes")
	}

	orders := from("table:VBAK")
	orders.From.Items = &api.Items{Object: "table:VBAP", On: []string{"VBELN"}}
	require.ErrorContains(t, s.refusal(link, orders), "match only if both are hashed alike")
	require.Equal(t, []string{"VBELN"}, s.masked(s.with("hash table:VBA* VBELN"), orders))
}

func TestADeltaNeverMixesMaskedAndClearRows(t *testing.T) {
	s := start(t)
	people(s)
	spec := from("table:ZPEOPLE")
	spec.Delta, spec.From.Options = &api.Delta{Method: "compare"}, api.Options{"part_rows": "1", "page_rows": "1"}
	p := enginetest.New(s.with(), spec)
	run := func(rules ...string) ([]string, error) {
		p.From = s.with(rules...)
		return p.Run(t.Context())
	}
	_, err := run()
	require.NoError(t, err)
	changes, err := run("mask table:KNA1 NAME1")
	require.NoError(t, err, "a rule on other objects changes nothing")
	require.Empty(t, changes)

	rules := []string{"hash table:ZPEOPLE ID", "mask table:ZPEOPLE NAME keep_last=1"}
	_, err = run(rules...)
	require.ErrorContains(t, err, "masking rules now hide")
	p.Options.Reinitialize = true
	p.Record = func(_ context.Context, part *connector.Checkpoint) error {
		return fmt.Errorf("a part shows the key: %s", part.Position)
	}
	first, err := run(rules...)
	require.NoError(t, err)
	require.Len(t, first, 2)

	require.NoError(t, s.sap.Table("ZPEOPLE").Put([]string{"ID-4711", "Miller", "19700101"}))
	changes, err = run(rules...)
	require.NoError(t, err)
	smith := first[slices.IndexFunc(first, func(row string) bool { return strings.Contains(row, "|****h|") })]
	require.Equal(t, []string{smith[:64] + "|****r|1970-01-01|update"}, changes)
	for _, other := range [][]string{nil, {rules[0], "mask table:ZPEOPLE NAME"}, {rules[0] + " key_name=other", rules[1]}} {
		_, err = run(other...)
		require.ErrorContains(t, err, "masking rules now hide")
	}
}

func TestAChangeLogIsMasked(t *testing.T) {
	s := start(t)
	p := enginetest.New(s.with("mask dso:ZBACKLOG ZCUSTNAME", "hash dso:ZBACKLOG DOC_NUMBER"), from("dso:ZBACKLOG"))
	_, err := p.Run(t.Context())
	require.NoError(t, err)
	active := s.sap.Table("/BIC/AZBACKLOG2")
	row, request := active.Row(0), s.sap.Activations("ZBACKLOG").Begin()
	row[active.Type.FieldIndex("/BIC/ZCUSTNAME")] = "Smith"
	require.NoError(t, active.Put(row))
	request.Finish()
	changes, err := p.Run(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, changes)
	for _, change := range changes {
		require.Regexp(t, `^[0-9a-f]{64}\|.*\|\*{4}\|`, change)
	}
	require.Len(t, p.Merged(), active.Len())
}

func TestSQLTablesAreMaskedAndViewsAndQueriesRefused(t *testing.T) {
	t.Parallel()
	db := postgrestest.New(t)
	db.Exec(`CREATE TABLE people (id int PRIMARY KEY, "Full Name" text); INSERT INTO people VALUES (1, 'Smith');
		CREATE VIEW labels AS SELECT "Full Name" AS label FROM people; CREATE MATERIALIZED VIEW kept AS TABLE labels`)
	s := system{T: t, settings: connector.Settings{Name: "db", URL: db.URL, Password: postgrestest.Password}}
	for _, rule := range []string{"mask table:people full*name", "mask table:public.people Full*Name"} {
		for _, object := range []string{"table:people", `table:"public"."people"`, "table:PUBLIC.People"} {
			require.Equal(t, []string{"Full Name"}, s.masked(s.with(rule), from(object)))
		}
	}
	query := from("query:mine")
	query.From.Options = api.Options{"sql": `SELECT "Full Name" AS x FROM people`}
	link := s.with("mask table:people full*", "allow query:mine", "mask query:mine x")
	for _, spec := range []api.PipelineSpec{from("table:labels"), from("table:kept"), query} {
		require.ErrorContains(t, s.refusal(link, spec), "it is not known where the fields")
	}
	require.Equal(t, []string{"x"}, s.masked(s.with("allow query:*", "mask query:mine x"), query))
}

func TestRulesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	tidied, err := masking.Tidy([]string{"\ufeff MASK\tTable:kna1\u00a0 NAME1, ORT01 \r", "", "\r"})
	require.NoError(t, err)
	require.Equal(t, []string{"MASK Table:kna1 NAME1, ORT01"}, tidied)
	for line, want := range map[string]string{
		"mask table:KNA1":                           "name its fields",
		"hide table:KNA1 NAME1":                     "mask, hash or allow",
		"mask KNA1 NAME1":                           "kind:name",
		`mask table:KNA1 “NAME1”`:                   "quote",
		"mask table:KNA1\u200b NAME1":               "invisible",
		"mask table:KNA1 NAME1\nmask table:X Y":     "one object",
		"mask table:KNA1 NAME1 keep_last=99":        "from 0 to 32",
		"hash table:KNA1 NAME1 keep_last=1":         "the settings are",
		"hash table:KNA1 NAME1 key_name=masking/x":  "key_name is a name",
		"allow table:KNA1 NAME1":                    "nothing else",
		"mask table:A " + strings.Repeat("B", 2000): "at most 2000",
	} {
		_, err := masking.Tidy([]string{line})
		require.ErrorContains(t, err, want, line)
	}
}

func FuzzTidy(f *testing.F) {
	for _, seed := range []string{"mask table:KNA1 NAME1 keep_last=2", "hash infoobject:0*", "allow *:*", "mask : ,", "mask a:\xff b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if tidied, err := masking.Tidy([]string{line}); err == nil {
			again, err := masking.Tidy(tidied)
			require.NoError(t, err)
			require.Equal(t, tidied, again)
		}
	})
}
