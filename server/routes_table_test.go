package server_test

import "github.com/spile-hq/spile/api"

// scope is where a route's role must be held.
type scope int

const (
	public     scope = iota // nowhere: strangers are served too
	somewhere               // on any connection
	onSAP                   // on the connection sap
	onBoth                  // on sap and files, the two of the pipeline pay
	everywhere              // for the whole installation
)

// route is the rule of a route, with a request that is valid enough to meet it.
type route struct {
	// request is the method and the router's own pattern, perhaps with a query. {name} becomes the
	// connection sap or the pipeline pay, and {id} the run 1. Any other parameter becomes 999.
	request string
	needs   api.Role
	where   scope
	// body is JSON, a form or a multipart form. For SOAP it is the function's parameters.
	body string
}

const (
	viewer, operator, editor, admin = api.Viewer, api.Operator, api.Editor, api.Admin

	objectQuery   = "?connection=sap&object=table:ZPAY"
	functionQuery = "?connection=sap&function=STFC_CONNECTION"
	chainQuery    = "?connection=sap&chain=ZNONE"
	objectJSON    = `{"connection": "sap", "object": "table:ZPAY"}`
	specJSON      = `{"from": ` + objectJSON + `, "to": {"connection": "files", "object": "file:x.csv"}}`
	specForm      = "from.connection=sap&from.object=table:ZPAY&to.connection=files&to.object=file:x.csv"
	callJSON      = `{"interface": {"name": "Z_NOTHING"}}`
	filePart      = "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.ini\"\r\n\r\nDEST=A\r\n--cut--"
	uploadParts   = "--cut\r\nContent-Disposition: form-data; name=\"connection\"\r\n\r\nsap\r\n" + filePart
)

// routes has a line for every route. No request may take away what later ones need.
var routes = []route{
	{"GET /healthz", "", public, ""},
	{"GET /readyz", "", public, ""},
	{"GET /api/docs", "", public, ""},
	{"GET /api/openapi.json", "", public, ""},
	{"GET /api/openapi.yaml", "", public, ""},
	{"GET /api/config.schema.json", "", public, ""},
	{"GET /static/*", "", public, ""},
	{"GET /sign-in", "", public, ""},
	{"POST /sign-in", "", public, ""},
	{"GET /sign-in/start", "", public, ""},
	{"GET /sign-in/callback", "", public, ""},
	{"POST /sign-out", "", public, ""},

	{"GET /sap/bc/soap/wsdl11?services=Z_SPILE_PIPELINE_START", viewer, onSAP, ""},
	{"SOAP RSB_API_OHS_3RDPARTY_NOTIFY", operator, onSAP, "<OHDEST>ZNONE</OHDEST>"},
	{"SOAP RSB_API_OHS_ETL_NOTIFY", operator, onSAP, "<OHDEST>ZNONE</OHDEST>"},
	{"SOAP Z_SPILE_PIPELINE_START", operator, onBoth, "<PIPELINE>pay</PIPELINE><CALLER_KEY>1</CALLER_KEY>"},
	{"SOAP Z_SPILE_PIPELINE_RESULT", operator, onBoth, "<PIPELINE>pay</PIPELINE><RUN_ID>1</RUN_ID>"},

	{"GET /api/v1/overview", viewer, somewhere, ""},
	{"GET /api/v1/flows", viewer, somewhere, ""},
	{"GET /api/v1/kinds", viewer, somewhere, ""},
	{"GET /api/v1/caller", viewer, somewhere, ""},
	{"GET /api/v1/config", operator, somewhere, ""},
	{"POST /api/v1/config?dry_run=true", editor, onBoth, `{"pipelines": {"x": ` + specJSON + `}}`},
	{"POST /api/v1/config/import", admin, everywhere, `{"file_name": "a.ini", "content": "", "dry_run": true}`},
	{"GET /api/v1/audit", admin, everywhere, ""},
	{"GET /api/v1/audit/file", admin, everywhere, ""},
	{"POST /api/v1/audit/verify", admin, everywhere, "{}"},
	{"GET /api/v1/tokens", admin, somewhere, ""},
	{"POST /api/v1/tokens", admin, onSAP, `{"name": "x", "connections": {"sap": "viewer"}}`},
	{"DELETE /api/v1/tokens/{id}", admin, somewhere, ""},

	{"GET /metrics", viewer, everywhere, ""},
	{"GET /api/v1/workers", viewer, everywhere, ""},
	{"GET /api/v1/alerts", admin, everywhere, ""},
	{"GET /api/v1/alert-channels", admin, everywhere, ""},
	{"PUT /api/v1/alert-channels/{name}", admin, everywhere, `{"url": "none://"}`},
	{"POST /api/v1/alert-channels/{name}/test", admin, everywhere, ""},
	{"DELETE /api/v1/alert-channels/{name}", admin, everywhere, ""},

	{"GET /api/v1/connections", viewer, somewhere, ""},
	{"GET /api/v1/connections/{name}", viewer, onSAP, ""},
	{"PUT /api/v1/connections/{name}", admin, onSAP, `{"url": "none://"}`},
	{"DELETE /api/v1/connections/{name}", admin, onSAP, ""},
	{"POST /api/v1/connections/{name}/test", operator, onSAP, ""},
	{"POST /api/v1/connections/{name}/try", admin, onSAP, `{"url": "none://"}`},
	{"POST /api/v1/connections/{name}/resume", admin, onSAP, ""},
	{"GET /api/v1/connections/{name}/registration", viewer, onSAP, ""},
	{"GET /api/v1/catalog?q=ZPAY", viewer, somewhere, ""},
	{"GET /api/v1/connections/{name}/catalog", viewer, onSAP, ""},
	{"GET /api/v1/connections/{name}/catalog/folders", viewer, onSAP, ""},
	{"POST /api/v1/connections/{name}/catalog/refresh", operator, onSAP, ""},
	{"POST /api/v1/uploads?connection=sap&name=a.csv", editor, onSAP, "A"},

	{"GET /api/v1/object" + objectQuery, viewer, onSAP, ""},
	{"GET /api/v1/object/schema" + objectQuery + "&format=avro", viewer, onSAP, ""},
	{"GET /api/v1/object/rows" + objectQuery, operator, onSAP, ""},
	{"POST /api/v1/object/preview", operator, onSAP, objectJSON},
	{"POST /api/v1/object/propose", editor, onBoth, objectJSON},
	{"POST /api/v1/object/extract", editor, onBoth, `{"connection": "sap", "object": "table:ZNONE", "to": "files"}`},

	{"GET /api/v1/function" + functionQuery, viewer, onSAP, ""},
	{"GET /api/v1/function/schema" + functionQuery + "&format=avro", viewer, onSAP, ""},
	{"GET /api/v1/function/code?connection=sap&object=STFC_CONNECTION", viewer, onSAP, ""},
	{"POST /api/v1/function/call", operator, onSAP, `{"connection": "sap", "function": "STFC_CONNECTION"}`},
	{"POST /api/v1/function/call", editor, onSAP, `{"connection": "sap", "function": "STFC_CONNECTION", "finish": "commit"}`},
	{"POST /api/v1/function/convert", operator, somewhere, `{"call": ` + callJSON + `, "format": "json"}`},
	{"GET /api/v1/chain" + chainQuery, viewer, onSAP, ""},
	{"GET /api/v1/chain/run" + chainQuery + "&log_id=1", operator, onSAP, ""},
	{"POST /api/v1/chain/start", editor, onSAP, `{"connection": "sap", "chain": "ZNONE"}`},
	{"POST /api/v1/event/raise", editor, onSAP, `{"connection": "sap", "name": "ZNONE"}`},

	{"GET /api/v1/pipelines", viewer, somewhere, ""},
	{"POST /api/v1/pipelines", editor, onBoth, `{"items": [{"name": "pay", "spec": ` + specJSON + `}]}`},
	{"POST /api/v1/proposals", editor, onBoth, `{"sources": [` + objectJSON + `], "to": "files"}`},
	{"GET /api/v1/pipelines/{name}", viewer, onBoth, ""},
	{"PUT /api/v1/pipelines/{name}", editor, onBoth, `{"spec": ` + specJSON + `}`},
	{"DELETE /api/v1/pipelines/{name}", editor, onBoth, ""},
	{"GET /api/v1/pipelines/{name}/schema?format=avro", viewer, onBoth, ""},
	{"GET /api/v1/pipelines/{name}/subscription", operator, onBoth, ""},
	{"DELETE /api/v1/pipelines/{name}/subscription", editor, onBoth, ""},
	{"POST /api/v1/pipelines/{name}/resume", operator, onBoth, ""},
	{"POST /api/v1/pipelines/{name}/runs", operator, onBoth, `{"answer": "none"}`},
	{"POST /api/v1/pipelines/{name}/runs", editor, onBoth, `{"reinitialize": true}`},
	{"GET /api/v1/pipelines/{name}/versions", operator, onBoth, ""},
	{"POST /api/v1/pipelines/{name}/restore", editor, onBoth, `{"version": 999, "revision": 1}`},
	{"POST /api/v1/pipeline/preview", operator, onSAP, `{"spec": ` + specJSON + `}`},
	{"POST /api/v1/pipeline/mapping", operator, onBoth, `{"spec": ` + specJSON + `}`},
	{"POST /api/v1/messages/preview", operator, onSAP, `{"spec": ` + specJSON + `}`},
	{"POST /api/v1/messages/templates", viewer, somewhere, `{"table": "x"}`},

	{"GET /api/v1/runs", viewer, somewhere, ""},
	{"GET /api/v1/runs?pipeline=pay", viewer, onBoth, ""},
	{"GET /api/v1/runs/{id}", viewer, onBoth, ""},
	{"GET /api/v1/runs/{id}/log", operator, onBoth, ""},
	{"GET /api/v1/runs/{id}/file?path=pay.csv", operator, onBoth, ""},
	{"POST /api/v1/runs/{id}/cancel", operator, onBoth, ""},
	{"GET /api/v1/runs/{id}/rejected", operator, onBoth, ""},
	{"GET /api/v1/runs/{id}/rejected/file", operator, onBoth, ""},
	{"DELETE /api/v1/runs/{id}/rejected", operator, onBoth, ""},

	{"GET /", viewer, somewhere, ""},
	{"GET /flows", viewer, somewhere, ""},
	{"POST /snippets?form=pipeline", viewer, somewhere, specForm},
	{"GET /audit", admin, everywhere, ""},
	{"GET /audit/file", admin, everywhere, ""},
	{"POST /audit/verify", admin, everywhere, ""},
	{"GET /tokens", admin, somewhere, ""},
	{"POST /tokens", admin, onSAP, "name=x&days=7&role=viewer&connections=sap"},
	{"POST /tokens/{id}/revoke", admin, somewhere, ""},

	{"GET /workers", viewer, everywhere, ""},
	{"GET /alerts", admin, everywhere, ""},
	{"GET /alerts/new", admin, everywhere, ""},
	{"POST /alerts/new", admin, everywhere, ""},
	{"GET /alerts/channels/{name}", admin, everywhere, ""},
	{"POST /alerts/channels/{name}", admin, everywhere, ""},
	{"POST /alerts/channels/{name}/test", admin, everywhere, ""},
	{"POST /alerts/channels/{name}/delete", admin, everywhere, ""},

	{"GET /connections", viewer, somewhere, ""},
	{"GET /new/connection", admin, everywhere, ""},
	{"POST /new/connection?system=file", admin, everywhere, "name=sap&url=file:///x"},
	{"GET /import/connections", admin, everywhere, ""},
	{"POST /import/connections", admin, everywhere, filePart},
	{"GET /connections/{name}", viewer, onSAP, ""},
	{"GET /connections/{name}/edit", admin, onSAP, ""},
	{"POST /connections/{name}/edit", admin, onSAP, "url=none://"},
	{"POST /connections/{name}/test", operator, onSAP, ""},
	{"POST /connections/{name}/resume", admin, onSAP, ""},
	{"POST /connections/{name}/refresh", operator, onSAP, ""},
	{"POST /connections/{name}/delete", admin, onSAP, ""},
	{"GET /uploads", editor, somewhere, ""},
	{"POST /uploads", editor, onSAP, uploadParts},

	{"GET /catalogue?q=ZPAY", viewer, somewhere, ""},
	{"GET /object?connection=sap&object=table:T000", viewer, somewhere, ""}, // It only frames the parts below.
	{"GET /object/details" + objectQuery, viewer, onSAP, ""},
	{"GET /object/sections" + objectQuery, viewer, onSAP, ""},
	{"GET /object/schema" + objectQuery + "&format=avro", viewer, onSAP, ""},
	{"GET /object/preview" + objectQuery, operator, onSAP, ""},
	{"GET /export", operator, somewhere, ""},
	{"POST /object/extract", editor, onBoth, "connection=sap&object=table:ZNONE&to=files"},

	{"GET /function" + functionQuery, viewer, onSAP, ""},
	{"GET /function/schema" + functionQuery + "&format=avro", viewer, onSAP, ""},
	{"GET /function/code" + functionQuery, viewer, onSAP, ""},
	{"POST /function/call" + functionQuery, operator, onSAP, ""},
	{"POST /function/download", operator, somewhere, "as=json&call=" + packed(callJSON)},
	{"GET /chain" + chainQuery, viewer, onSAP, ""},
	{"POST /chain/start" + chainQuery, editor, onSAP, ""},
	{"GET /event?connection=sap", viewer, onSAP, ""},
	{"POST /event?connection=sap&name=ZNONE", editor, onSAP, ""},

	{"GET /pipelines", viewer, somewhere, ""},
	{"GET /new/pipeline", editor, somewhere, ""},
	{"POST /new/pipeline", editor, onBoth, "name=pay&" + specForm},
	{"GET /new/pipelines?to=files&pick=sap+table:ZPAY", editor, onBoth, ""},
	{"POST /new/pipelines", editor, onBoth, "to=files&pick=sap+table:ZPAY&take=0&name.0=pay&target.0=file:x.csv"},
	{"GET /pipelines/{name}", viewer, onBoth, ""},
	{"GET /pipelines/{name}/schema?format=avro", viewer, onBoth, ""},
	{"GET /pipelines/{name}/edit", editor, onBoth, ""},
	{"POST /pipelines/{name}/edit", editor, onBoth, specForm},
	{"POST /pipelines/{name}/run", operator, onBoth, "answer=none"},
	{"POST /pipelines/{name}/resolve", editor, onBoth, "answer=none"},
	{"POST /pipelines/{name}/resume", operator, onBoth, ""},
	{"POST /pipelines/{name}/schedule", editor, onBoth, ""},
	{"GET /pipelines/{name}/subscription", operator, onBoth, ""},
	{"POST /pipelines/{name}/terminate", editor, onBoth, ""},
	{"POST /pipelines/{name}/delete", editor, onBoth, ""},
	{"GET /pipelines/{name}/versions", operator, onBoth, ""},
	{"POST /pipelines/{name}/restore", editor, onBoth, "version=999&revision=1"},
	{"POST /pipeline/mapping", viewer, somewhere, specForm}, // It is empty for a destination without fields of its own.
	{"POST /messages/template", viewer, somewhere, ""},
	{"POST /messages/preview", operator, onSAP, specForm},
	{"POST /steps/edit", viewer, somewhere, ""},
	{"POST /steps/preview", operator, onSAP, specForm + "&step-0-kind=drop&step-0-text=ID"},

	{"GET /runs", viewer, somewhere, ""},
	{"GET /runs/{id}", viewer, onBoth, ""},
	{"GET /runs/{id}/log", operator, onBoth, ""},
	{"GET /runs/{id}/file?path=pay.csv", operator, onBoth, ""},
	{"GET /runs/{id}/rejected", operator, onBoth, ""},
	{"POST /runs/{id}/rejected/discard", operator, onBoth, ""},
	{"POST /runs/{id}/cancel", operator, onBoth, ""},
}
