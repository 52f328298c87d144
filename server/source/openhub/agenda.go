package openhub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/openhub"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// agenda is what one read does with each request.
type agenda struct {
	// steps are the requests to read or to leave out, in order.
	steps []step
	// stop is the first request that cannot be read yet, if any, and behind counts the finished ones after it.
	stop   *openhub.Request
	behind int
	// showsGreen means that BW has turned the last loaded request green.
	showsGreen bool
	// warnings say what is left out.
	warnings []string
}

type step struct {
	openhub.Request
	leaveOut bool
}

func (a *agenda) warn(format string, args ...any) {
	a.warnings = append(a.warnings, fmt.Sprintf(format, args...))
}

func parseSkipped(option string) (ids []openhub.ID, err error) {
	for _, word := range strings.FieldsFunc(option, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
		id, err := openhub.ParseID(word)
		if err != nil {
			return nil, connector.Invalid("option %s: %w", skipOption, err)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// lost pauses the pipeline over a request, and offers to go on without it.
func (r *reading) lost(id openhub.ID, advice, format string, args ...any) error {
	skip := strings.Trim(r.request.Options[skipOption]+", "+string(id), ", ")
	return &connector.Error{
		Origin: connector.InSource, Pause: true, Advice: advice,
		Err:     fmt.Errorf("request %s of %s %s", id, r.from.Name, fmt.Sprintf(format, args...)),
		Choices: []connector.Choice{{Label: "Go on without request " + string(id), Options: connector.Options{skipOption: skip}}},
	}
}

// draw lists the requests and decides on each.
func (r *reading) draw(ctx context.Context) error {
	requests, err := r.list(ctx, cmp.Or(r.at.Request, r.at.Settled))
	if err != nil {
		return err
	}
	if err := r.checkLastLoaded(requests); err != nil {
		return err
	}
	if r.starts {
		if err := r.startAtOldestHeld(ctx, requests); err != nil {
			return err
		}
	}
	own, err := ownRed(ctx, r.request.Journal)
	if err != nil {
		return err
	}
	for _, request := range requests {
		readable := request.Finished() || request.State == openhub.Refused && !r.request.Delta ||
			request.ID == own && (request.State == openhub.Refused || request.State == openhub.Red)
		switch {
		case request.ID.Compare(r.at.Settled) <= 0:
		case r.stop != nil && readable:
			r.behind++
		case r.stop != nil:
		case request.State == openhub.Deleted:
			r.steps = append(r.steps, step{request, true})
			r.warn("Request %s was deleted in BW before it was read. A delta DTP sends its rows again in a later request.", request.ID)
		case request.State != openhub.Running && slices.Contains(r.skipped, request.ID):
			r.steps = append(r.steps, step{request, true})
			r.warn("Request %s with %d rows was left out, as option %s says.", request.ID, request.Rows, skipOption)
		case readable:
			r.steps = append(r.steps, step{Request: request})
		default:
			r.stop = &request
		}
	}
	if r.stop != nil && r.stop.State != openhub.Running {
		r.warn("Request %s is red in BW. It is read once it is green, and passed over once it is deleted.", r.stop.ID)
	}
	return nil
}

// checkLastLoaded stops if BW has taken back the newest request that the destination holds.
// It deletes the newest first, so that one stands for all.
func (r *reading) checkLastLoaded(requests []openhub.Request) error {
	last := r.at.Request
	switch {
	case last == "":
	case len(requests) > 0 && requests[0].ID == last && requests[0].State != openhub.Deleted:
		if had := r.at.Trusted; had != nil && *had != requests[0].Rows && !slices.Contains(r.skipped, last) {
			return r.lost(last, "Switch "+endOption+" off. The other rows can be read as table:"+r.from.Table.Name+".",
				"was loaded with %d rows since it had an end time, but BW now counts %d", *had, requests[0].Rows)
		}
		r.showsGreen = r.at.ShowsStatus && requests[0].State == openhub.Green
		// BW writes no request before the last is green, though it may list one that it holds back.
		heard := slices.ContainsFunc(requests[1:], func(q openhub.Request) bool { return q.Rows > 0 || q.Finished() })
		r.at.Unreported = r.at.Unreported && !heard && reports(r.from, r.request.Subject)
	case slices.Contains(r.skipped, last):
		r.at.Request, r.at.Unreported = "", false
	default:
		return r.lost(last, "If BW sends them again, first remove them from the destination, with those of any other deleted request. "+
			"If the request was only cleaned up, just go on.", "was deleted in BW after its rows were loaded, so a later request may repeat them")
	}
	return nil
}

// startAtOldestHeld passes over the requests whose rows were gone before the first read.
func (r *reading) startAtOldestHeld(ctx context.Context, requests []openhub.Request) (err error) {
	// The newest is never passed over, and nor is one whose rows may be still to come.
	gone := slices.IndexFunc(requests, func(q openhub.Request) bool { return q.State == openhub.Running })
	if gone < 0 {
		gone = max(len(requests)-1, 0)
	}
	if r.from.RequestField != "" { // With a semantic key, the table holds only the newest.
		var written []int
		for i, q := range requests[:gone] {
			if q.Rows > 0 && q.State != openhub.Deleted {
				written = append(written, i)
			}
		}
		first := sort.Search(len(written), func(i int) bool {
			held, lookupErr := r.holdsUpTo(ctx, requests[written[i]], requests[written[i]+1].ID)
			err = cmp.Or(err, lookupErr)
			return held
		})
		if first < len(written) {
			gone = written[first]
		}
	}
	if err == nil && gone > 0 {
		r.at.Settled = requests[gone-1].ID
		r.warn("The read starts at request %s, since the table no longer holds the %d before it.", requests[gone].ID, gone)
	}
	return err
}

// holdsUpTo reports whether the table still holds a request, or an older one. BW removes the oldest first.
func (r *reading) holdsUpTo(ctx context.Context, request openhub.Request, next openhub.ID) (bool, error) {
	if !r.viaAPI {
		held, err := r.hub.Between(ctx, r.from, "", next)
		return held != "", err
	}
	_, err := r.hub.ReadPackage(ctx, r.from, request, 1, 0)
	if errors.Is(err, openhub.ErrNoPackage) || rfc.Is(err, rfc.Returned) {
		return false, nil
	}
	return err == nil, err
}

// checkUnlisted refuses rows between two requests, or after the last, that belong to none that BW lists.
func (r *reading) checkUnlisted(ctx context.Context, before openhub.ID) error {
	if r.from.RequestField == "" || r.viaAPI || r.request.Preview {
		return nil
	}
	for after := r.at.Settled; ; {
		found, err := r.hub.Between(ctx, r.from, after, before)
		if err != nil || found == "" {
			return err
		}
		if before == "" { // A request may have begun since the listing.
			if listed, err := r.hub.Requests(ctx, r.from, found); err != nil || len(listed) > 0 {
				return err
			}
		}
		// Any row was taken, so there may be older ones.
		for older := found; older != ""; {
			found = older
			if older, err = r.hub.Between(ctx, r.from, after, found); err != nil {
				return err
			}
		}
		if !slices.Contains(r.skipped, found) {
			return r.lost(found, "Look the request up in BW. Its rows can be read as table:"+r.from.Table.Name+".",
				"has rows in the table, but BW does not list it, so it is not known whether it is complete")
		}
		after = found
	}
}

// checkStop fails a read that cannot get past a request, where ending quietly would hide missing rows.
func (r *reading) checkStop(anyRead bool) error {
	switch {
	case r.stop == nil || r.request.Preview:
	case isOverdue(*r.stop):
		return r.overdue(*r.stop)
	case r.stop.State != openhub.Running && (r.behind > 0 || !r.request.Delta && !anyRead):
		failure := connector.Explain(r.lost(r.stop.ID, "In BW, repair the request or delete it.", "is red, and %d finished requests wait behind it", r.behind), "")
		failure.Pause = false
		return failure
	case !r.request.Delta && (!anyRead || r.behind > 0):
		return &connector.Error{
			Origin: connector.InSource, Passing: true, Err: fmt.Errorf("BW is still writing request %s of %s", r.stop.ID, r.from.Name),
			Advice: "Read the destination when the request has finished.",
		}
	}
	return nil
}
