package api

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// AlertState is what is wrong with an alert's subject.
type AlertState string

// The states of an alert.
const (
	AlertLate     AlertState = "late"
	AlertFailed   AlertState = "failed"
	AlertStalled  AlertState = "stalled"
	AlertPaused   AlertState = "paused"
	AlertExpiring AlertState = "expiring"
	AlertExpired  AlertState = "expired"
)

// AlertSubject is the kind of thing that an alert is about.
type AlertSubject string

// The subjects of an alert. A delta token goes by the name of its pipeline.
const (
	AboutPipeline   AlertSubject = "pipeline"
	AboutConnection AlertSubject = "connection"
	AboutDeltaToken AlertSubject = "delta_token"
	AboutAPIToken   AlertSubject = "api_token"
)

// Alert says that something needs a person, or no longer does. It holds no business data.
type Alert struct {
	Episode    string       `json:"episode" doc:"The same from the first alert about a trouble to its resolution."`
	Subject    AlertSubject `json:"subject" enum:"pipeline,connection,delta_token,api_token"`
	Name       string       `json:"name"`
	State      AlertState   `json:"state" enum:"late,failed,stalled,paused,expiring,expired"`
	Origin     string       `json:"origin,omitempty" enum:"source,network,destination,settings,data,spile" doc:"Whose fault it is."`
	Since      time.Time    `json:"since"`
	ExpiresAt  *time.Time   `json:"expires_at,omitempty"`
	ResolvedAt *time.Time   `json:"resolved_at,omitempty" doc:"Set once the trouble is over, or its subject deleted."`
	Link       string       `json:"link" doc:"The page in the console: a path in the API, a whole address in a message."`
}

// AlertMessage is the body of a webhook's request.
type AlertMessage struct {
	// ID is the same when the message is sent again.
	ID string `json:"id"`
	// Text sums the message up in one line.
	Text   string  `json:"text"`
	Test   bool    `json:"test,omitempty"`
	Alerts []Alert `json:"alerts"`
}

// The kinds of channel.
const (
	WebhookChannel = "webhook"
	EmailChannel   = "email"
)

// ChannelSettings is the part of a channel that can be read back.
type ChannelSettings struct {
	From      string   `json:"from,omitempty" maxLength:"320" doc:"The sender of e-mail."`
	To        []string `json:"to,omitempty" maxItems:"50" doc:"Its recipients."`
	CACert    string   `json:"ca_cert,omitempty" maxLength:"65536" doc:"A private CA to trust, in PEM."`
	Plaintext bool     `json:"plaintext,omitempty" doc:"Accept a connection without encryption."`
}

// ChannelInput adds or replaces a channel.
type ChannelInput struct {
	URL    string `json:"url,omitempty" maxLength:"2000" example:"smtp://spile@mail.example:587" doc:"https:// for a webhook; smtp:// (STARTTLS) or smtps:// for e-mail. Its path and query are write-only. Left out, the stored one is kept."`
	Secret string `json:"secret,omitempty" maxLength:"1000" doc:"The key that signs a webhook, or the SMTP password. Write-only. It may be left out together with the URL."`
	ChannelSettings
}

// Channel is where alerts are sent.
type Channel struct {
	Name    string `json:"name"`
	Kind    string `json:"kind" enum:"webhook,email"`
	Address string `json:"address" doc:"The URL without its path and query."`
	ChannelSettings
	SentAt  *time.Time `json:"sent_at,omitempty" doc:"When it last took a message."`
	Waiting int64      `json:"waiting" doc:"Alerts that have yet to be sent."`
	Problem string     `json:"problem,omitempty" doc:"Why the last attempt failed."`
}

// Alerts lists the alerts that have not been resolved.
func (c *Client) Alerts(ctx context.Context) ([]Alert, error) {
	return get[[]Alert](ctx, c, "/alerts", nil)
}

// Channels lists where alerts are sent.
func (c *Client) Channels(ctx context.Context) ([]Channel, error) {
	return get[[]Channel](ctx, c, "/alert-channels", nil)
}

func channelPath(name string) string { return "/alert-channels/" + url.PathEscape(name) }

// SaveChannel adds or replaces a channel.
func (c *Client) SaveChannel(ctx context.Context, name string, input ChannelInput) (Channel, error) {
	return call[Channel](ctx, c, request{method: http.MethodPut, path: channelPath(name), body: input})
}

// TestChannel sends a test message, and fails unless it is taken.
func (c *Client) TestChannel(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, channelPath(name)+"/test")
}

// DeleteChannel removes a channel with the alerts that wait for it.
func (c *Client) DeleteChannel(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, channelPath(name))
}
