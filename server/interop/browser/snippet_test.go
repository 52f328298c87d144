//go:build interop

package browser_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/api/configfile"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

// awkward means something to a shell, to jq, to JSON and to YAML.
const awkward = `it's "$(echo x)" ` + "`echo y`" + ` ${HOME} \(1) \u003c <&> ü: #!`

// copier copies snippets from forms, and uses them as a person would.
type copier struct {
	*tab
	demo    demo
	secrets map[string]string
}

// open shows a form's fold before anything is typed, so that it has to follow.
func (c copier) open(address string) {
	c.t.Helper()
	c.tab.open(c.demo.url + address)
	// A preview that arrives moves the fold from under the mouse.
	c.until(element(".snippet") + ` && !document.querySelector(".htmx-request")`)
	c.click(".snippet summary")
	c.until(element("#snippet-0"))
}

func (c copier) set(selector, value string) {
	c.t.Helper()
	text, err := json.Marshal(value)
	require.NoError(c.t, err)
	evaluate[bool](c.tab, fmt.Sprintf(`((field) => (field.value = %s, field.dispatchEvent(new Event("input", {bubbles: true}))))(%s)`, text, element(selector)))
}

// text returns a snippet once it holds a part.
func (c copier) text(number int, part string) string {
	c.t.Helper()
	value := element(fmt.Sprint("#snippet-", number)) + "?.value"
	c.until(fmt.Sprintf("%s.includes(%q)", value, part))
	return evaluate[string](c.tab, value)
}

func (c copier) shell(command string) string {
	c.t.Helper()
	shell := exec.CommandContext(c.t.Context(), outside.Program(c.t, "sh"), "-c", command)
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "SPILE_SERVER=" + c.demo.url, "SPILE_TOKEN=" + c.demo.token}
	for name, value := range c.secrets {
		shell.Env = append(shell.Env, name+"="+value)
	}
	output, err := shell.CombinedOutput()
	require.NoError(c.t, err, "%s\n%s", command, output)
	return string(output)
}

func (c copier) apply(file string) api.Effect {
	c.t.Helper()
	config, err := configfile.Read(strings.NewReader(file), func(name string) string { return c.secrets[name] })
	require.NoError(c.t, err, file)
	applied, err := c.demo.client.Apply(c.t.Context(), config, false)
	require.NoError(c.t, err, file)
	require.Len(c.t, applied.Changes, 1)
	return applied.Changes[0].Effect
}

func TestWhatFormsShowRunsInAShell(t *testing.T) {
	outside.Program(t, "curl")
	outside.Program(t, "jq")
	d, sap := startDemo(t), sandboxtest.Start(t, sandbox.Options{})
	c := copier{d.signIn(t), d, map[string]string{"MY_BW_PASSWORD": awkward + "\nhunter2", "OPS_URL": d.url + "/hunter2", "OPS_SECRET": `a-signing-key-with-"\$`}}
	c.expectStatus(422)

	c.open("/new/connection?system=sap")
	c.set("#url", "sap+https://U:hunter2@127.0.0.1")
	c.see("#snippets", "holds a secret")
	c.set("#name", "my-bw")
	c.set("#url", sap.URL)
	c.set("#description", awkward)
	c.set("#password", "hunter2")
	file, command := c.text(0, "password: ${MY_BW_PASSWORD}"), c.text(1, "${MY_BW_PASSWORD")
	require.NotContains(t, file+command, "hunter2")
	c.shell(command)
	connection, err := d.client.Connection(t.Context(), "my-bw")
	require.NoError(t, err)
	require.Equal(t, awkward, connection.Description)
	require.Equal(t, api.Unchanged, c.apply(file), "both say the same, the password included")

	where := fmt.Sprintf(`CARRID == "LH" or CARRNAME == %q`, "it's $(echo) ${A}")
	c.open("/new/pipeline?connection=sandbox&object=table:SCARR")
	c.set("#name", "airlines")
	c.set("#where", where)
	file = c.text(0, "CARRNAME ==")
	c.shell(c.text(1, "CARRNAME =="))
	pipeline, err := d.client.Pipeline(t.Context(), "airlines")
	require.NoError(t, err)
	require.Equal(t, where, pipeline.Spec.Where)
	require.Equal(t, api.Unchanged, c.apply(file))
	c.open("/pipelines/airlines/edit")
	c.set("#columns", "CARRID")
	require.Equal(t, api.Updated, c.apply(c.text(0, "columns")))
	c.open("/pipelines/airlines/edit")
	c.set("#columns", "CURRCODE")
	require.Contains(t, c.shell(c.text(1, "CURRCODE")), `"revision":3`)

	c.open("/pipelines/airlines")
	require.Contains(t, c.shell(c.text(0, "curl")), `"pipeline":"airlines"`)
	c.open("/pipelines/flights")
	require.Contains(t, c.shell(c.text(1, "curl")), `"dry_run":true`)

	c.open("/object?connection=sandbox&object=table:SCARR")
	c.set("#where", where)
	var preview api.Preview
	require.NoError(t, json.Unmarshal([]byte(c.shell(c.text(0, "CARRNAME"))), &preview))
	require.Contains(t, preview.Profile, api.ColumnProfile{Distinct: 1, Min: new("LH"), Max: new("LH")})
	require.Equal(t, 1, strings.Count(c.shell(c.text(1, "CARRNAME")), `"CARRID"`))
	require.Contains(t, c.shell(c.text(2, "CARRNAME")), `"object":"table:SCARR"`)

	c.open("/function?connection=sandbox&function=STFC_CONNECTION")
	c.set(`[data-name="REQUTEXT"]`, "it's $HOME")
	require.Contains(t, c.shell(c.text(0, "HOME")), `"ECHOTEXT":"it's $HOME"`)

	c.open("/tokens")
	c.set("#name", "airflow")
	require.Contains(t, c.shell(c.text(0, "airflow")), `"name":"airflow"`)

	c.open("/chain?connection=sandbox&chain=ZRATES")
	require.Contains(t, c.shell(c.text(0, "ZRATES")), `"log_id"`)
	c.open("/event?connection=sandbox")
	c.set("#name", "Z_EXPORT_DONE")
	require.Contains(t, c.shell(c.text(0, "Z_EXPORT_DONE")), "Z_EXPORT_DONE")

	c.open("/alerts/new?kind=webhook")
	evaluate[bool](c.tab, element("#plaintext")+".checked = true")
	c.set("#name", "ops")
	c.set("#url", d.url+"/hunter2")
	c.set("#secret", "hunter2")
	command = c.text(0, "${OPS_SECRET")
	require.NotContains(t, command, "hunter2")
	require.Contains(t, c.shell(command), `"kind":"webhook"`)
}
