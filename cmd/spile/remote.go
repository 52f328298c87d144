package main

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// remote holds the flags of the commands that call a server. The token is no flag, since other
// users of a machine can read a command line.
type remote struct {
	Server    string `env:"SPILE_SERVER" default:"http://127.0.0.1:8080" help:"The server's address. The token comes from SPILE_TOKEN."`
	Plaintext bool   `env:"SPILE_PLAINTEXT" help:"Allow http:// to another machine, which shows the token to the network."`
}

func (r remote) client() (*api.Client, error) {
	token := os.Getenv("SPILE_TOKEN")
	client, err := api.NewClient(r.Server, token)
	switch {
	case err != nil:
		return nil, usageError{err}
	case strings.TrimSpace(token) == "":
		return nil, usageError{errors.New("set SPILE_TOKEN to an API token")}
	case !r.Plaintext && inTheClear(r.Server):
		return nil, usageError{errors.New("http:// would show the token to the network; use https://, or allow it with --plaintext")}
	}
	return client, nil
}

func inTheClear(server string) bool {
	address, err := url.Parse(strings.TrimSpace(server))
	if err != nil {
		return true
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Scheme != "https" && address.Hostname() != "localhost" && !ip.IsLoopback()
}

// explained gives an error from a call to the server the form in which main prints advice.
func (r remote) explained(err error) error {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return failureError(problem.Failure)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return &connector.Error{
			Origin: connector.InNetwork,
			Err:    fmt.Errorf("no answer from %s: %w", r.Server, failed.Err),
			Advice: "Check that the server is running, and that SPILE_SERVER is its address.",
		}
	}
	return err
}

// failureError spells the choices as the settings of a pipeline.
func failureError(failure api.Failure) error {
	advice := plain(failure.Advice)
	for _, choice := range failure.Choices {
		advice += "\n  " + plain(choice.Label) + ":"
		if choice.Amounts != "" {
			advice += " amounts: " + choice.Amounts
		}
		if choice.BadValues != "" {
			advice += " bad_values: " + choice.BadValues
		}
		for name, value := range choice.Options {
			advice += fmt.Sprintf(" from.options.%s: %s", name, plain(value))
		}
	}
	return &connector.Error{Origin: connector.Origin(failure.Origin), Err: errors.New(plain(failure.Detail)), Advice: strings.TrimPrefix(advice, "\n")}
}
