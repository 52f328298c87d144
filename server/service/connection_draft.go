package service

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/masking"
	"github.com/spile-hq/spile/server/store"
)

const maxDescriptionLength = 500

// connectionDraft is checked settings, joined with the stored secrets that they may keep.
type connectionDraft struct {
	// Connection has the stored one's revision, or 0 if there is none.
	api.Connection
	secrets     store.Secrets
	differences []api.Difference
	paused      bool
	// newLogon means that the address or a secret is not the stored one.
	newLogon bool
	// file is nil unless the change comes from one.
	file *store.AppliedFile
}

func (s *Service) draftConnection(ctx context.Context, st *store.Store, name string, input api.ConnectionInput) (*connectionDraft, error) {
	if err := saveConnection.on(ctx, name); err != nil {
		return nil, err
	}
	kind, err := s.registry.SystemFor(input.URL)
	if err != nil {
		return nil, at("url", err)
	}
	d, err := splitSecrets(kind, name, input.ConnectionSpec)
	if err != nil {
		return nil, err
	}
	if d.Blackouts, err = checkedBlackouts(input.Blackouts); err != nil {
		return nil, err
	}
	if d.Masking, err = masking.Tidy(input.Masking); err != nil {
		return nil, at("masking", err)
	}
	stored, err := st.SealedConnection(ctx, name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if err := checkReach(ctx, kind, stored.Connection, d.Connection); err != nil {
		return nil, err
	}
	d.Revision, d.paused = stored.Revision, stored.Paused != ""
	d.differences = differences(specOf(stored.Connection), specOf(d.Connection))
	d.newLogon = addressOf(kind, stored.Connection) != addressOf(kind, d.Connection)
	if err := d.keepSecrets(stored, input.Forget); err != nil {
		return nil, err
	}
	link, err := s.registry.Open(d.secrets.Settings(d.Connection), s.queue.Host())
	if err != nil {
		return nil, err
	}
	return d, link.Close()
}

// splitSecrets parts what may be shown from what may not.
func splitSecrets(kind *connector.SystemKind, name string, spec api.ConnectionSpec) (*connectionDraft, error) {
	d := &connectionDraft{secrets: store.Secrets{}, Connection: api.Connection{
		Name: name, System: kind.Name, URL: strings.TrimSpace(spec.URL),
		Description: strings.TrimSpace(spec.Description), Options: withoutEmpty(spec.Options),
	}}
	switch {
	case !utf8.ValidString(d.URL) || strings.ContainsFunc(d.URL, unicode.IsControl):
		return nil, invalid("url", "the URL is malformed; it should look like %s", kind.Example)
	case utf8.RuneCountInString(d.Description) > maxDescriptionLength:
		return nil, invalid("description", "a description has at most %d characters", maxDescriptionLength)
	case d.Options[api.PasswordSecret] != "":
		return nil, invalid("options.password", "the password is not an option; give it beside the URL")
	case spec.Password != "" && !kind.HasPassword:
		return nil, invalid("password", "%s connections take no password", kind.Title)
	case spec.Password != "":
		d.secrets[api.PasswordSecret] = spec.Password
	}
	for _, option := range kind.Options {
		if value, given := d.Options[option.Name]; given && option.Secret {
			d.secrets[option.Name] = value
			delete(d.Options, option.Name)
		}
	}
	return d, nil
}

// keepSecrets carries over the stored secrets that are neither given nor forgotten, but never to
// another address: whoever may edit a connection must not be able to have them sent elsewhere.
func (d *connectionDraft) keepSecrets(stored store.SealedConnection, forget []string) error {
	// Secrets that no longer open, as after the loss of the master key, can still be replaced.
	old, unreadable := stored.Open()
	for _, name := range stored.Secrets {
		_, given := d.secrets[name]
		switch {
		case given || slices.Contains(forget, name):
		case d.newLogon:
			return invalid(secretField(name), "the address has changed, so the %s must be given again", name)
		case unreadable != nil:
			return unreadable
		default:
			d.secrets[name] = old[name]
		}
	}
	names := slices.AppendSeq(slices.Clone(stored.Secrets), maps.Keys(d.secrets))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if unreadable == nil && old[name] == d.secrets[name] {
			continue
		}
		difference := api.Difference{Field: secretField(name)}
		if slices.Contains(stored.Secrets, name) {
			difference.Before = "(secret)"
		}
		if d.secrets[name] != "" {
			difference.After = "(new secret)"
		}
		d.differences, d.newLogon = append(d.differences, difference), true
	}
	return nil
}

func secretField(name string) string {
	if name == api.PasswordSecret {
		return name
	}
	return "options." + name
}

// addressOf says where a connection's secrets go, and as whose.
func addressOf(kind *connector.SystemKind, c api.Connection) string {
	base, rawQuery, _ := strings.Cut(c.URL, "?")
	query, _ := url.ParseQuery(rawQuery) // Opening the connection refuses a malformed one.
	address := url.Values{}
	for _, option := range kind.Options {
		if value := cmp.Or(query.Get(option.Name), c.Options[option.Name], option.Default); option.Address {
			address.Set(option.Name, value)
		}
	}
	return base + "?" + address.Encode()
}

// save lifts a pause only for a new logon, so that applying the same file again and again cannot
// lock the user.
func (d *connectionDraft) save(ctx context.Context, tx *store.Store) (api.Connection, error) {
	if _, err := tx.SaveConnection(ctx, d.Connection, d.secrets); err != nil {
		return api.Connection{}, err
	}
	if d.paused && d.newLogon {
		if err := tx.ResumeConnection(ctx, d.Name); err != nil {
			return api.Connection{}, err
		}
	}
	if err := saveConnection.audit(ctx, tx, d.Name, store.Details{Differences: d.differences, Applied: d.file}); err != nil {
		return api.Connection{}, err
	}
	return tx.Connection(ctx, d.Name)
}

func specOf(c api.Connection) api.ConnectionSpec {
	return api.ConnectionSpec{URL: c.URL, Description: c.Description, Options: c.Options, Blackouts: c.Blackouts, Masking: c.Masking}
}

// withoutEmpty drops the options that a form sends though nobody filled them in.
func withoutEmpty(options api.Options) api.Options {
	kept := maps.Clone(options)
	maps.DeleteFunc(kept, func(_, value string) bool { return value == "" })
	return kept
}
