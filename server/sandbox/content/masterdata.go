package content

import (
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
)

// MasterData is what a characteristic has besides its values.
type MasterData struct {
	// Basic is the characteristic that it refers to, or nil.
	Basic      *InfoObject
	Compounds  []*InfoObject
	Attributes []Attribute
	// AttributeTable lacks the attributes that depend on time, and AttributeView has them all.
	AttributeTable, AttributeView, TextTable string
	// IsProvider says that its attributes can be read as an InfoProvider.
	IsProvider bool
}

// Attribute is an InfoObject in a characteristic's master data.
type Attribute struct {
	*InfoObject
	Navigable, TimeDependent bool
}

// periods are the two in which time-dependent master data differs, each as its last and first day.
var periods = [][]string{{"20241231", "10000101"}, {"99991231", "20250101"}}

const (
	languageKey = "*LANGU LANG Language"
	versionKey  = "*OBJVERS CHAR Object version"
	changedFlag = "CHANGED CHAR Change flag"
	validTo     = "*DATETO DATS Valid to"
	validFrom   = "DATEFROM DATS Valid from"
	mediumText  = "TXTMD CHAR(40) Medium description"
)

// masterData gives some characteristics attributes and texts, and adds the tables that list them.
func (b *builder) masterData(objects []*InfoObject) {
	find := func(name string) *InfoObject { return findInfoObject(objects, name) }
	value := func(o *InfoObject, index int) string { return string(o.value(nil, index)) }

	customer := find("0CUSTOMER")
	customer.IsProvider, find("0SOLD_TO").Basic = true, customer
	customer.Attributes = []Attribute{{find("0COUNTRY"), true, false}, {InfoObject: find("ZCUSTNAME")}, {InfoObject: find("0AMOUNT")}, {InfoObject: find("0CURRENCY")}}
	// BW keeps a row for the blank value, and a changed row in version M until it is activated.
	rows, texts := [][]string{{"", "A"}, {value(customer, 0), "M", "I", "AT", "Not active yet"}}, [][]string(nil)
	for i := range customer.size {
		name, company := customerNames[i%len(customerNames)], i%len(customerNames)/3
		rows = append(rows, []string{value(customer, i), "A", "", countries[company], name, fmt.Sprintf("%d.50", 1000+25*i), currencies[company]})
		texts = append(texts, []string{value(customer, i), name})
	}
	b.attributes(customer, rows)
	b.texts(customer, texts, mediumText)

	material := find("0MATERIAL")
	material.Attributes, rows, texts = []Attribute{{find("0MATL_GROUP"), true, false}}, [][]string{{"", "A"}}, nil
	for i, product := range products {
		rows = append(rows, []string{value(material, i), "A", "", productGroups[i%len(productGroups)]})
		texts = append(texts, []string{value(material, i), "E", product}, []string{value(material, i), "D", fmt.Sprintf("Erzeugnis %d", i+1)})
	}
	b.attributes(material, rows)
	b.texts(material, texts, languageKey, mediumText)

	centre := find("0COSTCENTER")
	centre.IsProvider, centre.Compounds, rows, texts = true, []*InfoObject{find("0COMP_CODE")}, nil, nil
	centre.Attributes = []Attribute{{InfoObject: find("0COUNTRY")}, {find("0PROFIT_CTR"), true, true}}
	for c, company := range companyCodes {
		for i := range centre.size {
			for p, period := range periods {
				key := []string{company, value(centre, i)}
				rows = append(rows, slices.Concat(key, []string{"A"}, period, []string{"", countries[c], value(find("0PROFIT_CTR"), (i+p)%10)}))
				texts = append(texts, slices.Concat(key, []string{"E"}, period, []string{fmt.Sprintf("%s %d", []string{"Department", "Team"}[p], i+1)}))
			}
		}
	}
	b.attributes(centre, rows)
	b.texts(centre, texts, languageKey, validTo, validFrom, mediumText)

	texts = nil
	for i, company := range companyCodes {
		texts = append(texts, []string{company, companyNames[i]})
	}
	b.texts(find("0COMP_CODE"), texts, mediumText)
	b.infoObjectDirectory(objects)
}

// masterFields returns a characteristic's key, followed by declared fields.
func masterFields(o *InfoObject, declarations ...string) (fields []abap.Field) {
	for _, part := range append(slices.Clone(o.Compounds), o) {
		fields = append(fields, part.Column)
		fields[len(fields)-1].Key = true
	}
	for _, declaration := range declarations {
		fields = append(fields, ddic.Field(declaration))
	}
	return fields
}

func (b *builder) masterTable(o *InfoObject, infix, role string, fields []abap.Field, rows [][]string) *database.Table {
	table := b.add(database.New(ddic.StructureOf(generatedName(infix, o.Name), fields), role+": "+o.Text, nil))
	b.put(table, rows)
	return table
}

func (b *builder) texts(o *InfoObject, rows [][]string, declarations ...string) {
	o.TextTable = b.masterTable(o, "T", "Texts", masterFields(o, declarations...), rows).Name
}

// attributes takes the rows of the view, and derives the table from them.
func (b *builder) attributes(o *InfoObject, rows [][]string) {
	all, constant := masterFields(o, versionKey, changedFlag), masterFields(o, versionKey, changedFlag)
	if slices.ContainsFunc(o.Attributes, func(a Attribute) bool { return a.TimeDependent }) {
		all = masterFields(o, versionKey, validTo, validFrom, changedFlag)
	}
	for _, attribute := range o.Attributes {
		if all = append(all, attribute.Column); !attribute.TimeDependent {
			constant = append(constant, attribute.Column)
		}
	}
	view := b.masterTable(o, "M", "Master data", all, rows)
	view.IsView, rows = true, nil
	for whole := range view.All() {
		var row []string
		for _, field := range constant {
			row = append(row, whole[view.Type.FieldIndex(field.Name)])
		}
		rows = append(rows, row)
	}
	o.AttributeView, o.AttributeTable = view.Name, b.masterTable(o, "P", "Attributes", constant, rows).Name
}

// infoObjectDirectory adds the tables that say how InfoObjects use each other.
func (b *builder) infoObjectDirectory(objects []*InfoObject) {
	var attributes, compounds, characteristics, keyFigures [][]string
	for _, o := range objects {
		for i, attribute := range o.Attributes {
			attributes = append(attributes, []string{o.Name, "A", attribute.Name, fmt.Sprint(i + 1)})
		}
		for i, compound := range o.Compounds {
			compounds = append(compounds, []string{o.Name, "A", fmt.Sprint(i + 1), compound.Name})
		}
		switch {
		case o.Type == "KYF":
			keyFigures = append(keyFigures, []string{o.Name, "A", o.Unit})
		case o.Basic != nil:
			characteristics = append(characteristics, []string{o.Name, "A", o.Basic.Name})
		default:
			characteristics = append(characteristics, []string{o.Name, "A", o.Name})
		}
	}
	const version = "; " + versionKey + "; "
	b.literal("RSDBCHATR", "Attributes of characteristics", "*CHABASNM CHAR(30) Characteristic"+version+"*ATTRINM CHAR(30) Attribute; POSIT NUMC(4) Position", attributes)
	b.literal("RSDIOBJCMP", "Compounding of InfoObjects", "*IOBJNM CHAR(30) InfoObject"+version+"*POSIT NUMC(4) Position; IOBJCMP CHAR(30) Superior InfoObject", compounds)
	b.literal("RSDCHA", "Directory of characteristics", "*CHANM CHAR(30) Characteristic"+version+"CHABASNM CHAR(30) Basic characteristic", characteristics)
	b.literal("RSDKYF", "Directory of key figures", "*KYFNM CHAR(30) Key figure"+version+"UNINM CHAR(30) Currency or unit", keyFigures)
}

// Currencies returns every currency that the system knows.
func (c *Company) Currencies() []string {
	known := slices.Clone(currencies)
	for row := range c.Table("TCURX").All() {
		known = append(known, row[0])
	}
	slices.Sort(known)
	return slices.Compact(known)
}
