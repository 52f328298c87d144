// Package route finds the way to a gateway: through SAProuters, and by asking a message server.
package route

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/connector/egress"
	"github.com/spile-hq/spile/server/sap/native/ni"
)

const (
	routerPort = "3299"
	maxHops    = 16
)

// Hop is one SAProuter.
type Hop struct {
	Host string
	Port string
	// Password is what followed this router in the route string.
	Password string
}

// Route lists the SAProuters on the way to a system. An empty one is a direct connection.
type Route []Hop

// Parse reads a route string such as /H/router/S/3299/W/secret/H/next. A closing /H/ is allowed, and
// so is a plain host or host:port. Its errors never quote the string, which can hold passwords.
func Parse(text string) (Route, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil
	}
	if !strings.Contains(text, "/") {
		host, port, err := net.SplitHostPort(text)
		if err != nil {
			host, port = text, routerPort
		}
		text = "/H/" + host + "/S/" + port
	}
	parts := strings.Split(strings.TrimSuffix(text, "/"), "/")
	if len(parts)%2 == 0 && strings.EqualFold(parts[len(parts)-1], "H") {
		parts = parts[:len(parts)-1]
	}
	if parts[0] != "" || len(parts) < 3 || len(parts)%2 == 0 || !strings.EqualFold(parts[1], "H") {
		return nil, errors.New("a SAProuter string looks like /H/router.example/S/3299")
	}
	var route Route
	for pair := range slices.Chunk(parts[1:], 2) {
		if err := route.add(strings.ToUpper(pair[0]), pair[1]); err != nil {
			return nil, fmt.Errorf("router %d of the SAProuter string: %w", len(route), err)
		}
	}
	return route, nil
}

func (r *Route) add(letter, value string) error {
	if letter == "H" {
		*r = append(*r, Hop{Host: value, Port: routerPort})
	}
	hop := &(*r)[len(*r)-1]
	switch {
	case value == "" || strings.ContainsRune(value, 0):
		return errors.New("a part is empty or holds a NUL")
	case len(*r) > maxHops:
		return fmt.Errorf("at most %d routers are allowed", maxHops)
	case letter == "S":
		hop.Port = value
		if number, ok := strings.CutPrefix(value, "sapdp"); ok {
			hop.Port = "32" + number
		}
		if _, err := strconv.ParseUint(hop.Port, 10, 16); err != nil {
			return errors.New("/S/ must give a port number")
		}
	case letter == "W" || letter == "P":
		hop.Password = value
	case letter != "H":
		return errors.New("only /H/, /S/, /W/ and /P/ are known")
	}
	return nil
}

// HasPassword reports whether any router has a password.
func (r Route) HasPassword() bool {
	return slices.ContainsFunc(r, func(hop Hop) bool { return hop.Password != "" })
}

// String returns the route without its passwords.
func (r Route) String() string {
	var text strings.Builder
	for _, hop := range r {
		text.WriteString("/H/" + hop.Host + "/S/" + hop.Port)
	}
	return text.String()
}

// Dial connects to address, a host and port, along the route.
func (r Route) Dial(ctx context.Context, address string) (*ni.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	hops := append(slices.Clone(r), Hop{Host: host, Port: port})
	socket, err := egress.Dial(ctx, "tcp", net.JoinHostPort(hops[0].Host, hops[0].Port))
	if err != nil {
		return nil, err
	}
	conn := ni.NewConn(socket)
	if len(r) == 0 {
		return conn, nil
	}
	if err := conn.Within(ctx, func() error { return r.open(conn, hops) }); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("SAProuter %s: %w", r, err)
	}
	return conn, nil
}

func (r Route) open(conn *ni.Conn, hops []Hop) error {
	const (
		refusal     = "NI_RTERR\x00"
		atCode      = 12
		atText      = 20
		denied      = -94
		niVersion   = 40
		infoVersion = 2
	)
	var entries []byte
	firstLength := 0
	for i, hop := range hops {
		entries = append(entries, hop.Host+"\x00"+hop.Port+"\x00"+hop.Password+"\x00"...)
		if i == 0 {
			firstLength = len(entries)
		}
	}
	request := append([]byte("NI_ROUTE\x00"), infoVersion, niVersion, byte(len(hops)), 0, 0, 0, byte(len(hops)-1))
	request = binary.BigEndian.AppendUint32(request, uint32(len(entries)))
	request = binary.BigEndian.AppendUint32(request, uint32(firstLength))
	if err := conn.WriteFrame(request, entries); err != nil {
		return err
	}
	answer, err := conn.ReadAny()
	if err != nil || string(answer) == ni.Pong {
		return err
	}
	if len(answer) < atText || !strings.HasPrefix(string(answer), refusal) {
		return ni.Malformed("the peer is no SAProuter")
	}
	text, _ := ni.Complaint(answer[atText:])
	for _, hop := range r {
		if hop.Password != "" {
			text = strings.ReplaceAll(text, hop.Password, "***")
		}
	}
	code := int32(binary.BigEndian.Uint32(answer[atCode:]))
	if code == denied {
		return ni.Malformed("permission denied, by its route table or for a wrong password: %s", text)
	}
	return fmt.Errorf("no route (code %d): %s", code, text)
}
