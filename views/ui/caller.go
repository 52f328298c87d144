package ui

import (
	"context"
	"strings"

	"github.com/spile-hq/spile/api"
)

type callerKey struct{}

// WithCaller returns a context in which pages are drawn for the caller.
func WithCaller(ctx context.Context, caller api.Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// Caller returns whom a page is drawn for.
func Caller(ctx context.Context) api.Caller {
	caller, _ := ctx.Value(callerKey{}).(api.Caller)
	return caller
}

// Access returns their roles, so that a page can leave out what the service would refuse.
func Access(ctx context.Context) api.Access { return Caller(ctx).Access }

// Roles words what somebody holds, such as "Viewer; editor on bw, files".
func Roles(access api.Access) string {
	var parts []string
	if access.Role != "" {
		parts = append(parts, string(access.Role))
	}
	for _, role := range api.Roles {
		var names []string
		for _, name := range access.Where(role) {
			if access.Connections[name] == role {
				names = append(names, name)
			}
		}
		if len(names) > 0 {
			parts = append(parts, string(role)+" on "+strings.Join(names, ", "))
		}
	}
	if len(parts) == 0 {
		return "No role"
	}
	text := strings.Join(parts, "; ")
	return strings.ToUpper(text[:1]) + text[1:]
}
