// Package intake prepares rows for SAP: it converts them to SAP's internal forms, and finds every
// cell that SAP would refuse, cut or round. It never cuts or rounds one itself.
package intake

import (
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/columns"
)

// Target is a flat structure that takes rows.
type Target struct {
	Name, Description string
	Fields            []Field
	// Business means that the interface takes business amounts, as BAPIs do, so that none is shifted.
	Business bool
	// Internal names the fields whose values are known to need no conversion routine.
	Internal []string
	// Rules come from [Target.LoadRules].
	Rules Rules
}

// Field is an elementary field of a target.
type Field struct {
	abap.Field
	InfoObject string
	// Currency names the field that holds an amount's currency, and Unit a quantity's unit.
	Currency, Unit string
	// FixedCurrency is the currency of an amount that has no such field.
	FixedCurrency string
	// Characteristic holds the values to BW's rules for characters.
	Characteristic bool
	// UpperCase means that a characteristic is known to forbid lower case.
	UpperCase bool
}

// FieldsOf links amounts and quantities to the fields that they refer to in the same structure,
// whose dictionary name is given.
func FieldsOf(structure string, fields []abap.Field) []Field {
	linked := make([]Field, len(fields))
	for i, f := range fields {
		linked[i].Field = f
		at := slices.IndexFunc(fields, func(other abap.Field) bool { return other.Name == f.RefField })
		if at < 0 || f.RefTable != "" && f.RefTable != structure {
			continue
		}
		switch fields[at].Type.DataType {
		case "CUKY":
			linked[i].Currency = f.RefField
		case "UNIT":
			linked[i].Unit = f.RefField
		}
	}
	return linked
}

// Adopt applies what BW says of the InfoObject behind the field. A nil one says nothing.
func (f *Field) Adopt(object *bw.InfoObject) {
	if object == nil {
		return
	}
	f.InfoObject, f.FixedCurrency = object.Name, object.FixedCurrency
	f.Characteristic, f.UpperCase = object.Type == "CHA", object.UpperCase
}

func (f *Field) isAmount() bool {
	return f.Type.Kind == abap.Packed && (f.Type.DataType == "CURR" || f.Currency != "" || f.FixedCurrency != "")
}

// shifts reports whether the field takes amounts as SAP stores them.
func (t *Target) shifts(f *Field) bool { return !t.Business && f.Type.DataType == "CURR" }

// Schema describes what the target takes, with business amounts, for connector.Fixed.
func (t *Target) Schema() (*batch.Schema, error) {
	schema := &batch.Schema{Name: t.Name, Description: t.Description, Fields: make([]batch.Field, len(t.Fields))}
	for i := range t.Fields {
		f := &t.Fields[i]
		field, err := columns.FieldOf(&f.Field)
		if err != nil {
			return nil, err
		}
		field.InfoObject, field.Currency, field.FixedCurrency, field.Unit = f.InfoObject, f.Currency, f.FixedCurrency, f.Unit
		if f.isAmount() {
			field.Amount = batch.Business
		}
		if t.shifts(f) {
			if field.Type, err = t.Rules.Decimals.BusinessType(field.Type); err != nil {
				return nil, fmt.Errorf("field %s: %w", f.Name, err)
			}
		}
		schema.Fields[i] = field
	}
	return schema, nil
}
