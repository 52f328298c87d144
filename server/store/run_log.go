package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

// AppendLog adds lines to a run's log, in order. Their IDs are ignored.
func (s *Store) AppendLog(ctx context.Context, run int64, lines []api.LogLine) error {
	if len(lines) == 0 {
		return nil
	}
	times, levels, messages := make([]time.Time, len(lines)), make([]string, len(lines)), make([]string, len(lines))
	for i, line := range lines {
		times[i], levels[i], messages[i] = line.Time, line.Level, storable(line.Message)
	}
	_, err := s.db.Exec(ctx, `
		INSERT INTO run_logs (run_id, time, level, message)
		SELECT $1, * FROM unnest($2::timestamptz[], $3::text[], $4::text[])`, run, times, levels, messages)
	return err
}

// RunLog returns a run's log from the start, or after the line whose ID is the cursor.
func (s *Store) RunLog(ctx context.Context, run int64, paging api.Paging) (api.Page[api.LogLine], error) {
	after, err := parseIDCursor(paging.Cursor, 0)
	if err != nil {
		return api.Page[api.LogLine]{}, err
	}
	lines, err := list(ctx, s.db, scanLogLine, `SELECT id, time, level, message FROM run_logs WHERE run_id = $1 AND id > $2 ORDER BY id LIMIT $3`, run, after, paging.Size()+1)
	if err == nil && len(lines) == 0 {
		_, err = s.Run(ctx, run)
	}
	return pageOf(lines, paging, func(line api.LogLine) string { return idCursor(line.ID) }), err
}

// EndOfRunLog returns the last lines of a run's log, and how many come before them.
func (s *Store) EndOfRunLog(ctx context.Context, run int64, count int) (lines []api.LogLine, earlier int, err error) {
	lines, err = list(ctx, s.db, scanLogLine, `
		SELECT * FROM (SELECT id, time, level, message FROM run_logs WHERE run_id = $1 ORDER BY id DESC LIMIT $2) last ORDER BY id`, run, count)
	if err == nil && len(lines) > 0 && len(lines) == count {
		earlier, err = scanValue[int](s.db.QueryRow(ctx, `SELECT count(*) FROM run_logs WHERE run_id = $1 AND id < $2`, run, lines[0].ID))
	}
	return lines, earlier, err
}

func scanLogLine(row pgx.Row) (line api.LogLine, err error) {
	err = row.Scan(&line.ID, &line.Time, &line.Level, &line.Message)
	return line, err
}
