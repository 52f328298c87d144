package main

import (
	"context"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/format/schema"
)

// directObject is the arguments of the commands that read one object without a server.
type directObject struct {
	directSystem
	Object  string      `arg:"" help:"The object, such as table:SFLIGHT or dso:ZSALES."`
	Amounts string      `enum:"business,stored" default:"business" help:"Amounts as people mean them (business) or as SAP keeps them (stored)."`
	Option  api.Options `placeholder:"NAME=VALUE" mapsep:"none" help:"An option of the source. May be repeated."`
}

// open returns the link and a pipeline that reads the object.
func (d directObject) open(std streams) (*connector.Link, api.PipelineSpec, error) {
	spec := api.PipelineSpec{From: api.From{Object: d.Object, Options: d.Option}, Amounts: d.Amounts}
	link, err := d.directSystem.open(std)
	if err != nil {
		return nil, spec, err
	}
	if _, _, err := link.Subject(spec.From, spec.Amounts); err != nil {
		link.Close()
		return nil, spec, usageError{err}
	}
	return link, spec, nil
}

type schemaCommand struct {
	directObject
	Format string `default:"json-schema" help:"One of avro, json-schema, protobuf, spark, connect, csv, postgres, snowflake."`
}

func (c *schemaCommand) Run(ctx context.Context, std streams) error {
	format, err := schema.Find(strings.ToLower(c.Format))
	if err != nil {
		return usageError{err}
	}
	link, spec, err := c.open(std)
	if err != nil {
		return err
	}
	defer link.Close()
	description, err := engine.Describe(ctx, link, spec)
	if err == nil && description.NoData != "" {
		err = connector.NoData(description.Object, description.NoData)
	}
	if err != nil {
		return err
	}
	text, err := schema.Render(format.Name, description.Schema)
	if err != nil {
		return err
	}
	_, err = std.out.Write(text)
	return err
}
