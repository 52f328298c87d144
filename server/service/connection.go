package service

import (
	"context"
	"errors"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

// Connections lists connections by name.
func (s *Service) Connections(ctx context.Context, paging api.Paging) (api.Page[api.Connection], error) {
	if err := readConnections.somewhere(ctx); err != nil {
		return api.Page[api.Connection]{}, err
	}
	return s.within(ctx, readConnections).Connections(ctx, paging)
}

// Connection returns one connection.
func (s *Service) Connection(ctx context.Context, name string) (api.Connection, error) {
	if err := readConnections.on(ctx, name); err != nil {
		return api.Connection{}, err
	}
	return s.store.Connection(ctx, name)
}

// SaveConnection adds a connection, or changes the revision that the input names.
func (s *Service) SaveConnection(ctx context.Context, name string, input api.ConnectionInput) (api.Connection, error) {
	if err := saveConnection.on(ctx, name); err != nil {
		return api.Connection{}, err
	}
	if err := checkName(name); err != nil {
		return api.Connection{}, err
	}
	return inTx(ctx, s.store, func(tx *store.Store) (api.Connection, error) {
		d, err := s.draftConnection(ctx, tx, name, input)
		if err != nil {
			return api.Connection{}, err
		}
		d.Revision = input.Revision
		saved, err := d.save(ctx, tx)
		if err != nil {
			return api.Connection{}, withEdits(ctx, tx, connectionKind, name, input.Revision, err)
		}
		return saved, s.checkTogether(ctx, tx)
	})
}

// DeleteConnection removes a connection that no pipeline uses.
func (s *Service) DeleteConnection(ctx context.Context, name string) error {
	if err := deleteConnection.on(ctx, name); err != nil {
		return err
	}
	connection, err := s.store.Connection(ctx, name)
	if err != nil {
		return err
	}
	lost := store.Details{Differences: differences(specOf(connection), api.ConnectionSpec{})}
	return s.recorded(ctx, deleteConnection, name, lost, func(tx *store.Store) error {
		if err := tx.DeleteConnection(ctx, name); err != nil {
			return err
		}
		if err := tx.ForgetGrants(ctx, name); err != nil {
			return err
		}
		return s.checkTogether(ctx, tx)
	})
}

// ResumeConnection allows the use of a connection that a refused logon has paused.
func (s *Service) ResumeConnection(ctx context.Context, name string) error {
	return s.changeConnection(ctx, resumeConnection, name, func(tx *store.Store) error { return tx.ResumeConnection(ctx, name) })
}

// TestConnection tries a saved connection step by step. A paused one is not tried.
func (s *Service) TestConnection(ctx context.Context, name string) (api.ConnectionTest, error) {
	if err := testConnection.on(ctx, name); err != nil {
		return api.ConnectionTest{}, err
	}
	if err := testConnection.audit(ctx, s.store, name, store.Details{}); err != nil {
		return api.ConnectionTest{}, err
	}
	return s.testSaved(ctx, name)
}

func (s *Service) testSaved(ctx context.Context, name string) (api.ConnectionTest, error) {
	var checks []api.Check
	_, err := ask(ctx, s, name, func(ctx context.Context, link *connector.Link) (struct{}, error) {
		checks = testLink(ctx, link)
		return struct{}{}, nil
	})
	if checks == nil && errors.Is(err, store.ErrConflict) {
		checks = []api.Check{{Name: "Logon", Result: api.Failed, Detail: err.Error(),
			Advice: "Correct the password, or resume the connection once the user is unlocked."}}
	}
	if checks == nil {
		return api.ConnectionTest{}, err
	}
	return outcome(checks), nil
}

// TrySettings tries a connection's settings without saving them. If the connection exists, its
// secrets are used as they would be in saving.
func (s *Service) TrySettings(ctx context.Context, name string, input api.ConnectionInput) (api.ConnectionTest, error) {
	if err := trySettings.on(ctx, name); err != nil {
		return api.ConnectionTest{}, err
	}
	d, err := s.draftConnection(ctx, s.store, name, input)
	if err != nil {
		return api.ConnectionTest{}, err
	}
	if err := trySettings.audit(ctx, s.store, name, store.Details{URL: d.URL}); err != nil {
		return api.ConnectionTest{}, err
	}
	// The saved logon stays under its pause, or each try would count towards locking the user.
	if !d.newLogon && (d.paused || len(d.differences) == 0) {
		return s.testSaved(ctx, name)
	}
	link, err := s.registry.Open(d.secrets.Settings(d.Connection), s.queue.Host())
	if err != nil {
		return api.ConnectionTest{}, err
	}
	defer link.Close()
	ctx, cancel := forPerson(ctx)
	defer cancel()
	return outcome(testLink(ctx, link)), nil
}

// testLink also tries the masking rules of a connection that works.
func testLink(ctx context.Context, link *connector.Link) []api.Check {
	checks := link.Test(ctx)
	if link.Masking != nil && outcome(checks).Passed {
		checks = append(checks, link.Masking.Test(ctx, link)...)
	}
	return checks
}

func outcome(checks []api.Check) api.ConnectionTest {
	failed := slices.ContainsFunc(checks, func(check api.Check) bool { return check.Result == api.Failed })
	return api.ConnectionTest{Passed: !failed, Checks: checks}
}
