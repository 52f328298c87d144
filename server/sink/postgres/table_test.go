package postgres_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/sink/sinktest"
)

func TestNewAndWiderColumnsAreApplied(t *testing.T) {
	eachWriteMode(t, func(t *testing.T, s *scene) {
		s.load(ledger, "A|1.00|EUR|␀")
		grown := with(with(ledger, "AMOUNT", decimal(26, 5)), "DOC", batch.Type{Kind: batch.Text, Length: 12}).
			With(batch.Field{Name: "/BIC/NEW", Description: "It's new", Type: batch.Type{Kind: batch.Int32}})
		s.load(grown, "123456789012|1.23456|EUR|␀|7")
		require.Equal(t, []string{"DOC|character varying(12)", "AMOUNT|numeric(26,5)", "WAERS|character varying(5)", "BUDAT|date", "/BIC/NEW|integer"}, s.types())
		require.Contains(t, s.sales(), "123456789012|1.23456|EUR|␀|7")
		require.Equal(t, []string{"AMOUNT: business amount; currency in WAERS|/BIC/NEW: It's new"}, s.Rows("SELECT col_description('sales'::regclass, 2), col_description('sales'::regclass, 5)"))
	})
}

func TestAnotherTypeNeedsAnEmptyTable(t *testing.T) {
	eachWriteMode(t, func(t *testing.T, s *scene) {
		s.load(ledger, "A|1.00|EUR|2024-01-01")
		err := s.try(with(ledger, "BUDAT", batch.Type{Kind: batch.Int32}), []string{"B|1.00|EUR|7"})
		if s.target.Write == connector.Replace {
			require.NoError(t, err)
			require.Equal(t, []string{"B|1.00|EUR|7"}, s.sales())
			return
		}
		require.ErrorContains(t, err, `column "BUDAT" is date and needs INTEGER`)
		require.Equal(t, []string{"A|1.00|EUR|2024-01-01"}, s.sales())
	})
}

func TestATableThatWouldChangeValuesIsRefusedByColumn(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Replace)
	for column, field := range map[string]batch.Type{
		"numeric(30,1)": decimal(23, 2), "numeric(22,2)": decimal(23, 2), "numeric(30,-1)": decimal(9, 0), "double precision": decimal(9, 2),
		"numeric(38,10)": {Kind: batch.DecimalText}, "character varying(9)": {Kind: batch.Text, Length: 10}, "character(10)": {Kind: batch.Text, Length: 10},
		"integer": {Kind: batch.Int64}, "real": {Kind: batch.Float64}, "timestamp(3) with time zone": {Kind: batch.Timestamp},
		"timestamp without time zone": {Kind: batch.Timestamp},
	} {
		s.Exec("DROP TABLE IF EXISTS sales; CREATE TABLE sales (v " + column + ")")
		require.ErrorContains(t, s.try(&batch.Schema{Fields: []batch.Field{{Name: "V", Type: field}}}, nil), `column "v" is `+column+" and needs")
	}
}

func TestAPersonsOwnTableIsUsedAsItIs(t *testing.T) {
	eachWriteMode(t, func(t *testing.T, s *scene) {
		s.Exec(`CREATE TABLE sales (doc text PRIMARY KEY, amount numeric(30,4), waers text, budat date, n bigint, m numeric, at text, note text DEFAULT 'mine')
			PARTITION BY HASH (doc); CREATE TABLE part PARTITION OF sales FOR VALUES WITH (MODULUS 1, REMAINDER 0)`)
		whole := batch.Type{Kind: batch.Int32}
		schema := ledger.With(batch.Field{Name: "N", Type: whole}, batch.Field{Name: "M", Type: whole}, batch.Field{Name: "AT", Type: batch.Type{Kind: batch.Timestamp}})
		s.load(schema, "A|-1.25|EUR|␀|-3|-40000|2025-03-14T09:26:53.1234567Z")
		require.Equal(t, []string{"A|-1.2500|EUR|␀|-3|-40000|2025-03-14T09:26:53.1234567Z|mine"}, s.sales())
	})
}

func TestValuesThatWouldChangeAreRefusedByKey(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Append)
	require.ErrorContains(t, s.try(ledger, []string{"A|1.00|EUR    |␀"}), "longer than its 5 characters")
	require.ErrorContains(t, s.try(with(ledger, "DOC", batch.Type{Kind: batch.Timestamp}), []string{"2025-03-14T09:26:53.1234567Z|1.00|EUR|␀"}), "seventh digit")
}

func TestTextWithNULIsABadValue(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Merge)
	source := &memorytest.Source{Schema: ledger, Rows: []string{"A|1.00|EUR|␀", "B|2.00|E\x00R|␀", "C|✗*1|EUR|␀"}}
	run := func(badValues string) (*connector.Checkpoint, error) {
		return engine.Run(t.Context(), engine.Task{
			Spec: api.PipelineSpec{From: api.From{Object: "rows:LEDGER"}, BadValues: badValues}, From: source.Link(),
			Sink: s.sink, Target: s.target, Writer: s.pipeline.Lease(s.target).Writer,
		})
	}
	_, err := run("fail")
	require.ErrorContains(t, err, "field WAERS, key DOC=B: PostgreSQL's text cannot hold the character NUL")
	checkpoint, err := run("reject")
	require.NoError(t, err)
	require.Equal(t, []int64{3, 2, 1}, []int64{checkpoint.Receipt.Read, checkpoint.Receipt.Rejected, checkpoint.Receipt.Written})
	require.Equal(t, []string{"A|1.00|EUR|␀"}, s.sales())
	require.Contains(t, s.Rows("SELECT rejection FROM _spile_rejected")[0], `"raw":"E\u0000R"`)
}

func TestLongColumnNamesStayDistinct(t *testing.T) {
	eachWriteMode(t, func(t *testing.T, s *scene) {
		long, whole := strings.Repeat("ä", 40), batch.Type{Kind: batch.Int32}
		schema := &batch.Schema{Fields: []batch.Field{
			{Name: long + "1", Type: whole, Key: true}, {Name: long + "2", Type: whole}, {Name: "xmin", Type: whole}, {Name: "gone", Type: whole}, {Name: "{c} %s $1", Type: whole},
		}}
		s.load(schema)
		s.load(schema, "1|2|3|4|5")
		require.Equal(t, []string{"1|2|3|4|5"}, s.sales())
		require.Contains(t, s.Rows("SELECT col_description('sales'::regclass, 2)")[0], long+"2")
	})
}

func TestANewKeyReplacesTheIndex(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Merge)
	s.load(ledger, "A|1.00|EUR|␀")
	wider := ledger.With()
	wider.Fields[2].Key = true
	s.load(wider, "A|2.00|USD|␀")
	require.ElementsMatch(t, []string{"A|1.00|EUR|␀", "A|2.00|USD|␀"}, s.sales())
	require.Equal(t, []string{"t"}, s.Rows(`SELECT indexdef LIKE '%UNIQUE%("DOC", "WAERS")' FROM pg_indexes WHERE tablename = 'sales'`))
}

func TestTableNames(t *testing.T) {
	t.Parallel()
	db := postgrestest.New(t)
	link := connect(t, db.URL, postgrestest.Password, nil)
	for _, name := range []string{"a.b.c", "a.", `"open`, "_spile_checkpoints", strings.Repeat("x", 64), "a\x00b"} {
		_, _, err := link.Target(api.To{Object: "table:" + name})
		require.Error(t, err, name)
	}
	sink, target, err := link.Target(api.To{Object: `table:Raw."/BIC/A.""; DROP"`})
	require.NoError(t, err)
	pipeline := sinktest.NewPipeline("odd")
	_, err = sink.Open(t.Context(), pipeline.Lease(target))
	require.ErrorContains(t, err, `no schema "Raw"`)
	db.Exec(`CREATE SCHEMA "Raw"`)
	sinktest.Open(t, sink, pipeline.Lease(target)).Write(ledger, []string{"A|1.00|EUR|␀"}).Commit()
	require.Len(t, db.Rows(`SELECT FROM "Raw"."/BIC/A.""; DROP"`), 1)
}

func TestDecimalsOfEveryScaleArriveExactly(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Replace)
	schema := &batch.Schema{Fields: []batch.Field{{Name: "FLOATING", Type: batch.Type{Kind: batch.DecimalText}}}}
	for scale := range batch.MaxPrecision + 1 {
		schema.Fields = append(schema.Fields, batch.Field{Name: fmt.Sprint("S", scale), Type: decimal(batch.MaxPrecision, scale)})
	}
	var rows, floating []string
	for seed := range 300 {
		text := rapid.StringMatching(`^[-+]?([0-9]{1,20}\.?[0-9]{0,14}|\.[0-9]{1,9})([eE][-+]?[0-9]{1,3})?$`).Example(seed)
		row, unscaled := text, rapid.StringMatching(`^-?[0-9]{1,38}$`).Example(seed)
		for scale := range batch.MaxPrecision + 1 {
			value, _ := new(big.Rat).SetString(fmt.Sprintf("%se-%d", unscaled, scale))
			row += "|" + value.FloatString(scale)
		}
		rows, floating = append(rows, row), append(floating, "'"+text+"'::numeric")
	}
	s.load(schema, rows...)
	// The server's own reading of the same text is the judge.
	for i, plain := range s.Rows("SELECT unnest(ARRAY[" + strings.Join(floating, ", ") + "])") {
		_, fixed, _ := strings.Cut(rows[i], "|")
		rows[i] = plain + "|" + fixed
	}
	require.ElementsMatch(t, rows, s.sales())
}
