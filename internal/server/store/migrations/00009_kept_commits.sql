-- +goose Up
-- The files of an entry's commit, as a packed tar archive. Its repository may have lost them by the time of the final.
CREATE TABLE kept_commits (
    version_id TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    commit_sha TEXT NOT NULL,
    files      BYTEA NOT NULL,
    PRIMARY KEY (version_id, account_id, commit_sha)
);
