package service

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/store"
)

const (
	defaultTokenDays = 90
	maxTokenDays     = 3650
)

// Tokens lists the API tokens that have not been revoked. An admin of single connections gets those
// that reach no further.
func (s *Service) Tokens(ctx context.Context, paging api.Paging) (api.Page[api.Token], error) {
	if err := readTokens.somewhere(ctx); err != nil {
		return api.Page[api.Token]{}, err
	}
	return s.within(ctx, readTokens).Tokens(ctx, paging)
}

// CreateToken makes an API token. Only its hash is kept, so its secret can never be shown again.
func (s *Service) CreateToken(ctx context.Context, input api.TokenInput) (api.NewToken, error) {
	if err := createToken.somewhere(ctx); err != nil {
		return api.NewToken{}, err
	}
	input.Name, input.Days = strings.TrimSpace(input.Name), cmp.Or(input.Days, defaultTokenDays)
	if length := utf8.RuneCountInString(input.Name); length == 0 || length > maxNameLength ||
		!utf8.ValidString(input.Name) || strings.ContainsFunc(input.Name, unicode.IsControl) {
		return api.NewToken{}, invalid("name", "a token needs a name of up to %d characters on one line", maxNameLength)
	}
	if input.Days < 1 || input.Days > maxTokenDays {
		return api.NewToken{}, invalid("days", "a token is valid for 1 to %d days", maxTokenDays)
	}
	secret, hash := auth.NewToken()
	return inTx(ctx, s.store, func(tx *store.Store) (api.NewToken, error) {
		var err error
		if input.Access, err = grantable(ctx, tx, input.Access); err != nil {
			return api.NewToken{}, err
		}
		maker, _ := auth.From(ctx)
		if maker.Everywhere(auth.Admin) {
			maker.Token = nil // Only their tokens may make a successor that outlives them.
		}
		token, err := tx.AddToken(ctx, input, hash, maker.Actor)
		if err != nil {
			return api.NewToken{}, err
		}
		return api.NewToken{Token: token, Secret: secret}, createToken.audit(ctx, tx, token.Name, store.Details{Token: token.ID, Access: token.Access})
	})
}

// grantable checks the roles asked for a token: its maker must be an admin wherever it has one.
// Without any, it is an admin's in just those places.
func grantable(ctx context.Context, st *store.Store, asked api.Access) (granted api.Access, err error) {
	if asked.Role == "" && len(asked.Connections) == 0 {
		asked = api.Access{Role: auth.Admin}
		if !accessOf(ctx).Everywhere(auth.Admin) {
			asked = api.Access{}
			for _, connection := range accessOf(ctx).Where(auth.Admin) {
				asked.Grant(auth.Admin, connection)
			}
		}
	}
	if asked.Role != "" {
		if err := cmp.Or(checkRole("role", asked.Role), createToken.authorise(ctx)); err != nil {
			return granted, err
		}
		granted.Role = asked.Role
	}
	for _, connection := range slices.Sorted(maps.Keys(asked.Connections)) {
		if err := cmp.Or(checkRole("connections", asked.Connections[connection]), createToken.on(ctx, connection)); err != nil {
			return granted, err
		}
		if _, err := st.Connection(ctx, connection); errors.Is(err, store.ErrNotFound) {
			return granted, invalid("connections", "%s", err)
		} else if err != nil {
			return granted, err
		}
		granted.Grant(asked.Connections[connection], connection)
	}
	return granted, nil
}

func checkRole(field string, role api.Role) error {
	if !slices.Contains(api.Roles, role) {
		return invalid(field, "a role is viewer, operator, editor or admin, not %.40q", role)
	}
	return nil
}

// Caller returns who is calling, with their roles.
func (s *Service) Caller(ctx context.Context) (api.Caller, error) {
	if err := readCaller.somewhere(ctx); err != nil {
		return api.Caller{}, err
	}
	return api.Caller{Name: caller(ctx), Access: accessOf(ctx)}, nil
}

// RevokeToken ends a token and the sessions that were opened with it.
func (s *Service) RevokeToken(ctx context.Context, id int64) error {
	if err := revokeToken.somewhere(ctx); err != nil {
		return err
	}
	return s.store.InTx(ctx, func(tx *store.Store) error {
		token, err := tx.Within(accessOf(ctx).Where(revokeToken.needs)).RevokeToken(ctx, id)
		if err != nil {
			return err
		}
		return revokeToken.audit(ctx, tx, token.Name, store.Details{Token: token.ID})
	})
}
