package file

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format/jsonrecord"
	"github.com/spile-hq/spile/server/format/typing"
	"github.com/spile-hq/spile/server/source/file/grid"
)

const oneToALine = "JSON Lines has one object on each line. An array or indented JSON can be converted with: jq -c '.[]'"

func (in *input) records(yield func(line int, record []byte) error) error {
	return in.text().Lines(func(number int, line []byte) error {
		if line = bytes.TrimSpace(line); len(line) == 0 {
			return nil
		}
		return yield(number, line)
	})
}

func surveyJSON(in *input) (contents, error) {
	declared, err := typing.Parse(in.options[typing.Option.Name])
	if err != nil {
		return contents{}, err
	}
	var survey jsonrecord.Survey
	var rows int64
	var firstFault error
	err = in.records(func(line int, record []byte) error {
		rows++
		switch err := survey.Add(record); {
		case errors.Is(err, jsonrecord.ErrTooManyMembers):
			return grid.Refuse("", "line %d: %w", line, err)
		case rows == 1 && (record[0] == '[' || string(record) == "{"):
			return grid.Refuse(oneToALine, "line %d starts an array or an object of several lines", line)
		case err != nil && firstFault == nil:
			firstFault = grid.Refuse(oneToALine, "line %d: %w", line, err)
		}
		return nil
	})
	if err != nil {
		return contents{}, err
	}
	schema := &batch.Schema{Name: stem(in.name), Fields: survey.Fields()}
	if len(schema.Fields) == 0 {
		return contents{}, cmp.Or[error](firstFault, grid.Refuse("", "it has no record with a member"))
	}
	_, err = typing.Apply(schema, declared)
	return contents{schema: schema, rows: rows, plan: readsAll(schema, func(in *input, out grid.Output) error {
		decoder := jsonrecord.NewDecoder(schema.Fields)
		return in.records(func(line int, record []byte) error {
			b := out.Batch()
			known := len(b.Faults)
			decoder.Append(b, record)
			for i := known; i < len(b.Faults); i++ {
				b.Faults[i].Reason = fmt.Sprintf("line %d: %s", line, b.Faults[i].Reason)
			}
			return out.Added()
		})
	})}, err
}
