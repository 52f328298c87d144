//go:build bench

package queue

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/store/storetest"
)

const (
	deltaPipelines = 100
	// largePipelines is as many as a process runs at a time by default. They go first, and so together.
	largePipelines = 8
	processLimitMB = 512
)

var (
	largeRows = flag.Int("large-rows", 250_000, "rows of each large first load; the others have a fiftieth")
	workers   = flag.String("workers", "8,100", "the numbers of workers to try")
)

func TestAHundredDeltasInOneProcess(t *testing.T) {
	for count := range strings.SplitSeq(*workers, ",") {
		t.Run(count+" workers", func(t *testing.T) {
			server := serve(t, storetest.URL(t), "--workers", count)
			large := sandboxtest.Start(t, sandbox.Options{Rows: map[string]int{"ZORDERS": contest.Scaled(*largeRows)}})
			small := sandboxtest.Start(t, sandbox.Options{Rows: map[string]int{"ZORDERS": max(100, contest.Scaled(*largeRows)/50)}})
			_, err := server.Apply(t.Context(), hundredDeltas(large, small), false)
			require.NoError(t, err)
			for _, round := range []string{"first loads", "deltas"} {
				start := time.Now()
				rows := runAll(t, server.Client.Client)
				_, peakMB := server.process.Usage()
				contest.Report(t, contest.Line{
					Part: contest.Queue, Work: fmt.Sprintf("%d ODP pipelines on %s workers: %s", deltaPipelines, count, round), Rows: int(rows),
					Result: contest.Result{Wall: time.Since(start), PeakMB: peakMB}, MemoryMB: processLimitMB, Simulator: contest.Included,
				})
				for range 20 {
					require.NoError(t, large.Churn().Step())
					require.NoError(t, small.Churn().Step())
				}
			}
		})
	}
}

// hundredDeltas makes them all follow one pipeline, so that they become due at the same instant.
func hundredDeltas(large, small *sandboxtest.Sandbox) api.Config {
	config := api.Config{
		Connections: map[string]api.ConnectionSpec{"large": {URL: large.URL, Password: large.Password}, "small": {URL: small.URL, Password: small.Password}},
		Pipelines: map[string]api.PipelineSpec{
			"trigger": {From: api.From{Connection: "small", Object: "table:T001"}, To: api.To{Connection: "files", Object: "file:trigger.csv"}},
		},
	}
	for i := range deltaPipelines {
		name, connection, sap := fmt.Sprintf("ZDELTA%03d", i), "small", small
		if i < largePipelines {
			connection, sap = "large", large
		}
		config.Pipelines[name] = api.PipelineSpec{
			From: api.From{Connection: connection, Object: "odp:" + sap.AddODP(sap.Table("ZORDERS"), hub.ODPOptions{Name: name}).Path},
			To:   api.To{Connection: "files", Object: "file:" + name + ".parquet", Write: "append"},
			Mode: api.DeltaMode, Schedule: "after trigger",
		}
	}
	return config
}

// runAll returns the rows written once every delta has succeeded.
func runAll(t *testing.T, client *api.Client) (rows int64) {
	trigger, err := client.StartRun(t.Context(), "trigger", "")
	require.NoError(t, err)
	for done := 0; done <= deltaPipelines; time.Sleep(250 * time.Millisecond) {
		runs, err := client.Runs(t.Context(), api.RunQuery{Paging: api.Paging{Limit: deltaPipelines + 1}})
		require.NoError(t, err)
		done, rows = 0, 0
		for _, run := range runs.Items {
			if run.ID >= trigger.ID && run.Status.Ended() {
				require.Equal(t, api.RunSucceeded, run.Status, "%s: %+v", run.Pipeline, run.Failure)
				require.Positive(t, run.Receipt.Written, run.Pipeline)
				done, rows = done+1, rows+run.Receipt.Written
			}
		}
	}
	return rows
}
