package xmla

import (
	"context"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/spile-hq/spile/server/connector"
)

// tolerance is the share of a measure's volume by which a server that adds doubles may differ.
var tolerance = decimal.New(1, -11)

// sum adds up one measure over the rows read.
type sum struct {
	total, volume decimal.Decimal
	unit          string
	// unusable means that the rows have no common total: some could not be read, or their units differ.
	unusable bool
}

func (s *sum) add(c cell) {
	if strings.TrimSpace(c.Value.Text) == "" {
		return
	}
	number, err := parseNumber(c.Value.Text)
	if !number.IsZero() {
		s.unusable = s.unusable || !s.volume.IsZero() && s.unit != c.unit()
		s.unit = c.unit()
	}
	s.unusable = s.unusable || err != nil
	s.total, s.volume = s.total.Add(number), s.volume.Add(number.Abs())
}

// ownTotals asks for the cube's totals. That comes before the rows, since Mondrian would add up what they left in its cache.
func (r *reading) ownTotals(ctx context.Context) ([]sum, error) {
	g, err := r.query(ctx, "SELECT "+r.measureSet()+" ON COLUMNS")
	if err != nil {
		return nil, err
	}
	if err := r.checkShape(g, 0); err != nil {
		return nil, err
	}
	totals := make([]sum, len(r.measures))
	for i := range totals {
		totals[i].add(g.at(0, i))
	}
	return totals, nil
}

// checkTotals finds facts that flattening loses or repeats, as with those that hang above a hierarchy's lowest level.
func (r *reading) checkTotals(totals []sum) error {
	for i, own := range totals {
		m, read := r.measures[i], r.sums[i]
		if !m.additive || read.unusable || own.unusable || own.unit == mixedUnits {
			continue
		}
		if read.total.Sub(own.total).Abs().GreaterThan(read.volume.Mul(tolerance)) {
			return &connector.Error{
				Origin: connector.InData, Err: fmt.Errorf("the rows of %s add up to %s, but the cube's own total is %s", m.name, read.total, own.total),
				Advice: "Data was loaded during the read, facts hang above a hierarchy's lowest level, or the measure does not relate to every dimension. " +
					"Run it again, or choose dimensions and measures that belong together. If the measure is not meant to add up, set check_totals to false.",
			}
		}
	}
	return nil
}
