package postgres

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sink/sqltable"
)

// The temporary tables of a merge. Their columns are c0, c1 and so on, so that no field's name can
// clash with op, seq or gone.
const (
	arrivedTable = "pg_temp.spile_arrived"
	netTable     = "pg_temp.spile_net"
)

// merger reduces the rows that arrived to one for each key, applies those, and compares the table with them.
type merger struct {
	*load
	// all and keys are positions of stored fields.
	all, keys []int
	changing  bool
	// net is SQL for what each key's row must become, with gone set if there must be none.
	net string
	// compared is what [versions] gave for the rows that last compared equal.
	compared string
}

func newMerger(l *load) *merger {
	m := &merger{load: l, keys: l.stored.Keys(), changing: l.schema.Index(batch.OpColumn) >= 0}
	for i := range l.stored.Fields {
		m.all = append(m.all, i)
	}
	return m
}

// list writes a pattern for each position, with {t} for its column in the table and {c} for its temporary one.
func (m *merger) list(positions []int, pattern, separator string) string {
	parts := make([]string, len(positions))
	for n, i := range positions {
		parts[n] = strings.NewReplacer("{t}", quote(m.columns[i].name), "{c}", fmt.Sprint("c", i)).Replace(pattern)
	}
	return strings.Join(parts, separator)
}

func (m *merger) key() string { return m.list(m.keys, "{c}", ", ") }

// keyText is SQL that names the key of the temporary row n for a person.
func (m *merger) keyText() string {
	return "concat_ws(', ', " + m.list(m.keys, "coalesce(n.{c}::text, 'null')", ", ") + ")"
}

// sameKey is SQL that pairs the temporary row n with a row whose columns a pattern names. IS NOT
// DISTINCT FROM would compare every pair; of the two forms used where a key holds nulls, an index
// can serve the first and a hash join the second.
func (m *merger) sameKey(other string) string {
	var conditions []string
	for _, i := range m.keys {
		pattern := other + " = n.{c}"
		if m.copier.sawNull[m.schema.Index(m.stored.Fields[i].Name)] {
			pattern = fmt.Sprintf("(%[1]s = n.{c} OR %[1]s IS NULL AND n.{c} IS NULL) AND ARRAY[%[1]s] = ARRAY[n.{c}]", other)
		}
		conditions = append(conditions, m.list([]int{i}, pattern, ""))
	}
	return strings.Join(conditions, " AND ")
}

// temporary returns the stored fields' columns as the temporary tables have them.
func (m *merger) temporary() []column {
	columns := slices.Clone(m.columns)
	for i := range columns {
		columns[i].name = fmt.Sprint("c", i)
	}
	return columns
}

func (m *merger) prepare(ctx context.Context) (*copier, error) {
	columns, extra := m.temporary(), ""
	if m.changing {
		extra = ", NULL::text AS op, NULL::bigint AS seq"
		for i, field := range m.schema.Fields {
			if field.Name == batch.OpColumn || field.Name == batch.SeqColumn {
				columns = slices.Insert(columns, i, column{name: field.Name[1:], holds: field.Type})
			}
		}
	}
	err := m.exec(ctx, fmt.Sprintf("CREATE TABLE %s AS SELECT %s%s FROM %s WITH NO DATA", arrivedTable, m.list(m.all, "{t} AS {c}", ", "), extra, m.table))
	return newCopier(arrivedTable, m.schema, columns, m.Log), err
}

// merge returns the count of the rows that arrived. It fails unless the table then holds their net result.
func (m *merger) merge(ctx context.Context) (api.Count, error) {
	arrived, err := m.count(ctx, arrivedTable, m.temporary())
	if err != nil {
		return arrived, err
	}
	for _, step := range []func(context.Context) error{m.reduce, m.dropOldIndex, m.apply, m.runDeferred, m.index, m.compare} {
		if err := step(ctx); err != nil {
			return arrived, err
		}
	}
	killpoint.Reach("postgres.merged")
	return arrived, nil
}

func (m *merger) analyze(table string) string { return fmt.Sprintf("ANALYZE %s (%s)", table, m.key()) }

// firstKey returns the key of one row of a query whose rows are called n, or "" if it has none.
func (m *merger) firstKey(ctx context.Context, from string) (key string, err error) {
	err = m.conn.QueryRow(ctx, "WITH found AS MATERIALIZED (SELECT "+m.keyText()+" FROM "+from+") SELECT * FROM found LIMIT 1").Scan(&key)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return fmt.Sprintf("(%s) = (%s)", m.list(m.keys, "{t}", ", "), key), err
}

func (m *merger) reduce(ctx context.Context) error {
	if err := m.exec(ctx, m.analyze(arrivedTable)); err != nil {
		return err
	}
	if m.schema.Additive && m.changing {
		return m.sum(ctx)
	}
	repeated, err := m.firstKey(ctx, fmt.Sprintf("%s n GROUP BY %s HAVING count(*) > 1", arrivedTable, m.key()))
	if err != nil {
		return err
	}
	if repeated != "" && !m.changing {
		return sqltable.RepeatedKey(repeated)
	}
	images := fmt.Sprintf("%s, op IN ('%s', '%s') AS gone FROM %s WHERE op <> '%s'", m.list(m.all, "{c}", ", "), batch.Delete, batch.Reverse, arrivedTable, batch.Before)
	switch {
	case !m.changing:
		m.net = "(SELECT *, false AS gone FROM " + arrivedTable + ")"
	case repeated == "":
		m.net = "(SELECT " + images + ")"
	default:
		return m.keepNet(ctx, fmt.Sprintf("SELECT DISTINCT ON (%[1]s) %[2]s ORDER BY %[1]s, seq DESC", m.key(), images))
	}
	return nil
}

func (m *merger) keepNet(ctx context.Context, query string) error {
	m.net = netTable
	return m.exec(ctx, "CREATE TABLE "+netTable+" AS "+query, m.analyze(netTable))
}

// sum adds up each key's measures from its last delete on, with the table's own row as the first
// change. The other fields are the last change's. A reverse that leaves nothing removes the row.
func (m *merger) sum(ctx context.Context) error {
	err := m.exec(ctx, fmt.Sprintf("INSERT INTO %[1]s SELECT %s, '%s', %d FROM %s t WHERE EXISTS (SELECT FROM %[1]s n WHERE %[6]s)",
		arrivedTable, m.list(m.all, "t.{t}", ", "), batch.Add, math.MinInt64, m.table, m.sameKey("t.{t}")))
	if err != nil {
		return err
	}
	counting := fmt.Sprintf(`(SELECT * FROM (SELECT *, max(seq) FILTER (WHERE op = '%s') OVER (PARTITION BY %s) AS reset FROM %s) marked
		WHERE reset IS NULL OR seq >= reset)`, batch.Delete, m.key(), arrivedTable)
	var values []string
	nothingLeft := fmt.Sprintf("op = '%s'", batch.Reverse)
	for i, field := range m.stored.Fields {
		value := fmt.Sprint("c", i)
		if field.IsMeasure() {
			value = fmt.Sprintf("sum(%s) FILTER (WHERE op <> '%s') OVER same", value, batch.Delete)
			nothingLeft += fmt.Sprintf(" AND coalesce(%s, 0) = 0", value)
		}
		values = append(values, fmt.Sprintf("%s AS c%d", value, i))
	}
	err = m.keepNet(ctx, fmt.Sprintf("SELECT DISTINCT ON (%[1]s) %s, op = '%s' OR %s AS gone FROM %s c WINDOW same AS (PARTITION BY %[1]s) ORDER BY %[1]s, seq DESC",
		m.key(), strings.Join(values, ", "), batch.Delete, nothingLeft, counting))
	if err != nil {
		return err
	}
	return m.checkUnits(ctx, counting)
}

// checkUnits refuses a sum of which a part is in another currency or unit than the row ends up with.
func (m *merger) checkUnits(ctx context.Context, counting string) error {
	for i, field := range m.stored.Fields {
		unit := sqltable.LooseUnit(m.stored, field)
		if unit < 0 {
			continue
		}
		mixed, err := m.firstKey(ctx, fmt.Sprintf(`(SELECT %[1]s, c%[2]d FROM %[3]s c WHERE op <> '%[4]s' GROUP BY %[1]s, c%[2]d HAVING sum(c%[5]d) <> 0) part
			JOIN %[6]s n ON %[7]s WHERE part.c%[2]d IS DISTINCT FROM n.c%[2]d`, m.key(), unit, counting, batch.Delete, i, netTable, m.sameKey("part.{c}")))
		if err != nil {
			return err
		}
		if mixed != "" {
			return sqltable.MixedUnits(field.Name, m.stored.Fields[unit].Name, mixed)
		}
	}
	return nil
}

// differs is SQL that holds if the table's row t is not the temporary row n.
func (m *merger) differs() string {
	return fmt.Sprintf("ROW(%s) IS DISTINCT FROM ROW(%s)", m.list(m.all, "t.{t}", ", "), m.list(m.all, "n.{c}", ", "))
}

func (m *merger) apply(ctx context.Context) error {
	insert := fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s n WHERE NOT n.gone", m.table, m.list(m.all, "{t}", ", "), m.list(m.all, "{c}", ", "), m.net)
	if m.created || m.emptying {
		return m.exec(ctx, insert)
	}
	same := m.sameKey("t.{t}")
	return m.exec(ctx,
		fmt.Sprintf("DELETE FROM %s t USING %s n WHERE n.gone AND %s", m.table, m.net, same),
		fmt.Sprintf("UPDATE %s t SET %s FROM %s n WHERE NOT n.gone AND %s AND %s", m.table, m.list(m.all, "{t} = n.{c}", ", "), m.net, same, m.differs()),
		fmt.Sprintf("%s AND NOT EXISTS (SELECT FROM %s t WHERE %s)", insert, m.table, same))
}

// versions is SQL that sums up which transactions wrote the rows t. Any later change to them changes it.
const versions = "concat_ws(' ', count(*), count(t.ctid), sum(t.xmin::text::bigint))"

// pairs is SQL for each net row n with the table's row t, if it has one.
func (m *merger) pairs() string {
	return fmt.Sprintf("%s n LEFT JOIN %s t ON %s", m.net, m.table, m.sameKey("t.{t}"))
}

// compareAgain looks at the fields only if a row has been written since, which spares a join of whole rows.
func (m *merger) compareAgain(ctx context.Context) error {
	var now string
	if err := m.conn.QueryRow(ctx, "SELECT "+versions+" FROM "+m.pairs()).Scan(&now); err != nil || now == m.compared {
		return err
	}
	return m.compare(ctx)
}

// compare checks every field of every row that the merge touched, and that each key has one row or none.
func (m *merger) compare(ctx context.Context) error {
	pairs := m.pairs()
	mismatch := "CASE WHEN n.gone THEN t.ctid IS NOT NULL ELSE t.ctid IS NULL OR " + m.differs() + " END"
	var sound bool
	err := m.conn.QueryRow(ctx, fmt.Sprintf("SELECT count(*) = (SELECT count(*) FROM %s n) AND bool_or(%s) IS NOT TRUE, %s FROM %s", m.net, mismatch, versions, pairs)).
		Scan(&sound, &m.compared)
	if err != nil || sound {
		return err
	}
	m.compared = ""
	wrong, err := m.firstKey(ctx, fmt.Sprintf("%s GROUP BY %s HAVING count(*) > 1 OR bool_or(%s)", pairs, m.list(m.keys, "n.{c}", ", "), mismatch))
	if err != nil {
		return err
	}
	return &connector.Error{
		Origin: connector.InDestination, Err: fmt.Errorf("read back, %s does not hold what was merged for the key %s", m.table, wrong),
		Advice: "Look for a trigger or a rule on the table, for another writer, and for rows that share this key.",
	}
}
