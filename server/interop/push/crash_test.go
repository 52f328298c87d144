//go:build interop

// Package push_test kills the real binary at every step of a load into SAP.
package push_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/pushing"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { spiletest.Main(m) }

const pipeline = "p"

// lane is an installation whose pipeline sends the rows 1 and 2, in a batch each, at every run.
type lane struct {
	*spiletest.Installation
	t   *testing.T
	sap *sandboxtest.Sandbox
	// arrived returns the rows that reached SAP since it was last called.
	arrived func() []string
}

func newLane(t *testing.T, profile sandbox.Profile, fields string, to api.To) *lane {
	t.Helper()
	t.Parallel()
	l := &lane{t: t, Installation: spiletest.Install(t), sap: sandboxtest.Start(t, sandbox.Options{Profile: profile, Catalogue: 1})}
	l.sap.AddTable("ZIN", fields, []string{"1", "10"}, []string{"2", "10"})
	to.Connection, to.Options["batch_rows"] = "sap", "1"
	l.MustApply(api.Config{
		Connections: map[string]api.ConnectionSpec{"sap": {URL: l.sap.NativeURL, Password: l.sap.Password,
			Options: api.Options{"allow_write": "true", "allowed_functions": "Z*", "http_url": l.sap.BaseURL}}},
		Pipelines: map[string]api.PipelineSpec{pipeline: {From: api.From{Connection: "sap", Object: "table:ZIN"}, To: to}},
	})
	return l
}

// watch takes every row that is inserted into a table as one that arrived.
func (l *lane) watch(table *database.Table, field string) {
	inserted, column := make(chan string, 100), table.Type.FieldIndex(field)
	table.Watch(func(changes []database.Change) {
		for _, change := range changes {
			if change.Before == nil {
				inserted <- strings.TrimLeft(change.After[column], "0")
			}
		}
	})
	l.arrived = func() (rows []string) {
		for len(inserted) > 0 {
			rows = append(rows, <-inserted)
		}
		return rows
	}
}

// steps returns the kill points from the end of the read to the record of the commit.
func (l *lane) steps() []string {
	steps := l.Steps(pipeline)
	require.ElementsMatch(l.t, both, l.arrived())
	return steps[slices.Index(steps, "engine.staged") : slices.Index(steps, "engine.committed")+1]
}

// crash kills a run at a step. If the pipeline then asks, a person gives the answer that starts as said returns.
func (l *lane) crash(step string, said func() string) (run api.Run, asked bool) {
	victim := l.Worker(spiletest.KillAt(step))
	id := l.Start(pipeline)
	require.Equal(l.t, -1, victim.Wait(), "the worker was not killed at %s", step)
	defer l.Worker().Stop()
	ctx, cancel := context.WithTimeout(l.t.Context(), spiletest.Patience)
	defer cancel()
	run, err := l.Wait(ctx, id, nil)
	require.NoError(l.t, err)
	if run.Status == api.RunSucceeded {
		return run, false
	}
	require.Contains(l.t, run.Failure.Detail, "it is unknown whether", step)
	verdict := said()
	at := slices.IndexFunc(run.Failure.Answers, func(a api.Answer) bool { return strings.HasPrefix(a.Answer, verdict) })
	run, err = l.StartRunWith(ctx, pipeline, "", api.RunOptions{Answer: run.Failure.Answers[at].Answer})
	require.NoError(l.t, err)
	return l.Ends(run.ID, api.RunSucceeded), true
}

var both = []string{"1", "2"}

func again() string { return "again" }

func newDSOLane(t *testing.T) *lane {
	t.Helper()
	l := newLane(t, sandbox.BW4, "*DOC_NUMBER CHAR(10); *S_ORD_ITEM NUMC(6)",
		api.To{Object: "dso:" + sandbox.WritableDSO, Options: api.Options{"chain": sandbox.ActivationChain}})
	l.watch(l.sap.Table("/BIC/AZSTAGE_SO1"), "DOC_NUMBER")
	return l
}

func (l *lane) requireActivatedOnce(step string) {
	require.ElementsMatch(l.t, both, l.arrived(), step)
	for _, request := range l.sap.WriteInterface(sandbox.WritableDSO).Requests() {
		require.Equal(l.t, pushing.Moved, request.Status, step)
	}
}

// undecided is the step after which a new worker waits a while for a run of the chain to appear.
const undecided = "chain.intended"

func TestAKillAtAnyStepLoadsAndActivatesAnADSOOnce(t *testing.T) {
	l := newDSOLane(t)
	steps := slices.DeleteFunc(l.steps(), func(step string) bool { return step == undecided })
	require.Subset(t, steps, []string{"adso.opened", "adso.sent", "adso.closed", "chain.sent", "adso.activated"})
	for n, step := range steps {
		_, asked := l.crash(step, again)
		require.False(t, asked, step)
		l.requireActivatedOnce(step)
		require.Len(t, l.sap.Chains().Runs(sandbox.ActivationChain), n+2, step)
	}
}

func TestAKillJustBeforeTheChainStartsAsksAPerson(t *testing.T) {
	l := newDSOLane(t)
	_, asked := l.crash(undecided, again)
	require.True(t, asked)
	l.requireActivatedOnce(undecided)
}

func TestAReplacedWorkerSendsNothing(t *testing.T) {
	l := newDSOLane(t)
	for _, step := range []string{"outbox.spooled", "outbox.intended", "adso.noted"} {
		l.Replace(pipeline, step, func() {})
		l.requireActivatedOnce(step)
	}
}

func TestAKillAtAnyStepCommitsAFunctionsRowsOnce(t *testing.T) {
	l := newLane(t, sandbox.BW75, "*PAYEE CHAR(10); NOTE CHAR(10)",
		api.To{Object: "function:ZBAPI_PAYMENT_CREATE", Options: api.Options{}, Mapping: api.Mapping{"WAERS": {Constant: "EUR"}}})
	l.watch(l.sap.Table("ZPAYMENT"), "PAYEE")
	var unknown []string
	for _, step := range l.steps() {
		var seen []string
		_, asked := l.crash(step, func() string {
			if seen = l.arrived(); seen != nil {
				return "arrived"
			}
			return again()
		})
		require.ElementsMatch(t, both, append(seen, l.arrived()...), step)
		if asked {
			unknown = append(unknown, step)
		}
	}
	require.Equal(t, []string{"outbox.intended", "function.called", "outbox.sent"}, unknown)
}

func TestAKillAtAnyStepRepeatsAtMostADataSourcesUnconfirmedBatch(t *testing.T) {
	l := newEventLane(t)
	for _, step := range l.steps() {
		run, asked := l.crash(step, again)
		require.False(t, asked, step)
		rows := l.arrived()
		if step == "outbox.sent" {
			require.Equal(t, rows[0], rows[1])
			rows = rows[1:]
		}
		require.ElementsMatch(t, both, rows, step)
		warned := slices.ContainsFunc(run.Receipt.Checks, func(c api.Check) bool { return c.Name == "Sent again" })
		require.Equal(t, step == "outbox.intended" || step == "outbox.sent", warned, step)
	}
}
