package service

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/csv"
)

const (
	fileKind      = "file"
	defaultFormat = "parquet"
)

// namer finds names and targets that no pipeline has, in one destination.
type namer struct {
	connection string
	sink       connector.SinkKind
	pipelines  []api.Pipeline
	// fixed means that the sink's objects have fields of their own, so that none can be made.
	fixed bool
	// given is the target that a person chose, if any.
	given string
}

// namerFor takes the file connection if to is empty. The target may be empty too.
func (s *Service) namerFor(ctx context.Context, to, target string) (*namer, error) {
	var err error
	if to == "" {
		if to, err = s.filesConnection(ctx); err != nil {
			return nil, err
		}
	}
	if err := savePipeline.on(ctx, to); err != nil {
		return nil, err
	}
	link, err := s.openToCheck(ctx, s.store, to)
	if err != nil {
		return nil, at("to", err)
	}
	defer link.Close()
	if len(link.Sinks) == 0 {
		return nil, invalid("to", "%s connections cannot be written to", link.Kind.Title)
	}
	sink := link.Sinks[0]
	if target != "" {
		object, err := connector.ParseObject(target)
		if err == nil {
			sink, err = link.Sink(object.Kind)
		}
		if err != nil {
			return nil, at("target", err)
		}
		target = object.String()
	}
	_, fixed := sink.Sink().(connector.Fixed)
	pipelines, err := allPipelines(ctx, s.store)
	return &namer{connection: to, sink: sink.SinkKind, pipelines: pipelines, fixed: fixed, given: target}, err
}

func (n *namer) target(name, format string) string {
	if n.given != "" {
		return n.given
	}
	if n.sink.Kind == fileKind {
		return fmt.Sprintf("file:%s/%[1]s.%s", name, format)
	}
	return n.sink.Kind + ":" + strings.ReplaceAll(name, "-", "_")
}

// propose gives a spec its name and target. The format, which may be empty, is that of files.
func (n *namer) propose(spec api.PipelineSpec, object connector.Object, format string) api.Proposal {
	stem, format := nameAfter(object), cmp.Or(format, defaultFormat)
	if format != defaultFormat {
		stem += "-" + format
	}
	spec.To.Connection = n.connection
	if format == csv.Spreadsheet.Name {
		// Its ending alone would choose plain CSV.
		spec.To.Options, format = api.Options{"format": format}, csv.Format.Name
	}
	name := stem
	for number := 2; ; name, number = fmt.Sprintf("%s-%d", stem, number), number+1 {
		spec.To.Object = n.target(name, format)
		if i := slices.IndexFunc(n.pipelines, func(p api.Pipeline) bool { return sameWork(p.Spec, spec) }); i >= 0 {
			return api.Proposal{Name: n.pipelines[i].Name, Spec: spec, Exists: true}
		}
		if !n.named(name) && (n.given != "" || !n.written(spec.To.Object)) {
			break
		}
	}
	// An object's second destination needs another name for its pipeline, but not for its target.
	apart, target := stem+"-"+n.connection, n.target(stem, format)
	if name != stem && !n.written(target) && !n.named(apart) && checkName(apart) == nil {
		name, spec.To.Object = apart, target
	}
	n.pipelines = append(n.pipelines, api.Pipeline{Name: name, Spec: spec})
	return api.Proposal{Name: name, Spec: spec}
}

func (n *namer) named(name string) bool {
	return slices.ContainsFunc(n.pipelines, func(p api.Pipeline) bool { return strings.EqualFold(p.Name, name) })
}

func (n *namer) written(target string) bool {
	return slices.ContainsFunc(n.pipelines, func(p api.Pipeline) bool {
		return p.Spec.To.Connection == n.connection && strings.EqualFold(p.Spec.To.Object, target)
	})
}

// sameWork reports whether two pipelines differ at most in what starts them.
func sameWork(a, b api.PipelineSpec) bool {
	a.Schedule, a.TimeZone, a.ScheduleOff, a.StartableBy = b.Schedule, b.TimeZone, b.ScheduleOff, b.StartableBy
	return a.To.Object == b.To.Object && len(differences(a, b)) == 0
}

var unfitForName = regexp.MustCompile(`[^a-z0-9_]+`)

// nameAfter makes a name for a pipeline or a target, with room for a format and a number. Of a path,
// unlike a name in a namespace, the last part says the most.
func nameAfter(object connector.Object) string {
	const room = maxNameLength - 16
	name := strings.ToLower(object.Name)
	if len(name) > room || strings.Count(name, "/") > 2 {
		name = strings.TrimPrefix(strings.TrimPrefix(path.Base(name), "entityof"), "factsof")
	}
	name = unfitForName.ReplaceAllString(name, "-")
	return cmp.Or(strings.Trim(name[:min(len(name), room)], "-_"), "object")
}
