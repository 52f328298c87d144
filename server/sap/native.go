package sap

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"

	"github.com/spile-hq/spile/server/sap/native"
	"github.com/spile-hq/spile/server/sap/native/route"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const (
	// NativeScheme starts the URL of a native RFC connection.
	NativeScheme = "sap"

	defaultGatewayPort = "3300"
)

func openNative(address *Address, options Options) (rfc.Transport, error) {
	target := url.URL{Host: address.Host}
	if address.Group != "" && target.Port() == "" {
		return nil, errors.New("with a group, the URL must give the message server's port, such as 3600")
	}
	routers, err := address.routeTo(target.Hostname(), options.RouterPassword)
	if err != nil {
		return nil, err
	}
	config := native.Config{
		Address: net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), defaultGatewayPort)),
		Group:   address.Group, Route: routers, ServerName: address.ServerName, CheckGateway: address.CheckPlaintext,
		Credentials: rfc.Credentials{Client: address.Client, User: address.User, Password: options.Password, Language: address.Language.Key},
	}
	if address.Trace {
		config.Trace = cmp.Or(options.Log, slog.Default()).With("system", address.Host)
	}
	return native.New(config)
}

// routeTo returns the routers on the way to a host, if the address allows clear text to them all.
func (a *Address) routeTo(host, passwords string) (route.Route, error) {
	routers, err := routeOf(a.Router, passwords)
	if err != nil {
		return nil, err
	}
	for _, hop := range append(routers, route.Hop{Host: host}) {
		if err := a.CheckPlaintext(hop.Host); err != nil {
			return nil, fmt.Errorf("native RFC does not encrypt: %w", err)
		}
	}
	return routers, nil
}

// routeOf joins a route with its passwords, which are kept apart because a URL is shown and exported.
func routeOf(text, passwords string) (route.Route, error) {
	routers, err := route.Parse(text)
	if err != nil {
		return nil, err
	}
	if routers.HasPassword() {
		return nil, errors.New("saprouter must not hold a password; leave out /W/ or /P/ and give the password as saprouter_password (on the command line, SPILE_SAPROUTER_PASSWORD)")
	}
	if passwords == "" {
		return routers, nil
	}
	each := strings.Split(passwords, "/")
	if len(each) != len(routers) || strings.ContainsRune(passwords, 0) {
		return nil, fmt.Errorf("saprouter names %d routers, and saprouter_password needs one password for each, separated by /", len(routers))
	}
	for i := range routers {
		routers[i].Password = each[i]
	}
	return routers, nil
}
