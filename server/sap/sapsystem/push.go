package sapsystem

import "github.com/spile-hq/spile/server/sap/push"

// WriteInterface returns the write interface of an aDSO. Its requests keep to the load limit.
func (s *System) WriteInterface(dso string) *push.Store { return push.New(s.sap, dso) }
