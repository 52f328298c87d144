package sandbox

import "github.com/spile-hq/spile/server/sandbox/gateway"

// Programs returns the programs that are registered at the system's gateway. Through it ABAP calls
// them, and a test drops or refuses them.
func (s *System) Programs() *gateway.Programs { return s.options.Gateway.Programs }
