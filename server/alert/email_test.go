package alert_test

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	"net/mail"
	"strings"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/alert"
)

const password = "mail pässword"

type letter struct {
	text, user string
	to         []string
	encrypted  bool
}

// mailSession is one visit to a mail server that offers one way to log on.
type mailSession struct {
	letter
	method string
	inbox  chan letter
}

func (m *mailSession) AuthMechanisms() []string { return []string{m.method} }

func (m *mailSession) Auth(string) (sasl.Server, error) {
	if m.method == sasl.Login {
		return m, nil
	}
	return sasl.NewPlainServer(func(_, user, given string) error { return m.admit(user, given) }), nil
}

// Next is the server's side of AUTH LOGIN.
func (m *mailSession) Next(answer []byte) (challenge []byte, done bool, err error) {
	switch {
	case answer == nil:
		return []byte("Username:"), false, nil
	case m.user == "":
		m.user = string(answer)
		return []byte("Password:"), false, nil
	}
	return nil, true, m.admit(m.user, string(answer))
}

func (m *mailSession) admit(user, given string) error {
	if m.user = user; given != password {
		return &smtp.SMTPError{Code: 535, Message: "not with " + given}
	}
	return nil
}

func (*mailSession) Mail(string, *smtp.MailOptions) error { return nil }
func (*mailSession) Reset()                               {}
func (*mailSession) Logout() error                        { return nil }

func (m *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasPrefix(to, "gone@") {
		return &smtp.SMTPError{Code: 550, Message: "no such mailbox"}
	}
	m.to = append(m.to, to)
	return nil
}

func (m *mailSession) Data(r io.Reader) error {
	text, err := io.ReadAll(r)
	m.text = string(text)
	m.inbox <- m.letter
	return err
}

func startMail(t *testing.T, scheme, method string) (api.ChannelInput, chan letter) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	inbox := make(chan letter, 4)
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) {
		_, encrypted := c.TLSConnectionState()
		return &mailSession{letter: letter{encrypted: encrypted}, method: method, inbox: inbox}, nil
	}))
	server.TLSConfig, server.ErrorLog = &tls.Config{Certificates: lender.TLS.Certificates}, log.New(io.Discard, "", 0)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	if scheme == "smtps" {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return api.ChannelInput{URL: scheme + "://spile@bank.example@" + listener.Addr().String(), Secret: password, ChannelSettings: api.ChannelSettings{
		From: "Spile Zürich <spile@bank.example>", To: []string{"ops@bank.example"},
		CACert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})),
	}}, inbox
}

func TestMailGoesEncryptedToAVerifiedServer(t *testing.T) {
	s := newSite(t, 0)
	for scheme, method := range map[string]string{"smtp": sasl.Login, "smtps": sasl.Plain} {
		input, inbox := startMail(t, scheme, method)
		require.NoError(t, alert.Test(t.Context(), s.save("mail", input)))
		got := <-inbox
		require.True(t, got.encrypted)
		require.Equal(t, "spile@bank.example", got.user)

		untrusted, wrong := input, input
		untrusted.CACert, wrong.Secret = "", "wrong-one"
		require.ErrorContains(t, alert.Test(t.Context(), s.save("mail", untrusted)), "certificate")
		err := alert.Test(t.Context(), s.save("mail", wrong))
		require.ErrorContains(t, err, "logging on: 535")
		require.NotContains(t, err.Error(), wrong.Secret)
		require.Empty(t, inbox)
	}
}

func TestAnAlertReachesTheMailboxesThatExist(t *testing.T) {
	s := newSite(t, 1)
	input, inbox := startMail(t, "smtp", sasl.Plain)
	input.To = append([]string{"gone@bank.example"}, input.To...)
	require.ErrorContains(t, alert.Test(t.Context(), s.save("mail", input)), "the recipient gone@bank.example: 550")

	// No such name can be saved, and even so it would start no header.
	s.exec(`UPDATE pipelines SET name = E'p\r\nBcc: x@evil.example'`)
	s.end("%", api.RunFailed, "")
	s.after(0)
	require.Len(t, inbox, 1)
	got := <-inbox
	require.Equal(t, []string{"ops@bank.example"}, got.to)
	message, err := mail.ReadMessage(strings.NewReader(got.text))
	require.NoError(t, err)
	require.Empty(t, message.Header.Get("Bcc"))
	from, err := message.Header.AddressList("From")
	require.NoError(t, err)
	require.Equal(t, "Spile Zürich", from[0].Name)
	body, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	require.NoError(t, err)
	require.Contains(t, string(body), "Origin:   data\r\n  https://spile.example/runs/1\r\n")
	require.NotContains(t, string(body), iban)
}

func TestUnsafeChannelsAreRefused(t *testing.T) {
	t.Parallel()
	email := func(url, secret, from string, plaintext bool) api.ChannelInput {
		return api.ChannelInput{URL: url, Secret: secret, ChannelSettings: api.ChannelSettings{From: from, To: []string{"ops@bank.example"}, Plaintext: plaintext}}
	}
	for reason, input := range map[string]api.ChannelInput{
		"should look like":    {URL: "https://hooks.example/%zz" + hookPath},
		"must start with":     {URL: "ftp://hooks.example"},
		"unencrypted":         {URL: "http://hooks.example", Secret: signingKey},
		"link-local":          {URL: "https://169.254.0.1", Secret: signingKey},
		"at least 16":         {URL: "https://hooks.example", Secret: "short"},
		"hold no password":    email("smtp://u:pw@mail.example", "", "a@b.example", false),
		"go together":         email("smtp://mail.example", "pw", "a@b.example", false),
		"sends no password":   email("smtp://u@mail.example", "pw", "a@b.example", true),
		`not "a@b.example\r`:  email("smtp://mail.example", "", "a@b.example\r\nBcc: x@evil.example", false),
		`not "\"a> NOTIFY`:    email("smtp://mail.example", "", `"a> NOTIFY=x"@b.example`, false),
		`not "=?utf-8?q?=0A?`: email("smtp://mail.example", "", "=?utf-8?q?=0A?= <a@b.example>", false),
	} {
		_, err := alert.Parse(input)
		require.ErrorContains(t, err, reason)
		require.NotContains(t, err.Error(), hookPath)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("smtp://mail.example/", "Ops <ops@bank.example>")
	f.Add("smtps://mail.example", "a@b.example\nBcc: c@d.example")
	f.Fuzz(func(t *testing.T, url, address string) {
		channel, err := alert.Parse(api.ChannelInput{URL: url, ChannelSettings: api.ChannelSettings{From: address, To: []string{address}}})
		if err == nil {
			require.False(t, strings.ContainsAny(channel.Address+address, "\r\n"))
		}
	})
}
