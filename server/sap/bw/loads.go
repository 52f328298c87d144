package bw

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// Load is a request that fills an aDSO's inbound table.
type Load struct {
	TSN, Status string
	Records     int
	// User is empty if the system does not tell.
	User string
}

var (
	greenLoads = []string{"GG", "GR"}
	movedLoads = []string{"M", "U"}
	redLoads   = []string{"RR", "RG"}
)

// Loaded reports whether the request ended green, and may have been activated since.
func (l Load) Loaded() bool { return slices.Contains(greenLoads, l.Status) || l.Moved() }

// Moved reports whether the status says that it was activated.
func (l Load) Moved() bool { return slices.Contains(movedLoads, l.Status) }

// Deleted reports whether its rows were taken out again.
func (l Load) Deleted() bool { return l.Status == deletedStatus }

// Open reports whether it has not ended.
func (l Load) Open() bool { return !l.Loaded() && !l.Deleted() && !slices.Contains(redLoads, l.Status) }

// Load returns one load request of an aDSO.
func (c *Catalog) Load(ctx context.Context, dso DSO, tsn string) (Load, error) {
	loads, err := c.loads(ctx, dso, readtable.Equal("REQUEST_TSN", tsn))
	if err != nil {
		return Load{}, err
	}
	if len(loads) == 0 {
		return Load{}, fmt.Errorf("RSPMREQUEST lists no request %s of %s", tsn, dso.Name)
	}
	return loads[0], nil
}

// UnfinishedLoads returns the requests that are open or red, oldest first. Each keeps later ones from being activated.
func (c *Catalog) UnfinishedLoads(ctx context.Context, dso DSO) ([]Load, error) {
	var others []filter.Expr
	for _, status := range slices.Concat(greenLoads, movedLoads, []string{deletedStatus}) {
		others = append(others, filter.Compare{Field: "REQUEST_STATUS", Op: filter.NotEqual, Value: status})
	}
	return c.loads(ctx, dso, readtable.Both(others...))
}

func (c *Catalog) loads(ctx context.Context, dso DSO, where filter.Expr) (loads []Load, err error) {
	lookup := readtable.Lookup{
		Table: "RSPMREQUEST", Columns: []string{"REQUEST_TSN", "REQUEST_STATUS", "RECORDS"},
		Where: readtable.Both(readtable.Equal("DATATARGET", dso.Name), readtable.Equal("TLOGO", "ADSO"), readtable.Equal("STORAGE", "AQ"), where),
	}
	table, err := c.reader.Table(ctx, lookup.Table)
	if err == nil {
		if table.Field("USERNAME") != nil {
			lookup.Columns = append(lookup.Columns, "USERNAME")
		}
		err = c.reader.Rows(ctx, lookup, func(values []string) error {
			records, err := strconv.Atoi("0" + values[2])
			loads = append(loads, Load{TSN: values[0], Status: values[1], Records: records, User: strings.Join(values[3:], "")})
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("the requests of %s: %w", dso.Name, err)
	}
	slices.SortFunc(loads, func(a, b Load) int { return strings.Compare(a.TSN, b.TSN) })
	return loads, nil
}
