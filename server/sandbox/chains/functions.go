package chains

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Function is a function module with its code.
type Function struct {
	*rfc.Function
	Group string
	Call  func(input abap.Struct) (abap.Struct, error)
}

// types hold the fields whose names are known. Real systems have more.
var types = []*abap.Type{
	ddic.Structure("RSPC_S_MSG", `MSGID CHAR(20); MSGNO NUMC(3); MSGTY CHAR; MSGV1 CHAR(50); MSGV2 CHAR(50); MSGV3 CHAR(50); MSGV4 CHAR(50)`),
	ddic.Structure("RSPC_S_PROCESSLIST", `TYPE CHAR(10); VARIANTE CHAR(30); INSTANCE CHAR(30); STATE CHAR; ACTUAL_STATE CHAR
		STARTTIMESTAMP DEC(21,7); ENDTIMESTAMP DEC(21,7)`),
	ddic.Structure("RSPC_S_CHAIN_TEXT", `CHAIN_ID CHAR(25); TXTLG CHAR(60)`),
}

// Functions returns the modules through which chains are started and followed. matches compares a
// name with a pattern as ABAP's CP does.
func (s *Scheduler) Functions(matches func(pattern, text string) bool) []Function {
	const group, ofRun = "RSPC_API", "I I_CHAIN CHAR(25); I I_LOGID CHAR(25); "
	return []Function{
		{ddic.Function("RSPC_API_CHAIN_START", "Start a process chain", `I I_CHAIN CHAR(25); E E_LOGID CHAR(25); X FAILED`), group, s.answerStart},
		{ddic.Function("RSPC_API_CHAIN_GET_STATUS", "Status of a run of a process chain",
			ofRun+`I? I_DONT_UPDATE CHAR; E E_STATUS CHAR; E E_MANUAL_ABORT CHAR; E E_MESSAGE CHAR(255)`), group, s.aboutRun((*Run).answerStatus)},
		{ddic.Function("RSPC_API_CHAIN_GET_LOG", "Log of a run of a process chain", ofRun+`T E_T_LOG RSPC_S_MSG`, types...), group, s.aboutRun((*Run).answerLog)},
		{ddic.Function("RSPC_API_CHAIN_GET_PROCESSES", "Processes of a process chain",
			`I I_CHAIN CHAR(25); I? I_LOGID CHAR(25); T E_T_PROCESSLIST RSPC_S_PROCESSLIST; X FAILED`, types...), group, s.answerProcesses},
		// The parameters of this one are recalled.
		{ddic.Function("RSPC_API_GET_CHAINS", "List of process chains", `I? I_SEL_CHAIN CHAR(25); I? I_SEL_TXTLG CHAR(60); T E_T_CHAINS RSPC_S_CHAIN_TEXT`, types...), group,
			func(input abap.Struct) (abap.Struct, error) {
				var list abap.Table
				for row := range s.texts.All() {
					if matches(cmp.Or(input.Text("I_SEL_CHAIN"), "*"), row[1]) && matches(cmp.Or(input.Text("I_SEL_TXTLG"), "*"), row[3]) {
						list = append(list, ddic.Record("CHAIN_ID", row[1], "TXTLG", row[3]))
					}
				}
				return abap.Struct{"E_T_CHAINS": list}, nil
			}},
		{ddic.Function("RSSM_EVENT_RAISE", "Raise a background event",
			`I I_EVENTID CHAR(32); I I_EVENTPARM CHAR(64); X BAD_EVENTID EVENTID_DOES_NOT_EXIST EVENTID_MISSING RAISE_FAILED`), "RSSM", s.answerRaise},
	}
}

func exception(key string) (abap.Struct, error) {
	return nil, &rfc.Error{Failure: rfc.Exception, Key: key}
}

func (s *Scheduler) answerStart(input abap.Struct) (abap.Struct, error) {
	run, err := s.Start(input.Text("I_CHAIN"))
	if err != nil {
		return exception("FAILED")
	}
	return ddic.Record("E_LOGID", run.LogID), nil
}

func (s *Scheduler) answerRaise(input abap.Struct) (abap.Struct, error) {
	event := Event{input.Text("I_EVENTID"), input.Text("I_EVENTPARM")}
	switch {
	case event.Name == "":
		return exception("EVENTID_MISSING")
	case s.Raise(event) != nil:
		return exception("EVENTID_DOES_NOT_EXIST")
	}
	return abap.Struct{}, nil
}

// aboutRun answers for an unknown run with initial values, since these modules declare no exception.
func (s *Scheduler) aboutRun(answer func(*Run) abap.Struct) func(abap.Struct) (abap.Struct, error) {
	return func(input abap.Struct) (abap.Struct, error) {
		runs := s.Runs(input.Text("I_CHAIN"))
		at := slices.IndexFunc(runs, func(run *Run) bool { return run.LogID == input.Text("I_LOGID") })
		if at < 0 {
			return abap.Struct{}, nil
		}
		runs[at].mu.Lock()
		defer runs[at].mu.Unlock()
		return answer(runs[at]), nil
	}
}

func (r *Run) answerStatus() abap.Struct { return ddic.Record("E_STATUS", r.status) }

func (r *Run) answerLog() abap.Struct {
	var log abap.Table
	for _, message := range r.messages {
		row := ddic.Record("MSGID", message.class, "MSGNO", message.number, "MSGTY", message.severity)
		for i, variable := range message.variables {
			row[fmt.Sprint("MSGV", i+1)] = ddic.Clip(variable, 50)
		}
		log = append(log, row)
	}
	return abap.Struct{"E_T_LOG": log}
}

func (s *Scheduler) answerProcesses(input abap.Struct) (abap.Struct, error) {
	s.mu.Lock()
	chain, ok := s.chains[input.Text("I_CHAIN")]
	s.mu.Unlock()
	switch {
	case !ok:
		return exception("FAILED")
	case input.Text("I_LOGID") != "":
		return s.aboutRun(func(run *Run) abap.Struct { return processList(run.steps) })(input)
	}
	var steps []*Step
	for _, process := range chain.withTrigger() {
		steps = append(steps, &Step{process: process})
	}
	return processList(steps), nil
}

func processList(steps []*Step) abap.Struct {
	var list abap.Table
	for _, step := range steps {
		list = append(list, abap.Struct{
			"TYPE": ddic.Clip(step.process.Type, 10), "VARIANTE": ddic.Clip(step.process.Variant, 30), "INSTANCE": ddic.Clip(step.instance, 30),
			"STATE": abap.Scalar(step.state), "ACTUAL_STATE": abap.Scalar(step.state), "STARTTIMESTAMP": stamp(step.began), "ENDTIMESTAMP": stamp(step.ended),
		})
	}
	return abap.Struct{"E_T_PROCESSLIST": list}
}

func stamp(at time.Time) abap.Scalar {
	if at.IsZero() {
		return "0.0000000"
	}
	return abap.Scalar(at.UTC().Format("20060102150405.0000000"))
}
