// Package auth finds out who is calling: by API token, sign-in link or session cookie. What a
// caller may do is decided in package service.
package auth

import (
	"context"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

// Role is a level of access. Each includes those before it, and the zero value allows nothing.
type Role int

// The roles.
const (
	// Viewer sees settings and states, but no business data.
	Viewer Role = iota + 1
	// Operator also previews, runs and downloads.
	Operator
	// Editor also changes pipelines.
	Editor
	// Admin also changes connections and tokens.
	Admin
)

// Principal is who is calling.
type Principal struct {
	store.Actor
	Role Role
}

type principalKey struct{}

// With returns a context whose actions are done as the principal.
func With(ctx context.Context, principal Principal) context.Context {
	// Set here, it holds for every action that reaches a source.
	ctx = connector.WithFreeQueries(ctx, principal.Role >= Editor)
	return context.WithValue(ctx, principalKey{}, principal)
}

// From returns who is calling, if anyone has signed in.
func From(ctx context.Context) (Principal, bool) {
	principal, ok := ctx.Value(principalKey{}).(Principal)
	return principal, ok
}

// AsSpile returns a context for what the process does on its own account, such as setting itself up.
func AsSpile(ctx context.Context) context.Context {
	return With(ctx, Principal{Actor: store.Actor{Name: "spile"}, Role: Admin})
}
