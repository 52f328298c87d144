package topic

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/typing"
)

const (
	sampleRecords = 2000
)

var (
	text           = batch.Type{Kind: batch.Text}
	metadataFields = []batch.Field{
		{Name: "_partition", Type: batch.Type{Kind: batch.Int32}}, {Name: "_offset", Type: batch.Type{Kind: batch.Int64}},
		{Name: "_time", Type: batch.Type{Kind: batch.Timestamp}},
	}
)

func (s *stretch) schema(options connector.Options) *batch.Schema {
	schema := &batch.Schema{Name: s.topic, Fields: s.Fields}
	if options.Bool(metadataOption) {
		return schema.With(metadataFields...)
	}
	return schema.With()
}

// survey is locate, with the fields of the stretch's first and last records added to the known ones.
func (s *source) survey(ctx context.Context, subject connector.Subject, stored connector.Position) (*stretch, error) {
	declared, err := typing.Parse(subject.Options[typing.Option.Name])
	if err != nil {
		return nil, err
	}
	unread, err := s.locate(ctx, subject.Object.Name, stored)
	if err != nil {
		return nil, err
	}
	each := int64(max(10, sampleRecords/len(unread.ends)))
	headEnds, tailStarts := maps.Clone(unread.ends), maps.Clone(unread.ends)
	for partition, end := range unread.ends {
		headEnds[partition] = min(end, unread.Next[partition]+each)
		tailStarts[partition] = max(headEnds[partition], end-each)
	}
	found, memory := sample{}, new(scratch)
	learn := func(r *kgo.Record) error {
		if r.Attrs.IsControl() || r.Value == nil {
			return nil
		}
		members, _, err := s.schemas.decode(ctx, memory, r.Value)
		found.add(members, int64(r.Partition)<<48|r.Offset)
		return err
	}
	if err = s.cluster.Scan(ctx, unread.topic, unread.Next, headEnds, learn, committed); err == nil {
		err = s.cluster.Scan(ctx, unread.topic, tailStarts, unread.ends, learn, committed)
	}
	if unread.Fields = found.extend(unread.Fields); len(unread.Fields) > typing.MaxColumns {
		return nil, connector.Invalid("the records of %s have more than %d different fields", unread.topic, typing.MaxColumns)
	}
	for _, field := range declared {
		if i, absent := (&batch.Schema{Fields: unread.Fields}).Lookup(field.Name); absent != nil {
			unread.Fields = append(unread.Fields, field)
		} else {
			unread.Fields[i].Type = field.Type
		}
	}
	return unread, s.explain(unread.topic, err)
}

// sample holds the fields seen, by name.
type sample map[string]sighting

type sighting struct {
	batch.Field
	// record and place order the fields, whichever partition answers first.
	record int64
	place  int
}

func (s sample) add(members []member, record int64) {
	for place, m := range members {
		seen, known := s[m.name]
		if !known && len(s) > typing.MaxColumns {
			return
		}
		if !known || record < seen.record {
			seen.Name, seen.record, seen.place = m.name, record, place
		}
		switch {
		case m.Kind == "" || seen.Kind != "" && seen.Holds(m.Type):
		case seen.Kind == "" || m.Holds(seen.Type):
			seen.Type = m.Type
		default:
			seen.Type = text
		}
		s[m.name] = seen
	}
}

// extend keeps each known field of its kind, so that one odd record is a bad value and no new schema.
func (s sample) extend(known []batch.Field) []batch.Field {
	fields := slices.Clone(known)
	for _, seen := range slices.SortedFunc(maps.Values(s), func(a, b sighting) int {
		return cmp.Or(cmp.Compare(a.record, b.record), cmp.Compare(a.place, b.place), cmp.Compare(a.Name, b.Name))
	}) {
		switch i := slices.IndexFunc(known, func(f batch.Field) bool { return f.Name == seen.Name }); {
		case i < 0:
			fields = append(fields, batch.Field{Name: seen.Name, Type: cmp.Or(seen.Type, text)})
		case seen.Kind.IsNumber() && seen.Kind != batch.DecimalText && seen.Holds(known[i].Type):
			fields[i].Type = seen.Type
		}
	}
	return fields
}
