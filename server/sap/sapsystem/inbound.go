package sapsystem

import (
	"errors"
	"maps"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap"
	"github.com/spile-hq/spile/server/sap/native/registered"
)

var (
	programID = connector.Option{Name: "program_id", Label: "Program id", Type: connector.TextOption, Advanced: true,
		Help: "Registers Spile under this id at the gateway, so that Open Hub can notify it and process chains can start pipelines."}
	gateway = connector.Option{Name: "gateway", Label: "Gateway", Type: connector.TextOption, Advanced: true,
		Help: "Where the program id is registered, such as bw.example:3300. Default: the host of a sap:// URL."}
)

// Registration returns where the connection registers. Its program id is empty if it does not.
func (s *System) Registration() registered.Config { return s.registration }

// splitRegistration returns a connection's registration, and the connection as its calls need it.
func splitRegistration(connection connector.Connection) (registered.Config, connector.Connection, error) {
	id, at := strings.TrimSpace(connection.Options[programID.Name]), strings.TrimSpace(connection.Options[gateway.Name])
	if id == "" && at != "" {
		return registered.Config{}, connection, errors.New("gateway is where a program id is registered, so it needs program_id")
	} else if id == "" {
		return registered.Config{}, connection, nil
	}
	address, err := sap.ParseAddress(urlOf(connection))
	if err != nil {
		return registered.Config{}, connection, err
	}
	config, err := address.Registration(id, at, connection.Options["saprouter_password"])
	if strings.HasPrefix(address.Scheme, "sap+http") {
		// Beside a web address, a route can only lead to the gateway.
		connection.Options = maps.Clone(connection.Options)
		delete(connection.Options, "saprouter")
	}
	return config, connection, err
}
