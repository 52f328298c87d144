//go:build interop

package stores

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func testSource(t *testing.T, server *Server) {
	site := server.NewSite(t)
	link := open(t, site.Connection)
	upload := connector.Upload{Name: "a b.csv", Body: strings.NewReader("n;x\n1,5;a\n")}
	object, _, err := link.Upload(t.Context(), upload)
	require.NoError(t, err)
	query := sourcetest.Query{Object: object.String()}
	result, err := sourcetest.Read(t.Context(), link, query)
	require.NoError(t, err)
	require.Equal(t, [][]string{{"1.5", "a"}}, result.Rows)

	plan, _, err := sourcetest.Plan(t.Context(), link, query)
	require.NoError(t, err)
	upload.Replace, upload.Body = true, strings.NewReader("n;x\n2,5;b\n")
	_, _, err = link.Upload(t.Context(), upload)
	require.NoError(t, err)
	_, err = plan.Read(t.Context(), sourcetest.EmitFunc(nil))
	require.ErrorContains(t, err, "changed while it was read")
}
