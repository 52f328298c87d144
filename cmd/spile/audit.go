package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spile-hq/spile/api"
)

type auditCommand struct {
	Verify auditVerifyCommand `cmd:"" help:"Check that nobody has changed the audit log, and print its head."`
	Export auditExportCommand `cmd:"" help:"Print the audit log, the oldest entry first."`
}

type auditVerifyCommand struct {
	remote
	Head string `help:"The head that an earlier check printed. With it, a cut-off end shows too."`
}

// Run prints only the head to standard output, so that a script can keep it.
func (c *auditVerifyCommand) Run(ctx context.Context, std streams) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	verdict, err := client.VerifyAudit(ctx, api.AuditCheck{Head: c.Head})
	if err != nil {
		return c.explained(err)
	}
	for _, finding := range verdict.Findings {
		fmt.Fprintln(std.err, plain(finding))
	}
	if !verdict.Intact {
		return fmt.Errorf("the audit log is not intact (entries: %d, faults: %d)", verdict.Entries, verdict.Faults)
	}
	fmt.Fprintf(std.err, "The audit log is intact (entries: %d, from before its protection: %d).\n", verdict.Entries, verdict.Inherited)
	if c.Head == "" {
		fmt.Fprintln(std.err, "A cut-off end shows only against an earlier head: keep this one, and give it as --head next time.")
	}
	_, err = fmt.Fprintln(std.out, verdict.Head)
	return err
}

type auditExportCommand struct {
	remote
	Format  string    `enum:"csv,jsonl" default:"jsonl" help:"jsonl, or csv for spreadsheets."`
	Actor   string    `help:"Only what this person or token did."`
	Action  string    `help:"Only this action, such as run.start, or all with its first word."`
	Subject string    `help:"Only entries about this connection, pipeline or token."`
	Text    string    `help:"Only entries that hold this text."`
	From    time.Time `placeholder:"TIME" help:"At or after a time such as 2027-01-31T00:00:00Z."`
	Until   time.Time `placeholder:"TIME" help:"Before this time."`
}

func (c *auditExportCommand) Run(ctx context.Context, std streams) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	filter := api.AuditFilter{Actor: c.Actor, Action: c.Action, Subject: c.Subject, Text: c.Text, From: c.From, Until: c.Until}
	entries, err := client.ExportAudit(ctx, filter, c.Format)
	if err != nil {
		return c.explained(err)
	}
	_, err = io.Copy(std.out, entries)
	if err = errors.Join(err, entries.Close()); err != nil {
		return fmt.Errorf("the export is incomplete: %w", err)
	}
	return nil
}
