//go:build interop && soak

package schemathesis_test

import "testing"

func TestSoakSchemathesisFindsNoFault(t *testing.T) {
	runSchemathesis(t, "--phases", "examples,coverage,fuzzing,stateful", "--max-examples", "200")
}
