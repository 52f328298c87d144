package odata

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/odata"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// maxDescribed is the most services whose $metadata a listing reads. SAP takes seconds to build each
// document, and an S/4HANA system can have thousands.
const maxDescribed = 200

// Matcher returns the test for a pattern in which * is any run, in any letter case. Empty matches all.
func Matcher(pattern string) func(name string) bool {
	expression, err := connector.Pattern(strings.ToValidUTF8(strings.TrimSpace(pattern), "\uFFFD"))
	return func(name string) bool { return err == nil && expression.MatchString(name) }
}

// List yields the sets whose path, own name or service matches a pattern. A pattern that holds a
// service's path needs no catalogue.
func (s *Services) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	pattern = strings.TrimSpace(pattern)
	entries, err := s.entries(ctx, pattern)
	if err != nil {
		return s.System.Explain(err)
	}
	for _, entry := range entries {
		if err := yield(entry); err != nil {
			return err
		}
	}
	return nil
}

func (s *Services) entries(ctx context.Context, pattern string) ([]connector.Entry, error) {
	whole := strings.TrimRight(strings.TrimSuffix(pattern, "$metadata"), "/")
	if !strings.HasPrefix(whole, "/") || strings.Contains(path.Dir(whole), "*") {
		return s.fromCatalog(ctx, pattern)
	}
	entries, err := s.describe(ctx, odata.Listing{Path: whole})
	if !isMiss(err) {
		return entries, err
	}
	entries, parentErr := s.describe(ctx, odata.Listing{Path: path.Dir(whole)})
	switch {
	case !isMiss(parentErr):
		return matching(entries, whole), parentErr
	case strings.Contains(whole, "*"):
		return s.fromCatalog(ctx, pattern)
	}
	return nil, err
}

// isMiss reports whether an error concerns one service and not the whole system.
func isMiss(err error) bool {
	return odata.IsRefusal(err) || rfc.KeyOf(err) == "" && (rfc.Is(err, rfc.Invalid) || rfc.Is(err, rfc.Protocol))
}

// Matches reports whether an entry's path, set, service or ODP passes a test.
func Matches(entry connector.Entry, test func(string) bool) bool {
	name := entry.Object.Name
	return slices.ContainsFunc([]string{name, path.Base(name), path.Base(path.Dir(name)), cmp.Or(odata.ProviderName(path.Base(name)), name)}, test)
}

func matching(entries []connector.Entry, pattern string) []connector.Entry {
	test := Matcher(pattern)
	return slices.DeleteFunc(entries, func(e connector.Entry) bool { return !Matches(e, test) })
}

func (s *Services) fromCatalog(ctx context.Context, pattern string) ([]connector.Entry, error) {
	listings, err := s.Client.Catalog(ctx, !s.odp)
	if odata.IsRefusal(err) {
		closed := connector.Explain(err, connector.InSource)
		closed.NotFound, closed.Advice = false, "SAP's catalogue service is closed to this user or not active. A service can still be listed and read by its path."
		return nil, closed
	} else if err != nil {
		return nil, err
	}
	listings = slices.DeleteFunc(listings, func(l odata.Listing) bool { return l.Sets != nil && len(matching(s.fromListing(l), pattern)) == 0 })
	found := make([][]connector.Entry, len(listings))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.System.MaxCalls())
	for i, listing := range listings {
		if len(listings) > maxDescribed && !s.odp {
			found[i] = s.fromListing(listing)
			continue
		}
		group.Go(func() (err error) {
			if found[i], err = s.describe(ctx, listing); isMiss(err) {
				return nil // The catalogue also lists services that are broken, or closed to this user.
			}
			return err
		})
	}
	err = group.Wait()
	return matching(slices.Concat(found...), pattern), err
}

// fromListing returns what the catalogue alone shows of a service: its sets, or else the service itself.
func (s *Services) fromListing(listing odata.Listing) (entries []connector.Entry) {
	entry := connector.Entry{
		Object: connector.Object{Kind: s.kind(), Name: listing.Path}, Description: listing.Description, Class: "Service", Path: folderOf(listing),
	}
	if listing.Sets == nil {
		return []connector.Entry{entry}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(listing.Sets))) {
		// In upper case an ordinary name can look like an ODP's, so only $metadata rules a plain set out.
		if !strings.HasPrefix(strings.ToUpper(name), strings.ToUpper(odata.HistoryPrefix)) && (!s.odp || odata.ProviderName(name) != "") {
			entry.Object.Name, entry.Class = listing.Path+"/"+name, classOf(listing.V4)
			entries = append(entries, entry)
		}
	}
	return entries
}

func (s *Services) describe(ctx context.Context, listing odata.Listing) (entries []connector.Entry, err error) {
	service, err := s.Client.Service(ctx, listing.Path)
	if err != nil {
		return nil, err
	}
	listing.V4 = service.V4
	for _, set := range s.sets(service) {
		entry := s.Entry(set)
		entry.Description, entry.Path = cmp.Or(entry.Description, listing.Description), folderOf(listing)
		entries = append(entries, entry)
	}
	return entries, nil
}
