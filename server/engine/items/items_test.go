package items_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/engine"
)

var (
	text    = batch.Type{Kind: batch.Text}
	headers = &batch.Schema{Fields: []batch.Field{{Name: "id", Type: batch.Type{Kind: batch.Int32}, Key: true}, {Name: "note", Type: text}}}
	lines   = &batch.Schema{Fields: []batch.Field{
		{Name: "order_id", Type: batch.Type{Kind: batch.Int64}, Key: true}, {Name: "pos", Type: batch.Type{Kind: batch.Int32}, Key: true}, {Name: "note", Type: text},
	}}
)

type rig struct {
	headers, lines memorytest.Source
	spec           api.PipelineSpec
	ordered        bool
}

func newRig(headerRows, lineRows []string) *rig {
	return &rig{
		memorytest.Source{Schema: headers, Rows: headerRows}, memorytest.Source{Schema: lines, Rows: lineRows},
		api.PipelineSpec{From: api.From{Object: "rows:orders", Items: &api.Items{Object: "lines:lines", On: []string{"ID = order_id"}}}},
		false,
	}
}

// ordering may claim that its rows are in order.
type ordering struct {
	connector.Source
	claims bool
}

func (o ordering) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	plan, err := o.Source.Plan(ctx, request)
	plan.Ordered = o.claims
	return plan, err
}

func (r *rig) link() *connector.Link {
	link := r.headers.Link()
	link.Sources = append(link.Sources, connector.LinkedSource{SourceKind: connector.SourceKind{Kind: "lines"}, Source: func() connector.Source { return ordering{&r.lines, r.ordered} }})
	return link
}

func (r *rig) run(t *testing.T) ([]string, error) {
	sink := new(memorytest.Sink)
	_, err := engine.Run(t.Context(), engine.Task{
		Spec: r.spec, From: r.link(), Sink: sink, Target: connector.Target{Write: connector.Replace}, Writer: connector.Writer{Run: "1"},
	})
	return sink.Rows, err
}

func TestItemsFollowTheirHeaderInAnyOrder(t *testing.T) {
	t.Parallel()
	r := newRig([]string{"10|ten", "2|two", "3|three", "11|none"}, []string{"10|20|b", "2|10|c", "10|10|a"})
	rows, err := r.run(t)
	require.NoError(t, err)
	require.Equal(t, []string{"2|two|1|10|c", "3|three|␀|␀|␀", "10|ten|1|10|a", "10|ten|2|20|b", "11|none|␀|␀|␀"}, rows)

	r.spec.Where = `note == "ten"`
	rows, err = r.run(t)
	require.NoError(t, err, "the items of other headers do not lack one")
	require.Len(t, rows, 2)
	preview, err := engine.Preview(t.Context(), r.link(), r.spec, 10, nil)
	require.NoError(t, err)
	require.Len(t, preview.Rows, 2)
	require.Equal(t, "item_note", preview.Fields[4].Name)
}

func TestManyRowsCrossBatches(t *testing.T) {
	t.Parallel()
	var headerRows, lineRows, want []string
	for id := range 900 {
		note := fmt.Sprintf("%09000d", id)
		if headerRows = append(headerRows, fmt.Sprintf("%d|%s", id, note)); id%4 == 0 {
			want = append(want, fmt.Sprintf("%d|%s|␀|␀|␀", id, note))
		}
		for pos := range id % 4 {
			lineRows, want = append(lineRows, fmt.Sprintf("%d|%d|%s", id, pos, note)), append(want, fmt.Sprintf("%d|%s|%d|%d|%[2]s", id, note, pos+1, pos))
		}
	}
	r := newRig(headerRows, lineRows)
	for _, r.ordered = range []bool{true, false} {
		rows, err := r.run(t)
		require.NoError(t, err)
		require.True(t, slices.Equal(want, rows))
		slices.Reverse(lineRows)
	}
	slices.Reverse(lineRows)
	r.ordered = true
	_, err := r.run(t)
	require.ErrorContains(t, err, "no such header", "a source that breaks its order gives no short message")
}

func TestRowsThatDoNotFitFailTheRun(t *testing.T) {
	t.Parallel()
	spoiled := newRig([]string{"1|a", "2|b"}, nil)
	spoiled.lines.Read = func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		b := memorytest.Batch(lines, "2|1|␀", "1|1|fine")
		b.Faults = []batch.Fault{{Row: 0, Column: 2, Raw: "\"\xff\n", Reason: "it is damaged"}}
		return connector.ReadResult{}, out.Emit(ctx, b)
	}
	mismatched := newRig(nil, nil)
	mismatched.spec.From.Items.On = []string{"note = pos"}
	for want, r := range map[string]*rig{
		"an item with order_id=0, and rows:orders has no":                newRig([]string{"1|a"}, []string{"0|1|x", "1|1|y"}),
		"an item with order_id=2, and rows:orders has no":                newRig([]string{"1|a"}, []string{"1|1|y", "2|1|x"}),
		"an item with order_id=,":                                        newRig([]string{"1|a"}, []string{"␀|1|y"}),
		"two headers with id=1":                                          newRig([]string{"1|a", "2|b", "1|a"}, nil),
		"key is missing":                                                 newRig([]string{"␀|a"}, nil),
		`field item_note, key id=2: it is damaged (received "\"\xff\n")`: spoiled,
		"one is text and the other int32":                                mismatched,
	} {
		_, err := r.run(t)
		require.ErrorContains(t, err, want)
	}
}
