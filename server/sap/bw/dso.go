package bw

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Model says how a DataStore object keeps its data.
type Model string

// The models. Unknown is an aDSO whose settings the system's table reader cannot deliver.
const (
	Standard       Model = "Standard"
	DirectUpdate   Model = "Direct update"
	WriteOptimised Model = "Write-optimised"
	CubeLike       Model = "Data mart"
	InboundOnly    Model = "Staging, inbound table only"
	Staging        Model = "Staging"
	Unknown        Model = "Unknown"
)

// DSO is a classic or an advanced DataStore object.
type DSO struct {
	Name, Text, InfoArea string
	Advanced             bool
	Model                Model
	// InfoObjects lists the fields of a classic one that was found by name.
	InfoObjects []string
	// Key and Navigation name those of them that are its key, and its navigation attributes, as 0CUSTOMER__0COUNTRY.
	Key, Navigation []string
}

// ClassicDSO reads a row of BAPI_ODSO_GETLIST, or the answer of BAPI_ODSO_GETDETAIL.
func ClassicDSO(details abap.Struct, infoObjects []abap.Struct) DSO {
	dso := DSO{Name: details.Text("ODSOBJECT"), Text: details.Text("TEXTLONG"), InfoArea: details.Text("INFOAREA"), Model: Standard}
	switch details.Text("ODSOTYPE") {
	case "T":
		dso.Model = DirectUpdate
	case "W":
		dso.Model = WriteOptimised
	}
	for _, row := range inOrder(infoObjects) {
		dso.InfoObjects = append(dso.InfoObjects, row.Text("INFOOBJECT"))
		if isSet(row.Text("KEYFLAG")) {
			dso.Key = append(dso.Key, row.Text("INFOOBJECT"))
		}
	}
	return dso
}

// DSOs returns the active DataStore objects whose name matches a pattern; see [readtable.Matching].
func (c *Catalog) DSOs(ctx context.Context, pattern string) ([]DSO, error) {
	dsos, advancedErr := c.advancedDSOs(ctx, readtable.Matching("ADSONM", pattern))
	if optional(advancedErr) != nil {
		return nil, advancedErr
	}
	classic, err := c.classicDSOs(ctx)
	if err != nil {
		return nil, err
	}
	// A user who may not read tables still has the classic ones.
	if advancedErr != nil && len(classic) == 0 {
		return nil, advancedErr
	}
	matches := matcher(pattern)
	dsos = append(dsos, slices.DeleteFunc(classic, func(dso DSO) bool { return !matches(dso.Name) })...)
	slices.SortFunc(dsos, func(a, b DSO) int { return strings.Compare(a.Name, b.Name) })
	return dsos, nil
}

func (c *Catalog) classicDSOs(ctx context.Context) (dsos []DSO, err error) {
	output, err := c.client.Read(ctx, "BAPI_ODSO_GETLIST", abap.Struct{"OBJVERS": abap.Scalar(activeVersion)})
	if err != nil && !isAbsent(err) {
		return nil, err
	}
	for _, row := range output.Rows("ODSOBJECTLIST") {
		dsos = append(dsos, ClassicDSO(row, nil))
	}
	return dsos, nil
}

// matcher returns the test of a name against a pattern; see [connector.Pattern].
func matcher(pattern string) func(name string) bool {
	expression, err := connector.Pattern(strings.TrimSpace(pattern))
	return func(name string) bool { return err == nil && expression.MatchString(name) }
}

// DSO returns the active version of a DataStore object.
func (c *Catalog) DSO(ctx context.Context, name string) (DSO, error) {
	name = strings.ToUpper(name)
	const what = "DataStore object"
	if abap.UTF16Len(name) > maxNameLength {
		return DSO{}, notFound(name, what, nil)
	}
	output, classicErr := c.client.Read(ctx, "BAPI_ODSO_GETDETAIL", abap.Struct{"ODSOBJECT": abap.Scalar(name), "OBJVERS": abap.Scalar(activeVersion)})
	denied := rfc.KeyOf(classicErr) == "RFC_NO_AUTHORITY"
	switch {
	case classicErr == nil && output.Struct("DETAILS").Text("ODSOBJECT") == name:
		dso := ClassicDSO(output.Struct("DETAILS"), output.Rows("INFOOBJECTS"))
		for _, row := range output.Rows("NAVIGATIONATTRIBUTES") {
			dso.Navigation = append(dso.Navigation, row.Text("ATRNAVNM"))
		}
		return dso, nil
	case classicErr != nil && !denied && !isAbsent(classicErr) && !rfc.Is(classicErr, rfc.Returned):
		return DSO{}, classicErr
	}
	advanced, err := c.advancedDSOs(ctx, readtable.Equal("ADSONM", name))
	switch {
	case IsDenied(err) && !denied:
		unknown := connector.Explain(fmt.Errorf("%s is no classic DataStore object, and aDSOs cannot be looked up: %w", name, err), connector.InSource)
		unknown.Advice = strings.TrimSpace(unknown.Advice + " An aDSO can also be read as cube:" + name + ", which needs no right to read tables.")
		return DSO{}, unknown
	case err != nil:
		return DSO{}, err
	case len(advanced) > 0:
		return advanced[0], nil
	case denied:
		return DSO{}, classicErr
	}
	return DSO{}, notFound(name, what, classicErr)
}

const maxNameLength = 30

func (c *Catalog) advancedDSOs(ctx context.Context, named filter.Expr) ([]DSO, error) {
	where := readtable.Both(named, active)
	texts, textErr := c.reader.Texts(ctx, "RSOADSOT", [3]string{"ADSONM", "LANGU", "DESCRIPTION"}, readtable.Both(where, readtable.Equal("TTYP", "EUSR")), c.language)
	if readtable.Optional(textErr) != nil {
		return nil, textErr
	}
	var dsos []DSO
	lookup := readtable.Lookup{Table: "RSOADSO", Where: where, Columns: []string{"ADSONM", "INFOAREA", "ACTIVATE_DATA", "WRITE_CHANGELOG", "CUBEDELTAONLY", "DIRECT_UPDATE"}}
	err := c.reader.Rows(ctx, lookup, func(values []string) error {
		activates, logs, cube, direct := values[2] != "", values[3] != "", values[4] != "", values[5] != ""
		dso := DSO{Name: values[0], Text: texts[values[0]], InfoArea: values[1], Advanced: true, Model: Staging}
		switch {
		case direct:
			dso.Model = DirectUpdate
		case cube:
			dso.Model = CubeLike
		case !activates:
			dso.Model = InboundOnly
		case logs:
			dso.Model = Standard
		}
		dsos = append(dsos, dso)
		return nil
	})
	if readtable.IsNotFound(err) {
		return nil, nil
	}
	if textErr == nil && (errors.Is(err, readtable.ErrStringTable) || rfc.KeyOf(err) == "NOT_AUTHORIZED") {
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			dsos = append(dsos, DSO{Name: name, Text: texts[name], Advanced: true, Model: Unknown})
		}
		return dsos, nil
	}
	return dsos, err
}
