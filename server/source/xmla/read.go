package xmla

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/connector"
)

// growth is the most by which a window of members widens or narrows in one step.
const growth = 8

var errEnough = errors.New("enough rows")

// reading pages through a cube by windows of a dimension's members. A window of rows would make
// the server build the whole cross join for every page; this way it only visits what is not empty.
type reading struct {
	*cube
	client   *client
	out      connector.Output
	pageRows int
	// limit is 0 or the most rows wanted, and rows counts those emitted.
	limit, rows int64
	// order lists the dimensions by falling size, in which they are split.
	order []int
	// members holds the count of each dimension that has been split.
	members map[int]int
	sums    []sum
}

func (r *reading) read(ctx context.Context, checkTotals bool) (err error) {
	var totals []sum
	if checkTotals && r.totalled {
		if totals, err = r.ownTotals(ctx); err != nil {
			return err
		}
	}
	sets := make([]string, len(r.dimensions))
	for i, d := range r.dimensions {
		sets[i], r.order = d.level+".Members", append(r.order, i)
	}
	slices.SortStableFunc(r.order, func(a, b int) int { return cmp.Compare(r.dimensions[b].size, r.dimensions[a].size) })
	r.members, r.sums = map[int]int{}, make([]sum, len(r.measures))
	if err := r.walk(ctx, sets, 0); errors.Is(err, errEnough) {
		return nil
	} else if err != nil {
		return err
	}
	for i, before := range r.members {
		if now, err := r.count(ctx, i); err != nil {
			return err
		} else if now != before {
			return &connector.Error{Origin: connector.InSource, Passing: true, Advice: "Read the cube while nothing loads into it.",
				Err: fmt.Errorf("level %s went from %d to %d members during the read, so rows may have moved between pages", r.dimensions[i].level, before, now)}
		}
	}
	return r.checkTotals(totals)
}

// walk reads all rows within the sets, window by window of one dimension. One member that is too much is split by the next.
func (r *reading) walk(ctx context.Context, within []string, depth int) (err error) {
	d := r.order[depth]
	if _, counted := r.members[d]; !counted {
		if r.members[d], err = r.count(ctx, d); err != nil {
			return err
		}
	}
	sets := slices.Clone(within)
	for start, width, widest := 0, 1, r.members[d]; start < r.members[d]; {
		sets[d] = fmt.Sprintf("Subset(%s, %d, %d)", within[d], start, width)
		rows, err := r.page(ctx, sets)
		switch {
		case mayBeTooMuch(err) && width > 1:
			width = max(1, width/growth)
			widest = width
			continue
		case mayBeTooMuch(err) && depth+1 < len(r.order):
			rows, err = r.pageRows, r.walk(ctx, sets, depth+1)
		}
		if err != nil {
			return err
		}
		start += width
		width = max(1, min(width*growth, width*r.pageRows/max(rows, 1), widest))
	}
	return nil
}

// mayBeTooMuch takes any refusal for one, since each server words its limit differently. Another
// cause shows again on the smallest slice.
func mayBeTooMuch(err error) bool {
	_, refused := errors.AsType[fault](err)
	return refused || errors.Is(err, errTooLarge) || errors.Is(err, errTooManyCells)
}

func (r *reading) page(ctx context.Context, sets []string) (rows int, err error) {
	joined := sets[len(sets)-1]
	for _, set := range slices.Backward(sets[:len(sets)-1]) {
		joined = "CrossJoin(" + set + ", " + joined + ")"
	}
	g, err := r.query(ctx, "SELECT "+r.measureSet()+" ON COLUMNS, NON EMPTY "+joined+" ON ROWS")
	if err != nil || len(g.rows) == 0 {
		return 0, err
	}
	b, err := r.decode(g, r.sums)
	if err != nil {
		return 0, err
	}
	if err := r.out.Emit(ctx, b); err != nil {
		return 0, err
	}
	if r.rows += int64(len(g.rows)); r.limit > 0 && r.rows >= r.limit {
		return 0, errEnough
	}
	return len(g.rows), nil
}

func (r *reading) measureSet() string {
	names := make([]string, len(r.measures))
	for i, m := range r.measures {
		names[i] = m.name
	}
	return "{" + strings.Join(names, ", ") + "}"
}

func (r *reading) query(ctx context.Context, selection string) (grid, error) {
	result, err := r.client.execute(ctx, r.Catalog, selection+" FROM "+bracketed(r.Cube)+r.variables)
	if err != nil {
		return grid{}, err
	}
	return result.grid()
}

// count asks for the exact number of a level's members, of which the metadata has only an estimate.
func (r *reading) count(ctx context.Context, dimension int) (int, error) {
	level := r.dimensions[dimension].level
	g, err := r.query(ctx, "WITH MEMBER [Measures].[SpileCount] AS 'Count("+strings.ReplaceAll(level, "'", "''")+".Members)' SELECT {[Measures].[SpileCount]} ON COLUMNS")
	if err != nil {
		return 0, err
	}
	if len(g.cells) == 1 {
		if n, err := parseNumber(g.cells[0].Value.Text); err == nil && n.IsInteger() && !n.IsNegative() {
			return int(n.IntPart()), nil
		}
	}
	return 0, malformed("it does not count the members of %s", level)
}
