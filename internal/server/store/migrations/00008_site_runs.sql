-- +goose Up
ALTER TABLE versions ADD COLUMN site_runs TEXT NOT NULL DEFAULT 'null';

-- Money is in billionths of a dollar. An account's balance is its credit, less what its evaluations have reserved.
ALTER TABLE accounts ADD COLUMN credit BIGINT NOT NULL DEFAULT 0;
ALTER TABLE evaluations ADD COLUMN reserved BIGINT NOT NULL DEFAULT 0;
ALTER TABLE evaluations ADD COLUMN spent BIGINT NOT NULL DEFAULT 0;

-- As board_rows.graded_by.
ALTER TABLE evaluations ADD COLUMN kind TEXT NOT NULL DEFAULT 'site';
-- When it was last picked for the final.
ALTER TABLE evaluations ADD COLUMN chosen BIGINT NOT NULL DEFAULT 0;
-- The results of its public cases.
ALTER TABLE evaluations ADD COLUMN practice BYTEA;
