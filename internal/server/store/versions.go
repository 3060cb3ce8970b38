package store

import (
	"cmp"
	"context"
	"encoding/json"
	"unicode/utf8"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
)

const versionColumns = `v.id, v.task_id, v.repo, v.commit_sha, v.path, v.tree, v.cases_total, v.direction, v.created, v.promoted,
	v.revision, v.overlay, v.awaits_answers, v.admission, v.epoch, v.about_commit, v.about_tree, v.site_runs`

func versionFields(v *model.Version) []any {
	return []any{
		&v.ID, &v.TaskID, &v.Repo, &v.Commit, &v.Path, &v.Tree, &v.CasesTotal, &v.Direction, asTime(&v.Created), asTime(&v.Promoted),
		&v.Sequence, &v.Overlay, &v.AwaitsAnswers, &v.Admission, &v.Epoch, &v.AboutCommit, &v.AboutTree, asJSON(&v.SiteRuns),
	}
}

// audienceOf is what keeps a version from being in two public tasks, or in two private ones of one owner.
func audienceOf(t model.Task) string {
	if t.Private {
		return t.OwnerID
	}
	return ""
}

// AddVersion returns ErrExists when a task with the same audience has the version.
func (q Queries) AddVersion(ctx context.Context, t model.Task, v model.Version, content model.Content) error {
	err := q.insert(ctx, `
		INSERT INTO versions (id, task_id, repo, repo_key, commit_sha, path, audience, tree, cases_total, direction, created, awaits_answers)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		v.ID, t.ID, v.Repo, gitsrc.SameRepo(v.Repo), v.Commit, v.Path, audienceOf(t), v.Tree, v.CasesTotal, string(v.Direction), v.Created, v.AwaitsAnswers)
	if err != nil {
		return err
	}
	return q.exec(ctx, `INSERT INTO version_contents (version_id, content) VALUES ($1, $2)`, v.ID, []byte(Pack(jsonval.Of(content))))
}

// Describe gives a version the README of another commit. Its images are fetched when they are first needed.
func (q Queries) Describe(ctx context.Context, id string, by model.Version, readme string) error {
	content, err := q.Content(ctx, id)
	if err != nil {
		return err
	}
	content.Readme = readme
	return cmp.Or(
		q.exec(ctx, `UPDATE versions SET about_commit = $2, about_tree = $3 WHERE id = $1`, id, by.Commit, by.Tree),
		q.exec(ctx, `UPDATE version_contents SET content = $2, questions = NULL WHERE version_id = $1`, id, []byte(Pack(jsonval.Of(content)))),
		q.exec(ctx, `DELETE FROM images WHERE version_id = $1`, id))
}

// Promote makes a version its task's default, whatever the clocks of other servers have said.
func (q Queries) Promote(ctx context.Context, id string) error {
	return q.exec(ctx, `UPDATE versions SET promoted = 1 + (SELECT MAX(promoted) FROM versions v WHERE v.task_id = versions.task_id) WHERE id = $1`, id)
}

// Rerank sets a version's direction, makes its rows stale, and voids what was being worked out for them.
func (q Queries) Rerank(ctx context.Context, v model.Version) error {
	if err := q.exec(ctx, `UPDATE versions SET direction = $2, epoch = epoch + 1 WHERE id = $1`, v.ID, string(v.Direction)); err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE board_rows SET stale = TRUE, revision = (SELECT revision FROM versions WHERE id = $1) WHERE version_id = $1`, v.ID)
}

// DeleteVersion removes a version with its runs.
func (q Queries) DeleteVersion(ctx context.Context, id string) error {
	return q.change(ctx, ErrNotFound, `DELETE FROM versions WHERE id = $1`, id)
}

// Entrants lists the ids of the accounts that have sent runs to a task, graded or only begun. A version's id narrows it to that.
func (q Queries) Entrants(ctx context.Context, taskID, versionID string) ([]string, error) {
	const versions = `(SELECT id FROM versions WHERE task_id = $1 AND $2 IN ('', id))`
	return all(ctx, q, column[string], `
		SELECT account_id FROM board_rows WHERE version_id IN `+versions+`
		UNION SELECT account_id FROM evaluations WHERE version_id IN `+versions+` AND (state <> 'answering' OR answered > 0)`, taskID, versionID)
}

// VersionsWithRows lists the ids of those of a task that have a row on their board.
func (q Queries) VersionsWithRows(ctx context.Context, taskID string) ([]string, error) {
	return all(ctx, q, column[string], `
		SELECT id FROM versions v WHERE task_id = $1 AND EXISTS (SELECT 1 FROM board_rows WHERE version_id = v.id AND `+onBoard+`)`, taskID)
}

// Candidate is a version with its task.
type Candidate struct {
	Task    model.Task
	Version model.Version
}

func candidateFields(c *Candidate) []any {
	return append(taskFields(&c.Task), versionFields(&c.Version)...)
}

// Candidates lists the versions of a folder that an account may see: its own private ones, its teams', and then
// the public ones. Within each, the newest comes first.
func (q Queries) Candidates(ctx context.Context, accountID, repo, path string) ([]Candidate, error) {
	return all(ctx, q, candidateFields, `
		SELECT `+taskColumns+`, `+versionColumns+` FROM `+tasksAndOwners+` JOIN versions v ON v.task_id = t.id
		WHERE `+visible+` AND v.repo_key = $2 AND v.path = $3
		ORDER BY t.private DESC, v.audience <> $1, v.created DESC`, accountID, gitsrc.SameRepo(repo), path)
}

// PrivateVersions lists those of private tasks whose repository's address starts so in lower case, oldest first.
func (q Queries) PrivateVersions(ctx context.Context, start string) ([]Candidate, error) {
	return all(ctx, q, candidateFields, `
		SELECT `+taskColumns+`, `+versionColumns+` FROM `+tasksAndOwners+` JOIN versions v ON v.task_id = t.id
		WHERE t.private AND SUBSTR(LOWER(v.repo_key), 1, $2) = LOWER($1) ORDER BY v.created`, start, utf8.RuneCountInString(start))
}

// Versions lists a task's versions, newest first.
func (q Queries) Versions(ctx context.Context, taskID string) (model.Versions, error) {
	return all(ctx, q, versionFields,
		`SELECT `+versionColumns+` FROM versions v WHERE task_id = $1 ORDER BY created DESC`, taskID)
}

// Version finds a version by its id.
func (q Queries) Version(ctx context.Context, id string) (model.Version, error) {
	return one(ctx, q, versionFields, `SELECT `+versionColumns+` FROM versions v WHERE id = $1`, id)
}

// Content returns what the server read of a version.
func (q Queries) Content(ctx context.Context, versionID string) (content model.Content, err error) {
	text, err := one(ctx, q, unpacked, `SELECT content FROM version_contents WHERE version_id = $1`, versionID)
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	return content, err
}
