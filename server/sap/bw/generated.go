package bw

import (
	"regexp"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
)

// generatedName matches the tables that BW makes, in its own namespaces and in those of partners.
var generatedName = regexp.MustCompile(`^/(BI[C0]|B\d[0-9A-Z]*)/`)

// IsGenerated reports whether BW made a table.
func IsGenerated(table string) bool { return generatedName.MatchString(table) }

// family is the tables that BW makes for one object: a letter, the object's name, and a suffix.
type family struct {
	// kinds are those of the objects by which it is read.
	kinds, letters, suffixes []string
}

var families = []family{
	{[]string{"dso", "cube"}, []string{"A"}, []string{"00", "40", "1", "2", "3", "6", "7", "8"}},
	{[]string{"infoobject"}, []string{"P", "Q", "M", "T", "S", "X", "Y"}, []string{""}},
	{[]string{"cube"}, []string{"F", "E"}, []string{""}},
	{[]string{"openhub"}, []string{"OH"}, []string{""}},
}

// NamesOf returns the objects, written kind:name, that show the data of a BW object: itself and its tables.
func NamesOf(kind, name string) (objects []string) {
	space, stem := "/BIC/", name
	if rest, ok := strings.CutPrefix(name, "0"); ok {
		space, stem = "/BI0/", rest
	}
	for _, f := range families {
		if f.kinds[0] != kind {
			continue
		}
		for _, kind := range f.kinds {
			objects = append(objects, kind+":"+name)
		}
		for _, letter := range f.letters {
			for _, suffix := range f.suffixes {
				objects = append(objects, "table:"+space+letter+stem+suffix)
			}
		}
	}
	return objects
}

// OwnerOf returns the object that a generated table belongs to, or false if its name does not tell.
func OwnerOf(table string) (kind, name string, ok bool) {
	rest, custom := strings.CutPrefix(table, "/BIC/")
	rest, standard := strings.CutPrefix(rest, "/BI0/")
	if !custom && !standard {
		return "", "", false
	}
	for _, f := range families {
		for _, letter := range f.letters {
			for _, suffix := range f.suffixes {
				if !strings.HasPrefix(rest, letter) || !strings.HasSuffix(rest[len(letter):], suffix) {
					continue
				}
				if name = rest[len(letter) : len(rest)-len(suffix)]; standard {
					name = "0" + name
				}
				return f.kinds[0], name, true
			}
		}
	}
	return "", "", false
}

// InfoObjectsIn returns the InfoObjects whose values a column may hold, going by its type and its name.
func InfoObjectsIn(field *abap.Field) (names []string) {
	if name, ok := strings.CutPrefix(field.DataElement, "/BIC/OI"); ok {
		names = append(names, name)
	}
	if name := infoObjectBehind(field); name != "" && (names == nil || names[0] != name) {
		names = append(names, name)
	}
	return names
}
