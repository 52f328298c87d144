package database

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spile-hq/spile/server/connector"
)

// Verdict is what an error of a driver means.
type Verdict int

// The verdicts.
const (
	// NoReply is for errors that are not the server's answer.
	NoReply Verdict = iota
	// Failed is any answer that is none of the following.
	Failed
	RefusedLogon
	UnknownDatabase
	LacksRight
	// BadQuery is a mistake in what a person wrote.
	BadQuery
	// BadValue may quote a value of a row.
	BadValue
	// Busy may be over when the run tries again.
	Busy
)

// VerdictOf looks an error's number up.
func VerdictOf(number int, verdicts map[Verdict][]int) Verdict {
	for verdict, numbers := range verdicts {
		if slices.Contains(numbers, number) {
			return verdict
		}
	}
	return Failed
}

var errSilent = fmt.Errorf("the logon got no answer within %s", logonTimeout)

// failedEncryption is matched in text, since the drivers flatten these errors or have no type for them.
var failedEncryption = regexp.MustCompile(`\btls: |x509: |TLS Handshake failed|server does not support (TLS|encryption)`)

func isFailedEncryption(err error) bool { return failedEncryption.MatchString(err.Error()) }

func (s *server) explain(err error) error {
	if _, explained := errors.AsType[*connector.Error](err); explained || err == nil {
		return err
	}
	e := &connector.Error{Origin: connector.InSource, Err: fmt.Errorf("%s: %w", s.Title, err)}
	switch s.Judge(err) {
	case RefusedLogon:
		e.Origin, e.RefusedLogon, e.Advice = connector.InSettings, s.name, "Check the user and the password, and that the user is not locked. Then resume the connection."
	case UnknownDatabase:
		e.Origin, e.Advice = connector.InSettings, "Check the name after the host in the URL, and that the user may use it."
	case LacksRight:
		e.Advice = "Grant the user the right SELECT."
	case BadQuery:
		e.Origin = connector.InSettings
	case BadValue:
		e.Origin = connector.InData
	case Busy:
		e.Passing = true
	case Failed:
	case NoReply:
		if !isFailedEncryption(err) {
			return s.unreachable(err)
		}
		e.Origin, e.Advice = connector.InSettings, "Turn on TLS in the server, with a certificate for this host name. Give a private CA as ca_cert, or accept clear text with plaintext=true."
	}
	return e
}

func (s *server) unreachable(err error) error {
	return &connector.Error{
		Origin: connector.InNetwork, Passing: true, Err: fmt.Errorf("no connection to %s: %w", s.Title, err),
		Advice: "Check the host and the port, and that the server is running.",
	}
}
