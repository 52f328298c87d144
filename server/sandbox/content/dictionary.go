package content

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
)

// The parts of the catalogue's further names, such as ZFI_INVOICE_HDR. Each list is in order.
var (
	fillerModules = pairs(`AA:Assets BC:Basis CO:Controlling CRM:CRM EHS:Safety EWM:Warehouse FI:Finance GTS:Trade HR:Personnel LE:Logistics
		MDG:Governance MM:Materials PM:Maintenance PP:Production PS:Projects QM:Quality RE:Property SD:Sales SRM:Sourcing TR:Treasury`)
	fillerTopics = pairs(`ACCRUAL:accrual APPROVAL:approval AUDIT:audit BATCH:batch BONUS:bonus BUDGET:budget CLAIM:claim CONTRACT:contract
		COST:cost CREDIT:credit CUSTOMS:customs DELIVERY:delivery DISCOUNT:discount DUNNING:dunning FORECAST:forecast FREIGHT:freight
		INVOICE:invoice LEASE:lease LICENCE:licence LIMIT:limit METER:meter ORDER:order PARTNER:partner PAYMENT:payment PERMIT:permit
		PLAN:plan PRICE:price QUOTA:quota REBATE:rebate RETURN:return RISK:risk ROUTE:route SAMPLE:sample SERVICE:service SHIFT:shift
		STOCK:stock TARIFF:tariff TAX:tax VENDOR:vendor WARRANTY:warranty`)
	fillerKinds = pairs(`ARC:archive ATT:attachments BAL:balances CFG:settings CHG:changes DOC:documents ERR:errors EXP:exports GRP:groups
		HDR:headers HIS:history IDX:index IMP:imports ITM:items LOG:log MAP:mapping MSG:messages QUE:queue REF:references RUL:rules
		STA:statuses STG:staging SUM:totals TXT:texts VER:versions`)
)

const fillerNames = 20 * 40 * 25

type wordList struct{ codes, words []string }

func pairs(text string) (list wordList) {
	for _, pair := range strings.Fields(text) {
		code, word, _ := strings.Cut(pair, ":")
		list.codes, list.words = append(list.codes, code), append(list.words, word)
	}
	return list
}

// filler is the many small tables that make the catalogue as long as a real one.
type filler struct {
	dice
	client     column
	count      int
	name, text cell
}

func newFiller(b *builder) filler {
	count := cmp.Or(b.options.Catalogue, fillerNames)
	index := spread(count, fillerNames)
	kind := index.modulo(len(fillerKinds.codes))
	topic := index.over(len(fillerKinds.codes)).modulo(len(fillerTopics.codes))
	module := index.over(len(fillerKinds.codes) * len(fillerTopics.codes))
	return filler{
		dice: b.dice, client: b.client(), count: count,
		name: joined(fixed("Z"), from(fillerModules.codes, module), fixed("_"), from(fillerTopics.codes, topic), fixed("_"), from(fillerKinds.codes, kind)),
		text: joined(from(fillerModules.words, module), fixed(": "), from(fillerTopics.words, topic), fixed(" "), from(fillerKinds.words, kind)),
	}
}

// table builds the named table, or returns nil if it is not one of these.
func (f filler) table(name string) *database.Table {
	index, found := sort.Find(f.count, func(i int) int { return strings.Compare(name, string(f.name(nil, i))) })
	if !found {
		return nil
	}
	company := f.below(name, len(companyCodes))
	return generated(name, string(f.text(nil, index)), 5+f.below("rows", 200)(index), []column{
		f.client,
		{"*DOCNR CHAR(10) ~ALPHA Document number", digits(10, position.plus(70001))},
		{"BUKRS CHAR(4) Company code", from(companyCodes, company)},
		{"AMOUNT CURR(15,2) @WAERS Amount", decimal(2, inCurrency(f.price(name), company))},
		{"WAERS CUKY Currency", from(currencies, company)},
		{"ERDAT DATS Created on", date(f.below(name+" day", businessDays))},
		{"ERNAM CHAR(12) Created by", f.oneOf(name+" user", users...)},
	})
}

// dictionary adds the dictionary tables, holding the filler. Other tables are entered by [Company.Add].
func (b *builder) dictionary(f filler) {
	const tableName = "*TABNAME CHAR(30) Table name"
	state, version := column{"*AS4LOCAL CHAR Activation state", fixed("A")}, column{"*AS4VERS NUMC(4) Version", fixed("0000")}
	class := column{"TABCLASS CHAR(8) Table category", fixed("TRANSP")}
	tables := b.generate("DD02L", "SAP tables", f.count, []column{
		{tableName, f.name}, state, version, class, {"SQLTAB CHAR(30) Pool or cluster", fixed("")}, {"CLIDEP CHAR Client-specific", fixed("X")},
		{"CONTFLAG CHAR Delivery class", fixed("A")}, {"AS4DATE DATS Changed on", date(b.below("activated", businessDays))},
	})
	// A structure and a version that was never activated, neither of which can be read.
	b.put(tables, [][]string{{"BAPIRET2", "A", "", "INTTAB"}, {"ZDRAFT", "N", "", "TRANSP"}})

	name := column{tableName, at(position.over(2), f.name)}
	language := column{"*DDLANGUAGE LANG Language", from([]string{"D", "E"}, position.modulo(2))}
	text := column{"DDTEXT CHAR(60) Short description", joined(from([]string{"Tabelle ", ""}, position.modulo(2)), at(position.over(2), f.text))}
	b.put(b.generate("DD02T", "SAP table texts", 2*f.count, []column{name, language, state, version, text}),
		[][]string{{"BAPIRET2", "E", "A", "", "Return parameter"}, {"ZDRAFT", "E", "N", "", "Draft"}})
	listing := b.generate("DD02V", "Tables with their texts", 2*f.count, []column{name, language, class, text})
	listing.IsView = true
	b.put(listing, [][]string{{"BAPIRET2", "E", "INTTAB", "Return parameter"}})

	fields := dictionaryRows([]*database.Table{f.table(string(f.name(nil, 0)))})["DD03L"]
	slices.SortFunc(fields, slices.Compare)
	columns := []column{{tableName, at(position.over(len(fields)), f.name)}}
	for i, declaration := range fieldListColumns {
		values := func(dst []byte, row int) []byte { return append(dst, fields[row%len(fields)][i+1]...) }
		if strings.HasPrefix(declaration, "REFTABLE") {
			values = func(dst []byte, row int) []byte {
				if fields[row%len(fields)][i+1] == "" {
					return dst
				}
				return columns[0].values(dst, row)
			}
		}
		columns = append(columns, column{declaration, values})
	}
	b.generate("DD03L", "Table fields", f.count*len(fields), columns)

	b.literal("DD27S", "Fields of views", `*VIEWNAME CHAR(30) View; *AS4LOCAL CHAR Activation state; *AS4VERS NUMC(4) Version; *OBJPOS NUMC(4) Position
		VIEWFIELD CHAR(30) View field; TABNAME CHAR(30) Table name; FIELDNAME CHAR(30) Field name`, nil)
	b.literal("TFDIR", "Function modules", "*FUNCNAME CHAR(30) Function module; PNAME CHAR(40) Program; INCLUDE NUMC(2) Include; FMODE CHAR Type of function module",
		[][]string{{"CONVERSION_EXIT_ALPHA_INPUT", "SAPLALFA", "01", ""}})
	b.literal("TFTIT", "Function module texts", "*SPRAS LANG Language; *FUNCNAME CHAR(30) Function module; STEXT CHAR(74) Short text", nil)
}

// fieldListColumns are those of DD03L after TABNAME.
var fieldListColumns = []string{
	"*FIELDNAME CHAR(30) Field name", "*AS4LOCAL CHAR Activation state", "*AS4VERS NUMC(4) Version", "*POSITION NUMC(4) Position",
	"KEYFLAG CHAR Key field", "ROLLNAME CHAR(30) Data element", "INTTYPE CHAR ABAP type", "REFTABLE CHAR(30) Reference table",
	"REFFIELD CHAR(30) Reference field", "DATATYPE CHAR(4) Data type", "LENG NUMC(6) Length", "DECIMALS NUMC(6) Decimals",
}

// dictionaryRows returns, by dictionary table, the rows that describe some tables.
func dictionaryRows(tables []*database.Table) map[string][][]string {
	rows := map[string][][]string{}
	add := func(table string, row ...string) { rows[table] = append(rows[table], row) }
	for _, t := range tables {
		class, text := "TRANSP", string(ddic.Clip(t.Text, 60))
		if t.IsView {
			class = "VIEW"
		}
		add("DD02L", t.Name, "A", "0000", class, "", string(ddic.Flag(t.ClientDependent())), "A", "20230102")
		add("DD02T", t.Name, "E", "A", "0000", text)
		add("DD02V", t.Name, "E", class, text)
		for i, f := range t.Type.Fields {
			if base := t.Source(); base != nil {
				add("DD27S", t.Name, "A", "0000", string(ddic.Digits(i+1, 4)), f.Name, base.Name, f.Name)
			}
			letter := ddic.Letter(f.Type)
			if letter == "b" || letter == "s" || letter == "I" {
				letter = "X"
			}
			add("DD03L", t.Name, f.Name, "A", "0000", string(ddic.Digits(i+1, 4)), string(ddic.Flag(f.Key)), f.DataElement, letter,
				f.RefTable, f.RefField, f.Type.DataType, string(ddic.Digits(f.Type.Length, 6)), string(ddic.Digits(f.Type.Decimals, 6)))
		}
	}
	return rows
}
