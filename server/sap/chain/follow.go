package chain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// stateOf takes a status that it does not know for one that is not final.
func stateOf(status string) api.ChainState {
	switch status {
	case "G", "F":
		return api.ChainGreen
	case "R", "X", "J":
		return api.ChainRed
	case "A":
		return api.ChainActive
	case "S":
		return api.ChainSkipped
	}
	return api.ChainWaiting
}

// ask calls a function about a chain, and about one run of it unless logID is empty.
func (c *Client) ask(ctx context.Context, function, chain, logID string) (abap.Struct, error) {
	chain, err := CheckName(chain)
	if err != nil {
		return nil, err
	}
	output, err := c.rfc.Read(ctx, function, abap.Struct{"I_CHAIN": abap.Scalar(chain), "I_LOGID": abap.Scalar(logID)})
	if err != nil {
		return nil, fmt.Errorf("process chain %s: %w", chain, err)
	}
	return output, nil
}

// State asks BW how a run stands. A run that BW does not know is waiting.
func (c *Client) State(ctx context.Context, chain, logID string) (api.ChainState, error) {
	output, err := c.ask(ctx, "RSPC_API_CHAIN_GET_STATUS", chain, logID)
	return stateOf(output.Text("E_STATUS")), err
}

// Processes returns the processes of a run, or with an empty logID those of the chain.
func (c *Client) Processes(ctx context.Context, chain, logID string) ([]api.ChainProcess, error) {
	output, err := c.ask(ctx, "RSPC_API_CHAIN_GET_PROCESSES", chain, logID)
	processes := []api.ChainProcess{}
	for _, row := range output.Rows("E_T_PROCESSLIST") {
		processes = append(processes, api.ChainProcess{
			Type: row.Text("TYPE"), Variant: row.Text("VARIANTE"), Instance: row.Text("INSTANCE"),
			State:     stateOf(cmp.Or(row.Text("ACTUAL_STATE"), row.Text("STATE"))),
			StartedAt: instant(row.Text("STARTTIMESTAMP")), EndedAt: instant(row.Text("ENDTIMESTAMP")),
		})
	}
	return processes, err
}

// instant reads a time stamp, which is zero until the moment has come.
func instant(stamp string) *time.Time {
	at, err := time.Parse("20060102150405", stamp)
	if err != nil {
		return nil
	}
	return &at
}

// Report returns a run's state, processes and log. An unknown run is a [connector.Error] with NotFound set.
func (c *Client) Report(ctx context.Context, chain, logID string) (report api.ChainReport, err error) {
	if report.Chain, err = CheckName(chain); err != nil {
		return report, err
	}
	if report.LogID, err = technicalName("run of a process chain", logID, 25); err != nil {
		return report, err
	}
	// The state comes first, so that the log of a run that has ended is whole.
	if report.State, err = c.State(ctx, chain, report.LogID); err != nil {
		return report, err
	}
	listed, err := c.runsWhere(ctx, report.Chain, readtable.Equal("LOG_ID", report.LogID))
	switch {
	case readtable.Optional(err) != nil:
		return report, err
	case len(listed) > 0:
		report.Began = listed[0].Began
	case err == nil && report.State == api.ChainWaiting:
		return report, &connector.Error{Origin: connector.InSource, NotFound: true, Err: fmt.Errorf("process chain %s has no run %s", report.Chain, report.LogID)}
	}
	if report.Processes, err = c.Processes(ctx, chain, report.LogID); err != nil {
		return report, err
	}
	report.Log, err = c.Log(ctx, chain, report.LogID)
	return report, err
}

// Ended reports whether a run is over. For a red one the error says what its log does.
func (c *Client) Ended(ctx context.Context, chain, logID string) (bool, error) {
	state, err := c.State(ctx, chain, logID)
	if err != nil || state != api.ChainRed {
		return state.Ended(), err
	}
	log, err := c.Log(ctx, chain, logID)
	var causes []string
	for _, message := range log {
		if message.Level == "error" && !slices.Contains(causes, message.Text) {
			causes = append(causes, message.Text)
		}
	}
	const mostCauses = 5
	cause := cmp.Or(strings.Join(causes[:min(len(causes), mostCauses)], "; "), "its log names no error")
	if err != nil {
		cause = "its log cannot be read: " + err.Error()
	}
	return true, &connector.Error{
		Origin: connector.InSource, Err: fmt.Errorf("process chain %s ended red (log %s): %s", chain, logID, cause),
		Advice: "The chain's page in the catalogue has the whole log, as has transaction RSPC.",
	}
}

// Wait asks at an interval until a run is over, and fails as [Client.Ended] does.
func (c *Client) Wait(ctx context.Context, chain, logID string, interval time.Duration) error {
	for {
		if ended, err := c.Ended(ctx, chain, logID); ended || err != nil {
			return err
		}
		if err := connector.Sleep(ctx, interval); err != nil {
			return err
		}
	}
}
