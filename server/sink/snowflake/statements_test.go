package snowflake

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/formattest"
)

var update = flag.Bool("update", false, "rewrite the statements in testdata")

func loadOf(t *testing.T, schema *batch.Schema, write connector.WriteMode, found ...column) *load {
	t.Helper()
	l, err := newDestination("SALES", connector.WriteRequest{Target: connector.Target{Write: write}}).newLoad(schema)
	require.NoError(t, err)
	l.columns, l.arrived.stage = columnsFor(l.stored, found), "_SPILE_RANDOM"
	return l
}

// No test can run these on Snowflake, so a change must be read against its manual.
func TestStatementsAreTheReviewedOnes(t *testing.T) {
	t.Parallel()
	awkward, _ := formattest.Awkward()
	additive := formattest.Ledger.WithOp().WithSeq()
	additive.Additive = true
	plain, full := loadOf(t, awkward, connector.Append), loadOf(t, formattest.Ledger, connector.Merge)
	images, sums := loadOf(t, formattest.Ledger.WithOp().WithSeq(), connector.Merge), loadOf(t, additive, connector.Merge)
	for name, statements := range map[string][]string{
		"checkpoints": {createCheckpoints, raiseEpoch, readState, readHistory, claim, record, markCleared, createRejected, keepRejected},
		"insert": {
			plain.creation(), plain.arrived.createStage(), plain.arrived.put(), plain.arrived.createTable(), plain.arrived.copyInto(),
			plain.counter(awkward, arrivedTable, temporary).Query, plain.insertion(),
		},
		"merge": {
			full.repeatedKeys(), full.netting(), images.netting(), sums.netting(), sums.mixedKeys(additive.Fields[1], "WAERS"), images.merging(), images.wrongKeys(),
		},
	} {
		path, text := "testdata/"+name+".sql", plain.sql(strings.Join(statements, ";\n\n"))+";\n"
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		}
		reviewed, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, string(reviewed), text)
	}
}

func TestOnlyColumnsThatKeepEveryValueAreTaken(t *testing.T) {
	t.Parallel()
	amount, instant := batch.Type{Kind: batch.Decimal, Precision: 13, Scale: 2}, batch.Type{Kind: batch.Timestamp}
	for _, c := range []struct {
		spelled string
		field   batch.Type
		taken   bool
	}{
		{"NUMBER(15,4)", amount, true}, {"NUMBER(38,0)", amount, false}, {"NUMBER(13,3)", amount, false}, {"FLOAT", amount, false},
		{"TIMESTAMP_LTZ(9)", instant, true}, {"TIMESTAMP_TZ(6)", instant, false}, {"TIMESTAMP_NTZ(9)", instant, false},
		{"VARCHAR(16777216)", batch.Type{Kind: batch.Decimal, Precision: 38, Scale: 38}, true},
		{"NUMBER(18,0)", batch.Type{Kind: batch.Int64}, false}, {"TIME(9)", batch.Type{Kind: batch.Time}, false},
		{"VARCHAR(134217728)", batch.Type{Kind: batch.Text}, true}, {"VARCHAR(9) COLLATE 'en-ci'", batch.Type{Kind: batch.Text, Length: 9}, false},
	} {
		schema := &batch.Schema{Fields: []batch.Field{{Name: "v", Type: c.field, Key: true}}}
		statements, err := loadOf(t, schema, connector.Merge, column{"V", c.spelled}).growth()
		require.Empty(t, statements)
		require.Equal(t, c.taken, err == nil, c.spelled)
	}
}

func TestTableNames(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"sales": "SAP_SALES", "/bic/azs2": "SAP_/BIC/AZS2", `"a.""b"`: `SAP_a."b`, "s.t": "", "": "", "a\nb": ""} {
		name, err := tableOf("SAP_", text)
		require.Equal(t, want, name)
		require.Equal(t, want == "", err != nil)
	}
	_, err := tableOf("", "_spile_net")
	require.ErrorContains(t, err, "Spile's own")
}
