//go:build interop

package stores

import (
	"bytes"
	"io"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/format/formattest"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sink/azblob"
	"github.com/spile-hq/spile/server/sink/file"
	"github.com/spile-hq/spile/server/sink/s3"
	"github.com/spile-hq/spile/server/sink/sinktest"
	filesource "github.com/spile-hq/spile/server/source/file"
)

func TestMain(m *testing.M) { spiletest.Main(m) }

// TestStores is one test so that each server starts once. Its parts mostly wait, so they run at once.
func TestStores(t *testing.T) {
	var all sync.WaitGroup
	defer all.Wait()
	for kind, start := range Starters {
		all.Go(func() {
			t.Run(kind, func(t *testing.T) {
				server := start(t)
				var parts sync.WaitGroup
				defer parts.Wait()
				for name, test := range map[string]func(*testing.T, *Server){
					"suite": testSuite, "connection": testConnection, "odd names": testOddNames, "spark": testSpark,
					"crash one file": testCrashOfOneFile, "crash folder": testCrashOfFolder, "slow": testSlowStore, "source": testSource,
				} {
					parts.Go(func() { t.Run(name, func(t *testing.T) { test(t, server) }) })
				}
			})
		})
	}
}

var registry = connector.Registry{
	Systems: []connector.SystemKind{s3.System, azblob.System}, Sinks: []connector.SinkKind{s3.Kind, azblob.Kind},
	Sources: []connector.SourceKind{filesource.Beside(s3.Kind), filesource.Beside(azblob.Kind)},
}

func open(t *testing.T, spec api.ConnectionSpec) *connector.Link {
	link, err := registry.Open(connector.Settings{URL: spec.URL, Password: spec.Password, Options: spec.Options}, connector.Host{WorkDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { _ = link.Close() })
	return link
}

func fixture(t *testing.T, site *Site, to api.To) sinktest.Fixture {
	sink, target, err := open(t, site.Connection).Target(to)
	require.NoError(t, err)
	format, err := file.FindFormat("", to.Object)
	require.NoError(t, err)
	return sinktest.Fixture{
		Sink: sink, Target: target, Microseconds: format.Name == "parquet",
		Rows: func(schema *batch.Schema) (rows []string) {
			for _, name := range site.Visible() {
				data := site.Get(name)
				require.NoError(t, format.ReadAll(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), schema, func(b *batch.Batch) error {
					rows = append(rows, memorytest.Rows(b)...)
					return nil
				}))
			}
			return rows
		},
		TamperCommitted: func() {
			name := site.Visible()[0]
			data := site.Get(name)
			data[len(data)/2]++
			site.Put(name, data)
		},
	}
}

func testSuite(t *testing.T, server *Server) {
	for name, options := range map[string]api.Options{"out.jsonl": nil, "out.parquet": {"partition_by": "WAERS", "gradual_replace": "true"}} {
		t.Run(name, func(t *testing.T) {
			sinktest.Run(t, s3.Kind.Writes, func(t *testing.T, write connector.WriteMode) sinktest.Fixture {
				return fixture(t, server.NewSite(t), api.To{Object: "file:sales/" + name, Write: string(write), Options: options})
			})
		})
	}
}

func testOddNames(t *testing.T, server *Server) {
	site := server.NewSite(t)
	f := fixture(t, site, api.To{Object: "file:a b+ü%20&?#/y={year}/x.csv", Write: "append", Options: api.Options{"partition_by": "WAERS"}})
	rows := []string{"1|1.00|a/b=%+ ü|2024-01-01", "2|1.00|..|2024-01-01"}
	sinktest.Open(t, f.Sink, sinktest.NewPipeline("sales").Lease(f.Target)).Write(formattest.Ledger, rows).Commit()
	require.ElementsMatch(t, rows, f.Rows(formattest.Ledger))

	link := open(t, site.Connection)
	var found []string
	require.NoError(t, link.Sinks[0].List(t.Context(), link.System, func(entry connector.Entry) error {
		found = append(found, entry.Object.Name)
		return nil
	}))
	require.Equal(t, []string{"a b+ü%20&?#/y=" + time.Now().UTC().Format("2006") + "/x.csv"}, found)
}

func testConnection(t *testing.T, server *Server) {
	site := server.NewSite(t)
	failures := func(spec api.ConnectionSpec) (text string) {
		for _, check := range open(t, spec).Test(t.Context()) {
			if check.Result != api.Passed {
				text += check.Name + ": " + check.Detail + " " + check.Advice + "\n"
			}
		}
		require.NotContains(t, text, spec.Password)
		return text
	}
	require.Empty(t, failures(site.Connection))
	require.Empty(t, site.Names())

	wrong := site.Connection
	wrong.Password = "d3Jvbmcga2V5"
	require.Regexp(t, `^List: .*403.*the password`, failures(wrong))
	wrong = site.Connection
	wrong.URL = strings.Replace(wrong.URL, Bucket, "absent", 1)
	require.Regexp(t, `^List: .*404.*name in the URL`, failures(wrong))

	if server.Azure == nil {
		return
	}
	withSAS := func(permissions sas.ContainerPermissions) api.ConnectionSpec {
		spec := site.Connection
		var err error
		spec.Password, err = server.Azure.ServiceClient().NewContainerClient(Bucket).GetSASURL(permissions, time.Now().Add(time.Hour), nil)
		require.NoError(t, err)
		spec.Options = maps.Clone(spec.Options)
		spec.Options["credentials"] = "sas"
		return spec
	}
	require.Empty(t, failures(withSAS(sas.ContainerPermissions{Read: true, Write: true, List: true, Delete: true})))
	require.Regexp(t, `^Delete: .*permission to delete`, failures(withSAS(sas.ContainerPermissions{Read: true, Write: true, List: true})))
}
