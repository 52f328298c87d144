//go:build bench

package soap_test

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/asxml"
)

var lines = contest.Scaled(200_000)

var tab512 = abap.NewStructure("TAB512", abap.NewField("WA", abap.NewChar(512)))

// writeLines writes lines of 300 characters, every tenth with a character that needs a reference.
func writeLines(t *testing.T, w io.Writer) {
	plain := strings.Repeat("4711  12.50 München ", 15)
	usual, escaped := [][]byte{[]byte(plain)}, [][]byte{[]byte("&" + plain[1:])}
	e := asxml.NewEncoder(w, asxml.SOAP)
	require.NoError(t, e.Rows("DATA", tab512, func(send func([][]byte) error) (err error) {
		for i := 0; i < lines && err == nil; i++ {
			if i%10 == 0 {
				err = send(escaped)
			} else {
				err = send(usual)
			}
		}
		return err
	}))
	require.NoError(t, e.Flush())
}

func TestTableLines(t *testing.T) {
	var reply bytes.Buffer
	writeLines(t, &reply)
	fastest := func(work func()) contest.Result {
		return contest.Fastest(func() contest.Result { return contest.InProcess(t, work) })
	}
	writing := fastest(func() { writeLines(t, io.Discard) })
	reading := fastest(func() {
		d, count := asxml.NewDecoder(bytes.NewReader(reply.Bytes()), asxml.SOAP), 0
		_, _, err := d.Child()
		require.NoError(t, err)
		require.NoError(t, d.Rows(tab512, func([][]byte) error { count++; return nil }))
		require.Equal(t, lines, count)
	})
	standard := fastest(func() {
		var table struct {
			Lines []string `xml:"item>WA"`
		}
		require.NoError(t, xml.Unmarshal(reply.Bytes(), &table))
		require.Len(t, table.Lines, lines)
	})
	contest.Report(t, contest.Line{Part: contest.Component, Work: "Writing SOAP table lines", Rows: lines, Result: writing})
	contest.Report(t, contest.Line{
		Part: contest.Component, Work: "Reading SOAP table lines", Rows: lines, Result: reading, Peer: contest.Peer{Name: "encoding/xml", Wall: standard.Wall},
	})
}
