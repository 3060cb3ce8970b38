package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/klauspost/compress/zstd"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

const (
	rowColumns = `r.id, r.account_id, a.name, r.graded_by, r.name, r.repo, r.commit_sha, r.path, r.code,
		r.shown, r.runs, r.sent, r.hidden, r.hidden_by, r.withdrawn, r.withheld, r.stale`
	onBoard         = `NOT hidden AND NOT withdrawn AND NOT withheld`
	rowsAndAccounts = `board_rows r JOIN accounts a ON a.id = r.account_id`
)

func rowFields(r *rank.Row) []any {
	return []any{
		&r.ID, &r.AccountID, &r.Account, &r.Kind, &r.Name, &r.Repo, &r.Commit, &r.Path, &r.Code,
		asJSON(&r.Shown), &r.Runs, &r.Sent, &r.Hidden, &r.HiddenBy, &r.Withdrawn, &r.Withheld, &r.Stale,
	}
}

// NextSequence begins a change to a board. It locks the version until the transaction ends,
// so changes to one board happen one after another, in the order of their sequence numbers.
func (q Queries) NextSequence(ctx context.Context, versionID string) (int64, error) {
	return one(ctx, q, column[int64], `UPDATE versions SET revision = revision + 1 WHERE id = $1 RETURNING revision`, versionID)
}

// NextSequenceOf is NextSequence for a change that was worked out from a version. It returns ErrNotFound in a later epoch.
func (q Queries) NextSequenceOf(ctx context.Context, v model.Version) (int64, error) {
	return one(ctx, q, column[int64], `UPDATE versions SET revision = revision + 1 WHERE id = $1 AND epoch = $2 RETURNING revision`, v.ID, v.Epoch)
}

// SaveRow adds a row, or updates what follows from its runs. New runs bring a withdrawn row back.
func (q Queries) SaveRow(ctx context.Context, versionID string, sequence int64, r rank.Row) error {
	score := r.Shown.Score
	if r.Shown.Unranked != "" {
		score = nil
	}
	return q.exec(ctx, `
		INSERT INTO board_rows (id, version_id, account_id, graded_by, name, repo, commit_sha, path, code,
			shown, score, runs, sent, hidden, withdrawn, withheld, revision)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, FALSE, $14, $15, $16)
		ON CONFLICT (id) DO UPDATE SET shown = excluded.shown, score = excluded.score, runs = excluded.runs,
			sent = excluded.sent, withdrawn = excluded.withdrawn, withheld = excluded.withheld, revision = excluded.revision`,
		r.ID, versionID, r.AccountID, string(r.Kind), r.Name, r.Repo, r.Commit, r.Path, r.Code,
		string(jsonval.Of(r.Shown)), score, r.Runs, r.Sent, r.Withdrawn, r.Withheld, sequence)
}

// SetHidden hides a row from its board, or shows it again.
func (q Queries) SetHidden(ctx context.Context, rowID string, sequence int64, hidden bool, by rank.Moderator) error {
	return q.exec(ctx, `UPDATE board_rows SET hidden = $3, hidden_by = $4, revision = $2 WHERE id = $1`, rowID, sequence, hidden, string(by))
}

// SetWithdrawn takes a row off its board, or puts it back.
func (q Queries) SetWithdrawn(ctx context.Context, rowID string, sequence int64, withdrawn bool) error {
	return q.exec(ctx, `UPDATE board_rows SET withdrawn = $3, revision = $2 WHERE id = $1`, rowID, sequence, withdrawn)
}

// Publish lets anyone read a run, while its task is public.
func (q Queries) Publish(ctx context.Context, runID string) error {
	return q.exec(ctx, `UPDATE runs SET published = TRUE WHERE id = $1`, runID)
}

// LeavePrivate marks a task's runs that are not published.
func (q Queries) LeavePrivate(ctx context.Context, taskID string) error {
	return q.exec(ctx, `UPDATE runs SET left_private = TRUE WHERE id IN (SELECT u.id FROM `+runsAndTasks+` WHERE t.id = $1 AND NOT u.published)`, taskID)
}

// StaleRows lists some of a task's stale rows, or of any task's if taskID is empty.
func (q Queries) StaleRows(ctx context.Context, taskID string) ([]string, error) {
	return all(ctx, q, column[string],
		`SELECT r.id FROM board_rows r JOIN versions v ON v.id = r.version_id WHERE r.stale AND $1 IN ('', v.task_id) LIMIT 100`, taskID)
}

// SetFresh ends a row's being stale.
func (q Queries) SetFresh(ctx context.Context, rowID string) error {
	return q.exec(ctx, `UPDATE board_rows SET stale = FALSE WHERE id = $1`, rowID)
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
	err := q.insert(ctx, `INSERT INTO runs (id, identity, row_id, account_id, facts, created, published) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		run.ID, identity, row.ID, row.AccountID, string(jsonval.Of(run)), run.Submitted, run.Published)
	if err != nil {
		return err
	}
	return q.exec(ctx, `INSERT INTO reports (run_id, report) VALUES ($1, $2)`, run.ID, []byte(report))
}

const (
	// A run is withheld by itself, whatever the others of its row are.
	runColumns   = `u.facts, u.outdated, u.published, r.id, r.hidden, r.hidden_by, r.withdrawn, NOT t.private AND NOT u.published`
	runsAndTasks = `runs u JOIN board_rows r ON r.id = u.row_id JOIN versions v ON v.id = r.version_id JOIN tasks t ON t.id = v.task_id`
	runsQuery    = `SELECT ` + runColumns + ` FROM ` + runsAndTasks + ` `
)

func runFields(s *model.ListedRun) []any {
	return []any{asJSON(&s.Submission), asOutdated(&s.Submission), &s.Published, &s.RowID, &s.Hidden, &s.HiddenBy, &s.Withdrawn, &s.Withheld}
}

func asOutdated(run *rank.Submission) scanner {
	return func(value any) error {
		var outdated sql.NullBool
		err := outdated.Scan(value)
		if outdated.Bool {
			run.Outdate()
		}
		return err
	}
}

// Outdate marks the runs that were graded on a version's answers.
func (q Queries) Outdate(ctx context.Context, versionID string) error {
	return q.exec(ctx, `UPDATE runs SET outdated = TRUE WHERE id IN (SELECT id FROM evaluations WHERE version_id = $1)`, versionID)
}

// RunWithIdentity finds the run that a submission repeats.
func (q Queries) RunWithIdentity(ctx context.Context, identity string) (model.ListedRun, error) {
	return one(ctx, q, runFields, runsQuery+`WHERE u.identity = $1`, identity)
}

// RunsOfRow lists a row's runs by their ids.
func (q Queries) RunsOfRow(ctx context.Context, rowID string) ([]model.ListedRun, error) {
	return all(ctx, q, runFields, runsQuery+`WHERE u.row_id = $1 ORDER BY u.id`, rowID)
}

// SentRun is a run with whose it is, and how many published transcripts it has.
type SentRun struct {
	model.ListedRun
	Account     string
	Origin      report.Origin
	Transcripts int
	// LeftPrivate is set once its task has gone public without it.
	LeftPrivate bool
}

// RunsOfTask lists the runs on all of a task's boards, row by row.
func (q Queries) RunsOfTask(ctx context.Context, taskID string) ([]SentRun, error) {
	return all(ctx, q, func(s *SentRun) []any {
		return append(runFields(&s.ListedRun), &s.Solution, &s.Account, &s.Origin.Repo, &s.Origin.Commit, &s.LeftPrivate, &s.Transcripts)
	}, `
		SELECT `+runColumns+`, r.name, a.name, r.repo, r.commit_sha, u.left_private,
			(SELECT COUNT(*) FROM transcripts c WHERE c.run_id = u.id AND c.published)
		FROM `+runsAndTasks+` JOIN accounts a ON a.id = u.account_id WHERE t.id = $1 ORDER BY r.name, a.name, r.id, u.created, u.id`, taskID)
}

// Run finds a run, and the row that it is in.
func (q Queries) Run(ctx context.Context, id string) (model.ListedRun, error) {
	return one(ctx, q, runFields, runsQuery+`WHERE u.id = $1`, id)
}

// reportOf is that of the run or the personal evaluation with an id.
const reportOf = ` FROM (SELECT report FROM reports WHERE run_id = $1 UNION ALL SELECT report FROM evaluations WHERE id = $1 AND report IS NOT NULL) r`

// Report returns a run's report.json.
func (q Queries) Report(ctx context.Context, runID string) ([]byte, error) {
	return one(ctx, q, unpacked, `SELECT report`+reportOf, runID)
}

// ReportSize returns the size of a run's report without reading it. It is not known for one that is large even when packed.
func (q Queries) ReportSize(ctx context.Context, runID string) (bytes int64, known bool, err error) {
	start, err := one(ctx, q, column[[]byte], `SELECT CASE WHEN length(report) < 1000000 THEN substr(report, 1, 32) END`+reportOf, runID)
	var header zstd.Header
	if err != nil || header.Decode(start) != nil {
		return 0, false, err
	}
	return int64(header.FrameContentSize), true, nil
}

// RunsOfAccount lists the runs of an account that a viewer may see, newest first.
func (q Queries) RunsOfAccount(ctx context.Context, accountID, viewerID string, w model.Window) ([]model.ListedRun, error) {
	return all(ctx, q, func(s *model.ListedRun) []any {
		return slices.Concat(runFields(s), []any{&s.Solution, &s.Kind}, taskFields(&s.Task), versionFields(&s.Version))
	}, `
		SELECT `+runColumns+`, r.name, r.graded_by, `+taskColumns+`, `+versionColumns+`
		FROM `+runsAndTasks+` JOIN accounts o ON o.id = t.owner_id
		WHERE `+visible+` AND u.account_id = $2 AND (r.account_id = $1 OR NOT r.withdrawn AND (u.published OR `+belongs+`))
		ORDER BY u.created DESC LIMIT $3 OFFSET $4`, viewerID, accountID, w.Limit, w.Offset)
}

// ReplaceRun stores a run's new result.
func (q Queries) ReplaceRun(ctx context.Context, run rank.Submission, report Packed) error {
	if err := q.ReplaceFacts(ctx, run); err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE reports SET report = $2 WHERE run_id = $1`, run.ID, []byte(report))
}

// ReplaceFacts changes what the board knows of a run.
func (q Queries) ReplaceFacts(ctx context.Context, run rank.Submission) error {
	return q.change(ctx, ErrNotFound, `UPDATE runs SET facts = $2 WHERE id = $1`, run.ID, string(jsonval.Of(run)))
}
