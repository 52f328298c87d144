package chain

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// Log returns a run's messages. BW sends their keys and variables, and the texts are read from
// T100. Where that cannot be read, a message is its key and its variables.
func (c *Client) Log(ctx context.Context, chain, logID string) ([]api.ChainMessage, error) {
	output, err := c.ask(ctx, "RSPC_API_CHAIN_GET_LOG", chain, logID)
	if err != nil {
		return nil, err
	}
	rows := output.Rows("E_T_LOG")
	numbers := map[string][]string{}
	for _, row := range rows {
		if class, number := row.Text("MSGID"), row.Text("MSGNO"); !slices.Contains(numbers[class], number) {
			numbers[class] = append(numbers[class], number)
		}
	}
	templates := map[string]map[string]string{}
	for class, wanted := range numbers {
		where := readtable.Both(readtable.Equal("ARBGB", class), filter.In{Field: "MSGNR", Values: wanted})
		if templates[class], err = c.tables.Texts(ctx, "T100", [3]string{"MSGNR", "SPRSL", "TEXT"}, where, c.language); readtable.Optional(err) != nil {
			return nil, err
		}
	}
	log := []api.ChainMessage{}
	for _, row := range rows {
		class, number := row.Text("MSGID"), row.Text("MSGNO")
		message := api.ChainMessage{Level: levelOf(row.Text("MSGTY")), Key: class + " " + number}
		variables := []string{row.Text("MSGV1"), row.Text("MSGV2"), row.Text("MSGV3"), row.Text("MSGV4")}
		if template := templates[class][number]; template != "" {
			message.Text = fill(template, variables)
		} else {
			message.Text = strings.TrimRight(message.Key+": "+strings.Join(variables, " "), ": ")
		}
		log = append(log, message)
	}
	return log, nil
}

func levelOf(severity string) string {
	switch severity {
	case "E", "A", "X":
		return "error"
	case "W":
		return "warn"
	}
	return "info"
}

var placeholder = regexp.MustCompile(`&[&1-9]?`)

// fill puts variables into a message's text: &1 is the first, a bare & the next, and && an ampersand.
func fill(template string, variables []string) string {
	next := 0
	return strings.TrimSpace(placeholder.ReplaceAllStringFunc(template, func(mark string) string {
		at := next
		switch mark {
		case "&&":
			return "&"
		case "&":
			next++
		default:
			at = int(mark[1] - '1')
		}
		if at >= len(variables) {
			return ""
		}
		return variables[at]
	}))
}
