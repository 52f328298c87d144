package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

// Episode is one stretch of trouble with one subject.
type Episode struct {
	// Alert is the last one that was queued.
	Alert api.Alert `json:"alert"`
	// Relapse means that it began soon after the one before it ended.
	Relapse bool `json:"relapse,omitempty"`
	// WellSince is set while the trouble is absent and its end has not been announced.
	WellSince *time.Time `json:"well_since,omitempty"`
}

// EpisodeChange stores an episode, or forgets it if that is nil.
type EpisodeChange struct {
	Key     string
	Episode *Episode
	// Announce queues the episode's alert for every channel.
	Announce bool
}

// lockEpisodes makes those who change episodes or add channels take turns.
func (s *Store) lockEpisodes(ctx context.Context) error {
	_, err := s.db.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('spile alerts', 0))`)
	return err
}

// ReviewEpisodes gives review the episodes by key, and makes the changes that it returns. One process
// does so at a time, and an alert is queued together with its episode, so none is queued twice.
func (s *Store) ReviewEpisodes(ctx context.Context, review func(tx *Store, now time.Time, known map[string]Episode) ([]EpisodeChange, error)) error {
	return s.InTx(ctx, func(tx *Store) error {
		if err := tx.lockEpisodes(ctx); err != nil {
			return err
		}
		known, err := scanValue[map[string]Episode](tx.db.QueryRow(ctx, `SELECT coalesce(json_object_agg(key, episode), '{}') FROM alert_episodes`))
		if err != nil {
			return err
		}
		now, err := tx.now(ctx)
		if err != nil {
			return err
		}
		changes, err := review(tx, now.UTC(), known)
		if err != nil || len(changes) == 0 {
			return err
		}
		var statements pgx.Batch
		for _, change := range changes {
			if change.Episode == nil {
				statements.Queue(`DELETE FROM alert_episodes WHERE key = $1`, change.Key)
				continue
			}
			statements.Queue(`INSERT INTO alert_episodes VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET episode = $2`, change.Key, change.Episode)
			if change.Announce {
				statements.Queue(`INSERT INTO alert_outbox (channel_id, alert) SELECT id, $1 FROM alert_channels FOR KEY SHARE`, change.Episode.Alert)
			}
		}
		return tx.Tx().SendBatch(ctx, &statements).Close()
	})
}

const openAlerts = `episode->'alert' FROM alert_episodes WHERE episode->'alert'->'resolved_at' IS NULL ORDER BY episode->'alert'->>'name', key`

// Alerts lists those that have not been resolved.
func (s *Store) Alerts(ctx context.Context) ([]api.Alert, error) {
	return list(ctx, s.db, scanValue[api.Alert], `SELECT `+openAlerts)
}

// MaxAlertsPerMessage bounds the size of a message. More wait for the next.
const MaxAlertsPerMessage = 1000

// Delivery is a message that one process has taken to send.
type Delivery struct {
	Channel SealedChannel
	ID      string
	Alerts  []api.Alert
	// At is when it was taken, by the database's clock.
	At time.Time
}

// TakeDelivery returns a message that is due, and keeps other processes off its channel for the given
// time. A message that was not taken by its receiver comes again unchanged. Without one it fails with [ErrNotFound].
func (s *Store) TakeDelivery(ctx context.Context, holds time.Duration) (d Delivery, err error) {
	err = s.InTx(ctx, func(tx *Store) error {
		if d.At, err = tx.now(ctx); err != nil {
			return err
		}
		d.Channel, err = tx.scanSealedChannel(tx.db.QueryRow(ctx, `
			UPDATE alert_channels c SET next_at = $2 WHERE id = (
				SELECT id FROM alert_channels due WHERE coalesce(next_at <= $1, true) AND EXISTS (SELECT FROM alert_outbox WHERE channel_id = due.id)
				ORDER BY next_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
			RETURNING `+sealedChannelColumns, d.At, d.At.Add(holds)))
		if err != nil {
			return orMissing(err, "message", "due")
		}
		if _, err := tx.db.Exec(ctx, `
			UPDATE alert_outbox SET message = (SELECT gen_random_uuid()::text)
			WHERE channel_id = $1 AND id IN (SELECT id FROM alert_outbox WHERE channel_id = $1 ORDER BY id LIMIT $2)
				AND NOT EXISTS (SELECT FROM alert_outbox WHERE channel_id = $1 AND message IS NOT NULL)`, d.Channel.id, MaxAlertsPerMessage); err != nil {
			return err
		}
		err := tx.db.QueryRow(ctx, `SELECT message, json_agg(alert ORDER BY id) FROM alert_outbox
			WHERE channel_id = $1 AND message IS NOT NULL GROUP BY message`, d.Channel.id).Scan(&d.ID, &d.Alerts)
		return orMissing(err, "message", "due")
	})
	return d, err
}

// Delivered removes a message from the outbox, and lets its channel rest.
func (s *Store) Delivered(ctx context.Context, d Delivery, streak int, rest time.Duration) error {
	return s.InTx(ctx, func(tx *Store) error {
		if _, err := tx.db.Exec(ctx, `UPDATE alert_channels SET sent_at = $2, next_at = $3, streak = $4, failures = 0, problem = '' WHERE id = $1`,
			d.Channel.id, d.At, d.At.Add(rest), streak); err != nil {
			return err
		}
		_, err := tx.db.Exec(ctx, `DELETE FROM alert_outbox WHERE channel_id = $1 AND message = $2`, d.Channel.id, d.ID)
		return err
	})
}

// NotDelivered notes why a message was not taken, and when to try again.
func (s *Store) NotDelivered(ctx context.Context, d Delivery, problem string, retryIn time.Duration) error {
	_, err := s.db.Exec(ctx, `UPDATE alert_channels SET next_at = $2, failures = failures + 1, problem = $3 WHERE id = $1`,
		d.Channel.id, d.At.Add(retryIn), storable(problem))
	return err
}
