package store

import (
	"context"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
)

const (
	rowColumns = `r.id, r.account_id, a.name, r.graded_by, r.name, r.repo, r.commit_sha, r.path, r.code,
		r.shown, r.runs, r.sent, r.hidden, r.withdrawn`
	rowsAndAccounts = `board_rows r JOIN accounts a ON a.id = r.account_id`
)

func rowFields(r *rank.Row) []any {
	return []any{
		&r.ID, &r.AccountID, &r.Account, &r.GradedBy, &r.Name, &r.Repo, &r.Commit, &r.Path, &r.Code,
		asJSON(&r.Shown), &r.Runs, &r.Sent, &r.Hidden, &r.Withdrawn,
	}
}

// NextSequence begins a change to a board. It locks the version until the transaction ends,
// so changes to one board happen one after another, in the order of their sequence numbers.
func (q Queries) NextSequence(ctx context.Context, versionID string) (int64, error) {
	return one(ctx, q, column[int64], `UPDATE versions SET revision = revision + 1 WHERE id = $1 RETURNING revision`, versionID)
}

// SaveRow adds a row, or updates what follows from its runs. New runs bring a withdrawn row back.
func (q Queries) SaveRow(ctx context.Context, versionID string, sequence int64, r rank.Row) error {
	score := r.Shown.Score
	if r.Shown.Unranked != "" {
		score = nil
	}
	return q.exec(ctx, `
		INSERT INTO board_rows (id, version_id, account_id, graded_by, name, repo, commit_sha, path, code,
			shown, score, runs, sent, hidden, withdrawn, revision)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, FALSE, $14, $15)
		ON CONFLICT (id) DO UPDATE SET shown = excluded.shown, score = excluded.score, runs = excluded.runs,
			sent = excluded.sent, withdrawn = excluded.withdrawn, revision = excluded.revision`,
		r.ID, versionID, r.AccountID, r.GradedBy, r.Name, r.Repo, r.Commit, r.Path, r.Code,
		string(jsonval.Of(r.Shown)), score, r.Runs, r.Sent, r.Withdrawn, sequence)
}

// SetHidden hides a row from its board, or shows it again.
func (q Queries) SetHidden(ctx context.Context, rowID string, sequence int64, hidden bool) error {
	return q.exec(ctx, `UPDATE board_rows SET hidden = $3, revision = $2 WHERE id = $1`, rowID, sequence, hidden)
}

// SetWithdrawn takes a row off its board, or puts it back.
func (q Queries) SetWithdrawn(ctx context.Context, rowID string, sequence int64, withdrawn bool) error {
	return q.exec(ctx, `UPDATE board_rows SET withdrawn = $3, revision = $2 WHERE id = $1`, rowID, sequence, withdrawn)
}

// RowsSince lists the rows of a version that changed after a sequence number.
func (q Queries) RowsSince(ctx context.Context, versionID string, sequence int64) ([]rank.Row, error) {
	return all(ctx, q, rowFields,
		`SELECT `+rowColumns+` FROM `+rowsAndAccounts+` WHERE r.version_id = $1 AND r.revision > $2`, versionID, sequence)
}

// Entry finds a row, with its task and version.
func (q Queries) Entry(ctx context.Context, rowID string) (model.Entry, error) {
	return one(ctx, q, func(e *model.Entry) []any {
		return slices.Concat(rowFields(&e.Row), taskFields(&e.Task), versionFields(&e.Version))
	}, `
		SELECT `+rowColumns+`, `+taskColumns+`, `+versionColumns+` FROM `+rowsAndAccounts+`
		JOIN versions v ON v.id = r.version_id JOIN tasks t ON t.id = v.task_id JOIN accounts o ON o.id = t.owner_id
		WHERE r.id = $1`, rowID)
}

// AddRun stores a run in a row that exists.
func (q Queries) AddRun(ctx context.Context, row rank.Row, identity string, run rank.Submission, report Packed) error {
	err := q.insert(ctx, `INSERT INTO runs (id, identity, row_id, account_id, facts, created) VALUES ($1, $2, $3, $4, $5, $6)`,
		run.ID, identity, row.ID, row.AccountID, string(jsonval.Of(run)), run.Submitted)
	if err != nil {
		return err
	}
	return q.exec(ctx, `INSERT INTO reports (run_id, report) VALUES ($1, $2)`, run.ID, []byte(report))
}

func runFields(s *model.ListedRun) []any { return []any{asJSON(&s.Submission), &s.RowID} }

// RunWithIdentity finds the run that a submission repeats.
func (q Queries) RunWithIdentity(ctx context.Context, identity string) (model.ListedRun, error) {
	return one(ctx, q, runFields, `SELECT facts, row_id FROM runs WHERE identity = $1`, identity)
}

// RunsOfRow lists a row's runs, in no order.
func (q Queries) RunsOfRow(ctx context.Context, rowID string) ([]rank.Submission, error) {
	return all(ctx, q, func(run *rank.Submission) []any { return []any{asJSON(run)} }, `SELECT facts FROM runs WHERE row_id = $1`, rowID)
}

// Run finds a run, and the row that it is in.
func (q Queries) Run(ctx context.Context, id string) (model.ListedRun, error) {
	return one(ctx, q, runFields, `SELECT facts, row_id FROM runs WHERE id = $1`, id)
}

// Report returns a run's report.json.
func (q Queries) Report(ctx context.Context, runID string) ([]byte, error) {
	return one(ctx, q, unpacked, `SELECT report FROM reports WHERE run_id = $1`, runID)
}

// RunsOfAccount lists the runs of an account that a viewer may see, newest first.
func (q Queries) RunsOfAccount(ctx context.Context, accountID, viewerID string, w model.Window) ([]model.ListedRun, error) {
	return all(ctx, q, func(s *model.ListedRun) []any {
		return []any{asJSON(&s.Submission), &s.RowID, &s.Solution, &s.GradedBy, &s.TaskID, &s.TaskTitle}
	}, `
		SELECT u.facts, r.id, r.name, r.graded_by, t.id, t.title FROM runs u
		JOIN board_rows r ON r.id = u.row_id JOIN versions v ON v.id = r.version_id JOIN tasks t ON t.id = v.task_id
		WHERE u.account_id = $1 AND (NOT t.private OR t.owner_id = $2) AND (NOT r.withdrawn OR r.account_id = $2)
		ORDER BY u.created DESC LIMIT $3 OFFSET $4`, accountID, viewerID, w.Limit, w.Offset)
}
