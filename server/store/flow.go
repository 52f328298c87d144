package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

// Flows lists all pipelines, the worst first and then by name. It reads no spec and no receipt.
func (s *Store) Flows(ctx context.Context) ([]api.Flow, error) {
	all, err := s.standings(ctx, nil)
	if err != nil {
		return nil, err
	}
	standings := make(map[string]pipelineStanding, len(all))
	for _, p := range all {
		standings[p.Name] = p
	}
	flows, err := list(ctx, s.db, func(row pgx.Row) (flow api.Flow, err error) {
		var paused bool
		err = row.Scan(&flow.Pipeline, &flow.From, &flow.To, &paused)
		p := standings[flow.Pipeline]
		flow.State = flowState(p.Standing, paused, p.newest)
		return flow, err
	}, `SELECT p.name, p.from_connection, p.to_connection,
			p.paused <> '' OR ARRAY[p.from_connection, p.to_connection] && ARRAY(SELECT name FROM connections WHERE paused <> '')
		FROM pipelines p WHERE `+liesWithin("p", "$1")+` ORDER BY p.name`, s.only)
	slices.SortStableFunc(flows, func(a, b api.Flow) int {
		return cmp.Compare(slices.Index(api.FlowStates, a.State), slices.Index(api.FlowStates, b.State))
	})
	return flows, err
}

func flowState(standing api.Standing, paused bool, newest api.RunStatus) api.FlowState {
	switch {
	case standing.Health == api.Failing:
		return api.FlowFailing
	case paused:
		return api.FlowPaused
	case standing.Expiring:
		return api.FlowExpiring
	case standing.Health == api.Late:
		return api.FlowLate
	case newest == api.RunSucceeded:
		return api.FlowGood
	case newest != "" && !newest.Ended():
		return api.FlowRunning
	}
	return api.FlowIdle
}
