package alert

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

const (
	sendPatience = 20 * time.Second
	// firstRest follows a message or a failure, and doubles with each further one. What comes up
	// meanwhile goes in one message.
	firstRest    = 15 * time.Second
	longestRest  = 5 * time.Minute
	longestRetry = 15 * time.Minute
	// streakEnds is the silence after which a channel's rests are short again.
	streakEnds = 15 * time.Minute
)

// Deliver sends each channel the message that is due for it, all at once, so that the waits for dead ones do not add up.
func Deliver(ctx context.Context, db *store.Store, log *slog.Logger) error {
	var sending sync.WaitGroup
	defer sending.Wait()
	for {
		delivery, err := db.TakeDelivery(ctx, 3*sendPatience)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		sending.Go(func() {
			if err := deliver(ctx, db, delivery, log); err != nil {
				log.Warn("The outcome of sending alerts could not be recorded, so they may be sent again", "channel", delivery.Channel.Name, "error", err)
			}
		})
	}
}

func deliver(ctx context.Context, db *store.Store, d store.Delivery, log *slog.Logger) error {
	// A shutdown waits, since a message that is cut off may have arrived, and would then come twice.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*sendPatience)
	defer cancel()
	console, err := db.ConsoleURL(ctx)
	if err != nil {
		return err
	}
	for i := range d.Alerts {
		d.Alerts[i].Link = console + d.Alerts[i].Link
	}
	channel := d.Channel
	if err := send(ctx, channel, api.AlertMessage{ID: d.ID, Text: summary(d.Alerts), Alerts: d.Alerts}); err != nil {
		log.Warn("Alerts could not be sent; they will be tried again", "channel", channel.Name, "error", err)
		return db.NotDelivered(ctx, d, err.Error(), doubled(channel.Failures, longestRetry))
	}
	streak := 0
	if channel.SentAt != nil && d.At.Sub(*channel.SentAt) < streakEnds {
		streak = channel.Streak + 1
	}
	log.Info("Alerts were sent", "channel", channel.Name, "alerts", len(d.Alerts))
	return db.Delivered(ctx, d, streak, doubled(streak, longestRest))
}

func doubled(times int, limit time.Duration) time.Duration {
	return min(firstRest<<min(times, 10), limit)
}

// Test sends a message without alerts.
func Test(ctx context.Context, channel store.SealedChannel) error {
	return send(ctx, channel, api.AlertMessage{ID: rand.Text(), Text: "Spile: a test of the channel " + channel.Name, Test: true, Alerts: []api.Alert{}})
}

func send(ctx context.Context, sealed store.SealedChannel, message api.AlertMessage) error {
	input, err := sealed.Open()
	if err != nil {
		return err
	}
	channel, err := Parse(input)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	if channel.Kind == api.EmailChannel {
		err = channel.mail(ctx, message)
	} else {
		err = channel.post(ctx, message)
	}
	return channel.explain(ctx, err)
}
