package service

import (
	"context"
	"errors"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/alert"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/store"
)

var (
	readMetrics = rule{"metrics.read", auth.Viewer}
	readWorkers = rule{"worker.read", auth.Viewer}

	// Alerts name API tokens, which only admins see.
	readAlerts    = rule{"alert.read", auth.Admin}
	readChannels  = rule{"channel.read", auth.Admin}
	saveChannel   = rule{"channel.save", auth.Admin}
	testChannel   = rule{"channel.test", auth.Admin}
	deleteChannel = rule{"channel.delete", auth.Admin}
)

// MayReadMetrics refuses a caller who may not see the figures of the whole installation.
func (s *Service) MayReadMetrics(ctx context.Context) error { return readMetrics.authorise(ctx) }

// Workers returns the processes and the state of the queue.
func (s *Service) Workers(ctx context.Context) (api.Workers, error) {
	if err := readWorkers.authorise(ctx); err != nil {
		return api.Workers{}, err
	}
	return s.store.Workers(ctx)
}

// Alerts lists those that have not been resolved.
func (s *Service) Alerts(ctx context.Context) ([]api.Alert, error) {
	if err := readAlerts.authorise(ctx); err != nil {
		return nil, err
	}
	return s.store.Alerts(ctx)
}

// Channels lists where alerts are sent, without secrets.
func (s *Service) Channels(ctx context.Context) ([]api.Channel, error) {
	if err := readChannels.authorise(ctx); err != nil {
		return nil, err
	}
	return s.store.Channels(ctx)
}

// SaveChannel adds or replaces a channel. The stored secret is kept only with the stored URL.
func (s *Service) SaveChannel(ctx context.Context, name string, input api.ChannelInput) (api.Channel, error) {
	return s.putChannel(ctx, name, input, true)
}

// AddChannel is [Service.SaveChannel] for a name that must be new.
func (s *Service) AddChannel(ctx context.Context, name string, input api.ChannelInput) (api.Channel, error) {
	return s.putChannel(ctx, name, input, false)
}

func (s *Service) putChannel(ctx context.Context, name string, input api.ChannelInput, mayReplace bool) (api.Channel, error) {
	if err := saveChannel.authorise(ctx); err != nil {
		return api.Channel{}, err
	}
	if err := checkName(name); err != nil {
		return api.Channel{}, err
	}
	return inTx(ctx, s.store, func(tx *store.Store) (api.Channel, error) {
		before, err := tx.SealedChannel(ctx, name)
		switch {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return api.Channel{}, err
		case !mayReplace:
			return api.Channel{}, invalid("name", "there is a channel %s already", name)
		case strings.TrimSpace(input.URL) == "":
			if input, err = withStoredURL(input, before); err != nil {
				return api.Channel{}, err
			}
		}
		channel, err := alert.Parse(input)
		if refused, ok := errors.AsType[alert.InputError](err); ok {
			return api.Channel{}, invalid(refused.Field, "%v", refused)
		}
		saved, err := tx.SaveChannel(ctx, name, channel.Kind, channel.Address, input)
		if err != nil {
			return saved, err
		}
		changed := differences(before.ChannelSettings, saved.ChannelSettings)
		if before.Address != saved.Address {
			changed = append(changed, api.Difference{Field: "address", Before: before.Address, After: saved.Address})
		}
		return saved, saveChannel.audit(ctx, tx, name, store.Details{Differences: changed})
	})
}

func withStoredURL(input api.ChannelInput, before store.SealedChannel) (api.ChannelInput, error) {
	stored, err := before.Open()
	if err != nil {
		return input, at("url", err)
	}
	if input.URL = stored.URL; input.Secret != "" {
		return input, nil
	}
	if stored.Secret != "" && (input.Plaintext && !stored.Plaintext || strings.TrimSpace(input.CACert) != strings.TrimSpace(stored.CACert)) {
		return input, invalid("secret", "a change of encryption needs the secret again")
	}
	input.Secret = stored.Secret
	return input, nil
}

// TestChannel sends a test message, and fails unless it is taken.
func (s *Service) TestChannel(ctx context.Context, name string) error {
	if err := testChannel.authorise(ctx); err != nil {
		return err
	}
	channel, err := s.store.SealedChannel(ctx, name)
	if err != nil {
		return err
	}
	if err := testChannel.audit(ctx, s.store, name, store.Details{}); err != nil {
		return err
	}
	return alert.Test(ctx, channel)
}

// DeleteChannel removes a channel with the alerts that wait for it.
func (s *Service) DeleteChannel(ctx context.Context, name string) error {
	if err := deleteChannel.authorise(ctx); err != nil {
		return err
	}
	return s.store.InTx(ctx, func(tx *store.Store) error {
		if err := tx.DeleteChannel(ctx, name); err != nil {
			return err
		}
		return deleteChannel.audit(ctx, tx, name, store.Details{})
	})
}
