package bw

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// User is the kind of object that uses an InfoObject.
type User string

// The users.
const (
	InDSO        User = "DSO"
	InADSO       User = "aDSO"
	InCube       User = "InfoProvider"
	InInfoObject User = "InfoObject"
)

// Use is a place in which an InfoObject is used.
type Use struct {
	User       User
	Name, Text string
	// Role says as what, such as "Field" or "Attribute".
	Role string
}

// Usage is where an InfoObject is used.
type Usage struct {
	Uses []Use
	// Unknown lists the kinds of object that this SAP user cannot search.
	Unknown []User
}

// mostAsked is how many objects are looked at one by one, where BW's directory cannot be read.
const mostAsked = 200

var errTooMany = errors.New("too many objects to ask for each")

// Usage returns the active objects that use an InfoObject.
func (c *Catalog) Usage(ctx context.Context, object *InfoObject) (Usage, error) {
	var usage Usage
	for _, search := range []struct {
		user User
		run  func(context.Context, *InfoObject) ([]Use, error)
	}{{InDSO, c.classicUses}, {InADSO, c.advancedUses}, {InCube, c.cubeUses}, {InInfoObject, c.infoObjectUses}} {
		uses, err := search.run(ctx, object)
		if IsDenied(err) || isRefusal(err) || readtable.IsNotFound(err) || errors.Is(err, errTooMany) {
			usage.Unknown = append(usage.Unknown, search.user)
			continue
		} else if err != nil {
			return Usage{}, err
		}
		slices.SortFunc(uses, func(a, b Use) int { return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Role, b.Role)) })
		usage.Uses = append(usage.Uses, slices.Compact(uses)...)
	}
	return usage, nil
}

// candidates keeps the objects that a directory names as holding an InfoObject, or all if it cannot be
// read. The directory is a table, its column of holders and its column of InfoObjects.
func candidates[T any](ctx context.Context, c *Catalog, all []T, nameOf func(T) string, object string, directory [3]string) (kept []T, known bool, err error) {
	if len(all) == 0 {
		return nil, true, nil
	}
	holders := map[string]bool{}
	table, holder, held := directory[0], directory[1], directory[2]
	lookup := readtable.Lookup{Table: table, Columns: []string{holder}, Where: readtable.Both(readtable.Equal(held, object), active)}
	err = c.reader.Rows(ctx, lookup, func(values []string) error {
		holders[values[0]] = true
		return nil
	})
	switch {
	case err == nil:
		return slices.DeleteFunc(all, func(one T) bool { return !holders[nameOf(one)] }), true, nil
	case optional(err) != nil:
		return nil, false, err
	case len(all) > mostAsked:
		return nil, false, errTooMany
	}
	return all, false, nil
}

const fieldRole = "Field"

func (c *Catalog) classicUses(ctx context.Context, object *InfoObject) (uses []Use, err error) {
	all, err := c.classicDSOs(ctx)
	if err != nil {
		return nil, err
	}
	dsos, known, err := candidates(ctx, c, all, func(d DSO) string { return d.Name }, object.Name, [3]string{"RSDODSOIOBJ", "ODSOBJECT", "IOBJNM"})
	for _, dso := range dsos {
		if !known {
			if dso, err = c.DSO(ctx, dso.Name); err != nil {
				return nil, err
			}
		}
		if known || slices.Contains(dso.InfoObjects, object.Name) {
			uses = append(uses, Use{InDSO, dso.Name, dso.Text, fieldRole})
		}
	}
	return uses, err
}

func (c *Catalog) cubeUses(ctx context.Context, object *InfoObject) (uses []Use, err error) {
	all, err := c.Cubes(ctx, "")
	if err != nil {
		return nil, err
	}
	cubes, known, err := candidates(ctx, c, all, func(c Cube) string { return c.Name }, object.Name, [3]string{"RSDCUBEIOBJ", "INFOCUBE", "IOBJNM"})
	for _, cube := range cubes {
		if !known {
			if cube, err = c.Cube(ctx, cube.Name); err != nil {
				return nil, err
			}
		}
		inDimension := slices.ContainsFunc(cube.Dimensions, func(d Dimension) bool { return slices.Contains(d.InfoObjects, object.Name) })
		if known || inDimension || slices.Contains(cube.InfoObjects, object.Name) {
			uses = append(uses, Use{InCube, cube.Name, cube.Text, fieldRole})
		}
	}
	return uses, err
}

// advancedUses searches the dictionary, since an aDSO's own list of fields is out of a table reader's reach.
func (c *Catalog) advancedUses(ctx context.Context, object *InfoObject) (uses []Use, err error) {
	dsos, err := c.advancedDSOs(ctx, nil)
	if err != nil || len(dsos) == 0 {
		return nil, err
	}
	tables := map[string]bool{}
	lookup := readtable.Lookup{Table: "DD03L", Columns: []string{"TABNAME", "ROLLNAME"}, Where: readtable.Both(
		filter.Or{readtable.Matching("TABNAME", "/BIC/A*2"), readtable.Matching("TABNAME", "/BI0/A*2")},
		readtable.Equal("FIELDNAME", object.Field), readtable.Equal("AS4LOCAL", activeVersion))}
	err = c.reader.Rows(ctx, lookup, func(values []string) error {
		tables[values[0]] = infoObjectBehind(&abap.Field{Name: object.Field, DataElement: values[1]}) == object.Name
		return nil
	})
	for _, dso := range dsos {
		if table, _ := dso.TableName("2"); tables[table] {
			uses = append(uses, Use{InADSO, dso.Name, dso.Text, fieldRole})
		}
	}
	return uses, err
}

func (c *Catalog) infoObjectUses(ctx context.Context, object *InfoObject) (uses []Use, err error) {
	all, err := c.InfoObjects(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, way := range []struct {
		role      string
		directory [3]string
		holds     func(*InfoObject) bool
	}{
		{"Attribute", [3]string{"RSDBCHATR", "CHABASNM", "ATTRINM"}, func(o *InfoObject) bool {
			return slices.ContainsFunc(o.Attributes, func(a Attribute) bool { return a.Name == object.Name })
		}},
		{"Compounding", [3]string{"RSDIOBJCMP", "IOBJNM", "IOBJCMP"}, func(o *InfoObject) bool { return slices.Contains(o.Compounds, object.Name) }},
		{"Reference", [3]string{"RSDCHA", "CHANM", "CHABASNM"}, func(o *InfoObject) bool { return o.Basic == object.Name }},
		{"Currency or unit", [3]string{"RSDKYF", "KYFNM", "UNINM"}, func(o *InfoObject) bool { return o.Unit == object.Name }},
	} {
		others, known, err := candidates(ctx, c, slices.Clone(all), func(o *InfoObject) string { return o.Name }, object.Name, way.directory)
		for _, other := range others {
			if !known && err == nil {
				other, err = c.FindInfoObject(ctx, other.Name)
			}
			if err == nil && other.Name != object.Name && (known || way.holds(other)) {
				uses = append(uses, Use{InInfoObject, other.Name, other.Text, way.role})
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return uses, nil
}
