package alert

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
)

const (
	minSigningKey = 16
	maxRecipients = 50
	maxAddress    = 320
)

// Channel is a channel whose settings have been checked.
type Channel struct {
	Kind string
	// Address is the part of the URL that may be shown. Chat services keep a secret in the rest.
	Address string

	url        *url.URL
	secret     string
	plaintext  bool
	encryption *tls.Config
	from       *mail.Address
	to         []*mail.Address
}

// InputError refuses one field of a channel.
type InputError struct {
	Field string
	error
}

func refuse(field, format string, args ...any) error {
	return InputError{field, fmt.Errorf(format, args...)}
}

// Parse checks a channel's settings, and fails with an [InputError]. It does no I/O.
func Parse(input api.ChannelInput) (*Channel, error) {
	address, err := url.Parse(strings.TrimSpace(input.URL))
	// The parser's message would quote the URL.
	if err != nil || address.Hostname() == "" || strings.ContainsFunc(address.Host+address.User.Username(), notPlain) {
		return nil, refuse("url", "the URL should look like https://hooks.example/spile or smtp://USER@mail.example:587")
	}
	if _, given := address.User.Password(); given {
		return nil, refuse("url", "the URL must hold no password; give it as the secret")
	}
	if err := egress.CheckHost(address.Hostname()); err != nil {
		return nil, InputError{"url", err}
	}
	roots, err := connector.TrustedRoots(strings.TrimSpace(input.CACert))
	if err != nil {
		return nil, InputError{"ca_cert", err}
	}
	c := &Channel{
		Address: (&url.URL{Scheme: address.Scheme, User: address.User, Host: address.Host}).String(),
		url:     address, secret: input.Secret, plaintext: input.Plaintext,
		encryption: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
	}
	switch address.Scheme {
	case "https", "http":
		c.Kind, err = api.WebhookChannel, c.checkWebhook(input)
	case "smtp", "smtps":
		c.Kind, err = api.EmailChannel, c.checkEmail(input)
	default:
		err = refuse("url", "the URL must start with https://, http://, smtp:// or smtps://")
	}
	return c, err
}

func notPlain(r rune) bool { return r <= ' ' || r > '~' }

func (c *Channel) checkWebhook(input api.ChannelInput) error {
	switch {
	case c.url.User != nil:
		return refuse("url", "a webhook's URL takes no user; the receiver knows Spile by the signature")
	case c.url.Scheme == "http" && !c.plaintext && !connector.IsLoopback(c.url.Hostname()):
		return refuse("url", "alerts would reach %s unencrypted; use https, or set plaintext to accept that", c.url.Hostname())
	case len(c.secret) < minSigningKey || strings.ContainsFunc(c.secret, notPlain):
		return refuse("secret", "a webhook needs a secret of at least %d ASCII characters without blanks; openssl rand -hex 24 makes one", minSigningKey)
	case input.From != "" || len(input.To) > 0:
		return refuse("to", "a webhook has no sender or recipients; for e-mail the URL starts with smtp://")
	}
	return nil
}

func (c *Channel) checkEmail(input api.ChannelInput) (err error) {
	switch {
	case strings.Trim(c.url.Path, "/") != "" || c.url.RawQuery != "":
		return refuse("url", "the URL of a mail server has no path or query")
	case (c.url.User == nil) != (c.secret == ""):
		return refuse("secret", "a user in the URL, as in smtp://USER@mail.example, and a password go together")
	case c.secret != "" && c.plaintext && c.url.Scheme == "smtp" && !connector.IsLoopback(c.url.Hostname()):
		return refuse("plaintext", "Spile sends no password to a mail server without encryption")
	case len(input.To) == 0 || len(input.To) > maxRecipients:
		return refuse("to", "e-mail needs 1 to %d recipients", maxRecipients)
	}
	if c.from, err = parseAddress("from", input.From); err != nil {
		return err
	}
	for _, text := range input.To {
		to, err := parseAddress("to", text)
		if err != nil {
			return err
		}
		c.to = append(c.to, to)
	}
	return nil
}

func parseAddress(field, text string) (*mail.Address, error) {
	address, err := mail.ParseAddress(text)
	// An address that needs quoting would lose its quotes in an SMTP command.
	if err != nil || len(text) > maxAddress || strings.ContainsFunc(text+address.Name, unicode.IsControl) ||
		strings.ContainsFunc(address.Address, notPlain) || (&mail.Address{Address: address.Address}).String() != "<"+address.Address+">" {
		return nil, refuse(field, "%s needs an e-mail address such as ops@bank.example, not %.80q", field, text)
	}
	return address, nil
}

// explain keeps the URL and the secret out of an error, since it is stored, shown and logged.
func (c *Channel) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	text := err.Error()
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		text = fmt.Sprintf("no answer within %s", sendPatience)
	}
	for _, form := range c.secretForms() {
		text = strings.ReplaceAll(text, form, "***")
	}
	return &connector.Error{Origin: connector.InNetwork, Err: fmt.Errorf("%s: %.300s", c.Address, text), Advice: "Check the channel's settings, and that Spile's machines may reach this address."}
}

// secretForms lists the secrets as a server may repeat them, and as errors then quote that.
func (c *Channel) secretForms() (forms []string) {
	if target := c.url.RequestURI(); target != "/" {
		forms = append(forms, target)
	}
	if c.secret == "" {
		return forms
	}
	encode, quoted := base64.StdEncoding.EncodeToString, strconv.Quote(c.secret)
	return append(forms, encode([]byte("\x00"+c.url.User.Username()+"\x00"+c.secret)), encode([]byte(c.secret)), quoted[1:len(quoted)-1], c.secret)
}
