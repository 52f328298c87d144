package server

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/server/store"
)

// openAuth lets single sign-on do without a public URL only on loopback, where there is just one.
func (s *Server) openAuth() (err error) {
	config := s.config.Auth
	if config.OIDC.Issuer != "" && config.PublicURL == "" && s.config.Role != Worker {
		if !s.address().IP.IsLoopback() {
			return errors.New("--oidc-issuer needs --public-url, to which the provider sends people back")
		}
		config.PublicURL = s.URL()
	}
	s.auth, err = auth.New(s.store, config, s.log)
	return err
}

// prepare presets the admin token, and gives an empty installation somewhere to extract to.
func (s *Server) prepare(ctx context.Context) error {
	if s.config.Role == Worker {
		return nil
	}
	if s.config.AdminToken != "" {
		if err := s.auth.Preset(ctx, s.config.AdminToken); err != nil {
			return err
		}
	}
	existing, err := s.store.Connections(ctx, api.Paging{Limit: 1})
	if err != nil || len(existing.Items) > 0 {
		return err
	}
	files := api.ConnectionSpec{URL: service.FilesURL, Description: "The server's own folder"}
	_, err = s.service.SaveConnection(auth.AsSpile(ctx), service.FilesConnection, api.ConnectionInput{ConnectionSpec: files})
	if errors.Is(err, store.ErrConflict) {
		return nil // Another process is starting too.
	}
	return err
}

// SignInLink returns a link that signs the admin in once.
func (s *Server) SignInLink(ctx context.Context) (string, error) {
	code, err := s.auth.NewCode(ctx)
	return cmp.Or(s.auth.PublicURL(), s.URL()) + auth.SignInPath + "?code=" + code, err
}

// TokenFile returns where [Server.LocalToken] keeps its token.
func (s *Server) TokenFile() string { return filepath.Join(s.config.DataDir, "admin-token") }

// LocalToken returns the API token in the data folder. If that holds no valid one, it makes one:
// always if insist is set, and otherwise only if nobody could get in. Else it returns nothing.
func (s *Server) LocalToken(ctx context.Context, insist bool) (string, error) {
	kept, err := os.ReadFile(s.TokenFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if _, err := s.auth.Holder(ctx, string(kept)); !errors.Is(err, auth.ErrRefused) {
		return strings.TrimSpace(string(kept)), err
	}
	if others, err := s.store.HasUsableToken(ctx); err != nil || others && !insist {
		return "", err
	}
	if err := os.MkdirAll(s.config.DataDir, 0o700); err != nil {
		return "", err
	}
	token, err := s.service.CreateToken(auth.AsSpile(ctx), api.TokenInput{Name: auth.AdminName})
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(s.TokenFile(), []byte(token.Secret+"\n"), 0o600); err != nil {
		// A token that nobody knows would keep the next start from making one.
		return "", errors.Join(err, s.service.RevokeToken(auth.AsSpile(ctx), token.ID))
	}
	return token.Secret, nil
}
