package providers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// InfoProviderFunction is RSDRI_INFOPROV_READ_RFC, as far as result type V needs it. The names of
// its types, its exceptions and several widths are recalled.
var InfoProviderFunction = ddic.Function("RSDRI_INFOPROV_READ_RFC", "Read the data of an InfoProvider",
	`I I_INFOPROV CHAR(30); I? I_MAXROWS INT4 =0; I? I_RESULTTYPE CHAR; I? I_REFERENCE_DATE DATS =SY-DATUM
	I? I_USE_DB_AGGREGATION CHAR =RS_C_TRUE; I? I_USE_AGGREGATES CHAR =RS_C_TRUE; I? I_ROLLUP_ONLY CHAR =RS_C_TRUE; I? I_CURRENCY_CONVERSION CHAR ='X'
	E E_END_OF_DATA CHAR; E E_SPLIT_OCCURRED CHAR; E E_AGGREGATE CHAR(30); E E_STEPUID CHAR(25)
	T I_T_SFC RSDRI_S_SFC; T I_T_SFK RSDRI_S_SFK; T? I_T_RANGE RSDRI_S_RANGE; T? E_T_RFCDATAV RSDRI_S_RFCDATAV
	X ILLEGAL_INPUT ILLEGAL_INPUT_SFC ILLEGAL_INPUT_SFK ILLEGAL_INPUT_RANGE NO_AUTHORIZATION X_MESSAGE`,
	ddic.Structure("RSDRI_S_SFC", `CHANM CHAR(30); CHAALIAS CHAR(30); ORDERBY INT4`),
	ddic.Structure("RSDRI_S_SFK", `KYFNM CHAR(30); KYFALIAS CHAR(30); AGGR CHAR(3)`),
	ddic.Structure("RSDRI_S_RANGE", `CHANM CHAR(30); SIGN CHAR; COMPOP CHAR(2); LOW CHAR(60); HIGH CHAR(60)`),
	ddic.Structure("RSDRI_S_RFCDATAV", `ID INT4; IOBJNM CHAR(30); VALUE CHAR(60); UNIT CHAR(5)`))

// isOn reads a flag that is set unless the caller sends it blank.
func isOn(input abap.Struct, name string) bool { return input[name] == nil || input.Text(name) != "" }

// ReadInfoProvider answers [InfoProviderFunction]. convert is what I_CURRENCY_CONVERSION is taken to do to an amount.
func (t Target) ReadInfoProvider(ctx context.Context, input abap.Struct, convert func(amount, currency string) string) (abap.Struct, error) {
	characteristics, keyFigures := t.infoObjects(input.Rows("I_T_SFC"), "CHANM"), t.infoObjects(input.Rows("I_T_SFK"), "KYFNM")
	ranges, ok := t.ranges(input.Rows("I_T_RANGE"), "CHANM", "COMPOP")
	var exception string
	switch {
	case input.Text("I_RESULTTYPE") != "V":
		exception = "ILLEGAL_INPUT"
	case slices.ContainsFunc(characteristics, func(o *content.InfoObject) bool { return o == nil || o.Type == "KYF" }):
		exception = "ILLEGAL_INPUT_SFC"
	case slices.ContainsFunc(keyFigures, func(o *content.InfoObject) bool { return o == nil || o.Type != "KYF" }):
		exception = "ILLEGAL_INPUT_SFK"
	case !ok:
		exception = "ILLEGAL_INPUT_RANGE"
	}
	if exception != "" {
		return nil, &rfc.Error{Failure: rfc.Exception, Key: exception}
	}
	if request := t.infoObject(content.RequestObject); request != nil && isOn(input, "I_ROLLUP_ONLY") {
		ranges = append(ranges, Range{Column: request.Column.Name, Sign: "E", Option: "GT", Low: content.RolledUpRequest})
	}
	wanted, most, cut := slices.Concat(characteristics, keyFigures), ddic.Int(input, "I_MAXROWS"), false
	var rows [][]string
	// Each part is aggregated on its own.
	for _, table := range t.Tables {
		facts, err := t.rows(ctx, table, wanted, ranges, 0)
		if err != nil {
			return nil, err
		}
		if t.Quirks.CutsBeforeAggregating && most > 0 && len(facts) > most {
			facts, cut = facts[:most], true
		}
		if isOn(input, "I_USE_DB_AGGREGATION") {
			facts = aggregate(facts, wanted, len(characteristics))
		}
		rows = append(rows, facts...)
	}
	if most > 0 && len(rows) > most {
		rows, cut = rows[:most], true
	}
	if !isOn(input, "I_CURRENCY_CONVERSION") {
		convert = func(amount, _ string) string { return amount }
	}
	split := len(t.Tables) > 1 || t.Quirks.CutsBeforeAggregating && cut
	return abap.Struct{"E_T_RFCDATAV": t.values(rows, wanted, convert), "E_END_OF_DATA": ddic.Flag(!cut), "E_SPLIT_OCCURRED": ddic.Flag(split)}, nil
}

// aggregate adds up the rows that share their leading characteristics.
func aggregate(facts [][]string, wanted []*content.InfoObject, characteristics int) (rows [][]string) {
	sums := map[string][]string{}
	for _, fact := range facts {
		key := strings.Join(fact[:characteristics], "\x00")
		sum := sums[key]
		if sum == nil {
			sums[key], rows = fact, append(rows, fact)
			continue
		}
		for i := characteristics; i < len(fact); i++ {
			sum[i] = database.Sum(sum[i], fact[i], wanted[i].Column.Type.Decimals)
		}
	}
	return rows
}

func (t Target) values(rows [][]string, wanted []*content.InfoObject, convert func(amount, currency string) string) (lines abap.Table) {
	for id, row := range rows {
		for i, object := range wanted {
			value, unit := row[i], object.FixedCurrency
			if at := slices.IndexFunc(wanted, func(o *content.InfoObject) bool { return o.Name == object.Unit }); at >= 0 {
				unit = row[at]
			}
			if object.Column.Type.DataType == "CURR" {
				value = convert(value, unit)
			}
			if value = t.Quirks.written(object.Column.Type, value); isNumber(object.Column.Type) {
				value = fmt.Sprintf("%60s", value)
			}
			lines = append(lines, ddic.Record("ID", fmt.Sprint(id+1), "IOBJNM", object.Name, "VALUE", strings.TrimRight(value, " "), "UNIT", unit))
		}
	}
	return lines
}
