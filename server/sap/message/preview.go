package message

import (
	"context"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
)

const previewed = 3

// Preview returns the first messages of some rows, and checks all the rows. cut means that the source has more.
func Preview(ctx context.Context, layout Layout, rows *batch.Batch, cut bool) (preview api.MessagePreview, err error) {
	preview.Columns = rows.Schema.Names()
	count := 0
	builder, err := NewBuilder(layout, rows.Schema, "", func(m Message) error {
		if count++; count <= previewed {
			preview.Messages = append(preview.Messages, api.Message{Key: m.Key(), Items: m.Items, XML: string(m.XML)})
		}
		return nil
	})
	if err != nil {
		return preview, err
	}
	if err = builder.Write(rows); err == nil {
		err = builder.Finish(ctx)
	}
	if cut && count <= previewed {
		preview.Notes = append(preview.Notes, fmt.Sprintf("Only %d rows were read, so the last message may have more items.", rows.Len()))
	}
	if len(rows.Faults) > 0 {
		fault := rows.Faults[0]
		preview.Notes = append(preview.Notes, fmt.Sprintf("A run would fail at %s in row %d, which is left empty here: %s.",
			rows.Schema.Fields[fault.Column].Name, fault.Row+1, fault.Reason))
	}
	return preview, errors.Join(err, builder.Close())
}
