// Package alert finds what needs a person, and tells the channels. Any number of processes may do both:
// episodes and messages that wait are rows of the job database.
package alert

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

const (
	// calm is how soon after its end a trouble counts as a relapse, and how long a relapse must then be absent.
	calm = 30 * time.Minute
	// tokenWarning is how early an API token is warned of, unless that is over a quarter of its life.
	tokenWarning = 14 * 24 * time.Hour
)

// byGravity orders the states. Within an episode only a graver one is announced.
var byGravity = []api.AlertState{api.AlertLate, api.AlertFailed, api.AlertStalled, api.AlertPaused, api.AlertExpiring, api.AlertExpired}

// Find looks at everything once, and queues an alert for each episode that begins, worsens or ends.
func Find(ctx context.Context, db *store.Store) error {
	return db.ReviewEpisodes(ctx, func(tx *store.Store, now time.Time, known map[string]store.Episode) ([]store.EpisodeChange, error) {
		found := troubles{}
		for _, look := range []func(context.Context, *store.Store, time.Time) error{found.inPipelines, found.inConnections, found.inTokens} {
			if err := look(ctx, tx, now); err != nil {
				return nil, err
			}
		}
		return changes(known, found, now), nil
	})
}

// troubles is what is wrong now, by a key that stays the same for as long as its subject exists.
type troubles map[string]api.Alert

func (t troubles) inPipelines(ctx context.Context, db *store.Store, now time.Time) error {
	conditions, err := db.Conditions(ctx)
	for _, p := range conditions {
		page := "/pipelines/" + p.Name
		if p.Expiring {
			t["delta "+p.ID] = expiry(api.AboutDeltaToken, p.Name, page, *p.Checkpoint.ExpiresAt, now)
		}
		alert := api.Alert{Subject: api.AboutPipeline, Name: p.Name, Origin: p.Origin, Link: fmt.Sprintf("/runs/%d", p.Run)}
		switch {
		case p.Paused:
			alert.State, alert.Link = api.AlertPaused, page
		case p.Stalled:
			alert.State = api.AlertStalled
		case p.Run != 0:
			alert.State = api.AlertFailed
		case p.Health == api.Late:
			alert.State, alert.Link = api.AlertLate, page
		default:
			continue
		}
		t["pipeline "+p.ID] = alert
	}
	return err
}

func (t troubles) inConnections(ctx context.Context, db *store.Store, _ time.Time) error {
	connections, err := db.ConnectionConditions(ctx)
	for _, c := range connections {
		if c.Paused {
			t[fmt.Sprint("connection ", c.ID)] = api.Alert{Subject: api.AboutConnection, Name: c.Name, State: api.AlertPaused, Link: "/connections/" + c.Name}
		}
	}
	return err
}

func (t troubles) inTokens(ctx context.Context, db *store.Store, now time.Time) error {
	tokens, err := db.AllTokens(ctx)
	for _, token := range tokens {
		if end := token.ExpiresAt; end != nil && end.Sub(now) <= max(0, min(tokenWarning, end.Sub(token.CreatedAt)/4)) {
			t[fmt.Sprint("token ", token.ID)] = expiry(api.AboutAPIToken, token.Name, "/tokens", *end, now)
		}
	}
	return err
}

func expiry(subject api.AlertSubject, name, link string, at, now time.Time) api.Alert {
	alert := api.Alert{Subject: subject, Name: name, State: api.AlertExpiring, ExpiresAt: new(at.UTC()), Link: link}
	if !at.After(now) {
		alert.State = api.AlertExpired
	}
	return alert
}

func changes(known map[string]store.Episode, found troubles, now time.Time) (all []store.EpisodeChange) {
	for _, key := range slices.Sorted(maps.Keys(found)) {
		alert := found[key]
		episode, seen := known[key]
		switch last := episode.Alert; {
		case !seen || last.ResolvedAt != nil:
			alert.Episode, alert.Since = rand.Text(), now
			all = append(all, store.EpisodeChange{Key: key, Episode: &store.Episode{Alert: alert, Relapse: seen}, Announce: true})
		case slices.Index(byGravity, alert.State) > slices.Index(byGravity, last.State):
			alert.Episode, alert.Since = last.Episode, last.Since
			all = append(all, store.EpisodeChange{Key: key, Episode: &store.Episode{Alert: alert, Relapse: episode.Relapse}, Announce: true})
		case episode.WellSince != nil:
			episode.WellSince = nil
			all = append(all, store.EpisodeChange{Key: key, Episode: &episode})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(known)) {
		if _, lasts := found[key]; lasts {
			continue
		}
		switch episode := known[key]; {
		case episode.Alert.ResolvedAt != nil:
			if now.Sub(*episode.Alert.ResolvedAt) >= calm {
				all = append(all, store.EpisodeChange{Key: key})
			}
		case episode.Relapse && episode.WellSince == nil:
			episode.WellSince = &now
			all = append(all, store.EpisodeChange{Key: key, Episode: &episode})
		case !episode.Relapse || now.Sub(*episode.WellSince) >= calm:
			episode.Alert.ResolvedAt = &now
			all = append(all, store.EpisodeChange{Key: key, Episode: &episode, Announce: true})
		}
	}
	return all
}
