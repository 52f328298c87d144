package server

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/spile-hq/spile/server/store"
)

// RotateKey is [store.Store.RotateKey] on the database and with the master keys of a server that
// has these settings. It is no action of the service: whoever holds the keys and the database needs no role.
func RotateKey(ctx context.Context, config Config) (store.Rotation, error) {
	s := &Server{config: config, log: cmp.Or(config.Log, slog.Default())}
	defer s.Close()
	if err := s.openStore(ctx); err != nil {
		return store.Rotation{}, err
	}
	return s.store.RotateKey(ctx, store.Actor{Name: "spile rotate-key"}, false)
}
