package connector

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/spile-hq/spile/api"
)

// Registry holds every kind of system, source and sink in the binary.
type Registry struct {
	Systems []SystemKind
	Sources []SourceKind
	Sinks   []SinkKind
}

// Settings is a connection as a person gives it.
type Settings struct {
	Name     string
	URL      string
	Password string
	Options  api.Options
	// Masking holds its masking rules.
	Masking []string
}

// SystemFor returns the kind of system that a URL reaches.
func (r *Registry) SystemFor(rawURL string) (*SystemKind, error) {
	scheme, _, _ := strings.Cut(strings.TrimSpace(rawURL), "://")
	var known []string
	for i := range r.Systems {
		if slices.Contains(r.Systems[i].Schemes, strings.ToLower(scheme)) {
			return &r.Systems[i], nil
		}
		known = append(known, r.Systems[i].Schemes...)
	}
	return nil, Invalid("the URL must start with one of %s://", strings.Join(known, "://, "))
}

// Open checks a connection's settings and returns a link to its system. It does no I/O.
func (r *Registry) Open(settings Settings, host Host) (*Link, error) {
	kind, err := r.SystemFor(settings.URL)
	if err != nil {
		return nil, err
	}
	address, options, err := kind.parse(settings)
	if err != nil {
		return nil, err
	}
	masking, err := maskingOf(settings, host)
	if err != nil {
		return nil, err
	}
	system, err := kind.Open(Connection{Name: settings.Name, URL: address, Password: settings.Password, Options: options, Host: host, Masking: masking})
	if err != nil {
		return nil, Explain(err, InSettings)
	}
	link := &Link{System: system, Kind: kind, WorkDir: host.WorkDir, Masking: masking}
	for _, source := range r.Sources {
		if source.System == kind.Name {
			link.Sources = append(link.Sources, LinkedSource{source, sync.OnceValue(func() Source {
				if masking != nil {
					return masking.Wrap(source.New(system))
				}
				return source.New(system)
			})})
		}
	}
	for _, sink := range r.Sinks {
		if sink.System == kind.Name {
			link.Sinks = append(link.Sinks, LinkedSink{sink, sync.OnceValue(func() Sink { return sink.New(system) })})
		}
	}
	return link, nil
}

// parse never quotes the URL in an error, since a person may have put a secret in it.
func (k *SystemKind) parse(settings Settings) (*url.URL, Options, error) {
	address, err := url.Parse(strings.TrimSpace(settings.URL))
	if err != nil {
		return nil, nil, Invalid("the URL is malformed; it should look like %s", k.Example)
	}
	if _, has := address.User.Password(); has {
		return nil, nil, Invalid("the URL must not hold a password; give the password separately")
	}
	query, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return nil, nil, Invalid("the URL's query is malformed; it should look like %s", k.Example)
	}
	given := api.Options{}
	maps.Copy(given, settings.Options)
	for name, values := range query {
		if slices.ContainsFunc(k.Options, func(o Option) bool { return o.Name == name && o.Secret }) {
			return nil, nil, Invalid("option %s is a secret and must not be in the URL", name)
		}
		if len(values) > 1 || given[name] != "" && given[name] != values[0] {
			return nil, nil, Invalid("option %s is given twice", name)
		}
		given[name] = values[0]
	}
	address.RawQuery = ""
	options, err := Resolve(k.Options, given)
	return address, options, err
}
