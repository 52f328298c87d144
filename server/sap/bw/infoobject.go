package bw

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/server/connector"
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
	// Aggregation is SUM, MIN, MAX or NOP, and KeyFigureType AMO, QUA, NUM, INT, DAT or TIM.
	Aggregation, KeyFigureType, FixedUnit string
	// NonCumulative says that a key figure is a stock, which BW works out from its changes.
	NonCumulative bool

	InfoArea string
	// DataType is a dictionary code such as CHAR. Length is 0 where SAP gives none.
	DataType       string
	Length         int
	ConversionExit string
	// Basic names the characteristic whose master data this one shows: itself, unless it refers to another.
	Basic string
	// AttributeTable holds the attributes that do not depend on time, and AttributeView all of them.
	AttributeTable, AttributeView, TextTable string
	// Attributes and Compounds, the characteristics that lead its key, are in BW's order.
	Attributes []Attribute
	Compounds  []string
	// UpperCase says that a characteristic forbids lower case. It is false if SAP does not tell.
	UpperCase bool
}

// Attribute is an InfoObject in the master data of a characteristic.
type Attribute struct {
	Name                     string
	Navigable, TimeDependent bool
}

// InfoObjectOf reads the DETAILS of BAPI_IOBJ_GETDETAIL.
func InfoObjectOf(details abap.Struct) *InfoObject {
	_, tellsCase := details["LOWERCASE"]
	return &InfoObject{
		Name: details.Text("INFOOBJECT"), Text: cmp.Or(details.Text("TEXTLONG"), details.Text("TEXTSHORT")), Type: details.Text("TYPE"),
		Field: details.Text("FIELDNM"), Unit: details.Text("UNINM"), FixedCurrency: details.Text("FIXCUKY"),
		Summed:      details.Text("TYPE") == "KYF" && details.Text("AGGRGEN") == "SUM",
		Aggregation: details.Text("AGGRGEN"), KeyFigureType: details.Text("KYFTP"), FixedUnit: details.Text("FIXUNIT"), NonCumulative: isSet(details.Text("NCUMFL")),
		InfoArea: details.Text("INFOAREA"), DataType: details.Text("DATATP"), Length: cmp.Or(integer(details, "LENG"), integer(details, "INTLEN")),
		ConversionExit: details.Text("CONVEXIT"), Basic: details.Text("CHABASNM"),
		AttributeTable: details.Text("CHNTAB"), AttributeView: details.Text("CHKTAB"), TextTable: details.Text("TXTTAB"),
		UpperCase: tellsCase && details.Text("TYPE") == "CHA" && details.Text("LOWERCASE") == "",
	}
}

// isSet reads a flag, which BW writes as X or as a digit.
func isSet(flag string) bool { return flag != "" && flag != "0" }

// integer returns 0 for a field that SAP leaves out.
func integer(row abap.Struct, name string) int {
	n, _ := strconv.Atoi(row.Text(name))
	return n
}

// inOrder sorts the rows of a BAPI's table by their position.
func inOrder(rows []abap.Struct) []abap.Struct {
	slices.SortStableFunc(rows, func(a, b abap.Struct) int { return integer(a, "POSIT") - integer(b, "POSIT") })
	return rows
}

// IsKeyFigure reports whether it is a measure. All other types are characteristics of some sort.
func (o *InfoObject) IsKeyFigure() bool { return o.Type == "KYF" }

// Class names the InfoObject's type.
func (o *InfoObject) Class() string {
	classes := map[string]string{"CHA": "Characteristic", "KYF": "Key figure", "UNI": "Unit", "TIM": "Time characteristic", "DPA": "Technical characteristic"}
	return cmp.Or(classes[o.Type], o.Type)
}

// InfoObjects returns the names, texts and types of the active InfoObjects that match a pattern.
func (c *Catalog) InfoObjects(ctx context.Context, pattern string) ([]*InfoObject, error) {
	output, err := c.client.Read(ctx, "BAPI_IOBJ_GETLIST", abap.Struct{"TYPE": abap.Scalar("%"), "VERSION": abap.Scalar(activeVersion)})
	if err != nil && !isAbsent(err) && !hasMessage(err, "RSAR", "315") { // An empty list is an error.
		return nil, err
	}
	var objects []*InfoObject
	matches := matcher(pattern)
	for _, row := range output.Rows("INFOOBJECTLIST") {
		if matches(row.Text("INFOOBJECT")) {
			objects = append(objects, InfoObjectOf(row))
		}
	}
	return objects, nil
}

// InfoObject returns the active version of an InfoObject, or nil if SAP does not show one to this user.
func (c *Catalog) InfoObject(ctx context.Context, name string) (*InfoObject, error) {
	return c.infoObjects.Get(name, func() (*InfoObject, error) {
		object, err := c.readInfoObject(ctx, name)
		if rfc.Is(err, rfc.Returned) || isAbsent(err) || IsDenied(err) {
			return nil, nil
		}
		return object, err
	})
}

// FindInfoObject is [Catalog.InfoObject] for one that is needed: it says why there is none.
func (c *Catalog) FindInfoObject(ctx context.Context, name string) (*InfoObject, error) {
	name = strings.ToUpper(name)
	if abap.UTF16Len(name) > maxNameLength {
		return nil, notFound(name, "InfoObject", nil)
	}
	if !connector.IsInteractive(ctx) {
		c.infoObjects.Forget(name)
	}
	object, err := c.InfoObject(ctx, name)
	if object == nil && err == nil {
		c.infoObjects.Forget(name)
		object, err = c.readInfoObject(ctx, name)
	}
	if isAbsent(err) || rfc.Is(err, rfc.Returned) && !isRefusal(err) {
		return nil, notFound(name, "InfoObject", err)
	}
	return object, err
}

// FindInfoObjects is [Catalog.FindInfoObject] for each name, with so many calls at a time.
func (c *Catalog) FindInfoObjects(ctx context.Context, names []string, parallel int) ([]*InfoObject, error) {
	objects := make([]*InfoObject, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(parallel, 1))
	for i, name := range names {
		group.Go(func() (err error) {
			objects[i], err = c.FindInfoObject(ctx, name)
			return err
		})
	}
	return objects, group.Wait()
}

func (c *Catalog) readInfoObject(ctx context.Context, name string) (*InfoObject, error) {
	output, err := c.client.Read(ctx, "BAPI_IOBJ_GETDETAIL", abap.Struct{"INFOOBJECT": abap.Scalar(name), "VERSION": abap.Scalar(activeVersion)})
	if err != nil {
		return nil, err
	}
	object := InfoObjectOf(output.Struct("DETAILS"))
	for _, row := range inOrder(output.Rows("ATTRIBUTES")) {
		object.Attributes = append(object.Attributes, Attribute{
			Name: row.Text("ATTRINM"), Navigable: row.Text("ATTRITP") == "NAV", TimeDependent: isSet(row.Text("ATRTIMFL")),
		})
	}
	for _, row := range inOrder(output.Rows("COMPOUNDS")) {
		object.Compounds = append(object.Compounds, row.Text("IOBJCMP"))
	}
	return object, nil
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
