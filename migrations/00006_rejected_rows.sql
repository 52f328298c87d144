-- Rejected rows of dry runs, and of destinations that cannot keep them.

-- +goose Up
CREATE TABLE rejections (
    run_id      bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    pipeline_id uuid NOT NULL REFERENCES pipelines ON DELETE CASCADE,
    -- The run that began the load, as destinations know it. A later one may finish it, and get the rows.
    writer      text NOT NULL,
    schema      json NOT NULL,
    resent_by   bigint
);
CREATE INDEX rejections_by_pipeline ON rejections (pipeline_id);

-- Pieces of JSON Lines. Only those that the run's receipt counts were committed.
CREATE TABLE rejected_rows (
    run_id bigint NOT NULL REFERENCES rejections ON DELETE CASCADE ON UPDATE CASCADE,
    -- The number of the run's rejected rows that come before this piece.
    before bigint NOT NULL,
    rows   integer NOT NULL,
    lines  bytea NOT NULL,
    PRIMARY KEY (run_id, before)
);
