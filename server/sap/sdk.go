package sap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/connector/egress"
	"github.com/spile-hq/spile/server/sap/bridge"
	"github.com/spile-hq/spile/server/sap/native/route"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// SDKScheme starts the URL of a connection through SAP's own SDK.
const SDKScheme = "sap+sdk"

// SDK says where SAP's own software is on this machine. Both are run as code, so they must never
// come from someone who may only define connections.
type SDK struct {
	// Bridge is the path of spile-nwrfc. Default: beside the running program.
	Bridge string
	// SNCLibrary is the path of the SNC library. Default: the SDK's own choice.
	SNCLibrary string
}

// SNC is the part of an address that sets up Secure Network Communications.
type SNC struct {
	// Partner is the system's SNC name. It switches SNC on.
	Partner string
	MyName  string
	// Protection is SAP's quality of protection: 1, 2, 3, 8 or 9.
	Protection string
}

// Protections are the values of [SNC.Protection].
var Protections = []string{"1", "2", "3", "8", "9"}

// Encrypts reports whether the traffic is sure to be encrypted. That is not so for 8,
// the system's default, which may be any level.
func (s SNC) Encrypts() bool {
	return s.Partner != "" && (s.Protection == "" || s.Protection == "3" || s.Protection == "9")
}

func openSDK(address *Address, options Options) (rfc.Transport, error) {
	routers, err := routeOf(address.Router, options.RouterPassword)
	if err != nil {
		return nil, err
	}
	if err := checkSDK(address, options, routers); err != nil {
		return nil, err
	}
	logon, err := sdkTarget(address)
	if err != nil {
		return nil, err
	}
	secrets := []string{options.Password, options.Ticket, options.Certificate}
	for _, hop := range routers {
		logon["saprouter"] += route.Route{hop}.String()
		if hop.Password != "" {
			logon["saprouter"] += "/W/" + hop.Password
			secrets = append(secrets, hop.Password)
		}
	}
	maps.Copy(logon, map[string]string{
		"client": address.Client, "lang": address.Language.Code, "user": address.User,
		"passwd": options.Password, "mysapsso2": options.Ticket, "x509cert": options.Certificate,
	})
	credentials := options.Password + options.Ticket + options.Certificate
	if snc := address.SNC; snc.Partner != "" {
		maps.Copy(logon, map[string]string{
			"snc_mode": "1", "snc_partnername": snc.Partner, "snc_myname": snc.MyName,
			"snc_qop": cmp.Or(snc.Protection, "9"), "snc_lib": options.SDK.SNCLibrary,
		})
		if options.Password != "" {
			logon["snc_sso"] = "0"
		}
	} else if credentials == "" {
		return noCredentials{}, nil
	}
	maps.DeleteFunc(logon, func(_, value string) bool { return value == "" })
	if slices.ContainsFunc(slices.Collect(maps.Values(logon)), func(value string) bool { return strings.ContainsRune(value, 0) }) {
		return nil, errors.New("a setting holds a NUL, where the SDK would cut it off")
	}
	return bridge.Transport{Program: options.SDK.Bridge, Logon: logon, Secrets: secrets}, nil
}

func checkSDK(address *Address, options Options, routers route.Route) error {
	hops := append(slices.Clone(routers), route.Hop{Host: (&url.URL{Host: address.Host}).Hostname()})
	// The SDK dials for itself, so only the spelling can be checked.
	if err := egress.CheckHost(hops[0].Host); err != nil {
		return err
	}
	switch snc := address.SNC; {
	case address.Trace:
		return errors.New("trace is not offered with sap+sdk://, because the SDK's trace holds business data")
	case snc.Protection != "" && !slices.Contains(Protections, snc.Protection):
		return errors.New("snc_qop must be one of " + strings.Join(Protections, ", "))
	case snc.Partner == "" && snc.MyName+snc.Protection+options.Certificate != "":
		return errors.New("snc_my_name, snc_qop and x509_cert need SNC; give snc_partner_name")
	case address.User == "" && options.Password != "":
		return errors.New("a password needs the SAP user in the URL, as in sap+sdk://USER@host:3300?client=100")
	case snc.Encrypts():
		return nil
	}
	for _, hop := range hops {
		if err := address.CheckPlaintext(hop.Host); err != nil {
			return fmt.Errorf("the SDK encrypts only with snc_partner_name, at snc_qop 3 or 9: %w", err)
		}
	}
	return nil
}

var gatewayPort = regexp.MustCompile(`^(33|48)(\d\d)$`)

// sdkTarget returns the logon parameters that say where the system is.
func sdkTarget(address *Address) (map[string]string, error) {
	target := url.URL{Host: address.Host}
	host, port := target.Hostname(), target.Port()
	if address.Group != "" {
		if port+address.SystemID == "" {
			return nil, errors.New("with a group, give the message server's port in the URL, or system_id")
		}
		return map[string]string{"mshost": host, "msserv": port, "sysid": address.SystemID, "group": address.Group}, nil
	}
	port = cmp.Or(port, defaultGatewayPort)
	logon := map[string]string{"ashost": cmp.Or(address.ServerName, host), "sysnr": "00"}
	usual := gatewayPort.FindStringSubmatch(port)
	if usual != nil {
		logon["sysnr"] = usual[2]
	}
	if usual == nil || address.ServerName != "" {
		logon["gwhost"], logon["gwserv"] = host, port
	}
	return logon, nil
}

// noCredentials lets such a connection be saved, and keeps it from counting as a failed logon.
type noCredentials struct{}

func (noCredentials) Stateful() bool { return true }

func (noCredentials) Open(context.Context) (rfc.Conn, error) {
	return nil, &rfc.Error{Failure: rfc.Invalid, Text: "the password is missing; give one, or sso_ticket, or snc_partner_name for single sign-on"}
}
