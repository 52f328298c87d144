package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

const (
	longestWait = 15 * time.Minute
	// settleAttempts is how many attempts beyond its own a run gets to learn how its commit ended.
	settleAttempts = 3
)

var (
	errHandedBack = errors.New("the worker is shutting down")
	errWorkerLost = errors.New("stopped answering")
	errGivenUp    = errors.New("an earlier attempt's failure stands")
)

// ending is how an attempt ended.
type ending struct {
	checkpoint *connector.Checkpoint
	expiresAt  *time.Time
	err        error
	progress   *api.Progress
	log        []api.LogLine
}

// decide says what becomes of a run after an attempt.
func (c Config) decide(claim store.Claim, end ending) store.Outcome {
	outcome, level, message := c.judge(claim, end)
	outcome.Progress = cmp.Or(end.progress, &claim.Run.Progress)
	outcome.Progress.Step = ""
	if end.checkpoint != nil && end.err == nil {
		outcome.Progress.Read, outcome.Progress.Written = end.checkpoint.Receipt.Read, end.checkpoint.Receipt.Written
	}
	outcome.Log = append(outcome.Log, end.log...)
	if message != "" {
		outcome.Log = append(outcome.Log, api.LogLine{Time: time.Now(), Level: level, Message: message})
	}
	return outcome
}

func (c Config) judge(claim store.Claim, end ending) (o store.Outcome, level, message string) {
	if o, ok := interlude(claim, end); ok {
		return o, "", ""
	}
	if end.checkpoint != nil {
		o.Commit = &store.Commit{Checkpoint: end.checkpoint, ExpiresAt: end.expiresAt}
	}
	if end.err == nil {
		o.Status = api.RunSucceeded
		return o, "info", "Succeeded"
	}
	cause := explain(end.err)
	interrupted := errors.Is(cause, errHandedBack) || errors.Is(cause, store.ErrCancelled)
	if o.Failure, o.Setback = new(Failure(cause)), !interrupted; interrupted || claim.GivenUp {
		o.Failure = claim.Run.Failure
	}
	if o.Failure != nil && o.Failure.RunWith != nil {
		// What was accepted for this run must be so for the next, or two causes would take turns.
		o.Failure.RunWith.AcceptSchema = o.Failure.RunWith.AcceptSchema || claim.Run.Options.AcceptSchema
		o.Failure.RunWith.AcceptDeletes = o.Failure.RunWith.AcceptDeletes || claim.Run.Options.AcceptDeletes
	}
	if cause.Pause {
		o.Pause = fmt.Sprintf("run %d failed: %s", claim.Run.ID, cause)
	}
	setbacks := claim.Setbacks + 1
	retry := cause.Passing && !needsPerson(cause) && setbacks < c.Attempts
	lastWord := claim.Run.Cancelling || claim.GivenUp || !retry && !interrupted
	o.Status = api.RunQueued

	switch {
	case end.checkpoint != nil:
		o.Status = api.RunFailed
	case len(cause.Answers) > 0:
		// The destination has said all it can.
		o.Status, o.Failure = api.RunFailed, new(Failure(cause))
	case claim.InDoubt && lastWord && o.Setback && setbacks >= c.Attempts+settleAttempts:
		o.Status, o.Failure = api.RunFailed, unknownOutcome(cause)
		o.Pause = fmt.Sprintf("it is unknown whether run %d committed", claim.Run.ID)
	case claim.InDoubt && lastWord:
		if claim.GivenUp && o.Setback {
			o.RetryIn = c.backOff(setbacks)
		}
		o.GivenUp = true
		return o, "warn", "The destination will be asked whether the commit went through: " + cause.Error()
	case claim.Run.Cancelling:
		o.Status, o.Failure = api.RunCancelled, nil
		return o, "info", "Cancelled"
	case lastWord:
		o.Status = api.RunFailed
	case interrupted, errors.Is(cause, errWorkerLost):
		return o, "warn", "Queued again: " + cause.Error()
	default:
		o.RetryIn = c.backOff(setbacks)
		return o, "warn", fmt.Sprintf("Trying again in %s: %s", o.RetryIn.Round(100*time.Millisecond), cause)
	}
	o.Failure = afterCommit(claim.Run, cmp.Or(o.Failure, new(Failure(cause))))
	return o, "error", "Failed: " + o.Failure.Detail
}

// backOff is spread a little, so that runs that failed together do not return together.
func (c Config) backOff(setbacks int) time.Duration {
	wait := min(float64(c.RetryAfter)*math.Pow(3, float64(setbacks-1)), float64(longestWait))
	return time.Duration(wait * (0.8 + 0.2*rand.Float64()))
}

func needsPerson(err error) bool {
	cause := connector.Explain(err, connector.InSpile)
	return cause.Pause || cause.RefusedLogon != ""
}

// Failure describes an error for people.
func Failure(err error) api.Failure {
	cause := explain(err)
	failure := api.Failure{Detail: cause.Error(), Origin: string(cause.Origin), Advice: cause.Advice, Answers: cause.Answers}
	failure.Advice = failure.NextStep()
	for _, choice := range cause.Choices {
		failure.Choices = append(failure.Choices, api.Choice{
			Label: choice.Label, Amounts: choice.Amounts, BadValues: choice.BadValues, Options: api.Options(choice.Options),
		})
	}
	if cause.SchemaChanged || cause.MassDeletion {
		failure.RunWith = &api.RunOptions{AcceptSchema: cause.SchemaChanged, AcceptDeletes: cause.MassDeletion}
	}
	return failure
}

// explain classes an error. The store's refusals are about settings: something is paused or gone.
func explain(err error) *connector.Error {
	if isRefusal(err) {
		return connector.Explain(err, connector.InSettings)
	}
	return connector.Explain(err, connector.InSpile)
}

func isRefusal(err error) bool {
	return errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrNotFound)
}

// databaseFault marks an error of the job database as passing. It leaves nil and refusals alone.
func databaseFault(err error) error {
	if err == nil || isRefusal(err) || errors.Is(err, store.ErrCancelled) {
		return err
	}
	return &connector.Error{Origin: connector.InSpile, Passing: true, Err: fmt.Errorf("the job database: %w", err)}
}

func workerLost(worker string) error {
	return &connector.Error{
		Origin: connector.InSpile, Passing: true, Err: fmt.Errorf("worker %s %w", worker, errWorkerLost),
		Advice: "See in that process's log whether it was killed, ran out of memory or lost the job database.",
	}
}

func stalled(step string, limit time.Duration) error {
	origin := connector.InDestination
	if step == "prepare" || step == "read" {
		origin = connector.InSource
	}
	return &connector.Error{
		Origin: origin, Err: fmt.Errorf("%s: it made no progress for %s in step %q", store.StallText, limit, cmp.Or(step, "prepare")),
		Advice: "Look for a call that hangs in the source or the destination (in SAP: transaction SM50), then run the pipeline again.",
	}
}

func unknownOutcome(cause error) *api.Failure {
	return &api.Failure{
		Origin: string(connector.InDestination),
		Detail: "it is unknown whether the commit went through, and the destination cannot be asked: " + cause.Error(),
		Advice: "Make the destination reachable and see whether it holds this run's rows, then resume the pipeline.",
	}
}
