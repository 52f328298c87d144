package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spile-hq/spile/server"
)

type rotateKeyCommand struct {
	DatabaseURL string `env:"SPILE_DATABASE_URL" placeholder:"URL" help:"The server's Postgres. Default: the private one in the data folder, whose server must be stopped."`
	DataDir     string `env:"SPILE_DATA_DIR" placeholder:"DIR" type:"path" help:"The server's data folder. Default: that of spile serve."`
}

func (c *rotateKeyCommand) Run(ctx context.Context, std streams) error {
	config := serverFlags{DataDir: c.DataDir}.config("server", std)
	config.DatabaseURL = c.DatabaseURL
	rotation, err := server.RotateKey(ctx, config)
	if err != nil {
		return err
	}
	report := fmt.Sprintf("Master key %s is in use. Connections encrypted with it: %d.\n", rotation.KeyID, rotation.Resealed)
	if rotation.Unreadable != nil {
		report += "The secrets of these could not be read, and must be entered again: " + strings.Join(rotation.Unreadable, ", ") + "\n"
	}
	_, err = fmt.Fprint(std.out, report+"The other keys can be removed. Keep them as long as the backups that were made before now.\n")
	return err
}
