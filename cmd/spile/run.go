package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"text/tabwriter"
	"time"

	"github.com/spile-hq/spile/api"
)

type runCommand struct {
	remote
	Pipeline       string `arg:"" help:"The pipeline's name."`
	Wait           bool   `help:"Wait for the end, and fail unless the run succeeds."`
	IdempotencyKey string `placeholder:"KEY" help:"A repeat with the same key finds the first run instead of starting another."`
	Reinitialize   bool   `help:"Forget the delta position and load everything again."`
	AcceptSchema   bool   `help:"Go on although the source lost or narrowed a column, or a formula of a delta was edited."`
	AcceptDeletes  bool   `help:"Send the deletes that compare finds, however many they are."`
	Answer         string `help:"One of the answers that the failure which paused the pipeline offers."`
	DryRun         bool   `help:"Read, map and check all rows, and send none. It waits for the end."`
	Resend         int64  `placeholder:"RUN" help:"Send the rows that this run rejected, in place of reading the source."`
	AcceptStale    bool   `help:"Resend although the rows could overwrite newer ones or arrive twice."`
	JSON           bool   `help:"Print the run as JSON."`
}

// outagePatience is how long a waiting command lets the server be away, as in a restart.
const outagePatience = time.Minute

func (c *runCommand) Run(ctx context.Context, std streams) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	run, err := client.StartRunWith(ctx, c.Pipeline, c.IdempotencyKey,
		api.RunOptions{DryRun: c.DryRun, Resend: c.Resend, AcceptStale: c.AcceptStale,
			Reinitialize: c.Reinitialize, AcceptSchema: c.AcceptSchema, AcceptDeletes: c.AcceptDeletes, Answer: c.Answer})
	if err != nil {
		return c.explained(err)
	}
	if c.Wait || c.DryRun {
		fmt.Fprintf(std.err, "Waiting for run %d.\n", run.ID)
		if run, err = c.await(ctx, client, run.ID, std.err); err != nil {
			return err
		}
	}
	if err := c.print(std.out, run); err != nil {
		return err
	}
	switch {
	case run.Status == api.RunFailed && run.Failure != nil:
		for _, answer := range run.Failure.Answers {
			fmt.Fprintf(std.err, "%s: spile run %s --answer %s\n", plain(answer.Label), run.Pipeline, plain(answer.Answer))
		}
		return failureError(*run.Failure)
	case run.Status.Ended() && run.Status != api.RunSucceeded:
		return fmt.Errorf("run %d did not succeed", run.ID)
	}
	return nil
}

func (c *runCommand) await(ctx context.Context, client *api.Client, id int64, notes io.Writer) (api.Run, error) {
	lastSeen, lastRetry := time.Now(), 0
	watch := func(run api.Run) {
		lastSeen = time.Now()
		if run.RetryAt != nil && run.Failure != nil && run.Attempt > lastRetry {
			lastRetry = run.Attempt
			fmt.Fprintf(notes, "Attempt %d failed and will be repeated: %s\n", run.Attempt, plain(run.Failure.Detail))
		}
	}
	for {
		run, err := client.Wait(ctx, id, watch)
		problem, answered := errors.AsType[*api.Problem](err)
		switch {
		case err == nil:
			return run, nil
		case ctx.Err() != nil:
			return run, fmt.Errorf("stopped waiting; run %d goes on", id)
		case answered && problem.Status < http.StatusInternalServerError, time.Since(lastSeen) > outagePatience:
			return run, c.explained(err)
		}
		time.Sleep(time.Second)
	}
}

func (c *runCommand) print(w io.Writer, run api.Run) error {
	if c.JSON {
		return json.NewEncoder(w).Encode(run)
	}
	fmt.Fprintf(w, "Run %d of %s: %s\n", run.ID, run.Pipeline, run.Status)
	if run.Receipt != nil {
		verb := "Wrote"
		if run.Options.DryRun {
			verb = "Would write"
		}
		fmt.Fprintf(w, "%s %s to connection %s.\n", verb, countRows(run.Receipt.Written), run.Spec.To.Connection)
		if run.Receipt.Rejected > 0 {
			fmt.Fprintf(w, "Set aside %s with bad values.\n", countRows(run.Receipt.Rejected))
		}
		for _, file := range run.Receipt.Files {
			fmt.Fprintf(w, "  %s: %s\n", file.Role, plain(file.Path))
		}
		printChecks(w, run.Receipt.Checks)
	}
	return nil
}

type runsCommand struct {
	remote
	Pipeline string `arg:"" optional:"" help:"Only the runs of this pipeline."`
	Limit    int    `default:"20" help:"The most runs to list."`
	JSON     bool   `help:"Print a JSON array."`
}

func (c *runsCommand) Run(ctx context.Context, std streams) error {
	if c.Limit < 1 || c.Limit > api.MaxPageSize {
		return usageError{fmt.Errorf("--limit must be from 1 to %d", api.MaxPageSize)}
	}
	client, err := c.client()
	if err != nil {
		return err
	}
	runs, err := client.Runs(ctx, api.RunQuery{Pipeline: c.Pipeline, Paging: api.Paging{Limit: c.Limit}})
	if err != nil {
		return c.explained(err)
	}
	if c.JSON {
		return json.NewEncoder(std.out).Encode(runs.Items)
	}
	table := tabwriter.NewWriter(std.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tPIPELINE\tSTATUS\tQUEUED\tTOOK\tROWS\tFAILURE")
	for _, run := range runs.Items {
		var took, failure string
		if run.StartedAt != nil && run.EndedAt != nil {
			took = run.EndedAt.Sub(*run.StartedAt).Round(10 * time.Millisecond).String()
		}
		if run.Failure != nil {
			failure = plain(run.Failure.Detail)
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%d\t%s\n",
			run.ID, run.Pipeline, run.Status, run.QueuedAt.UTC().Format(time.RFC3339), took, run.Progress.Written, failure)
	}
	return table.Flush()
}

func printChecks(w io.Writer, checks []api.Check) {
	for _, check := range checks {
		if check.Result != api.Skipped {
			fmt.Fprintf(w, "  %s: %s\n", check.Result, plain(check.Detail))
		}
	}
}
