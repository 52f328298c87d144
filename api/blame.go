package api

import "cmp"

// blames holds, for each origin of a failure, its headline and the advice for a failure that has none.
var blames = map[string]struct{ headline, advice string }{
	"":            {"That did not work", "Look again at what you started from: it may have changed since."},
	"source":      {"The source system reported a problem", "If the message does not show a way out, pass it to the team that runs that system."},
	"network":     {"The network is at fault", "Check the connection's address, and that the system is up and reachable from where Spile runs."},
	"destination": {"The destination reported a problem", "Test the destination's connection, then try again."},
	"settings":    {"A setting needs to change", "Correct it and try again."},
	"data":        {"The data holds something that Spile will not pass on", "Correct it in the source, or leave the field or the row out."},
	"spile":       {"Spile itself failed", "Try again. The server's log has the details."},
}

// Blame says in a sentence, without its full stop, whose fault the failure is.
func (f Failure) Blame() string { return blames[f.Origin].headline }

// NextStep returns the failure's advice or, if it has none, the usual one for its origin.
func (f Failure) NextStep() string { return cmp.Or(f.Advice, blames[f.Origin].advice) }
