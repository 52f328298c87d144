package views

import (
	"net/url"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views/ui"
)

// Where the template editor posts its form.
const (
	TemplateGenerateURL = "/messages/template"
	MessagesPreviewURL  = "/messages/preview"
)

const (
	templateOption = "template"
	templateField  = SinkOptionPrefix + templateOption
	typesField     = "message-types"
	shownLines     = 80
	excerptWidth   = 36
)

// TemplateEditor is the part of a pipeline's form that holds the template of its messages.
type TemplateEditor struct {
	Template, Types string
	// Generated holds the templates for Types, and Problem says why there are none.
	Generated []api.MessageTemplate
	Problem   *api.Problem
}

// ReadTemplateEditor returns the editor as a form holds it.
func ReadTemplateEditor(form url.Values) TemplateEditor {
	return TemplateEditor{Template: form.Get(templateField), Types: form.Get(typesField)}
}

// WithPlainLineEnds undoes the CRLF that a browser sends, so that saving a form does not change its template.
func WithPlainLineEnds(options api.Options) api.Options {
	if template, ok := options[templateOption]; ok {
		options[templateOption] = strings.ReplaceAll(template, "\r\n", "\n")
	}
	return options
}

// withoutTemplate returns the options that get a plain control, and whether one is left for the editor.
func withoutTemplate(options ui.OptionSet) (_ ui.OptionSet, had bool) {
	all := len(options.Declared)
	options.Declared = slices.DeleteFunc(slices.Clone(options.Declared), func(option api.Option) bool { return option.Name == templateOption })
	return options, len(options.Declared) < all
}

// indented puts a message's elements on lines of their own, and says how many more lines there are.
func indented(message string) (text string, more int) {
	var lines []string
	depth := 0
	for part := range strings.SplitSeq(strings.ReplaceAll(message, "><", ">\x00<"), "\x00") {
		closes, last := strings.HasPrefix(part, "</"), len(lines)-1
		if closes {
			depth = max(depth-1, 0)
		}
		if closes && last >= 0 && opens(lines[last]) {
			lines[last] += part
			continue
		}
		if lines = append(lines, strings.Repeat("  ", depth)+part); opens(part) {
			depth++
		}
	}
	shown := min(len(lines), shownLines)
	return strings.Join(lines[:shown], "\n"), len(lines) - shown
}

func opens(line string) bool {
	return !strings.Contains(line, "</") && !strings.HasSuffix(line, "/>") && !strings.HasSuffix(line, "?>")
}

// excerpt returns the line of a fault, split at its column.
func excerpt(template string, fault api.TemplateFault) (before, from string) {
	lines := strings.Split(template, "\n")
	line := []rune(strings.TrimRight(lines[min(max(fault.Line, 1), len(lines))-1], "\r"))
	at := min(max(fault.Column-1, 0), len(line))
	return strings.TrimLeft(string(line[max(at-excerptWidth, 0):at]), " \t"), string(line[at:min(at+2*excerptWidth, len(line))])
}
