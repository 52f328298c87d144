package main

import (
	"fmt"
	"runtime"

	"github.com/spile-hq/spile/server"
)

type versionCommand struct{}

func (versionCommand) Run(std streams) error {
	_, err := fmt.Fprintf(std.out, "spile %s %s/%s %s\n", server.Version(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	return err
}
