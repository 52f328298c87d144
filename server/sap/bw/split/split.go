// Package split reads all rows from a function that has no cursor, only a selection and a row limit.
//
// An answer that was cut off is never passed on, so nothing rests on the order in which SAP picks
// rows. It serves as a sample, by which its selection is divided into ranges that are asked for in turn.
package split

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/server/connector"
)

// Read is one read.
type Read struct {
	// Fetch asks for at most so many of the rows that meet the ranges.
	Fetch func(ctx context.Context, ranges []Range, most int) (*Page, error)
	// Keys are tried in order. They need not be unique.
	Keys []Key
	// Selection may be nil.
	Selection Selection
	// PageRows is the most rows of a page, and MostRows that of a page whose rows no key tells apart.
	PageRows, MostRows int
	// Limit, if not 0, lets the read end once it has so many rows.
	Limit int64
	// Parallel is the most calls at a time; 0 means one.
	Parallel int
}

// EmitFunc takes a page. Several calls can run at once.
type EmitFunc func(ctx context.Context, page *Page) error

var errEnough = errors.New("the limit is reached")

// task is a selection that is still to be read.
type task struct {
	Selection
	// seen counts its rows in the sample that it was made from.
	seen int
}

type run struct {
	Read
	emit    EmitFunc
	group   *errgroup.Group
	emitted atomic.Int64
}

// Run emits each row once. It holds one page per call, and returns when all calls have ended.
func (r Read) Run(ctx context.Context, emit EmitFunc) error {
	whole := task{Selection: Selection{}}
	maps.Copy(whole.Selection, r.Selection)
	if whole.isEmpty() {
		return nil
	}
	if r.Limit > 0 && r.Limit <= int64(r.PageRows) {
		page, err := r.fetch(ctx, whole, int(r.Limit))
		if err != nil {
			return err
		}
		if !page.Cut || !page.Partial && int64(page.Len()) >= r.Limit {
			return emit(ctx, page)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(r.Parallel, 1))
	running := &run{Read: r, emit: emit, group: group}
	group.Go(func() error { return running.work(ctx, whole) })
	if err := group.Wait(); !errors.Is(err, errEnough) {
		return err
	}
	return nil
}

// work goes depth first, so that few tasks wait, and hands the oldest to any worker that is free.
func (r *run) work(ctx context.Context, first task) error {
	for waiting := []task{first}; len(waiting) > 0; {
		for len(waiting) > 1 {
			oldest := waiting[0]
			if !r.group.TryGo(func() error { return r.work(ctx, oldest) }) {
				break
			}
			waiting = waiting[1:]
		}
		parts, err := r.visit(ctx, waiting[len(waiting)-1])
		if err != nil {
			return err
		}
		waiting = waiting[:len(waiting)-1]
		for i := range parts {
			waiting = append(waiting, parts[len(parts)-1-i])
		}
	}
	return nil
}

// visit emits a task's rows, or else returns its parts.
func (r *run) visit(ctx context.Context, t task) ([]task, error) {
	most := max(r.MostRows, r.PageRows)
	for rows := r.PageRows; ; rows = min(4*rows, most) {
		page, err := r.fetch(ctx, t, rows+1)
		switch {
		case err != nil:
			return nil, err
		case !page.Cut:
			return nil, r.deliver(ctx, t, page)
		}
		var parts []task
		for _, part := range divide(t.Selection, r.Keys, page) {
			if !part.isEmpty() {
				parts = append(parts, task{part, part.count(page)})
			}
		}
		if parts != nil {
			return parts, nil
		}
		if rows == most {
			return nil, &connector.Error{
				Origin: connector.InSource, Advice: "Raise page_rows.",
				Err: fmt.Errorf("SAP cuts its answer off when asked for %d rows, and no characteristic divides them any further", rows),
			}
		}
	}
}

func (r *run) deliver(ctx context.Context, t task, page *Page) error {
	if page.Len() < t.seen {
		return &connector.Error{
			Origin: connector.InSource, Passing: true, Advice: "Read it between two loads. If this repeats, SAP does not apply ranges as they are written.",
			Err: fmt.Errorf("SAP first showed %d rows in a range of keys, and then only %d", t.seen, page.Len()),
		}
	}
	if err := r.emit(ctx, page); err != nil {
		return err
	}
	if r.Limit > 0 && r.emitted.Add(int64(page.Len())) >= r.Limit {
		return errEnough
	}
	return nil
}

// fetch refuses rows from outside the selection, which another task would bring again.
func (r Read) fetch(ctx context.Context, t task, most int) (*Page, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	page, err := r.Fetch(ctx, t.ranges(), most)
	if err == nil && t.count(page) < page.Len() {
		return nil, &connector.Error{Origin: connector.InSource, Err: errors.New("SAP sent rows from outside the range of keys that was asked for, so rows could come twice")}
	}
	return page, err
}
