package sandbox

import (
	"context"

	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// registerCubes adds the BAPIs of InfoCubes. CUBETYPE and the fields of the dimensions are recalled.
func (s *System) registerCubes() {
	const header = `INFOCUBE CHAR(30); OBJVERS CHAR; TEXTLONG CHAR(60); OBJSTAT CHAR(3); ACTIVFL CHAR; INFOAREA CHAR(30); CUBETYPE CHAR`
	types := []*abap.Type{
		rfc.BAPIRET2, ddic.Structure("BAPI6112L", header), ddic.Structure("BAPI6112", header),
		ddic.Structure("BAPI6112IO", `INFOCUBE CHAR(30); OBJVERS CHAR; POSIT NUMC(4); INFOOBJECT CHAR(30); IOBJTP CHAR(3); ATRNAVFL CHAR`),
		ddic.Structure("BAPI6112DI", `INFOCUBE CHAR(30); OBJVERS CHAR; DIMENSION CHAR(30); TEXTLONG CHAR(60); IOBJTP CHAR(3)`),
		ddic.Structure("BAPI6112DIO", `INFOCUBE CHAR(30); OBJVERS CHAR; DIMENSION CHAR(30); POSIT NUMC(4); INFOOBJECT CHAR(30)`),
	}
	s.Register("RSCUBE_BAPI", ddic.Function("BAPI_CUBE_GETLIST", "List of InfoCubes",
		`I? CUBETYPE CHAR ='%'; E RETURN BAPIRET2; T INFOCUBELIST BAPI6112L; I? OBJVERS`+activeByDefault, types...), s.listCubes)
	s.Register("RSCUBE_BAPI", ddic.Function("BAPI_CUBE_GETDETAIL", "Details of an InfoCube",
		`I INFOCUBE CHAR(30); E DETAILS BAPI6112; E RETURN BAPIRET2; T? DIMENSIONS BAPI6112DI; T? INFOOBJECTS BAPI6112IO
		T? DIMENSIONINFOOBJECTS BAPI6112DIO; I? OBJVERS`+activeByDefault, types...), s.describeCube)
}

func cubeSummary(cube *content.Cube) abap.Struct {
	kind := "B"
	if len(cube.Facts) > 1 {
		kind = "M"
	}
	return ddic.Record("INFOCUBE", cube.Name, "OBJVERS", "A", "TEXTLONG", cube.Text, "OBJSTAT", "ACT", "ACTIVFL", "X", "INFOAREA", cube.InfoArea, "CUBETYPE", kind)
}

func (s *System) listCubes(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	var list abap.Table
	for _, cube := range s.company.Cubes {
		summary, kind := cubeSummary(cube), input.Text("CUBETYPE")
		if asksForActive(input, "OBJVERS") && (kind == "" || kind == "%" || kind == summary.Text("CUBETYPE")) {
			list = append(list, summary)
		}
	}
	return answer(abap.Struct{"INFOCUBELIST": list})
}

func (s *System) describeCube(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	name := input.Text("INFOCUBE")
	cube := s.company.Cube(name)
	if cube == nil || !asksForActive(input, "OBJVERS") { // The class and number of this message are unconfirmed.
		return answer(abap.Struct{"RETURN": Message("E", "R7", "101", "InfoCube "+name+" is not available in this version")})
	}
	var objects, dimensions, members abap.Table
	add := func(object, kind string, navigation bool) {
		objects = append(objects, ddic.Record("INFOCUBE", name, "OBJVERS", "A", "POSIT", string(ddic.Digits(len(objects)+1, 4)),
			"INFOOBJECT", object, "IOBJTP", kind, "ATRNAVFL", string(ddic.Flag(navigation))))
	}
	for _, object := range cube.InfoObjects {
		add(object.Name, object.Type, false)
	}
	for _, attribute := range cube.Navigation {
		add(attribute, "CHA", true)
	}
	for _, d := range []struct{ suffix, kind, text string }{{"P", "DPA", "Data package"}, {"T", "TIM", "Time"}, {"U", "UNI", "Unit"}, {"1", "CHA", "Business"}} {
		dimensions = append(dimensions, ddic.Record("INFOCUBE", name, "OBJVERS", "A", "DIMENSION", name+d.suffix, "TEXTLONG", d.text, "IOBJTP", d.kind))
		for i, object := range cube.InfoObjects {
			if object.Type == d.kind {
				members = append(members, ddic.Record("INFOCUBE", name, "OBJVERS", "A", "DIMENSION", name+d.suffix, "POSIT", string(ddic.Digits(i+1, 4)), "INFOOBJECT", object.Name))
			}
		}
	}
	return answer(abap.Struct{"DETAILS": cubeSummary(cube), "INFOOBJECTS": objects, "DIMENSIONS": dimensions, "DIMENSIONINFOOBJECTS": members})
}
