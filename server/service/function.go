package service

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/format"
	"github.com/spile-hq/spile/server/format/schema"
	"github.com/spile-hq/spile/server/jobs"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sap/serial"
	"github.com/spile-hq/spile/server/sap/workbench"
	"github.com/spile-hq/spile/server/store"
)

var (
	describeFunction = rule{"function.describe", auth.Viewer}
	callFunction     = rule{"function.call", auth.Operator}
	commitFunction   = rule{"function.commit", auth.Editor}
	// callEnded is only ever recorded.
	callEnded = rule{action: "function.result"}
)

// withFunction answers a question about a function's interface.
func withFunction[T any](ctx context.Context, s *Service, ref api.FunctionRef, answer func(*sapsystem.System, *rfc.Function) (T, error)) (none T, err error) {
	if err := describeFunction.on(ctx, ref.Connection); err != nil {
		return none, err
	}
	return ask(ctx, s, ref.Connection, func(ctx context.Context, link *connector.Link) (T, error) {
		system, err := workbench.SystemOf(link)
		if err != nil {
			return none, err
		}
		function, err := system.RFC().Function(ctx, ref.Function)
		if err != nil {
			return none, err
		}
		return answer(system, function)
	})
}

// Function describes a function. It does not call it.
func (s *Service) Function(ctx context.Context, ref api.FunctionRef) (api.FunctionDetails, error) {
	return withFunction(ctx, s, ref, func(system *sapsystem.System, function *rfc.Function) (api.FunctionDetails, error) {
		details := api.FunctionDetails{
			Interface: serial.DescribeFunction(function), Tables: []string{},
			NoCall: refusal(system.CheckCall(function.Name)), NoCommit: refusal(workbench.CheckFinish(system, api.Commit)),
		}
		for _, table := range serial.Tables(function) {
			details.Tables = append(details.Tables, table.Name)
		}
		for _, form := range schema.NestedFormats {
			details.SchemaFormats = append(details.SchemaFormats, api.SchemaFormat{Name: form.Name, Title: form.Title})
		}
		return details, nil
	})
}

func refusal(err error) *api.Failure {
	if err == nil {
		return nil
	}
	return new(jobs.Failure(err))
}

// FunctionSchema renders the schema of a function's calls in one format.
func (s *Service) FunctionSchema(ctx context.Context, ref api.FunctionRef, formatName string) (api.SchemaFile, error) {
	return withFunction(ctx, s, ref, func(_ *sapsystem.System, function *rfc.Function) (api.SchemaFile, error) {
		form, err := schema.Find(formatName)
		if err != nil {
			return api.SchemaFile{}, at("format", err)
		}
		content, err := serial.Schema(form.Name, function)
		return api.SchemaFile{Name: format.Identifier(function.Name) + form.Ending, ContentType: form.MediaType, Content: content}, at("format", err)
	})
}

// CallFunction calls a function once. If the call was sent and failed, the error's [Problem] holds
// the result. The audit log gets no parameter's value, since any of them may be a password.
func (s *Service) CallFunction(ctx context.Context, request api.CallRequest) (api.CallResult, error) {
	action := callFunction
	if request.Finish == api.Commit {
		action = commitFunction
	}
	if err := action.on(ctx, request.Connection); err != nil {
		return api.CallResult{}, err
	}
	record := store.CallDetails{Function: strings.ToUpper(strings.TrimSpace(request.Function)), Finish: request.Finish}
	if strings.ContainsFunc(record.Function+string(record.Finish), unicode.IsControl) {
		return api.CallResult{}, invalid("function", "a name holds no control characters")
	}
	if err := action.audit(ctx, s.store, request.Connection, store.Details{Call: &record}); err != nil {
		return api.CallResult{}, err
	}
	if request.Finish == api.Commit {
		// A closed tab must not cut a commit short.
		ctx = context.WithoutCancel(ctx)
	}
	result, callErr := ask(ctx, s, request.Connection, func(ctx context.Context, link *connector.Link) (*workbench.Result, error) {
		system, err := workbench.SystemOf(link)
		if err != nil {
			return nil, err
		}
		return workbench.Run(ctx, system, request.Function, request.Input, request.Finish)
	})
	if record.Outcome = "not sent"; result != nil {
		record.Outcome, record.Transaction = "succeeded", result.Transaction
		if result.Error != nil {
			record.Outcome = string(result.Error.Failure)
		}
	}
	// The attempt is on record. Reporting a failure now would invite a second call of one that worked.
	_ = callEnded.audit(context.WithoutCancel(ctx), s.store, request.Connection, store.Details{Call: &record})
	if result == nil {
		if rfc.Is(callErr, rfc.Invalid) {
			callErr = at("input", callErr)
		}
		return api.CallResult{}, callErr
	}
	described, err := result.Describe()
	if err != nil || callErr == nil {
		return described, errors.Join(callErr, err)
	}
	problem := Problem(callErr)
	problem.Result = &described
	// Clients and proxies repeat a request after a 502 or 504, and a call that was sent must not be repeated.
	problem.Status, problem.Title = http.StatusUnprocessableEntity, http.StatusText(http.StatusUnprocessableEntity)
	return described, problem
}

func readCall(ctx context.Context, document api.Call) (*serial.Call, error) {
	if err := callFunction.somewhere(ctx); err != nil {
		return nil, err
	}
	call, err := serial.FromDocument(document)
	if err != nil {
		return nil, invalid("call", "%w", err)
	}
	return call, nil
}

// ConvertCall returns a call, or one of its tables, as a file. It calls no system.
func (s *Service) ConvertCall(ctx context.Context, request api.ConvertRequest) (api.SchemaFile, error) {
	call, err := readCall(ctx, request.Call)
	if err != nil {
		return api.SchemaFile{}, err
	}
	name := format.Identifier(call.Function.Name)
	if request.Table == "" {
		form, err := serial.Find(request.Format)
		if err != nil {
			return api.SchemaFile{}, at("format", err)
		}
		content, err := form.Encode(call)
		return api.SchemaFile{Name: name + form.Ending, ContentType: form.MediaType, Content: content}, err
	}
	table, err := serial.FindTable(call.Function, request.Table)
	if err != nil {
		return api.SchemaFile{}, at("table", err)
	}
	form, err := serial.FindTableFormat(request.Format)
	if err != nil {
		return api.SchemaFile{}, at("format", err)
	}
	var content bytes.Buffer
	err = table.Write(&content, form, call.Output)
	return api.SchemaFile{Name: name + "." + format.Identifier(table.Name) + form.Ending, ContentType: form.MediaType, Content: content.Bytes()}, err
}

// shownRows is how many rows of each table a layout holds.
const shownRows = 200

// LayOutCall arranges a call's output for a page. It calls no system.
func (s *Service) LayOutCall(ctx context.Context, document api.Call) (layout api.CallLayout, err error) {
	call, err := readCall(ctx, document)
	if err != nil || call.Output == nil {
		return layout, err
	}
	layout.Values = valuesIn(serial.OutputType(call.Function), call.Output, "")
	for _, table := range serial.Tables(call.Function) {
		rows := table.Rows(call.Output)
		b, err := table.Batch(rows[:min(len(rows), shownRows)])
		if err != nil {
			return layout, err
		}
		layout.Tables = append(layout.Tables, api.CallTable{Name: table.Name, Text: table.Text, Rows: len(rows), Preview: engine.Show(b)})
		b.Release()
	}
	return layout, nil
}

func valuesIn(t *abap.Type, fields abap.Struct, prefix string) (values []api.CallValue) {
	for _, f := range t.Fields {
		if f.Type.Kind.Elementary() {
			values = append(values, api.CallValue{Name: prefix + f.Name, Text: f.Text, Value: serial.Readable(f.Type, abap.Scalar(fields.Text(f.Name)))})
		}
		values = append(values, valuesIn(f.Type, fields.Struct(f.Name), prefix+f.Name+"-")...)
	}
	return values
}
