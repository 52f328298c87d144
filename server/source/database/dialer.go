package database

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
)

// Dialer opens the sockets of one session, and keeps its credentials at the connection's host.
type Dialer struct {
	endpoint Endpoint
	// refusal is kept here because drivers flatten the errors of their dialers.
	refusal atomic.Pointer[connector.Error]

	mu      sync.Mutex
	sockets []net.Conn
	ended   bool
}

// HostName tells SQL Server's driver to leave resolving names to the dialer.
func (d *Dialer) HostName() string { return d.endpoint.Host }

// DialContext connects over TCP.
func (d *Dialer) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	if err := d.check(address); err != nil {
		d.refusal.Store(connector.Explain(err, connector.InSettings))
		return nil, err
	}
	socket, err := egress.Dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		_ = socket.Close()
		return nil, net.ErrClosed
	}
	d.sockets = append(d.sockets, socket)
	return socket, nil
}

func (d *Dialer) check(address string) error {
	host, _, err := net.SplitHostPort(address)
	switch options := d.endpoint.Options; {
	case err != nil, strings.EqualFold(host, d.endpoint.Host):
		return err
	case !options.Bool(RedirectOption.Name):
		return &connector.Error{
			Origin: connector.InSettings, Err: fmt.Errorf("%s redirects to %s, which the connection does not name", d.endpoint.Host, address),
			Advice: "If that host belongs to the same cluster or service, add follow_redirects=true.",
		}
	case d.endpoint.TLS == nil:
		return connector.CheckPlaintext(host, options.Bool("plaintext"))
	}
	return nil
}

func (d *Dialer) hangUp() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, socket := range d.sockets {
		_ = socket.Close()
	}
	d.sockets, d.ended = nil, true
}
