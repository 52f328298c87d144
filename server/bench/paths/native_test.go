//go:build bench

package paths_test

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	openrfc "github.com/oisee/open-rfc-go/rfc"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/gateway"
)

// noteReads returns a way to get the parameters of the calls so far that fetched whole rows of the typical table.
func noteReads(from replayed) func() []openrfc.Params {
	var mu sync.Mutex
	var calls []openrfc.Params
	from.sap.BeforeCall(func(call sandbox.Call) {
		in := call.Input
		if call.Table != typical || in.Text("NO_DATA") != "" || len(in.Rows("FIELDS")) != len(from.sap.Table(typical).Type.Fields) {
			return
		}
		column := func(table, field string) []map[string]any {
			rows := []map[string]any{}
			for _, row := range in.Rows(table) {
				rows = append(rows, map[string]any{field: row.Text(field)})
			}
			return rows
		}
		mu.Lock()
		defer mu.Unlock()
		calls = append(calls, openrfc.Params{
			"QUERY_TABLE": typical, "DELIMITER": in.Text("DELIMITER"), "GET_SORTED": in.Text("GET_SORTED"),
			"ROWSKIPS": int32(ddic.Int(in, "ROWSKIPS")), "ROWCOUNT": int32(ddic.Int(in, "ROWCOUNT")),
			"FIELDS": column("FIELDS", "FIELDNAME"), "OPTIONS": column("OPTIONS", "TEXT"),
		})
	})
	return func() []openrfc.Params {
		mu.Lock()
		defer mu.Unlock()
		return calls
	}
}

// withOpenRFCGo makes the calls on every core, and returns how many lines came.
func withOpenRFCGo(t *testing.T, address *url.URL, calls []openrfc.Params) int {
	port, err := strconv.Atoi(address.Port())
	require.NoError(t, err)
	var next, lines atomic.Int64
	var group errgroup.Group
	for range runtime.NumCPU() {
		group.Go(func() error {
			client, err := openrfc.Open(t.Context(), openrfc.Destination{
				Host: address.Hostname(), Port: port, Service: "sapdp00", Client: sandbox.Client, User: sandbox.DefaultUser, Password: sandbox.DefaultPassword,
			})
			if err != nil {
				return err
			}
			defer client.Close(t.Context())
			for n := next.Add(1); n <= int64(len(calls)); n = next.Add(1) {
				result, err := client.Call(t.Context(), "RFC_READ_TABLE", calls[n-1])
				if err != nil {
					return err
				}
				lines.Add(int64(len(result.Table("DATA"))))
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
	return int(lines.Load())
}

func TestNativeAgainstOtherClients(t *testing.T) {
	rows := contest.Scaled(400_000)
	options := sized(typical, rows)
	// The only way of answering that all three can read.
	options.NoETData, options.Gateway = true, gateway.Options{NoCompression: true, NoTableIDs: true}
	from := overNative(t, options)
	reads := noteReads(from)
	// saprfclib refuses a reply of more than 7 MB.
	line := from.extract(t, typicalObject, parquetFile(t), rows, "--option", "page_rows=6000")
	require.Equal(t, contest.Excluded, line.Simulator)
	calls := reads()
	address, err := url.Parse(from.URL)
	require.NoError(t, err)

	against := func(name string, receive func(t *testing.T) (contest.Result, int)) {
		t.Run(name, func(t *testing.T) {
			theirs, simulator := from.fastest(func() contest.Result {
				result, lines := receive(t)
				require.GreaterOrEqual(t, lines, rows)
				require.InEpsilon(t, rows, lines, 0.01, "pages overlap by a few rows")
				return result
			})
			require.Equal(t, contest.Excluded, simulator)
			line.Peer = contest.Peer{Name: name + " only receiving", Wall: theirs.Wall, Target: 2}
			report(t, contest.Source, "Table over native RFC, against "+name, line)
		})
	}
	against("open-rfc-go", func(t *testing.T) (result contest.Result, lines int) {
		result = contest.InProcess(t, func() { lines = withOpenRFCGo(t, address, calls) })
		return result, lines
	})
	text, err := json.Marshal(calls)
	require.NoError(t, err)
	job := filepath.Join(t.TempDir(), "calls.json")
	require.NoError(t, os.WriteFile(job, text, 0o600))
	against("saprfclib", func(t *testing.T) (contest.Result, int) {
		result, printed := contest.Measure(t, outside.Program(t, "python"), "../peers/with_saprfclib.py", job, address.Hostname(), address.Port(), sandbox.DefaultUser)
		lines, err := strconv.Atoi(strings.TrimSpace(printed))
		require.NoError(t, err)
		return result, lines
	})
}

func TestNativeWithCompressedReplies(t *testing.T) {
	rows := contest.Scaled(400_000)
	report(t, contest.Source, "Table over native RFC, compressed", overNative(t, sized(typical, rows)).extract(t, typicalObject, parquetFile(t), rows))
}
