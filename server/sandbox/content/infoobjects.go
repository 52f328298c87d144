package content

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
)

// InfoObject is a characteristic, key figure, unit or time characteristic of BW.
type InfoObject struct {
	Name, Text string
	// Type is CHA, KYF, UNI, TIM or DPA.
	Type string
	// Column is how the InfoObject appears in a generated table.
	Column abap.Field
	// Unit is the InfoObject that holds a key figure's currency or unit, unless it has a FixedCurrency.
	Unit, FixedCurrency string
	// NonCumulative marks a key figure as a stock. The sandbox has none of its own.
	NonCumulative bool
	MasterData

	domain
}

// TakesLowerCase reports whether a characteristic holds free text.
func (o *InfoObject) TakesLowerCase() bool {
	return slices.Contains([]string{"ZCUSTNAME", "ZPRODUCT", "ZPOSTTEXT"}, o.Name)
}

// domain is a characteristic's values, which rise with their index.
type domain struct {
	// Characteristics on one subject, such as a company and its currency, share their index in a row.
	subject string
	size    int
	// open says that there are as many values as a key needs.
	open  bool
	value cell
}

// InfoObject returns the named InfoObject, or nil.
func (c *Company) InfoObject(name string) *InfoObject { return findInfoObject(c.InfoObjects, name) }

func findInfoObject(objects []*InfoObject, name string) *InfoObject {
	if at := slices.IndexFunc(objects, func(o *InfoObject) bool { return o.Name == name }); at >= 0 {
		return objects[at]
	}
	return nil
}

// generatedName puts a name in BW's namespaces: /BI0/ for SAP's content, which loses its 0, and /BIC/ for a customer's.
func generatedName(infix, name string) string {
	if rest, delivered := strings.CutPrefix(name, "0"); delivered {
		return "/BI0/" + infix + rest
	}
	return "/BIC/" + infix + name
}

func columnName(infoObject string) string {
	return strings.TrimPrefix(generatedName("", infoObject), "/BI0/")
}

// newInfoObject takes a declaration as for [ddic.Field], whose @ mark names an InfoObject.
func newInfoObject(kind, declaration string, values domain) *InfoObject {
	field := ddic.Field(declaration)
	object := &InfoObject{Name: field.Name, Text: field.Text, Type: kind, Unit: field.RefField, domain: values}
	object.subject = cmp.Or(values.subject, field.Name)
	field.Name, field.DataElement = columnName(object.Name), generatedName("OI", object.Name)
	if object.Unit != "" {
		field.RefField = columnName(object.Unit)
	}
	object.Column = field
	return object
}

func infoObjects() []*InfoObject {
	list := func(subject string, choices ...string) domain {
		return domain{subject: subject, size: len(choices), value: from(choices, position)}
	}
	series := func(width, first int) domain {
		return domain{size: 240, open: true, value: digits(width, position.plus(first))}
	}
	steps := func(width, first, step, size int) domain {
		return domain{size: size, value: digits(width, position.times(step).plus(first))}
	}
	day := func(value cell) domain { return domain{subject: "day", size: businessDays, open: true, value: value} }
	characteristic := func(declaration string, values domain) *InfoObject { return newInfoObject("CHA", declaration, values) }
	keyFigure := func(declaration string) *InfoObject { return newInfoObject("KYF", declaration, domain{}) }
	groupAmount := keyFigure("ZAMT_EUR CURR(17,2) Amount in group currency")
	groupAmount.FixedCurrency = "EUR"
	yenAmount := keyFigure("ZAMT_JPY CURR(17,2) Amount in yen")
	yenAmount.FixedCurrency = "JPY"
	return []*InfoObject{
		newInfoObject("DPA", "0RECORDMODE CHAR Update mode", list("", "")),
		newInfoObject("DPA", RequestObject+" CHAR(30) Request", list("", RolledUpRequest, LatestRequest)),
		newInfoObject("TIM", "0CALDAY DATS Calendar day", day(date(position))),
		newInfoObject("TIM", "0CALMONTH NUMC(6) Calendar month", day(leading(6, date(position)))),
		newInfoObject("TIM", "0FISCYEAR NUMC(4) Fiscal year", day(leading(4, date(position)))),
		newInfoObject("UNI", "0CURRENCY CUKY Currency", list("company", currencies...)),
		newInfoObject("UNI", "0DOC_CURRCY CUKY Document currency", list("company", currencies...)),
		newInfoObject("UNI", "0LOC_CURRCY CUKY Local currency", list("company", currencies...)),
		newInfoObject("UNI", "0UNIT UNIT ~CUNIT Unit of measure", list("", "ST")),
		characteristic("0COMP_CODE CHAR(4) Company code", list("company", companyCodes...)),
		characteristic("0SALESORG CHAR(4) Sales organisation", list("company", companyCodes...)),
		characteristic("0PLANT CHAR(4) Plant", list("company", companyCodes...)),
		characteristic("0COUNTRY CHAR(3) Country", list("company", countries...)),
		characteristic("0DISTR_CHAN CHAR(2) Distribution channel", list("", "10", "20", "30")),
		characteristic("0DOC_NUMBER CHAR(10) ~ALPHA Sales document", series(10, 30000001)),
		characteristic("0S_ORD_ITEM NUMC(6) Sales document item", steps(6, 10, 10, 3)),
		characteristic("0BILL_NUM CHAR(10) ~ALPHA Billing document", series(10, 90000001)),
		characteristic("0BILL_ITEM NUMC(6) Billing item", steps(6, 10, 10, 4)),
		characteristic("0DELIV_NUMB CHAR(10) ~ALPHA Delivery", series(10, 80000001)),
		characteristic("0AC_DOC_NO CHAR(10) ~ALPHA Accounting document", series(10, 100000001)),
		characteristic("0ITEM_NUM NUMC(3) Line item", steps(3, 1, 1, 2)),
		characteristic("0OI_EBELN CHAR(10) ~ALPHA Purchasing document", series(10, 4500000001)),
		characteristic("0OI_EBELP NUMC(5) Purchasing document item", steps(5, 10, 10, 3)),
		characteristic("0CUSTOMER CHAR(10) ~ALPHA Customer", domain{subject: "customer", size: 240, open: true, value: customerNumber(position)}),
		characteristic("0SOLD_TO CHAR(10) ~ALPHA Sold-to party", domain{subject: "customer", size: 240, value: customerNumber(position)}),
		characteristic("ZCUSTNAME CHAR(35) Customer name", domain{subject: "customer", size: 240, value: from(customerNames, position.modulo(len(customerNames)))}),
		characteristic("0VENDOR CHAR(10) ~ALPHA Supplier", series(10, 700001)),
		characteristic("0MATERIAL CHAR(18) ~MATN1 Material", domain{subject: "product", size: len(products), value: materialNumber(position)}),
		characteristic("ZPRODUCT CHAR(40) Product description", list("product", products...)),
		characteristic("0MATL_GROUP CHAR(9) Material group", list("", productGroups...)),
		characteristic("0GL_ACCOUNT CHAR(10) ~ALPHA G/L account", list("", accounts...)),
		characteristic("0COSTCENTER CHAR(10) ~ALPHA Cost centre", steps(10, 4100, 100, 12)),
		characteristic("0PROFIT_CTR CHAR(10) ~ALPHA Profit centre", steps(10, 1400, 1, 10)),
		characteristic("0ASSET CHAR(12) ~ALPHA Asset", series(12, 20001)),
		characteristic("0EMPLOYEE NUMC(8) Employee", series(8, 10001)),
		characteristic("0PRODORDER CHAR(12) ~ALPHA Production order", series(12, 1000001)),
		characteristic("ZDEAL CHAR(13) ~ALPHA Treasury deal", series(13, 6000001)),
		characteristic("ZSTATUS CHAR(8) Processing status", list("", "BLOCKED", "CLOSED", "OPEN", "RELEASED")),
		characteristic("ZPOSTTEXT CHAR(50) Posting text", list("", postingTexts...)),
		keyFigure("0NET_VALUE CURR(17,2) @0DOC_CURRCY Net value"),
		keyFigure("0COST CURR(17,2) @0DOC_CURRCY Cost"),
		keyFigure("0AMOUNT CURR(17,2) @0CURRENCY Amount"),
		keyFigure("0DEB_CRE_LC CURR(17,2) @0LOC_CURRCY Amount in local currency"),
		keyFigure("ZAMT CURR(17,2) @0CURRENCY Planned amount"),
		groupAmount, yenAmount,
		keyFigure("0QUANTITY QUAN(17,3) @0UNIT Quantity"),
		keyFigure("ZHOURS DEC(17,3) Hours"),
		keyFigure("ZCOUNT INT4 Number of records"),
	}
}
