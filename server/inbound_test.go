package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/inbound"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/native/nativetest"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/views"
)

const programID = "SPILE_TEST"

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, servertest.Patience, 20*time.Millisecond)
}

func gatewayOf(s *servertest.Server) string { return must(url.Parse(s.SAP.NativeURL)).Host }

func setOptions(t *testing.T, s *servertest.Server, name string, options api.Options) error {
	stored, _ := s.Client.Connection(t.Context(), name) // One that is missing is added.
	spec := api.ConnectionSpec{URL: s.SAP.URL, Password: s.SAP.Password, Options: options}
	input := api.ConnectionInput{ConnectionSpec: spec, Revision: stored.Revision, Forget: stored.Secrets}
	return errorOf(s.Client.SaveConnection(t.Context(), name, input))
}

func register(t *testing.T, s *servertest.Server) {
	t.Helper()
	require.NoError(t, setOptions(t, s, "sap", api.Options{"program_id": programID, "gateway": gatewayOf(s)}))
	eventually(t, func() bool { return s.SAP.Programs().Registered(programID) == 1 })
}

func saveMarked(t *testing.T, s *servertest.Server, name, object, starter string) error {
	spec := payments(name + ".csv")
	spec.From.Object, spec.StartableBy = object, starter
	return errorOf(s.Client.SavePipeline(t.Context(), name, api.PipelineInput{Spec: spec}))
}

// callSpile calls through the gateway, with parameters given as names and values in turn.
func callSpile(t *testing.T, s *servertest.Server, function *rfc.Function, parameters ...string) abap.Struct {
	t.Helper()
	input := abap.Struct{}
	for i := 0; i < len(parameters); i += 2 {
		input[parameters[i]] = abap.Scalar(parameters[i+1])
	}
	output, err := s.SAP.Programs().Call(t.Context(), programID, function, input)
	require.NoError(t, err)
	return output
}

func runsOf(t *testing.T, s *servertest.Server, pipeline string) []api.Run {
	return must(s.Client.Runs(t.Context(), api.RunQuery{Pipeline: pipeline})).Items
}

func TestAChainStartsAPipelineAndEndsAsItDoes(t *testing.T) {
	s := start(t)
	register(t, s)
	s.SAP.AddTable("ZBAD", "*MANDT CLNT; *IBAN CHAR(22); DUE DATS", []string{"100", "DE02120300000000202051", "20260231"})
	require.NoError(t, saveMarked(t, s, "pay", "table:ZPAY", "sap"))
	require.NoError(t, saveMarked(t, s, "bad", "table:ZBAD", "sap"))
	chain := func(pipeline string) *chains.Run {
		s.SAP.Chains().Define(chains.Chain{Name: "ZPC_LOAD", Processes: []chains.Process{s.SAP.LoadProcess(programID, pipeline)}})
		return must(s.SAP.Chains().Start("ZPC_LOAD"))
	}

	release := s.SAP.Inject(sandbox.Fault{Table: "ZPAY", Hang: true})
	green := chain("pay")
	eventually(t, func() bool { runs := runsOf(t, s, "pay"); return len(runs) > 0 && runs[0].Status == api.RunRunning })
	require.Equal(t, chains.Active, green.Status())
	s.SAP.Programs().Drop()
	eventually(t, func() bool { return s.SAP.Programs().Registered(programID) == 1 })
	release()
	require.NoError(t, green.Wait(t.Context()))
	runs := runsOf(t, s, "pay")
	require.Len(t, runs, 1)
	require.Equal(t, "gateway of sap", runs[0].StartedBy)
	result := callSpile(t, s, inbound.PipelineResult, "PIPELINE", "pay", "RUN_ID", fmt.Sprint(runs[0].ID))
	require.Equal(t, "SUCCEEDED", result.Text("STATE"))
	require.Equal(t, 3, must(strconv.Atoi(result.Text("ROWS_WRITTEN"))))

	red := chain("bad")
	require.EqualError(t, red.Wait(t.Context()), "Run 2 of pipeline bad failed (origin: data); its page in Spile says why")
	require.Equal(t, chains.Red, red.Status())
	require.Contains(t, runsOf(t, s, "bad")[0].Failure.Detail, "DE02120300000000202051")
	require.ErrorContains(t, chain("none").Wait(t.Context()), `there is no pipeline "none"`)
}

func TestOnlyMarkedPipelinesAreStartedAndEachKeyOnce(t *testing.T) {
	s := start(t)
	ctx := t.Context()
	register(t, s)
	require.NoError(t, setOptions(t, s, "other", nil))
	for name, starter := range map[string]string{"pay": "sap", "plain": "", "theirs": "other"} {
		require.NoError(t, saveMarked(t, s, name, "table:ZPAY", starter))
	}
	require.Equal(t, "startable_by", requireProblem(t, saveMarked(t, s, "x", "table:ZPAY", "files"), 422, "an SAP connection").Field)
	requireProblem(t, s.Client.DeleteConnection(ctx, "other"), 422, "pipeline theirs is startable by")

	started := func(key string) string {
		return callSpile(t, s, inbound.StartPipeline, "PIPELINE", "pay", "CALLER_KEY", key).Text("RUN_ID")
	}
	first := started("A")
	require.Equal(t, first, started("A"))
	s.Finish(runsOf(t, s, "pay")[0], nil)
	require.Equal(t, first, started("A"))
	require.NotEqual(t, first, started("B"))
	require.Len(t, runsOf(t, s, "pay"), 2)
	require.Equal(t, []string{"gateway of sap pay 1 A", "gateway of sap pay 2 B"}, query(t, s,
		`SELECT DISTINCT concat_ws(' ', actor, subject, details->>'run', details->>'caller_key') FROM audit WHERE action = 'run.start-inbound' ORDER BY 1`))

	refused := func(why string, function *rfc.Function, parameters ...string) {
		t.Helper()
		output := callSpile(t, s, function, parameters...)
		require.Equal(t, inbound.Refused, output.Text("STATE"))
		require.Contains(t, output.Text("RUN_MESSAGE"), why)
		require.NotContains(t, output.Text("RUN_MESSAGE"), "4711")
	}
	foreign := fmt.Sprint(s.Finish(s.Client.StartRun(ctx, "plain", "")).ID)
	for _, name := range []string{"plain", "theirs", "absent", "", strings.Repeat("\x01", 63)} {
		refused("there is no pipeline", inbound.StartPipeline, "PIPELINE", name, "CALLER_KEY", "C")
		refused("there is no pipeline", inbound.PipelineResult, "PIPELINE", name, "RUN_ID", foreign)
	}
	refused("pipeline pay has no run "+foreign, inbound.PipelineResult, "PIPELINE", "pay", "RUN_ID", foreign)
	refused("RUN_ID must be", inbound.PipelineResult, "PIPELINE", "pay", "RUN_ID", strings.Repeat("9", 19))
	refused("needs a caller key", inbound.StartPipeline, "PIPELINE", "pay")
	query(t, s, `UPDATE pipelines SET paused = 'account 4711 is wrong' RETURNING name`)
	refused("paused", inbound.StartPipeline, "PIPELINE", "pay", "CALLER_KEY", "C")
	require.Len(t, runsOf(t, s, ""), 3)
}

func TestANotificationQueuesOneRunAndWaitsOutAPause(t *testing.T) {
	s := start(t)
	ctx := t.Context()
	register(t, s)
	require.NoError(t, setOptions(t, s, "other", nil))
	for _, name := range []string{"hub", "elsewhere", "unrelated"} {
		require.NoError(t, saveMarked(t, s, name, "table:ZPAY", ""))
	}
	// A table stands in for the destination, since only waking is at issue.
	relabel := func() {
		query(t, s, `UPDATE pipelines SET from_object = 'openhub:zoh_pay',
			from_connection = CASE name WHEN 'hub' THEN 'sap' ELSE 'other' END WHERE name <> 'unrelated' RETURNING name`)
	}
	notify := func() {
		for _, function := range []*rfc.Function{inbound.Notify, inbound.Notify, inbound.ETLNotify} {
			require.Empty(t, rfc.Messages(function, callSpile(t, s, function, "OHDEST", "ZOH_PAY")))
		}
	}
	settled := func(count int) {
		t.Helper()
		eventually(t, func() bool { runs := runsOf(t, s, ""); return len(runs) == count && runs[0].Status == api.RunSucceeded })
		require.Empty(t, query(t, s, `SELECT 'kept' FROM notifications`))
	}
	relabel()

	release := s.SAP.Inject(sandbox.Fault{Table: "ZPAY", Hang: true})
	callSpile(t, s, inbound.Notify, "OHDEST", "ZOH_NONE")
	require.Empty(t, runsOf(t, s, ""))
	callSpile(t, s, inbound.Notify, "OHDEST", "ZOH_PAY")
	eventually(t, func() bool { return runsOf(t, s, "hub")[0].Status == api.RunRunning })
	notify()
	require.Len(t, runsOf(t, s, ""), 2)
	release()
	settled(2)
	require.Equal(t, "notification", runsOf(t, s, "hub")[0].StartedBy)

	query(t, s, `UPDATE pipelines SET paused = 'by the test' RETURNING name`)
	notify()
	require.Len(t, runsOf(t, s, ""), 2)
	require.NoError(t, s.Client.ResumePipeline(ctx, "hub"))
	settled(3)

	switchOff := func(off bool) {
		pipeline := must(s.Client.Pipeline(ctx, "hub"))
		pipeline.Spec.ScheduleOff = off
		must(s.Client.SavePipeline(ctx, "hub", api.PipelineInput{Spec: pipeline.Spec, Revision: pipeline.Revision}))
		relabel()
	}
	switchOff(true)
	notify()
	require.Len(t, runsOf(t, s, ""), 3)
	switchOff(false)
	settled(4)
}

func TestRegistrationsFollowTheConnectionAndTheProcesses(t *testing.T) {
	s := start(t)
	programs := s.SAP.Programs()
	state := func(name string) api.Registration { return must(s.Client.Registration(t.Context(), name)) }
	awaitProblem := func(name, problem string) {
		t.Helper()
		eventually(t, func() bool {
			now := state(name)
			return !now.Registered && len(now.Processes) == 1 && strings.Contains(now.Processes[0].Problem, problem)
		})
	}
	require.Equal(t, api.Registration{Processes: []api.RegisteredProcess{}}, state("sap"))
	for problem, options := range map[string]api.Options{
		"program_id needs gateway": {"program_id": programID},
		"it needs program_id":      {"gateway": gatewayOf(s)},
		"no blank and no *":        {"program_id": "SPILE*", "gateway": gatewayOf(s)},
		"must be a host and port":  {"program_id": programID, "gateway": "sap://127.0.0.1"},
	} {
		requireProblem(t, setOptions(t, s, "sap", options), 422, problem)
	}

	programs.SetRefused(programID, true)
	require.NoError(t, setOptions(t, s, "sap", api.Options{"program_id": programID, "gateway": gatewayOf(s)}))
	awaitProblem("sap", "not allowed")
	_, page := fetch(t, s.Browser(), http.MethodGet, s.URL+"/connections/sap", "")
	require.Contains(t, page, "registration of tp SPILE_TEST not allowed")
	programs.SetRefused(programID, false)
	eventually(t, func() bool { return state("sap").Registered })

	require.NoError(t, setOptions(t, s, "twin", api.Options{"program_id": programID, "gateway": gatewayOf(s)}))
	awaitProblem("twin", "connection sap has the same program id")
	require.NoError(t, s.Client.DeleteConnection(t.Context(), "twin"))

	second := servertest.Start(t, servertest.Options{Config: s.Config, NoSAP: true})
	eventually(t, func() bool { return len(state("sap").Processes) == 2 && programs.Registered(programID) == 2 })
	second.Stop()
	require.Len(t, state("sap").Processes, 1)
	eventually(t, func() bool { return programs.Registered(programID) == 1 })

	require.NoError(t, setOptions(t, s, "sap", api.Options{
		"program_id": "ROUTED", "gateway": gatewayOf(s), "saprouter": nativetest.Router(t, "sesame", gatewayOf(s)), "saprouter_password": "sesame",
	}))
	eventually(t, func() bool { return programs.Registered("ROUTED") == 1 && programs.Registered(programID) == 0 })
	require.NoError(t, setOptions(t, s, "sap", nil))
	eventually(t, func() bool { return programs.Registered("ROUTED") == 0 })
}

func TestInboundSOAPNeedsATokenAndKeepsToItsLimits(t *testing.T) {
	s := start(t)
	require.NoError(t, saveMarked(t, s, "pay", "table:ZPAY", "sap"))
	post := func(user, password, content string, headers ...string) (int, string) {
		address := must(url.Parse(s.URL + "/sap/bc/soap/rfc"))
		address.User = url.UserPassword(user, password)
		reply, body := fetch(t, s.Stranger(), http.MethodPost, address.String(), `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>`+
			`<f:Z_SPILE_PIPELINE_START xmlns:f="urn:sap-com:document:sap:rfc:functions">`+content+`</f:Z_SPILE_PIPELINE_START></e:Body></e:Envelope>`, headers...)
		return reply.StatusCode, body
	}
	requireAnswer := func(status int, text, user, password, content string, headers ...string) {
		t.Helper()
		got, body := post(user, password, content, headers...)
		require.Equal(t, status, got, body)
		require.Contains(t, body, text)
	}
	const call = "<PIPELINE>pay</PIPELINE><CALLER_KEY>A</CALLER_KEY>"
	requireAnswer(401, "Logon failed", "sap", "", call)
	requireAnswer(401, "Logon failed", "sap", s.SAP.Password, call)
	requireAnswer(500, "the name of an SAP connection", "files", s.Token, call)
	requireAnswer(403, "cross-origin", "sap", s.Token, call, "Sec-Fetch-Site", "cross-site")
	requireAnswer(413, "over the limit", "sap", s.Token, call+strings.Repeat(" ", inbound.MaxCall))
	require.Empty(t, runsOf(t, s, ""))
	requireAnswer(200, "<STATE>QUEUED</STATE>", "sap", s.Token, call)
	require.Equal(t, "admin", runsOf(t, s, "pay")[0].StartedBy)

	register(t, s)
	limited := false
	for deadline := time.Now().Add(servertest.Patience); !limited && time.Now().Before(deadline); {
		_, err := s.SAP.Programs().Call(t.Context(), programID, inbound.StartPipeline, nil)
		limited = err != nil && strings.Contains(err.Error(), "too many calls")
	}
	require.True(t, limited)
	requireAnswer(200, "<RUN_ID>0000000000000000001</RUN_ID>", "sap", s.Token, call)
}

func TestTheFormMarksAPipelineWithoutDisturbingItsDelta(t *testing.T) {
	s := start(t)
	ctx, browser := t.Context(), s.Browser()
	form := url.Values{
		"name": {"pay"}, "from.connection": {"sap"}, "from.object": {"table:ZPAY"}, "to.connection": {"files"}, "to.object": {"file:pay.csv"},
		"to.write": {"append"}, "mode": {"delta"}, "delta.method": {"compare"},
	}
	save := func(path string) api.Pipeline {
		reply, page := fetch(t, browser, http.MethodPost, s.URL+path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
		require.Equal(t, http.StatusOK, reply.StatusCode, page)
		return must(s.Client.Pipeline(ctx, "pay"))
	}
	require.Equal(t, api.DeltaMode, save(views.NewPipelineURL).Spec.Mode)
	require.EqualValues(t, 3, s.Finish(s.Client.StartRun(ctx, "pay", "")).Receipt.Written)
	form.Set("revision", "1")
	form.Set("startable_by", "sap")
	require.Equal(t, "sap", save("/pipelines/pay/edit").Spec.StartableBy)
	run := s.Finish(s.Client.StartRun(ctx, "pay", ""))
	require.Equal(t, api.RunSucceeded, run.Status, run.Failure)
	require.Zero(t, run.Receipt.Written)
}
