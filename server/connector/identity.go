package connector

import (
	"context"
	"strings"
)

// Identifier is a System that can tell which one it is, by whatever host or transport it is reached.
// A Source that has its own way is asked instead, after it has described an object.
type Identifier interface {
	Identify(ctx context.Context) (Identity, error)
}

// Identity names the data that a connection reaches. A part that the system does not tell is empty.
type Identity struct {
	System string `json:"system,omitempty"`
	Client string `json:"client,omitempty"`

	// A database has no id that outlasts both an upgrade and a move. It is the same one while its
	// name stays, together with either the server's id or the address at which it is reached.
	Database string `json:"database,omitempty"`
	Server   string `json:"server,omitempty"`
	Address  string `json:"address,omitempty"`
}

// Contradicts reports whether a part that both know differs.
func (i Identity) Contradicts(other Identity) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	elsewhere := differ(i.Address, other.Address) && (i.Server == "" || i.Server != other.Server)
	return differ(i.System, other.System) || differ(i.Client, other.Client) || differ(i.Database, other.Database) || elsewhere
}

func (i Identity) String() string {
	if i.Address != "" {
		return strings.TrimSpace(i.Database + " at " + i.Address)
	}
	return strings.TrimSpace(i.System + " client " + i.Client)
}
