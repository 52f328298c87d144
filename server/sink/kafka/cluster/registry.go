package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
)

// Registry is a schema registry with Confluent's API.
type Registry struct {
	client *sr.Client
	web    *http.Client
}

func openRegistry(options connector.Options, encryption *tls.Config) (*Registry, error) {
	text, user, password := strings.TrimSpace(options["registry_url"]), strings.TrimSpace(options["registry_user"]), options["registry_password"]
	if text == "" {
		return nil, nil
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http" || address.User != nil || address.RawQuery != "" {
		return nil, errors.New("registry_url must look like https://registry:8081; the credentials go in registry_user and registry_password")
	}
	if err := connector.CheckPlaintext(address.Hostname(), options.Bool("plaintext") || address.Scheme == "https"); err != nil {
		return nil, fmt.Errorf("registry_url: %w", err)
	}
	r := &Registry{web: egress.Client(egress.Transport(encryption.Clone()))}
	r.web.Timeout = 30 * time.Second
	settings := []sr.ClientOpt{sr.URLs(strings.TrimRight(address.String(), "/")), sr.HTTPClient(r.web), sr.UserAgent("spile")}
	if user+password != "" {
		settings = append(settings, sr.BasicAuth(user, password))
	}
	r.client, err = sr.NewClient(settings...)
	return r, err
}

// Register returns a schema's id, after adding it to the subject if it is new.
func (r *Registry) Register(ctx context.Context, subject string, schema sr.Schema) (int, error) {
	// Looking it up first serves a user who may only read, and whose schemas others register.
	if known, err := r.client.LookupSchema(ctx, subject, schema); err == nil {
		return known.ID, nil
	}
	id, err := r.client.RegisterSchema(ctx, subject, schema, -1, -1)
	return id, explainRegistry("registering the schema of "+subject, err)
}

// Schema returns the schema with an id, or nil if the registry has none.
func (r *Registry) Schema(ctx context.Context, id int) (*sr.Schema, error) {
	schema, err := r.client.SchemaByID(ctx, id)
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok && refusal.StatusCode == http.StatusNotFound {
		return nil, nil
	}
	return &schema, explainRegistry(fmt.Sprintf("reading schema %d", id), err)
}

// Versions returns the text of every schema of a subject, oldest first.
func (r *Registry) Versions(ctx context.Context, subject string) ([]string, error) {
	versions, err := r.client.SubjectVersions(ctx, subject)
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok && refusal.StatusCode == http.StatusNotFound {
		return nil, nil
	}
	texts := make([]string, len(versions))
	for i := 0; i < len(versions) && err == nil; i++ {
		var found sr.SubjectSchema
		found, err = r.client.SchemaByVersion(ctx, subject, versions[i])
		texts[i] = found.Schema.Schema
	}
	return texts, explainRegistry("reading the schemas of "+subject, err)
}

func explainRegistry(doing string, err error) error {
	if err == nil {
		return nil
	}
	e := &connector.Error{Origin: connector.InSettings, Err: fmt.Errorf("%s: %w", doing, err)}
	refusal, answered := errors.AsType[*sr.ResponseError](err)
	if answered {
		e.Err = fmt.Errorf("%s: the registry answered %d: %.500s", doing, refusal.StatusCode, refusal.Error())
	}
	switch {
	case is[*tls.CertificateVerificationError](err):
		e.Advice = "If a private CA signed the registry's certificate, give it as ca_cert."
	case !answered:
		e.Origin, e.Passing, e.Advice = connector.InNetwork, true, "Check registry_url, and that the registry is running."
	case refusal.StatusCode == http.StatusUnauthorized, refusal.StatusCode == http.StatusForbidden:
		e.Advice = "Check registry_user and registry_password. The user must be allowed to read and write the subjects TOPIC-key and TOPIC-value."
	case refusal.StatusCode == http.StatusConflict:
		e.Origin, e.Pause = connector.InDestination, true
		e.Advice = "The columns do not fit the subject's earlier schemas. Write to a new topic, or change the subject's compatibility rule."
	case refusal.StatusCode >= http.StatusInternalServerError, refusal.StatusCode == http.StatusTooManyRequests:
		e.Origin, e.Passing = connector.InDestination, true
	default:
		e.Advice = "Check that registry_url is the registry's own address. Redirects are not followed."
	}
	return e
}
