-- +goose Up
-- The progress of a run on someone's machine. The report that is submitted later takes its id.
CREATE TABLE live_runs (
    id            TEXT PRIMARY KEY,
    account_id    TEXT NOT NULL REFERENCES accounts (id),
    client_run_id TEXT NOT NULL,
    progress      TEXT NOT NULL,
    -- Counts the changes to progress, so that none is made on top of an outdated reading.
    revision      BIGINT NOT NULL DEFAULT 0,
    context       TEXT NOT NULL DEFAULT '{}',
    published     BOOLEAN NOT NULL DEFAULT FALSE,
    -- The run that its report became.
    run_id        TEXT NOT NULL DEFAULT '',
    heard         BIGINT NOT NULL,
    created       BIGINT NOT NULL,
    UNIQUE (account_id, client_run_id)
);
CREATE INDEX published_live_runs ON live_runs (client_run_id) WHERE published;

CREATE TABLE live_cases (
    live_run_id TEXT NOT NULL REFERENCES live_runs (id) ON DELETE CASCADE,
    ordinal     INTEGER NOT NULL,
    is_error    BOOLEAN NOT NULL,
    score       DOUBLE PRECISION,
    seconds     DOUBLE PRECISION NOT NULL,
    cost_usd    DOUBLE PRECISION,
    ended       BIGINT NOT NULL,
    PRIMARY KEY (live_run_id, ordinal)
);

-- A personal evaluation is its sender's alone. Its result waits in report, and not in runs, until it is published.
ALTER TABLE evaluations ADD COLUMN personal BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE evaluations ADD COLUMN report BYTEA;
ALTER TABLE evaluations ADD COLUMN context TEXT NOT NULL DEFAULT '{}';
CREATE INDEX evaluations_by_client ON evaluations (account_id, client_run_id);
-- The highest ordinal that has been handed out.
ALTER TABLE evaluations ADD COLUMN claimed INTEGER NOT NULL DEFAULT 0;

-- The cases that have been handed out, and not answered.
CREATE TABLE leases (
    evaluation_id TEXT NOT NULL REFERENCES evaluations (id) ON DELETE CASCADE,
    case_id       TEXT NOT NULL,
    ordinal       INTEGER NOT NULL,
    generation    INTEGER NOT NULL,
    began         BIGINT NOT NULL,
    PRIMARY KEY (evaluation_id, case_id)
);

-- A version's inputs, which are fetched when a case of it is first handed out.
CREATE TABLE inputs (
    version_id TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    case_id    TEXT NOT NULL,
    files      BYTEA NOT NULL,
    PRIMARY KEY (version_id, case_id)
);
