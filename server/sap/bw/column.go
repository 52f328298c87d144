package bw

import (
	"context"
	"fmt"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// usualDecimals are those of BW's key figures, all of 17 digits.
var usualDecimals = map[string]int{"CURR": 2, "QUAN": 3, "DEC": 3}

// Column returns the field that an InfoObject has in generated tables.
func (c *Catalog) Column(ctx context.Context, object *InfoObject) (abap.Field, error) {
	t, err := c.typeOf(ctx, object)
	if err != nil {
		return abap.Field{}, fmt.Errorf("the type of InfoObject %s: %w", object.Name, err)
	}
	return abap.Field{Name: object.Field, Text: object.Text, Type: t, ConversionExit: object.ConversionExit}, nil
}

// typeOf asks the dictionary where the BAPI gives no length, as for a key figure.
func (c *Catalog) typeOf(ctx context.Context, object *InfoObject) (*abap.Type, error) {
	if object.Length > 0 && object.DataType != "" && !object.IsKeyFigure() {
		return abap.FromDictionary(object.DataType, object.Length, 0)
	}
	if element := object.dataElement(); element != "" {
		t, err := c.client.Type(ctx, element)
		if err == nil && t.Kind.Elementary() || err != nil && rfc.KeyOf(err) != "NOT_FOUND" {
			return t, err
		}
	}
	if decimals, packed := usualDecimals[object.DataType]; packed {
		return abap.FromDictionary(object.DataType, 17, decimals)
	}
	return abap.FromDictionary(object.DataType, 0, 0)
}

// dataElement is empty in a partner's namespace.
func (o *InfoObject) dataElement() string {
	if name, ok := strings.CutPrefix(o.Name, "0"); ok {
		return "/BI0/OI" + name
	}
	if strings.HasPrefix(o.Name, "/") {
		return ""
	}
	return "/BIC/OI" + o.Name
}
