package alert

import (
	"fmt"
	"strings"

	"github.com/spile-hq/spile/api"
)

var (
	subjects = map[api.AlertSubject]string{
		api.AboutPipeline: "pipeline", api.AboutConnection: "connection", api.AboutDeltaToken: "the delta token of pipeline", api.AboutAPIToken: "API token",
	}
	states = map[api.AlertState]string{
		api.AlertLate: "is late", api.AlertFailed: "failed", api.AlertStalled: "stalled", api.AlertPaused: "is paused",
		api.AlertExpiring: "expires soon", api.AlertExpired: "has expired",
	}
)

func headline(alert api.Alert) string {
	if alert.ResolvedAt != nil {
		return fmt.Sprintf("resolved: %s %s (%s)", subjects[alert.Subject], alert.Name, alert.State)
	}
	return fmt.Sprintf("%s %s %s", subjects[alert.Subject], alert.Name, states[alert.State])
}

// summary leaves out the name of an API token, which is free text that a chat would take for markup.
func summary(alerts []api.Alert) string {
	if len(alerts) == 1 && alerts[0].Subject != api.AboutAPIToken {
		return "Spile: " + headline(alerts[0])
	}
	counts := map[string]int{}
	var order []string
	for _, alert := range alerts {
		what := string(alert.State)
		if alert.ResolvedAt != nil {
			what = "resolved"
		} else if alert.Subject == api.AboutAPIToken {
			what += " (API token)"
		}
		if counts[what]++; counts[what] == 1 {
			order = append(order, what)
		}
	}
	for i, what := range order {
		order[i] = fmt.Sprint(counts[what], " ", what)
	}
	return "Spile: " + strings.Join(order, ", ")
}

func prose(message api.AlertMessage) string {
	if message.Test {
		return "This is a test. Spile's alerts will reach you the same way.\n"
	}
	const minute = "2006-01-02 15:04 MST"
	var text strings.Builder
	for _, alert := range message.Alerts {
		line := headline(alert)
		fmt.Fprintf(&text, "%s%s\n  Since:    %s\n", strings.ToUpper(line[:1]), line[1:], alert.Since.UTC().Format(minute))
		if alert.Origin != "" {
			fmt.Fprintf(&text, "  Origin:   %s\n", alert.Origin)
		}
		if alert.ResolvedAt != nil {
			fmt.Fprintf(&text, "  Resolved: %s\n", alert.ResolvedAt.UTC().Format(minute))
		} else if alert.ExpiresAt != nil {
			fmt.Fprintf(&text, "  Expiry:   %s\n", alert.ExpiresAt.UTC().Format(minute))
		}
		fmt.Fprintf(&text, "  %s\n\n", alert.Link)
	}
	return text.String()
}
