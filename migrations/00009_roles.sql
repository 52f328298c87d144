-- +goose Up

-- The tokens and sessions that exist are admins'. A new one must say what it is.
ALTER TABLE tokens ADD access jsonb NOT NULL DEFAULT '{"role": "admin"}';
ALTER TABLE tokens ALTER access DROP DEFAULT;

-- A session that was opened with a token has that token's access, whatever its own says.
ALTER TABLE sessions ADD access jsonb NOT NULL DEFAULT '{"role": "admin"}';
ALTER TABLE sessions ALTER access DROP DEFAULT;
-- The groups of a person whom the identity provider signed in. The server's settings give them roles.
ALTER TABLE sessions ADD groups text[];

CREATE OR REPLACE VIEW usable_tokens AS
SELECT id, name, hash, access FROM tokens WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now());
