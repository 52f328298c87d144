package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"

	"github.com/spile-hq/spile/api"
)

// Actor is who does something.
type Actor struct {
	Name string
	// Token is the API token that they came in with, if any.
	Token *int64
}

// Event is one row of the audit log.
type Event struct {
	Actor   Actor
	Action  string
	Subject string
	Details Details
}

// Details is what an event adds to its subject. It never holds a secret.
type Details struct {
	Differences []api.Difference    `json:"differences,omitempty"`
	Applied     *AppliedFile        `json:"applied,omitempty"`
	Ending      *Ending             `json:"ending,omitempty"`
	Reason      string              `json:"reason,omitempty"`
	Count       int64               `json:"count,omitempty"`
	Filter      api.AuditFilter     `json:"filter,omitzero"`
	Verdict     *api.AuditVerdict   `json:"verdict,omitempty"`
	Preview     *api.PreviewRequest `json:"preview,omitempty"`
	Rows        *api.RowsRequest    `json:"rows,omitempty"`
	Steps       []api.Step          `json:"steps,omitempty"`
	Run         int64               `json:"run,omitempty"`
	Options     api.RunOptions      `json:"options,omitzero"`
	CallerKey   string              `json:"caller_key,omitempty"`
	Upload      *UploadDetails      `json:"upload,omitempty"`
	File        string              `json:"file,omitempty"`
	Token       int64               `json:"token,omitempty"`
	Account     string              `json:"account,omitempty"`
	Access      api.Access          `json:"access,omitzero"`
	URL         string              `json:"url,omitempty"`
	Call        *CallDetails        `json:"call,omitempty"`
	Action      *ActionDetails      `json:"action,omitempty"`
}

// UploadDetails describes an upload, and then its result.
type UploadDetails struct {
	api.UploadRequest
	Stored api.Uploaded `json:"stored,omitzero"`
}

// CallDetails describes a function call, without its values.
type CallDetails struct {
	Function    string          `json:"function"`
	Finish      api.Finish      `json:"finish,omitempty"`
	Outcome     string          `json:"outcome,omitempty"`
	Transaction api.Transaction `json:"transaction,omitempty"`
}

// ActionDetails describes the start of a chain or the raising of an event, and then its result.
type ActionDetails struct {
	api.Action
	LogID   string `json:"log_id,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// AppliedFile marks a change as made by applying a file.
type AppliedFile struct {
	// BasedOn is the file's mark for what it changed, if it has one.
	BasedOn string `json:"based_on,omitempty"`
}

// Ending is how a run ended. It leaves out the failure's text, which can quote business data.
type Ending struct {
	Status  api.RunStatus `json:"status"`
	Origin  string        `json:"origin,omitempty"`
	Written int64         `json:"written,omitempty"`
}

// maxSubjectBytes bounds what a caller can have kept for good by naming something that does not exist.
const maxSubjectBytes = 1000

// Audit adds an entry to the audit log. In a transaction, it stands or falls with that.
func (s *Store) Audit(ctx context.Context, event Event) error {
	var details bytes.Buffer
	encoder := json.NewEncoder(&details)
	encoder.SetEscapeHTML(false) // A search for > must find it.
	if err := encoder.Encode(event.Details); err != nil {
		return err
	}
	return s.appendEntry(ctx, api.AuditEntry{
		Actor: storable(event.Actor.Name), Token: event.Actor.Token, Action: event.Action,
		Subject: storable(event.Subject[:min(len(event.Subject), maxSubjectBytes)]), Details: bytes.TrimSpace(details.Bytes()),
	})
}

// AuditRun records what a run does by itself, in the name of whoever started it.
func (s *Store) AuditRun(ctx context.Context, run api.Run, action, subject string, details Details) error {
	details.Run = run.ID
	return s.Audit(ctx, Event{Actor: Actor{Name: run.StartedBy}, Action: action, Subject: subject, Details: details})
}

func (s *Store) auditEnding(ctx context.Context, run api.Run, o Outcome) error {
	ending := Ending{Status: o.Status}
	if o.Failure != nil {
		ending.Origin = o.Failure.Origin
	}
	if receipt := cmp.Or(o.receipt(), run.Receipt); receipt != nil {
		ending.Written = receipt.Written
	}
	return s.AuditRun(ctx, run, "run.end", run.Pipeline, Details{Ending: &ending})
}
