package infoobject_test

import (
	"context"
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// value keeps the fields that the type has.
func (e element) value(t *abap.Type) abap.Value {
	if t.Row != nil {
		var rows abap.Table
		for _, child := range e.Children {
			rows = append(rows, child.value(t.Row))
		}
		return rows
	}
	record := abap.Struct{}
	for _, child := range e.Children {
		if t.FieldIndex(child.XMLName.Local) >= 0 {
			record[child.XMLName.Local] = abap.Scalar(child.Text)
		}
	}
	return record
}

// savedAs gives the BAPIs' parameters by the names that they were saved under.
var savedAs = map[string]string{
	"ODSO": "DETAILS", "IOBJ": "DETAILS", "INFOOBJECTS": "INFOOBJECTS", "ATTRIBUTES": "ATTRIBUTES", "INDEXES": "INDEXES",
	"NAVIGATION": "NAVIGATIONATTRIBUTES", "NAVIGATION_ATTRIBUTES": "NAVIGATIONATTRIBUTES", "INDEX_IOBJ": "INDEXESINFOOBJECTS",
}

// replay has a pair of BAPIs list only the captured objects, and answer for them as the real system did.
func replay(t *testing.T, s *sandboxtest.Sandbox, bapi, nameField string, files ...string) {
	session, err := s.Logon(t.Context(), rfc.Credentials{User: sandbox.DefaultUser, Password: s.Password})
	require.NoError(t, err)
	detail, own, _ := session.Lookup(bapi + "_GETDETAIL")
	list, _, _ := session.Lookup(bapi + "_GETLIST")
	answers, listed := map[string]abap.Struct{}, abap.Table{}
	for _, file := range files {
		var root element
		require.NoError(t, xml.Unmarshal(outside.Sample(t, "bw/bapi/"+file), &root))
		answer, saved := abap.Struct{}, root.Children[0].Children[0].Children
		for _, parameter := range saved {
			name := savedAs[parameter.XMLName.Local]
			answer[name] = parameter.value(detail.Parameter(name).Type)
		}
		answers[answer.Struct("DETAILS").Text(nameField)] = answer
		listed = append(listed, saved[0].value(list.Parameter(nameField+"LIST").Type.Row))
	}
	s.Register("CAPTURED", detail, func(ctx context.Context, _ *sandbox.Session, input abap.Struct) (rfc.Reply, error) {
		if answer := answers[input.Text(nameField)]; answer != nil {
			return rfc.Reply{Output: answer}, nil
		}
		return own(ctx, input)
	})
	s.Register("CAPTURED", list, func(context.Context, *sandbox.Session, abap.Struct) (rfc.Reply, error) {
		return rfc.Reply{Output: abap.Struct{nameField + "LIST": listed}}, nil
	})
}

func TestRealBAPIAnswersGiveTheRightPages(t *testing.T) {
	t.Parallel()
	s, link := start(t, sandbox.Options{})
	replay(t, s, "BAPI_ODSO", "ODSOBJECT", "ztdso.odso.xml")
	replay(t, s, "BAPI_IOBJ", "INFOOBJECT", "ziobj1.iobj.xml", "ziobj2.iobj.xml", "ziobj3.iobj.xml", "gitiobj.iobj.xml")
	// The captured system's directories and tables are not at hand. Its dictionary follows from the answers.
	s.DenyTable("RSDODSOIOBJ")
	s.DenyTable("RSDBCHATR")
	s.AddTable("/BIC/PZIOBJ3", "*/BIC/ZIOBJ3 CHAR(20) ~ALPHA; *OBJVERS CHAR; CHANGED CHAR; /BIC/ZIOBJ2 CHAR(10) ~ALPHA")
	s.AddTable("/BIC/TGITIOBJ", "*/BIC/GITIOBJ CHAR(10) ~ALPHA; TXTSH CHAR(20)")

	description, sections := pageOf(t, link, "dso:ZTDSO")
	require.Equal(t, connector.Entry{
		Object: connector.Object{Kind: "dso", Name: "ZTDSO"}, Description: "Abapgit test ODSO", Class: "DSO",
		Path: []connector.Folder{{Name: "NODESNOTCONNECTED", Description: "Unassigned nodes"}},
	}, description.Entry)
	require.Subset(t, description.Properties, []api.Property{{Name: "Model", Value: "Standard"}, {Name: "Key", Value: "/BIC/ZIOBJ1"}})
	text := func(length int) batch.Type { return batch.Type{Kind: batch.Text, Length: length} }
	require.Equal(t, []batch.Field{
		{Name: "/BIC/ZIOBJ1", InfoObject: "ZIOBJ1", Description: "Iobj key", Type: text(10), SourceType: "CHAR 10", Padding: batch.Alpha, Key: true},
		{Name: "RECORDMODE", InfoObject: "0RECORDMODE", Description: "Update mode", Type: text(1), SourceType: "CHAR 1"},
		{Name: "/BIC/ZIOBJ3", InfoObject: "ZIOBJ3", Description: "Iobj index", Type: text(20), SourceType: "CHAR 20", Padding: batch.Alpha},
	}, description.Schema.Fields)
	require.Equal(t, map[string][]string{"Navigation attributes": {"ZIOBJ3__ZIOBJ2 | infoobject:ZIOBJ3 | infoobject:ZIOBJ2"}}, sections)

	description, sections = pageOf(t, link, "infoobject:ZIOBJ3")
	require.Equal(t, []string{"Iobj index", "Characteristic"}, []string{description.Description, description.Class})
	require.Subset(t, description.Properties, []api.Property{
		{Name: "Type", Value: "CHAR(20)"}, {Name: "Conversion", Value: "ALPHA"}, {Name: "Column", Value: "/BIC/ZIOBJ3"}, {Name: "Read from", Value: "/BIC/PZIOBJ3"},
	})
	require.Equal(t, []string{"/BIC/ZIOBJ3", "/BIC/ZIOBJ2"}, description.Schema.Names())
	require.Equal(t, map[string][]string{
		"Attributes": {"infoobject:ZIOBJ2 | Iobj navigation | Yes | No"}, "Texts": nil, "Where it is used": {"dso:ZTDSO | Abapgit test ODSO | DSO | Field"},
	}, sections)

	description, sections = pageOf(t, link, "infoobject:ZIOBJ2")
	require.Contains(t, description.NoData, "neither attributes nor texts")
	require.Equal(t, []string{"infoobject:ZIOBJ3 | Iobj index | InfoObject | Attribute"}, sections["Where it is used"])

	description, sections = pageOf(t, link, "infoobject:GITIOBJ")
	require.Contains(t, description.Properties, api.Property{Name: "Read from", Value: "/BIC/TGITIOBJ"})
	require.Equal(t, map[string][]string{"Attributes": nil, "Texts": {"table:/BIC/TGITIOBJ | Short | No | No"}, "Where it is used": nil}, sections)
}
