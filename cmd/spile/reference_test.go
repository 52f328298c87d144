package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/interop/manual"
)

var updateReference = flag.Bool("update-reference", false, "write the pages under docs/reference")

func TestReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	for name, page := range map[string]*referencePage{
		"commands": commandsPage(), "connections": connectionsPage(), "sources": sourcesPage(), "destinations": destinationsPage(),
	} {
		path := "../../docs/reference/" + name + ".md"
		if *updateReference {
			require.NoError(t, os.WriteFile(path, []byte(page.String()), 0o644))
		}
		committed, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, page.String(), string(committed), "docs/reference/%s.md is out of date: run make generate", name)
	}
}

func commandsPage() *referencePage {
	page := newReferencePage("Commands", "[Command line](../cli.md) explains them, and lists the variables that have no flag.")
	for _, command := range kong.Must(new(commands)).Model.Leaves(true) {
		page.section("spile "+command.Path(), prose(command.Help))
		var rows [][]string
		for _, argument := range command.Positional {
			rows = append(rows, []string{code(strings.ToUpper(argument.Summary())), "", prose(argument.Help)})
		}
		for _, f := range command.Flags {
			rows = append(rows, []string{code(flagUsage(f)), code(f.Envs...), flagMeaning(f)})
		}
		page.table([]string{"Argument or flag", "Variable", "Meaning"}, rows)
	}
	return page
}

func flagUsage(f *kong.Flag) string {
	usage := "--" + f.Name
	if f.Short != 0 {
		usage = fmt.Sprintf("-%c, %s", f.Short, usage)
	}
	if f.IsBool() {
		return usage
	}
	return usage + " " + cmp.Or(f.PlaceHolder, strings.ReplaceAll(f.Enum, ",", "|"), "VALUE")
}

func flagMeaning(f *kong.Flag) string {
	switch meaning := prose(f.Help); {
	case f.Required:
		return meaning + " Required."
	case f.Default != "" && !strings.Contains(strings.ToLower(f.Help), "default"):
		return meaning + " Default: " + code(f.Default) + "."
	default:
		return meaning
	}
}

func connectionsPage() *referencePage {
	page := newReferencePage("Connections", "Options go in the URL's query or under `options`. Secret ones, and the password, never go in the URL.")
	for _, kind := range registry.Systems {
		about := fmt.Sprintf("%s, such as %s. Schemes: %s.", kind.Title, code(kind.Example), code(kind.Schemes...))
		if kind.HasPassword {
			about += " It takes a password."
		}
		page.section(kind.Name, about)
		page.options(kind.Options)
	}
	return page
}

func sourcesPage() *referencePage {
	page := newReferencePage("Sources", "Options go under `from.options`, or after `--option`. "+
		"After an edit of one marked †, a delta needs [a new first load](../deltas.md#re-initialising).")
	for _, kind := range bySystem(registry.Sources, func(kind connector.SourceKind) string { return kind.System }) {
		page.objectSection(kind.Kind, kind.System, kind.Title)
		page.options(kind.Options)
	}
	return page
}

func destinationsPage() *referencePage {
	page := newReferencePage("Destinations", "Options go under `to.options`. The first mode of `write` is the default.")
	for _, kind := range bySystem(registry.Sinks, func(kind connector.SinkKind) string { return kind.System }) {
		var writes []string
		for _, write := range kind.Writes {
			writes = append(writes, string(write))
		}
		page.objectSection(kind.Kind, kind.System, kind.Title)
		fmt.Fprintf(page, "\n`write`: %s.\n", code(writes...))
		page.options(kind.Options)
	}
	return page
}

// bySystem puts kinds in the order of their systems.
func bySystem[Kind any](kinds []Kind, systemOf func(Kind) string) (ordered []Kind) {
	for _, system := range registry.Systems {
		for _, kind := range kinds {
			if systemOf(kind) == system.Name {
				ordered = append(ordered, kind)
			}
		}
	}
	return ordered
}

// referencePage is Markdown in the making.
type referencePage struct {
	strings.Builder
	heading string
	// firstWith holds the heading under which each table stands, so that it is printed once.
	firstWith map[string]string
}

func newReferencePage(title, about string) *referencePage {
	page := &referencePage{firstWith: map[string]string{}}
	fmt.Fprintf(page, "<!-- Written by make generate. Do not edit. -->\n\n# %s\n\n%s\n", title, about)
	return page
}

func (p *referencePage) section(heading, about string) {
	p.heading = heading
	fmt.Fprintf(p, "\n## %s\n\n%s\n", heading, about)
}

func (p *referencePage) objectSection(kind, system, title string) {
	p.section(kind+" on "+system, fmt.Sprintf("%s: `%s:NAME` on a connection of the kind [%s](connections.md#%s).", title, kind, system, manual.Anchor(system)))
}

func (p *referencePage) options(options []connector.Option) {
	var rows [][]string
	for _, option := range options {
		// Help is written to stand under the label in a form.
		meaning := strings.TrimSpace("**" + prose(option.Label) + ".** " + prose(option.Help))
		if option.Secret {
			meaning += " Secret."
		}
		if option.Defining {
			meaning += " †"
		}
		value := code(option.Default)
		if option.Required {
			value = cmp.Or(value, "required")
		}
		rows = append(rows, []string{code(option.Name), valuesOf(option), value, meaning})
	}
	p.table([]string{"Option", "Values", "Default", "Meaning"}, rows)
}

func valuesOf(option connector.Option) string {
	switch option.Type {
	case connector.ChoiceOption:
		return code(option.Choices...)
	case connector.IntOption:
		return fmt.Sprintf("%d to %d", option.Min, option.Max)
	case connector.BoolOption:
		return code("true", "false")
	case connector.DurationOption:
		return "duration"
	default:
		return "text"
	}
}

func (p *referencePage) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	table := ""
	for _, row := range slices.Concat([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows) {
		for _, cell := range row {
			table += "| " + strings.NewReplacer("|", `\|`, "\n", " ").Replace(cell) + " "
		}
		table += "|\n"
	}
	if first, ok := p.firstWith[table]; ok {
		fmt.Fprintf(p, "\nIt takes the same as [%s](#%s).\n", first, manual.Anchor(first))
		return
	}
	p.firstWith[table] = p.heading
	p.WriteString("\n" + table)
}

// code lists the words that are not empty, each as code.
func code(words ...string) string {
	var spans []string
	for _, word := range words {
		if word != "" {
			spans = append(spans, "`"+word+"`")
		}
	}
	return strings.Join(spans, ", ")
}

// prose keeps plain text from being taken for markup.
var prose = strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "[", `\[`, "`", "\\`").Replace
