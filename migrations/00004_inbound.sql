-- +goose Up
-- Each process renews its own rows, and one that has not been renewed counts for nothing.
CREATE TABLE registrations (
    connection_id bigint NOT NULL REFERENCES connections ON DELETE CASCADE,
    instance      text NOT NULL,
    process       text NOT NULL,
    generation    bigint NOT NULL,
    problem       text NOT NULL,
    since         timestamptz NOT NULL,
    expires_at    timestamptz NOT NULL,
    PRIMARY KEY (connection_id, instance)
);

-- A pipeline that SAP notified while it could not run. It runs once it can.
CREATE TABLE notifications (
    pipeline_id uuid PRIMARY KEY REFERENCES pipelines ON DELETE CASCADE
);
