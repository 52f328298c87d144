package openhub

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/openhub"
)

const refillAdvice = "Have BW send its rows again in a new request, then go on without this one. " +
	"To keep it from happening, let the destination keep its rows, with a technical key, or run the pipeline before each next load."

// readRequest emits all rows of a request in order, and fails unless they are as many as BW wrote.
func (r *reading) readRequest(ctx context.Context, request openhub.Request) error {
	semantic := r.from.RequestField == ""
	if semantic {
		if request.Rows == 0 && r.steps[len(r.steps)-1].ID != request.ID {
			return nil // The table holds a later one by now, and nothing is lost.
		}
		if err := r.checkNewest(ctx, request); err != nil {
			return err
		}
	}
	if err := r.checkReleased(ctx, request, r.lockWait()); err != nil {
		return err
	}
	work, err := r.split(ctx, request)
	if err != nil {
		return err
	}
	r.rows.begin(request.ID)
	if err := readInOrder(ctx, work, r.pace, r.rows.emit); err != nil {
		return fmt.Errorf("request %s: %w", request.ID, err)
	}
	if r.request.Preview {
		return nil
	}
	if semantic {
		if err := r.checkNewest(ctx, request); err != nil {
			return err
		}
	}
	if err := r.checkUnchanged(ctx, request); err != nil {
		return err
	}
	switch found := r.rows.count; {
	case found == request.Rows:
		return nil
	case found > request.Rows && semantic:
		return &connector.Error{
			Origin: connector.InSettings, Pause: true,
			Err:    fmt.Errorf("request %s wrote %d rows, but %s holds %d, and its semantic key does not say which are whose", request.ID, request.Rows, r.from.Table.Name, found),
			Advice: "In BW, give the destination a technical key, or have it emptied before each request. To copy the whole table, read table:" + r.from.Table.Name + ".",
		}
	case found > request.Rows:
		return r.lost(request.ID, "Compare the request in BW's monitor with the table.", "has %d rows in the table, but BW counts only %d", found, request.Rows)
	default:
		return r.lost(request.ID, refillAdvice, "had %d rows, but only %d are left: it was overwritten or deleted before it was read", request.Rows, found)
	}
}

// checkNewest stands in for the request's column that a semantic key lacks.
func (r *reading) checkNewest(ctx context.Context, request openhub.Request) error {
	since, err := r.hub.Requests(ctx, r.from, request.ID)
	switch {
	case err != nil || r.request.Preview:
		return err
	case len(since) == 1 && since[0].ID == request.ID && since[0].State != openhub.Deleted:
		return nil
	}
	return r.lost(request.ID, refillAdvice, "was overwritten or deleted before it was read")
}

// split returns the pieces of a request that can be read side by side.
func (r *reading) split(ctx context.Context, request openhub.Request) (work, error) {
	if r.from.RequestField == "" {
		// The table reader pages through a semantic key in parallel by itself.
		return work{count: func() int { return 1 }, read: func(ctx context.Context, _ int, out *piece) error { return r.pieces.Read(ctx, nil, out) }}, nil
	}
	if !r.viaAPI {
		packages, err := r.hub.Packages(ctx, r.from, request.ID)
		return work{count: func() int { return len(packages) }, read: func(ctx context.Context, i int, out *piece) error {
			return r.pieces.Read(ctx, packages[i], out)
		}}, err
	}
	// Only the first package tells how many there are.
	var packages atomic.Int64
	return work{count: func() int { return max(int(packages.Load()), 1) }, read: func(ctx context.Context, i int, out *piece) error {
		p, err := r.hub.ReadPackage(ctx, r.from, request, i+1, r.lockWait())
		if err != nil {
			return r.explainRefusal(ctx, request, err)
		}
		packages.CompareAndSwap(0, int64(p.Of))
		out.held = p.Size()
		return r.pieces.Receive(ctx, p.Rows, out)
	}}, nil
}

// explainRefusal tells a request that is gone from one that is locked, which the API answers alike.
func (r *reading) explainRefusal(ctx context.Context, request openhub.Request, refusal error) error {
	if errors.Is(refusal, openhub.ErrNoPackage) {
		if since, err := r.hub.Requests(ctx, r.from, request.ID); err == nil && len(since) > 1 {
			return r.lost(request.ID, refillAdvice, "has no packages left: it was overwritten before it was read")
		}
	}
	return refusal
}
