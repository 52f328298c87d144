package openhub

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/readtable"
)

func (d *Destination) requestIs(op filter.Op, id ID) filter.Expr {
	value := string(id)
	if t := d.Table.Field(d.RequestField).Type; t.Kind == abap.Numc {
		value = batch.Field{Type: batch.Type{Kind: batch.Text, Length: t.Length}, Padding: batch.Digits}.Pad(value)
	}
	return filter.Compare{Field: d.RequestField, Op: op, Value: value}
}

// Between returns any request that has rows in a table with a technical key and lies strictly
// between two others, or "" if there is none. An empty bound is open.
func (s *Service) Between(ctx context.Context, d *Destination, after, before ID) (found ID, err error) {
	var where filter.Expr
	if after != "" {
		where = d.requestIs(filter.Greater, after)
	}
	if before != "" {
		where = readtable.Both(where, d.requestIs(filter.Less, before))
	}
	err = s.reader.Rows(ctx, readtable.Lookup{Table: d.Table.Name, Columns: []string{d.RequestField}, Where: where, Most: 1}, func(values []string) (err error) {
		found, err = ParseID(values[0])
		return err
	})
	return found, err
}

// Packages returns conditions that share out a request's rows in a table with a technical key, in
// the order of its packages. A package that lacks a first record goes with its neighbour.
func (s *Service) Packages(ctx context.Context, d *Destination, id ID) ([]filter.Expr, error) {
	ofRequest := d.requestIs(filter.Equal, id)
	var starts []string
	lookup := readtable.Lookup{Table: d.Table.Name, Columns: []string{bw.PackageField}, Where: readtable.Both(ofRequest, readtable.Equal(bw.RecordField, "1"))}
	err := s.reader.Rows(ctx, lookup, func(values []string) error {
		starts = append(starts, values[0])
		return nil
	})
	slices.SortFunc(starts, func(a, b string) int { return ID(a).Compare(ID(b)) })
	packages := slices.Repeat([]filter.Expr{ofRequest}, max(len(starts), 1))
	for i := 1; i < len(starts); i++ {
		packages[i-1] = readtable.Both(packages[i-1], filter.Compare{Field: bw.PackageField, Op: filter.Less, Value: starts[i]})
		packages[i] = readtable.Both(packages[i], filter.Compare{Field: bw.PackageField, Op: filter.GreaterOrEqual, Value: starts[i]})
	}
	return packages, err
}
