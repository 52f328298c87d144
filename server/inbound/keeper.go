package inbound

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/sap/native/registered"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/store"
)

const (
	// lookEvery is how often connections are checked for changes.
	lookEvery = 500 * time.Millisecond
	// A process renews what it has reported well before that stops counting.
	reportHolds, renewEvery = 30 * time.Second, 10 * time.Second
	storePatience           = 5 * time.Second
)

// wish is what one version of a connection asks for: a registration, or nothing.
type wish struct {
	store.NamedVersion
	config registered.Config
	// problem is why the wish cannot be met.
	problem error
}

func (w wish) sameProgram(other wish) bool {
	return w.config.ProgramID == other.config.ProgramID && w.config.Gateway == other.config.Gateway && w.config.Route.String() == other.config.Route.String()
}

// holder keeps one wish.
type holder struct {
	wish
	stop func()

	mu    sync.Mutex
	state api.RegisteredProcess
}

// keeper makes a process's registrations follow the connections.
type keeper struct {
	*Inbound
	instance string
	wishes   map[store.Version]wish
	holders  map[int64]*holder
	reported map[store.Version]api.RegisteredProcess
	renewAt  time.Time
}

// KeepRegistered holds the program id of every connection that names one, until ctx ends.
// It then unregisters them.
func (in *Inbound) KeepRegistered(ctx context.Context) {
	k := &keeper{Inbound: in, instance: rand.Text(), holders: map[int64]*holder{}}
	for failing := false; ctx.Err() == nil; {
		err := errors.Join(k.follow(ctx), k.report(ctx))
		if err != nil && !failing && ctx.Err() == nil {
			in.config.Log.Warn("Cannot look for connections to register; the present registrations stay", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(lookEvery):
		}
	}
	for _, h := range k.holders {
		h.stop()
	}
	clear(k.holders)
	// What cannot be withdrawn expires.
	_ = k.report(ctx)
}

// wanted returns the wishes that ask for something, by connection.
func (k *keeper) wanted(ctx context.Context) (map[int64]wish, error) {
	connections, err := k.config.Store.VersionsOf(ctx, sapsystem.Name)
	if err != nil {
		return nil, err
	}
	known, wanted := map[store.Version]wish{}, map[int64]wish{}
	var earlier []wish
	for _, connection := range connections {
		w, ok := k.wishes[connection.Version]
		if !ok {
			stored, err := k.config.Store.SealedConnection(ctx, connection.Name)
			if errors.Is(err, store.ErrNotFound) {
				continue
			} else if err != nil {
				return nil, err
			}
			w.NamedVersion = store.NamedVersion{Name: stored.Name, Version: stored.Version}
			w.config, w.problem = k.registrationOf(stored)
		}
		if known[w.Version] = w; w.problem == nil && w.config.ProgramID == "" {
			continue
		}
		if i := slices.IndexFunc(earlier, w.sameProgram); i >= 0 && w.problem == nil {
			w.problem = fmt.Errorf("connection %s has the same program id and gateway, and each would get calls meant for the other", earlier[i].Name)
		}
		wanted[w.ID], earlier = w, append(earlier, w)
	}
	k.wishes = known
	return wanted, nil
}

// registrationOf opens a paused connection too: registering takes no logon, and so locks no user.
func (k *keeper) registrationOf(stored store.SealedConnection) (registered.Config, error) {
	secrets, err := stored.Open()
	if err != nil {
		return registered.Config{}, err
	}
	link, err := k.config.Registry.Open(secrets.Settings(stored.Connection), k.config.Queue.Host())
	if err != nil {
		return registered.Config{}, err
	}
	defer link.Close()
	if system, ok := link.System.(*sapsystem.System); ok {
		return system.Registration(), nil
	}
	return registered.Config{}, nil
}

func (k *keeper) follow(ctx context.Context) error {
	wanted, err := k.wanted(ctx)
	if err != nil {
		return err
	}
	for id, h := range k.holders {
		// An edit that leaves the registration alone must not interrupt it.
		if w, ok := wanted[id]; ok && w.sameProgram(h.wish) && slices.Equal(w.config.Route, h.config.Route) && textOf(w.problem) == textOf(h.problem) {
			h.Version = w.Version
			continue
		}
		h.stop()
		delete(k.holders, id)
	}
	for id, w := range wanted {
		if k.holders[id] == nil {
			k.holders[id] = k.hold(ctx, w)
		}
	}
	return nil
}

func textOf(problem error) string {
	if problem == nil {
		return ""
	}
	return problem.Error()
}

func (k *keeper) hold(ctx context.Context, w wish) *holder {
	h := &holder{wish: w, stop: func() {}, state: api.RegisteredProcess{Process: k.config.Queue.Process()}}
	if w.problem != nil {
		h.note(w.problem)
		return h
	}
	log := k.config.Log.With("connection", w.Name, "program_id", w.config.ProgramID)
	w.config.Report = func(problem error) {
		if changed := h.note(problem); changed && problem == nil {
			log.Info("Registered at the gateway")
		} else if changed {
			log.Warn("Not registered at the gateway; Spile keeps trying", "error", problem)
		}
	}
	// The gateway does not say who calls, so every call is the connection's.
	principal := auth.Principal{Actor: store.Actor{Name: "gateway of " + w.Name}, Access: api.Access{Role: auth.Operator}}
	ctx, cancel := context.WithCancel(ctx)
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := registered.Serve(ctx, w.config, k.dispatcher(w.Name, principal, newLimit())); err != nil {
			w.config.Report(err)
		}
	})
	h.stop = func() {
		cancel()
		serving.Wait()
	}
	return h
}

// note records an outcome, and reports whether it is the first or the opposite of the last.
func (h *holder) note(problem error) (changed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if changed = h.state.Since.IsZero() || (h.state.Problem == "") != (problem == nil); changed {
		h.state.Since = time.Now()
	}
	h.state.Problem = textOf(problem)
	return changed
}

// report tells the other processes how this one stands.
func (k *keeper) report(ctx context.Context) error {
	states := map[store.Version]api.RegisteredProcess{}
	for _, h := range k.holders {
		h.mu.Lock()
		if !h.state.Since.IsZero() {
			states[h.Version] = h.state
		}
		h.mu.Unlock()
	}
	if maps.Equal(states, k.reported) && (len(states) == 0 || time.Now().Before(k.renewAt)) {
		return nil
	}
	// It is not cut short by a shutdown, which must know what there is to withdraw.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storePatience)
	defer cancel()
	if err := k.config.Store.ReportRegistrations(ctx, k.instance, states, reportHolds); err != nil {
		return err
	}
	k.reported, k.renewAt = states, time.Now().Add(renewEvery)
	return nil
}
