package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
)

func TestAnObjectIsReadInPlace(t *testing.T) {
	s := start(t)
	const path = "/object/rows?connection=sap&object=table:ZPAY&columns=ID,AMT&where="
	reply, body := callAPI(t, s, http.MethodGet, path+"AMT<0", "")
	require.JSONEq(t, `{"ID": "0002", "AMT": "-123.00000"}`, body)
	require.Equal(t, "1", reply.Trailer.Get(api.RowsTrailer))

	reply, body = callAPI(t, s, http.MethodGet, path+"AMT>100&format=csv", "")
	require.Equal(t, "ID,AMT\n", body)
	require.Contains(t, reply.Header.Get("Content-Type"), "text/csv")
	require.Equal(t, "0", reply.Trailer.Get(api.RowsTrailer))

	rows := must(s.Client.Rows(t.Context(), api.RowsRequest{Subject: subject("table:ZPAY"), Format: "arrow", Limit: 2}))
	defer rows.Close()
	records := must(ipc.NewReader(rows))
	require.True(t, records.Next())
	require.EqualValues(t, 2, records.RecordBatch().NumRows())
	require.False(t, records.Next())
	require.NoError(t, records.Err())

	require.Equal(t, []string{"3"}, query(t, s, `SELECT count(*)::text FROM audit WHERE action = 'object.read'`))
	require.Empty(t, must(s.Client.Pipelines(t.Context(), api.PipelineQuery{})).Items)
}

func TestALiveReadThatFailsNeverLooksComplete(t *testing.T) {
	s := start(t)
	var table [][]string
	for i := range 40_000 {
		table = append(table, []string{fmt.Sprint(i), "20260101"})
	}
	table[len(table)-1][1] = "20261399"
	s.SAP.AddTable("ZLATE", "*ID NUMC(10); DAY DATS", table...)
	late := subject("table:ZLATE")
	late.Options = api.Options{"page_rows": "1000"}

	rows := must(s.Client.Rows(t.Context(), api.RowsRequest{Subject: late}))
	defer rows.Close()
	require.ErrorIs(t, errorOf(io.ReadAll(rows)), io.ErrUnexpectedEOF)

	requireProblem(t, errorOf(s.Client.Rows(t.Context(), api.RowsRequest{Subject: late, Where: `ID > "39990"`})), http.StatusUnprocessableEntity, "20261399")
	requireProblem(t, errorOf(s.Client.Rows(t.Context(), api.RowsRequest{Subject: subject("table:ZNONE")})), http.StatusNotFound, "ZNONE")

	old := must(new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://")))
	defer old.Close()
	fmt.Fprintf(old, "GET %s/object/rows?connection=sap&object=table:ZPAY HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n", api.BasePath, s.Token)
	require.Equal(t, http.StatusUpgradeRequired, must(http.ReadResponse(bufio.NewReader(old), nil)).StatusCode)
}
