-- +goose Up
-- A run or a transcript is published once it was sent to a public task, or someone has agreed to show it.
-- The others are for their sender and the task's own people, whatever becomes of the task.
ALTER TABLE runs ADD COLUMN published BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE runs SET published = TRUE WHERE row_id IN (
    SELECT r.id FROM board_rows r JOIN versions v ON v.id = r.version_id JOIN tasks t ON t.id = v.task_id
    WHERE NOT t.private AND NOT r.withheld
);
-- One that stayed private when its task went public is for its sender alone to publish.
ALTER TABLE runs ADD COLUMN left_private BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE runs SET left_private = TRUE WHERE row_id IN (SELECT id FROM board_rows WHERE withheld);
ALTER TABLE transcripts ADD COLUMN published BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE transcripts SET published = TRUE WHERE run_id IN (SELECT id FROM runs WHERE published);
-- Whether the run that it becomes is to be published. Of those that wait it is not known, so their senders decide.
ALTER TABLE evaluations ADD COLUMN published BOOLEAN NOT NULL DEFAULT FALSE;

-- An outdated run has its score from answers that have been replaced, and waits to be graded again.
ALTER TABLE runs ADD COLUMN outdated BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE runs SET outdated = TRUE WHERE id IN (
    SELECT e.id FROM evaluations e JOIN versions v ON v.id = e.version_id
    WHERE e.state IN ('queued', 'grading') OR e.state = 'graded' AND v.overlay <> '' AND v.admission <> 'admitted'
);
UPDATE board_rows SET stale = TRUE WHERE id IN (SELECT row_id FROM runs WHERE outdated);

-- Who hid a row: 'owner' or 'administrator'. It is not known of those that were hidden before.
ALTER TABLE board_rows ADD COLUMN hidden_by TEXT NOT NULL DEFAULT '';

-- A later commit with the same task, whose README and images are shown.
ALTER TABLE versions ADD COLUMN about_commit TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD COLUMN about_tree TEXT NOT NULL DEFAULT '';
