package sap

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"

	"github.com/spile-hq/spile/server/sap/native/registered"
)

// Registration returns the settings for registering a program id at the system's gateway, along the
// address's SAProuter route. The gateway is a host with or without a port. It can be empty if the
// address is itself that of a gateway.
func (a *Address) Registration(programID, gateway, routerPassword string) (registered.Config, error) {
	if gateway == "" && (a.Scheme != NativeScheme && a.Scheme != SDKScheme || a.Group != "") {
		return registered.Config{}, errors.New("program_id needs gateway, such as bw.example:3300, since the URL does not name one")
	}
	gateway = cmp.Or(gateway, a.Host)
	target, err := url.Parse("//" + gateway)
	if err != nil || target.Host != gateway || target.Hostname() == "" {
		return registered.Config{}, errors.New("gateway must be a host and port, such as bw.example:3300")
	}
	port := cmp.Or(target.Port(), defaultGatewayPort)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return registered.Config{}, errors.New("the gateway's port must be from 1 to 65535")
	}
	config := registered.Config{Gateway: net.JoinHostPort(target.Hostname(), port), ProgramID: programID}
	if config.Route, err = a.routeTo(target.Hostname(), routerPassword); err != nil {
		return registered.Config{}, fmt.Errorf("program_id: %w", err)
	}
	return config, config.Check()
}
