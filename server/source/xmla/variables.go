package xmla

import (
	"context"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/connector"
)

// variablesClause turns lines such as "ZYEAR = 2026" or "ZDAY = 20260101..20260131" into BW's SAP VARIABLES clause.
func (c *client) variablesClause(ctx context.Context, about row, typed string) (string, error) {
	lines := items(typed, ";\n")
	if len(lines) == 0 {
		return "", nil
	}
	variables, err := c.discover(ctx, "SAP_VARIABLES", about.Catalog, about.Cube)
	if err != nil {
		return "", err
	}
	var known []string
	for _, v := range variables {
		known = append(known, lastSegment(v.Variable))
	}
	clause := " SAP VARIABLES"
	for _, line := range lines {
		name, values, _ := strings.Cut(line, "=")
		i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, lastSegment(strings.TrimSpace(name))) })
		switch {
		case i < 0:
			return "", connector.Invalid("option variables: %q names no variable of the query (known: %s)", line, strings.Join(known, ", "))
		case variables[i].VariableHierarchy == "":
			return "", connector.Invalid("option variables: %s takes no values of a characteristic, and only those can be set", known[i])
		case len(items(values, ",")) == 0:
			return "", connector.Invalid("option variables: write %s = VALUE, or LOW..HIGH, with commas between several", known[i])
		}
		for _, value := range items(values, ",") {
			bounds := strings.SplitN(value, "..", 2)
			for j, bound := range bounds {
				bounds[j] = variables[i].VariableHierarchy + "." + bracketed(strings.TrimSpace(bound))
			}
			clause += " " + variables[i].Variable + " INCLUDING " + strings.Join(bounds, ":")
		}
	}
	return clause, nil
}
