// Package warehouse holds what the sources of BW's objects share: columns made of InfoObjects, and
// reads through BW's own functions.
package warehouse

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/source/table"
)

// Warehouse is one BW system. It is safe for concurrent use.
type Warehouse struct {
	Tables  *table.Tables
	Catalog *bw.Catalog
	// Parallel is the most calls at a time.
	Parallel int

	client *rfc.Client
}

// New returns the warehouse of a system of kind "sap". It does no I/O.
func New(system connector.System) *Warehouse {
	sap, tables := system.(*sapsystem.System), table.NewTables(system)
	tables.AskDecimals = true
	return &Warehouse{Tables: tables, Catalog: bw.NewCatalog(sap.RFC(), tables.Reader, tables.Language), Parallel: sap.MaxCalls(), client: sap.RFC()}
}

// Object is a table, real or assembled, with the InfoObjects behind its columns.
type Object struct {
	table.Object
	// InfoObjects are by column name. A column can have none.
	InfoObjects map[string]*bw.InfoObject
}

// NewObject adds what the InfoObjects say to a table's columns.
func NewObject(entry connector.Entry, content *readtable.Table, infoObjects map[string]*bw.InfoObject) *Object {
	return &Object{Object: table.Object{Entry: entry, Table: content, Details: table.DetailsOf(infoObjects)}, InfoObjects: infoObjects}
}

// Assemble makes an object of the named InfoObjects, of which some are its key.
func (w *Warehouse) Assemble(ctx context.Context, entry connector.Entry, names, key []string) (*Object, error) {
	objects, err := w.Catalog.FindInfoObjects(ctx, names, w.Parallel)
	if err != nil {
		return nil, err
	}
	return w.AssembleOf(ctx, entry, objects, func(o *bw.InfoObject) bool { return slices.Contains(key, o.Name) })
}

// AssembleOf is [Warehouse.Assemble] for InfoObjects that are at hand.
func (w *Warehouse) AssembleOf(ctx context.Context, entry connector.Entry, objects []*bw.InfoObject, isKey func(*bw.InfoObject) bool) (*Object, error) {
	if len(objects) == 0 {
		return nil, connector.Invalid("SAP names no InfoObjects for %s", entry.Object)
	}
	fields, byColumn := make([]abap.Field, len(objects)), map[string]*bw.InfoObject{}
	for i, object := range objects {
		field, err := w.Catalog.Column(ctx, object)
		if err != nil {
			return nil, err
		}
		if field.Name == "" || byColumn[field.Name] != nil {
			field.Name = object.Name
		}
		field.Key = isKey(object)
		fields[i], byColumn[field.Name] = field, object
	}
	// Its key is unique, as a transparent table's is.
	content := &readtable.Table{Name: entry.Object.Name, Class: "TRANSP", Type: abap.NewStructure(entry.Object.Name, fields...)}
	return NewObject(entry, content, byColumn), nil
}
