-- +goose Up
-- Each process renews its own row, and removes it when it stops in good order.
CREATE TABLE processes (
    instance   text PRIMARY KEY,
    -- As in runs.worker. A container that restarts has the same name again.
    name       text NOT NULL,
    role       text NOT NULL,
    version    text NOT NULL,
    slots      integer NOT NULL,
    url        text NOT NULL,
    started_at timestamptz NOT NULL,
    seen_at    timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);

-- The one process whose scrape holds the figures from the database.
CREATE TABLE metrics_reporter (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    instance   text NOT NULL,
    scraped_at timestamptz NOT NULL
);

-- Counters that outlive the runs, so that a scrape never reads those.
CREATE TABLE pipeline_totals (
    pipeline_id  uuid PRIMARY KEY REFERENCES pipelines ON DELETE CASCADE,
    succeeded    bigint NOT NULL DEFAULT 0,
    failed       bigint NOT NULL DEFAULT 0,
    cancelled    bigint NOT NULL DEFAULT 0,
    read         bigint NOT NULL DEFAULT 0,
    written      bigint NOT NULL DEFAULT 0,
    rejected     bigint NOT NULL DEFAULT 0,
    last_success bigint
);
INSERT INTO pipeline_totals (pipeline_id, last_success)
SELECT pipeline_id, max(id) FROM runs
WHERE status = 'succeeded' AND options->>'dry_run' IS NULL AND options->>'resend' IS NULL GROUP BY pipeline_id;

-- Files are removed only for a pipeline known to be deleted: one that is merely absent may predate a restore.
CREATE TABLE deleted_pipelines (
    id         uuid PRIMARY KEY,
    deleted_at timestamptz NOT NULL DEFAULT now()
);

-- A later run had loaded rows, and retention has deleted it.
ALTER TABLE rejections ADD COLUMN overtaken boolean NOT NULL DEFAULT false;

CREATE TABLE alert_episodes (
    key      text COLLATE "C" PRIMARY KEY,
    episode  json NOT NULL
);

CREATE TABLE alert_channels (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name     text COLLATE "C" NOT NULL UNIQUE,
    kind     text NOT NULL,
    address  text NOT NULL,
    settings json NOT NULL,
    secrets  bytea,
    -- No message goes before this: one is under way, one has just gone, or one has failed.
    next_at  timestamptz,
    sent_at  timestamptz,
    -- Messages that followed each other closely, and attempts that failed in a row.
    streak   integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    problem  text NOT NULL DEFAULT ''
);

CREATE TABLE alert_outbox (
    channel_id bigint NOT NULL REFERENCES alert_channels ON DELETE CASCADE,
    id         bigint GENERATED ALWAYS AS IDENTITY,
    alert      json NOT NULL,
    -- Set at the first attempt, so that each later one sends the same message.
    message    text,
    queued_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (channel_id, id)
);
