package chain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// ErrUnknown is in the chain of the error for a start or an event that may or may not have happened.
var ErrUnknown = errors.New("it is unknown whether")

// intent is the journal's entry. Its zero value means that nothing has reached SAP.
type intent struct {
	// Sent is set before the call.
	Sent time.Time `json:"sent,omitzero"`
	// Earlier are the chain's runs from the date Since on, as they were before the call. Since is
	// empty if the user may not read them.
	Since   string   `json:"since,omitempty"`
	Earlier []string `json:"earlier,omitempty"`

	Done  bool   `json:"done,omitempty"`
	LogID string `json:"log_id,omitempty"`
}

// Start starts a chain at most once per journal, and returns the run's log id.
//
// If an earlier call got no answer, the one run that has begun since is taken for its own. With
// several, or with none once [Client.Patience] is over, it fails with [ErrUnknown]: the call may
// still be on its way, so the absence of a run does not make a second start safe.
func (c *Client) Start(ctx context.Context, chain string, journal connector.Journal) (logID string, err error) {
	if chain, err = CheckName(chain); err != nil {
		return "", err
	}
	state, err := recall(ctx, journal)
	switch {
	case err != nil || state.Done:
		return state.LogID, err
	case !state.Sent.IsZero():
		return c.recoverStart(ctx, chain, state, journal)
	}
	since := daysAgo(2)
	earlier, err := c.runsSince(ctx, chain, since)
	if err == nil {
		state.Since = since
	} else if readtable.Optional(err) != nil {
		return "", err
	}
	for _, run := range earlier {
		state.Earlier = append(state.Earlier, run.LogID)
	}
	output, err := c.send(ctx, "RSPC_API_CHAIN_START", abap.Struct{"I_CHAIN": abap.Scalar(chain)}, &state, journal)
	switch logID = output.Text("E_LOGID"); {
	case err == nil && logID != "":
		return logID, record(ctx, journal, intent{Done: true, LogID: logID})
	case !state.Sent.IsZero():
		return c.recoverStart(ctx, chain, state, journal)
	case rfc.KeyOf(err) == "FAILED":
		return "", advised(fmt.Errorf("BW did not start process chain %s: %w", chain, err),
			"Check in transaction RSPC that the chain exists and is active, and that the SAP user has S_RS_PC with ACTVT 16.")
	}
	return "", fmt.Errorf("start process chain %s: %w", chain, err)
}

func (c *Client) recoverStart(ctx context.Context, chain string, state intent, journal connector.Journal) (string, error) {
	unknown := func(reason string) error {
		return advised(fmt.Errorf("%w process chain %s was started: no answer is recorded, and %s", ErrUnknown, chain, reason),
			"Spile does not start it again. See in transaction RSPC whether it ran, and in SM37 whether it is only scheduled.")
	}
	if state.Since == "" {
		return "", unknown("the SAP user may not read " + RunTable)
	}
	runs, err := c.runsSince(ctx, chain, state.Since)
	if err != nil {
		return "", fmt.Errorf("%w process chain %s was started: %w", ErrUnknown, chain, err)
	}
	runs = slices.DeleteFunc(runs, func(run api.ChainRun) bool { return slices.Contains(state.Earlier, run.LogID) })
	switch {
	case len(runs) == 1:
		return runs[0].LogID, record(ctx, journal, intent{Done: true, LogID: runs[0].LogID})
	case len(runs) > 1:
		return "", unknown(fmt.Sprintf("%d runs have begun since", len(runs)))
	case time.Since(state.Sent) < c.Patience:
		return "", fmt.Errorf("%w: %w", unknown("BW lists no new run"), connector.ErrUndecided)
	}
	return "", unknown("BW lists no new run")
}

// Raise raises a background event at most once per journal. SAP keeps no record that could be
// asked, so after a call without an answer it fails with [ErrUnknown].
func (c *Client) Raise(ctx context.Context, event api.Event, journal connector.Journal) error {
	event, err := CheckEvent(event)
	if err != nil {
		return err
	}
	state, err := recall(ctx, journal)
	if err != nil || state.Done {
		return err
	}
	if state.Sent.IsZero() {
		_, err = c.send(ctx, "RSSM_EVENT_RAISE", abap.Struct{"I_EVENTID": abap.Scalar(event.Name), "I_EVENTPARM": abap.Scalar(event.Parameter)}, &state, journal)
		switch {
		case err == nil:
			return record(ctx, journal, intent{Done: true})
		case rfc.KeyOf(err) == "EVENTID_DOES_NOT_EXIST":
			return &connector.Error{Origin: connector.InSettings, Err: fmt.Errorf("event %s does not exist", event.Name), Advice: "Create it in transaction SM62."}
		case state.Sent.IsZero():
			return fmt.Errorf("raise event %s: %w", event.Name, err)
		}
	}
	return advised(fmt.Errorf("%w event %s was raised: %w", ErrUnknown, event.Name, cmp.Or(err, errors.New("no answer is recorded"))),
		"Spile does not raise it again. See in transaction SM62 (event history) or SM37 whether it arrived, and raise it by hand if not.")
}

// send records the intent and makes the call. Afterwards state.Sent is zero if the function cannot have acted.
func (c *Client) send(ctx context.Context, name string, input abap.Struct, state *intent, journal connector.Journal) (abap.Struct, error) {
	function, err := c.rfc.Function(ctx, name)
	if err != nil {
		return nil, err
	}
	// The intent is recorded only once it is this call's turn, which can take long on a busy system.
	output, err := c.rfc.Call(ctx, &rfc.Request{Function: function, Input: input, Before: func(ctx context.Context) error {
		state.Sent = time.Now()
		if err := record(ctx, journal, *state); err != nil {
			state.Sent = time.Time{}
			return err
		}
		killpoint.Reach("chain.intended")
		return nil
	}})
	killpoint.Reach("chain.sent")
	if err != nil && (state.Sent.IsZero() || hadNoEffect(err)) {
		*state = intent{}
		return nil, cmp.Or(record(ctx, journal, *state), err)
	}
	return output, err
}

func hadNoEffect(err error) bool {
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return true
	}
	return rfc.Is(err, rfc.Exception) || rfc.Is(err, rfc.Logon) || rfc.KeyOf(err) == "RFC_NO_AUTHORITY"
}

// advised marks an error as one that trying again does not mend.
func advised(err error, advice string) error {
	return &connector.Error{Origin: connector.InSource, Err: err, Advice: advice}
}

func recall(ctx context.Context, journal connector.Journal) (state intent, err error) {
	entry, err := journal.Last(ctx)
	if err != nil || entry == nil {
		return state, err
	}
	err = json.Unmarshal(entry, &state)
	return state, err
}

// record outlasts a cancel: what is known of a call must not be lost.
func record(ctx context.Context, journal connector.Journal, state intent) error {
	entry, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return journal.Record(context.WithoutCancel(ctx), entry)
}
