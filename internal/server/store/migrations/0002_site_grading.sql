-- +goose Up
-- The hash of the private files that lie over the task's folder, if there are any.
ALTER TABLE versions ADD COLUMN overlay TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD COLUMN admission TEXT NOT NULL DEFAULT '';
-- Counts overlays and admissions. A result from an earlier epoch is discarded.
ALTER TABLE versions ADD COLUMN epoch BIGINT NOT NULL DEFAULT 0;
ALTER TABLE version_contents ADD COLUMN overlay_files BYTEA;
ALTER TABLE version_contents ADD COLUMN findings TEXT NOT NULL DEFAULT '[]';

-- A run that the server grades. Once graded, it is in runs under the same id.
CREATE TABLE evaluations (
    id            TEXT PRIMARY KEY,
    version_id    TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    account_id    TEXT NOT NULL REFERENCES accounts (id),
    client_run_id TEXT NOT NULL,
    header        TEXT NOT NULL,
    state         TEXT NOT NULL,
    answered      INTEGER NOT NULL DEFAULT 0,
    bytes         BIGINT NOT NULL DEFAULT 0,
    -- When its last answer came, which is what the daily quota counts.
    charged       BIGINT NOT NULL DEFAULT 0,
    -- Until when it is left to the queue, or to the worker that keeps renewing this.
    lease         BIGINT NOT NULL DEFAULT 0,
    attempts      INTEGER NOT NULL DEFAULT 0,
    failure       TEXT NOT NULL DEFAULT '',
    created       BIGINT NOT NULL,
    UNIQUE (account_id, version_id, client_run_id)
);
CREATE INDEX evaluations_by_state ON evaluations (state, lease);
CREATE INDEX evaluations_by_version ON evaluations (version_id);

CREATE TABLE answers (
    evaluation_id TEXT NOT NULL REFERENCES evaluations (id) ON DELETE CASCADE,
    case_id       TEXT NOT NULL,
    digest        TEXT NOT NULL,
    answer        BYTEA NOT NULL,
    PRIMARY KEY (evaluation_id, case_id)
);

-- What tp serve was last started with, for the commands that are given only the database.
CREATE TABLE settings (
    name    TEXT PRIMARY KEY,
    setting TEXT NOT NULL
);
