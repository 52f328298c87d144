//go:build interop

// Package schemathesis_test checks the schemas that the binary publishes with programs written by
// others: the API's with schemathesis, and the YAML file's with jsonschema.
package schemathesis_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/spile-hq/spile/server/interop/spiletest"
)

// TestMain moves into a network namespace of its own where it may, so that no generated input can
// reach anything but the servers of these tests.
func TestMain(m *testing.M) {
	const marker = "SCHEMATHESIS_NAMESPACE"
	unshare, err := exec.LookPath("unshare")
	if err == nil && os.Getenv(marker) == "" && exec.Command(unshare, "--net", "ip", "link", "set", "lo", "up").Run() == nil {
		args := append([]string{unshare, "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}, os.Args...)
		fmt.Fprintln(os.Stderr, syscall.Exec(unshare, args, append(os.Environ(), marker+"=1")))
		os.Exit(1)
	}
	spiletest.Main(m)
}

func onlyLoopbackIsUp() bool {
	interfaces, err := net.Interfaces()
	return err == nil && !slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
	})
}
