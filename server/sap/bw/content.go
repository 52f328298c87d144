package bw

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// ErrNoTable is in the chain of the error for an object whose table cannot be named.
var ErrNoTable = errors.New("it is not certain which table holds the data")

// UniqueKey returns the InfoObjects that no two rows of a classic one share. A write-optimised one's
// key is only a wish.
func (d DSO) UniqueKey() []string {
	if d.Model == WriteOptimised {
		return nil
	}
	return d.Key
}

// TableName returns the name of one of the object's generated tables, such as "00" or "2", or
// false if it is in a partner's namespace, whose tables cannot be derived.
func (d DSO) TableName(suffix string) (string, bool) {
	if name, ok := strings.CutPrefix(d.Name, "0"); ok {
		return "/BI0/A" + name + suffix, true
	}
	return "/BIC/A" + d.Name + suffix, !strings.HasPrefix(d.Name, "/")
}

// contentSuffix names the table or view that shows all of the object's data, and nothing else.
func (d DSO) contentSuffix() string {
	switch {
	case !d.Advanced:
		return "00"
	case d.Model == Standard || d.Model == DirectUpdate:
		return "2"
	case d.Model == InboundOnly:
		return "1"
	}
	// The reporting view is BW's own statement of what the content is.
	return "7"
}

// Content returns the generated table or view that holds a DataStore object's data.
func (c *Catalog) Content(ctx context.Context, dso DSO) (*readtable.Table, error) {
	refuse := func(reason string) error {
		return &connector.Error{
			Origin: connector.InSource, Err: fmt.Errorf("%w of DataStore object %s: %s", ErrNoTable, dso.Name, reason),
			Advice: "Look its tables up in BW and read the right one as table:NAME.",
		}
	}
	name, ok := dso.TableName(dso.contentSuffix())
	if !ok {
		return nil, refuse("its namespace has table names of its own")
	}
	table, err := c.reader.Table(ctx, name)
	switch {
	case readtable.IsNotFound(err) && dso.Model == Unknown:
		return nil, refuse("its settings in RSOADSO cannot be read here, and it has no reporting view " + name)
	case readtable.IsNotFound(err):
		return nil, refuse(name + " does not exist")
	case err != nil || !table.IsView():
		return table, err
	}
	// Where the view joins the inbound and the active table, a key can repeat.
	keyless, fields := *table, *table.Type
	fields.Fields = slices.Clone(fields.Fields)
	for i := range fields.Fields {
		fields.Fields[i].Key = false
	}
	keyless.Type = &fields
	return &keyless, nil
}

// Fields returns the InfoObjects behind the columns of a DataStore object's table, by column name.
func (c *Catalog) Fields(ctx context.Context, dso DSO, table *readtable.Table, parallel int) (map[string]*InfoObject, error) {
	names := dso.InfoObjects
	if dso.Advanced {
		for i := range table.Fields {
			if name := infoObjectBehind(&table.Fields[i]); name != "" && abap.UTF16Len(name) <= maxNameLength {
				names = append(names, name)
			}
		}
	}
	var mu sync.Mutex
	fields := map[string]*InfoObject{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(parallel, 1))
	for _, name := range names {
		group.Go(func() error {
			object, err := c.InfoObject(ctx, name)
			if object != nil && table.Field(object.Field) != nil {
				mu.Lock()
				defer mu.Unlock()
				fields[object.Field] = object
			}
			return err
		})
	}
	return fields, group.Wait()
}
