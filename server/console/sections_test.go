package console_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/source/cube"
	"github.com/spile-hq/spile/server/source/infoobject"
)

func TestInfoObjectsAreLinkedAndTheirSectionsComeApart(t *testing.T) {
	t.Parallel()
	options := servertest.Options{Sandbox: sandbox.Options{Profile: sandbox.BW4}}
	options.Config.Registry = servertest.Registry()
	options.Config.Registry.Sources = append(options.Config.Registry.Sources, cube.Kind, infoobject.Kind)
	server := servertest.Start(t, options)
	admin := person{t, server.Browser(), server.URL}

	require.Nil(t, server.Indexed().Failure)
	require.NotContains(t, admin.open("/catalogue").shows(200, "InfoObjects").body, "InfoCubes")
	admin.open("/object/details?"+subject("dso:ZSALES").Encode()).follow("0NET_VALUE").shows(200, "0NET_VALUE")

	amount := subject("infoobject:0NET_VALUE").Encode()
	mend := server.SAP.Inject(sandbox.Fault{Table: "RSDBCHATR", Dump: "TIME_OUT"})
	details := admin.open("/object/details?"+amount).shows(200, "A key figure has no data of its own", "CURR(17,2)")
	require.NotContains(t, details.body, "Extract")
	require.Contains(t, admin.open("/object/sections?"+amount).body, "TIME_OUT")
	mend()
	admin.open("/object/sections?"+amount).shows(200, "Where it is used", "0DOC_CURRCY").follow("ZBILLING").shows(200, "ZBILLING")
	admin.open("/object/schema?"+amount+"&format=avro").shows(422, "has no rows to read")

	object, err := server.Client.Object(t.Context(), api.Subject{From: api.From{Connection: "sap", Object: "infoobject:0NET_VALUE"}})
	require.NoError(t, err)
	require.Equal(t, "infoobject:0DOC_CURRCY", object.Sections[0].Rows[0][0].Object)
}
