-- +goose Up

ALTER TABLE connections ADD COLUMN masking text[];

-- The secret from which hash keys are derived, sealed under the master key that is in use.
CREATE TABLE master_key (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    hashing  bytea NOT NULL
);
