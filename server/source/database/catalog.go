package database

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/connector"
)

// ownPrefix starts the names of the tables in which Spile's destinations keep their state.
const ownPrefix = "_spile_"

// Table is a table or view, by its exact name.
type Table struct {
	Schema, Name   string
	class, comment string
	inDefault      bool
}

func tableOf(row []string) Table {
	return Table{Schema: row[0], Name: row[1], class: row[2], comment: row[3], inDefault: row[4] == "1"}
}

// Detail is what a catalogue says about a column.
type Detail struct {
	Column, Comment string
	Key             bool
	// Length, if not 0, is the most characters of a text.
	Length int
}

// DetailsBy returns a Dialect.Details for a statement that takes a schema and a table. It selects
// each column's name, its comment, 1 if it is in the primary key, and its length or 0.
func DetailsBy(statement string) func(context.Context, Session, Table) ([]Detail, error) {
	return func(ctx context.Context, s Session, table Table) (details []Detail, err error) {
		rows, err := Rows(ctx, s, statement, table.Schema, table.Name)
		for _, row := range rows {
			length, _ := strconv.Atoi(row[3])
			details = append(details, Detail{Column: row[0], Comment: row[1], Key: row[2] == "1", Length: length})
		}
		return details, err
	}
}

func (s *source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	if s.kind == queryKind {
		// A query lives in its pipeline.
		return nil
	}
	matcher, err := connector.Pattern(pattern)
	if err != nil {
		return err
	}
	return s.within(ctx, defaultPatience, false, func(ctx context.Context, session Session, dog *watchdog) error {
		return session.Query(ctx, s.Tables+" ORDER BY 1, 2", nil, func(cells [][]byte) error {
			dog.hear()
			table := tableOf(texts(cells))
			name, prefixed := strings.CutPrefix(table.Name, s.Prefix)
			if !prefixed || name == "" || strings.HasPrefix(strings.ToLower(table.Name), ownPrefix) {
				return nil
			}
			entry := s.entryOf(table)
			if !matcher.MatchString(entry.Object.Name) && !matcher.MatchString(name) {
				return nil
			}
			return dog.excuse(func() error { return yield(entry) })
		})
	})
}

func (s *source) entryOf(table Table) connector.Entry {
	entry := connector.Entry{
		Object:      connector.Object{Kind: tableKind, Name: s.spellPart(strings.TrimPrefix(table.Name, s.Prefix))},
		Description: table.comment, Class: table.class,
	}
	if !s.OneSchema {
		entry.Object.Name = s.spellPart(table.Schema) + "." + entry.Object.Name
		entry.Path = []connector.Folder{{Name: table.Schema}}
	}
	return entry
}

// spellPart writes a part of a name so that it means just that.
func (d *Dialect) spellPart(part string) string {
	if strings.ContainsAny(part, `." `) || d.UpperCase && part != strings.ToUpper(part) {
		return QuoteWith(`"`, `"`)(part)
	}
	return part
}

const namePart = `("(?:[^"\pC]|"")+"|[^."\pC]+)`

var namePattern = regexp.MustCompile(`^(?:` + namePart + `\.)?` + namePart + `$`)

// part is a schema's or table's name as a person typed it.
type part struct {
	text string
	// loose means that another letter case will do where only one name fits.
	loose bool
}

func (d *Dialect) parsePart(typed string) part {
	switch {
	case strings.HasPrefix(typed, `"`):
		return part{text: strings.ReplaceAll(typed[1:len(typed)-1], `""`, `"`)}
	case d.UpperCase:
		return part{text: strings.ToUpper(typed)}
	}
	return part{text: typed, loose: true}
}

func (p part) fits(name string, loosely bool) bool {
	return p.text == name || loosely && p.loose && strings.EqualFold(p.text, name)
}

func (s *source) locateTable(ctx context.Context, session Session, typed string, r *relation) ([]Detail, error) {
	table, err := s.find(ctx, session, typed)
	if err != nil {
		return nil, err
	}
	r.Entry, r.from = s.entryOf(table), s.Quote(table.Schema)+"."+s.Quote(table.Name)
	return s.Details(ctx, session, table)
}

func (s *source) find(ctx context.Context, session Session, typed string) (Table, error) {
	parts := namePattern.FindStringSubmatch(typed)
	if parts == nil {
		return Table{}, connector.Invalid("%q is not a table: write name or schema.name, with double quotes around a part that holds a dot", typed)
	}
	schema, name := s.parsePart(parts[1]), s.parsePart(parts[2])
	name.text = s.Prefix + name.text
	rows, err := Rows(ctx, session, fmt.Sprintf("%s AND UPPER(%s) = UPPER(%s)", s.Tables, s.NameColumn, s.Placeholder(1)), name.text)
	if err != nil {
		return Table{}, err
	}
	for _, loosely := range []bool{false, true} {
		fitting := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool {
			table := tableOf(row)
			inSchema := schema.text == "" && table.inDefault || schema.fits(table.Schema, loosely)
			return !inSchema || !name.fits(table.Name, loosely)
		})
		if len(fitting) == 1 {
			return tableOf(fitting[0]), nil
		}
	}
	missing := &connector.Error{
		Origin: connector.InSettings, NotFound: true, Err: fmt.Errorf("there is no table or view %s that the user may read", typed),
		Advice: "Check the name, and that the user has the right SELECT on it.",
	}
	if len(rows) > 0 {
		missing.Advice = fmt.Sprintf("The catalogue has %s.", s.entryOf(tableOf(rows[0])).Object)
	} else if s.OneSchema && schema.text != "" {
		missing.Advice = "Only a query can read outside the connection's own schema."
	}
	return Table{}, missing
}

// IsView reports whether the catalogue classes it as a plain view.
func (t Table) IsView() bool { return t.class == "View" }
