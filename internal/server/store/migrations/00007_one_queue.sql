-- +goose Up
-- The queue keeps track of attempts, and of workers that have died.
ALTER TABLE versions DROP COLUMN lease;
ALTER TABLE versions DROP COLUMN attempts;
ALTER TABLE evaluations DROP COLUMN attempts;
ALTER TABLE evaluations RENAME COLUMN lease TO last_answered;
