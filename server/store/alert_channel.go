package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

const (
	channelColumns       = `c.name, c.kind, c.address, c.settings, c.sent_at, c.problem, (SELECT count(*) FROM alert_outbox WHERE channel_id = c.id)`
	sealedChannelColumns = channelColumns + `, c.id, c.secrets, c.streak, c.failures`
)

func channelFields(c *api.Channel) []any {
	return []any{&c.Name, &c.Kind, &c.Address, &c.ChannelSettings, &c.SentAt, &c.Problem, &c.Waiting}
}

// Channels lists the channels for alerts by name.
func (s *Store) Channels(ctx context.Context) ([]api.Channel, error) {
	return list(ctx, s.db, func(row pgx.Row) (c api.Channel, err error) {
		err = row.Scan(channelFields(&c)...)
		return c, err
	}, `SELECT `+channelColumns+` FROM alert_channels c ORDER BY name`)
}

// SealedChannel is a channel with its encrypted secrets.
type SealedChannel struct {
	api.Channel
	// Streak counts the messages that followed each other closely, and Failures the attempts that failed in a row.
	Streak, Failures int

	id     int64
	sealed []byte
	key    Key
}

func (s *Store) scanSealedChannel(row pgx.Row) (SealedChannel, error) {
	c := SealedChannel{key: s.key}
	err := row.Scan(append(channelFields(&c.Channel), &c.id, &c.sealed, &c.Streak, &c.Failures)...)
	return c, err
}

// SealedChannel returns one channel.
func (s *Store) SealedChannel(ctx context.Context, name string) (SealedChannel, error) {
	c, err := s.scanSealedChannel(s.db.QueryRow(ctx, `SELECT `+sealedChannelColumns+` FROM alert_channels c WHERE name = $1`, storable(name)))
	return c, orMissing(err, "alert channel", name)
}

// channelOwner is no connection's name, so that neither can open the other's secrets.
func channelOwner(name string) string { return "alert channel " + name }

// Open returns the channel as it was given.
func (c SealedChannel) Open() (api.ChannelInput, error) {
	secrets, err := c.key.open(c.sealed, channelOwner(c.Name), c.Address)
	if err != nil {
		return api.ChannelInput{}, connector.Invalid("the secrets of alert channel %s do not open with this master key; enter its URL and secret again", c.Name)
	}
	return api.ChannelInput{URL: secrets["url"], Secret: secrets["secret"], ChannelSettings: c.ChannelSettings}, nil
}

func (s *Store) sealChannel(ctx context.Context, name, address string, input api.ChannelInput) ([]byte, error) {
	return s.sealSecrets(ctx, Secrets{"url": input.URL, "secret": input.Secret}, channelOwner(name), address)
}

func (s *Store) resealChannels(ctx context.Context, rotation *Rotation) error {
	channels, err := list(ctx, s.db, s.scanSealedChannel, `SELECT `+sealedChannelColumns+` FROM alert_channels c ORDER BY name FOR NO KEY UPDATE`)
	if err != nil {
		return err
	}
	for _, c := range channels {
		input, err := c.Open()
		if err != nil {
			rotation.Unreadable = append(rotation.Unreadable, channelOwner(c.Name))
			continue
		}
		sealed, err := s.sealChannel(ctx, c.Name, c.Address, input)
		if err != nil {
			return err
		}
		if _, err := s.db.Exec(ctx, `UPDATE alert_channels SET secrets = $2 WHERE id = $1`, c.id, sealed); err != nil {
			return err
		}
	}
	return nil
}

// SaveChannel adds or replaces a channel. A new one is told of the open alerts, and a changed one is tried at once.
func (s *Store) SaveChannel(ctx context.Context, name, kind, address string, input api.ChannelInput) (saved api.Channel, err error) {
	err = s.InTx(ctx, func(tx *Store) error {
		sealed, err := tx.sealChannel(ctx, name, address, input)
		if err != nil {
			return err
		}
		if err := tx.lockEpisodes(ctx); err != nil {
			return err
		}
		if _, err := tx.db.Exec(ctx, `
			WITH saved AS (
				INSERT INTO alert_channels AS c (name, kind, address, settings, secrets) VALUES ($1, $2, $3, $4, $5)
				ON CONFLICT (name) DO UPDATE SET kind = $2, address = $3, settings = $4, secrets = $5, failures = 0, problem = '',
					next_at = CASE WHEN c.failures = 0 THEN c.next_at END
				RETURNING id)
			INSERT INTO alert_outbox (channel_id, alert) SELECT id, alert FROM saved, (SELECT `+openAlerts+`) open (alert)
			WHERE NOT EXISTS (SELECT FROM alert_channels WHERE name = $1)`, name, kind, address, input.ChannelSettings, sealed); err != nil {
			return err
		}
		channel, err := tx.SealedChannel(ctx, name)
		saved = channel.Channel
		return err
	})
	return saved, err
}

// DeleteChannel removes a channel with what waits for it.
func (s *Store) DeleteChannel(ctx context.Context, name string) error {
	_, err := scanValue[bool](s.db.QueryRow(ctx, `DELETE FROM alert_channels WHERE name = $1 RETURNING true`, storable(name)))
	return orMissing(err, "alert channel", name)
}
