package file

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/csv"
	"github.com/spile-hq/spile/server/format/parquet"
	"github.com/spile-hq/spile/server/format/stream"
	"github.com/spile-hq/spile/server/sink/sinktest"
)

func TestBadTargetsAreRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	link, err := registry.Open(connector.Settings{URL: "file:///"}, connector.Host{FilesRoot: t.TempDir()})
	require.NoError(t, err)
	for _, c := range []struct{ name, option, value, want string }{
		{"../x.csv", "format", "", "inside the connection's folder"},
		{"/x.csv", "format", "", "inside the connection's folder"},
		{`a\x.csv`, "format", "", "backslash"},
		{"x.xlsx", "format", "", "does not tell its format"},
		{"{week}.csv", "format", "", "{week} in the name is none of"},
		{"{date.csv", "format", "", "{ in the name is none of"},
		{"_x.csv.manifest.json", "format", "csv", "its own files"},
		{".spile-folder", "format", "csv", "its own files"},
		{strings.Repeat("x", 200) + ".csv", "format", "", "longer than 180 bytes"},
		{"x.csv", "time_zone", "Mars/Olympus", "such as Europe/Berlin"},
		{"x.csv", "partition_by", "BUDAT:week", ":year, :month or :day"},
	} {
		_, _, err := link.Target(api.To{Object: "file:" + c.name, Options: api.Options{c.option: c.value}})
		require.ErrorContains(t, err, c.want, c.name)
	}
	for by, want := range map[string]string{"NOPE": `no field "NOPE"`, "DOC:year": "has no year", "DOC,doc": "another folder"} {
		require.ErrorContains(t, newSite(t, "x.csv", connector.Replace, api.Options{"partition_by": by}).beginError(ledger), want)
	}
}

func TestConnectionsStayInsideTheFilesRoot(t *testing.T) {
	t.Parallel()
	s, elsewhere := newSite(t, "link/x.csv", connector.Replace, nil), t.TempDir()
	test := func(url string) (api.CheckResult, error) {
		link, err := registry.Open(connector.Settings{URL: url}, connector.Host{FilesRoot: s.root})
		if err != nil {
			return "", err
		}
		return link.Test(t.Context())[0].Result, nil
	}
	for url, want := range map[string]string{"file:///../x": "inside", "file:///a/%2E%2E/%2E%2E": "inside", "file://exports": "three slashes"} {
		_, err := test(url)
		require.ErrorContains(t, err, want, url)
	}
	result, err := test("file:///exports/new")
	require.NoError(t, err)
	require.Equal(t, api.Passed, result)
	require.DirExists(t, s.path("exports/new"))
	require.Empty(t, s.files())

	require.NoError(t, os.Symlink(elsewhere, s.path("link")))
	require.ErrorContains(t, s.openError(), "escapes")
	result, err = test("file:///link")
	require.NoError(t, err)
	require.Equal(t, api.Failed, result)
	entries, err := os.ReadDir(elsewhere)
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestSecondPipelineIsRefusedAndDisturbsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, "x.csv", connector.Replace, nil)
	s.open().Write(ledger, oldRows).Commit()
	running := s.open().Write(ledger, laterRows)
	require.ErrorContains(t, s.as(sinktest.NewPipeline("other")).openError(), `x.csv is written by the pipeline "sales"`)
	require.ErrorContains(t, s.as(&sinktest.Pipeline{}).openError(), `x.csv is written by the pipeline "sales"`)
	running.Commit()
	require.Equal(t, laterRows, s.rows(ledger))
}

func TestOnlyOneOfTwoFirstRunsCommits(t *testing.T) {
	t.Parallel()
	s := newSite(t, "x.csv", connector.Append, nil)
	early := s.open().Write(ledger, oldRows).Stage()
	late := s.as(sinktest.NewPipeline("other")).open().Write(ledger, laterRows)
	_, err := early.TryCommit()
	require.ErrorContains(t, err, "another run took over x.csv")
	late.Commit()
	require.ErrorContains(t, s.openError(), `the pipeline "other"`)
	require.Equal(t, laterRows, s.rows(ledger))
}

func TestPipelineMadeAgainMayReplaceButNotAppend(t *testing.T) {
	t.Parallel()
	s := newSite(t, "x.csv", connector.Append, nil)
	s.open().Write(ledger, oldRows).Commit()
	again := s.as(&sinktest.Pipeline{Name: "sales", ID: "new"})
	require.ErrorContains(t, again.openError(), "an earlier pipeline")
	worker := again.aimedAt("x.csv", connector.Replace, api.Options{"max_file_mb": "9"}).open()
	require.Nil(t, worker.Checkpoint())
	worker.Write(ledger, laterRows).Commit()
	require.Equal(t, laterRows, s.rows(ledger))
}

func TestAppendKeepsAFolderOfOneKind(t *testing.T) {
	t.Parallel()
	s := newSite(t, "x.csv", connector.Append, nil)
	s.open().Write(ledger, oldRows).Commit()
	for _, options := range []api.Options{{"format": "avro"}, {"partition_by": "WAERS"}} {
		require.ErrorContains(t, s.aimedAt("x.csv", connector.Append, options).beginError(ledger), "another format or partitioning")
	}
}

func TestNothingForeignIsDestroyed(t *testing.T) {
	t.Parallel()
	s := newSite(t, "mine.csv", connector.Replace, nil)
	require.NoError(t, os.Mkdir(s.path("mine.csv"), 0o777))
	require.NoError(t, os.WriteFile(s.path("mine.csv/notes.csv"), nil, 0o666))
	require.NoError(t, os.Symlink("mine.csv/notes.csv", s.path("link.csv")))
	require.ErrorContains(t, s.beginError(ledger), "is a folder")
	require.ErrorContains(t, s.aimedAt("mine.csv", connector.Replace, api.Options{"max_file_mb": "1"}).beginError(ledger), "would delete mine.csv/notes.csv")
	require.ErrorContains(t, s.aimedAt("mine.csv/notes.csv", connector.Append, nil).beginError(ledger), "is a file")
	require.ErrorContains(t, s.aimedAt("link.csv", connector.Replace, nil).beginError(ledger), "not a plain file")
}

func TestUnreadableManifestStopsTheRun(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"": "cannot be read", "{}": "names no commit", `{"version": 2, "files": 1}`: "has version 2"} {
		s := newSite(t, "x.csv", connector.Append, nil)
		require.NoError(t, os.WriteFile(s.path("_x.csv.manifest.json"), []byte(text), 0o666))
		require.ErrorContains(t, s.openError(), want)
	}
}

func TestDownloadServesARunsFilesUntilTheyAreReplaced(t *testing.T) {
	t.Parallel()
	s := newSite(t, "sales/x.csv", connector.Replace, nil)
	worker := s.open().Write(ledger, oldRows)
	require.NoError(t, worker.Load.(connector.RejectKeeper).Reject(t.Context(), []byte("{\"bad\":1}\n"), 1))
	files := worker.Commit().Receipt.Files
	require.Equal(t, []string{"sales/_x.csv.manifest.json", "sales/_x.csv.manifests/000001.json", "sales/_x.csv.rejected-000001.ndjson", "sales/x.csv"}, s.layout())
	downloader := s.sink.(connector.Downloader)
	for i, start := range []string{"DOC,AMOUNT,", `{"bad":1}`, "{\n  \"version\": 1"} {
		content, err := downloader.Download(t.Context(), files[i])
		require.NoError(t, err)
		data, err := io.ReadAll(content)
		require.NoError(t, err)
		require.NoError(t, content.Close())
		require.True(t, strings.HasPrefix(string(data), start), files[i].Path)
	}
	s.open().Write(ledger, laterRows).Commit()
	for _, file := range files {
		_, err := downloader.Download(t.Context(), file)
		require.Error(t, err)
		require.True(t, connector.Explain(err, "").NotFound, file.Path)
	}
}

func TestStreamEndsItsFileOnlyWithTheCommit(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	worker := sinktest.Open(t, stream.Sink(&out, parquet.Format), connector.WriteRequest{}).Write(ledger, oldRows).Stage()
	require.Empty(t, out.Bytes())
	worker.Commit()
	require.True(t, bytes.HasSuffix(out.Bytes(), []byte("PAR1")))

	out.Reset()
	sinktest.Open(t, stream.Sink(&out, csv.Format), connector.WriteRequest{}).Write(ledger, oldRows[:1]).Commit()
	require.Equal(t, "DOC,AMOUNT,WAERS,BUDAT\n0000000000,0.00,EUR,2024-01-01\n", out.String())
}
