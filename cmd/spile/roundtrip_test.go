package main

import (
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/api/configfile"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/servertest"
)

// noteSettings lists each field of the types below t, as "Type.Field".
func noteSettings(settings map[string]bool, t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		noteSettings(settings, t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			settings[t.Name()+"."+field.Name] = true
			noteSettings(settings, field.Type)
		}
	default:
	}
}

// strikeGiven takes the fields that have a value below v off the list.
func strikeGiven(settings map[string]bool, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		strikeGiven(settings, v.Elem())
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			strikeGiven(settings, item)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !value.IsZero() {
				delete(settings, v.Type().Name()+"."+field.Name)
				strikeGiven(settings, value)
			}
		}
	default:
	}
}

func TestEverySettingSurvivesApplyAndExport(t *testing.T) {
	const file, secret = "testdata/every_setting.yaml", "s3cret-4711"
	t.Setenv("BW_PASSWORD", secret)
	read := func(text string) api.Config {
		config, err := configfile.Read(strings.NewReader(text), os.Getenv)
		require.NoError(t, err)
		return config
	}
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	want, missing := read(string(text)), map[string]bool{}
	noteSettings(missing, reflect.TypeFor[api.Config]())
	strikeGiven(missing, reflect.ValueOf(want))
	require.Equal(t, []string{"Config.BasedOn"}, slices.Sorted(maps.Keys(missing)), "give each other setting a value in %s", file)

	// A web process alone indexes no catalogue, so nothing is dialled.
	s := servertest.Start(t, servertest.Options{NoSAP: true, Config: server.Config{Registry: registry, Role: server.Web}})
	t.Setenv("SPILE_SERVER", s.URL)
	t.Setenv("SPILE_TOKEN", s.Token)
	plan, _ := invoke(t, 0, "", "apply", "-f", file, "--dry-run")
	done, _ := invoke(t, 0, "", "apply", "-f", file)
	require.Equal(t, done+"This was a dry run: nothing has changed.\n", plan)

	exported, _ := invoke(t, 0, "", "export")
	log, _ := invoke(t, 0, "", "audit", "export")
	require.Contains(t, log, `"action":"config.export"`)
	require.NotContains(t, exported+plan+log, secret)
	got := read(exported)
	for name, connection := range want.Connections {
		connection.Password = ""
		want.Connections[name] = connection
	}
	require.Equal(t, want.Connections, got.Connections)
	require.Equal(t, want.Pipelines, got.Pipelines)
	again, _ := invoke(t, 0, exported, "apply", "-f", "-")
	require.Equal(t, strings.Count(again, "\n"), strings.Count(again, ": unchanged\n"), again)

	head, _ := invoke(t, 0, "", "audit", "verify")
	invoke(t, 0, "", "audit", "verify", "--head", head)
	_, complaint := invoke(t, exitFailure, "", "audit", "verify", "--head", "9"+head)
	require.Contains(t, complaint, "cut off")
}
