package api

import (
	"context"
	"time"
)

// PipelineVersion is a pipeline's settings as they were once saved.
type PipelineVersion struct {
	Revision    int64         `json:"revision"`
	SavedBy     string        `json:"saved_by" doc:"Empty if that is not known."`
	SavedAt     time.Time     `json:"saved_at"`
	Spec        *PipelineSpec `json:"spec,omitempty" doc:"Absent if it uses a connection on which the caller is no operator."`
	Differences []Difference  `json:"differences,omitempty" doc:"From the version before, or from nothing for the oldest."`
}

// Restoration saves an earlier version of a pipeline as its newest.
type Restoration struct {
	Version  int64 `json:"version" minimum:"1" doc:"The revision to bring back."`
	Revision int64 `json:"revision" minimum:"1" doc:"The pipeline's present revision."`
}

// Conflict is what others have saved since the revision on which a refused change was based.
type Conflict struct {
	Revision int64  `json:"revision" doc:"The present one. A change that names it replaces theirs."`
	Edits    []Edit `json:"edits" doc:"The newest first, and at most 20."`
}

// Edit is one saving of a connection or pipeline.
type Edit struct {
	By          string       `json:"by"`
	At          time.Time    `json:"at"`
	Differences []Difference `json:"differences,omitempty"`
}

// PipelineVersions lists a pipeline's versions, the newest first.
func (c *Client) PipelineVersions(ctx context.Context, name string, paging Paging) (Page[PipelineVersion], error) {
	return get[Page[PipelineVersion]](ctx, c, pipelinePath(name)+"/versions", paging.values())
}

// RestorePipeline saves an earlier version of a pipeline as its newest.
func (c *Client) RestorePipeline(ctx context.Context, name string, r Restoration) (Pipeline, error) {
	return post[Pipeline](ctx, c, pipelinePath(name)+"/restore", r)
}

// Summary says who made the edit, and when.
func (e Edit) Summary() string {
	return e.By + " at " + e.At.UTC().Format("2006-01-02 15:04:05 UTC")
}
