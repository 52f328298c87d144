package xmla

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/interop/outside"
)

func sample(t *testing.T, name string) *result {
	t.Helper()
	result, err := readReply(bytes.NewReader(outside.Sample(t, "bw/xmla/"+name+".response.xml")), maxReply)
	require.NoError(t, err)
	return result
}

func wrapped(root string) string {
	return "<Envelope><Body><ExecuteResponse><return>" + regexp.MustCompile(`<\?xml.*?\?>`).ReplaceAllString(root, "") + "</return></ExecuteResponse></Body></Envelope>"
}

func fragment(t *testing.T, name string) string {
	t.Helper()
	return wrapped(string(outside.Sample(t, "bw/xmla/"+name+".fragment.xml")))
}

func gridOf(t *testing.T, r *result) grid {
	t.Helper()
	g, err := r.grid()
	require.NoError(t, err)
	return g
}

func lines(b *batch.Batch) (all []string) {
	for row := range b.Len() {
		var cells []string
		for i := range b.Columns {
			if b.Columns[i].IsNull(row) {
				cells = append(cells, "NULL")
			} else {
				cells = append(cells, b.Columns[i].Text(row))
			}
		}
		all = append(all, strings.Join(cells, " | "))
	}
	return all
}

func TestMondrianSamplesFlatten(t *testing.T) {
	t.Parallel()
	c, err := flatten(sample(t, "mondrian-cubes").Rows[0], metadata{
		sample(t, "mondrian-dimensions").Rows, sample(t, "mondrian-hierarchies").Rows, sample(t, "mondrian-levels").Rows, sample(t, "mondrian-measures").Rows,
	}, nil, false)
	require.NoError(t, err)
	require.Equal(t, []string{"Time", "Store", "Product", "Revenue", "Sales Count"}, c.schema.Names())
	require.Equal(t, "[Store].[Store Name]", c.dimensions[1].level)
	sums := make([]sum, 2)
	b, err := c.decode(gridOf(t, sample(t, "mondrian-flatten-multidim")), sums)
	require.NoError(t, err)
	require.Equal(t, []string{
		"2023/12 | DE/Central | Pipe [20mm] | -20.25 | 1",
		"2023/12 | DE/Köln | Nuts & Bolts | 110 | 3",
		"2024/1 | US/Central | Pipe [20mm] | 1.234567891e+07 | 7",
		"2024/12 | DE/Central | 0001 | NULL | 4",
		"2024/12 | US/Central | Nuts & Bolts | 0 | 0",
	}, lines(b))
	require.Equal(t, "12345768.66", sums[0].total.String())

	_, err = readReply(bytes.NewReader(outside.Sample(t, "bw/xmla/mondrian-fault-unknown-cube.response.xml")), maxReply)
	require.ErrorContains(t, err, "MDX cube 'Nope' not found")
}

func TestAnalysisServicesAndFoodMartSamples(t *testing.T) {
	t.Parallel()
	require.Len(t, sample(t, "ssas-cubes").Rows, 7)
	require.Equal(t, "[Account].[Account Number]", sample(t, "ssas-dimensions").Rows[0].DefaultHierarchy)
	require.Equal(t, "[Account].[Account Number].[All Accounts]", sample(t, "ssas-hierarchies").Rows[0].AllMember)
	c := cube{schema: new(batch.Schema)}
	geography := row{Dimension: "[Customer]", DefaultHierarchy: "[Customer].[Customer Geography]"}
	require.NoError(t, c.addDimension(geography, metadata{levels: sample(t, "ssas-levels").Rows}))
	require.Equal(t, "[Customer].[Customer Geography].[Customer]", c.dimensions[0].level)

	one := gridOf(t, sample(t, "ssas-execute-1axis"))
	require.Equal(t, []int{17, 1}, []int{len(one.columns), len(one.rows)})
	exact := batch.Column{}
	exact.Reset(batch.Type{Kind: batch.DecimalText})
	for _, column := range []int{0, 1, 8} {
		require.NoError(t, appendCell(&exact, one.at(0, column)))
	}
	require.Equal(t, []string{"274776", "110336782.09140154", "1"}, []string{exact.Text(0), exact.Text(1), exact.Text(2)})

	empty := gridOf(t, sample(t, "ssas-execute-empty-columns"))
	require.Equal(t, []int{0, 17, 0}, []int{len(empty.columns), len(empty.rows), len(empty.cells)})

	two := gridOf(t, sample(t, "foodmart-execute-2axes"))
	require.Len(t, two.cells, 54)
	first, err := parseNumber(two.at(0, 0).Value.Text)
	require.NoError(t, err)
	require.Equal(t, "9990", first.String())
}

func TestBWSamples(t *testing.T) {
	t.Parallel()
	cubes, err := readReply(strings.NewReader(fragment(t, "sapbw-cubes")), maxReply)
	require.NoError(t, err)
	require.Equal(t, "xmla:$/CPMB/AJIN09O", entryOf(cubes.Rows[0]).Object.String())

	onAxis := strings.NewReplacer("<Tuple>", `<Axes><Axis name="Axis1"><Tuples><Tuple>`, "</Tuple>", "</Tuple></Tuples></Axis></Axes>")
	tuples, err := readReply(strings.NewReader(onAxis.Replace(fragment(t, "sapbw-tuple"))), maxReply)
	require.NoError(t, err)
	require.Equal(t, "/CPMB/MIREPORT_TEST_LX", memberKey("[2CRVIAREA]", gridOf(t, tuples).rows[0].Members[0].UName))

	variables := fragment(t, "sapbw-variables")
	bw := client{post: func(_ context.Context, _ http.Header, _ []byte, read func(*http.Response) error) error {
		return read(&http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/xml"}}, Body: io.NopCloser(strings.NewReader(variables))})
	}}
	clause, err := bw.variablesClause(t.Context(), row{}, "!v000002 = 20260101 .. 20260131\r\n\n[!V000003]=A, x] FROM [y")
	require.NoError(t, err)
	require.Equal(t, " SAP VARIABLES [!V000002] INCLUDING [0DOC_DATE].[20260101]:[0DOC_DATE].[20260131]"+
		" [!V000003] INCLUDING [ZVENGPNO].[A] [!V000003] INCLUDING [ZVENGPNO].[x]] FROM [y]", clause)
	_, err = bw.variablesClause(t.Context(), row{}, "ZNONE = 1")
	require.ErrorContains(t, err, "known: !V000002, !V000003")
}
