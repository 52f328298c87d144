-- +goose Up

-- The writer signs each entry together with the newest link that it saw: the anchor.
ALTER TABLE audit ADD COLUMN anchor bigint NOT NULL DEFAULT 0, ADD COLUMN signature bytea;
ALTER TABLE audit ADD CONSTRAINT audit_is_signed CHECK (signature IS NOT NULL) NOT VALID;

-- Entries join the chain once they have committed, so writers never wait for each other.
CREATE TABLE audit_chain (
    position bigint PRIMARY KEY,
    entry_id bigint NOT NULL UNIQUE,
    hash     bytea NOT NULL
);
CREATE TABLE audit_unsealed (entry_id bigint PRIMARY KEY);
INSERT INTO audit_unsealed SELECT id FROM audit;

-- +goose StatementBegin
CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'the audit log is append-only: % on % is refused', TG_OP, TG_TABLE_NAME USING ERRCODE = 'insufficient_privilege';
END $$;
-- +goose StatementEnd
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit EXECUTE FUNCTION refuse_audit_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_chain EXECUTE FUNCTION refuse_audit_change();
ALTER TABLE audit ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE audit_chain ENABLE ALWAYS TRIGGER append_only;

-- An actor or a subject can be longer than an index allows.
CREATE INDEX audit_by_time ON audit (at, id);
CREATE INDEX audit_by_actor ON audit (left(actor, 200), at, id);
CREATE INDEX audit_by_subject ON audit (left(subject, 200), at, id);
CREATE INDEX audit_by_action ON audit (action, at, id);
CREATE INDEX audit_by_family ON audit (split_part(action, '.', 1), at, id);
CREATE INDEX audit_saves ON audit (action, subject, id) WHERE action IN ('pipeline.save', 'connection.save');

-- +goose StatementBegin
DO $$
BEGIN
    CREATE INDEX audit_by_trigram ON audit USING gin ((actor || ' ' || action || ' ' || subject || ' ' || details::text) gin_trgm_ops);
EXCEPTION WHEN undefined_object THEN
    RAISE NOTICE 'audit search runs without pg_trgm: %', SQLERRM;
END $$;
-- +goose StatementEnd

CREATE TABLE pipeline_versions (
    pipeline_id uuid NOT NULL REFERENCES pipelines ON DELETE CASCADE,
    revision    bigint NOT NULL,
    spec        json NOT NULL,
    saved_by    text NOT NULL,
    saved_at    timestamptz NOT NULL,
    PRIMARY KEY (pipeline_id, revision)
);
INSERT INTO pipeline_versions
SELECT id, revision, spec,
    coalesce((SELECT actor FROM audit WHERE action = 'pipeline.save' AND subject = p.name COLLATE "default" ORDER BY id DESC LIMIT 1), ''), updated_at
FROM pipelines p;
