package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sap/workbench"
)

// directSystem is the first argument of the commands that work without a server.
type directSystem struct {
	URL string `arg:"" help:"The system, such as sap+https://USER@host:44300?client=100. The password comes from SPILE_PASSWORD or a prompt."`
}

func (d directSystem) open(std streams) (*connector.Link, error) {
	kind, err := registry.SystemFor(d.URL)
	if err != nil {
		return nil, usageError{err}
	}
	password, given := os.LookupEnv("SPILE_PASSWORD")
	if terminal, ok := asTerminal(std.in); ok && kind.HasPassword && !given && strings.Contains(d.URL, "@") {
		fmt.Fprint(std.err, "Password: ")
		typed, err := term.ReadPassword(terminal)
		fmt.Fprintln(std.err)
		if err != nil {
			return nil, err
		}
		password = string(typed)
	}
	// A secret option must not be in the URL, so it comes from a variable such as SPILE_SAPROUTER_PASSWORD.
	secrets := map[string]string{}
	for _, option := range kind.Options {
		if value := os.Getenv("SPILE_" + strings.ToUpper(option.Name)); option.Secret && value != "" {
			secrets[option.Name] = value
		}
	}
	host := connector.Host{SDKBridge: os.Getenv("SPILE_SDK_BRIDGE"), SNCLibrary: os.Getenv("SPILE_SNC_LIB")}
	link, err := registry.Open(connector.Settings{URL: d.URL, Password: password, Options: secrets}, host)
	if err != nil {
		return nil, usageError{err}
	}
	return link, nil
}

// openSAP is open for commands that only an SAP system can serve.
func (d directSystem) openSAP(std streams) (*connector.Link, *sapsystem.System, error) {
	link, err := d.open(std)
	if err != nil {
		return nil, nil, err
	}
	system, err := workbench.SystemOf(link)
	if err != nil {
		link.Close()
		return nil, nil, usageError{err}
	}
	return link, system, nil
}

// asTerminal returns the descriptor of a stream that is a terminal.
func asTerminal[Stream any](stream Stream) (int, bool) {
	file, ok := any(stream).(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// choiceFlags spells a way out of an error as command-line flags.
func choiceFlags(choice connector.Choice) string {
	var flags []string
	if choice.Amounts != "" {
		flags = append(flags, "--amounts "+choice.Amounts)
	}
	for _, name := range slices.Sorted(maps.Keys(choice.Options)) {
		flags = append(flags, fmt.Sprintf("--option %s=%s", name, choice.Options[name]))
	}
	return strings.Join(flags, " ")
}
