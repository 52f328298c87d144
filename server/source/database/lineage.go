package database

import (
	"context"
	"strings"

	"github.com/spile-hq/spile/server/connector"
)

// Trace implements connector.Tracer. No catalogue says what a view makes of the columns that it reads.
func (s *source) Trace(ctx context.Context, subject connector.Subject) (lineage connector.Lineage, err error) {
	if s.kind == queryKind {
		return connector.Lineage{Unknown: "a query can rename and compute columns", AnyName: true}, nil
	}
	err = s.within(ctx, patienceOf(subject), false, func(ctx context.Context, session Session, _ *watchdog) error {
		table, err := s.find(ctx, session, subject.Object.Name)
		for _, name := range []string{table.Name, strings.TrimPrefix(table.Name, s.Prefix)} {
			lineage.Aliases = append(lineage.Aliases, tableKind+":"+name, tableKind+":"+table.Schema+"."+name)
		}
		if !strings.EqualFold(table.class, "Table") {
			lineage.Unknown = "it is a " + strings.ToLower(table.class)
		}
		return err
	})
	return lineage, err
}
