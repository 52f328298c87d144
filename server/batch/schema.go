// Package batch holds schemas, and rows as columns in Arrow's memory layout.
package batch

import (
	"fmt"
	"strings"
)

// Kind is how a column's values are held.
type Kind string

// The kinds of column.
const (
	Text    Kind = "text"  // valid UTF-8
	Bytes   Kind = "bytes" // binary
	Bool    Kind = "bool"
	Int32   Kind = "int32"
	Int64   Kind = "int64"
	Float64 Kind = "float64"
	Decimal Kind = "decimal" // exact, at most MaxPrecision digits
	// DecimalText is a decimal whose scale varies by value, held as text: -314.0 or 1.23E+3.
	DecimalText Kind = "decimal-text"
	Date        Kind = "date"      // days since 1970-01-01
	Time        Kind = "time"      // HH:MM:SS, held as text
	Timestamp   Kind = "timestamp" // 100 ns ticks since 1970-01-01 UTC
)

// MaxPrecision is the most digits that a Decimal holds.
const MaxPrecision = 38

// HeldAsText reports whether the values are UTF-8 in [Column.Data].
func (k Kind) HeldAsText() bool { return k == Text || k == Time || k == DecimalText }

// IsNumber reports whether the values can be summed.
func (k Kind) IsNumber() bool {
	return k == Decimal || k == DecimalText || k == Float64 || k == Int32 || k == Int64
}

// Type is a kind with its size.
type Type struct {
	Kind Kind `json:"kind"`
	// Length is the most characters of Text or bytes of Bytes; 0 means no limit.
	Length    int `json:"length,omitempty"`
	Precision int `json:"precision,omitempty"`
	Scale     int `json:"scale,omitempty"`
}

func (t Type) String() string {
	switch {
	case t.Kind == Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Length > 0:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Length)
	}
	return string(t.Kind)
}

// Amount says whether a field holds money, and in which form.
type Amount string

// The forms of an amount.
const (
	// Business amounts are what people mean: 100 JPY is 100.
	Business Amount = "business"
	// Stored amounts are as in SAP's database: 100 JPY is 1.00.
	Stored Amount = "stored"
)

// Padding says how a short value is brought to the form that the source stores.
type Padding string

// The paddings.
const (
	// Digits is for fields that hold only digits, such as NUMC.
	Digits Padding = "digits"
	// Alpha pads a value with zeros if it is all digits, and leaves it alone otherwise.
	Alpha Padding = "alpha"
)

// Field describes a column. Every column can hold null.
type Field struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Type
	Key bool `json:"key,omitempty"`
	// SourceType is the type as the source spells it, such as "CURR 13,2".
	SourceType string  `json:"source_type,omitempty"`
	InfoObject string  `json:"info_object,omitempty"`
	Padding    Padding `json:"padding,omitempty"`
	Amount     Amount  `json:"amount,omitempty"`
	// Currency names the column that holds an amount's currency, if there is one.
	Currency string `json:"currency,omitempty"`
	// FixedCurrency is the one currency that a destination's amount can have, if it has no such column.
	FixedCurrency string `json:"fixed_currency,omitempty"`
	// Unit names the column that holds a quantity's unit, if there is one.
	Unit string `json:"unit,omitempty"`
	// Measure marks a number that can be summed, such as a quantity. Amounts always are.
	Measure bool `json:"measure,omitempty"`
	// Zoneless marks a time stamp that came without a zone. It may be local time, or only a date.
	Zoneless bool `json:"zoneless,omitempty"`
	// Grouped marks text with numbers such as 1.000, whose point may stand between thousands.
	Grouped bool `json:"grouped,omitempty"`
	// Masked is mask or hash if a rule of the connection has replaced the values.
	Masked string `json:"masked,omitempty"`
}

// Schema describes the rows of an object. It is not changed once built.
type Schema struct {
	Name        string  `json:"name"`
	Description string  `json:"description,omitempty"`
	Fields      []Field `json:"fields"`
	// Additive means that changes are summed per key, not applied one over the other.
	Additive bool `json:"additive,omitempty"`
}

// Index returns the position of the field with exactly this name, or -1.
func (s *Schema) Index(name string) int {
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return i
		}
	}
	return -1
}

// Lookup finds a field as a person types it: by its name in any letter case, or by its InfoObject.
func (s *Schema) Lookup(name string) (int, error) {
	if i := s.Index(name); i >= 0 {
		return i, nil
	}
	found := -1
	for i, field := range s.Fields {
		if !strings.EqualFold(field.Name, name) && (name == "" || !strings.EqualFold(field.InfoObject, name)) {
			continue
		}
		if found >= 0 {
			return -1, fmt.Errorf("%q could mean %s or %s", name, s.Fields[found].Name, field.Name)
		}
		found = i
	}
	if found < 0 {
		return -1, fmt.Errorf("%s has no field %q", s.Name, name)
	}
	return found, nil
}

// Keys returns the positions of the key fields.
func (s *Schema) Keys() []int {
	var keys []int
	for i := range s.Fields {
		if s.Fields[i].Key {
			keys = append(keys, i)
		}
	}
	return keys
}

// Names returns the field names in order.
func (s *Schema) Names() []string {
	names := make([]string, len(s.Fields))
	for i := range s.Fields {
		names[i] = s.Fields[i].Name
	}
	return names
}

// Project returns a schema of the given fields. What refers to a dropped field is cleared, and part
// of a key is no key.
func (s *Schema) Project(positions []int) *Schema {
	out := &Schema{Name: s.Name, Description: s.Description, Fields: make([]Field, len(positions)), Additive: s.Additive}
	for i, position := range positions {
		out.Fields[i] = s.Fields[position]
	}
	wholeKey := len(out.Keys()) == len(s.Keys())
	for i := range out.Fields {
		field := &out.Fields[i]
		field.Key = field.Key && wholeKey
		if out.Index(field.Currency) < 0 {
			field.Currency = ""
		}
		if out.Index(field.Unit) < 0 {
			field.Unit = ""
		}
	}
	return out
}
