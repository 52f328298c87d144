package xmla

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/server/batch"
)

const amountsPage = `<root><Axes>
<Axis name="Axis0"><Tuples><Tuple><Member><UName>[Measures].[0AMOUNT]</UName></Member></Tuple></Tuples></Axis>
<Axis name="Axis1"><Tuples>
<Tuple><Member><UName>[0PLANT].[0010]</UName></Member></Tuple><Tuple><Member><UName>[0PLANT].[#]</UName></Member></Tuple>
<Tuple><Member><UName>[0PLANT].[A  B]</UName></Member></Tuple><Tuple><Member><UName>[0PLANT].[X]</UName></Member></Tuple>
</Tuples></Axis></Axes><CellData>
<Cell CellOrdinal="0"><Value>1.2345678901234567891E+17</Value><Currency>JPY</Currency></Cell>
<Cell CellOrdinal="1"><FmtValue/></Cell>
<Cell CellOrdinal="2"><Value>5</Value><Currency>*</Currency></Cell>
<Cell CellOrdinal="3"><Value><Error><Description>division by zero</Description></Error></Value></Cell>
</CellData></root>`

func amountsCube(t testing.TB) *cube {
	c, err := flatten(row{}, metadata{
		dimensions: []row{{Dimension: "[0PLANT]", DefaultHierarchy: "[0PLANT]"}},
		levels:     []row{{Hierarchy: "[0PLANT]", Level: "[0PLANT].[LEVEL01]", LevelNumber: 1}},
		measures:   []row{{Measure: "[Measures].[0AMOUNT]", DataType: "CURR", Aggregator: sumAggregator}},
	}, nil, true)
	require.NoError(t, err)
	return c
}

func TestBWAmountsKeepTheirDigitsAndCurrency(t *testing.T) {
	t.Parallel()
	page, err := readReply(strings.NewReader(wrapped(amountsPage)), maxReply)
	require.NoError(t, err)
	b, err := amountsCube(t).decode(gridOf(t, page), make([]sum, 1))
	require.NoError(t, err)
	require.Equal(t, []string{"0010 | 123456789012345678.91 | JPY", "# | NULL | NULL", "A  B | NULL | *", "X | NULL | NULL"}, lines(b))
	require.Len(t, b.Faults, 2)
	require.Contains(t, b.Faults[0].Reason, "several currencies")
	require.Contains(t, b.Faults[1].Reason, "division by zero")
}

func TestBrokenRepliesAreRefusedByCause(t *testing.T) {
	t.Parallel()
	whole := wrapped(amountsPage)
	for cause, reply := range map[string]string{
		"document type": `<!DOCTYPE a [<!ENTITY b "c">]>` + whole,
		"nests deeper":  wrapped(strings.Repeat("<a>", 100_000)),
		"cut off":       whole[:len(whole)/2],
		"no result":     "<html/>",
		"out of memory": wrapped(`<root><Exception/><Messages><Error Description="out of memory"/></Messages></root>`),
		"larger than":   wrapped("<root>" + strings.Repeat("<row/>", 200_000) + "</root>"),
	} {
		_, err := readReply(strings.NewReader(reply), 1<<20)
		require.ErrorContains(t, err, cause)
	}
}

func TestDifferentMembersNeverShareAKey(t *testing.T) {
	t.Parallel()
	path := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune(`a/\].[& `)), 0, 3, -1), 2, 2)
	name := func(parts []string) string { return "[H]." + bracketed(parts[0]) + "." + bracketed(parts[1]) }
	rapid.Check(t, func(t *rapid.T) {
		a, b := path.Draw(t, "a"), path.Draw(t, "b")
		require.Equal(t, a, segments(name(a))[1:])
		require.Equal(t, name(a) == name(b), memberKey("[H]", name(a)) == memberKey("[H]", name(b)))
	})
	require.Equal(t, "Bonn/NW", memberKey("[Geo].[Cities]", "[Geo].[Cities].[City].&[Bonn]&[NW]"))
}

func FuzzReply(f *testing.F) {
	f.Add(wrapped(amountsPage))
	c := amountsCube(f)
	f.Fuzz(func(t *testing.T, reply string) {
		page, err := readReply(strings.NewReader(reply), maxReply)
		if err != nil {
			return
		}
		var b *batch.Batch
		g, err := page.grid()
		if err == nil {
			b, err = c.decode(g, make([]sum, 1))
		}
		if err == nil {
			require.Len(t, lines(b), len(g.rows))
		}
	})
}
