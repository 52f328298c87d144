package service

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

// Overview returns the state of the whole installation. It calls no system.
func (s *Service) Overview(ctx context.Context) (api.Overview, error) {
	if err := readOverview.somewhere(ctx); err != nil {
		return api.Overview{}, err
	}
	overview, err := s.within(ctx, readOverview).Activity(ctx)
	if err != nil {
		return api.Overview{}, err
	}
	if overview.Systems, err = s.Systems(ctx); err != nil {
		return api.Overview{}, err
	}
	return shownOverview(ctx, overview), nil
}

// Systems returns the part of the overview that lists the connections with their catalogues.
func (s *Service) Systems(ctx context.Context) ([]api.SystemState, error) {
	if err := readOverview.somewhere(ctx); err != nil {
		return nil, err
	}
	connections, err := allConnections(ctx, s.within(ctx, readOverview))
	if err != nil {
		return nil, err
	}
	catalogs, err := s.within(ctx, readOverview).Catalogs(ctx)
	if err != nil {
		return nil, err
	}
	systems := []api.SystemState{}
	for _, connection := range connections {
		state := api.SystemState{Connection: connection}
		if (api.SystemKind{Sources: sourcesOf(s.registry, connection.System), Sinks: sinksOf(s.registry, connection.System)}).HasCatalog() {
			i := slices.IndexFunc(catalogs, func(c api.Catalog) bool { return c.Connection == connection.Name })
			if i < 0 {
				continue // It has just been deleted.
			}
			state.Catalog = &catalogs[i]
		}
		systems = append(systems, state)
	}
	return systems, nil
}

// Catalog returns the state of the index of a connection's objects.
func (s *Service) Catalog(ctx context.Context, connection string) (api.Catalog, error) {
	if err := readCatalog.on(ctx, connection); err != nil {
		return api.Catalog{}, err
	}
	return s.store.Catalog(ctx, connection)
}

// Folders returns the tree of a connection's catalogue, for one kind of object or, if empty, all.
func (s *Service) Folders(ctx context.Context, connection, kind string) ([]api.Folder, error) {
	if err := readCatalog.on(ctx, connection); err != nil {
		return nil, err
	}
	return s.store.Folders(ctx, connection, kind)
}

// Search finds objects in the index. It calls no system.
func (s *Service) Search(ctx context.Context, query api.CatalogQuery) (api.Page[api.Entry], error) {
	if err := readCatalog.narrowedTo(ctx, query.Connection); err != nil {
		return api.Page[api.Entry]{}, err
	}
	return s.within(ctx, readCatalog).Search(ctx, query)
}

// RefreshCatalog has a connection's catalogue read again in the background.
func (s *Service) RefreshCatalog(ctx context.Context, connection string) error {
	return s.changeConnection(ctx, refreshCatalog, connection, func(tx *store.Store) error { return s.queue.RefreshCatalog(ctx, tx, connection) })
}
