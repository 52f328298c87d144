package postgres

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sink/sqltable"
)

// load is one transaction. Replace and append copy straight into the table, and merge into a temporary one.
type load struct {
	*destination
	// schema describes the batches, and stored the part of them that the table keeps.
	schema, stored *batch.Schema
	found          *table
	changes        changes
	// emptying means that the commit removes all earlier rows.
	emptying, created bool
	// lost means that rows of this pipeline's earlier commits were removed by someone else.
	lost bool

	// These are set by prepare.
	columns []column
	copier  *copier
	merger  *merger
	tail    tail

	rows int64
	// own selects the load's rows from a table that is not merged into, and counted is what they came to.
	own         string
	counted     api.Count
	committedAt string
}

var (
	_ connector.Emptier      = (*load)(nil)
	_ connector.Screener     = (*load)(nil)
	_ connector.Verifier     = (*load)(nil)
	_ connector.RejectKeeper = (*load)(nil)
)

func (d *destination) Begin(ctx context.Context, schema *batch.Schema) (connector.Load, error) {
	stored, err := sqltable.Stored(schema, d.Write)
	if err != nil {
		return nil, err
	}
	l := &load{destination: d, schema: schema, stored: stored, emptying: d.Write == connector.Replace}
	if err := d.database.patiently(ctx, func() error { return l.start(ctx) }); err != nil {
		return nil, err
	}
	killpoint.Reach("postgres.begun")
	return l, nil
}

// start begins the transaction, on a table that has all the columns.
func (l *load) start(ctx context.Context) error {
	if err := l.reset(ctx); err != nil {
		return err
	}
	history, err := l.begin(ctx)
	if err != nil {
		return err
	}
	if l.found, err = l.inspect(ctx); err != nil {
		return err
	}
	if l.found == nil {
		l.created, l.lost = true, true
		return l.create(ctx, l.stored)
	}
	if l.changes, err = l.fit(l.found, l.stored); err != nil {
		return err
	}
	if len(l.changes.growth) > 0 {
		// Readers queue behind an ALTER that waits, so it gives up soon and the run is tried again.
		if err := l.exec(ctx, slices.Concat([]string{"SET LOCAL lock_timeout = '30s'"}, l.changes.growth, []string{"COMMIT"})...); err != nil {
			return err
		}
		return l.start(ctx)
	}
	// Rows may be taken out of a table that is only appended to, as from a queue.
	if l.lost = history.cleared; history.hadRows && l.destination.Write == connector.Merge {
		filled, err := l.hasRows(ctx)
		l.lost = l.lost || !filled
		return err
	}
	return nil
}

func (l *load) hasRows(ctx context.Context) (has bool, err error) {
	err = l.conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+l.table.String()+")").Scan(&has)
	return has, err
}

func (l *load) Empty() { l.emptying = true }

// prepare does, once, what depends on whether the table is to be emptied.
func (l *load) prepare(ctx context.Context) (err error) {
	if l.copier != nil {
		return nil
	}
	if l.emptying {
		// TRUNCATE would lock readers out until the commit, and show older snapshots an empty table.
		err = l.exec(ctx, append([]string{"DELETE FROM " + l.table.String()}, l.changes.retyping...)...)
	} else if len(l.changes.misfits) > 0 {
		err = l.misfit(l.changes)
	}
	if err == nil && (l.created || len(l.changes.retyping) > 0) {
		l.found, err = l.inspect(ctx)
	}
	if err != nil {
		return err
	}
	if err := l.checkFreshStart(ctx); err != nil {
		return err
	}
	l.columns = l.found.columnsFor(l.stored)
	if l.destination.Write == connector.Merge {
		l.merger = newMerger(l)
		l.copier, err = l.merger.prepare(ctx)
		return err
	}
	l.copier = newCopier(l.table.String(), l.schema, l.columns, l.Log)
	l.tail, err = l.findTail(ctx)
	return err
}

// checkFreshStart keeps the first load of a delta from being mixed with an earlier one.
func (l *load) checkFreshStart(ctx context.Context) error {
	if !sqltable.NeedsEmptyTable(l.schema, l.last, l.destination.Write) {
		return nil
	}
	if filled, err := l.hasRows(ctx); err != nil || !filled {
		return err
	}
	return sqltable.ForeignRows(l.table.String(), l.destination.Write)
}

func (l *load) Write(ctx context.Context, b *batch.Batch) error {
	return l.database.patiently(ctx, func() error {
		if err := l.prepare(ctx); err != nil {
			return err
		}
		if err := l.copier.copy(ctx, l.conn.Conn().PgConn(), b); err != nil {
			return err
		}
		l.rows += int64(b.Len())
		killpoint.Reach("postgres.copied")
		return nil
	})
}

func (*load) Screen(b *batch.Batch) (faults []batch.Fault) {
	for i := range b.Columns {
		values := &b.Columns[i]
		if values.Type.Kind != batch.Text || !bytes.Contains(values.Data, []byte{0}) {
			continue
		}
		for row := range values.Len() {
			if bytes.Contains(values.Bytes(row), []byte{0}) {
				faults = append(faults, batch.Fault{Row: row, Column: i, Raw: values.Text(row), Reason: "PostgreSQL's text cannot hold the character NUL"})
			}
		}
	}
	return faults
}

func (l *load) Reject(ctx context.Context, lines []byte, _ int) error {
	_, err := l.conn.Exec(ctx, `INSERT INTO `+l.rejected().String()+` (table_name, pipeline, run, rejection)
		SELECT $1, $2, $3, unnest(string_to_array($4, E'\n'))::json`,
		l.table.name, l.Writer.Pipeline, l.Writer.Run, strings.TrimSuffix(string(lines), "\n"))
	return l.database.Explain(err)
}

func (l *load) Stage(ctx context.Context) (connector.Staged, error) {
	err := l.database.patiently(ctx, func() (err error) {
		if err := l.prepare(ctx); err != nil {
			return err
		}
		if l.merger != nil {
			l.counted, err = l.merger.merge(ctx)
			return err
		}
		return l.readBack(ctx)
	})
	return connector.Staged{ReadBack: &l.counted}, err
}

func (l *load) Commit(ctx context.Context, checkpoint connector.Checkpoint) error {
	if l.lost && !l.emptying && sqltable.Continues(l.last, checkpoint, l.destination.Write) {
		return sqltable.Lost(l.table.String())
	}
	return l.database.patiently(ctx, func() (err error) {
		if l.committedAt, err = l.record(ctx, checkpoint, l.emptying || l.created); err != nil {
			return err
		}
		killpoint.Reach("postgres.checkpointed")
		if err := l.exec(ctx, "COMMIT"); err != nil {
			return err
		}
		killpoint.Reach("postgres.committed")
		l.last = &checkpoint
		return nil
	})
}

func (l *load) Verify(ctx context.Context) error {
	return l.database.patiently(ctx, func() error {
		err := l.compareAgain(ctx)
		if err == nil || connector.Explain(l.database.Explain(err), connector.InDestination).Passing {
			return err
		}
		var overtaken bool
		if err := l.conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+l.checkpoints().String()+` WHERE table_name = $1 AND committed_at > $2::timestamptz)`,
			l.table.name, l.committedAt).Scan(&overtaken); err != nil {
			return err
		}
		if overtaken {
			return sqltable.Overtaken()
		}
		return err
	})
}

func (l *load) compareAgain(ctx context.Context) error {
	if l.merger != nil {
		return l.merger.compareAgain(ctx)
	}
	// A row that still carries this transaction's number cannot have changed, which saves summing again.
	var untouched bool
	err := l.conn.QueryRow(ctx, fmt.Sprintf("SELECT count(*) = %d AND bool_and(xmin = '%d'::xid) IS NOT FALSE FROM %s", l.counted.Rows, l.tail.xid, l.own)).Scan(&untouched)
	if err != nil || untouched {
		return err
	}
	found, err := l.count(ctx, l.own, l.columns)
	if err != nil {
		return err
	}
	return sqltable.CheckCommitted(l.table.String(), l.counted, found)
}
