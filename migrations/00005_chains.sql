-- +goose Up
ALTER TABLE runs
    -- How far the steps before and after the load have come.
    ADD COLUMN agenda    json NOT NULL DEFAULT '{}',
    -- What the run waits for without a worker.
    ADD COLUMN waiting   text NOT NULL DEFAULT '',
    -- The load is over, and only the steps after it remain.
    ADD COLUMN committed boolean NOT NULL DEFAULT false;

-- What became of a request to start a chain or raise an event, so that its repeat does not act again.
CREATE TABLE request_journals (
    key         text COLLATE "C" PRIMARY KEY,
    entry       bytea NOT NULL,
    recorded_at timestamptz NOT NULL DEFAULT now()
);
