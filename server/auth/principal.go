// Package auth finds out who is calling: by API token, identity provider, sign-in link or session
// cookie. It limits how often they do. What a caller may do is decided in package service.
package auth

import (
	"context"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

// Role is a level of access.
type Role = api.Role

// The roles, from the lowest up.
const (
	Viewer   = api.Viewer
	Operator = api.Operator
	Editor   = api.Editor
	Admin    = api.Admin
)

// Principal is who is calling, with their roles.
type Principal struct {
	store.Actor
	api.Access
}

type principalKey struct{}

// With returns a context whose actions are done as the principal.
func With(ctx context.Context, principal Principal) context.Context {
	// Set here, it holds for every action that reaches a source. The service widens it for an editor of that source.
	ctx = connector.WithFreeQueries(ctx, principal.Everywhere(Editor))
	return context.WithValue(ctx, principalKey{}, principal)
}

// From returns who is calling, if anyone has signed in.
func From(ctx context.Context) (Principal, bool) {
	principal, ok := ctx.Value(principalKey{}).(Principal)
	return principal, ok
}

// AsSpile returns a context for what the process does on its own account, such as setting itself up.
func AsSpile(ctx context.Context) context.Context {
	return With(ctx, Principal{Actor: store.Actor{Name: "spile"}, Access: api.Access{Role: Admin}})
}
