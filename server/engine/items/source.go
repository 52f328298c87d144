// Package items joins a header object and an items object of one connection into one source, with
// a row for each item, in the order of the header's key.
package items

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
)

// previewHeaders bounds the list of keys by which a preview asks for items.
const previewHeaders = 50

// source is the header's source, with the items added to what it describes and reads.
type source struct {
	connector.Source
	items   connector.Source
	subject connector.Subject
	on      []string
	workDir string
}

// Subject is [connector.Link.Subject] for a pipeline that may have items. It does no I/O.
func Subject(link *connector.Link, spec api.PipelineSpec) (connector.Source, connector.Subject, error) {
	header, subject, err := link.Subject(spec.From, spec.Amounts)
	items := spec.From.Items
	if err != nil || items == nil {
		return header, subject, err
	}
	if spec.Mode == api.DeltaMode {
		return nil, subject, connector.Invalid("items: a delta cannot join two objects; use mode full, with a filter")
	}
	s := &source{Source: header, on: items.On, workDir: link.WorkDir}
	if s.items, s.subject, err = link.Subject(api.From{Object: items.Object, Options: items.Options}, spec.Amounts); err != nil {
		return nil, subject, fmt.Errorf("items: %w", err)
	}
	return s, subject, nil
}

// pairing is how two objects fit together.
type pairing struct {
	description   *connector.Description
	header, items *batch.Schema
	// headerKey and itemKey name the columns that must be equal.
	headerKey, itemKey []string
	// names holds the joined name of each column of the items, but for those of itemKey.
	names map[string]string
}

func (s *source) pair(ctx context.Context, subject connector.Subject) (*pairing, error) {
	header, err := s.Source.Describe(ctx, subject)
	if err != nil {
		return nil, err
	}
	items, err := s.items.Describe(ctx, s.subject)
	if err != nil {
		return nil, fmt.Errorf("items: %w", err)
	}
	p := &pairing{description: header, header: header.Schema, items: items.Schema, names: map[string]string{}}
	on := s.on
	if len(on) == 0 {
		on = p.header.Project(p.header.Keys()).Names()
	}
	if len(on) == 0 {
		return nil, connector.Invalid("items: %s has no key of its own, so name the columns to join on", subject.Object)
	}
	for _, entry := range on {
		if err := p.match(entry); err != nil {
			return nil, connector.Invalid("items: joining %s and %s on %s: %w", subject.Object, s.subject.Object, entry, err)
		}
	}
	taken := append(p.header.Names(), batch.ItemColumn)
	isTaken := func(name string) bool {
		return slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(name, other) })
	}
	for _, name := range p.items.Names() {
		if slices.Contains(p.itemKey, name) {
			continue
		}
		prefix, joined := "item_", name
		if name == strings.ToUpper(name) {
			prefix = "ITEM_"
		}
		for isTaken(joined) || joined != name && p.items.Index(joined) >= 0 {
			joined = prefix + joined
		}
		p.names[name], taken = joined, append(taken, joined)
	}
	return p, nil
}

func (p *pairing) match(entry string) error {
	left, right, differs := strings.Cut(entry, "=")
	if !differs {
		right = left
	}
	i, err := p.header.Lookup(strings.TrimSpace(left))
	if err != nil {
		return err
	}
	j, err := p.items.Lookup(strings.TrimSpace(right))
	if err != nil {
		return fmt.Errorf("%w; write HEADER_COLUMN = ITEM_COLUMN if the names differ", err)
	}
	a, b := p.header.Fields[i], p.items.Fields[j]
	if (a.Masked != "" || b.Masked != "") && (a.Masked == "mask" || a.Masked != b.Masked || a.SourceType != b.SourceType) {
		return errors.New("a masking rule of the connection hides one of them, and they match only if both are hashed alike")
	}
	if (a.Kind != b.Kind || a.Scale != b.Scale) && (!isInteger(a.Kind) || !isInteger(b.Kind)) {
		return fmt.Errorf("one is %s and the other %s", a.Type, b.Type)
	}
	p.headerKey, p.itemKey = append(p.headerKey, a.Name), append(p.itemKey, b.Name)
	return nil
}

func isInteger(kind batch.Kind) bool { return kind == batch.Int32 || kind == batch.Int64 }

func (p *pairing) joinedName(item string) string {
	if at := slices.Index(p.itemKey, item); at >= 0 {
		return p.headerKey[at]
	}
	return p.names[item]
}

// join returns the schema of the joined rows, and the positions that its item columns have in items.
// Its key is that of the header, which repeats for each item.
func (p *pairing) join(header, items *batch.Schema) (joined *batch.Schema, itemColumns []int) {
	joined = header.With(batch.Field{Name: batch.ItemColumn, Description: "Number of the item", Type: batch.Type{Kind: batch.Int32}})
	for i := range joined.Fields {
		joined.Fields[i].Key = slices.Contains(p.headerKey, joined.Fields[i].Name)
	}
	for i, f := range items.Fields {
		if f.Name = p.names[f.Name]; f.Name != "" {
			f.Key, f.Currency, f.Unit = false, p.joinedName(f.Currency), p.joinedName(f.Unit)
			joined.Fields, itemColumns = append(joined.Fields, f), append(itemColumns, i)
		}
	}
	return joined, itemColumns
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	p, err := s.pair(ctx, subject)
	if err != nil {
		return nil, err
	}
	description := *p.description
	description.Schema, _ = p.join(p.header, p.items)
	description.OwnDeltas = false
	return &description, nil
}

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	p, err := s.pair(ctx, request.Subject)
	if err != nil {
		return nil, err
	}
	ownKey := p.items.Project(p.items.Keys()).Names()
	headers := connector.ReadRequest{Subject: request.Subject, Preview: request.Preview, DryRun: request.DryRun, Log: request.Log}
	headers.Columns = slices.DeleteFunc(p.header.Names(), func(name string) bool {
		return !slices.Contains(request.Columns, name) && !slices.Contains(p.headerKey, name)
	})
	items := connector.ReadRequest{Subject: s.subject, Preview: request.Preview, DryRun: request.DryRun, Log: request.Log}
	items.Columns = slices.DeleteFunc(p.items.Names(), func(name string) bool {
		return !slices.Contains(request.Columns, p.names[name]) && !slices.Contains(p.itemKey, name) && !slices.Contains(ownKey, name)
	})
	// Only a condition that both sides can apply is pushed: otherwise items would seem to lack their header.
	items.Where = within(request.Where, func(name string) bool { return p.joinedName(name) == name && slices.Contains(p.itemKey, name) })
	if headers.Where = items.Where; request.Preview {
		headers.Where, headers.Limit = within(request.Where, func(name string) bool { return p.header.Index(name) >= 0 }), previewHeaders
	}
	j := &join{partial: request.Preview, workDir: s.workDir}
	if j.headers, err = planSide(ctx, s.Source, headers, p.headerKey, nil); err != nil {
		return nil, err
	}
	j.planItems = func(ctx context.Context, only filter.Expr) (*side, error) {
		narrowed := items
		narrowed.Where = filter.All(append(filter.Conjuncts(items.Where), filter.Conjuncts(only)...))
		return planSide(ctx, s.items, narrowed, p.itemKey, ownKey)
	}
	if j.items, err = j.planItems(ctx, nil); err != nil {
		return nil, fmt.Errorf("items: %w", err)
	}
	j.schema, j.itemColumns = p.join(j.headers.schema, j.items.schema)
	return &connector.Plan{
		Schema: j.schema, Residual: request.Where, Notes: slices.Concat(j.headers.plan.Notes, j.items.plan.Notes), Read: j.read,
	}, nil
}

// within returns the part of a condition that names only allowed fields, or nil.
func within(where filter.Expr, allowed func(string) bool) filter.Expr {
	return filter.All(slices.DeleteFunc(slices.Clone(filter.Conjuncts(where)), func(part filter.Expr) bool {
		return slices.ContainsFunc(filter.Fields(part), func(name string) bool { return !allowed(name) })
	}))
}
