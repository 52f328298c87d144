package sourcetest_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

// This file is the example of docs/extending.md: a calendar, whose one object has a row for each day of a year.

var calendarSystem = connector.SystemKind{
	Name: "calendar", Title: "Calendar", Schemes: []string{"calendar"}, Example: "calendar://",
	Open: func(connector.Connection) (connector.System, error) { return calendar{}, nil },
}

var calendarSource = connector.SourceKind{
	System: calendarSystem.Name, Kind: "table", Title: "Calendars",
	Options: []connector.Option{{
		Name: "year", Label: "Year", Help: "The year whose days are read.",
		Type: connector.IntOption, Min: 1, Max: 9999, Required: true, Defining: true,
	}},
	New: func(connector.System) connector.Source { return calendar{} },
}

var (
	days      = connector.Entry{Object: connector.Object{Kind: "table", Name: "DAYS"}, Description: "The days of a year"}
	daySchema = &batch.Schema{Fields: []batch.Field{
		{Name: "DAY", Type: batch.Type{Kind: batch.Date}, Key: true},
		{Name: "WEEKDAY", Type: batch.Type{Kind: batch.Text}},
	}}
)

type calendar struct{}

func (calendar) Test(context.Context) []api.Check { return nil }
func (calendar) Close() error                     { return nil }

func (calendar) List(_ context.Context, pattern string, yield func(connector.Entry) error) error {
	matcher, err := connector.Pattern(pattern)
	if err != nil || !matcher.MatchString(days.Object.Name) {
		return err
	}
	return yield(days)
}

func (calendar) Describe(_ context.Context, subject connector.Subject) (*connector.Description, error) {
	if subject.Object != days.Object {
		return nil, &connector.Error{
			Origin: connector.InSettings, NotFound: true,
			Err: fmt.Errorf("there is no %s", subject.Object), Advice: "Read table:DAYS.",
		}
	}
	return &connector.Description{Entry: days, Schema: daySchema}, nil
}

func (c calendar) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	if _, err := c.Describe(ctx, request.Subject); err != nil {
		return nil, err
	}
	read := func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		year, b := request.Options.Int("year"), batch.New(daySchema)
		for day := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() == year; day = day.AddDate(0, 0, 1) {
			number, _ := batch.DaysOf(year, int(day.Month()), day.Day())
			b.Columns[0].Int32s = append(b.Columns[0].Int32s, number)
			b.Columns[1].AppendBytes([]byte(day.Weekday().String()))
		}
		return connector.ReadResult{}, out.Emit(ctx, b)
	}
	// The engine picks the columns, and applies the residual filter and the limit.
	return &connector.Plan{Schema: daySchema, Residual: request.Where, Read: read}, nil
}

// Trace says that the fields are known under no other name.
func (calendar) Trace(context.Context, connector.Subject) (connector.Lineage, error) {
	return connector.Lineage{}, nil
}

var _ connector.Tracer = calendar{}

func TestCalendar(t *testing.T) {
	t.Parallel()
	registry := connector.Registry{Systems: []connector.SystemKind{calendarSystem}, Sources: []connector.SourceKind{calendarSource}}
	sourcetest.Run(t, sourcetest.Fixture{
		Object: "table:DAYS", Options: api.Options{"year": "2024"}, Missing: "table:WEEKS",
		Open: func(t testing.TB) *connector.Link {
			link, err := registry.Open(connector.Settings{URL: "calendar://"}, connector.Host{})
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, link.Close()) })
			return link
		},
		Rows: func(testing.TB, *batch.Schema) (rows [][]string) {
			for i := range 366 {
				// 2024 began on a Monday.
				rows = append(rows, []string{time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), time.Weekday((i + 1) % 7).String()})
			}
			return rows
		},
	})
}
