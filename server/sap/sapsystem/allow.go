package sapsystem

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/server/connector"
)

// The options that say what a connection may do beyond reading objects.
const (
	AllowedFunctionsOption = "allowed_functions"
	AllowWriteOption       = "allow_write"
)

var (
	allowedFunctions = connector.Option{Name: AllowedFunctionsOption, Contained: true, Label: "Functions that may be called", Type: connector.TextOption, Advanced: true,
		Help: "Names or patterns, such as BAPI_*_GETLIST, STFC_*. A function that commits by itself writes whenever it is called, so list only those you know."}
	allowWrite = connector.Option{Name: AllowWriteOption, Contained: true, Label: "Allow writing to SAP", Type: connector.BoolOption, Default: "false", Advanced: true,
		Help: "Lets Spile change SAP, such as by committing a call, starting a process chain or raising an event."}

	functionPattern = regexp.MustCompile(`^[A-Z0-9_/*]+$`)
)

// permissions is what a connection's admin allows.
type permissions struct {
	functions *regexp.Regexp
	write     bool
}

// permissionsOf holds nobody back who gives their own credentials on the command line, which is the
// only place where a connection has neither a name nor a host.
func permissionsOf(connection connector.Connection) (permissions, error) {
	own := connection.Name == "" && connection.Host.Gate == nil
	listed := strings.ToUpper(connection.Options[AllowedFunctionsOption])
	if own {
		listed = cmp.Or(listed, "*")
	}
	patterns := strings.FieldsFunc(listed, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	for i, pattern := range patterns {
		if !functionPattern.MatchString(pattern) {
			return permissions{}, connector.Invalid("option %s: %q is neither a function's name nor a pattern with *", AllowedFunctionsOption, pattern)
		}
		patterns[i] = strings.ReplaceAll(pattern, "*", ".*")
	}
	functions, err := regexp.Compile("^(" + strings.Join(patterns, "|") + ")$")
	return permissions{functions: functions, write: own || connection.Options.Bool(AllowWriteOption)}, err
}

// CheckFunction refuses a function that a person named and the connection does not allow. The
// functions through which Spile itself reads need no permission.
func (s *System) CheckFunction(name string) error {
	name = strings.ToUpper(strings.TrimSpace(name))
	if err := s.checkMasked(name); err != nil {
		return err
	}
	if name != "" && s.allowed.functions.MatchString(name) {
		return nil
	}
	return &connector.Error{Origin: connector.InSettings, Err: fmt.Errorf("this connection does not allow calling %s", name),
		Advice: "An admin can add it to the connection's " + AllowedFunctionsOption + "."}
}

// CheckWrite refuses unless the connection allows writing to SAP.
func (s *System) CheckWrite() error {
	if s.allowed.write {
		return nil
	}
	return &connector.Error{Origin: connector.InSettings, Err: fmt.Errorf("connection %s does not allow writing to SAP", s.name),
		Advice: "An admin can switch on the connection's " + AllowWriteOption + "."}
}
