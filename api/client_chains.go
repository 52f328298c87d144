package api

import (
	"context"
	"net/http"
	"net/url"
)

// Chain describes a process chain, with its latest runs.
func (c *Client) Chain(ctx context.Context, ref ChainRef) (Chain, error) {
	return get[Chain](ctx, c, "/chain", url.Values{"connection": {ref.Connection}, "chain": {ref.Chain}})
}

// ChainRun returns the state, processes and log of a chain's run.
func (c *Client) ChainRun(ctx context.Context, ref ChainRunRef) (ChainReport, error) {
	return get[ChainReport](ctx, c, "/chain/run", url.Values{"connection": {ref.Connection}, "chain": {ref.Chain}, "log_id": {ref.LogID}})
}

// StartChain starts a process chain. A repeat with the same key, if there is one, returns the first run.
func (c *Client) StartChain(ctx context.Context, ref ChainRef, idempotencyKey string) (ChainRunRef, error) {
	return call[ChainRunRef](ctx, c, request{method: http.MethodPost, path: "/chain/start", body: ref, idempotencyKey: idempotencyKey})
}

// RaiseEvent raises a background event. A repeat with the same key, if there is one, raises no other.
func (c *Client) RaiseEvent(ctx context.Context, r EventRequest, idempotencyKey string) (Event, error) {
	return call[Event](ctx, c, request{method: http.MethodPost, path: "/event/raise", body: r, idempotencyKey: idempotencyKey})
}
