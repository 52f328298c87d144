-- +goose Up

-- A call to a system under way. Unlike a lock, the row outlives a restart of Postgres and the death of its holder.
CREATE TABLE places (
    key        text COLLATE "C" NOT NULL,
    number     integer NOT NULL,
    holder     text NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (key, number)
) WITH (fillfactor = 50);

-- What all processes of the installation must have in common, each known by a mark.
CREATE TABLE shared_marks (
    name text PRIMARY KEY,
    mark text NOT NULL
);

-- One row, which names the transaction that wrote it. Restoring a dump writes it in another.
CREATE TABLE origin (written_by xid NOT NULL);
INSERT INTO origin VALUES (pg_current_xact_id()::xid);
