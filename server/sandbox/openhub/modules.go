package openhub

import (
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// The fields of BAPI6118DALO and RSBOHDESTS, the type of REQUESTID, and the classes and
// numbers of all messages are stand-ins.
var types = []*abap.Type{
	rfc.BAPIRET2,
	ddic.Structure("RSBOHDESTS", `OHDEST CHAR(30); OBJVERS CHAR; DESTTYPE CHAR(6); TXTSH CHAR(20); TXTLG CHAR(60); LOGSYS CHAR(10)`),
	ddic.Structure("BAPI6118DALO", `FIELDNAME CHAR(30); TYPE CHAR; OFFSET NUMC(6); INTLEN NUMC(6); OUTPUTLEN NUMC(6); DECIMALS NUMC(6)`),
	ddic.Structure("BAPI6107PA", `NAME CHAR(30); VALUE CHAR(128)`),
	ddic.Structure("BAPI6116DA", `CONTINUATION CHAR; DATA CHAR(250)`),
	ddic.Structure("BAPI6100DARAW", `CONTINUATION CHAR; DATA RAW(250)`),
}

// Notify is the function that BW calls in a third-party tool.
var Notify = ddic.Function("RSB_API_OHS_3RDPARTY_NOTIFY", "Notify a third-party tool", `I OHDEST CHAR(30); I REQUESTID INT4; I NUMB_OF_PACKETS INT4
	I DBTABNAME CHAR(30); I DBRECORDS INT4; I TIMESTAMP DEC(15); E RETURN BAPIRET2; T PARAMETERS BAPI6107PA`, types...)

// Module is a function with its code.
type Module struct {
	*rfc.Function
	Run func(input abap.Struct) rfc.Reply
}

// Modules returns the functions that the system has. BW/4HANA lacks those of third-party tools.
func (h *Hub) Modules() []Module {
	module := func(name, text, parameters string, run func(abap.Struct) rfc.Reply) Module {
		return Module{ddic.Function("RSB_API_OHS_"+name, text, parameters+"; E RETURN BAPIRET2", types...), func(input abap.Struct) rfc.Reply {
			h.mu.Lock()
			defer h.mu.Unlock()
			return run(input)
		}}
	}
	modules := []Module{
		module("DEST_GETLIST", "List of Open Hub destinations", `I? OHDEST CHAR(30); I? DESTTYPE CHAR(6); T DEST_TAB RSBOHDESTS`, h.list),
		module("DEST_GETDETAIL", "Details of an Open Hub destination", `I OHDEST CHAR(30); I? SKIP_TECKEY CHAR; E RFCDATABASETABLENAME CHAR(30)
			E RFCPROCESSCHAIN CHAR(25); E RFCDESTYPE CHAR(6); T? DBTAB_STRUCTURE BAPI6118DALO; T? PARAMETERS BAPI6107PA`, h.detail),
	}
	if h.tsn {
		return modules
	}
	const read = `I OHDEST CHAR(30); I REQUESTID INT4; I? PACKETID INT4; I? SKIP_TECKEY CHAR
		E NUMROWS INT4; E LINES_PER_RECORD INT4; E NUMB_OF_PACKETS INT4; T DATALAYOUT BAPI6118DALO; `
	return append(modules,
		module("DEST_SETPARAMS", "Set the parameters of a third-party tool",
			`I OHDEST CHAR(30); I? 3RDPARTYSYSTEM CHAR(10); I? EXTEND CHAR; T PARAMETERS BAPI6107PA`, h.setParameters),
		module("DEST_READ_DATA", "Read a package as text", read+`I? I_ENQUEUE_LOOP_COUNT INT4; T RESULTDATA BAPI6116DA`,
			func(input abap.Struct) rfc.Reply { return h.read(input, false) }),
		module("DEST_READ_DATA_RAW", "Read a package as bytes", read+`I? ENQUEUE_LOOP_COUNT INT4; I? ENCODING CHAR(20); T RESULTDATA BAPI6100DARAW`,
			func(input abap.Struct) rfc.Reply { return h.read(input, true) }),
		module("REQUEST_SETSTATUS", "Set the status of a request", `I REQUESTID INT4; I STATUS CHAR; I? MESSAGE CHAR(220)`, h.setStatus))
}

func refuse(text string) rfc.Reply {
	return rfc.Reply{Output: abap.Struct{"RETURN": ddic.Record("TYPE", "E", "ID", "RSBO", "NUMBER", "899", "MESSAGE", text)}}
}

func noDestination(input abap.Struct) rfc.Reply {
	return refuse("Open hub destination " + input.Text("OHDEST") + " does not exist")
}

func (h *Hub) list(input abap.Struct) rfc.Reply {
	var found abap.Table
	for _, d := range h.destinations {
		if slices.Contains([]string{"", d.Name}, input.Text("OHDEST")) && slices.Contains([]string{"", string(d.Type)}, input.Text("DESTTYPE")) {
			found = append(found, ddic.Record("OHDEST", d.Name, "OBJVERS", "A", "DESTTYPE", string(d.Type), "TXTSH", string(ddic.Clip(d.Text, 20)), "TXTLG", d.Text))
		}
	}
	return rfc.Reply{Output: abap.Struct{"DEST_TAB": found}}
}

func (h *Hub) detail(input abap.Struct) rfc.Reply {
	d := h.find(input.Text("OHDEST"))
	if d == nil {
		return noDestination(input)
	}
	output := ddic.Record("RFCDESTYPE", string(d.Type), "RFCPROCESSCHAIN", d.Chain)
	if d.Table != nil {
		output["RFCDATABASETABLENAME"], output["PARAMETERS"] = abap.Scalar(d.Table.Name), slices.Clone(d.parameters)
		output["DBTAB_STRUCTURE"] = d.layout(d.firstField(input))
	}
	return rfc.Reply{Output: output}
}

func (h *Hub) setParameters(input abap.Struct) rfc.Reply {
	d := h.find(input.Text("OHDEST"))
	if d == nil {
		return noDestination(input)
	}
	if input.Text("EXTEND") == "" {
		d.parameters = nil
	}
	d.parameters = append(d.parameters, ddic.Table(input.Rows("PARAMETERS"))...)
	return rfc.Reply{}
}

func (h *Hub) request(input abap.Struct) *Request {
	for _, d := range h.destinations {
		for _, r := range d.requests {
			if r.ID == strings.TrimLeft(input.Text("REQUESTID"), "0") && r.state != deleted {
				return r
			}
		}
	}
	return nil
}

func (r *Request) isLocked() bool { return r.locked || r.state == running }

func (r *Request) refuseLocked() rfc.Reply { return refuse("Request " + r.ID + " is locked") }

func (h *Hub) setStatus(input abap.Struct) rfc.Reply {
	r, status := h.request(input), input.Text("STATUS")
	switch {
	case r == nil || r.to.Type != ThirdParty:
		return refuse("Request " + input.Text("REQUESTID") + " is not one of a third-party destination")
	case status != "G" && status != "R":
		return refuse("Status " + status + " is not allowed")
	case r.isLocked():
		return r.refuseLocked()
	}
	if r.answers = append(r.answers, Answer{status, input.Text("MESSAGE")}); len(r.answers) == 1 {
		close(r.answered)
	}
	r.list()
	return rfc.Reply{}
}
