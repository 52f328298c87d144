package chains

import (
	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
)

type messageKey struct{ class, number string }

// message is a row of a log, which holds no text: that is in T100.
type message struct {
	messageKey
	severity  string
	variables []string
}

// The numbers of BW's own messages are not known, so the sandbox has a class of its own.
var (
	freeText      = messageKey{"00", "001"}
	chainStarted  = messageKey{"ZRSPC", "001"}
	processEnded  = messageKey{"ZRSPC", "002"}
	processFailed = messageKey{"ZRSPC", "003"}
)

func addMessages(company *content.Company) error {
	table := company.Table("T100")
	if table == nil {
		table = database.New(ddic.Structure("T100", `*SPRSL LANG Language; *ARBGB CHAR(20) Message class; *MSGNR CHAR(3) Message number
			TEXT CHAR(73) Message text`), "Messages", nil)
		if err := company.Add(table); err != nil {
			return err
		}
	}
	row := func(language string, key messageKey, text string) []string {
		return []string{language, key.class, key.number, text}
	}
	return table.Put(
		row("E", freeText, "&1&2&3&4&5&6&7&8"),
		row("E", chainStarted, "Chain & started"), row("D", chainStarted, "Kette & gestartet"),
		row("E", processEnded, "Process &1, variant &2, completed"),
		row("E", processFailed, "Variant &2 of process &1 ended with errors"),
	)
}

// pieces cuts a text into a message's four variables. None ends in a blank, which a CHAR field would lose.
func pieces(text string) (variables []string) {
	const width = 50
	for rest := []rune(text); len(rest) > 0 && len(variables) < 4; {
		end := len([]rune(string(ddic.Clip(string(rest), width))))
		for end > 1 && rest[end-1] == ' ' {
			end--
		}
		end = max(end, 1)
		variables, rest = append(variables, string(rest[:end])), rest[end:]
	}
	return variables
}
