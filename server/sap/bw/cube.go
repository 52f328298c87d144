package bw

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Cube is an InfoProvider that is read by its characteristics and key figures.
type Cube struct {
	Name, Text, InfoArea string
	// Class is InfoCube, MultiProvider, VirtualProvider, Aggregation level or aDSO.
	Class string
	// The rest is known of one that was found by name. Navigation is as in [DSO].
	InfoObjects, Navigation []string
	Dimensions              []Dimension
}

// Dimension is a group of a cube's characteristics.
type Dimension struct {
	Name, Text  string
	InfoObjects []string
}

func cubeOf(details abap.Struct) Cube {
	classes := map[string]string{"M": "MultiProvider", "R": "VirtualProvider", "V": "VirtualProvider", "P": "Aggregation level"}
	return Cube{
		Name: details.Text("INFOCUBE"), Text: details.Text("TEXTLONG"), InfoArea: details.Text("INFOAREA"),
		Class: cmp.Or(classes[details.Text("CUBETYPE")], "InfoCube"),
	}
}

// Cubes returns the active InfoCubes, MultiProviders and VirtualProviders whose name matches a
// pattern. BW/4HANA has none.
func (c *Catalog) Cubes(ctx context.Context, pattern string) ([]Cube, error) {
	output, err := c.client.Read(ctx, "BAPI_CUBE_GETLIST", abap.Struct{"OBJVERS": abap.Scalar(activeVersion), "CUBETYPE": abap.Scalar("%")})
	// BW's list BAPIs can report an empty list as an error.
	if err != nil && !isAbsent(err) && (!rfc.Is(err, rfc.Returned) || isRefusal(err)) {
		return nil, err
	}
	var cubes []Cube
	matches := matcher(pattern)
	for _, row := range output.Rows("INFOCUBELIST") {
		if cube := cubeOf(row); matches(cube.Name) && row.Text("CUBETYPE") != "A" { // An aggregate is no provider.
			cubes = append(cubes, cube)
		}
	}
	return cubes, nil
}

// Cube returns the active version of one of [Catalog.Cubes], or an aDSO as reports see it.
func (c *Catalog) Cube(ctx context.Context, name string) (Cube, error) {
	const what = "InfoCube, MultiProvider or aDSO"
	if name = strings.ToUpper(name); abap.UTF16Len(name) > maxNameLength {
		return Cube{}, notFound(name, what, nil)
	}
	output, cubeErr := c.client.Read(ctx, "BAPI_CUBE_GETDETAIL", abap.Struct{"INFOCUBE": abap.Scalar(name), "OBJVERS": abap.Scalar(activeVersion)})
	switch {
	case cubeErr == nil && output.Struct("DETAILS").Text("INFOCUBE") == name:
		return detailedCube(output), nil
	case cubeErr != nil && !IsDenied(cubeErr) && !isAbsent(cubeErr) && !rfc.Is(cubeErr, rfc.Returned):
		return Cube{}, cubeErr
	}
	cube, err := c.advancedCube(ctx, name)
	switch {
	case !readtable.IsNotFound(err):
		return cube, err
	case IsDenied(cubeErr) || isRefusal(cubeErr):
		return Cube{}, cubeErr
	}
	return Cube{}, notFound(name, what, cubeErr)
}

func detailedCube(output abap.Struct) Cube {
	cube := cubeOf(output.Struct("DETAILS"))
	for _, row := range inOrder(output.Rows("INFOOBJECTS")) {
		switch name := row.Text("INFOOBJECT"); {
		case strings.Contains(name, "__"):
			cube.Navigation = append(cube.Navigation, name)
		case row.Text("IOBJTP") != "DPA":
			cube.InfoObjects = append(cube.InfoObjects, name)
		}
	}
	members := inOrder(output.Rows("DIMENSIONINFOOBJECTS"))
	for _, row := range output.Rows("DIMENSIONS") {
		dimension := Dimension{Name: row.Text("DIMENSION"), Text: row.Text("TEXTLONG")}
		for _, member := range members {
			if member.Text("DIMENSION") == dimension.Name {
				dimension.InfoObjects = append(dimension.InfoObjects, member.Text("INFOOBJECT"))
			}
		}
		cube.Dimensions = append(cube.Dimensions, dimension)
	}
	return cube
}

// advancedCube takes an aDSO's InfoObjects from the dictionary, which needs no right to read tables.
func (c *Catalog) advancedCube(ctx context.Context, name string) (Cube, error) {
	active, _ := DSO{Name: name}.TableName("2") // In a partner's namespace there is no such table.
	table, err := c.reader.Table(ctx, active)
	if err != nil {
		return Cube{}, err
	}
	cube := Cube{Name: name, Class: "aDSO"}
	for i, field := range table.Fields {
		object := infoObjectBehind(&table.Fields[i])
		if field.Name == RecordModeField {
			continue
		}
		if object == "" {
			return Cube{}, &connector.Error{
				Origin: connector.InSettings, Err: fmt.Errorf("field %s of aDSO %s is no InfoObject, and without it rows would be added up", field.Name, name),
				Advice: "Read it as dso:" + name + ".",
			}
		}
		cube.InfoObjects = append(cube.InfoObjects, object)
	}
	dsos, err := c.advancedDSOs(ctx, readtable.Equal("ADSONM", name))
	if at := slices.IndexFunc(dsos, func(d DSO) bool { return d.Name == name }); at >= 0 {
		cube.Text, cube.InfoArea = dsos[at].Text, dsos[at].InfoArea
	}
	return cube, optional(err)
}
