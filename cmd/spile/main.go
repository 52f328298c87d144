// Command spile moves data out of SAP and back in. See docs/cli.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// commands lists the commands. Each has a Run method that may take a context.Context and streams.
type commands struct {
	Demo      demoCommand      `cmd:"" help:"Try Spile: a local Postgres, a simulated SAP system, sample pipelines and the console."`
	Serve     serveCommand     `cmd:"" help:"Serve the console and the API, and run pipelines."`
	RotateKey rotateKeyCommand `cmd:"" help:"Encrypt all stored secrets with the first of the master keys."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
	Ls        lsCommand        `cmd:"" group:"Without a server" help:"List the objects of a system."`
	Schema    schemaCommand    `cmd:"" group:"Without a server" help:"Print the schema of an object."`
	Extract   extractCommand   `cmd:"" group:"Without a server" help:"Copy an object to a file or to standard output."`
	Call      callCommand      `cmd:"" group:"Without a server" help:"Call a function and print what it returns."`
	Gen       genCommand       `cmd:"" group:"Without a server" help:"Write typed Go for functions and table rows."`
	Sandbox   sandboxCommand   `cmd:"" group:"Without a server" help:"Run a simulated SAP system."`

	ConfigSchema configSchemaCommand `cmd:"" group:"Without a server" help:"Print the JSON Schema of the YAML file."`

	Apply  applyCommand  `cmd:"" group:"Through the API" help:"Add and change the connections and pipelines of a YAML file."`
	Import importCommand `cmd:"" group:"Through the API" help:"Add the connections of a sapnwrfc.ini or .jcoDestination file."`
	Export exportCommand `cmd:"" group:"Through the API" help:"Print all connections and pipelines as YAML, without secrets."`
	Run    runCommand    `cmd:"" group:"Through the API" help:"Start a run of a pipeline."`
	Runs   runsCommand   `cmd:"" group:"Through the API" help:"List runs, the newest first."`
	Audit  auditCommand  `cmd:"" group:"Through the API" help:"Verify or export the audit log."`
}

// streams are the process's standard streams, which tests replace.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// usageError is a wrong call, as opposed to a failure of the work.
type usageError struct{ error }

const (
	exitFailure   = 1
	exitWrongCall = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr}))
}

func execute(ctx context.Context, args []string, std streams) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	helped := false
	parser := kong.Must(new(commands),
		kong.Name("spile"), kong.Description("Move data out of SAP and back in."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(std.out, std.err), kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(std))
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		return report(std.err, usageError{fmt.Errorf("%w (see --help)", err)})
	}
	return report(std.err, command.Run())
}

// report prints an error with its advice and returns the exit status.
func report(w io.Writer, err error) int {
	if err == nil {
		return 0
	}
	fmt.Fprintln(w, "spile:", err)
	if explained, ok := errors.AsType[*connector.Error](err); ok {
		if failure := (api.Failure{Origin: string(explained.Origin), Advice: explained.Advice}); failure.Origin != "" {
			fmt.Fprintf(w, "%s. %s\n", failure.Blame(), failure.NextStep())
		} else if explained.Advice != "" {
			fmt.Fprintln(w, explained.Advice)
		}
		for _, choice := range explained.Choices {
			fmt.Fprintf(w, "  %s: %s\n", choice.Label, choiceFlags(choice))
		}
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return exitWrongCall
	}
	return exitFailure
}
