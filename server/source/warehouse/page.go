package warehouse

import (
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
)

// Link names an InfoObject and leads to its page.
func Link(infoObject string) api.Fact {
	return api.Fact{Text: infoObject, Object: "infoobject:" + infoObject}
}

// Known drops the properties that have no value.
func Known(properties []api.Property) []api.Property {
	return slices.DeleteFunc(properties, func(p api.Property) bool { return p.Value == "" })
}

// NavigationSections lists a provider's navigation attributes, if it has any.
func NavigationSections(names []string) []api.Section {
	if len(names) == 0 {
		return nil
	}
	section := api.Section{Title: "Navigation attributes", Columns: []string{"Name", "Characteristic", "Attribute"}}
	for _, name := range names {
		characteristic, attribute, _ := strings.Cut(name, "__")
		section.Rows = append(section.Rows, []api.Fact{{Text: name}, Link(characteristic), Link(attribute)})
	}
	return []api.Section{section}
}
