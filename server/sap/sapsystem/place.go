package sapsystem

import (
	"net"
	"strings"
)

// Place names the host and client in one spelling, whichever port and protocol reach them.
func (s *System) Place() string {
	host := s.sap.Address.Host
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(host) + ", client " + s.Client()
}

// User returns the logon user in upper case. It is empty for single sign-on.
func (s *System) User() string { return strings.ToUpper(s.sap.Address.User) }

// WorkDir returns [connector.Host.WorkDir].
func (s *System) WorkDir() string { return s.workDir }
