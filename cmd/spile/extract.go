package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/format/stream"
	"github.com/spile-hq/spile/server/sink/file"
)

type extractCommand struct {
	directObject
	To        string   `required:"" placeholder:"PATH|-" help:"The file to write, or - for standard output."`
	Format    string   `help:"One of parquet, csv, jsonl, avro, arrow, spreadsheet, asxml. Default: by the file's ending, and csv for standard output."`
	Columns   []string `placeholder:"A,B" help:"The columns, in order. Default: all."`
	Where     string   `placeholder:"EXPR" help:"A condition, such as 'VKORG in [\"1000\", \"2000\"]'."`
	Limit     *int64   `placeholder:"N" help:"Stop after this many rows."`
	BadValues string   `enum:"fail,reject" default:"fail" help:"Whether an impossible value stops the extraction (fail) or its row is set aside (reject)."`
}

func (c *extractCommand) Run(ctx context.Context, std streams) error {
	task := engine.Task{
		Writer: connector.Writer{Run: rand.Text()}, Journal: new(engine.MemoryJournal), Meter: new(engine.Meter),
		Log: slog.New(slog.NewTextHandler(std.err, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	if c.Limit != nil {
		if task.Limit = *c.Limit; task.Limit < 1 {
			return usageError{connector.Invalid("--limit must be at least 1")}
		}
	}
	var err error
	if task.Sink, task.Target, err = c.destination(std.out); err != nil {
		return usageError{err}
	}
	if task.From, task.Spec, err = c.open(std); err != nil {
		return err
	}
	defer task.From.Close()
	task.Spec.Columns, task.Spec.Where, task.Spec.BadValues = c.Columns, c.Where, c.BadValues

	aimAtMemory(extractMemory)
	start := time.Now()
	hide := func() {}
	if _, outIsTerminal := asTerminal(std.out); c.To != "-" || !outIsTerminal {
		hide = showProgress(std.err, task.Meter)
	}
	checkpoint, err := engine.Run(ctx, task)
	hide()
	if checkpoint != nil {
		c.summarize(std.err, checkpoint.Receipt, time.Since(start))
	}
	return err
}

func (c *extractCommand) destination(stdout io.Writer) (connector.Sink, connector.Target, error) {
	if c.To == "-" {
		format, err := file.FindFormat(cmp.Or(strings.ToLower(c.Format), "csv"), "")
		return stream.Sink(stdout, format), stream.Target, err
	}
	path, err := filepath.Abs(c.To)
	if err != nil {
		return nil, connector.Target{}, err
	}
	folder := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Dir(path))}
	link, err := registry.Open(connector.Settings{URL: folder.String()}, connector.Host{})
	if err != nil {
		return nil, connector.Target{}, err
	}
	return link.Target(api.To{Object: "file:" + filepath.Base(path), Options: api.Options{"format": c.Format}})
}

func (c *extractCommand) summarize(w io.Writer, receipt api.Receipt, took time.Duration) {
	to := c.To
	if to == "-" {
		to = "standard output"
	}
	fmt.Fprintf(w, "Wrote %s to %s in %.1f s.\n", countRows(receipt.Written), to, took.Seconds())
	if receipt.Rejected > 0 {
		fmt.Fprintf(w, "Set aside %s with bad values.\n", countRows(receipt.Rejected))
	}
	for _, f := range receipt.Files {
		if f.Role != "data" {
			fmt.Fprintf(w, "  %s: %s\n", f.Role, filepath.Join(filepath.Dir(c.To), f.Path))
		}
	}
	printChecks(w, receipt.Checks)
}

func countRows(rows int64) string {
	return humanize.Comma(rows) + " " + english.PluralWord(int(rows), "row", "")
}
