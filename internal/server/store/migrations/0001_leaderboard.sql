-- Both engines run this text. Times are Unix microseconds, and ids are random text.
-- SQLite knows no BYTEA, but stores bytes unchanged in a column of any type.

-- +goose Up
CREATE TABLE accounts (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    name_key      TEXT NOT NULL UNIQUE,
    email         TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    admin         BOOLEAN NOT NULL,
    disabled      BOOLEAN NOT NULL,
    created       BIGINT NOT NULL
);

CREATE TABLE identities (
    provider   TEXT NOT NULL,
    subject    TEXT NOT NULL,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    PRIMARY KEY (provider, subject)
);

-- API tokens, sign-in cookies and set-up links, each by the hash of its secret.
CREATE TABLE secrets (
    hash       TEXT PRIMARY KEY,
    id         TEXT NOT NULL,
    kind       TEXT NOT NULL,
    account_id TEXT REFERENCES accounts (id),
    label      TEXT NOT NULL,
    created    BIGINT NOT NULL,
    expires    BIGINT
);
CREATE INDEX secrets_by_account ON secrets (account_id, kind);

CREATE TABLE tasks (
    id        TEXT PRIMARY KEY,
    owner_id  TEXT NOT NULL REFERENCES accounts (id),
    title     TEXT NOT NULL,
    summary   TEXT NOT NULL,
    tags      TEXT NOT NULL,
    search    TEXT NOT NULL,
    private   BOOLEAN NOT NULL,
    metric    TEXT NOT NULL,
    direction TEXT NOT NULL,
    created   BIGINT NOT NULL
);

CREATE TABLE versions (
    id          TEXT PRIMARY KEY,
    task_id     TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    repo        TEXT NOT NULL,
    repo_key    TEXT NOT NULL,
    commit_sha  TEXT NOT NULL,
    path        TEXT NOT NULL,
    -- Empty for a public task and the owner for a private one, so that a report finds one version.
    audience    TEXT NOT NULL,
    tree        TEXT NOT NULL,
    cases_total INTEGER NOT NULL,
    revision    BIGINT NOT NULL DEFAULT 0,
    created     BIGINT NOT NULL,
    UNIQUE (repo_key, path, commit_sha, audience)
);
CREATE INDEX versions_by_task ON versions (task_id, created);

CREATE TABLE version_contents (
    version_id TEXT PRIMARY KEY REFERENCES versions (id) ON DELETE CASCADE,
    content    BYTEA NOT NULL
);

-- Commits that the server has fetched, and the tree that a folder has in them.
CREATE TABLE fetched (
    repo_key   TEXT NOT NULL,
    commit_sha TEXT NOT NULL,
    path       TEXT NOT NULL,
    tree       TEXT NOT NULL,
    PRIMARY KEY (repo_key, commit_sha, path)
);

CREATE TABLE board_rows (
    id         TEXT PRIMARY KEY,
    version_id TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    graded_by  TEXT NOT NULL,
    name       TEXT NOT NULL,
    repo       TEXT NOT NULL,
    commit_sha TEXT NOT NULL,
    path       TEXT NOT NULL,
    code       TEXT NOT NULL,
    -- The next four follow from the row's runs; they are kept so that a board reads no runs.
    shown      TEXT NOT NULL,
    score      DOUBLE PRECISION,
    runs       INTEGER NOT NULL,
    sent       INTEGER NOT NULL,
    hidden     BOOLEAN NOT NULL,
    withdrawn  BOOLEAN NOT NULL,
    -- The version's revision when the row last changed.
    revision   BIGINT NOT NULL
);
CREATE INDEX board_rows_by_version ON board_rows (version_id, revision);

CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    identity   TEXT NOT NULL UNIQUE,
    row_id     TEXT NOT NULL REFERENCES board_rows (id) ON DELETE CASCADE,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    facts      TEXT NOT NULL,
    created    BIGINT NOT NULL
);
CREATE INDEX runs_by_row ON runs (row_id);
CREATE INDEX runs_by_account ON runs (account_id, created);

CREATE TABLE reports (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    report BYTEA NOT NULL
);
