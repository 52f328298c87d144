// Package message groups header and item rows into XML messages, and generates templates for them.
package message

import (
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/st"
)

// The names of [Options].
const (
	TemplateOption = "template"
	GroupByOption  = "group_by"
	HeaderOption   = "header_columns"
)

// Options are those of a destination that takes messages.
var Options = []connector.Option{
	{Name: GroupByOption, Label: "One message per", Type: connector.TextOption,
		Help: "The columns that identify a header, separated by commas. With an items object, the default is the header's key."},
	{Name: TemplateOption, Label: "Template", Type: connector.LongTextOption,
		Help: "A Simple Transformation with the roots HEADER and ITEMS. Without one, messages are plain asXML."},
	{Name: HeaderOption, Label: "Header columns in asXML", Type: connector.TextOption, Advanced: true,
		Help: "Without a template: the columns that belong to the header, beside its key. With an items object, the default is that the header's columns do."},
}

// Layout says how rows become messages.
type Layout struct {
	// Template is nil for plain asXML.
	Template        *st.Template
	GroupBy, Header []string
}

// LayoutOf reads [Options]. A fault in the template is an [*st.Error].
func LayoutOf(options map[string]string) (layout Layout, err error) {
	layout = Layout{GroupBy: list(options[GroupByOption]), Header: list(options[HeaderOption])}
	if text := options[TemplateOption]; strings.TrimSpace(text) != "" {
		if layout.Template, err = st.Parse(text); err != nil {
			return layout, connector.Invalid("%w", err)
		}
	}
	return layout, nil
}

func list(text string) (names []string) {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func lookUp(schema *batch.Schema, option string, names []string) (columns []int, err error) {
	for _, name := range names {
		column, err := schema.Lookup(name)
		if err != nil {
			return nil, connector.Invalid("option %s: %w", option, err)
		}
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns, nil
}

// key is empty if each row is a message. An object's own key is no default: it usually names an item.
func (l Layout) key(schema *batch.Schema) ([]int, error) {
	if len(l.GroupBy) == 0 && schema.Index(batch.ItemColumn) >= 0 {
		return schema.Keys(), nil
	}
	return lookUp(schema, GroupByOption, l.GroupBy)
}

func (l Layout) bind(schema *batch.Schema, key []int) (*st.RowWriter, error) {
	template := l.Template
	if template == nil {
		header, err := lookUp(schema, HeaderOption, l.Header)
		if err != nil {
			return nil, err
		}
		numbers := schema.Index(batch.ItemColumn)
		var headerNames, itemNames []string
		for i, name := range schema.Names() {
			switch {
			case i == numbers:
			case slices.Contains(key, i), slices.Contains(header, i), len(header) == 0 && (i < numbers || len(key) == 0 && numbers < 0):
				headerNames = append(headerNames, name)
			default:
				itemNames = append(itemNames, name)
			}
		}
		if template, err = st.Parse(asXML(headerNames, itemNames)); err != nil {
			return nil, connector.Invalid("asXML: %w", err)
		}
	}
	writer, err := template.BindRows(schema)
	if err != nil {
		return nil, connector.Invalid("%w", err)
	}
	if writer.Loops && len(key) == 0 {
		return nil, connector.Invalid("the message has items, so set the option %s to the columns that identify a header", GroupByOption)
	}
	return writer, nil
}
