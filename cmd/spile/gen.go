package main

import (
	"context"
	"os"

	"github.com/spile-hq/spile/server/sap/gogen"
)

type genCommand struct {
	directSystem
	Functions []string `arg:"" name:"function" help:"Functions such as BAPI_ODSO_GETLIST, and tables such as table:SFLIGHT."`
	Package   string   `required:"" placeholder:"NAME" help:"The name of the Go package."`
	To        string   `default:"-" placeholder:"FILE" help:"The file to write. Default: standard output."`
}

func (c *genCommand) Run(ctx context.Context, std streams) error {
	if err := gogen.Check(c.Package, c.Functions); err != nil {
		return usageError{err}
	}
	link, system, err := c.openSAP(std)
	if err != nil {
		return err
	}
	defer link.Close()
	source, err := gogen.Generate(ctx, system.RFC(), c.Package, c.Functions)
	if err != nil {
		return err
	}
	if c.To != "-" {
		return os.WriteFile(c.To, source, 0o666)
	}
	_, err = std.out.Write(source)
	return err
}
