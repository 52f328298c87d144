package bw

import (
	"cmp"
	"context"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// InfoObject is a characteristic, key figure, unit or time characteristic.
type InfoObject struct {
	Name, Text string
	// Type is CHA, KYF, UNI, TIM or DPA.
	Type string
	// Field is its column name in generated tables.
	Field string
	// Unit names the InfoObject that holds a key figure's currency or unit, unless that is fixed.
	Unit          string
	FixedCurrency string
	// Summed says that a key figure is aggregated by adding.
	Summed bool
	// UpperCase says that a characteristic forbids lower case. It is false if SAP does not tell.
	UpperCase bool
}

// InfoObjectOf reads the DETAILS of BAPI_IOBJ_GETDETAIL.
func InfoObjectOf(details abap.Struct) *InfoObject {
	_, tellsCase := details["LOWERCASE"]
	return &InfoObject{
		Name: details.Text("INFOOBJECT"), Text: cmp.Or(details.Text("TEXTLONG"), details.Text("TEXTSHORT")), Type: details.Text("TYPE"),
		Field: details.Text("FIELDNM"), Unit: details.Text("UNINM"), FixedCurrency: details.Text("FIXCUKY"),
		Summed:    details.Text("TYPE") == "KYF" && details.Text("AGGRGEN") == "SUM",
		UpperCase: tellsCase && details.Text("TYPE") == "CHA" && details.Text("LOWERCASE") == "",
	}
}

// InfoObject returns the active version of an InfoObject, or nil if SAP does not show one to this user.
func (c *Catalog) InfoObject(ctx context.Context, name string) (*InfoObject, error) {
	return c.infoObjects.Get(name, func() (*InfoObject, error) {
		input := abap.Struct{"INFOOBJECT": abap.Scalar(name), "VERSION": abap.Scalar(activeVersion)}
		output, err := c.client.Read(ctx, "BAPI_IOBJ_GETDETAIL", input)
		switch {
		case rfc.Is(err, rfc.Returned) || isAbsent(err) || rfc.KeyOf(err) == "RFC_NO_AUTHORITY":
			return nil, nil
		case err != nil:
			return nil, err
		}
		return InfoObjectOf(output.Struct("DETAILS")), nil
	})
}

// infoObjectBehind returns the InfoObject that a generated table's column is typed by, or "".
// A column's name alone does not tell: a plain field called AMOUNT is not 0AMOUNT.
func infoObjectBehind(field *abap.Field) string {
	if name, ok := strings.CutPrefix(field.DataElement, "/BI0/OI"); ok {
		return "0" + name
	}
	if name, ok := strings.CutPrefix(field.Name, "/BIC/"); ok {
		return name
	}
	if field.DataElement == "RODMUPDMOD" {
		return "0RECORDMODE"
	}
	return ""
}
