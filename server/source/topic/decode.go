package topic

import (
	"context"
	"fmt"
	"slices"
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

// decoder reads a record's key or value.
type decoder func(data []byte) ([]member, error)

// schemas holds a decoder for each id of the registry that records have named.
type schemas struct {
	registry *cluster.Registry
	byID     sync.Map
}

// decode tells a record that cannot be read, which is a bad value, from a failure to find out.
func (s *schemas) decode(ctx context.Context, data []byte) (members []member, bad, err error) {
	read := decodeJSON
	if id, payload, unframed := new(sr.ConfluentHeader).DecodeID(data); unframed == nil {
		if read, err = s.decoderFor(ctx, id); err != nil {
			return nil, nil, err
		}
		data = payload
	}
	members, bad = read(data)
	for i, m := range members {
		// Spile's own topics have columns whose names a pipeline needs for itself.
		if m.name == batch.OpColumn || m.name == batch.SeqColumn || slices.ContainsFunc(metadataFields, func(f batch.Field) bool { return f.Name == m.name }) {
			members[i].name = ownPrefix + m.name
		}
	}
	return members, bad, nil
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
		return func([]byte) ([]member, error) { return nil, fmt.Errorf("the registry has no schema %d", id) }, nil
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
func decodeJSON(data []byte) (members []member, err error) {
	err = jsonrecord.Walk(data, func(name []byte, value jsontext.Value) error {
		m := member{name: string(name), Type: text, text: value.Clone()}
		switch value.Kind() {
		case 'n':
			m.Type, m.null = batch.Type{}, true
		case '"':
			m.text, _ = jsontext.AppendUnquote(nil, value) // The walk has checked it.
		case '0':
			m.Kind = batch.DecimalText
			if plain, ok := typing.AppendPlain(nil, value); ok {
				m.text = plain
			}
		case 't', 'f':
			m.Kind = batch.Bool
		}
		members = append(members, m)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return members, nil
}
