package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"
)

// AuditEntry is one event of the audit log.
type AuditEntry struct {
	ID      int64           `json:"id" doc:"Numbers can be left out: only verifying shows a missing entry."`
	At      time.Time       `json:"at"`
	Actor   string          `json:"actor"`
	Token   *int64          `json:"token,omitempty" doc:"The API token that the actor came in with."`
	Action  string          `json:"action" example:"pipeline.save"`
	Subject string          `json:"subject"`
	Details json.RawMessage `json:"details" doc:"An object whose members depend on the action. It holds no secret."`
}

// AuditFilter picks entries of the audit log. An empty field does not narrow the choice.
type AuditFilter struct {
	Actor   string    `json:"actor,omitempty" query:"actor" maxLength:"500"`
	Action  string    `json:"action,omitempty" query:"action" maxLength:"500" doc:"An action such as run.start, or its first word for all that share it."`
	Subject string    `json:"subject,omitempty" query:"subject" maxLength:"500"`
	Text    string    `json:"text,omitempty" query:"text" maxLength:"500" doc:"Found anywhere in the entry, in any case."`
	From    time.Time `json:"from,omitzero" query:"from" doc:"At or after this time."`
	Until   time.Time `json:"until,omitzero" query:"until" doc:"Before this time."`
}

// AuditQuery asks for one page of the audit log, the newest entry first.
type AuditQuery struct {
	AuditFilter
	Paging
}

// AuditCheck asks for the verification of the audit log.
type AuditCheck struct {
	Head string `json:"head,omitempty" maxLength:"200" doc:"The head of an earlier verification. The log must still lead through it."`
}

// AuditVerdict is the outcome of verifying the audit log.
type AuditVerdict struct {
	Intact    bool     `json:"intact"`
	Entries   int64    `json:"entries" doc:"How many were checked."`
	Inherited int64    `json:"inherited" doc:"Those from before the log was protected. They are vouched for as of the entry audit.adopt."`
	Head      string   `json:"head,omitempty" doc:"Keep it outside the database, and give it to the next verification. Only an intact log has one."`
	Faults    int64    `json:"faults"`
	Findings  []string `json:"findings" doc:"The first 20 faults."`
}

func (f AuditFilter) pairs() []string {
	instant := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.Format(time.RFC3339Nano)
	}
	return []string{"actor", f.Actor, "action", f.Action, "subject", f.Subject, "text", f.Text, "from", instant(f.From), "until", instant(f.Until)}
}

// Audit searches the audit log.
func (c *Client) Audit(ctx context.Context, q AuditQuery) (Page[AuditEntry], error) {
	return get[Page[AuditEntry]](ctx, c, "/audit", q.values(q.pairs()...))
}

// ExportAudit streams entries, the oldest first, as csv or jsonl. If the export fails midway, the
// reader ends with an error, not [io.EOF].
func (c *Client) ExportAudit(ctx context.Context, filter AuditFilter, format string) (io.ReadCloser, error) {
	reply, err := c.send(ctx, request{method: http.MethodGet, path: "/audit/file", query: values(append(filter.pairs(), "format", format)...)})
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}

// VerifyAudit checks that nobody has changed the audit log.
func (c *Client) VerifyAudit(ctx context.Context, check AuditCheck) (AuditVerdict, error) {
	return post[AuditVerdict](ctx, c, "/audit/verify", check)
}
