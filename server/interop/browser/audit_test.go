//go:build interop

package browser_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
)

func TestAConflictIsSettledAndFoundInTheVersionsAndTheAuditLog(t *testing.T) {
	axe, err := os.ReadFile(outside.Installed(t, "axe", "node_modules", "axe-core", "axe.min.js"))
	require.NoError(t, err)
	d := startDemo(t)
	a := auditor{d.signIn(t), d.url, string(axe)}
	a.expectStatus(409)

	a.open(d.url + "/pipelines/sales/edit")
	theirs, err := d.client.Pipeline(t.Context(), "sales")
	require.NoError(t, err)
	theirs.Spec.Where = `CALDAY >= "2026-01-01"`
	_, err = d.client.SavePipeline(t.Context(), "sales", api.PipelineInput{Spec: theirs.Spec, Revision: theirs.Revision})
	require.NoError(t, err)
	a.fill("#where", "CALDAY >= \"2025-01-01\"\r")
	a.audit("#conflict ins")
	a.click(`[name="save_over"]`)
	a.see("#history", "2025-01-01")
	a.visit("/pipelines/sales/versions", "del")

	a.open(d.url + "/connections/files/edit")
	_, err = d.client.SaveConnection(t.Context(), "files", api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{URL: "file:///", Description: "Theirs"}, Revision: 1})
	require.NoError(t, err)
	a.fill("#description", "Mine\r")
	a.see("#conflict", "Theirs")
	a.click(`[name="save_over"]`)
	a.see(".heading", "Mine")

	a.visit("/audit?actor=nobody", ".empty")
	a.visit("/audit", ".audit-entry del")
	a.click(`[action="/audit/verify"] button`)
	a.audit("#new-head")
}
