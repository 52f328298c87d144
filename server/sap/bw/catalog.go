// Package bw reads SAP BW's metadata: DataStore objects, InfoCubes, InfoObjects and InfoAreas.
package bw

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/recent"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// activeVersion must always be sent: the BAPIs publish a constant's name as their default.
const activeVersion = "A"

var active = readtable.Equal("OBJVERS", activeVersion)

// Catalog answers questions about one system's BW objects. It is safe for concurrent use.
type Catalog struct {
	client      *rfc.Client
	reader      *readtable.Reader
	language    string
	areas       recent.Cache[Areas]
	infoObjects recent.Cache[*InfoObject]
}

// NewCatalog returns a catalogue whose texts are in the given language where they exist. It does no I/O.
func NewCatalog(client *rfc.Client, reader *readtable.Reader, language string) *Catalog {
	return &Catalog{client: client, reader: reader, language: language}
}

// Areas is the tree of InfoAreas.
type Areas struct{ parents, texts map[string]string }

// Areas returns the InfoAreas. The tree is flat and without texts if the user may not read it.
func (c *Catalog) Areas(ctx context.Context) (Areas, error) {
	return c.areas.Get("", func() (Areas, error) {
		areas := Areas{parents: map[string]string{}}
		lookup := readtable.Lookup{Table: "RSDAREA", Columns: []string{"INFOAREA", "INFOAREA_P"}, Where: active}
		err := c.reader.Rows(ctx, lookup, func(values []string) error {
			areas.parents[values[0]] = values[1]
			return nil
		})
		if optional(err) != nil {
			return areas, err
		}
		areas.texts, err = c.reader.Texts(ctx, "RSDAREAT", [3]string{"INFOAREA", "LANGU", "TXTLG"}, active, c.language)
		return areas, optional(err)
	})
}

// Path returns the InfoAreas from the root down to the named one.
func (a Areas) Path(name string) []connector.Folder {
	var path []connector.Folder
	for ; name != "" && !slices.ContainsFunc(path, func(f connector.Folder) bool { return f.Name == name }); name = a.parents[name] {
		path = append(path, connector.Folder{Name: name, Description: a.texts[name]})
	}
	slices.Reverse(path)
	return path
}

// isAbsent reports whether a call failed because the system has no such function.
func isAbsent(err error) bool { return rfc.KeyOf(err) == "FU_NOT_FOUND" }

// IsDenied reports whether the user may not call a function, or may not read a table.
func IsDenied(err error) bool {
	return rfc.KeyOf(err) == "RFC_NO_AUTHORITY" || rfc.KeyOf(err) == "NOT_AUTHORIZED"
}

// optional is [readtable.Optional] for a user who may not even call the table reader.
func optional(err error) error {
	if IsDenied(err) {
		return nil
	}
	return readtable.Optional(err)
}

func hasMessage(err error, class, number string) bool {
	failed, ok := errors.AsType[*rfc.Error](err)
	return ok && slices.ContainsFunc(failed.Messages, func(m rfc.Message) bool { return m.Class == class && m.Number == number })
}

// isRefusal reports whether a BAPI has returned that the user lacks an authorisation.
func isRefusal(err error) bool { return hasMessage(err, "RSM", "831") }

// notFound quotes the cause if it is a BAPI's message.
func notFound(name, what string, cause error) error {
	err := fmt.Errorf("%s is not an active %s in this system", name, what)
	if rfc.Is(cause, rfc.Returned) {
		err = fmt.Errorf("%w (%s)", err, cause.Error())
	}
	return &connector.Error{Origin: connector.InSettings, NotFound: true, Err: err}
}
