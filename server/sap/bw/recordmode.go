package bw

import (
	"fmt"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

var recordModes = map[string]batch.Op{
	"": batch.Update, "N": batch.Insert, "X": batch.Before, "A": batch.Add, "D": batch.Delete, "R": batch.Reverse,
}

// TakeRecordModes returns the changes that a RECORDMODE column stands for, and leaves the column
// blank. The mode describes the change and not the row, so a merged copy must not keep it.
func TakeRecordModes(modes *batch.Column) ([]batch.Op, error) {
	ops := make([]batch.Op, modes.Len())
	for row := range ops {
		var known bool
		if ops[row], known = recordModes[string(modes.Bytes(row))]; !known || modes.IsNull(row) {
			return nil, &connector.Error{Origin: connector.InData, Err: fmt.Errorf("a row holds the unknown record mode %q", modes.Bytes(row))}
		}
	}
	modes.Reset(modes.Type)
	for range ops {
		modes.EndValue()
	}
	return ops, nil
}
