// Package chain starts and follows BW's process chains, and raises background events.
//
// Neither a start nor an event can be repeated without effect, so both record their intent in a
// journal first. Called again with the same journal, they never act twice.
package chain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// RunTable lists the runs of all chains.
const RunTable = "RSPCLOGCHAIN"

// Client reaches the chains and events of one system. It is safe for concurrent use.
type Client struct {
	// Patience is how long after a start without an answer its run may still appear in BW's list.
	// Until then [Client.Start] fails with [connector.ErrUndecided], and afterwards for good. Default: 20 s.
	Patience time.Duration

	rfc      *rfc.Client
	tables   *readtable.Reader
	language string
}

// New returns a client that gives texts in a language, named by SAP's one-character key. It does no I/O.
func New(client *rfc.Client, language string) *Client {
	return &Client{Patience: 20 * time.Second, rfc: client, tables: readtable.New(client), language: language}
}

// Chain is an active process chain.
type Chain struct{ Name, Text string }

// List returns the chains whose name matches a pattern, in which * is any run, by name. A system
// without BW has none.
func (c *Client) List(ctx context.Context, pattern string) ([]Chain, error) {
	texts, err := c.listByTable(ctx, pattern)
	if err != nil && readtable.Optional(err) == nil {
		texts, err = c.listByFunction(ctx, pattern)
	}
	if err != nil {
		return nil, fmt.Errorf("list the process chains: %w", err)
	}
	var chains []Chain
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		chains = append(chains, Chain{name, texts[name]})
	}
	return chains, nil
}

// listByTable takes a text in any language, since a chain may have only its author's.
func (c *Client) listByTable(ctx context.Context, pattern string) (map[string]string, error) {
	texts, ranks := map[string]string{}, map[string]int{}
	lookup := readtable.Lookup{
		Table: "RSPCCHAINT", Columns: []string{"CHAIN_ID", "LANGU", "TXTLG"},
		Where: readtable.Both(readtable.Equal("OBJVERS", "A"), readtable.Matching("CHAIN_ID", pattern)),
	}
	err := c.tables.Rows(ctx, lookup, func(values []string) error {
		if name, rank := values[0], 2+slices.Index([]string{"E", c.language}, values[1]); rank > ranks[name] {
			texts[name], ranks[name] = values[2], rank
		}
		return nil
	})
	return texts, err
}

// listByFunction serves users who may not read tables.
func (c *Client) listByFunction(ctx context.Context, pattern string) (map[string]string, error) {
	output, err := c.rfc.Read(ctx, "RSPC_API_GET_CHAINS", abap.Struct{"I_SEL_CHAIN": abap.Scalar("*"), "I_SEL_TXTLG": abap.Scalar("*")})
	if rfc.KeyOf(err) == "FU_NOT_FOUND" {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	matcher, err := connector.Pattern(pattern)
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for _, row := range output.Rows("E_T_CHAINS") {
		if name := row.Text("CHAIN_ID"); matcher.MatchString(name) {
			texts[name] = row.Text("TXTLG")
		}
	}
	return texts, nil
}

// Find returns one chain. An unknown name is a [connector.Error] with NotFound set.
func (c *Client) Find(ctx context.Context, name string) (Chain, error) {
	name, err := CheckName(name)
	if err != nil {
		return Chain{}, err
	}
	chains, err := c.List(ctx, name)
	if err != nil {
		return Chain{}, err
	}
	if at := slices.IndexFunc(chains, func(chain Chain) bool { return chain.Name == name }); at >= 0 {
		return chains[at], nil
	}
	return Chain{}, &connector.Error{
		Origin: connector.InSettings, NotFound: true, Err: fmt.Errorf("process chain %s does not exist", name),
		Advice: "Check the name, and in transaction RSPC that the chain is active.",
	}
}

// Runs returns a chain's latest runs, newest first. Their state is the one that BW last worked
// out, which [Client.State] brings up to date.
func (c *Client) Runs(ctx context.Context, chain string, most int) ([]api.ChainRun, error) {
	chain, err := CheckName(chain)
	if err != nil {
		return nil, err
	}
	// SAP cannot sort by date, and a frequent chain has years of runs.
	var runs []api.ChainRun
	for _, since := range []string{daysAgo(2), daysAgo(60), ""} {
		if runs, err = c.runsSince(ctx, chain, since); err != nil || len(runs) >= most {
			break
		}
	}
	return runs[:min(most, len(runs))], err
}

func daysAgo(days int) string { return time.Now().AddDate(0, 0, -days).Format("20060102") }

func (c *Client) runsSince(ctx context.Context, chain, date string) ([]api.ChainRun, error) {
	var since filter.Expr
	if date != "" {
		since = filter.Compare{Field: "DATUM", Op: filter.GreaterOrEqual, Value: date}
	}
	return c.runsWhere(ctx, chain, since)
}

func (c *Client) runsWhere(ctx context.Context, chain string, where filter.Expr) ([]api.ChainRun, error) {
	runs := []api.ChainRun{}
	lookup := readtable.Lookup{
		Table: RunTable, Columns: []string{"LOG_ID", "DATUM", "ZEIT", "ANALYZED_STATUS"}, Where: readtable.Both(readtable.Equal("CHAIN_ID", chain), where),
	}
	err := c.tables.Rows(ctx, lookup, func(values []string) error {
		run := api.ChainRun{Chain: chain, LogID: values[0], State: stateOf(values[3])}
		if began, err := time.Parse(time.DateTime, values[1]+" "+values[2]); err == nil {
			run.Began = began.Format(time.DateTime)
		}
		runs = append(runs, run)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("the runs of process chain %s: %w", chain, err)
	}
	slices.SortFunc(runs, func(a, b api.ChainRun) int {
		return cmp.Or(cmp.Compare(b.Began, a.Began), cmp.Compare(a.LogID, b.LogID))
	})
	return runs, nil
}

// CheckName returns a chain's name as SAP keeps it, or refuses one that cannot be.
func CheckName(name string) (string, error) { return technicalName("process chain", name, 25) }

// CheckEvent returns an event as SAP keeps it, or refuses one that cannot be.
func CheckEvent(event api.Event) (_ api.Event, err error) {
	if abap.UTF16Len(event.Parameter) > 64 {
		return event, connector.Invalid("an event's parameter has at most 64 characters")
	}
	event.Name, err = technicalName("event", event.Name, 32)
	return event, err
}

func technicalName(what, name string, longest int) (string, error) {
	name = strings.ToUpper(strings.TrimSpace(name))
	if name == "" || len(name) > longest || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || r == '*' }) {
		return "", connector.Invalid("%.80q names no %s: that takes 1 to %d plain characters, without *", name, what, longest)
	}
	return name, nil
}
