package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/api/snippet"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/views"
)

// sheet collects the snippets of one form. It reads the form as the form's own handler does, and acts on nothing.
type sheet struct {
	snippet.Writer
	service  *service.Service
	r        *http.Request
	systems  views.Systems
	snippets []views.Snippet
}

var sheets = map[string]func(*sheet) error{
	"pipeline":   (*sheet).pipeline,
	"connection": (*sheet).connection,
	"object":     (*sheet).object,
	"run":        (*sheet).run,
	"call":       (*sheet).call,
	"channel":    (*sheet).channel,
	"token": func(s *sheet) error {
		return curl(s, "Create the token", (*api.Client).CreateToken, readToken(s.r))
	},
	"chain": func(s *sheet) error {
		return curl(s, "Start the chain", keyless((*api.Client).StartChain), chainRef(s.r))
	},
	"event": func(s *sheet) error {
		return curl(s, "Raise the event", keyless((*api.Client).RaiseEvent), eventPage(s.r).Request)
	},
}

func (c *console) snippetsShow(w http.ResponseWriter, r *http.Request) error {
	systems, err := c.systems(r.Context())
	if err != nil {
		return err
	}
	fill := sheets[r.URL.Query().Get("form")]
	if fill == nil {
		return notFound(w, r)
	}
	s := &sheet{service: c.service, r: r, systems: systems}
	if err := fill(s); err != nil {
		return err
	}
	return show(w, r, views.Snippets(s.snippets, s.Variables()))
}

// operation is a method of the client.
type operation[In, Out any] func(*api.Client, context.Context, In) (Out, error)

func keyless[In, Out any](method func(*api.Client, context.Context, In, string) (Out, error)) operation[In, Out] {
	return func(client *api.Client, ctx context.Context, input In) (Out, error) {
		return method(client, ctx, input, "")
	}
}

func named[In, Out any](name string, method func(*api.Client, context.Context, string, In) (Out, error)) operation[In, Out] {
	return func(client *api.Client, ctx context.Context, input In) (Out, error) {
		return method(client, ctx, name, input)
	}
}

func curl[In, Out any](s *sheet, title string, method operation[In, Out], input In) error {
	text, err := s.Curl(func(client *api.Client) error {
		_, err := method(client, s.r.Context(), input)
		return err
	})
	s.snippets = append(s.snippets, views.Snippet{Title: title, Text: text})
	return err
}

func (s *sheet) yaml(config api.Config) error {
	text, err := s.YAML(config)
	s.snippets = append(s.snippets, views.Snippet{Title: "YAML for spile apply", Text: text})
	return err
}

func (s *sheet) name() string { return cmp.Or(strings.TrimSpace(s.r.Form.Get("name")), "unnamed") }

func (s *sheet) pipeline() (err error) {
	var stored api.Pipeline
	if s.r.URL.Query().Has("saved") {
		if stored, err = s.service.PipelineToEdit(s.r.Context(), s.name()); err != nil {
			return err
		}
	}
	draft := readPipeline(s.r, s.systems, stored)
	if draft.Problem != nil {
		return draft.Problem
	}
	return errors.Join(s.yaml(api.Config{Pipelines: map[string]api.PipelineSpec{s.name(): draft.Input.Spec}}),
		curl(s, "Save it with curl", named(s.name(), (*api.Client).SavePipeline), draft.Input))
}

func (s *sheet) connection() error {
	kind := views.SystemKind(s.systems.Kinds, s.r.Form.Get("system"))
	input := readConnection(s.r.PostForm, views.ConnectionDraft{Kind: kind})
	input.Revision = basedOn(s.r)
	if mayHoldSecret(input.URL, s.systems.Kinds) {
		return service.NewProblem(http.StatusUnprocessableEntity, "The address is malformed or holds a secret.", "Put passwords and keys in their own fields.")
	}
	if input.Password != "" {
		input.Password = s.Secret(s.name(), api.PasswordSecret)
	}
	for _, option := range kind.Options {
		if option.Secret && input.Options[option.Name] != "" {
			input.Options[option.Name] = s.Secret(s.name(), option.Name)
		}
	}
	for _, lines := range []*[]string{&input.Blackouts, &input.Masking} {
		*lines = views.Split(strings.Join(*lines, "\n"), "\n")
	}
	return errors.Join(s.yaml(api.Config{Connections: map[string]api.ConnectionSpec{s.name(): input.ConnectionSpec}}),
		curl(s, "Save it with curl", named(s.name(), (*api.Client).SaveConnection), input))
}

// mayHoldSecret is also true where a / or # in a password has made it a part of the path or fragment.
func mayHoldSecret(address string, kinds api.Kinds) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return true
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	_, hasPassword := parsed.User.Password()
	misread := strings.Contains(address, "@") && parsed.User == nil && (parsed.Port() != "" || parsed.Opaque != "" || strings.HasSuffix(parsed.Host, ":"))
	return err != nil || hasPassword || misread || query.Has(api.PasswordSecret) ||
		slices.ContainsFunc(kinds.Systems, func(kind api.SystemKind) bool {
			return slices.ContainsFunc(kind.Options, func(option api.Option) bool { return option.Secret && query.Has(option.Name) })
		})
}

func (s *sheet) object() error {
	shown, extract := views.ReadPreview(s.r.Form), extractRequest(s.r)
	extract.Format = "parquet"
	return errors.Join(curl(s, "Preview", (*api.Client).Preview, shown),
		curl(s, "Read all rows live, as JSON Lines", (*api.Client).Rows, api.RowsRequest{Subject: shown.Subject, Columns: shown.Columns, Where: shown.Where}),
		curl(s, "Extract to Parquet", keyless((*api.Client).Extract), extract))
}

func (s *sheet) run() error {
	start := func(client *api.Client, ctx context.Context, options api.RunOptions) (api.Run, error) {
		return client.StartRunWith(ctx, s.name(), "", options)
	}
	return errors.Join(curl(s, "Run now", start, api.RunOptions{}), curl(s, "Dry run", start, api.RunOptions{DryRun: true}))
}

func (s *sheet) call() error {
	request := callRequest(s.r)
	if len(request.Input) > 0 && !json.Valid(request.Input) {
		return service.NewProblem(http.StatusUnprocessableEntity, "The parameters are not valid JSON.", "Look for a missing quote, comma or bracket.")
	}
	return curl(s, "Call the function", (*api.Client).CallFunction, request)
}

// A webhook's address is a secret too.
func (s *sheet) channel() error {
	input := readChannel(s.r)
	if input.URL != "" {
		input.URL = s.Secret(s.name(), "url")
	}
	if input.Secret != "" {
		input.Secret = s.Secret(s.name(), "secret")
	}
	return curl(s, "Save the channel", named(s.name(), (*api.Client).SaveChannel), input)
}
