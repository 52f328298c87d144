package api

import (
	"context"
	"io"
	"net/http"
)

// Mapping says where fields of a destination get their values, by the fields' names.
type Mapping map[string]FieldSource

// FieldSource is one of a column, a constant and an expression. With none, the field stays initial.
type FieldSource struct {
	Column     string `json:"column,omitempty" yaml:"column,omitempty"`
	Constant   string `json:"constant,omitempty" yaml:"constant,omitempty" example:"EUR"`
	Expression string `json:"expression,omitempty" yaml:"expression,omitempty" doc:"As in a compute step."`
}

// MappingReview is how a pipeline's columns would reach a destination with fixed fields.
type MappingReview struct {
	Columns []Field       `json:"columns" doc:"What the pipeline has after its steps."`
	Fields  []MappedField `json:"fields" doc:"Every field of the destination."`
	Unused  []string      `json:"unused,omitempty" doc:"The columns that no field reads."`
	Failure *Failure      `json:"failure,omitempty" doc:"Why a run would stop before it reads."`
	Preview *Preview      `json:"preview,omitempty" doc:"The first rows as they would be sent, if the fields can be filled."`
}

// MappedField is a field of a destination with what fills it.
type MappedField struct {
	Field
	Source   FieldSource `json:"source"`
	Matched  bool        `json:"matched,omitempty" doc:"Its column was found by name, not given in the mapping."`
	Proposed string      `json:"proposed,omitempty" doc:"A column that might fill it. It is not used until the mapping names it."`
	Why      string      `json:"why,omitempty" doc:"The reason for the proposal."`
}

// Rejection describes the rows that a run set aside and Spile keeps.
type Rejection struct {
	Run      int64         `json:"run"`
	Rows     int64         `json:"rows" doc:"Fewer than on the receipt if there was no room for all."`
	First    []RejectedRow `json:"first" doc:"Up to 20 of them."`
	ResentBy int64         `json:"resent_by,omitempty" doc:"The run that sends, or has sent, them again."`
	CanSend  bool          `json:"can_send" doc:"Whether they can be sent again."`
	Risk     string        `json:"risk,omitempty" doc:"What sending them could harm. If set, that takes accept_stale."`
}

// RejectedRow is a row that was set aside.
type RejectedRow struct {
	Faults []RejectedCell     `json:"faults"`
	Row    map[string]*string `json:"row" doc:"Its columns before the mapping."`
}

// RejectedCell is one reason why a row was set aside.
type RejectedCell struct {
	Field  string `json:"field" doc:"Empty if the destination refused the row as a whole."`
	Raw    string `json:"raw"`
	Reason string `json:"reason"`
	Mapped bool   `json:"mapped,omitempty" doc:"The field is the destination's, and the row was read whole."`
}

// ReviewMapping matches a pipeline's columns to its destination's fields, and converts the first rows.
func (c *Client) ReviewMapping(ctx context.Context, r PipelinePreviewRequest) (MappingReview, error) {
	return post[MappingReview](ctx, c, "/pipeline/mapping", r)
}

// Rejection describes the rejected rows that Spile keeps of a run.
func (c *Client) Rejection(ctx context.Context, run int64) (Rejection, error) {
	return get[Rejection](ctx, c, runPath(run)+"/rejected", nil)
}

// DownloadRejected returns a run's rejected rows with their reasons, as csv or jsonl.
func (c *Client) DownloadRejected(ctx context.Context, run int64, format string) (io.ReadCloser, error) {
	reply, err := c.send(ctx, request{method: http.MethodGet, path: runPath(run) + "/rejected/file", query: values("format", format)})
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}

// DiscardRejected deletes a run's rejected rows.
func (c *Client) DiscardRejected(ctx context.Context, run int64) error {
	return c.do(ctx, http.MethodDelete, runPath(run)+"/rejected")
}
