package topic

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/jsonrecord"
	"github.com/spile-hq/spile/server/format/typing"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
)

// member is one field of one record. A JSON null has no type.
type member struct {
	name string
	batch.Type
	null bool
	// text is canonical for the type.
	text []byte
}

// decoder reads a record's key or value. The members are valid until the scratch is used again.
type decoder func(into *scratch, data []byte) ([]member, error)

// scratch is the memory that one record after another is decoded in.
type scratch struct {
	members []member
	// texts backs the members' texts. If it grows, earlier ones keep the old array, which still holds them.
	texts  []byte
	names  []string
	walker jsonrecord.Walker
}

// name returns the name at a place. It is new memory only if the record before had another there.
func (s *scratch) name(place int, name []byte) string {
	if place == len(s.names) {
		s.names = append(s.names, "")
	}
	if s.names[place] != string(name) {
		s.names[place] = string(name)
	}
	return s.names[place]
}

// schemas holds a decoder for each id of the registry that records have named.
type schemas struct {
	registry *cluster.Registry
	byID     sync.Map
}

// decode tells a record that cannot be read, which is a bad value, from a failure to find out.
func (s *schemas) decode(ctx context.Context, into *scratch, data []byte) (members []member, bad, err error) {
	read := decodeJSON
	if id, payload, unframed := new(sr.ConfluentHeader).DecodeID(data); unframed == nil {
		if read, err = s.decoderFor(ctx, id); err != nil {
			return nil, nil, err
		}
		data = payload
	}
	members, bad = read(into, data)
	for i := range members {
		if m := &members[i]; strings.HasPrefix(m.name, "_") && reserved(m.name) {
			m.name = ownPrefix + m.name
		}
	}
	return members, bad, nil
}

// reserved reports whether a pipeline needs a name for itself. Spile's own topics have such columns.
func reserved(name string) bool {
	return name == batch.OpColumn || name == batch.SeqColumn || slices.ContainsFunc(metadataFields, func(f batch.Field) bool { return f.Name == name })
}

const ownPrefix = "source"

func (s *schemas) decoderFor(ctx context.Context, id int) (decoder, error) {
	if known, ok := s.byID.Load(id); ok {
		return known.(decoder), nil
	}
	if s.registry == nil {
		return nil, connector.Invalid("a record names schema %d of a registry, but the connection has no registry_url", id)
	}
	schema, err := s.registry.Schema(ctx, id)
	var read decoder
	switch {
	case err != nil:
		return nil, err
	case schema == nil:
		return func(*scratch, []byte) ([]member, error) { return nil, fmt.Errorf("the registry has no schema %d", id) }, nil
	case schema.Type == sr.TypeJSON:
		read = decodeJSON
	case schema.Type != sr.TypeAvro || len(schema.References) > 0:
		return nil, connector.Invalid("schema %d is Protobuf or refers to other schemas; only JSON and self-contained Avro can be read", id)
	default:
		if read, err = avroDecoder(schema.Schema); err != nil {
			return nil, connector.Invalid("schema %d: %w", id, err)
		}
	}
	s.byID.Store(id, read)
	return read, nil
}

// decodeJSON keeps numbers as their digits, and objects and arrays as JSON text.
func decodeJSON(into *scratch, data []byte) ([]member, error) {
	members, texts := into.members[:0], into.texts[:0]
	err := into.walker.Walk(data, func(name []byte, value jsontext.Value) error {
		m, start, plain := member{name: into.name(len(members), name), Type: text}, len(texts), false
		switch value.Kind() {
		case 'n':
			m.Type, m.null = batch.Type{}, true
		case '"':
			texts, _ = jsontext.AppendUnquote(texts, value) // The walk has checked it.
			plain = true
		case '0':
			m.Kind = batch.DecimalText
			texts, plain = typing.AppendPlain(texts, value)
		case 't', 'f':
			m.Kind = batch.Bool
		}
		if !plain {
			texts = append(texts, value...)
		}
		m.text = texts[start:]
		members = append(members, m)
		return nil
	})
	if into.members, into.texts = members, texts; err != nil {
		return nil, err
	}
	return members, nil
}
