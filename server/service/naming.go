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
}

// namerFor takes the file connection if to is empty.
func (s *Service) namerFor(ctx context.Context, to string) (*namer, error) {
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
	pipelines, err := allPipelines(ctx, s.store)
	return &namer{connection: to, sink: link.Sinks[0].SinkKind, pipelines: pipelines}, err
}

func (n *namer) target(name, format string) string {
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
	for name, number := stem, 2; ; name, number = fmt.Sprintf("%s-%d", stem, number), number+1 {
		spec.To.Object = n.target(name, format)
		// The name is taken if a pipeline has it in any letter case, or writes this target.
		i := slices.IndexFunc(n.pipelines, func(p api.Pipeline) bool {
			return strings.EqualFold(p.Name, name) || p.Spec.To.Connection == n.connection && strings.EqualFold(p.Spec.To.Object, spec.To.Object)
		})
		if i < 0 {
			n.pipelines = append(n.pipelines, api.Pipeline{Name: name, Spec: spec})
			return api.Proposal{Name: name, Spec: spec}
		}
		other := n.pipelines[i].Spec
		other.Schedule, other.TimeZone, other.ScheduleOff, other.StartableBy = "", "", false, ""
		if len(differences(other, spec)) == 0 {
			return api.Proposal{Name: n.pipelines[i].Name, Spec: spec, Exists: true}
		}
	}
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
