//go:build interop

package schemathesis_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
)

type schema struct {
	Ref        string `json:"$ref"`
	Type       any
	Enum       []any
	Items      *schema
	Properties map[string]schema
	Required   []string
}

type description struct {
	Paths map[string]map[string]struct {
		Parameters []struct {
			Name, In string
			Required bool
			Schema   schema
		}
		RequestBody struct {
			Content map[string]struct{ Schema schema }
		}
	}
	Components struct{ Schemas map[string]schema }
}

var awkwardValues = map[string][]any{
	"string":  {"a\x00b", "table:\x00"},
	"integer": {int64(math.MaxInt64), int64(math.MinInt64)},
}

// variants returns a sound value, and then that with each of its texts and numbers made awkward in turn.
// A URL is always the sound one, and free members such as options are left out, so no address is made up.
func (d description) variants(name string, s schema, sound map[string]any, depth int) []any {
	if s.Ref != "" {
		s = d.Components.Schemas[s.Ref[strings.LastIndex(s.Ref, "/")+1:]]
	}
	switch kind := fmt.Sprint(s.Type); {
	case name == "url" || depth > 5:
		return []any{sound[name]}
	case len(s.Enum) > 0:
		return s.Enum[:1]
	case s.Items != nil:
		items := d.variants(name, *s.Items, sound, depth+1)
		for i, item := range items {
			items[i] = []any{item}
		}
		return items
	case kind == "object":
		all := []any{map[string]any{}}
		for _, member := range s.Required {
			all[0].(map[string]any)[member] = d.variants(member, s.Properties[member], sound, depth+1)[0]
		}
		if name == "to" {
			all[0] = map[string]any{"connection": "files", "object": "file:awkward.csv"}
		}
		for _, member := range slices.Sorted(maps.Keys(s.Properties)) {
			for _, value := range d.variants(member, s.Properties[member], sound, depth+1)[1:] {
				changed := maps.Clone(all[0].(map[string]any))
				changed[member] = value
				all = append(all, changed)
			}
		}
		return all
	case sound[name] != nil:
		return append([]any{sound[name]}, awkwardValues[kind]...)
	default:
		return append([]any{map[string]any{"string": "A", "integer": 1, "boolean": false}[kind]}, awkwardValues[kind]...)
	}
}

// Random requests seldom have one awkward value among sound ones, which is what gets it as far as the database.
func TestNoInputFailsOnANULOrAHugeNumber(t *testing.T) {
	t.Parallel()
	spile := startTarget(t)
	send := func(method, address string, body any) (int, []byte) {
		text, err := json.Marshal(body)
		require.NoError(t, err)
		request, err := http.NewRequestWithContext(t.Context(), strings.ToUpper(method), spile.process.URL()+address, bytes.NewReader(text))
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + spiletest.Token}, "Content-Type": {"application/json"}}
		reply, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer reply.Body.Close()
		answer, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		assert.Less(t, reply.StatusCode, http.StatusInternalServerError, "%s %s %s: %s", method, address, text, answer)
		require.NotContains(t, []int{http.StatusUnauthorized, http.StatusTooManyRequests}, reply.StatusCode)
		return reply.StatusCode, answer
	}
	var d description
	_, text := send(http.MethodGet, "/api/openapi.json", nil)
	require.NoError(t, json.Unmarshal(text, &d))
	for _, path := range slices.Sorted(maps.Keys(d.Paths)) {
		for method, operation := range d.Paths[path] {
			sound := map[string]any{"connection": "sap", "object": "table:SFLIGHT", "objects": "table:SFLIGHT", "function": "STFC_CONNECTION", "url": spile.sap.URL, "name": "sap"}
			switch {
			case method == "put" || method == "delete":
				sound["name"], sound["id"] = "spare", 99
			case strings.HasPrefix(path, "/pipelines"):
				sound["name"] = "flights"
			}
			if strings.HasPrefix(path, "/alert-channels") {
				sound["url"] = spile.webhook
			}
			whole := schema{Type: "object", Properties: map[string]schema{"body": operation.RequestBody.Content["application/json"].Schema}, Required: []string{"body"}}
			for _, parameter := range operation.Parameters {
				if parameter.In != "header" {
					whole.Properties[parameter.Name] = parameter.Schema
				}
				if parameter.Required {
					whole.Required = append(whole.Required, parameter.Name)
				}
			}
			for _, variant := range d.variants("", whole, sound, 0) {
				values := variant.(map[string]any)
				if status, _ := send(method, addressOf(path, values), values["body"]); status == http.StatusOK && method == "put" {
					send(http.MethodDelete, addressOf(path, values), nil) // Or the next would only be told that it exists.
				}
			}
		}
	}
}

func addressOf(path string, values map[string]any) string {
	query := url.Values{}
	for name, value := range values {
		if text := strings.Trim(fmt.Sprint(value), "[]"); strings.Contains(path, "{"+name+"}") {
			path = strings.ReplaceAll(path, "{"+name+"}", url.PathEscape(text))
		} else if name != "body" {
			query.Set(name, text)
		}
	}
	return api.BasePath + path + "?" + query.Encode()
}
