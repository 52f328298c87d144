package alert

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/smtp"
	"net/textproto"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
)

var smtpPorts = map[string]string{"smtp": "587", "smtps": "465"}

// maxSMTPBytes bounds all that a server may say, since package smtp reads replies of any length.
const maxSMTPBytes = 1 << 20

type boundedConn struct {
	net.Conn
	replies io.Reader
}

func (c boundedConn) Read(p []byte) (int, error) { return c.replies.Read(p) }

func (c *Channel) mail(ctx context.Context, message api.AlertMessage) error {
	socket, err := egress.Dial(ctx, "tcp", net.JoinHostPort(c.url.Hostname(), cmp.Or(c.url.Port(), smtpPorts[c.url.Scheme])))
	if err != nil {
		return err
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	client, err := c.greet(boundedConn{socket, io.LimitReader(socket, maxSMTPBytes)})
	if err != nil {
		return err
	}
	if err := c.logOn(client); err != nil {
		return fmt.Errorf("logging on: %w", err)
	}
	if err := client.Mail(c.from.Address); err != nil {
		return fmt.Errorf("the sender %s: %w", c.from.Address, err)
	}
	// One mailbox that has gone must not keep alerts from the others. A test reports it.
	var refused []error
	for _, to := range c.to {
		if err := client.Rcpt(to.Address); err != nil {
			refused = append(refused, fmt.Errorf("the recipient %s: %w", to.Address, err))
			if message.Test || !permanent(err) || len(refused) == len(c.to) {
				return errors.Join(refused...)
			}
		}
	}
	data, err := client.Data()
	if err != nil {
		return err
	}
	if _, err := data.Write(c.letter(message)); err != nil {
		return err
	}
	if err := data.Close(); err != nil {
		return err
	}
	// The server has taken the message, so a failure from here on must not send it again.
	_ = client.Quit()
	return nil
}

func permanent(err error) bool {
	reply, ok := errors.AsType[*textproto.Error](err)
	return ok && reply.Code >= 500
}

// greet returns a session that is encrypted, unless the channel or a server on this machine does without.
func (c *Channel) greet(conn net.Conn) (*smtp.Client, error) {
	host, encryption := c.url.Hostname(), c.encryption.Clone()
	encryption.ServerName = host
	implicit := c.url.Scheme == "smtps"
	if implicit {
		conn = tls.Client(conn, encryption)
	}
	client, err := smtp.NewClient(conn, host)
	if err != nil {
		return nil, err
	}
	self, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	if err := client.Hello(self); err != nil {
		return nil, err
	}
	switch offered, _ := client.Extension("STARTTLS"); {
	case implicit, c.plaintext, !offered && connector.IsLoopback(host):
		return client, nil
	case !offered:
		return nil, errors.New("it offers no STARTTLS; use smtps://, or set plaintext to send without encryption")
	}
	return client, client.StartTLS(encryption)
}

func (c *Channel) logOn(client *smtp.Client) error {
	if c.secret == "" {
		return nil
	}
	_, offer := client.Extension("AUTH")
	switch methods := strings.Fields(strings.ToUpper(offer)); {
	case slices.Contains(methods, "PLAIN"):
		return client.Auth(smtp.PlainAuth("", c.url.User.Username(), c.secret, c.url.Hostname()))
	case slices.Contains(methods, "LOGIN"):
		return client.Auth(&login{c.url.User.Username(), c.secret})
	}
	return errors.New("the server offers neither AUTH PLAIN nor AUTH LOGIN")
}

// login is AUTH LOGIN, which package smtp lacks and Exchange wants. It holds the answers still to give.
type login []string

func (*login) Start(*smtp.ServerInfo) (string, []byte, error) { return "LOGIN", nil, nil }

func (l *login) Next(_ []byte, more bool) ([]byte, error) {
	if !more {
		return nil, nil
	}
	if len(*l) == 0 {
		return nil, errors.New("the server asks for more than a user and a password")
	}
	answer := (*l)[0]
	*l = (*l)[1:]
	return []byte(answer), nil
}

// letter encodes every value, so that none can start a header of its own.
func (c *Channel) letter(message api.AlertMessage) []byte {
	to := make([]string, len(c.to))
	for i, address := range c.to {
		to[i] = address.String()
	}
	var letter bytes.Buffer
	for _, header := range [][2]string{
		{"From", c.from.String()},
		{"To", strings.Join(to, ",\r\n ")},
		{"Subject", mime.QEncoding.Encode("utf-8", message.Text)},
		{"Date", time.Now().Format(time.RFC1123Z)},
		{"Message-ID", "<" + message.ID + c.from.Address[strings.LastIndexByte(c.from.Address, '@'):] + ">"},
		{"Auto-Submitted", "auto-generated"},
		{"MIME-Version", "1.0"},
		{"Content-Type", "text/plain; charset=utf-8"},
		{"Content-Transfer-Encoding", "quoted-printable"},
	} {
		fmt.Fprintf(&letter, "%s: %s\r\n", header[0], header[1])
	}
	letter.WriteString("\r\n")
	body := quotedprintable.NewWriter(&letter)
	fmt.Fprint(body, prose(message))
	_ = body.Close() // A buffer takes everything.
	return letter.Bytes()
}
