package warehouse

import (
	"fmt"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
)

// Route says by what means an object is read.
type Route string

// The routes.
const (
	// Either reads the table, unless the user may not.
	Either     Route = "auto"
	ByTable    Route = "table"
	ByFunction Route = "function"
)

// RouteOption is the setting of a source that has both routes.
var RouteOption = connector.Option{
	Name: "route", Label: "Read through", Type: connector.ChoiceOption, Default: string(Either), Advanced: true,
	Choices: []string{string(Either), string(ByTable), string(ByFunction)},
	Help:    "BW's own function needs no right to read tables, and is slower. With auto it is used if SAP refuses the table.",
}

// RouteOf returns the chosen route.
func RouteOf(options connector.Options) Route { return Route(options[RouteOption.Name]) }

// Properties names the table or function that the route reads from.
func (r Route) Properties(table, function string) []api.Property {
	const name = "Read from"
	switch r {
	case ByTable:
		return []api.Property{{Name: name, Value: table}}
	case ByFunction:
		return []api.Property{{Name: name, Value: function}}
	default:
		return []api.Property{{Name: name, Value: table}, {Name: "If refused", Value: function}}
	}
}

// Plan prepares the read that the route stands for.
func (r Route) Plan(function string, byTable, byFunction func() (*connector.Plan, error)) (*connector.Plan, error) {
	if r == ByFunction {
		return byFunction()
	}
	plan, refusal := byTable()
	if r == ByTable || !bw.IsDenied(refusal) {
		return plan, refusal
	}
	plan, err := byFunction()
	if err != nil {
		return nil, fmt.Errorf("the SAP user may not read the table, and with %s: %w", function, err)
	}
	plan.Notes = append(plan.Notes, "The SAP user may not read the table, so the rows come from "+function+".")
	return plan, nil
}
