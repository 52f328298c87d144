package sandbox

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"

	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/providers"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// registerProviders adds the functions through which a user without rights to tables reads.
func (s *System) registerProviders() {
	s.Register("RSDRI", providers.InfoProviderFunction, s.readInfoProvider)
	types := []*abap.Type{
		ddic.Structure("BAPIRETURN", `TYPE CHAR; CODE CHAR(5); MESSAGE CHAR(220); LOG_NO CHAR(20); LOG_MSG_NO NUMC(6)
			MESSAGE_V1 CHAR(50); MESSAGE_V2 CHAR(50); MESSAGE_V3 CHAR(50); MESSAGE_V4 CHAR(50)`),
		ddic.Structure("BAPI1090_1", `CURRENCY CUKY; CURDECIMALS INT1; CURRENCY_ISO CHAR(3)`),
		ddic.Structure("BAPI1090_2", `CURRENCY CUKY; CURRENCY_ISO CHAR(3); ALT_CURR CHAR(3); VALID_TO DATS; LONG_TEXT CHAR(40)`),
	}
	s.Register("1090", ddic.Function("BAPI_CURRENCY_GETLIST", "List of currencies", `E RETURN BAPIRETURN; T CURRENCY_LIST BAPI1090_2`, types...), s.listCurrencies)
	s.Register("1090", ddic.Function("BAPI_CURRENCY_GETDECIMALS", "Decimals of a currency",
		`I CURRENCY CUKY; E CURRENCY_DECIMALS BAPI1090_1; E RETURN BAPIRETURN`, types...), s.currencyDecimals)
	if s.options.Profile == BW75 {
		s.Register("RSODSO_BAPI", providers.DSOFunction, s.readDSO)
		s.registerCubes()
	}
}

func (s *System) listCurrencies(context.Context, *Session, abap.Struct) (rfc.Reply, error) {
	var list abap.Table
	for _, currency := range s.company.Currencies() {
		list = append(list, ddic.Record("CURRENCY", currency))
	}
	return answer(abap.Struct{"CURRENCY_LIST": list})
}

func (s *System) currencyDecimals(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	currency, decimals := input.Text("CURRENCY"), "2"
	if listed := s.Table("TCURX").Find(currency); listed != nil {
		decimals = listed[1]
	}
	return answer(abap.Struct{"CURRENCY_DECIMALS": ddic.Record("CURRENCY", currency, "CURDECIMALS", decimals)})
}

// shuffle returns another order for each call.
func (s *System) shuffle() *rand.Rand {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shuffles++
	return rand.New(rand.NewPCG(s.options.Seed, s.shuffles))
}

func (s *System) providerTarget(objects []*content.InfoObject, tables ...*database.Table) providers.Target {
	return providers.Target{InfoObjects: objects, Tables: tables, Quirks: s.options.Providers, Shuffle: s.shuffle()}
}

func (s *System) dsoTarget(dso *content.DSO) providers.Target {
	var objects []*content.InfoObject
	for _, field := range dso.Fields {
		objects = append(objects, field.InfoObject)
	}
	return s.providerTarget(objects, s.Table(dso.Content))
}

func (s *System) masterDataTarget(object *content.InfoObject, day string) providers.Target {
	objects := append([]*content.InfoObject{object}, object.Compounds...)
	for _, attribute := range object.Attributes {
		objects = append(objects, attribute.InfoObject)
	}
	target := s.providerTarget(objects, s.Table(object.AttributeView))
	target.Fixed = []providers.Range{
		{Column: "OBJVERS", Sign: "I", Option: "EQ", Low: "A"},
		{Column: "DATEFROM", Sign: "I", Option: "LE", Low: day}, {Column: "DATETO", Sign: "I", Option: "GE", Low: day},
	}
	return target
}

func (s *System) readDSO(ctx context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	name := input.Text("ODSOBJECT")
	dso := s.company.DSO(name)
	if dso == nil || dso.Kind != content.Classic {
		return answer(abap.Struct{"RETURN": noSuchDSO(name)})
	}
	output, complaint, err := s.dsoTarget(dso).ReadDSO(ctx, input)
	if complaint != "" { // The class and number of this message are unconfirmed.
		output = abap.Struct{"RETURN": Message("E", "RSDODSO", "102", complaint)}
	}
	return rfc.Reply{Output: output}, err
}

func (s *System) readInfoProvider(ctx context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	name := input.Text("I_INFOPROV")
	var target providers.Target
	switch cube, dso, object := s.company.Cube(name), s.company.DSO(name), s.company.InfoObject(name); {
	case cube != nil:
		target = s.providerTarget(cube.InfoObjects, cube.Facts...)
	case dso != nil:
		target = s.dsoTarget(dso)
	case object != nil && object.IsProvider:
		target = s.masterDataTarget(object, cmp.Or(input.Text("I_REFERENCE_DATE"), s.Now().Format("20060102")))
	default:
		return raise("ILLEGAL_INPUT")
	}
	output, err := target.ReadInfoProvider(ctx, input, s.company.BusinessAmount)
	return rfc.Reply{Output: output}, err
}

// addMasterData completes the answer of BAPI_IOBJ_GETDETAIL for a characteristic.
func addMasterData(output abap.Struct, object *content.InfoObject) {
	basic := cmp.Or(object.Basic, object)
	maps.Copy(output.Struct("DETAILS"), ddic.Record("CHABASNM", basic.Name, "CHNTAB", basic.AttributeTable, "CHKTAB", basic.AttributeView, "TXTTAB", basic.TextTable))
	var compounds, attributes, navigation abap.Table
	for i, compound := range basic.Compounds {
		compounds = append(compounds, ddic.Record("INFOOBJECT", object.Name, "OBJVERS", "A", "POSIT", string(ddic.Digits(i+1, 4)), "IOBJCMP", compound.Name))
	}
	for i, attribute := range basic.Attributes {
		row := ddic.Record("CHABASNM", basic.Name, "OBJVERS", "A", "ATTRINM", attribute.Name, "POSIT", string(ddic.Digits(i+1, 4)), "ATTRITP", "DIS", "ATRTIMFL", "0")
		if attribute.TimeDependent {
			row["ATRTIMFL"] = abap.Scalar("1")
		}
		if attribute.Navigable {
			row["ATTRITP"] = abap.Scalar("NAV")
			navigation = append(navigation, ddic.Record("CHANM", object.Name, "OBJVERS", "A", "ATTRINM", attribute.Name, "ATRNAVNM", object.Name+"__"+attribute.Name))
		}
		attributes = append(attributes, row)
	}
	output["COMPOUNDS"], output["ATTRIBUTES"], output["NAVIGATIONATTRIBUTES"] = compounds, attributes, navigation
}
