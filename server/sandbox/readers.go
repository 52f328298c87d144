package sandbox

import (
	"context"

	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/readtable"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

func (s *System) registerReaders() {
	readers := []*readtable.Reader{readtable.Standard(s.options.Generation, !s.options.NoSorting, !s.options.NoETData)}
	if s.options.Profile == BW75 {
		readers = append(readers, readtable.Procurement())
	}
	if s.options.WideReaders {
		readers = append(readers, readtable.Wide("/BODS/"), readtable.Wide("/SAPDS/"))
	}
	for _, reader := range readers {
		s.Register(reader.Group, reader.Function, func(ctx context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
			name := input.Text("QUERY_TABLE")
			reply, work, err := reader.Read(ctx, s.target(name), input)
			s.mu.Lock()
			defer s.mu.Unlock()
			if work.Scanned > 0 {
				s.counters.RowsScanned[name] += work.Scanned
				s.counters.RowsReturned[name] += work.Returned
			}
			return reply, err
		})
	}
	// The names of the group and the row type are stand-ins, and the type of TABROWS is unconfirmed.
	s.Register("EM_COUNT", ddic.Function("EM_GET_NUMBER_OF_ENTRIES", "Number of rows in tables", `T IT_TABLES EM_TABLE_ROWS`,
		ddic.Structure("EM_TABLE_ROWS", `TABNAME CHAR(30); TABROWS INT4`)), s.countRows)
}

func (s *System) target(name string) readtable.Target {
	t := s.dictionaryType(name)
	return readtable.Target{
		Table: s.Table(name), IsStructure: t != nil && t.Kind == abap.Structure, Authorised: s.authorised("S_TABU_NAM", name),
		Client: Client, MaxRows: s.options.MaxRowsPerCall, Shuffle: s.shuffle(),
	}
}

func (s *System) countRows(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
	var rows abap.Table
	for _, row := range input.Rows("IT_TABLES") {
		count := -1 // which callers report for names that are not database tables
		if table := s.Table(row.Text("TABNAME")); table != nil && !table.IsView {
			count = table.Count(Client)
		}
		rows = append(rows, abap.Struct{"TABNAME": abap.Scalar(row.Text("TABNAME")), "TABROWS": ddic.Number(count)})
	}
	return answer(abap.Struct{"IT_TABLES": rows})
}
