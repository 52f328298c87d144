package rest

import (
	"context"
	"net/http"

	"github.com/spile-hq/spile/api"
)

type repeatableBody[T any] struct {
	Repeatable
	Body T
}

func chainOperations(r routes) {
	const once = "The connection must allow writing to SAP. Send an Idempotency-Key to make a repeat safe. If the outcome is unknown, the 422 says so."
	reply(r, operation("describe-chain", http.MethodGet, "/chain", "Describe a process chain and its latest runs", "To find one, search the catalogue for the kind chain."),
		func(ctx context.Context, in *api.ChainRef) (api.Chain, error) { return r.svc.Chain(ctx, *in) })
	reply(r, operation("get-chain-run", http.MethodGet, "/chain/run", "Get the state, processes and log of a chain's run", "Ask again until the state is green or red."),
		func(ctx context.Context, in *api.ChainRunRef) (api.ChainReport, error) {
			return r.svc.ChainRun(ctx, *in)
		})
	reply(r, operation("start-chain", http.MethodPost, "/chain/start", "Start a process chain", once),
		func(ctx context.Context, in *repeatableBody[api.ChainRef]) (api.ChainRunRef, error) {
			return r.svc.StartChain(ctx, in.Body, in.Key)
		})
	reply(r, operation("raise-event", http.MethodPost, "/event/raise", "Raise a background event", once),
		func(ctx context.Context, in *repeatableBody[api.EventRequest]) (api.Event, error) {
			return r.svc.RaiseEvent(ctx, in.Body, in.Key)
		})
}
