//go:build interop

// Package inbound_test has outside programs call Spile, and register at the sandbox's gateway.
package inbound_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/servertest"
)

func TestZeepStartsAPipelineFromTheWSDL(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{})
	s.SAP.AddTable("ZNOTES", "*ID NUMC(2)", []string{"1"}, []string{"2"})
	_, err := s.Client.SavePipeline(t.Context(), "notes", api.PipelineInput{Spec: api.PipelineSpec{
		From: api.From{Connection: servertest.SAPConnection, Object: "table:ZNOTES"},
		To:   api.To{Connection: "files", Object: "file:notes.csv"}, StartableBy: servertest.SAPConnection,
	}})
	require.NoError(t, err)
	require.JSONEq(t, `{"state": "SUCCEEDED", "rows": 2, "repeat": true, "unmarked": "REFUSED", "notified": ""}`,
		string(outside.Python(t, "call_spile.py", s.URL, servertest.SAPConnection, s.Token, "notes")))
}

// The pinned release unregisters after its first call, and takes program ids of up to eight characters.
func TestSaprfclibRegistersAtTheSandboxAndAnswers(t *testing.T) {
	t.Parallel()
	s := sandboxtest.Start(t, sandbox.Options{})
	gateway, err := url.Parse(s.NativeURL)
	require.NoError(t, err)
	var output abap.Struct
	called := make(chan error, 1)
	go func() {
		for s.Programs().Registered("PYTHON") == 0 && t.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		var err error
		output, err = s.Programs().Call(t.Context(), "PYTHON",
			ddic.Function("Z_SHOUT", "", "I WORD CHAR(20); E LOUD CHAR(20)"), abap.Struct{"WORD": abap.Scalar("müller")})
		called <- err
	}()
	outside.Python(t, "register.py", gateway.Hostname(), gateway.Port(), "PYTHON")
	require.NoError(t, <-called)
	require.Equal(t, "MÜLLER", output.Text("LOUD"))
}
