package openhub

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/openhub"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/source/table"
)

// reading is one read of a destination.
type reading struct {
	*source
	agenda
	from    *openhub.Destination
	request connector.ReadRequest
	at      position
	// starts means that there is no position yet, so the read begins with what the table holds.
	starts  bool
	skipped []openhub.ID
	viaAPI  bool
	pieces  *table.Pieces
	pace    *pace
	rows    *rows
}

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	d, object, err := s.find(ctx, request.Object.Name)
	if err != nil {
		return nil, err
	}
	r := &reading{source: s, from: d, request: request, starts: len(request.Position) == 0, pace: newPace(s.maxCalls)}
	if request.Preview || request.Limit > 0 {
		r.pace = newPace(1)
	}
	if r.at, err = parsePosition(request.Position); err != nil {
		return nil, err
	}
	if r.skipped, err = parseSkipped(request.Options[skipOption]); err != nil {
		return nil, err
	}
	if err := r.planRoute(ctx, object); err != nil {
		return nil, err
	}
	plan := *r.pieces.Plan
	if r.rows, err = newRows(d, request, &plan); err != nil {
		return nil, err
	}
	if err := r.drawPatiently(ctx); err != nil {
		return nil, err
	}
	if r.stop != nil && r.stop.State == openhub.Running {
		plan.Notes = append(plan.Notes, fmt.Sprintf("BW is still writing request %s, so it is not read yet.", r.stop.ID))
	}
	if d.ThirdParty() && !request.Delta && !request.Preview && !request.DryRun {
		plan.Notes = append(plan.Notes, "A full load sets no status in BW, which starts no further request without one. A delta does.")
	}
	if plan.Read = r.read; request.Delta {
		plan.Warnings = r.warnings
	} else {
		plan.Notes = append(plan.Notes, r.warnings...)
	}
	return &plan, nil
}

// planRoute prefers the table reader, whose way of writing numbers and amounts is known.
func (r *reading) planRoute(ctx context.Context, object *table.Object) (err error) {
	request := r.request
	request.Delta, request.Position = false, nil
	if len(request.Columns) > 0 {
		for _, name := range []string{r.from.RequestField, bw.PackageField, bw.RecordField, bw.RecordModeField} {
			if r.from.Table.Field(name) != nil && !slices.Contains(request.Columns, name) {
				request.Columns = append(slices.Clip(request.Columns), name)
			}
		}
	}
	route, hasAPI := request.Options[routeOption], r.from.RequestField != ""
	if route != apiRoute {
		r.pieces, err = r.tables.PlanPieces(ctx, object, request, false)
		if route == tableRoute || !hasAPI || rfc.KeyOf(err) != "NOT_AUTHORIZED" {
			return err
		}
	} else if !hasAPI {
		return connector.Invalid("%s has a semantic key, and the Open Hub API reads in packages only with a technical key: set %s to %s", r.from.Name, routeOption, tableRoute)
	}
	object.MaybeShifted, r.viaAPI = true, true
	r.pieces, err = r.tables.PlanPieces(ctx, object, request, true)
	return err
}

func (r *reading) read(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
	if err := r.repair(ctx); err != nil {
		return connector.ReadResult{}, err
	}
	var expected int64
	toRead := slices.DeleteFunc(slices.Clone(r.steps), func(s step) bool { return s.leaveOut })
	for _, s := range toRead {
		expected += s.Rows
	}
	out.Expect(expected)
	r.rows.out = out
	for _, s := range r.steps {
		if err := r.take(ctx, s, out); errors.Is(err, errLimit) {
			return connector.ReadResult{}, nil
		} else if err != nil {
			return connector.ReadResult{}, err
		}
	}
	if r.stop == nil {
		if err := r.checkUnlisted(ctx, ""); err != nil {
			return connector.ReadResult{}, err
		}
	}
	if err := r.checkStop(len(toRead) > 0); err != nil {
		return connector.ReadResult{}, err
	}
	if r.request.Delta {
		return connector.ReadResult{Position: r.at.text()}, nil
	}
	return connector.ReadResult{Count: &expected, CountBinds: true}, nil
}

// take reads one request. In a delta it commits it, and only then tells BW.
func (r *reading) take(ctx context.Context, s step, out connector.Output) error {
	if err := r.checkUnlisted(ctx, s.ID); err != nil {
		return err
	}
	if r.at.Settled = s.ID; s.leaveOut {
		return nil
	}
	if err := r.readRequest(ctx, s.Request); err != nil || !r.request.Delta {
		return err
	}
	killpoint.Reach("openhub.read")
	committer, ok := out.(connector.Committer)
	if !ok {
		return connector.Invalid("the requests of %s need an output that commits each", r.from.Name)
	}
	r.at.Request, r.at.Unreported = s.ID, reports(r.from, r.request.Subject)
	r.at.ShowsStatus, r.at.Trusted = r.at.Unreported && s.State != openhub.Green, nil
	if s.MayWait {
		r.at.Trusted = &s.Rows
	}
	if err := committer.Commit(ctx, connector.ReadResult{Position: r.at.text(), Count: &s.Rows, CountBinds: true, EndsFirstLoad: true}); err != nil {
		return err
	}
	r.request.Log.Info("Loaded a request", "request", s.ID, "rows", s.Rows)
	return r.report(ctx, r.lockWait())
}
