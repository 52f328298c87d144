package api

import (
	"context"
	"maps"
	"slices"
)

// Role is a level of access. Each includes those before it, and the empty one allows nothing.
type Role string

// The roles.
const (
	// Viewer sees settings and states, but no business data.
	Viewer Role = "viewer"
	// Operator also previews, runs and downloads.
	Operator Role = "operator"
	// Editor also changes pipelines.
	Editor Role = "editor"
	// Admin also changes connections and tokens.
	Admin Role = "admin"
)

// Roles lists the roles from the lowest up.
var Roles = []Role{Viewer, Operator, Editor, Admin}

// Includes reports whether r allows all that other does.
func (r Role) Includes(other Role) bool { return slices.Index(Roles, r) >= slices.Index(Roles, other) }

// Hidden stands in for a text that can hold business data, in what a viewer is shown.
const Hidden = "(hidden from viewers)"

// Access is the roles that somebody holds.
type Access struct {
	Role        Role            `json:"role,omitempty" enum:"viewer,operator,editor,admin" doc:"Held on every connection, and for what belongs to none."`
	Connections map[string]Role `json:"connections,omitempty" doc:"Higher roles on single connections, by their names."`
}

// Everywhere reports whether the role is held for the whole installation.
func (a Access) Everywhere(role Role) bool { return a.Role.Includes(role) }

// On reports whether the role is held on all of the connections. Without one it is [Access.Everywhere].
func (a Access) On(role Role, connections ...string) bool {
	return a.Everywhere(role) || len(connections) > 0 &&
		!slices.ContainsFunc(connections, func(name string) bool { return !a.Connections[name].Includes(role) })
}

// Somewhere reports whether the role is held on any connection.
func (a Access) Somewhere(role Role) bool { return a.Everywhere(role) || len(a.Where(role)) > 0 }

// Where returns the connections on which the role is held, or nil, unlike an empty list, if on all.
func (a Access) Where(role Role) []string {
	if a.Everywhere(role) {
		return nil
	}
	names := slices.AppendSeq([]string{}, maps.Keys(a.Connections))
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !a.Connections[name].Includes(role) })
}

// Grant adds a role on a connection, or everywhere if that is empty. It lowers none.
func (a *Access) Grant(role Role, connection string) {
	switch {
	case connection == "" && !a.Everywhere(role):
		a.Role = role
		maps.DeleteFunc(a.Connections, func(_ string, held Role) bool { return role.Includes(held) })
	case connection != "" && !a.On(role, connection):
		if a.Connections == nil {
			a.Connections = map[string]Role{}
		}
		a.Connections[connection] = role
	}
}

// Connections names those that a run of the pipeline uses. A role on a pipeline is that role on all of them.
func (s PipelineSpec) Connections() []string {
	names := []string{s.From.Connection, s.To.Connection}
	for _, action := range s.Actions() {
		if action.Connection != "" {
			names = append(names, action.Connection)
		}
	}
	return names
}

// Caller is who has signed in, or holds a token.
type Caller struct {
	Name string `json:"name"`
	Access
}

// Caller returns who the client's token stands for, and what it may do.
func (c *Client) Caller(ctx context.Context) (Caller, error) {
	return get[Caller](ctx, c, "/caller", nil)
}
