package message

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/spill"
	"github.com/spile-hq/spile/server/connector"
)

const (
	keysAtOnce = 4096
	keyMemory  = 8 << 20
)

// keyCheck finds a key that two messages have, in bounded memory. Keys need not rise, since a
// database's collation is not the order of bytes. If they do, the keys are never read again.
type keyCheck struct {
	key, columns []int
	sorter       *spill.Sorter
	// pending holds the latest keys, and at least the last one.
	pending   *batch.Batch
	unordered bool
}

func newKeyCheck(schema *batch.Schema, key []int, workDir string) *keyCheck {
	k := &keyCheck{key: key, pending: batch.New(schema.Project(key))}
	var order []spill.Key
	for i := range key {
		k.columns, order = append(k.columns, i), append(order, spill.Key{Column: i})
	}
	k.sorter = spill.NewSorter(k.pending.Schema, order, spill.Options{Dir: workDir, Memory: keyMemory})
	return k
}

func (k *keyCheck) add(rows *batch.Batch, row int) error {
	if len(k.key) == 0 {
		return nil
	}
	last := k.pending.Len() - 1
	for i := 0; last >= 0 && i < len(k.key); i++ {
		if order := k.pending.Columns[i].Compare(last, &rows.Columns[k.key[i]], row); order != 0 {
			k.unordered = k.unordered || order > 0
			break
		}
	}
	if k.pending.Len() == keysAtOnce {
		if err := k.sorter.Add(k.pending); err != nil {
			return connector.Explain(err, connector.InSpile)
		}
		k.pending.Truncate(0)
	}
	for i, column := range k.key {
		k.pending.Columns[i].AppendRows(&rows.Columns[column], []int32{int32(row)})
	}
	return nil
}

func (k *keyCheck) finish(ctx context.Context) error {
	if !k.unordered {
		return nil
	}
	if err := k.sorter.Add(k.pending); err != nil {
		return connector.Explain(err, connector.InSpile)
	}
	var previous *batch.Batch
	for at := 0; ; {
		keys, err := k.sorter.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return connector.Explain(err, connector.InSpile)
		}
		for row := range keys.Len() {
			if previous != nil && differing(previous, at, keys, row, k.columns) < 0 {
				return &connector.Error{
					Origin: connector.InData, Err: fmt.Errorf("the rows of message %s do not stand together, so it would be split", keys.Describe(row, k.columns)),
					Advice: "Order the query by the header's key, or end the pipeline's steps with a sort by it.",
				}
			}
			previous, at = keys, row
		}
	}
}
