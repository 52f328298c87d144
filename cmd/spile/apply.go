package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/api/configfile"
	"github.com/spile-hq/spile/server/service"
)

type applyCommand struct {
	remote
	File   string `short:"f" required:"" placeholder:"FILE" help:"The YAML file, or - for standard input."`
	DryRun bool   `help:"Check everything and show the changes, but make none."`
	Force  bool   `help:"Replace what others have saved since the file was exported."`
}

func (c *applyCommand) Run(ctx context.Context, std streams) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	config, err := c.read(std.in)
	if err != nil {
		return err
	}
	apply := client.Apply
	if c.Force {
		apply = client.ForceApply
	}
	applied, err := apply(ctx, config, c.DryRun)
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Conflict != nil {
		for _, edit := range problem.Conflict.Edits {
			fmt.Fprintf(std.err, "Saved by %s:\n", plain(edit.Summary()))
			printDifferences(std.err, edit.Differences)
		}
	}
	if err != nil {
		return c.explained(err)
	}
	printChanges(std.out, applied)
	return nil
}

func (c *applyCommand) read(in io.Reader) (api.Config, error) {
	name := "standard input"
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return api.Config{}, err
		}
		defer file.Close()
		name, in = c.File, file
	}
	config, err := configfile.Read(in, os.Getenv)
	if err != nil {
		return api.Config{}, fmt.Errorf("%s: %w", name, err)
	}
	return config, nil
}

func printChanges(w io.Writer, applied api.Applied) {
	for _, change := range applied.Changes {
		fmt.Fprintf(w, "%s %s: %s\n", change.Kind, change.Name, change.Effect)
		printDifferences(w, change.Differences)
		if change.Replaces != nil {
			fmt.Fprintf(w, "  This replaces what was saved by %s.\n", plain(change.Replaces.Summary()))
		}
	}
	if applied.DryRun {
		fmt.Fprintln(w, "This was a dry run: nothing has changed.")
	}
}

func printDifferences(w io.Writer, differences []api.Difference) {
	for _, difference := range differences {
		if difference.Before != "" {
			fmt.Fprintf(w, "  - %s: %s\n", difference.Field, plain(difference.Before))
		}
		if difference.After != "" {
			fmt.Fprintf(w, "  + %s: %s\n", difference.Field, plain(difference.After))
		}
	}
}

type configSchemaCommand struct{}

func (configSchemaCommand) Run(std streams) error {
	schema, err := configfile.Schema(service.KindsOf(registry))
	if err == nil {
		_, err = std.out.Write(schema)
	}
	return err
}

type exportCommand struct{ remote }

func (c *exportCommand) Run(ctx context.Context, std streams) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	config, err := client.Export(ctx)
	if err != nil {
		return c.explained(err)
	}
	return configfile.Write(std.out, config)
}
