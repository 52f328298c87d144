//go:build bench

// Package sandbox_test measures the sandbox itself, so that its share of other benchmarks is known.
package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/rfc"
)

func TestSandboxRowsPerSecond(t *testing.T) {
	rows := contest.Scaled(500_000)
	system, err := sandbox.New(sandbox.Options{Rows: map[string]int{"ZBENCH": rows}})
	require.NoError(t, err)
	session, err := system.Logon(t.Context(), rfc.Credentials{User: sandbox.DefaultUser, Password: sandbox.DefaultPassword})
	require.NoError(t, err)
	_, read, _ := session.Lookup("RFC_READ_TABLE")
	sent := 0
	result := contest.InProcess(t, func() {
		reply, err := read(t.Context(), ddic.Record("QUERY_TABLE", "ZBENCH", "GET_SORTED", "X"))
		require.NoError(t, err)
		require.NoError(t, reply.Streams["DATA"].Each(func([][]byte) error { sent++; return nil }))
	})
	require.Equal(t, rows, sent)
	contest.Report(t, contest.Line{Part: contest.Component, Work: "The sandbox alone, formatting 30 columns", Rows: rows, Result: result, Simulator: contest.Included})
}
