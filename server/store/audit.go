package store

import (
	"context"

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

// Audit adds a row to the audit log.
func (s *Store) Audit(ctx context.Context, event Event) error {
	_, err := s.db.Exec(ctx, `INSERT INTO audit (actor, token_id, action, subject, details) VALUES ($1, $2, $3, $4, $5)`,
		event.Actor.Name, event.Actor.Token, event.Action, storable(event.Subject), event.Details)
	return err
}
