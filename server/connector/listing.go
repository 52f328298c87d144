package connector

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
)

// Listing is a kind of object in a catalogue.
type Listing struct {
	Kind, Title string
	// List is as [Source.List].
	List func(ctx context.Context, pattern string, yield func(Entry) error) error
}

// Listings returns the kinds that can be read, and then those that can only be written and listed.
func (l *Link) Listings() []Listing {
	var listings []Listing
	for _, source := range l.Sources {
		listings = append(listings, Listing{source.Kind, source.Title, func(ctx context.Context, pattern string, yield func(Entry) error) error {
			return source.Source().List(ctx, pattern, yield)
		}})
	}
	for _, sink := range l.Sinks {
		if sink.List == nil || slices.ContainsFunc(listings, func(known Listing) bool { return known.Kind == sink.Kind }) {
			continue
		}
		listings = append(listings, Listing{sink.Kind, sink.Title, func(ctx context.Context, pattern string, yield func(Entry) error) error {
			matcher, err := Pattern(pattern)
			if err != nil {
				return err
			}
			return sink.List(ctx, l.System, func(entry Entry) error {
				if !matcher.MatchString(entry.Object.Name) {
					return nil
				}
				return yield(entry)
			})
		}})
	}
	return listings
}

// Listing returns one of [Link.Listings].
func (l *Link) Listing(kind string) (Listing, error) {
	var known []string
	for _, listing := range l.Listings() {
		if listing.Kind == kind {
			return listing, nil
		}
		known = append(known, listing.Kind)
	}
	return Listing{}, l.noSuchKind("list", kind, known)
}

// Pattern compiles the pattern of a listing, in which * is any run and letter case does not count. Empty matches all.
func Pattern(pattern string) (*regexp.Regexp, error) {
	matcher, err := regexp.Compile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(cmp.Or(pattern, "*")), `\*`, ".*") + "$")
	if err != nil {
		return nil, Invalid("the pattern: %w", err)
	}
	return matcher, nil
}
