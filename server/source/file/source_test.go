package file_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/parquet"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func TestSuite(t *testing.T) {
	t.Parallel()
	schema := &batch.Schema{Fields: []batch.Field{
		{Name: "id", Type: batch.Type{Kind: batch.Text}, Key: true}, {Name: "amount", Type: batch.Type{Kind: batch.Decimal, Precision: 9, Scale: 2}},
	}}
	var rows [][]string
	var binary strings.Builder
	csv, jsonl, book, b := "id,amount\n", "", excelize.NewFile(), batch.New(schema)
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"id", "amount"}))
	for i := range 40 {
		id, amount := fmt.Sprintf("%04d", i), fmt.Sprintf("%d.25", i)
		rows, csv, jsonl = append(rows, []string{id, amount}), csv+id+","+amount+"\n", jsonl+fmt.Sprintf("{\"id\":%q,\"amount\":%s}\n", id, amount)
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &[]any{id, float64(i) + 0.25}))
		require.NoError(t, errors.Join(b.Columns[0].AppendParsed([]byte(id)), b.Columns[1].AppendParsed([]byte(amount))))
	}
	writer, err := parquet.Format.NewWriter(&binary, schema, 1)
	require.NoError(t, err)
	require.NoError(t, errors.Join(writer.Write(b), writer.Close()))
	for name, content := range map[string]string{"a.csv": csv, "a.jsonl": jsonl, "a.xlsx": saved(t, book), "a.parquet": binary.String()} {
		t.Run(name, func(t *testing.T) {
			root := save(t, name, content)
			sourcetest.Run(t, sourcetest.Fixture{
				Open: func(t testing.TB) *connector.Link { return open(t, root) }, Object: "file:" + name, Missing: "file:b.csv",
				Rows: func(testing.TB, *batch.Schema) [][]string { return rows },
			})
		})
	}
}

func TestAFileThatChangesFailsItsRead(t *testing.T) {
	t.Parallel()
	root := save(t, "a.csv", "a\n1\n")
	path, link, query := filepath.Join(root, "a.csv"), open(t, root), sourcetest.Query{Object: "file:a.csv"}
	plan, _, err := sourcetest.Plan(t.Context(), link, query)
	require.NoError(t, err)
	_, err = plan.Read(t.Context(), sourcetest.EmitFunc(func(context.Context, *batch.Batch) error { return os.WriteFile(path, []byte("a\n22\n"), 0o600) }))
	require.ErrorContains(t, err, "a.csv changed while it was read")

	_, _, err = sourcetest.Plan(t.Context(), link, query)
	require.NoError(t, err)
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, errors.Join(os.WriteFile(path, []byte("b\n33\n"), 0o600), os.Chtimes(path, info.ModTime(), info.ModTime())))
	_, err = sourcetest.Read(t.Context(), link, query)
	require.True(t, connector.Explain(err, "").Passing, "size and time are the same, the bytes are not")
	result, err := sourcetest.Read(t.Context(), link, query)
	require.NoError(t, err)
	require.Equal(t, "b int64\n33", table(result))
}

func TestReadsStayInTheFolder(t *testing.T) {
	t.Parallel()
	outside, root := save(t, "a.csv", "a\n1\n"), t.TempDir()
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "link")))
	for name, message := range map[string]string{"../" + filepath.Base(outside) + "/a.csv": "inside", outside + "/a.csv": "inside", "link/a.csv": "escapes", "link": "a link"} {
		_, err := sourcetest.Read(t.Context(), open(t, root), sourcetest.Query{Object: "file:" + name})
		require.ErrorContains(t, err, message)
	}
}

func TestAnUploadReplacesOnlyAnUpload(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	path := filepath.Join(root, "uploads", "a.csv")
	upload := func(name string, replace bool, body io.Reader) error {
		_, _, err := open(t, root).Upload(t.Context(), connector.Upload{Name: name, Replace: replace, Body: body})
		return err
	}
	requireHolds := func(want string) {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, string(content))
	}
	require.NoError(t, upload("a.csv", false, strings.NewReader("one")))
	require.ErrorIs(t, upload("a.csv", false, strings.NewReader("two")), connector.ErrNameTaken)
	require.Error(t, upload("a.csv", true, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))))
	requireHolds("one")
	require.NoError(t, upload("a.csv", true, strings.NewReader("two")))
	requireHolds("two")
	require.NoError(t, os.WriteFile(path, []byte("published"), 0o600))
	require.ErrorContains(t, upload("a.csv", true, strings.NewReader("three")), "written by a pipeline")
	requireHolds("published")
	for _, name := range []string{"", "../b.csv", `a\b.csv`, "_a.csv.manifest.json", ".b.csv", "b.exe", "b.xls"} {
		require.Error(t, upload(name, true, strings.NewReader("x")), name)
	}
	left, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, left, 2, "the file and its record")
}
