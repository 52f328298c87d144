package content

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
)

// The requests of every InfoCube. Only the first is rolled up into its aggregates.
const (
	RequestObject   = "0REQUID"
	RolledUpRequest = "REQU_1"
	LatestRequest   = "REQU_2"
)

// maxCubeScale keeps previews quick, since every call aggregates all the facts that it selects.
const maxCubeScale = 3

// Cube is an InfoCube or a MultiProvider. BW/4HANA has neither.
type Cube struct {
	Name, Text, InfoArea string
	InfoObjects          []*InfoObject
	// Navigation names its navigation attributes.
	Navigation []string
	// Facts has a table for an InfoCube, and one for each part of a MultiProvider. They have a column
	// for each InfoObject. BW's own fact tables hold surrogate keys, so these are not in the dictionary.
	Facts []*database.Table
}

// Cube returns the named InfoCube or MultiProvider, or nil.
func (c *Company) Cube(name string) *Cube {
	if at := slices.IndexFunc(c.Cubes, func(cube *Cube) bool { return cube.Name == name }); at >= 0 {
		return c.Cubes[at]
	}
	return nil
}

// cubes adds the InfoCubes and the table that lists their InfoObjects.
func (b *builder) cubes(objects []*InfoObject) (cubes []*Cube) {
	if b.options.ClassicDSOs {
		const key, data = "0CALDAY 0SALESORG 0MATERIAL 0DOC_CURRCY", "0CALMONTH 0DISTR_CHAN 0UNIT 0QUANTITY 0NET_VALUE ZAMT_EUR ZCOUNT"
		direct := b.cube(design{name: "ZSD_C01", area: "ZSD", rows: 2560, text: "Direct sales", key: key, data: data}, objects)
		dealers := b.cube(design{name: "ZSD_C02", area: "ZSD", rows: 1536, text: "Sales through dealers", key: key, data: data}, objects)
		direct.Navigation = []string{"0MATERIAL__0MATL_GROUP"}
		cubes = []*Cube{
			direct, dealers,
			{Name: "ZSD_M01", Text: "All sales", InfoArea: "ZSD", InfoObjects: direct.InfoObjects, Facts: slices.Concat(direct.Facts, dealers.Facts)},
			b.cube(design{name: "ZCO_C01", area: "ZCO", rows: 1920, text: "Costs by cost centre", key: "0CALDAY 0COMP_CODE 0COSTCENTER 0CURRENCY", data: "0AMOUNT ZHOURS"}, objects),
		}
	}
	var rows [][]string
	for _, cube := range cubes {
		for i, object := range cube.InfoObjects {
			rows = append(rows, []string{cube.Name, "A", fmt.Sprint(i + 1), object.Name})
		}
	}
	b.literal("RSDCUBEIOBJ", "InfoObjects of InfoCubes", "*INFOCUBE CHAR(30) InfoCube; *OBJVERS CHAR Object version; *POSIT NUMC(4) Position; IOBJNM CHAR(30) InfoObject", rows)
	return cubes
}

func (b *builder) cube(d design, objects []*InfoObject) *Cube {
	cube, layout := &Cube{Name: d.name, Text: d.text, InfoArea: d.area}, &DSO{Name: d.name}
	keys := append(strings.Fields(d.key), RequestObject)
	var fields []abap.Field
	for i, name := range slices.Concat(keys, strings.Fields(d.data)) {
		object := findInfoObject(objects, name)
		cube.InfoObjects, layout.Fields = append(cube.InfoObjects, object), append(layout.Fields, DSOField{object, i < len(keys)})
		fields = append(fields, object.Column)
		fields[i].Key = i < len(keys)
	}
	count := b.count(d.name, d.rows)
	if _, given := b.options.Rows[d.name]; !given {
		count = min(count, maxCubeScale*d.rows)
	}
	cube.Facts = []*database.Table{database.New(ddic.StructureOf(d.name, fields), d.text, database.Generated{Count: count, Columns: b.dsoCells(layout, count)})}
	return cube
}
