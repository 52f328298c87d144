package rest

import (
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-chi/chi/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/api/configfile"
	"github.com/spile-hq/spile/server/service"
)

const schemaPrefix = "#/components/schemas/"

const introduction = "Every action of the console is an operation here. Send an API token as Authorization: Bearer. " +
	"Errors are application/problem+json, and say whose fault they are and what to do next. " +
	"A list comes in pages: pass a page's next as the cursor of the following request."

func newSpec() *huma.OpenAPI {
	return &huma.OpenAPI{
		OpenAPI:  "3.1.0",
		Info:     &huma.Info{Title: "Spile API", Version: "1", Description: introduction},
		Servers:  []*huma.Server{{URL: api.BasePath}},
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas:         huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer),
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
}

// Spec returns the OpenAPI description, with the options that the kinds declare. Requests are
// not checked against those: the service checks options, and words its refusals better.
func Spec(kinds api.Kinds) *huma.OpenAPI {
	spec := register(chi.NewRouter(), nil, nil)
	schemas := spec.Components.Schemas.Map()
	declare := func(name, title string, options []api.Option, users ...string) {
		schemas[name] = optionsSchema(title, options)
		for _, user := range users {
			property := schemas[user].Properties["options"]
			property.AnyOf = append(property.AnyOf, &huma.Schema{Ref: schemaPrefix + name})
		}
	}
	for _, system := range kinds.Systems {
		declare("Options.connection."+system.Name, "Options of "+system.Title+" connections. All but secrets can also stand in the URL's query.",
			system.Options, "ConnectionSpec", "ConnectionInput")
		for _, source := range system.Sources {
			declare("Options.from."+system.Name+"."+source.Kind, "Options for reading "+source.Title+".",
				source.Options, "From", "PreviewRequest", "ExtractRequest")
		}
		for _, sink := range system.Sinks {
			declare("Options.to."+system.Name+"."+sink.Kind, "Options for writing "+sink.Title+".", sink.Options, "To")
		}
	}
	return spec
}

func optionsSchema(description string, options []api.Option) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeObject, Description: description, AdditionalProperties: false, Properties: map[string]*huma.Schema{}}
	for _, option := range options {
		property := &huma.Schema{Type: huma.TypeString, Title: option.Label, WriteOnly: option.Secret}
		form := map[string]string{
			"int":      fmt.Sprintf("A whole number from %d to %d.", option.Min, option.Max),
			"bool":     "true or false.",
			"duration": "A duration such as 90s or 10m.",
		}[option.Type]
		property.Description = strings.TrimSpace(option.Help + " " + form)
		if option.Default != "" {
			property.Default = option.Default
		}
		for _, choice := range option.Choices {
			property.Enum = append(property.Enum, choice)
		}
		schema.Properties[option.Name] = property
	}
	return schema
}

// serveDescription renders each form of the description when it is first asked for.
func serveDescription(router chi.Router, kinds api.Kinds) {
	for _, form := range []struct {
		path, contentType string
		render            func(*huma.OpenAPI) ([]byte, error)
	}{
		{SpecPath, "application/yaml", (*huma.OpenAPI).YAML},
		{specJSONPath, "application/json", (*huma.OpenAPI).MarshalJSON},
		{ConfigSchemaPath, "application/schema+json", func(*huma.OpenAPI) ([]byte, error) { return configfile.Schema(kinds) }},
		{ReferencePath, "text/html; charset=utf-8", referencePage},
	} {
		rendered := sync.OnceValues(func() ([]byte, error) { return form.render(Spec(kinds)) })
		router.Get(form.path, func(w http.ResponseWriter, _ *http.Request) {
			content, err := rendered()
			if err != nil {
				writeProblem(w, service.NewProblem(http.StatusInternalServerError, err.Error(), ""))
				return
			}
			w.Header().Set("Content-Type", form.contentType)
			_, _ = w.Write(content) // The caller has gone if this fails.
		})
	}
}
