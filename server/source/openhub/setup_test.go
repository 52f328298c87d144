package openhub_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	simulated "github.com/spile-hq/spile/server/sandbox/openhub"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/source/openhub"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

const (
	object     = "openhub:ZITEMS"
	itemFields = "*DOC NUMC(6); WAERS CUKY; AMOUNT CURR(15,2) @WAERS"
	setStatus  = "RSB_API_OHS_REQUEST_SETSTATUS"
	readData   = "RSB_API_OHS_DEST_READ_DATA_RAW"
)

// setup is a kind of destination, and the way to read it.
type setup struct {
	profile                            sandbox.Profile
	thirdParty, semantic, appends, api bool
	fields                             string
}

var (
	appended   = setup{appends: true}
	emptied    = setup{}
	thirdParty = setup{thirdParty: true}
	viaAPI     = setup{thirdParty: true, api: true}
)

var setups = map[string]setup{
	"appended": appended, "emptied": emptied, "semantic": {semantic: true}, "third party": thirdParty, "API": viaAPI,
	"appended by API": {appends: true, api: true},
	"bw4 appended":    {profile: sandbox.BW4, appends: true}, "bw4 semantic": {profile: sandbox.BW4, semantic: true},
}

func each(t *testing.T, keep func(setup) bool, test func(*world)) {
	t.Parallel()
	for name, s := range setups {
		if keep == nil || keep(s) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(newWorld(t, s))
			})
		}
	}
}

// world is a destination in BW, and a pipeline that appends its requests in memory.
type world struct {
	*testing.T
	*enginetest.Pipeline
	setup
	sap     *sandboxtest.Sandbox
	hub     *simulated.Destination
	journal memoryJournal
	docs    int
}

type memoryJournal struct{ entry json.RawMessage }

func (j *memoryJournal) Record(_ context.Context, entry json.RawMessage) error {
	j.entry = entry
	return nil
}

func (j *memoryJournal) Last(context.Context) (json.RawMessage, error) { return j.entry, nil }

func newWorld(t *testing.T, s setup) *world {
	w := &world{T: t, setup: s, sap: sandboxtest.Start(t, sandbox.Options{Profile: s.profile, Catalogue: 1})}
	design := simulated.Design{Name: "ZITEMS", Text: "Items", Type: simulated.Table, SemanticKey: s.semantic, Appends: s.appends}
	if s.thirdParty {
		design.Type = simulated.ThirdParty
	}
	if design.Fields = ddic.Structure("ITEM", itemFields).Fields; s.fields != "" {
		design.Fields = ddic.Structure("ITEM", s.fields).Fields
	}
	var err error
	w.hub, err = w.sap.OpenHub().Add(design)
	require.NoError(t, err)
	options := api.Options{"lock_wait": "0s"}
	if s.api {
		options["read_with"], options["sends_stored_amounts"] = "api", "true"
	}
	w.Pipeline = enginetest.New(sourcetest.OpenSAP(t, w.sap, w.sap.NativeURL, openhub.Kind), api.PipelineSpec{From: api.From{Object: object, Options: options}})
	w.Target.Write, w.SourceJournal = connector.Append, &w.journal
	return w
}

// items returns new rows as BW stores them, and as they must arrive. Every second one is in yen, and negative.
func (w *world) items(count int) (rows [][]string, want []string) {
	for range count {
		w.docs++
		doc := fmt.Sprintf("%06d", w.docs)
		if w.docs%2 == 0 {
			rows, want = append(rows, []string{doc, "JPY", fmt.Sprintf("-%d.25", w.docs)}), append(want, fmt.Sprintf("%s|JPY|-%d25", doc, w.docs))
		} else {
			rows, want = append(rows, []string{doc, "EUR", strconv.Itoa(w.docs) + ".25"}), append(want, fmt.Sprintf("%s|EUR|%d.25", doc, w.docs))
		}
	}
	return rows, want
}

// load finishes a request with three rows to a package.
func (w *world) load(count int) (*simulated.Request, []string) {
	rows, want := w.items(count)
	request, err := w.hub.Load(rows, 3)
	require.NoError(w, err)
	return request, want
}

// begin leaves a request running with one package.
func (w *world) begin() (*simulated.Request, []string) {
	rows, want := w.items(3)
	request, err := w.hub.Begin()
	require.NoError(w, err)
	require.NoError(w, request.Write(rows...))
	return request, want
}

// plain drops the technical key and the operation, and the zeros that end an amount.
func (w *world) plain(changes []string) (rows []string) {
	for _, change := range changes {
		cells := strings.Split(change, "|")
		row := strings.Join(cells[len(cells)-4:len(cells)-1], "|")
		rows = append(rows, strings.TrimSuffix(strings.TrimRight(row, "0"), "."))
	}
	return rows
}

// delivers runs the pipeline and requires these rows: in this order, unless the key is semantic.
func (w *world) delivers(want ...string) {
	w.Helper()
	changes, err := w.Pipeline.Run(w.Context())
	require.NoError(w, err)
	if w.semantic {
		require.ElementsMatch(w, want, w.plain(changes))
	} else {
		require.Equal(w, want, w.plain(changes))
	}
}

// fails runs the pipeline and requires that it adds no row.
func (w *world) fails(text string) connector.Error {
	w.Helper()
	before := len(w.Feed.Rows)
	_, err := w.Pipeline.Run(w.Context())
	require.ErrorContains(w, err, text)
	require.Len(w, w.Feed.Rows, before)
	return *connector.Explain(err, "")
}

func (w *world) choose(failure connector.Error) {
	for name, value := range failure.Choices[0].Options {
		w.Spec.From.Options[name] = value
	}
}

func (w *world) warnings() (text string) {
	for _, check := range w.Feed.Last.Receipt.Checks {
		if check.Result == api.Warning {
			text += check.Detail
		}
	}
	return text
}

func statuses(request *simulated.Request) (all string) {
	for _, answer := range request.Answers() {
		all += answer.Status
	}
	return all
}
