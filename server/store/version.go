package store

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

// Version history is kept by the pipeline's identity, so a new pipeline of an old name starts afresh.
const ownVersions = ` FROM pipeline_versions v WHERE pipeline_id = (SELECT id FROM pipelines WHERE name = $1) `

// StoredVersion is a version of a pipeline, with the settings that it replaced.
type StoredVersion struct {
	api.PipelineVersion
	// Replaced is nil for the oldest.
	Replaced *api.PipelineSpec
}

// KeepVersion adds a pipeline's present settings to its versions. Call it in the transaction that saved them.
func (s *Store) KeepVersion(ctx context.Context, name, savedBy string) error {
	_, err := s.db.Exec(ctx, `INSERT INTO pipeline_versions SELECT id, revision, spec, $2, updated_at FROM pipelines WHERE name = $1`, name, storable(savedBy))
	return err
}

// PipelineVersions lists a pipeline's versions, the newest first.
func (s *Store) PipelineVersions(ctx context.Context, name string, paging api.Paging) (api.Page[StoredVersion], error) {
	before, err := parseIDCursor(paging.Cursor, math.MaxInt64)
	if err != nil {
		return api.Page[StoredVersion]{}, err
	}
	items, err := list(ctx, s.db, func(row pgx.Row) (v StoredVersion, err error) {
		err = row.Scan(&v.Revision, &v.SavedBy, &v.SavedAt, &v.Spec, &v.Replaced)
		return v, err
	}, `SELECT revision, saved_by, saved_at, spec, lead(spec) OVER (ORDER BY revision DESC)`+ownVersions+`AND revision < $2 ORDER BY revision DESC LIMIT $3`,
		storable(name), before, paging.Size()+1)
	return pageOf(items, paging, func(v StoredVersion) string { return idCursor(v.Revision) }), err
}

// PipelineVersion returns a pipeline's settings as of a revision.
func (s *Store) PipelineVersion(ctx context.Context, name string, revision int64) (api.PipelineSpec, error) {
	spec, err := scanValue[api.PipelineSpec](s.db.QueryRow(ctx, `SELECT spec`+ownVersions+`AND revision = $2`, storable(name), revision))
	return spec, orMissing(err, "version", revision)
}
