package table

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// maxViewDepth bounds the views of views that are followed.
const maxViewDepth = 8

// changeLog matches the change log of a classic DataStore object, whose name does not tell of which.
var changeLog = regexp.MustCompile(`^/BI[C0]/B\d{10}$`)

// providers are the starts of the names of all objects that can have filled such a log, or an Open Hub destination.
var providers = []string{"dso:", "cube:", "infoobject:", "table:/BIC/", "table:/BI0/"}

// Trace implements connector.Tracer.
func (s *source) Trace(ctx context.Context, subject connector.Subject) (connector.Lineage, error) {
	_, table, err := s.find(ctx, subject.Object)
	if err != nil {
		return connector.Lineage{}, err
	}
	return s.Lineage(ctx, &Object{Table: table})
}

// Lineage returns where the fields of an object's table come from. aliases are the object's other names.
func (t *Tables) Lineage(ctx context.Context, object *Object, aliases ...string) (connector.Lineage, error) {
	lineage, err := t.lineage(ctx, object, 0)
	lineage.Aliases = append(lineage.Aliases, aliases...)
	return lineage, err
}

func (t *Tables) lineage(ctx context.Context, object *Object, depth int) (lineage connector.Lineage, err error) {
	table := object.Table
	lineage.Aliases = []string{kindName + ":" + table.Name}
	kind, name, owned := bw.OwnerOf(table.Name)
	if owned {
		lineage.Aliases = append(lineage.Aliases, bw.NamesOf(kind, name)...)
	}
	switch {
	case kind == "openhub" || changeLog.MatchString(table.Name):
		Copied(&lineage, table)
	case owned, object.Details != nil:
		// BW's own views keep the names of their tables' fields, and an assembled object has no table.
	case bw.IsGenerated(table.Name):
		lineage.Unknown = "BW generated " + table.Name + ", and its name does not tell for which object"
	case table.IsView():
		err = t.traceView(ctx, table, &lineage, depth)
	}
	if err != nil {
		return lineage, err
	}
	return lineage, t.addInfoObjects(ctx, object, &lineage)
}

// Copied notes that BW fills a table from an object that it does not name, under the same field names.
func Copied(lineage *connector.Lineage, table *readtable.Table) {
	for _, field := range table.Fields {
		for _, start := range providers {
			lineage.Add(field.Name, connector.Place{Object: start, Field: field.Name, Guess: true})
		}
	}
}

// addInfoObjects includes the characteristic that another refers to, since both hold the same values.
func (t *Tables) addInfoObjects(ctx context.Context, object *Object, lineage *connector.Lineage) error {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.parallel)
	for i, field := range object.Table.Fields {
		names := bw.InfoObjectsIn(&object.Table.Fields[i])
		if known := object.Details[field.Name].InfoObject; known != "" && !slices.Contains(names, known) {
			names = append(names, known)
		}
		for _, name := range names {
			group.Go(func() error {
				found, err := t.catalog.InfoObject(ctx, name)
				mu.Lock()
				defer mu.Unlock()
				lineage.Add(field.Name, connector.Place{Object: "infoobject:" + name})
				if found != nil && found.Basic != "" {
					lineage.Add(field.Name, connector.Place{Object: "infoobject:" + found.Basic})
				}
				return err
			})
		}
	}
	return group.Wait()
}

// traceView follows each field of a dictionary view to the table that it selects from.
func (t *Tables) traceView(ctx context.Context, view *readtable.Table, lineage *connector.Lineage, depth int) error {
	unknown := func(why string) { lineage.Unknown = cmp.Or(lineage.Unknown, why) }
	if depth == maxViewDepth {
		unknown("its views are nested too deeply")
		return nil
	}
	cds := readtable.Lookup{Table: "DDLDEPENDENCY", Columns: []string{"DDLNAME"}, Where: readtable.Equal("OBJECTNAME", view.Name)}
	err := t.Reader.Rows(ctx, cds, func(values []string) error {
		lineage.Aliases = append(lineage.Aliases, kindName+":"+values[0])
		unknown(view.Name + " is a CDS view, which can compute fields and unite tables")
		return nil
	})
	if bw.IsDenied(err) {
		unknown("the SAP user may not read DDLDEPENDENCY, which tells a CDS view from a plain one")
	} else if readtable.Optional(err) != nil {
		return err
	}
	selected := map[string]connector.Place{}
	fields := readtable.Lookup{Table: "DD27S", Columns: []string{"VIEWFIELD", "TABNAME", "FIELDNAME"}, Where: readtable.Both(readtable.Equal("VIEWNAME", view.Name), active)}
	err = t.Reader.Rows(ctx, fields, func(values []string) error {
		selected[values[0]] = connector.Place{Object: strings.TrimSpace(values[1]), Field: values[2]}
		return nil
	})
	if bw.IsDenied(err) || readtable.IsNotFound(err) {
		unknown("the SAP user cannot read DD27S, which lists the fields of views")
	} else if err != nil {
		return err
	}
	tables, lineages := map[string]*readtable.Table{"": nil}, map[string]connector.Lineage{}
	for _, field := range view.Fields {
		from := selected[field.Name]
		if _, seen := tables[from.Object]; !seen {
			if tables[from.Object], err = t.Reader.Table(ctx, from.Object); err == nil {
				lineages[from.Object], err = t.lineage(ctx, &Object{Table: tables[from.Object]}, depth+1)
			}
			if err != nil && !readtable.IsNotFound(err) {
				return err
			}
		}
		if base := tables[from.Object]; base == nil || base.Field(from.Field) == nil {
			unknown("the dictionary names no table for the field " + field.Name + " of view " + view.Name)
			continue
		}
		below := lineages[from.Object]
		lineage.Add(field.Name, below.PlacesOf(from.Field)...)
		unknown(below.Unknown)
	}
	return nil
}
