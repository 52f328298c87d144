// Package chain puts BW's process chains in the catalogue, and lets a connection that may write to
// SAP start them and raise events.
package chain

import (
	"context"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/chain"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/sapsystem"
)

// Kind declares chain: objects.
var Kind = connector.SourceKind{
	System: sapsystem.Name, Kind: connector.ChainKind, Title: "Process chains",
	New: func(system connector.System) connector.Source {
		sap := system.(*sapsystem.System)
		return &source{system: sap, client: chain.New(sap.RFC(), sap.Language())}
	},
}

const noData = "A process chain holds no data. A pipeline can start it before or after its load, and table:" + chain.RunTable + " has the runs of all chains."

type source struct {
	system *sapsystem.System
	client *chain.Client
}

var (
	_ connector.Scheduler = (*source)(nil)
	_ connector.Detailer  = (*source)(nil)
)

func entryOf(c chain.Chain) connector.Entry {
	return connector.Entry{Object: connector.Object{Kind: connector.ChainKind, Name: c.Name}, Description: c.Text, Class: "process chain"}
}

func (s *source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	chains, err := s.client.List(ctx, pattern)
	for _, c := range chains {
		if err := yield(entryOf(c)); err != nil {
			return err
		}
	}
	return err
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	found, err := s.client.Find(ctx, subject.Object.Name)
	if err != nil {
		return nil, err
	}
	return &connector.Description{Entry: entryOf(found), Schema: &batch.Schema{}, NoData: noData}, nil
}

func (*source) Plan(_ context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	return nil, connector.NoData(request.Object, noData)
}

func (s *source) Chain(ctx context.Context, name string) (api.Chain, error) {
	found, err := s.client.Find(ctx, name)
	if err != nil {
		return api.Chain{}, err
	}
	described := api.Chain{Name: found.Name, Description: found.Text}
	if described.Processes, err = s.client.Processes(ctx, found.Name, ""); err != nil {
		return api.Chain{}, err
	}
	described.Runs, err = s.client.Runs(ctx, found.Name, api.ChainRunsShown)
	if err != nil && readtable.Optional(err) == nil {
		described.Runs, described.NoRuns, err = []api.ChainRun{}, "The SAP user may not read the table "+chain.RunTable+", which lists the runs.", nil
	}
	return described, err
}

var tones = map[api.ChainState]string{api.ChainGreen: "good", api.ChainRed: "bad", api.ChainActive: "busy"}

func (s *source) Sections(ctx context.Context, object connector.Object) ([]api.Section, error) {
	described, err := s.Chain(ctx, object.Name)
	if err != nil {
		return nil, err
	}
	processes := api.Section{Title: "Processes", Columns: []string{"Type", "Variant"}, Rows: [][]api.Fact{}, Empty: "BW lists no process."}
	for _, process := range described.Processes {
		processes.Rows = append(processes.Rows, []api.Fact{{Text: process.Type}, {Text: process.Variant}})
	}
	runs := api.Section{Title: "Runs", Columns: []string{"Began", "State", "Log id"}, Rows: [][]api.Fact{}, Empty: strings.TrimSpace("No run is listed. " + described.NoRuns)}
	for _, run := range described.Runs {
		runs.Rows = append(runs.Rows, []api.Fact{{Text: run.Began}, {Text: string(run.State), Tone: tones[run.State]}, {Text: run.LogID}})
	}
	return []api.Section{processes, runs}, nil
}

func (s *source) CheckAction(action api.Action) (err error) {
	if action.RaiseEvent != "" {
		_, err = chain.CheckEvent(action.Event())
	} else {
		_, err = chain.CheckName(action.StartChain)
	}
	if err != nil {
		return err
	}
	return s.system.CheckWrite()
}

func (s *source) Start(ctx context.Context, name string, journal connector.Journal) (string, error) {
	if err := s.system.CheckWrite(); err != nil {
		return "", err
	}
	return s.client.Start(ctx, name, journal)
}

func (s *source) Raise(ctx context.Context, event api.Event, journal connector.Journal) error {
	if err := s.system.CheckWrite(); err != nil {
		return err
	}
	return s.client.Raise(ctx, event, journal)
}

func (s *source) Ended(ctx context.Context, name, logID string) (bool, error) {
	return s.client.Ended(ctx, name, logID)
}

func (s *source) Report(ctx context.Context, name, logID string) (api.ChainReport, error) {
	return s.client.Report(ctx, name, logID)
}
