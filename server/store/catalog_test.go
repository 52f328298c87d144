package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

func entry(name, description string, folders ...string) connector.Entry {
	e := connector.Entry{Object: connector.Object{Kind: "dso", Name: name}, Description: description}
	for _, folder := range folders {
		e.Path = append(e.Path, connector.Folder{Name: folder, Description: "Area " + folder})
	}
	return e
}

func listing(end error, entries ...connector.Entry) func(func(connector.Entry) error) error {
	return func(yield func(connector.Entry) error) error {
		for _, e := range entries {
			if err := yield(e); err != nil {
				return err
			}
		}
		return end
	}
}

func withCatalog(t *testing.T, entries ...connector.Entry) (*store.Store, store.Refresh) {
	t.Helper()
	s := withPipelines(t)
	due, err := s.TakeDueRefreshes(t.Context(), time.Minute)
	require.NoError(t, err)
	require.NoError(t, s.SetKinds(t.Context(), due[0], []api.KindCount{{Kind: "dso", Title: "DSOs"}}))
	require.NoError(t, s.ReplaceEntries(t.Context(), due[0], "dso", listing(nil, entries...)))
	return s, due[0]
}

// search follows pages of one entry, so that every result also tries the cursor.
func search(t *testing.T, s *store.Store, query api.CatalogQuery) (names []string) {
	t.Helper()
	for query.Limit = 1; ; {
		page, err := s.Search(t.Context(), query)
		require.NoError(t, err)
		for _, found := range page.Items {
			names = append(names, found.Name)
		}
		if query.Cursor = page.Next; page.Next == "" {
			return names
		}
	}
}

func TestSearchFindsWordsInNamesAndDescriptions(t *testing.T) {
	t.Parallel()
	s, _ := withCatalog(t, entry("ZSALES", "Aufträge", "SD", "ORDERS"), entry("SALES_2", "", "SD"), entry("SALES", "100% \x00 plan"),
		entry("SALESX2", ""), entry("AR", "Open sales items", "FI"), entry("AR", "Open sales items", "FI"))
	for text, want := range map[string][]string{
		"":            {"AR", "SALES", "SALES_2", "SALESX2", "ZSALES"},
		" Sales ":     {"SALES", "SALES_2", "SALESX2", "AR", "ZSALES"},
		"items open":  {"AR"},
		"AUFTRÄGE":    {"ZSALES"},
		"s_2":         {"SALES_2"},
		"Ä":           {"ZSALES"},
		"äg r":        {"ZSALES"},
		"0% pl":       {"SALES"},
		"*s_":         {"SALES_2"},
		"*ale":        {"SALES", "SALES_2", "SALESX2", "ZSALES", "AR"},
		"%":           {"SALES"},
		"z*s":         {"ZSALES"},
		`'; -- \`:     nil,
		"\xff\x00odd": nil,
	} {
		require.Equal(t, want, search(t, s, api.CatalogQuery{Text: text}), text)
	}
	require.Equal(t, []string{"SALES_2", "ZSALES"}, search(t, s, api.CatalogQuery{Connection: "bw", Kind: "dso", Folder: "SD"}))

	folders, err := s.Folders(t.Context(), "bw", "dso")
	require.NoError(t, err)
	require.Equal(t, []api.Folder{
		{Name: "FI", Description: "Area FI", Count: 1},
		{Name: "ORDERS", Description: "Area ORDERS", Parent: "SD", Count: 1},
		{Name: "SD", Description: "Area SD", Count: 2},
	}, folders)
	_, err = s.Search(t.Context(), api.CatalogQuery{Paging: api.Paging{Cursor: "nonsense"}})
	require.ErrorContains(t, err, "cursor")
}

func TestSearchFindsMatchesThatLieFarApart(t *testing.T) {
	t.Parallel()
	s, _ := withCatalog(t, entry("A1", "Öl und Gas"), entry("A2", "Heizöl, Gas"), entry("Z1", "Gasöl"), entry("Z2", "gas, öl"))
	_, err := s.Pool().Exec(t.Context(), `
		INSERT INTO catalog_entries SELECT connection_id, kind, 'M' || n, 'm' || n, 'm', '', ''
		FROM catalog_kinds, generate_series(1, 21000) n`)
	require.NoError(t, err)
	for _, text := range []string{"gas", "öl", "ö", "as öl"} {
		require.Equal(t, []string{"A1", "A2", "Z1", "Z2"}, search(t, s, api.CatalogQuery{Text: text}), text)
	}
}

func TestOnlyACompleteListReplacesTheEntries(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s, refresh := withCatalog(t, entry("A", "old"), entry("B", "kept"), entry("C", "gone"))
	dropped := errors.New("dropped")
	require.ErrorIs(t, s.ReplaceEntries(ctx, refresh, "dso", listing(dropped, entry("D", ""))), dropped)
	require.Equal(t, []string{"A", "B", "C"}, search(t, s, api.CatalogQuery{}))

	require.NoError(t, s.ReplaceEntries(ctx, refresh, "dso", listing(nil, entry("A", "new"), entry("B", "kept"))))
	require.Equal(t, []string{"A", "B"}, search(t, s, api.CatalogQuery{}))
	require.Equal(t, []string{"A"}, search(t, s, api.CatalogQuery{Text: "new"}))
	catalog, err := s.Catalog(ctx, "bw")
	require.NoError(t, err)
	require.Equal(t, []api.KindCount{{Kind: "dso", Title: "DSOs", Count: 2}}, catalog.Counts)

	connection, err := s.Connection(ctx, "bw")
	require.NoError(t, err)
	_, err = s.SaveConnection(ctx, connection, nil)
	require.NoError(t, err)
	require.ErrorIs(t, s.ReplaceEntries(ctx, refresh, "dso", listing(nil)), store.ErrSuperseded)
}
