package hub_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

func FuzzNoQueryIsAServerError(f *testing.F) {
	f.Add("$filter", "WAERS eq 'EUR' and not (FEE gt 1.5m or startswith(ID,'1'))")
	f.Add("$orderby", "FEE desc,ID")
	f.Add("$select", "ID,*")
	f.Add("$skiptoken", "-1")
	s := sandboxtest.Start(f, sandbox.Options{})
	set := s.AddOData(caller{Sandbox: s}.fees("ZT"), hub.SetOptions{})
	f.Fuzz(func(t *testing.T, option, value string) {
		answer := caller{s, t}.ask(set.Path + "?" + url.Values{option: {value}}.Encode())
		require.Less(t, answer.status, http.StatusInternalServerError, answer.body)
	})
}
