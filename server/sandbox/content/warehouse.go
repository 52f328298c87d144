package content

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/spile-hq/spile/server/sandbox/ddic"
)

// Owner is the user who built the warehouse.
const Owner = "BWADMIN"

var infoAreas = []struct{ name, parent, text string }{
	{"ZAHORN", "", "Ahorn Group"},
	{"ZSD", "ZAHORN", "Sales and distribution"}, {"ZSD_ORD", "ZSD", "Orders"}, {"ZSD_BIL", "ZSD", "Billing"},
	{"ZFI", "ZAHORN", "Finance"}, {"ZFI_GL", "ZFI", "General ledger"}, {"ZFI_APAR", "ZFI", "Payables and receivables"},
	{"ZFI_TR", "ZFI", "Treasury"}, {"ZCO", "ZFI", "Controlling"},
	{"ZSCM", "ZAHORN", "Supply chain"}, {"ZMM", "ZSCM", "Purchasing and stock"}, {"ZPP", "ZSCM", "Production"},
	{"ZHR", "ZAHORN", "People"}, {"ZSTAGE", "", "Staging"}, {"NODESNOTCONNECTED", "", "Unassigned nodes"},
}

const (
	orderItem   = "0DOC_NUMBER 0S_ORD_ITEM"
	billingItem = "0BILL_NUM 0BILL_ITEM"
	ledgerItem  = "0COMP_CODE 0AC_DOC_NO 0ITEM_NUM"
	salesData   = "0CALDAY 0SALESORG 0DISTR_CHAN 0CUSTOMER ZCUSTNAME 0MATERIAL ZPRODUCT 0QUANTITY 0UNIT 0NET_VALUE 0COST 0DOC_CURRCY"
	ledgerData  = "0FISCYEAR 0CALDAY 0GL_ACCOUNT ZPOSTTEXT 0DEB_CRE_LC 0LOC_CURRCY"
	stockData   = "0MATERIAL ZPRODUCT 0QUANTITY 0UNIT"
	amountData  = " 0AMOUNT 0CURRENCY"
)

// designs lists the DataStore objects. Each key has one characteristic with an open domain.
var designs = []design{
	{"ZSALES", Classic, "ZSD_ORD", 2400, "Sales order items", orderItem, salesData},
	{"ZQUOTES", Classic, "ZSD_ORD", 900, "Quotations", orderItem, salesData + " ZSTATUS"},
	{"ZRETURNS", Classic, "ZSD_ORD", 300, "Returns and complaints", orderItem, salesData + " ZSTATUS"},
	{"ZBACKLOG", Standard, "ZSD_ORD", 600, "Open order backlog", orderItem, salesData + " ZAMT_EUR"},
	{"ZDELIVERY", Standard, "ZSD_ORD", 1200, "Outbound deliveries", "0DELIV_NUMB", "0CALDAY 0PLANT 0CUSTOMER ZSTATUS " + stockData},
	{"ZSALESCUB", CubeLike, "ZSD", 2000, "Daily sales by product group", "0CALDAY 0SALESORG 0MATL_GROUP 0DOC_CURRCY", "0NET_VALUE 0COST ZCOUNT"},
	{"ZSALESPLN", DirectUpdate, "ZSD", 560, "Sales plan", "0CALDAY 0SALESORG 0MATL_GROUP", "ZAMT 0CURRENCY"},
	{"ZBILLING", Standard, "ZSD_BIL", 3200, "Billing items", billingItem, salesData + " 0PROFIT_CTR"},
	{"ZREBATES", Classic, "ZSD_BIL", 400, "Customer rebates", billingItem, "0CALDAY 0CUSTOMER ZCUSTNAME" + amountData},
	{"ZSALES_JP", Standard, "ZSD_BIL", 400, "Group sales in yen (円建て売上)", billingItem, "0CALDAY 0CUSTOMER ZCUSTNAME ZAMT_JPY ZAMT_EUR"},
	{"0FIGL_O10", Classic, "ZFI_GL", 1600, "General ledger: transaction figures", ledgerItem, ledgerData},
	{"ZGLITEMS", Standard, "ZFI_GL", 4000, "General ledger line items", ledgerItem, ledgerData + " 0COSTCENTER 0PROFIT_CTR ZAMT_EUR"},
	{"ZGLBAL", CubeLike, "ZFI_GL", 1920, "Daily account balances", "0CALDAY 0COMP_CODE 0GL_ACCOUNT 0LOC_CURRCY", "0DEB_CRE_LC ZAMT_EUR"},
	{"ZASSETS", Classic, "ZFI_GL", 480, "Fixed assets", "0COMP_CODE 0ASSET", "0CALDAY 0COSTCENTER" + amountData},
	{"ZTAX", Standard, "ZFI_GL", 800, "Tax items", ledgerItem, ledgerData + " 0COUNTRY"},
	{"ZAR_OPEN", Classic, "ZFI_APAR", 960, "Open receivables", ledgerItem, ledgerData + " 0CUSTOMER ZCUSTNAME ZSTATUS"},
	{"ZAP_OPEN", Classic, "ZFI_APAR", 800, "Open payables", ledgerItem, ledgerData + " 0VENDOR ZSTATUS"},
	{"ZCREDIT", DirectUpdate, "ZFI_APAR", 240, "Customer credit limits", "0CUSTOMER", "ZCUSTNAME ZSTATUS" + amountData},
	{"ZCASH", Standard, "ZFI_TR", 720, "Daily cash position", "0CALDAY 0COMP_CODE", "ZAMT_EUR" + amountData},
	{"ZFXDEALS", Standard, "ZFI_TR", 350, "Foreign exchange deals", "ZDEAL", "0CALDAY 0COMP_CODE ZSTATUS ZAMT_EUR" + amountData},
	{"ZCCA_ACT", Classic, "ZCO", 1440, "Cost centres: actual costs", ledgerItem, "0CALMONTH 0COSTCENTER 0GL_ACCOUNT" + amountData},
	{"ZCCA_PLAN", DirectUpdate, "ZCO", 960, "Cost centres: budget", "0CALDAY 0COMP_CODE 0COSTCENTER", "ZAMT 0CURRENCY"},
	{"ZCOPA", CubeLike, "ZCO", 2400, "Profitability analysis", "0CALDAY 0COMP_CODE 0PROFIT_CTR 0DOC_CURRCY", "0NET_VALUE 0COST"},
	{"ZPURCH", Classic, "ZMM", 1500, "Purchase order items", "0OI_EBELN 0OI_EBELP", "0CALDAY 0PLANT 0VENDOR " + stockData + amountData},
	{"ZSTOCK", Standard, "ZMM", 1280, "Daily stock levels", "0CALDAY 0PLANT 0MATERIAL", "ZPRODUCT 0QUANTITY 0UNIT" + amountData},
	{"ZVENDEVAL", Standard, "ZMM", 120, "Supplier evaluation", "0VENDOR", "0COUNTRY ZSTATUS ZCOUNT" + amountData},
	{"ZPRODORD", Classic, "ZPP", 700, "Production orders", "0PRODORDER", "0CALDAY 0PLANT ZSTATUS ZHOURS " + stockData},
	{"ZTIMES", Standard, "ZHR", 650, "Recorded working time", "0EMPLOYEE", "0CALMONTH 0COMP_CODE 0COSTCENTER ZHOURS"},
	{"ZSTG_ORD", InboundOnly, "ZSTAGE", 2400, "Web shop orders, as loaded", "", orderItem + " " + salesData},
	{"ZSTAGE_SO", Standard, "ZSTAGE", 0, "Orders pushed from outside", orderItem, "0CALDAY 0CUSTOMER ZCUSTNAME ZSTATUS 0QUANTITY 0UNIT ZCOUNT" + amountData},
	{"ZSTG_BANK", InboundOnly, "ZSTAGE", 1100, "Bank statements, as loaded", "", "0CALDAY 0COMP_CODE ZPOSTTEXT" + amountData},
}

// warehouse adds the DataStore objects and the tables that list BW's objects.
func (b *builder) warehouse() ([]*InfoObject, []*DSO) {
	objects := infoObjects()
	dsos := make([]*DSO, len(designs))
	for i, d := range designs {
		dsos[i] = b.dso(d, objects)
	}
	rows := catalogueRows(objects, dsos)
	const (
		language = "*LANGU LANG Language;"
		version  = "; *OBJVERS CHAR Object version;"
		texts    = "TXTSH CHAR(20) Short description; TXTLG CHAR(60) Long description"
		area     = "*INFOAREA CHAR(30) InfoArea" + version
		object   = "*IOBJNM CHAR(30) InfoObject" + version
		classic  = "*ODSOBJECT CHAR(30) DataStore object" + version
		advanced = "*ADSONM CHAR(30) DataStore object" + version
	)
	for _, t := range []struct{ name, text, fields string }{
		{"RSDAREA", "Directory of InfoAreas", area + `OBJSTAT CHAR(3) Status; OWNER CHAR(12) Owner; BWAPPL CHAR(10) Application
			INFOAREA_P CHAR(30) Parent; INFOAREA_C CHAR(30) First child; INFOAREA_N CHAR(30) Next`},
		{"RSDAREAT", "Texts of InfoAreas", language + area + texts},
		{"RSDIOBJ", "Directory of InfoObjects", object + "IOBJTP CHAR(3) Type; OBJSTAT CHAR(3) Status; FIELDNM CHAR(30) Field name"},
		{"RSDIOBJT", "Texts of InfoObjects", language + object + texts},
		{"RSDODSO", "Directory of DataStore objects", classic + `OBJSTAT CHAR(3) Status; OWNER CHAR(12) Owner; BWAPPL CHAR(10) Application
			INFOAREA CHAR(30) InfoArea; ODSOTYPE CHAR Type`},
		{"RSDODSOT", "Texts of DataStore objects", language + classic + texts},
		{"RSDODSOIOBJ", "InfoObjects of DataStore objects", classic + "*POSIT NUMC(4) Position; IOBJNM CHAR(30) InfoObject; KEYFLAG CHAR Key field"},
		{"RSOADSO", "Advanced DataStore objects", advanced + `INFOAREA CHAR(30) InfoArea; ACTIVATE_DATA CHAR Activate data
			WRITE_CHANGELOG CHAR Write change log; CUBEDELTAONLY CHAR All characteristics are key; DIRECT_UPDATE CHAR Direct update; XML_UI RSTR Definition`},
		{"RSOADSOT", "Texts of advanced DataStore objects", language + advanced + `*TTYP CHAR(4) Text type; *COLNAME CHAR(30) Field
			DESCRIPTION CHAR(60) Description; QUICK_INFO CHAR(60) Quick info`},
	} {
		b.literal(t.name, t.text, t.fields, rows[t.name])
	}
	return objects, dsos
}

func catalogueRows(objects []*InfoObject, dsos []*DSO) map[string][][]string {
	rows := map[string][][]string{}
	add := func(table string, row ...string) { rows[table] = append(rows[table], row) }
	addText := func(table, name, version, text string) {
		add(table, "E", name, version, string(ddic.Clip(text, 20)), text)
	}
	flag := func(set bool) string { return string(ddic.Flag(set)) }
	firstUnder := func(parent string, start int) string {
		for _, area := range infoAreas[start:] {
			if area.parent == parent {
				return area.name
			}
		}
		return ""
	}
	for i, area := range infoAreas {
		add("RSDAREA", area.name, "A", "ACT", Owner, "BW", area.parent, firstUnder(area.name, 0), firstUnder(area.parent, i+1))
		addText("RSDAREAT", area.name, "A", area.text)
	}
	// As in a real system, an active object also has a modified version.
	for _, version := range []string{"A", "M"} {
		for _, o := range objects {
			add("RSDIOBJ", o.Name, version, o.Type, "ACT", o.Column.Name)
			addText("RSDIOBJT", o.Name, version, o.Text)
		}
		for _, d := range dsos {
			if d.Kind == Classic {
				add("RSDODSO", d.Name, version, "ACT", Owner, "BW", d.InfoArea)
				addText("RSDODSOT", d.Name, version, d.Text)
				for i, field := range d.Fields {
					add("RSDODSOIOBJ", d.Name, version, fmt.Sprint(i+1), field.Name, flag(field.Key))
				}
				continue
			}
			add("RSOADSO", d.Name, version, d.InfoArea, flag(d.Kind == Standard || d.Kind == CubeLike), flag(d.Kind == Standard),
				flag(d.Kind == CubeLike), flag(d.Kind == DirectUpdate), hex.EncodeToString([]byte(definitionXML(d))))
			add("RSOADSOT", "E", d.Name, version, "EUSR", "", d.Text)
			for _, field := range d.Fields {
				add("RSOADSOT", "E", d.Name, version, "ELEM", field.Name, field.Text)
			}
		}
	}
	return rows
}

// definitionXML holds the parts of an aDSO's definition that are known: its elements and its key.
func definitionXML(d *DSO) string {
	var elements, keys strings.Builder
	for _, field := range d.Fields {
		fmt.Fprintf(&elements, `<element xsi:type="adso:AdsoElement" name=%q infoObjectName=%[1]q/>`, field.Name)
		if field.Key {
			fmt.Fprintf(&keys, "<keyElement>#///%s</keyElement>", field.Name)
		}
	}
	return fmt.Sprintf(`<adso:dataStore xmlns:adso="http://www.sap.com/bw/modeling/adso.ecore" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" name=%q>%s%s</adso:dataStore>`,
		d.Name, &elements, &keys)
}
