-- +goose Up

-- The connections that a spec names, in order. A NUL, which jsonb refuses, is in none of their names.
CREATE FUNCTION spec_connections(spec json) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(
    SELECT DISTINCT name COLLATE "C"
    FROM jsonb_array_elements_text(jsonb_path_query_array(replace(spec::text, '\u0000', '\u0020')::jsonb, '$.*.connection')) name
    ORDER BY 1);

-- Lists are narrowed to a person's connections by these columns, so that no spec need be read.
ALTER TABLE pipelines ADD COLUMN connections text[] COLLATE "C" GENERATED ALWAYS AS (spec_connections(spec)) STORED;
-- A new run copies its pipeline's.
ALTER TABLE runs ADD COLUMN connections text[] COLLATE "C" GENERATED ALWAYS AS (spec_connections(spec)) STORED;
ALTER TABLE runs ALTER connections DROP EXPRESSION;
-- No other index has the order of id + 0, so a query that asks for it cannot be planned as a walk past other people's runs.
CREATE INDEX runs_by_connections ON runs (connections, status, (id + 0)) INCLUDE (id);

-- A day has one sum for each set of connections, and one of all runs, whose set is empty.
ALTER TABLE run_days ADD COLUMN connections text[] COLLATE "C" NOT NULL DEFAULT '{}', DROP CONSTRAINT run_days_pkey, ADD PRIMARY KEY (day, connections);
INSERT INTO run_days
SELECT (ended_at AT TIME ZONE 'UTC')::date,
    coalesce(sum((replace(receipt::text, '\u0000', '\u0020')::json->>'written')::bigint) FILTER (WHERE status = 'succeeded' OR committed), 0),
    count(*) FILTER (WHERE status = 'succeeded'), count(*) FILTER (WHERE status = 'failed'), connections
FROM runs WHERE ended_at > now() - interval '15 days' AND options->>'dry_run' IS NULL AND connections <> '{}'
GROUP BY 1, connections;

ANALYZE pipelines, runs;
