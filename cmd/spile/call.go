package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/serial"
	"github.com/spile-hq/spile/server/sap/workbench"
)

type callCommand struct {
	directSystem
	Function string `arg:"" help:"The function, such as STFC_CONNECTION."`
	JSON     string `arg:"" optional:"" name:"json" help:"The parameters as a JSON object, or - to read them from standard input."`
	Commit   bool   `xor:"finish" help:"Commit on the same connection if the call succeeds. Needs native RFC."`
	Rollback bool   `xor:"finish" help:"Roll back on the same connection. Needs native RFC."`
	Format   string `xor:"print" help:"Print the whole call with its interface, as json, avro or protobuf. With --table: csv, spreadsheet or arrow."`
	Table    string `xor:"table" help:"Print only this returned table."`
	Schema   string `xor:"print,table,finish" placeholder:"FORMAT" help:"Call nothing, and print the schema of a call: avro, json-schema, protobuf, spark or connect."`
}

// maxParameters is the most bytes of JSON that a call takes.
const maxParameters = 64 << 20

func (c *callCommand) Run(ctx context.Context, std streams) error {
	link, system, err := c.openSAP(std)
	if err != nil {
		return err
	}
	defer link.Close()
	function, err := system.RFC().Function(ctx, c.Function)
	if err != nil {
		return err
	}
	if c.Schema != "" {
		text, err := serial.Schema(c.Schema, function)
		if err != nil {
			return usageError{err}
		}
		_, err = std.out.Write(text)
		return err
	}
	// Whatever can be wrong with the flags must show before the function runs.
	write, err := c.writer(function)
	if err != nil {
		return usageError{err}
	}
	parameters, err := c.parameters(std.in)
	if err != nil {
		return err
	}
	result, err := workbench.Run(ctx, system, c.Function, parameters, c.finish())
	if result == nil {
		if connector.Explain(err, connector.InSource).Origin == connector.InSettings && !rfc.Is(err, rfc.Logon) {
			return usageError{err}
		}
		return err
	}
	for _, message := range result.Messages {
		fmt.Fprintf(std.err, "%s: %s\n", message.Type, message)
	}
	// A BAPI reports success, and even a document number, for a write that is lost without a commit.
	fmt.Fprintln(std.err, "Transaction:", result.Transaction)
	if result.Output == nil && (c.Format == "" || c.Table != "") {
		return err
	}
	return errors.Join(err, write(std.out, &result.Call))
}

func (c *callCommand) finish() api.Finish {
	switch {
	case c.Commit:
		return api.Commit
	case c.Rollback:
		return api.Rollback
	}
	return ""
}

func (c *callCommand) parameters(in io.Reader) ([]byte, error) {
	if c.JSON != "-" {
		return []byte(c.JSON), nil
	}
	text, err := io.ReadAll(io.LimitReader(in, maxParameters+1))
	if len(text) > maxParameters {
		return nil, usageError{fmt.Errorf("the parameters are more than %d MiB", maxParameters>>20)}
	}
	if err == nil && len(bytes.TrimSpace(text)) == 0 {
		return nil, usageError{errors.New("standard input is empty; give {} for no parameters")}
	}
	return text, err
}

func (c *callCommand) writer(function *rfc.Function) (func(io.Writer, *serial.Call) error, error) {
	if c.Table != "" {
		table, err := serial.FindTable(function, c.Table)
		if err != nil {
			return nil, err
		}
		format, err := serial.FindTableFormat(cmp.Or(c.Format, "csv"))
		return func(w io.Writer, call *serial.Call) error { return table.Write(w, format, call.Output) }, err
	}
	encode := outputOf
	if c.Format != "" {
		format, err := serial.Find(c.Format)
		if err != nil {
			return nil, err
		}
		encode = format.Encode
	}
	return func(w io.Writer, call *serial.Call) error {
		data, err := encode(call)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}, nil
}

func outputOf(call *serial.Call) ([]byte, error) {
	document, err := call.Document()
	if err != nil {
		return nil, err
	}
	return serial.Indent(document.Output)
}
