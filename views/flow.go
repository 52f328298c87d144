package views

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views/ui"
)

// FlowsURL is the address of the picture of the flows.
const FlowsURL = "/flows"

var flowsLink = ui.Link{Label: "Flows", URL: FlowsURL}

const (
	// flowRows is the most boxes that stand below each other in one picture.
	flowRows = 24
	// The height of a box, and of a box with the gap below it, in pixels.
	boxHeight, rowHeight = 48, 56
)

// FlowQuery narrows the picture. An empty field does not.
type FlowQuery struct {
	From, To string
	State    api.FlowState
	// Skip is how many rows earlier pages have shown.
	Skip int
}

// ReadFlowQuery reads the picture's address.
func ReadFlowQuery(form url.Values) FlowQuery {
	skip, _ := strconv.Atoi(form.Get("skip")) // What is no number asks for the first page.
	return FlowQuery{From: form.Get("from"), To: form.Get("to"), State: api.FlowState(form.Get("state")), Skip: max(skip, 0)}
}

func (q FlowQuery) url() string {
	query := values("from", q.From, "to", q.To, "state", string(q.State))
	if q.Skip > 0 {
		query.Set("skip", strconv.Itoa(q.Skip))
	}
	return withQuery(FlowsURL, query)
}

func (q FlowQuery) inState(state api.FlowState) FlowQuery {
	return FlowQuery{From: q.From, To: q.To, State: state}
}

func (q FlowQuery) narrow(flows []api.Flow) []api.Flow {
	return slices.DeleteFunc(slices.Clone(flows), func(f api.Flow) bool {
		return q.From != "" && q.From != f.From || q.To != "" && q.To != f.To || q.State != "" && q.State != f.State
	})
}

type flowLook struct {
	tone  ui.Tone
	icon  ui.Icon
	label string
}

var flowLooks = map[api.FlowState]flowLook{
	api.FlowFailing:  {ui.Bad, ui.Cross, "Failing"},
	api.FlowPaused:   {ui.Warn, ui.Pause, "Paused"},
	api.FlowExpiring: {ui.Warn, ui.Alert, "Changes expire"},
	api.FlowLate:     {ui.Warn, ui.Clock, "Late"},
	api.FlowRunning:  {ui.Busy, ui.Play, "Running"},
	api.FlowGood:     {ui.Good, ui.Tick, "Succeeded"},
	api.FlowIdle:     {ui.Quiet, ui.Dash, "Idle"},
}

// flowGroup is pipelines that have their connections and their state in common.
type flowGroup []api.Flow

func (g flowGroup) query() FlowQuery {
	return FlowQuery{From: g[0].From, To: g[0].To, State: g[0].State}
}

func (g flowGroup) link() ui.Link {
	if len(g) == 1 {
		return ui.Link{Label: g[0].Pipeline, URL: PipelineURL(g[0].Pipeline)}
	}
	return ui.Link{Label: ui.Count(len(g), "pipeline"), URL: g.query().url()}
}

// groupFlows takes flows with the worst first and keeps that order. From the top, and while there
// is room, each pipeline has a row of its own. So it has where there is only one group.
func groupFlows(flows []api.Flow) (rows []flowGroup) {
	var groups []flowGroup
	places := map[FlowQuery]int{}
	for _, flow := range flows {
		key := flowGroup{flow}.query()
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], flow)
	}
	for i, group := range groups {
		if len(groups) > 1 && len(rows)+len(group)+len(groups[i+1:]) > flowRows {
			return append(rows, groups[i:]...)
		}
		rows = slices.AppendSeq(rows, slices.Chunk(group, 1))
	}
	return rows
}

// flowEnd is a connection on one side of the picture. It stands beside its worst pipeline.
type flowEnd struct {
	row, pipelines int
}

type flowPicture struct {
	rows           []flowGroup
	sources, sinks map[string]flowEnd
	// first and next are the addresses of other pages, if there are any.
	first, next string
}

func drawFlows(flows []api.Flow, query FlowQuery) flowPicture {
	flows = query.narrow(flows)
	p := flowPicture{sources: map[string]flowEnd{}, sinks: map[string]flowEnd{}}
	rows := groupFlows(flows)
	if query.Skip > 0 && query.Skip < len(rows) {
		p.first, rows = query.inState(query.State).url(), rows[query.Skip:]
	} else {
		query.Skip = 0
	}
	if len(rows) > flowRows {
		query.Skip += flowRows
		p.next, rows = query.url(), rows[:flowRows]
	}
	p.rows = rows
	for i, group := range slices.Backward(rows) {
		p.sources[group[0].From] = flowEnd{i, p.sources[group[0].From].pipelines + len(group)}
		p.sinks[group[0].To] = flowEnd{i, p.sinks[group[0].To].pipelines + len(group)}
	}
	return p
}

func (p flowPicture) height() int { return len(p.rows)*rowHeight - (rowHeight - boxHeight) }

// lines is the path from a row's source to it, and on to its destination. Across, it counts in
// hundredths of the picture's width.
func (p flowPicture) lines(row int) string {
	middle := func(row int) int { return row*rowHeight + boxHeight/2 }
	flow := p.rows[row][0]
	return fmt.Sprintf("M23 %[1]dC28 %[1]d 27 %[2]d 32 %[2]dM68 %[2]dC73 %[2]d 72 %[3]d 77 %[3]d",
		middle(p.sources[flow.From].row), middle(row), middle(p.sinks[flow.To].row))
}
