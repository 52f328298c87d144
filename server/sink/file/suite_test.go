package file

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/sinktest"
)

func TestSinkSuite(t *testing.T) {
	t.Parallel()
	variants := map[string]api.Options{"partitioned": {"format": "parquet", "partition_by": "WAERS"}}
	for _, f := range Formats {
		variants[f.Name] = api.Options{"format": f.Name}
	}
	for name, options := range variants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sinktest.Run(t, Kind.Writes, func(t *testing.T, write connector.WriteMode) sinktest.Fixture {
				s := newSite(t, "sales/out", write, options)
				f, err := FindFormat(options["format"], "")
				require.NoError(t, err)
				return sinktest.Fixture{
					Sink: s.sink, Target: s.target, Rows: s.rows, Screen: f.Screen,
					Microseconds: slices.Contains([]string{"parquet", "avro", "arrow"}, options["format"]),
					TamperStaged: func() {
						files := s.files()
						// Some writers have put nothing out yet, and would write over a change near the start.
						s.overwrite(files[slices.IndexFunc(files, func(name string) bool { return strings.HasSuffix(name, ".staged") })], 1<<20)
					},
					TamperCommitted: func() { s.overwrite(s.visible()[0], 40) },
				}
			})
		})
	}
}
