package sandbox

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/providers"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// bwTypes hold the fields whose names are known. Real systems have more, and many widths and the
// names of the list and selection structures are recalled, so a client must go by field name.
var bwTypes = []*abap.Type{
	rfc.BAPIRET2,
	ddic.Structure("BAPI6116L", `ODSOBJECT CHAR(30); OBJVERS CHAR; TEXTLONG CHAR(60); OBJSTAT CHAR(3); ACTIVFL CHAR; INFOAREA CHAR(30); ODSOTYPE CHAR`),
	ddic.Structure("BAPI6116SL", `SIGN CHAR; OPTION CHAR(2); ODSOBJECTLOW CHAR(30); ODSOBJECTHIGH CHAR(30)`),
	ddic.Structure("BAPI6100SL", `SIGN CHAR; OPTION CHAR(2); TEXTLONGLOW CHAR(60); TEXTLONGHIGH CHAR(60)`),
	ddic.Structure("BAPI6116", `ODSOBJECT CHAR(30); OBJVERS CHAR; CONTREL CHAR(6); CONTTIMESTMP DEC(15); OWNER CHAR(12); BWAPPL CHAR(10)
		INFOAREA CHAR(30); ODSOTYPE CHAR; BEXFL CHAR; AUTOQUALOKFL CHAR; READMODE CHAR; OBJSTAT CHAR(3); ACTIVFL CHAR; LANGU LANG; TEXTLONG CHAR(60)`),
	ddic.Structure("BAPI6116IO", `ODSOBJECT CHAR(30); POSIT NUMC(4); KEYFLAG CHAR; INFOOBJECT CHAR(30); IOBJTP CHAR(3)`),
	ddic.Structure("BAPI6116NA", `ODSOBJECT CHAR(30); ATRNAVNM CHAR(30); ATTRINM CHAR(30); CHANM CHAR(30)`),
	ddic.Structure("BAPI6116IN", `ODSOBJECT CHAR(30); INDEXID CHAR(3); UNIQUEFLAG CHAR`),
	ddic.Structure("BAPI6116II", `ODSOBJECT CHAR(30); INDEXID CHAR(3); POSIT NUMC(4); INFOOBJECT CHAR(30)`),
	ddic.Structure("BAPI6108L", `INFOOBJECT CHAR(30); VERSION CHAR; TYPE CHAR(3); OBJSTAT CHAR(3); ACTIVFL CHAR; TEXTSHORT CHAR(20); TEXTLONG CHAR(60)`),
	ddic.Structure("BAPI6108SL", `SIGN CHAR; OPTION CHAR(2); INFOOBJECTLOW CHAR(30); INFOOBJECTHIGH CHAR(30)`),
	ddic.Structure("BAPI6108", `INFOOBJECT CHAR(30); VERSION CHAR; TYPE CHAR(3); OBJSTAT CHAR(3); ACTIVFL CHAR; FIELDNM CHAR(30)
		TEXTSHORT CHAR(20); TEXTLONG CHAR(60); CHABASNM CHAR(30); DATATP CHAR(4); INTLEN NUMC(6); CONVEXIT CHAR(5); CHKTAB CHAR(30); BWAPPL CHAR(10)
		OUTPUTLEN NUMC(6); CHNTAB CHAR(30); TXTTAB CHAR(30); HIETAB CHAR(30); INFOAREA CHAR(30); LENG NUMC(6)
		KYFTP CHAR(3); FIXCUKY CUKY; FIXUNIT UNIT; UNINM CHAR(30); AGGRGEN CHAR(3); NCUMFL CHAR; LOWERCASE CHAR`),
	ddic.Structure("BAPI6108CM", `INFOOBJECT CHAR(30); OBJVERS CHAR; POSIT NUMC(4); IOBJCMP CHAR(30)`),
	ddic.Structure("BAPI6108AT", `CHABASNM CHAR(30); OBJVERS CHAR; ATTRINM CHAR(30); POSIT NUMC(4); ATTRITP CHAR(3); ATRTIMFL NUMC`),
	ddic.Structure("BAPI6108AN", `CHANM CHAR(30); OBJVERS CHAR; ATTRINM CHAR(30); ATRNAVNM CHAR(30); TXTSH CHAR(20); TXTLG CHAR(60)`),
}

// activeByDefault is the name of a constant. A client that sends it as a value asks for version R, and finds nothing.
const activeByDefault = " CHAR =RS_C_OBJVERS-ACTIVE Object version"

func (s *System) registerClassicDSOs() {
	s.Register("RSODSO_BAPI", ddic.Function("BAPI_ODSO_GETLIST", "List of DataStore objects",
		`E RETURN BAPIRET2; T ODSOBJECTLIST BAPI6116L; T? SELODSOBJECT BAPI6116SL; T? SELTEXTLONG BAPI6100SL; I? OBJVERS`+activeByDefault, bwTypes...), s.listDSOs)
	s.Register("RSODSO_BAPI", ddic.Function("BAPI_ODSO_GETDETAIL", "Details of a DataStore object",
		`I ODSOBJECT CHAR(30); E DETAILS BAPI6116; E RETURN BAPIRET2; T? INFOOBJECTS BAPI6116IO; T? NAVIGATIONATTRIBUTES BAPI6116NA
		T? INDEXES BAPI6116IN; T? INDEXESINFOOBJECTS BAPI6116II; I? OBJVERS`+activeByDefault, bwTypes...), s.describeDSO)
}

func (s *System) registerInfoObjects() {
	s.Register("RSBAPI_IOBJ", ddic.Function("BAPI_IOBJ_GETLIST", "List of InfoObjects",
		`I? TYPE CHAR(3) ='%'; E RETURN BAPIRET2; T INFOOBJECTLIST BAPI6108L; T? SELINFOOBJECT BAPI6108SL; T? SELTEXTLONG BAPI6100SL
		I? VERSION`+activeByDefault, bwTypes...), s.listInfoObjects)
	s.Register("RSBAPI_IOBJ", ddic.Function("BAPI_IOBJ_GETDETAIL", "Details of an InfoObject",
		`I INFOOBJECT CHAR(30); E DETAILS BAPI6108; E E_IS_ATR CHAR; E E_IS_IOBJNM_IN_INFOSET CHAR; E RETURN BAPIRET2
		T? COMPOUNDS BAPI6108CM; T? ATTRIBUTES BAPI6108AT; T? NAVIGATIONATTRIBUTES BAPI6108AN; I? VERSION`+activeByDefault, bwTypes...), s.describeInfoObject)
}

// asksForActive reports whether a version parameter covers the active version, the only one these BAPIs serve.
func asksForActive(input abap.Struct, name string) bool {
	version := input.Text(name)
	return version == "" || version == "A" || version == "%"
}

func (s *System) listDSOs(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	selected, refusal := selection(input, "ODSOBJECT")
	if refusal != nil {
		return answer(abap.Struct{"RETURN": refusal})
	}
	var list abap.Table
	for _, dso := range s.company.DSOs {
		if dso.Kind == content.Classic && asksForActive(input, "OBJVERS") && selected(dso.Name, dso.Text) {
			list = append(list, dsoSummary(dso))
		}
	}
	return answer(abap.Struct{"ODSOBJECTLIST": list})
}

func dsoSummary(dso *content.DSO) abap.Struct {
	return ddic.Record("ODSOBJECT", dso.Name, "OBJVERS", "A", "TEXTLONG", dso.Text, "OBJSTAT", "ACT", "ACTIVFL", "X", "INFOAREA", dso.InfoArea)
}

// noSuchDSO has a class and number that are unconfirmed.
func noSuchDSO(name string) abap.Struct {
	return Message("E", "RSDODSO", "101", "DataStore object "+name+" is not available")
}

func (s *System) describeDSO(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	name := input.Text("ODSOBJECT")
	dso := s.company.DSO(name)
	if dso == nil || dso.Kind != content.Classic || !asksForActive(input, "OBJVERS") {
		return answer(abap.Struct{"RETURN": noSuchDSO(name)})
	}
	details := dsoSummary(dso)
	maps.Copy(details, ddic.Record("OWNER", content.Owner, "BWAPPL", "BW", "BEXFL", "X", "AUTOQUALOKFL", "X", "READMODE", "H", "LANGU", "E"))
	var fields abap.Table
	for i, field := range dso.Fields {
		fields = append(fields, ddic.Record("ODSOBJECT", name, "POSIT", string(ddic.Digits(i+1, 4)), "KEYFLAG", string(ddic.Flag(field.Key)),
			"INFOOBJECT", field.Name, "IOBJTP", field.Type))
	}
	return answer(abap.Struct{"DETAILS": details, "INFOOBJECTS": fields})
}

func (s *System) listInfoObjects(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	selected, refusal := selection(input, "INFOOBJECT")
	if refusal != nil {
		return answer(abap.Struct{"RETURN": refusal})
	}
	wanted := cmp.Or(input.Text("TYPE"), "%")
	var list abap.Table
	for _, object := range s.company.InfoObjects {
		if (wanted == "%" || wanted == object.Type) && asksForActive(input, "VERSION") && selected(object.Name, object.Text) {
			list = append(list, infoObjectSummary(object))
		}
	}
	if len(list) == 0 {
		return answer(abap.Struct{"RETURN": Message("E", "RSAR", "315", "No InfoObjects found")})
	}
	return answer(abap.Struct{"INFOOBJECTLIST": list})
}

func infoObjectSummary(object *content.InfoObject) abap.Struct {
	return ddic.Record("INFOOBJECT", object.Name, "VERSION", "A", "TYPE", object.Type, "OBJSTAT", "ACT", "ACTIVFL", "X",
		"TEXTSHORT", string(ddic.Clip(object.Text, 20)), "TEXTLONG", object.Text)
}

func (s *System) describeInfoObject(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	name := input.Text("INFOOBJECT")
	object := s.company.InfoObject(name)
	if object == nil || !asksForActive(input, "VERSION") {
		// The class and number of this message are unconfirmed.
		return answer(abap.Struct{"RETURN": Message("E", "R7", "105", "InfoObject "+name+" is not available in this version")})
	}
	t := object.Column.Type
	length := string(ddic.Digits(t.Length, 6))
	details := infoObjectSummary(object)
	output := abap.Struct{"DETAILS": details}
	maps.Copy(details, ddic.Record("FIELDNM", object.Column.Name, "DATATP", t.DataType, "BWAPPL", "BW", "INFOAREA", "NODESNOTCONNECTED"))
	if object.Type == "KYF" { // recalled
		maps.Copy(details, ddic.Record("KYFTP", keyFigureTypes[t.DataType], "UNINM", object.Unit, "FIXCUKY", object.FixedCurrency, "AGGRGEN", "SUM"))
		details["NCUMFL"] = ddic.Flag(object.NonCumulative)
	} else {
		maps.Copy(details, ddic.Record("INTLEN", length, "LENG", length, "OUTPUTLEN", length, "CONVEXIT", object.Column.ConversionExit))
		details["LOWERCASE"] = ddic.Flag(object.TakesLowerCase())
		addMasterData(output, object)
	}
	return answer(output)
}

var keyFigureTypes = map[string]string{"CURR": "AMO", "QUAN": "QUA", "DEC": "NUM", "FLTP": "NUM", "INT4": "INT"}

// selection reads a list BAPI's range tables for name and text, which are joined with OR.
// If a row is malformed it returns the message for RETURN.
func selection(input abap.Struct, nameField string) (selected func(name, text string) bool, refusal abap.Struct) {
	names, texts := input.Rows("SEL"+nameField), input.Rows("SELTEXTLONG")
	for _, row := range slices.Concat(names, texts) {
		if sign := row.Text("SIGN"); sign != "I" && sign != "E" {
			return nil, Message("E", "HV", "026", "Invalid SIGN "+sign)
		}
		if option := row.Text("OPTION"); rangeOptions[option] == nil {
			return nil, Message("E", "HV", "027", "Invalid OPTION "+option)
		}
	}
	return func(name, text string) bool {
		return len(names)+len(texts) == 0 || len(names) > 0 && inRange(names, nameField, name) || len(texts) > 0 && inRange(texts, "TEXTLONG", text)
	}, nil
}

// rangeOptions add patterns to the comparisons.
var rangeOptions = func() map[string]func(value, low, high string) bool {
	options := maps.Clone(providers.Options)
	options["CP"] = func(v, low, _ string) bool { return matches(low, v) }
	options["NP"] = func(v, low, _ string) bool { return !matches(low, v) }
	return options
}()

// inRange reports whether a value meets some including row, if there are any, and no excluding row.
func inRange(rows []abap.Struct, field, value string) bool {
	included := !slices.ContainsFunc(rows, func(row abap.Struct) bool { return row.Text("SIGN") == "I" })
	for _, row := range rows {
		if rangeOptions[row.Text("OPTION")](value, row.Text(field+"LOW"), row.Text(field+"HIGH")) {
			if row.Text("SIGN") == "E" {
				return false
			}
			included = true
		}
	}
	return included
}
