package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
)

const (
	taskColumns    = `t.id, t.title, t.summary, t.tags, t.owner_id, o.name, t.private, t.metric, t.direction, t.created`
	versionColumns = `v.id, v.task_id, v.repo, v.commit_sha, v.path, v.tree, v.cases_total, v.created,
		v.revision, v.overlay, v.admission, v.epoch`
	tasksAndOwners = `tasks t JOIN accounts o ON o.id = t.owner_id`
)

func taskFields(t *model.Task) []any {
	return []any{
		&t.ID, &t.Title, &t.Summary, asJSON(&t.Tags), &t.OwnerID, &t.Owner, &t.Private, &t.Metric,
		&t.Direction, asTime(&t.Created),
	}
}

func versionFields(v *model.Version) []any {
	return []any{
		&v.ID, &v.TaskID, &v.Repo, &v.Commit, &v.Path, &v.Tree, &v.CasesTotal, asTime(&v.Created), &v.Sequence, &v.Overlay,
		&v.Admission, &v.Epoch,
	}
}

// AddTask returns ErrExists when the id is taken.
func (q Queries) AddTask(ctx context.Context, t model.Task) error {
	search := strings.ToLower(strings.Join(append([]string{t.ID, t.Title, t.Summary}, t.Tags...), " "))
	return q.insert(ctx, `
		INSERT INTO tasks (id, owner_id, title, summary, tags, search, private, metric, direction, created)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		t.ID, t.OwnerID, t.Title, t.Summary, string(jsonval.Of(append([]string{}, t.Tags...))), search,
		t.Private, t.Metric, string(t.Direction), t.Created)
}

// Task finds a task, whoever may see it.
func (q Queries) Task(ctx context.Context, id string) (model.Task, error) {
	return one(ctx, q, taskFields, `SELECT `+taskColumns+` FROM `+tasksAndOwners+` WHERE t.id = $1`, id)
}

// TaskFilter narrows the tasks that a viewer may see.
type TaskFilter struct {
	ViewerID, Search, Tag string
}

// Tasks lists tasks, newest first. The best score is of those graded on site, where there are any.
func (q Queries) Tasks(ctx context.Context, filter TaskFilter, w model.Window) ([]model.Listed, error) {
	anywhere := func(parts ...string) string {
		for i, part := range parts {
			parts[i] = strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`).Replace(part)
		}
		return "%" + strings.Join(parts, "%") + "%"
	}
	tag := ""
	if filter.Tag != "" {
		tag = string(jsonval.Of(strings.ToLower(filter.Tag)))
	}
	return all(ctx, q, func(l *model.Listed) []any {
		return slices.Concat(taskFields(&l.Task), versionFields(&l.Latest), []any{&l.Best, &l.Runs})
	}, `
		SELECT `+taskColumns+`, `+versionColumns+`,
			(SELECT CASE t.direction WHEN 'asc' THEN MIN(score) ELSE MAX(score) END
			 FROM board_rows WHERE version_id = v.id AND NOT hidden AND NOT withdrawn
			 GROUP BY graded_by ORDER BY graded_by DESC LIMIT 1),
			(SELECT COALESCE(SUM(sent), 0) FROM board_rows WHERE version_id = v.id AND NOT hidden AND NOT withdrawn)
		FROM `+tasksAndOwners+`
		JOIN versions v ON v.id = (SELECT id FROM versions WHERE task_id = t.id ORDER BY created DESC LIMIT 1)
		WHERE (NOT t.private OR t.owner_id = $1) AND t.search LIKE $2 ESCAPE '!' AND t.tags LIKE $3 ESCAPE '!'
		ORDER BY t.created DESC, t.id LIMIT $4 OFFSET $5`,
		filter.ViewerID, anywhere(strings.Fields(strings.ToLower(filter.Search))...), anywhere(tag), w.Limit, w.Offset)
}

// TransferTask returns ErrExists when the new owner has one of its versions in a private task already.
func (q Queries) TransferTask(ctx context.Context, t model.Task, ownerID string) error {
	clash, err := one(ctx, q, column[bool], `
		SELECT EXISTS (SELECT 1 FROM versions v JOIN versions w USING (repo_key, path, commit_sha)
			WHERE v.task_id = $1 AND w.task_id <> $1 AND v.audience <> '' AND w.audience = $2)`, t.ID, ownerID)
	if err != nil {
		return err
	}
	if clash {
		return ErrExists
	}
	if err := q.exec(ctx, `UPDATE versions SET audience = $2 WHERE task_id = $1 AND audience <> ''`, t.ID, ownerID); err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE tasks SET owner_id = $2 WHERE id = $1`, t.ID, ownerID)
}

// DeleteTask removes a task with its versions and runs.
func (q Queries) DeleteTask(ctx context.Context, id string) error {
	return q.change(ctx, ErrNotFound, `DELETE FROM tasks WHERE id = $1`, id)
}

// AddVersion returns ErrExists when a task with the same audience has the version.
func (q Queries) AddVersion(ctx context.Context, t model.Task, v model.Version, content model.Content) error {
	audience := ""
	if t.Private {
		audience = t.OwnerID
	}
	err := q.insert(ctx, `
		INSERT INTO versions (id, task_id, repo, repo_key, commit_sha, path, audience, tree, cases_total, created)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		v.ID, t.ID, v.Repo, gitsrc.SameRepo(v.Repo), v.Commit, v.Path, audience, v.Tree, v.CasesTotal, v.Created)
	if err != nil {
		return err
	}
	return q.exec(ctx, `INSERT INTO version_contents (version_id, content) VALUES ($1, $2)`, v.ID,
		[]byte(Pack(jsonval.Of(content))))
}

// Versions lists a task's versions, newest first.
func (q Queries) Versions(ctx context.Context, taskID string) ([]model.Version, error) {
	return all(ctx, q, versionFields,
		`SELECT `+versionColumns+` FROM versions v WHERE task_id = $1 ORDER BY created DESC`, taskID)
}

// Version finds a version by its id.
func (q Queries) Version(ctx context.Context, id string) (model.Version, error) {
	return one(ctx, q, versionFields, `SELECT `+versionColumns+` FROM versions v WHERE id = $1`, id)
}

// Candidate is a version with its task.
type Candidate struct {
	Task    model.Task
	Version model.Version
}

// Candidates lists the versions of a folder that an account may submit to: its own private ones
// first, and then the newest.
func (q Queries) Candidates(ctx context.Context, accountID, repo, path string) ([]Candidate, error) {
	return all(ctx, q, func(c *Candidate) []any { return append(taskFields(&c.Task), versionFields(&c.Version)...) }, `
		SELECT `+taskColumns+`, `+versionColumns+` FROM `+tasksAndOwners+` JOIN versions v ON v.task_id = t.id
		WHERE v.repo_key = $1 AND v.path = $2 AND v.audience IN ('', $3)
		ORDER BY t.private DESC, v.created DESC`, gitsrc.SameRepo(repo), path, accountID)
}

// Content returns what the server read of a version.
func (q Queries) Content(ctx context.Context, versionID string) (content model.Content, err error) {
	text, err := one(ctx, q, unpacked, `SELECT content FROM version_contents WHERE version_id = $1`, versionID)
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	return content, err
}

// FetchedTree returns the tree that a folder had when its commit was fetched.
func (q Queries) FetchedTree(ctx context.Context, repo, commit, path string) (string, error) {
	return one(ctx, q, column[string], `SELECT tree FROM fetched WHERE repo_key = $1 AND commit_sha = $2 AND path = $3`,
		gitsrc.SameRepo(repo), commit, path)
}

// RememberFetched records that a commit could be fetched.
func (q Queries) RememberFetched(ctx context.Context, repo, commit, path, tree string) error {
	return q.exec(ctx, `INSERT INTO fetched (repo_key, commit_sha, path, tree) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		gitsrc.SameRepo(repo), commit, path, tree)
}
