package typing

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// Option lets a person declare the types of columns. [Parse] reads it.
var Option = connector.Option{
	Name: "types", Label: "Column types", Type: connector.LongTextOption, Defining: true,
	Help: "Such as AMOUNT: decimal(15,2); DAY: date. Also text, int32, int64, float64, bool, time, timestamp and bytes. Default: by the values.",
}

var (
	declaration = regexp.MustCompile(`(?i)^\s*([^;\r\n]+?)\s*[:=]\s*([a-z][a-z0-9-]*)\s*(?:\(\s*(\d{1,2})\s*(?:,\s*(\d{1,2})\s*)?\))?[ \t]*(?:[;,\r\n]|$)`)
	kinds       = map[string]batch.Kind{
		"text": batch.Text, "string": batch.Text, "bytes": batch.Bytes, "bool": batch.Bool, "boolean": batch.Bool,
		"int32": batch.Int32, "int64": batch.Int64, "int": batch.Int64, "integer": batch.Int64, "float64": batch.Float64, "float": batch.Float64,
		"decimal": batch.Decimal, "decimal-text": batch.DecimalText, "date": batch.Date, "time": batch.Time, "timestamp": batch.Timestamp,
	}
)

// Parse returns the fields that the text of [Option] declares, in its order.
func Parse(text string) (declared []batch.Field, err error) {
	for {
		if text = strings.TrimLeft(text, " \t\r\n;,\ufeff"); text == "" {
			return declared, nil
		}
		found := declaration.FindStringSubmatch(text)
		if found == nil {
			return nil, connector.Invalid("option types: write each column as NAME: type, such as AMOUNT: decimal(15,2), not %.60q", text)
		}
		field := batch.Field{Name: found[1], Type: batch.Type{Kind: kinds[strings.ToLower(found[2])]}}
		field.Precision, _ = strconv.Atoi(found[3]) // An absent size is 0.
		field.Scale, _ = strconv.Atoi(found[4])
		switch {
		case field.Kind == "":
			return nil, connector.Invalid("option types: %s is none of text, int32, int64, decimal(P,S), float64, bool, date, time, timestamp and bytes", found[2])
		case field.Kind == batch.Decimal && (field.Precision < 1 || field.Precision > batch.MaxPrecision || field.Scale > field.Precision):
			return nil, connector.Invalid("option types: %s needs its digits (at most %d) and its decimals, such as decimal(15,2)", field.Name, batch.MaxPrecision)
		case field.Kind != batch.Decimal && found[3] != "":
			return nil, connector.Invalid("option types: only a decimal has a size, and %s is %s", field.Name, field.Kind)
		case (&batch.Schema{Fields: declared}).Index(field.Name) >= 0:
			return nil, connector.Invalid("option types names %s twice", field.Name)
		}
		declared, text = append(declared, field), text[len(found[0]):]
	}
}

// Apply gives a schema that is being built its declared types, and returns which fields got one.
func Apply(schema *batch.Schema, declared []batch.Field) (typed []bool, err error) {
	typed = make([]bool, len(schema.Fields))
	for _, field := range declared {
		i, err := schema.Lookup(field.Name)
		if err != nil {
			return nil, connector.Invalid("option types: %w", err)
		}
		schema.Fields[i].Type, typed[i] = field.Type, true
	}
	return typed, nil
}
