package topic

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/twmb/avro"

	"github.com/spile-hq/spile/server/batch"
)

var avroKinds = map[string]batch.Kind{
	"boolean": batch.Bool, "int": batch.Int32, "long": batch.Int64, "float": batch.Float64, "double": batch.Float64, "bytes": batch.Bytes, "fixed": batch.Bytes,
}

func avroDecoder(definition string) (decoder, error) {
	schema, err := avro.Parse(definition)
	if err != nil {
		return nil, err
	}
	flat, general := flatRecordOf(schema.Root()), generalAvro(schema)
	if flat == nil {
		return general, nil
	}
	return func(into *scratch, data []byte) ([]member, error) {
		if members, ok := flat.decode(into, data); ok {
			return members, nil
		}
		return general(into, data)
	}, nil
}

// generalAvro reads any value, through a map for each record.
func generalAvro(schema *avro.Schema) decoder {
	root := schema.Root()
	var fields []member
	for _, field := range root.Fields {
		fields = append(fields, member{name: field.Name, Type: avroType(field.Type)})
	}
	return func(_ *scratch, data []byte) ([]member, error) {
		var decoded any
		rest, err := schema.Decode(data, &decoded)
		if err != nil || len(rest) > 0 {
			return nil, errors.New("it does not fit its Avro schema")
		}
		// A key is often a single value.
		record, members := map[string]any{"": decoded}, []member{{Type: avroType(*root)}}
		if root.Type == "record" {
			record, members = decoded.(map[string]any), slices.Clone(fields)
		}
		for i := range members {
			m := &members[i]
			if m.null = record[m.name] == nil; !m.null {
				m.text, err = avroText(record[m.name], m.Kind)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", m.name, err)
			}
		}
		return members, nil
	}
}

// avroType gives text for what has no column type of its own.
func avroType(node avro.SchemaNode) batch.Type {
	if branches := slices.DeleteFunc(slices.Clone(node.Branches), func(b avro.SchemaNode) bool { return b.Type == "null" }); len(branches) == 1 {
		node = branches[0]
	}
	switch logical := node.LogicalType; {
	case logical == "decimal" && node.Precision <= batch.MaxPrecision:
		return batch.Type{Kind: batch.Decimal, Precision: node.Precision, Scale: node.Scale}
	case strings.HasSuffix(logical, "decimal"):
		return batch.Type{Kind: batch.DecimalText}
	case logical == "date":
		return batch.Type{Kind: batch.Date}
	case logical == "timestamp-millis", logical == "timestamp-micros":
		return batch.Type{Kind: batch.Timestamp}
	case logical == "" && avroKinds[node.Type] != "":
		return batch.Type{Kind: avroKinds[node.Type]}
	}
	return text
}

func avroText(value any, kind batch.Kind) ([]byte, error) {
	if day, ok := value.(time.Time); ok && kind == batch.Date {
		return day.AppendFormat(nil, time.DateOnly), nil
	}
	switch value := printable(value).(type) {
	case map[string]any, []any:
		return json.Marshal(value)
	default:
		return fmt.Append(nil, value), nil
	}
}

// printable replaces, at any depth, the values that Go would print in a form of its own.
func printable(value any) any {
	switch value := value.(type) {
	case *big.Rat:
		decimals, _ := value.FloatPrec()
		return value.FloatString(decimals)
	case time.Time:
		return value.UTC().Format(time.RFC3339Nano)
	case time.Duration:
		return time.Time{}.Add(value).Format("15:04:05.999999")
	case []byte:
		return fmt.Sprintf("%X", value)
	case [16]byte:
		return fmt.Sprintf("%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:])
	case map[string]any:
		for name, inner := range value {
			value[name] = printable(inner)
		}
	case []any:
		for i, inner := range value {
			value[i] = printable(inner)
		}
	}
	return value
}
