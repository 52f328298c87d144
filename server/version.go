package server

import (
	"cmp"
	"runtime/debug"
)

// release is set by the Makefile.
var release string

// Version returns the release, or else what the go command knows of the module.
func Version() string {
	module := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(release, module, "(devel)")
}
